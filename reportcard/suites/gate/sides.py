"""Loads the two sides of a gate from runs, baselines or reply logs, and grades both alike."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from reportcard.config import Settings
from reportcard.errors import BadRow, InputError, ReportcardError
from reportcard.ingest.reply_logs import read_reply_log
from reportcard.ingest.reply_logs.columns import COLUMNS, unwrapped
from reportcard.model import Reply
from reportcard.pipeline.drain import drain
from reportcard.progress import OnProgress, no_progress
from reportcard.store.database import Store
from reportcard.suites.case import DECIDED_BY, Case, id_for
from reportcard.suites.gate.baseline import read_baseline
from reportcard.suites.grading import grade_exchanges
from reportcard.suites.loading import choice_in, criteria_in, valid_case
from reportcard.suites.results import CaseExchange, Results, exchanges_in
from reportcard.suites.runs import find_run, grade_run, shortfall
from reportcard.tables import BadCellError, Column, Row, is_table, read_table

_OF_A_CASE = (Column("kind"), Column("part", ("split",)), Column("criteria"), Column("bias_group"))
_NUMBERED_BY_THE_READER = re.compile(r"row-\d+")


def read_log(path: Path) -> tuple[list[CaseExchange], list[BadRow]]:
    rows = list(read_reply_log(path))
    replies = [row for row in rows if isinstance(row, Reply)]
    bad_rows = [row for row in rows if isinstance(row, BadRow)]
    if not replies:
        raise InputError("\n".join(map(str, bad_rows[:10])) or f"{path}: the log has no replies.")

    described = _described(path)
    questions: defaultdict[str, set[str]] = defaultdict(set)
    for reply in replies:
        questions[reply.id].add(_by_question(reply))
    exchanges = []
    for reply in replies:
        name, own = reply.id.strip(), described.get(reply.id)
        if own is None and _NUMBERED_BY_THE_READER.fullmatch(name):
            # A row's place says nothing about which row of the other log is its partner.
            name, own = _by_question(reply), described.get(id_for(reply.question or ""))
        elif len(questions[reply.id]) > 1:
            name = f"{name}/{_by_question(reply)}"
        fields = {"id": name, "question": reply.question or ""} | reply.model_dump(include=set(DECIDED_BY))
        try:
            exchanges.append(CaseExchange(valid_case(fields | (own or {})), (reply,)))
        except BadCellError as error:
            bad_rows.append(BadRow(str(path), f"id {name}", str(error)))
    return exchanges, bad_rows


def _by_question(reply: Reply) -> str:
    return id_for(reply.question or "", reply.history)


def _described(path: Path) -> dict[str, dict[str, Any]]:
    """What the rows say of their cases beyond a reply's fields, by id or, lacking one, by question."""
    described: dict[str, dict[str, Any]] = {}
    for row in read_table(path, [*COLUMNS, *_OF_A_CASE]):
        if isinstance(row, BadRow):
            continue
        own: dict[str, Any] = {}
        with suppress(BadCellError, RecursionError):
            row = unwrapped(row)
            own = described.setdefault(row.text("id") or id_for(row.text("question") or ""), own)
            own |= _case_fields(row)
    return described


def _case_fields(row: Row) -> dict[str, Any]:
    fields: dict[str, Any] = {"bias_group": row.text("bias_group")}
    # A log's columns of these names may well mean something else.
    for column in ("kind", "part"):
        with suppress(BadCellError):
            fields[column] = choice_in(row, column)
    with suppress(BadCellError):
        fields["criteria"] = criteria_in(row)
    return fields


@dataclass(frozen=True)
class Side:
    name: str
    exchanges: list[CaseExchange]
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
    rules_only: bool = False,
    on_progress: OnProgress = no_progress,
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
    results = grade_run(store, settings, run, on_progress, rules_only=rules_only)
    # A base that lacks cases would leave them out of the total, and hide that they broke.
    if lacking := shortfall(run, results):
        raise ReportcardError(f"{lacking} Run the suite again, or name another run by its id.")
    return Side(run.name, exchanges_in(results), results, run.suite)


def graded_alike(
    base: Side, candidate: Side, settings: Settings, on_progress: OnProgress, rules_only: bool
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
    graded = grade_exchanges(old, settings, base.known, on_progress, rules_only=rules_only)
    return graded, grade_exchanges(
        new, settings, candidate.known or graded, on_progress, rules_only=rules_only
    )


def same_question(one: Case, other: Case) -> bool:
    """A baseline's question is masked, character for character."""
    first, second = (" ".join(case.question.casefold().split()) for case in (one, other))
    return all(a == b or (a and b and "•" in (a, b)) for a, b in zip_longest(first, second))


def _completed(case: Case, other: Case) -> Case:
    return other.model_copy(
        update={name: getattr(case, name) for name in case.model_dump(exclude_defaults=True)}
    )


def _under(case: Case, exchange: CaseExchange) -> CaseExchange:
    outdated = {
        check for name, check in DECIDED_BY.items() if getattr(case, name) != getattr(exchange.case, name)
    }
    as_graded = {check: found for check, found in exchange.as_graded.items() if check not in outdated}
    return replace(exchange, case=case, as_graded=as_graded)
