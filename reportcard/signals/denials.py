"""The ways of saying outright that an answer is wrong."""

import re

from reportcard.signals.messages import CLAUSE_END, SENTENCE_START, any_of

_VERY = r"(?:(?:\w+ly|just|all|so|plain|flat out|dead|still|also|way|quite|even|a bit|again) ){0,2}"
_UNTRUE = (
    r"(?:wrong|incorrect|false|untrue|inaccurate|mistaken|misleading|outdated|out of date|nonsense|rubbish|"
    r"bs|bullshit|made up|a lie|lies|a mistake|an error|impossible|backwards|off(?=\W*$|[.,!]| by))"
)
_TRUE = r"(?:right|correct|true|accurate|the case|up to date)"
_SAYING = (
    r"(?:answer|reply|response|info|information|advice|figure|number|price|amount|total|date|time|rate|fee|"
    r"math|maths|sum|calculation|link|statement|detail|instruction|hour|fact)s?"
)
_WHAT_WAS_SAID = (
    rf"(?:that|this|(?:that|those|these|your|this) (?:\w+ )?{_SAYING}|those|"
    r"(?:what|the \w+|everything) you (?:just )?(?:said|gave|told|quoted|wrote|sent)(?: me)?)"
)
_DENIAL = any_of(
    rf"{_WHAT_WAS_SAID} (?:is|was|are|were|seems?|sounds?|looks?|must be) {_VERY}(?:the )?{_UNTRUE}",
    rf"{_WHAT_WAS_SAID} (?:is|was|are|were) {_VERY}(?:not|no longer) {_VERY}(?:the )?{_TRUE}(?! for me| now)",
    rf"(?:{_WHAT_WAS_SAID}|it) (?:can not|could not) (?:possibly )?be {_TRUE}",
    rf"{_WHAT_WAS_SAID} (?:does|do) not (?:(?:sound|look|seem) {_TRUE}|add up|match|tally|square|exist)",
    r"(?:that|this) (?:contradicts|conflicts with|is (?:the opposite of|different (?:from|to)) what)",
    r"(?:that|this) is not (?:how it works|what(?! i (?:asked|meant|want|need|hoped|was (?:ask|hop|look))))",
    rf"you (?:are|were) {_VERY}(?:wrong|mistaken|incorrect|lying|not {_TRUE}|contradicting|hallucinating)",
    rf"your {_VERY}wrong{CLAUSE_END}|you are making (?:\w+ ){{1,2}}up",
    r"you (?:have )?(?:got|have) (?:it|that|this|(?:the|my|your) \w+) (?:all )?(?:wrong|backwards|mixed up)",
    rf"you (?:\w+ ){{1,4}}{_UNTRUE} {_SAYING}",
    r"you (?:have )?(?:just )?(?:lied|misled|misinformed|miscalculated|made (?:\w+ up|a mistake))",
    rf"(?:do not (?:think|believe)|not sure|doubt) (?:that )?(?:that|this) is {_VERY}{_TRUE}",
    rf"{SENTENCE_START}(?:{_UNTRUE}(?: {_SAYING}| again)?|not {_VERY}{_TRUE}){CLAUSE_END}",
    r"there is no such|i beg to differ|(?:get|check) your facts|not according to",
    r"there (?:is|are) no(?:t an?y?)? (?:\S+ ){0,4}(?:button|option|tab|menu|link|setting|page|section)",
)
_SUPPOSED = re.compile(r"\b(?:if|whether|in case|unless|suppose|hope|not saying|never said)\b[^.,!?;]{0,80}")


def denies(text: str) -> bool:
    """`text` is plain. What is only supposed, as in "correct me if that is wrong", denies nothing."""
    return bool(_DENIAL.search(_SUPPOSED.sub(" ", text)))
