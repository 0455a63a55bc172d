"""Stores a rows file: a reply and a row of timings for each request."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reportcard.digest import digest
from reportcard.errors import BadRow, InputError
from reportcard.model import Reply
from reportcard.store import loads
from reportcard.store.database import Store
from reportcard.store.replies import save_observed

from .job import RequestRow, RowsHeader
from .load_run import CUT_OFF, LoadRun

_ROWS_PER_TRANSACTION = 5000
_ROW = TypeAdapter(RequestRow)


def save_run(store: Store, run: LoadRun) -> None:
    with store.transaction() as db:
        loads.save_run(db, run.id, run.started_at, run.model_dump_json(exclude_unset=True))


def read_heading(path: Path) -> RowsHeader:
    try:
        with path.open("rb") as lines:
            return RowsHeader.model_validate_json(lines.readline())
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        raise InputError(
            f"{path}: not a rows file, as reportcard's locustfile writes with --rows."
        ) from error


def record(store: Store, path: Path, service: str | None = None) -> tuple[int, list[BadRow]]:
    """Returns how many requests were stored, and the lines that could not be. Doing it twice adds nothing."""
    bad_rows: list[BadRow] = []
    heading = read_heading(path)
    heading.run.service = service or heading.run.service
    pairs, stored = _read(path, heading, bad_rows), 0
    while batch := {reply.key: (reply, timings) for reply, timings in islice(pairs, _ROWS_PER_TRANSACTION)}:
        with store.transaction() as db:
            save_observed(db, [reply for reply, _ in batch.values()])
            loads.save_requests(db, [timings for _, timings in batch.values()])
        stored += len(batch)
    return stored, bad_rows


def _read(path: Path, heading: RowsHeader, bad_rows: list[BadRow]) -> Iterator[tuple[Reply, dict[str, Any]]]:
    with path.open("rb") as lines:
        for number, line in islice(enumerate(lines, 1), 1, None):
            try:
                row = _ROW.validate_json(line)
                reply = _reply(row, heading)
            except (ValidationError, IndexError):
                bad_rows.append(BadRow(str(path), f"line {number}", "not a whole row of this run"))
            else:
                yield reply, _timings(row, reply)


def _reply(row: RequestRow, heading: RowsHeader) -> Reply:
    question, _ = heading.questions[row.question], heading.run.stages[row.stage]
    said = asdict(row.outcome)
    del said["error_kind"]
    return Reply(
        **said | {"model": row.outcome.model or heading.model},
        id=f"{heading.run.id}/{row.stage + 1}/{row.planned_s:.4f}",
        key=digest(heading.run.id, row.trace_id),
        origin="load",
        run=heading.run.id,
        service=heading.run.service,
        trace_id=row.trace_id,
        timestamp=datetime.fromtimestamp(row.due_at, UTC),
        user_id=question.user_id,
        session_id=question.session_id,
        question=question.text,
        history=question.history,
        latency_s=row.latency_s,
    )


def _timings(row: RequestRow, reply: Reply) -> dict[str, Any]:
    return {
        "key": reply.key,
        "run": reply.run,
        "stage": row.stage,
        "planned_s": row.planned_s,
        "lag_s": row.lag_s,
        "first_token_s": row.first_token_s,
        "latency_s": row.latency_s,
        "error_kind": CUT_OFF if row.cut_off else row.outcome.error_kind,
        "lot": row.lot,
    }
