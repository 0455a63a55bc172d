"""Finds the traces that may hold the other half of a model call, which two libraries recorded apart."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import orjson

from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, delete_rows, insert_rows, text_list

# Traces with made-up times can all overlap, and must not drag the whole store into every rebuild.
_MOST_NEIGHBOURS = 5_000


class PossibleDuplicate(NamedTuple):
    trace_id: str
    scopes: str
    """The libraries that recorded it. Duplicates come from different ones."""
    start_ns: int
    end_ns: int


def neighbours_of(db: Connection, traces: Sequence[PossibleDuplicate]) -> list[PossibleDuplicate]:
    """The stored traces that other libraries recorded at the same time as one of these."""
    if not traces:
        return []
    query = f"""
        WITH given AS (
            SELECT unnest(from_json(?, '[{{"scopes": "VARCHAR", "start_ns": "BIGINT", "end_ns": "BIGINT"}}]'),
                          recursive := true)
        )
        SELECT * FROM possible_twins AS stored
        WHERE end_ns >= ? AND start_ns <= ? AND trace_id NOT IN ({TEXT_LIST})
          AND EXISTS (FROM given WHERE given.scopes != stored.scopes
                      AND given.start_ns <= stored.end_ns AND given.end_ns >= stored.start_ns)
        ORDER BY rowid DESC LIMIT {_MOST_NEIGHBOURS}"""
    parameters = [
        orjson.dumps([trace._asdict() for trace in traces]).decode(),
        min(trace.start_ns for trace in traces),
        max(trace.end_ns for trace in traces),
        text_list(trace.trace_id for trace in traces),
    ]
    return [PossibleDuplicate(*row) for row in db.execute(query, parameters).fetchall()]


def possible_duplicates(db: Connection, trace_ids: Collection[str]) -> list[PossibleDuplicate]:
    if not trace_ids:
        return []
    query = f"FROM possible_twins WHERE trace_id IN ({TEXT_LIST})"
    return [PossibleDuplicate(*row) for row in db.execute(query, [text_list(trace_ids)]).fetchall()]


def replace_possible_duplicates(
    db: Connection, old: Sequence[PossibleDuplicate], new: Sequence[PossibleDuplicate]
) -> None:
    if old:
        delete_rows(db, "possible_twins", "trace_id", (trace.trace_id for trace in old))
    insert_rows(db, "possible_twins", [trace._asdict() for trace in new])
