"""Loads the two sides of a gate, and grades both by the same checks and the same expectations."""

from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

from reportcard.config import Settings
from reportcard.errors import BadRow, InputError, ReportcardError
from reportcard.scoring.drain import drain
from reportcard.scoring.pending import OnProgress
from reportcard.store.database import Store
from reportcard.suites.case import DECIDED_BY, Case
from reportcard.suites.gate.baseline import read_baseline
from reportcard.suites.gate.logs import read_log
from reportcard.suites.marking import mark
from reportcard.suites.results import Exchange, Results, exchanges_in
from reportcard.suites.runs import find_run, grade_run, shortfall
from reportcard.tables import is_table


@dataclass(frozen=True)
class Side:
    name: str
    exchanges: list[Exchange]
    known: Results = field(default_factory=dict)
    """What is graded already."""
    suite: str | None = None
    is_log: bool = False
    bad_rows: list[BadRow] = field(default_factory=list)
    waivers: dict[str, str] = field(default_factory=dict)
    tolerance: int | str = 0


def load_side(
    name: Path | str,
    store: Store,
    settings: Settings,
    *,
    suite: str | None = None,
    on_progress: OnProgress = lambda stage, done, total: None,
) -> Side:
    """A baseline file, a reply log or a stored run. Nothing of a file enters the store."""
    path = Path(name)
    if baseline := read_baseline(path):
        return Side(baseline.name, baseline.exchanges, waivers=baseline.waivers, tolerance=baseline.tolerance)
    if is_table(path):
        exchanges, bad_rows = read_log(path)
        return Side(str(name), exchanges, is_log=True, bad_rows=bad_rows)
    if path.is_file():
        raise InputError(
            f"{path}: not a baseline (.json) or a reply log (.jsonl, .json, .csv, .xlsx, .parquet)."
        )
    run = find_run(store, str(name), suite=suite)
    drain(store)
    results = grade_run(store, settings, run, on_progress)
    # A base that lacks cases would leave them out of the total, and hide that they broke.
    if lacking := shortfall(run, results):
        raise ReportcardError(f"{lacking} Run the suite again, or name another run by its id.")
    return Side(run.name, exchanges_in(results), results, run.suite)


def graded_alike(
    base: Side, candidate: Side, settings: Settings, on_progress: OnProgress
) -> tuple[Results, Results]:
    """The candidate's version of a case holds for both. What a log leaves unsaid is taken from the base."""
    before = {exchange.case.id: exchange.case for exchange in reversed(base.exchanges)}
    cases = {exchange.case.id: exchange.case for exchange in reversed(candidate.exchanges)}
    if candidate.is_log:
        cases |= {name: _completed(cases[name], before[name]) for name in cases.keys() & before.keys()}
    # An old answer to another question cannot be held to the new one's expectations.
    shared = {
        name: case for name, case in cases.items() if name in before and same_question(case, before[name])
    }
    old = [_under(shared.get(one.case.id, one.case), one) for one in base.exchanges]
    new = [_under(cases[one.case.id], one) for one in candidate.exchanges]
    graded = mark(old, settings, base.known, on_progress)
    return graded, mark(new, settings, candidate.known or graded, on_progress)


def same_question(one: Case, other: Case) -> bool:
    """A baseline's question is masked, character for character."""
    first, second = (" ".join(case.question.casefold().split()) for case in (one, other))
    return all(a == b or (a and b and "•" in (a, b)) for a, b in zip_longest(first, second))


def _completed(case: Case, other: Case) -> Case:
    return other.model_copy(
        update={name: getattr(case, name) for name in case.model_dump(exclude_defaults=True)}
    )


def _under(case: Case, exchange: Exchange) -> Exchange:
    outdated = {
        check for name, check in DECIDED_BY.items() if getattr(case, name) != getattr(exchange.case, name)
    }
    as_graded = {check: found for check, found in exchange.as_graded.items() if check not in outdated}
    return replace(exchange, case=case, as_graded=as_graded)
