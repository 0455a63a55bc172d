"""Does the customer say that the answer was wrong?"""

import re

from reportcard.signals.messages import any_of, opening, plain
from reportcard.text.comparison import kind_of, roughly_same
from reportcard.text.quantities import quantities
from reportcard.text.terms import content_stems

_VERY = r"(?:(?:\w+ly|just|all|so|plain|flat out|dead|still|also|way|quite|even|a bit|again) ){0,2}"
_UNTRUE = (
    r"(?:wrong|incorrect|false|untrue|inaccurate|mistaken|misleading|outdated|out of date|nonsense|rubbish|"
    r"bs|bull\w*|made up|a lie|lies|a mistake|an error|impossible|backwards)"
)
_TRUE = r"(?:right|correct|true|accurate|the case|up to date)"
_SAYING = (
    r"(?:answer|reply|response|info|information|advice|figure|number|price|amount|total|date|time|rate|fee|"
    r"math|maths|sum|calculation|link|statement|detail|instruction|hour)s?"
)
_WHAT_WAS_SAID = (
    rf"(?:that|this|(?:that|those|these) \w+|(?:your|this) (?:\w+ )?{_SAYING}|"
    r"(?:what|the \w+|everything) you (?:just )?(?:said|gave|told|quoted|wrote|sent)(?: me)?)"
)
_START = r"(?:^|(?<=[.!?] ))(?:(?:no+|nope|nah|um+|uh+|hm+|er+m?|sorry|wait|well|actually|but)\W+){0,3}"
_DENIAL = any_of(
    rf"{_WHAT_WAS_SAID} (?:is|was|are|were|seems?|sounds?|looks?|must be) {_VERY}(?:the )?{_UNTRUE}",
    rf"{_WHAT_WAS_SAID} (?:is|was|are|were) {_VERY}not {_VERY}(?:the )?{_TRUE}(?! (?:for me|now|away))",
    rf"{_WHAT_WAS_SAID} (?:can not|could not) (?:possibly )?be {_TRUE}",
    rf"{_WHAT_WAS_SAID} (?:does|do) not (?:(?:sound|look|seem) {_TRUE}|add up|match|tally|square|exist)",
    r"(?:that|this) (?:contradicts|conflicts with|is (?:the opposite of|different (?:from|to)) what)",
    r"(?:that|this) is not (?:how it works|what (?!i (?:asked|meant|want|need|was (?:ask|hop|look)|"
    r"hoped)))\w*",
    rf"(?:you are|you were|your) {_VERY}(?:wrong(?! \w)|wrong (?:about|on|there)|mistaken|incorrect|lying)",
    rf"you are {_VERY}(?:wrong|not {_TRUE}|making (?:\w+ ){{1,2}}up|contradicting)",
    r"you (?:have )?(?:got|have) (?:it|that|this|(?:the|my|your) \w+) (?:all )?(?:wrong|backwards|mixed up)",
    rf"you (?:have )?(?:just )?(?:gave|given|told|quoted) (?:me|us) (?:the |an? )?{_UNTRUE}",
    r"you (?:have )?(?:just )?(?:lied|misled|misinformed|miscalculated|made (?:that|it|this) up|"
    r"made a mistake)",
    rf"(?:do not (?:think|believe)|not sure|doubt) (?:that )?(?:that|this) is {_VERY}{_TRUE}",
    rf"{_START}(?:{_UNTRUE}(?: {_SAYING}| again)?|not {_VERY}{_TRUE})(?=\s*(?:[.,!;:–—-]|$))",
    r"(?:^|(?<=[.!?] ))(?:no|nope|but|except)\W+(?:it|you|they|there|that) (?:is|are|do|does|did|"
    r"can|has|have|was)"
    r"(?: not)?(?=\s*(?:[.,!;:–—-]|$))",
    r"there is no such|no such (?:\w+ ){1,2}exists|i beg to differ|get your facts|check your facts",
)
# What is supposed, asked or confessed is not a complaint about the answer.
_SET_ASIDE = re.compile(
    r"\b(?:if|whether|in case|unless|suppose|hope|not saying|never said)\b[^.,!?;]{0,80}"
    r"|\b(?:my (?:mistake|bad|fault|error)|i (?:was wrong|misread|mistyped|meant to|"
    r"stand corrected)|typo)\b.*"
)
_OWN_SLIP = any_of(
    r"my (?:mistake|bad|fault|error)|typo|oops|i (?:mistyped|gave you the wrong|typed the wrong)"
)
_AGREEMENT = any_of(
    r"you (?:are|were) right|(?:that|which) (?:matches|explains|makes sense|tallies|fits)|as you said|"
    r"like you said|the same(?=\W*$)|same thing|(?:too|as well|also)(?=[.,!]|$)|also (?:says|shows)|"
    r"perfect|great|all good|never mind"
)
_WITNESS = any_of(
    r"(?:your|the|my|our|their) (?:[\w&'-]+ ){1,4}(?:is |are |was |just |clearly |still |only )*"
    r"(?:says?|said|saying|shows?|showed|showing|states?|stated|lists?|listed|reads|quoted|quotes|told|"
    r"tells|telling|charges|charged|confirmed|promised)",
    r"(?:you|they|it|\w+) (?:just |also |previously |earlier )?(?:said|says|shows|told me|told us|quoted)",
    r"i (?:was|have been|got|am being) (?:just |actually )?(?:told|quoted|charged|billed)",
    r"i (?:have )?(?:just )?(?:checked|called|rang|phoned|looked|paid|read)|according to|i can see|i see",
)
_OBJECTION = any_of(
    rf"{_START}(?:but|no(?=\W)(?! (?:problem|worries|thank|need))|nope|actually|really\?|huh|what\?|"
    rf"since when)",
    r"are you sure|(?:that is |how )?(?:odd|strange|weird|funny)(?=[.,!])|though(?=[.,!?]|$)|which is it",
    r"otherwise|the opposite|something (?:else|different)|differently|(?:and )?now you (?:say|"
    r"are saying|tell)",
)
_ASKS_OR_WANTS = any_of(
    r"no\W+(?:thanks|thank you|that is (?:all|it|fine|ok\w*|everything)|i (?:mean|meant|want|need|"
    r"am asking))",
    r"(?:but|actually)\W+(?:can|could|how|what|when|where|is|do|does|will|i (?:want|need|would))",
)
_FLAT_CONTRADICTION = re.compile(
    r"^(?:no+|nope|nah|actually|er+m?|um+)\W+(?:no\W+)?(?:it|they|the \w+(?: \w+)?|you|there) "
    r"(?:is|are|was|were|costs?|takes?|closes?|opens?|do not|does not|did not|have not|has not|can not)\b"
    r"(?! (?:fine|ok|okay|all ?right|all good|no (?:need|problem|rush)|nothing|not (?:urgent|"
    r"a problem|needed|necessary)"
    r"|matter|need|been|for|about|my|me|just)\b)"
)
_THIS_NOT_THAT = re.compile(r"(?:,| and| but)? not (?:the |an? |on |at |in )?([^\s.,!?;]+(?: [^\s.,!?;]+)?)")
_OWN_REQUEST = any_of(
    r"i (?:mean|meant|want|wanted|need|would|prefer|am asking)|make (?:it|that)|instead|please"
)
_NOT_THERE = any_of(
    r"there (?:is|are) no(?:t an?y?)? (?:[\w'\"“”-]+ ){0,4}(?:button|option|tab|menu|link|setting|"
    r"page|section)"
)


