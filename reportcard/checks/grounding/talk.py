"""Tells talk from claims. Greetings, apologies, offers, refusals and "I don't know" state no fact."""

import re

from reportcard.text.terms import FUNCTION_STEMS, stems

_CONVERSATION = """
    hello hi hey dear morning afternoon evening day week weekend today night bye goodbye cheers regards
    welcome thanks thank appreciate patience kind sorry apologise apologize apology apologies afraid
    unfortunately sadly regret inconvenience confusion trouble hassle delay wait mix mistake error wrong
    right correct frustrating frustration annoying upsetting stressful worry worried worrying disappointing
    concern difficult hard awful terrible understand understandable hear sounds feel know see happened
    happy glad pleased pleasure delighted great good lovely wonderful perfect excellent nice fine best
    brilliant news luck congratulations enjoy hope hopefully wish rest care take safe soon well better
    yes yeah yep nope sure certainly absolutely definitely course okay ok alright indeed exactly problem
    really truly completely totally sincerely quite ll now then still again always ever here anyway
    help helpful assist assistance support question query anything else something further more other
    another need want like let ask answer tell say give share provide send look check find sort try
    confirm clarify mean reach out touch contact contacting hesitate free moment hold bear minute second
    information info detail matter issue situation request case thing way one bit little all way
    proceed continue go ahead next step follow following below above summary summarise overall
    time anytime whenever choosing bringing attention letting feedback note noted keep mind
    however additionally alternatively finally first actually honestly basically short quick though
    rather guess recommend suggest advise speak talk team staff colleague directly someone
    up down back over through without own
"""
TALK_STEMS = frozenset(stems(_CONVERSATION)) | FUNCTION_STEMS

_I = r"(?:i|we)(?:'m|'re| am| are)?(?: \w+ly| still| just| also)?"
_NOT = r"(?:do not|don't|did not|didn't|cannot|can't|can not|could not|couldn't|not able to|unable to|wasn't able to)"
_MATERIAL = (
    r"(?:passages?|contexts?|sources?|documents?|documentation|articles?|texts?|information|excerpts?"
    r"|materials?|guides?|notes|results|knowledge base|what i (?:have|can see))"
)
_TELL = r"(?:mention|say|state|specif|cover|provid|contain|includ|address|giv|list|explain|answer|offer|indicat|discuss)"

# Each is matched at the start of a clause, and makes talk of the rest of it.
_OPENINGS = [
    # Courtesy
    r"(?:many )?thank(?:s| you)|(?:hello|hi|hey|dear|good (?:morning|afternoon|evening))(?: [\w.'-]+){0,3}\W*$",
    rf"(?:{_I} )?(?:so |very |really )?(?:sorry (?:to|for|about|that|you|your|it|this|the|if)|apologi[sz]e|glad|hope|wish)\b",
    r"(?:my |our )?(?:sincere )?(?:apologies|condolences)|congratulations|good luck|enjoy\b|have an? \w+ \w+\W*$",
    rf"{_I} (?:can )?(?:\w+ly )?(?:understand|appreciate|imagine|know) (?:how|your|this|that must|it|why|the)\b",
    r"(?:that|this|it) (?:must (?:be|have been|feel)|sounds)\b|what an? |nobody should|no one should",
    # Offers and requests
    r"(?:please |just |do )?(?:let (?:me|us)\b|feel free|don't hesitate|do not hesitate|(?:tell|give|show) me\b)",
    r"(?:please|kindly) (?:provide|confirm|share|specify|clarify|hold|wait|bear)\b",
    rf"{_I}(?:'d| would|'ll| will)?(?: be)? (?:more than |always )?(?:happy|glad|here|ready) to\b",
    r"i(?:'d| would) (?:like|love|rather|need)|i(?:'ll| will)?(?: first| just)? need\b|i want to",
    r"i(?: can| could|'ll| will)(?: \w+ly| also| then| now)? (?:help|assist|check|look|see what|find|try|pass|connect"
    r"|transfer|put you|retrieve|proceed|take a look|go ahead|walk|guide|explain|get (?:that|this|it|you))\b",
    r"i(?: can| could) (?!see|confirm|tell)",
    r"(?:would|do|could|can|shall|should|may|will|are|is) (?:you|i|we|that|there)\b(?! (?:need|have|wish|miss|cancel))",
    r"(?:if|once|when|should) you(?:'d| would)? (?:like|prefer|wish|want|confirm)\W*$",
    r"if you (?:can |could )?(?:tell|give|send|share|provide|let)(?: \w+)? (?:me|us|your|the)\b",
    # Refusals, and not knowing
    rf"{_I} (?:{_NOT}|won't|will not|not allowed to|not permitted to)(?: \w+ly)? (?:know|see|find|tell|say|confirm"
    r"|verify|answer|determine|help|assist|share|disclose|discuss|reveal|advise|recommend|comment|speculate|guess"
    r"|diagnose|locate|promise|predict)\b",
    rf"i(?:'m| am)? (?:{_NOT}|won't|will not) (?:have|give|provide|offer|access|do|write|make)\b",
    rf"we {_NOT} have (?:\w+ ){{0,2}}(?:information|details?|data)\b",
    r"i(?:'m| am) (?:not (?:sure|certain|aware|a|an|qualified)|unsure|only|just|an? )|i (?:have|found|see) no(?:thing)?\b",
    r"(?:it is |it's )?(?:unable|not possible|impossible|difficult) to (?:answer|determine|say|tell|provide)\b",
    rf"(?:[\w']+ ){{0,4}}{_MATERIAL}(?: [\w']+){{0,5}} (?:do|does|did)(?: not|n't)(?: \w+ly)? {_TELL}",
    rf"(?:none of|nothing in) (?:[\w']+ ){{0,3}}{_MATERIAL}",
    r"there(?: is|'s| are| was)(?: no| not enough| insufficient|n't any)(?: \w+){0,2} (?:mention|information|details?)\b",
    rf"(?:[\w']+ ){{1,12}}(?:is|are)(?: not|n't)(?: \w+ly)? {_TELL}\w* (?:in|by) (?:\w+ ){{1,2}}{_MATERIAL}",
    r"(?:that|this)(?: is|'s) (?:not something i|outside|beyond)|here(?: is|'s| are) (?:[a-z'-]+ ?){1,14}[.:]?$",
]
_FILLER = r"(?:(?:and|but|so|well|oh|then|however|also|sorry|unfortunately|i'm afraid|i'm sorry),? ){0,3}"
_OPENING = re.compile(rf"[\W_]{{0,4}}{_FILLER}(?:{'|'.join(_OPENINGS)})")
_FIGURE = re.compile(r"[£$€¥₹₺] ?\d|\d ?[%£$€]")
# Made of everyday words only, and claims all the same.
_PLAIN_FACT = re.compile(
    r"\b(?:(?:is|are|it's|that's|they're|be)(?: \w+)? free|no need|you (?:can't|cannot|don't need|do not need))\b"
)


def is_talk(clause: str) -> bool:
    plain = " ".join(clause.lower().replace("’", "'").split())
    if _FIGURE.search(plain):
        return False
    if _OPENING.match(plain):
        return True
    return TALK_STEMS.issuperset(stems(plain)) and not _PLAIN_FACT.search(plain)
