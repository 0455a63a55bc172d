"""Which replies a query is about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import orjson

from reportcard.model import Origin, Status
from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, stored_time, text_list

Order = Literal["oldest", "newest", "slowest", "dearest"]
Verdict = Callable[[Mapping[str, Status]], bool]
"""Accepts or rejects a reply by the statuses of the checks that have run on it."""

_ORDER_BY: dict[Order, str] = {
    "oldest": "happened_at, length(id), id",
    "newest": "happened_at DESC, length(id) DESC, id DESC",
    "slowest": "latency_s DESC NULLS LAST",
    "dearest": "cost_usd DESC NULLS LAST",
}


@dataclass(frozen=True)
class Selection:
    """Every field that is set must hold. By default: all production replies."""

    origin: Origin | None = "production"
    run: str | None = None
    keys: tuple[str, ...] | None = None
    since: datetime | None = None
    until: datetime | None = None
    """Exclusive."""
    model: str | None = None
    version: str | None = None
    session_id: str | None = None
    search: str | None = None
    min_latency_s: float | None = None
    min_cost_usd: float | None = None
    signal: str | None = None
    cause: str | None = None
    verdict: Verdict | None = None


PRODUCTION = Selection()


def condition(db: Connection, selection: Selection) -> tuple[str, list[Any]]:
    """A WHERE clause over `graded_replies`, and its parameters."""
    tests: dict[str, Any] = {
        "origin = ?": selection.origin,
        "run = ?": selection.run,
        f"key IN ({TEXT_LIST})": None if selection.keys is None else text_list(selection.keys),
        "happened_at >= ?": selection.since and stored_time(selection.since),
        "happened_at < ?": selection.until and stored_time(selection.until),
        "model = ?": selection.model,
        "version = ?": selection.version,
        "session_id = ?": selection.session_id,
        "contains(searchable || ' ' || lower(id), ?)": selection.search and selection.search.casefold(),
        "latency_s >= ?": selection.min_latency_s,
        "cost_usd >= ?": selection.min_cost_usd,
        "key IN (SELECT key FROM signals WHERE name = ?)": selection.signal,
        "list_contains(causes, ?)": selection.cause,
        f"coalesce(statuses, '{{}}') IN ({TEXT_LIST})": selection.verdict
        and accepted_values(db, "statuses", selection.verdict),
    }
    used = {test: value for test, value in tests.items() if value is not None}
    return " AND ".join(used) or "true", list(used.values())


def accepted_values(db: Connection, column: str, accepts: Callable[[Any], bool]) -> str:
    """Of the few distinct values of a JSON column of `grades`, those that a Python function accepts."""
    values = [value for (value,) in db.execute(f"SELECT DISTINCT {column} FROM grades").fetchall()]
    return text_list(value for value in ["{}", *values] if accepts(orjson.loads(value)))


def select_keys(
    db: Connection, selection: Selection, order: Order = "oldest", limit: int | None = None, offset: int = 0
) -> list[str]:
    where, parameters = condition(db, selection)
    query = f"SELECT key FROM graded_replies WHERE {where} ORDER BY {_ORDER_BY[order]}, key LIMIT ? OFFSET ?"
    return [key for (key,) in db.execute(query, [*parameters, limit, offset]).fetchall()]


def count_replies(db: Connection, selection: Selection) -> int:
    where, parameters = condition(db, selection)
    [(count,)] = db.execute(f"SELECT count(*) FROM graded_replies WHERE {where}", parameters).fetchall()
    return int(count)


def keys_named(db: Connection, name: str) -> list[str]:
    """The reply with this key, else those with this id or trace id."""
    for test in ("key = $1", "id = $1", "trace_id = lower($1)"):
        if rows := db.execute(
            f"SELECT key FROM replies WHERE {test} ORDER BY happened_at", [name]
        ).fetchall():
            return [key for (key,) in rows]
    return []