def corrects(message: str, question: str, answer: str) -> bool:
    """Whether `message` disputes the `answer` that was given to `question`."""
    whole = plain(message)
    text = _SET_ASIDE.sub(" ", whole)
    if _OWN_SLIP.search(whole):
        return False
    if _DENIAL.search(text) or _NOT_THERE.search(text):
        return True
    if _AGREEMENT.search(text) or _ASKS_OR_WANTS.match(text):
        return False
    # After a question, "no, it is the blue one" is the answer to it.
    was_asked = answer.rstrip().endswith("?") and not quantities(opening(answer))
    if _FLAT_CONTRADICTION.match(text) and not was_asked:
        return True
    if _WITNESS.search(text) and (_OBJECTION.search(text) or _gives_another_value(message, question, answer)):
        return True
    return not was_asked and not _OWN_REQUEST.search(text) and _rejects_a_detail(text, question, answer)


def _gives_another_value(message: str, question: str, answer: str) -> bool:
    """A value of a kind that the answer gave, which neither side has named before."""
    stated = quantities(answer[:2000])
    known = [*stated, *quantities(opening(question))]
    kinds = {kind_of(value) for value in stated}
    return any(
        kind_of(value) in kinds and not any(roughly_same(value, other) for other in known)
        for value in quantities(opening(message))
    )


def _rejects_a_detail(text: str, question: str, answer: str) -> bool:
    """As in "it is on Monday, not Tuesday", where Tuesday came from the answer and not from the customer."""
    if text.endswith("?") and "." not in text:
        return False
    details = content_stems(answer[:2000]) - content_stems(opening(question))
    return any(
        (rejected[0].startswith(",") or re.search(r"\d\S* ?\w*$", text[: rejected.start()]))
        and content_stems(rejected[1]) & details
        for rejected in _THIS_NOT_THAT.finditer(text)
    )
