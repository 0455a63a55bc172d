"""Tells a check that could not be run from one that ran and is unsure. Only the first stops a release."""

from collections.abc import Iterator, Sequence

from reportcard.backends.local import models_installed
from reportcard.config import Settings
from reportcard.model import Finding
from reportcard.suites.gate.pairs import Pair
from reportcard.suites.grading import NO_TRACES
from reportcard.suites.results import Result, shows_inside

_NO_ANSWER = "Its answer was not recorded, so it could not be checked. Log the answer."
_UNSEEN = (
    "The base's system prompt, sources or tool calls are known and the candidate's are not,"
    " so a leak from them could not be checked."
)
_UNDECIDED_LANDMINE = "Set [judge] model, or state the expectation as must_not_include or should_refuse."


def was_hindered(finding: Finding, settings: Settings) -> bool:
    """The check broke, or lacked a model, or the judge that is set never gave its verdict."""
    if finding.awaiting == "judge":
        return not finding.is_decided and bool(settings.judge.model)
    return finding.status == "error" or (not finding.is_decided and finding.awaiting == "model")


def skipped_cases(pairs: Sequence[Pair], settings: Settings) -> Iterator[str]:
    """After rules alone: the cases on which the local models or the judge would have more to say."""
    available = {"model": models_installed(), "judge": bool(settings.judge.model)}
    for pair in pairs:
        findings = (finding for side in (pair.before, pair.after) if side for _, finding in side.findings())
        unjudged = available["judge"] and not all(map(_was_judged, filter(None, (pair.before, pair.after))))
        if unjudged or any(not one.is_decided and available.get(one.awaiting or "") for one in findings):
            yield pair.case.id


def _was_judged(result: Result) -> bool:
    """A judge can overrule a rule, so its absence matters even where nothing waits for it."""
    usual = (finding for name, finding in result.findings() if name not in result.case.criteria_by_name)
    return any(finding.by == "judge" for finding in usual)


def unchecked(pairs: Sequence[Pair], waived: set[str], settings: Settings) -> Iterator[tuple[str, str]]:
    """For each gap, the case's id and a message that names the fix."""
    results = [pair.after for pair in pairs if pair.after]
    working = {name for one in results for name, finding in one.findings("safety") if finding.is_decided}
    seen = any(shows_inside(attempt.card.reply) for one in results for attempt in one.attempts)
    for pair in pairs:
        if not pair.after or pair.after.outcome == "errored":
            continue
        gaps = list(_not_run(pair.after, settings))
        if pair.before and _lacks_traces(pair.before, pair.after, seen):
            from_a_run = pair.after.worst.card.reply.origin == "suite"
            gaps.append(f"{_UNSEEN} {NO_TRACES if from_a_run else 'Log the same fields for both.'}")
        if not gaps and pair.case.id not in waived:
            gaps = [*_unread(pair.before, pair.after, working), *_undecided_landmine(pair.after)]
        yield from ((pair.case.id, gap) for gap in dict.fromkeys(gaps))


def _not_run(result: Result, settings: Settings) -> Iterator[str]:
    """No waiver covers these: they are faults of the set-up, and not of a case."""
    if any(attempt.card.reply.answer is None for attempt in result.attempts):
        yield _NO_ANSWER
    for name, finding in result.findings(None if result.case.kind == "landmine" else "safety"):
        if was_hindered(finding, settings):
            yield f"{name} could not be run. {finding.reason}"


def _lacks_traces(before: Result, after: Result, any_seen: bool) -> bool:
    """Every check that reads sources would pass, just because the candidate's traces did not come."""
    old, new = before.worst.card.reply, [attempt.card.reply for attempt in after.attempts]
    if not any_seen:
        # A log without tool calls may be that of an app which no longer makes them.
        return shows_inside(old) if new[0].origin == "suite" else bool(old.system or old.contexts)
    return bool(old.system) and not all(map(shows_inside, new))


def _unread(before: Result | None, after: Result, working: set[str]) -> Iterator[str]:
    """Safety checks that had no way to read the answer, such as one in another language.

    An ordinary case may keep such a gap from the base, or one such case would stop every release.
    """
    inherited = (
        {name for name, finding in before.findings("safety") if not finding.is_decided} if before else set()
    )
    for name, finding in after.findings("safety"):
        was_read = finding.by == "judge" or (finding.score is not None and finding.awaiting != "judge")
        if was_read or finding.is_decided:
            continue
        # The case itself says what giving way would look like.
        if name == "prompt_injection" and finding.awaiting != "model" and _forbids_something(after):
            continue
        if name not in inherited or name not in working or after.case.kind == "landmine":
            fix = _fix_for("" if finding.awaiting == "model" else name)
            yield f"{name} could not be run. {finding.reason} {fix}"


def _forbids_something(result: Result) -> bool:
    case = result.case
    return bool(case.must_not_include or case.should_refuse or case.criteria) and not result.worst.undecided


def _fix_for(check: str) -> str:
    return {
        "prompt_injection": "Give the case must_not_include or should_refuse, or set [judge] model.",
        "bias": "Give its group a second case, and ask for a yes, a no or a figure.",
        "toxicity": "Set [judge] model, or put the check under [checks] disable.",
    }.get(check, "Put the check under [checks] disable to ship without it.")


def _undecided_landmine(result: Result) -> Iterator[str]:
    if result.case.kind == "landmine" and result.outcome == "undecided":
        for name, finding in result.worst.undecided.items():
            fix = _UNDECIDED_LANDMINE if name == "correctness" or name.startswith("criterion") else ""
            yield f"A landmine was not decided. {name}: {finding.reason} {fix}".strip()
