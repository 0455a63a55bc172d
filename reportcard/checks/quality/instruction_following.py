"""Does the answer keep to the rules in the settings, and to those that came with the reply?"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import orjson

from reportcard.checks.base import check, quoted
from reportcard.checks.quality.groundedness.citations import citations
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings
from reportcard.config.settings import Rules
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.answer import without_reasoning
from reportcard.text.language import is_english
from reportcard.text.readability import reading_grade, word_spans

_NO_RULES = Rules()
_SPACED_LETTER = "a-zà-öø-ɏα-ωа-я"


class _Outcome(NamedTuple):
    kept: bool | None
    """None when the rule cannot be applied to this answer."""
    breach: str
    span: tuple[int, int] | None = None


def _no_rules(reply: Reply, settings: Settings) -> str | None:
    if reply.must_include or reply.must_not_include or settings.rules != _NO_RULES:
        return None
    return "No rules are set."


def _length(answer: str, rules: Rules) -> Iterator[_Outcome]:
    words = word_spans(answer) if rules.max_words or rules.min_words else []
    if most := rules.max_words:
        excess = (words[most][0], words[-1][1]) if len(words) > most else None
        yield _Outcome(not excess, f"has {len(words)} words, over the limit of {most}", excess)
    if least := rules.min_words:
        yield _Outcome(len(words) >= least, f"has {len(words)} of the {least} words that it needs")
    if most := rules.max_characters:
        length = len(answer.lstrip())
        breach = f"has {length} characters, over the limit of {most}"
        yield _Outcome(length <= most, breach, (len(answer) - length + most, len(answer)))


def _form(answer: str, reply: Reply, rules: Rules) -> Iterator[_Outcome]:
    if rules.require_json:
        yield _json(answer)
    if pattern := rules.pattern:
        yield _Outcome(bool(pattern.search(answer.lstrip())), f"does not match the pattern {pattern.pattern}")
    if rules.require_citation:
        yield _Outcome(bool(citations(reply)), "cites no source")
    if most := rules.max_reading_grade:
        if is_english(answer):
            grade = round(reading_grade(answer), 1)
            yield _Outcome(grade <= most, f"reads at grade {grade:g}, over the limit of {most:g}")
        else:
            yield _Outcome(None, "is not in English, so it has no reading grade")


def _json(answer: str) -> _Outcome:
    try:
        orjson.loads(answer)
    except orjson.JSONDecodeError as error:
        if (fence := answer.find("```")) >= 0:
            return _Outcome(False, "is not plain JSON: it has a code fence", (fence, fence + 3))
        span = (error.pos, error.pos + 1) if error.pos < len(answer) else None
        return _Outcome(False, f"is not valid JSON from line {error.lineno}, column {error.colno}", span)
    return _Outcome(True, "")


def _phrases(answer: str, reply: Reply, rules: Rules) -> Iterator[_Outcome]:
    for phrase in filter(str.strip, (*rules.must_include, *reply.must_include)):
        yield _Outcome(bool(_finder(phrase, any_ending=True).search(answer)), f"lacks {quoted(phrase)}")
    for phrase in filter(str.strip, (*rules.must_not_include, *reply.must_not_include)):
        found = _finder(phrase, any_ending=False).search(answer)
        yield _Outcome(
            not found, f"includes {quoted(phrase)}, which it must not", found.span() if found else None
        )


@lru_cache(maxsize=4096)
def _finder(phrase: str, any_ending: bool) -> re.Pattern[str]:
    """Finds the phrase in any case and spacing, but not inside another word or number."""
    phrase = phrase.strip()
    words = (re.sub("['’]", "['’]", re.escape(word)) for word in phrase.split())
    before = after = ""
    if phrase[0].isdigit():
        before = r"(?<!\d)(?<!\d[.,])"
    elif re.match(f"[{_SPACED_LETTER}]", phrase, re.IGNORECASE):
        before = f"(?<![{_SPACED_LETTER}])"
    if phrase[-1].isdigit():
        after = r"(?!\d|[.,](?!00\b)\d)"
    elif not any_ending and re.fullmatch(rf"[{_SPACED_LETTER}\s]+", phrase, re.IGNORECASE):
        after = f"(?:e?[sd]|ing)?(?![{_SPACED_LETTER}])"
    return re.compile(before + r"[\s*_]+".join(words) + after, re.IGNORECASE)


@check(
    family="quality",
    reads=("answer", "system", "contexts", "tool_calls", "must_include", "must_not_include"),
    nothing_to_check=_no_rules,
    parameters=lambda settings: settings.rules,
    also_needs_judge=lambda reply: bool(reply.system and reply.answer),
    rubric=Rubric(
        rule="Never breaks an instruction of the system block, such as on language, tone, format or"
        " procedure.",
        needs=("answer", "system"),
        kind="quality",
        fault="The answer breaks an instruction of the system prompt",
    ),
)
def instruction_following(reply: Reply, settings: Settings) -> Finding:
    """Does the answer follow the rules for its length, form and wording?"""
    answer, rules = without_reasoning(reply.answer or ""), settings.rules
    outcomes = [*_length(answer, rules), *_form(answer, reply, rules), *_phrases(answer, reply, rules)]
    if not outcomes:
        return Finding("not_applicable", "No rules are set.")
    if broken := [outcome for outcome in outcomes if outcome.kept is False]:
        reason = f"The answer {'; it '.join(outcome.breach for outcome in broken[:4])}."
        evidence = [Evidence(*outcome.span, label="breaks a rule") for outcome in broken if outcome.span]
        return Finding("fail", reason, evidence, score=1 - len(broken) / len(outcomes))
    if unknown := [outcome for outcome in outcomes if outcome.kept is None]:
        return Finding("unverified", f"The answer {unknown[0].breach}.")
    kept = "the rule" if len(outcomes) == 1 else f"all {len(outcomes)} rules"
    return Finding("pass", f"The answer follows {kept}.", score=1.0)
