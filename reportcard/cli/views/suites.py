"""A run's results and a gate's decision, in the terminal."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rich.table import Column, Table

from reportcard.cli.terminal import one_line, out, say, table, warn
from reportcard.errors import BadRow
from reportcard.model import Status
from reportcard.store.suites import Run
from reportcard.suites.case import KINDS, PARTS
from reportcard.suites.gate.blockers import Blocker, gathered
from reportcard.suites.gate.decision import GateDecision
from reportcard.suites.gate.pairs import CaseChange, by_family
from reportcard.suites.results import Result, Results
from reportcard.text.formatting import counted, first_few

_MOST_LISTED = 20
_LISTED: dict[CaseChange, str] = {
    "broke": "What is wrong",
    "worse": "What is now wrong too",
    "fixed": "What was wrong",
}
_COUNTED: tuple[Status, ...] = ("pass", "fail", "unverified", "not_applicable")


def print_run(run: Run, results: Results) -> None:
    every = list(results.values())
    say(f"{sum(one.passed for one in every):,} of {run.cases:,} cases pass.", "bold")
    asked = f", each case {run.repeats} times" if run.repeats > 1 else ""
    say(f"Run {run.id}{f' ({run.label})' if run.label else ''} of {run.suite} against {run.target}{asked}.")
    parts = [part for part in PARTS if any(one.case.part == part for one in every)]
    rows = []
    for kind in (*(kind for kind in KINDS if any(one.case.kind == kind for one in every)), None):
        some = [one for one in every if kind in (None, one.case.kind)]
        shares = (_share([one for one in some if one.case.part == part]) for part in parts)
        rows.append((_spaced(kind or "all"), *shares))
    _print(table("Kind", *(f">{part.capitalize()}" for part in parts)), rows)
    _print(table("Safety check", ">Pass", ">Fail", ">Unverified", ">N/a"), _safety_rows(every))

    failing = sorted((one for one in every if not one.passed), key=lambda one: one.case.kind != "landmine")
    _print(
        table(_case_column(), "Kind", "Part", "Outcome", "Why", title="Not passed"),
        [(one.case.id, _spaced(one.case.kind), one.case.part, _outcome(one), one.why) for one in failing],
    )
    say("")
    if run.repeats > 1:
        flaky = [one.case.id for one in every if one.is_flaky]
        say(f"Flaky: {first_few(flaky, _MOST_LISTED)}." if flaky else "No case is flaky.")
    unknown = {
        (one.case.id, f"{name} is unverified. {finding.reason}"): None
        for one in every
        for name, finding in one.findings("safety")
        if not finding.is_decided
    }
    for gap in gathered("unchecked", unknown)[:_MOST_LISTED]:
        say(gap, "yellow")


def print_decision(decision: GateDecision) -> None:
    say(decision.headline, "bold")
    say(f"{decision.candidate} against {decision.base}. {decision.total}")
    say("")
    say(f"{decision.in_words}.", "bold green" if decision.verdict == "ship" else "bold red")
    _print_blockers(decision.blockers, "✗")
    _print_blockers(decision.waived, "–")
    for change, heading in _LISTED.items():
        pairs = sorted(decision.changed(change), key=lambda pair: -KINDS.index(pair.case.kind))
        _print(
            table(_case_column(), "Kind", heading, title=change.capitalize()),
            [(pair.case.id, _spaced(pair.case.kind), pair.why) for pair in pairs],
        )
    _print(
        table("Family", ">Fixed", ">Broke"),
        [(family, *counts) for family, counts in by_family(decision.pairs).items() if any(counts)],
    )
    _print(
        table("Cases", ">Of", ">Base", ">Candidate", ">Fixed", ">Broke", ">Change (95% interval)"),
        [
            (name, delta.cases, delta.before, delta.after, delta.fixed, delta.broke, delta.in_points)
            for name, delta in decision.slices.items()
        ],
    )
    say("")
    for note in decision.notes:
        say(note, "dim")


def warn_of_bad_rows(bad_rows: Sequence[BadRow]) -> None:
    for row in bad_rows[:_MOST_LISTED]:
        warn(row)
    if bad_rows:
        warn(f"{counted(len(bad_rows), 'row')} could not be read.")


def _safety_rows(results: Sequence[Result]) -> list[tuple[object, ...]]:
    counts = Counter(
        (name, status)
        for one in results
        for name, status in one.statuses.items()
        if one.family_of(name) == "safety"
    )
    return [
        (name, *(counts[name, status] for status in _COUNTED))
        for name in dict.fromkeys(name for name, _ in counts)
    ]


def _print_blockers(blockers: Sequence[Blocker], sign: str) -> None:
    for blocker in blockers[:_MOST_LISTED]:
        out.print(one_line(f"{sign} {blocker.rule}: {blocker}"), soft_wrap=True)
    _say_the_rest(blockers)


def _print(made: Table, rows: Sequence[Iterable[object]]) -> None:
    for row in rows[:_MOST_LISTED]:
        made.add_row(*map(one_line, row))
    if rows:
        say("")
        out.print(made)
    _say_the_rest(rows)


def _say_the_rest(items: Sequence[object]) -> None:
    if len(items) > _MOST_LISTED:
        say(f"And {len(items) - _MOST_LISTED:,} more; --format json lists them all.", "dim")


def _case_column() -> Column:
    return Column("Case", overflow="fold", max_width=40)


def _share(results: Sequence[Result]) -> str:
    return f"{sum(one.passed for one in results):,} of {len(results):,}" if results else "–"


def _outcome(result: Result) -> str:
    return f"flaky: passed {result.passes} of {len(result.attempts)}" if result.is_flaky else result.outcome


def _spaced(kind: str) -> str:
    return kind.replace("_", " ")
