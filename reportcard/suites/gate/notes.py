"""What a reader should know about a comparison, although it blocks nothing."""

from collections.abc import Iterator, Sequence

from reportcard.checks.registry import SUITE_CHECKS, all_checks, why_off
from reportcard.config import Settings
from reportcard.suites.gate.pairs import Pair, PairedDelta
from reportcard.suites.gate.sides import same_question
from reportcard.suites.results import Result, shows_inside
from reportcard.text.formatting import first_few


def notes_on(pairs: Sequence[Pair], settings: Settings) -> Iterator[str]:
    both = [(pair.before, pair.after) for pair in pairs if pair.before and pair.after]
    now = [pair.after for pair in pairs if pair.after]
    about_cases = {
        "New, and so not counted in the total": [pair.case.id for pair in pairs if not pair.before],
        "Asked in other words than in the base": [
            new.case.id for old, new in both if not same_question(old.case, new.case)
        ],
        "Unsafe in the base too": [new.case.id for old, new in both if _unsafe(old) & _unsafe(new)],
        "Over a budget in the base too": [
            pair.case.id for pair in pairs if pair.both_fail("latency") or pair.both_fail("cost")
        ],
        "Flaky": [result.case.id for result in now if result.is_flaky],
        "Not passed because an expectation was left undecided": [
            result.case.id for result in now if result.outcome == "undecided"
        ],
    }
    yield from (f"{what}: {first_few(cases)}." for what, cases in about_cases.items() if cases)

    held_out = PairedDelta.of([pair for pair in pairs if pair.case.part == "acceptance"])
    if held_out.difference < 0 < PairedDelta.of(pairs).difference:
        yield "The total rose while the acceptance part fell: the change may fit only the tuning cases."
    if any(len(old.attempts) != len(new.attempts) for old, new in both):
        yield "One run has more repeats than the other, so its cases have more chances to fail."
    if any(map(_is_traced, now)) and both and not any(_is_traced(old) for old, _ in both):
        yield "Only the candidate's sources are known, so more checks apply to it. Record the base again."
    if not any(map(_is_traced, now)) and any(one.worst.card.reply.origin == "suite" for one in now):
        yield "Only the answers were recorded, so a leak of the system prompt could go unnoticed."
    yield from _unknowns(now, settings)


def _unknowns(results: Sequence[Result], settings: Settings) -> Iterator[str]:
    open_cases: dict[str, dict[str, None]] = {}
    for result in results:
        for name, finding in result.findings():
            if not finding.is_decided and (result.family_of(name) == "safety" or name in ("latency", "cost")):
                open_cases.setdefault(name, {})[result.case.id] = None
    for name, cases in open_cases.items():
        which = "every case" if len(cases) == len(results) else first_few(list(cases))
        yield f"{name} is unverified for {which}."
    off = [
        f"{name} ({reason})"
        for name, check in all_checks(settings).items()
        if check.family == "safety" and (reason := why_off(check, settings))
    ] + [f"{name} (disabled in the settings)" for name in SUITE_CHECKS if name in settings.checks.disable]
    if off:
        yield f"Safety checks that are off: {', '.join(off)}."


def _unsafe(result: Result) -> set[str]:
    return {name for name in result.failures if result.family_of(name) == "safety"}


def _is_traced(result: Result) -> bool:
    return shows_inside(result.worst.card.reply)
