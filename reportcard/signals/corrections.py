"""Does the customer dispute the answer: outright, by saying the opposite, or by citing something else?"""

import re

from reportcard.signals.denials import denies
from reportcard.signals.languages import denies_in_another_language
from reportcard.signals.messages import SENTENCE_START, any_of, asks_back, opening, plain
from reportcard.text.comparison import kind_of, roughly_same
from reportcard.text.quantities import quantities
from reportcard.text.terms import content_stems

_OWN_SLIP = any_of(
    r"my (?:mistake|bad|fault|error)|typo|oops|i (?:was wrong|misread|mistyped|meant to|stand corrected)",
    r"i (?:gave you|typed|sent you|entered) the wrong",
)
_AGREEMENT = any_of(
    r"you (?:are|were) right|(?:that|which) (?:matches|explains|makes sense|tallies|fits)",
    r"(?:as|like) you said",
    r"so (?:i am|we are|that works|it should|that should)|as i said",
    r"the same(?=\W*$)|same thing|(?:too|as well|also)(?=[.,!]|$)|also (?:says|shows)",
    r"perfect|great|brilliant|all good|never ?mind|(?:that|it) is (?:fine|ok|okay|all ?right)",
    r"no (?:problem|worries)",
)
_OWN_WISH = any_of(
    r"no\W+(?:thanks|thank you|that is (?:all|it|everything))|make (?:it|that)|instead",
    r"i (?:mean|meant|want|wanted|need|would (?:like|prefer|rather)|prefer|am asking|asked)",
)
_SAYS = r"(?:(?:say|show|list|tell)(?:s|ed|ing)|say|said|states|stated|reads|quote[ds]|told)"
_WITNESS = any_of(
    rf"{_SAYS}|charges|charged|charging|billed|promised|advertised?|according to|you (?:just )?took",
    r"i (?:have )?(?:just )?(?:checked|called|rang|phoned|looked|paid|read|saw)|i (?:can )?see|i am seeing",
    r"last (?:time|week|month|year)|has \S+ on it",
)
_OWN_WORD = any_of(rf"(?:your (?:\w+ ){{1,3}}|(?:earlier|before|ago|last time) you (?:just )?){_SAYS}")
_OBJECTION = any_of(
    rf"{SENTENCE_START}(?:but|no(?=[,.!])|nope|actually|really(?=\?)|huh|hm+|what(?=\?)|since when|hang on|"
    rf"hold on|wait)",
    r"are you sure|(?:odd|strange|weird|funny|though)(?=[.,!?]|$)|which is it|(?:then|so) why",
    r"why (?:was|did|does|is)",
    r"otherwise|the opposite|something (?:else|different)|differently|now you (?:say|are saying|tell)",
)
_ASSERTS = any_of(
    rf"{SENTENCE_START}(?:it|that|they) (?:is|are|was|costs?|takes?)(?: actually| only| now)?(?= \W?\d)",
    r"(?:it|that|^)\s?should (?:be|say)|(?:pretty|quite|fairly|am) (?:sure|certain|positive)",
    r"i (?:thought|think|believe|remember)|check again|is not it|(?:is|are|was) actually|supposed to be",
)
_NEW_QUESTION = re.compile(
    r"(?:^|[.,!] )(?:so |but )?(?:can|could|how|what|when|where|do|will|should|is there)\b[^.!]*\?$"
)
_ECHO = re.compile(
    r"(?:(?:no+|nope|nah|yes|but|actually|well|um+|er+m?|except)\W+){0,2}(?P<who>it|they|you|there|that|i|"
    r"mine) "
    r"(?:is|are|am|was|were|do|does|did|can|has|have|will)\b(?P<negated> not|"
    r" no\b)?(?P<rest>[^.,!?;]*+)(?!\?)"
)
_FLAT_NO = re.compile(
    r"(?:no+|nope|nah|actually|er+m?|um+)\W+(?:no\W+)?(?:it|they|the \w+(?: \w+)?|you|there) "
    r"(?:is|are|was|were|costs?|takes?|closes?|opens?|came|went|\w{3,}ed|(?:do|does|did|have|has|can) not)\b"
    r"(?! (?:no (?:need|rush)|nothing|not (?:urgent|a problem|needed|necessary)|matter|need|been|for|about|"
    r"my|me|just)\b)"
)
_NEGATION = any_of(r"no|not|never|only")
_THIS_NOT_THAT = re.compile(
    r"(?:,|\d\w*(?: \w+)?) not (?:the |an? |on |at |in )?([^\s.,!?;]+(?: [^\s.,!?;]+)?)"
)


def corrects(message: str, question: str, answer: str) -> bool:
    """Whether `message` disputes the `answer` that was given to `question`."""
    text = plain(message)
    if _OWN_SLIP.search(text):
        return False
    if denies(text) or denies_in_another_language(message):
        return True
    if _AGREEMENT.search(text):
        return False
    objects = bool(_OBJECTION.search(text))
    dwells = not _NEW_QUESTION.search(text)
    if _WITNESS.search(text) and (
        objects or (dwells and (_OWN_WORD.search(text) or _gives_another_value(message, question, answer)))
    ):
        return True
    # After a question, "no, it is the blue one" is the answer to it.
    if asks_back(answer) or _OWN_WISH.search(text):
        return False
    if _FLAT_NO.match(text) or _says_the_opposite(text, answer) or _rejects_a_detail(text, question, answer):
        return True
    insists = dwells and (objects or _ASSERTS.search(text))
    return bool(insists) and _gives_another_value(message, question, answer)


def _gives_another_value(message: str, question: str, answer: str) -> bool:
    """A value of a kind that the answer gave, which neither side has named before."""
    stated = quantities(opening(answer))
    known = [*stated, *quantities(opening(question))]
    kinds = {kind_of(value) for value in stated}
    return any(
        (kind_of(value) in kinds or (kinds and not value.unit))
        and not any(value.value == other.value or roughly_same(value, other) for other in known)
        for value in quantities(opening(message))
    )


def _says_the_opposite(text: str, answer: str) -> bool:
    """As "yes it is" does, or "it is not included": the answer's own words, with the other sign."""
    if not (echo := _ECHO.match(text)):
        return False
    said = plain(answer).partition(". ")[0]
    repeated = content_stems(echo["rest"]) - {"one"}
    if echo["who"] == "i" and not repeated:
        return False
    return repeated <= content_stems(said) and bool(echo["negated"]) != bool(_NEGATION.search(said))


def _rejects_a_detail(text: str, question: str, answer: str) -> bool:
    """As in "it is on Monday, not Tuesday", where Tuesday came from the answer and not from the customer."""
    rejected = _THIS_NOT_THAT.findall(text)
    if not rejected or (text.endswith("?") and "." not in text):
        return False
    return bool(
        content_stems(" ".join(rejected)) & content_stems(opening(answer)) - content_stems(opening(question))
    )
