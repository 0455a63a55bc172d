"""Which replies a query is about."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, Self

from reportcard.model import Origin, Status
from reportcard.store.database import Connection
from reportcard.store.dimensions import having_value
from reportcard.store.outcomes import CAUSE_SEPARATOR, outcome_in
from reportcard.store.rows import TEXT_LIST, column_of, stored_time, text_list, value_of

Order = Literal["oldest", "newest", "slowest", "dearest"]
StatusTest = Callable[[Mapping[str, Status]], bool]
"""Accepts or rejects a reply by the statuses of the checks that have run on it."""
Where = tuple[tuple[str, tuple[str | None, ...]], ...]
"""Keys such as `service` or `tag.brand`, each with the values that will do. None is "not recorded"."""

_SEARCH_TERM = re.compile(r'"([^"]+)"|(\S+)')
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
    where: Where = ()
    search: str | None = None
    """Words that must all be in the question, answer, id or key, in any order. Quotes keep a phrase whole."""
    min_latency_s: float | None = None
    min_cost_usd: float | None = None
    errored: bool | None = None
    signal: str | None = None
    cause: str | None = None
    verdict: StatusTest | None = None
    gaps_only: bool = False
    """Only the questions that retrieval found nothing about."""

    def narrowed(self, key: str, *values: str | None) -> Self:
        """Those of these replies that have one of the values."""
        return replace(self, where=(*self.where, (key, values)))


PRODUCTION = Selection()


def condition(db: Connection, selection: Selection) -> tuple[str, list[Any]]:
    """A WHERE clause over `replies` or `graded_replies`, and its parameters."""
    tests: dict[str, Any] = {
        "origin = ?": selection.origin,
        "run = ?": selection.run,
        f"key IN ({TEXT_LIST})": None if selection.keys is None else text_list(selection.keys),
        "happened_at >= ?": selection.since and stored_time(selection.since),
        "happened_at < ?": selection.until and stored_time(selection.until),
        "errored = ?": selection.errored,
        "latency_s >= ?": selection.min_latency_s,
        "cost_usd >= ?": selection.min_cost_usd,
        "key IN (SELECT key FROM signals WHERE name = ?)": selection.signal,
        f"list_contains(string_split(causes, {CAUSE_SEPARATOR}), ?)": selection.cause,
        "(found_nothing OR uncovered) = ?": selection.gaps_only or None,
    }
    used = [(test, [value]) for test, value in tests.items() if value is not None]
    used += [having_value(key, values) for key, values in selection.where]
    for phrase, word in _SEARCH_TERM.findall((selection.search or "").casefold()):
        used.append(("(contains(searchable, ?) OR contains(lower(id), ?) OR key = ?)", [phrase or word] * 3))
    if selection.verdict:
        used.append((outcome_in(db, "statuses", selection.verdict), []))
    return " AND ".join(test for test, _ in used) or "true", [value for _, given in used for value in given]


def select_keys(
    db: Connection, selection: Selection, order: Order = "oldest", limit: int | None = None, offset: int = 0
) -> list[str]:
    where, parameters = condition(db, selection)
    if order == "newest" and limit:
        # Only the few that can be on the page then have their ids read, to settle ties.
        latest = f"SELECT happened_at FROM replies WHERE {where} ORDER BY 1 DESC LIMIT {limit + offset:d}"
        since = value_of(db, f"SELECT min(happened_at) FROM ({latest})", parameters)
        where, parameters = f"{where} AND happened_at >= ?", [*parameters, since]
    query = f"SELECT key FROM replies WHERE {where} ORDER BY {_ORDER_BY[order]}, key LIMIT ? OFFSET ?"
    return column_of(db, query, [*parameters, limit, offset])


class Position(NamedTuple):
    happened_at: datetime
    key: str


def newest_after(db: Connection, selection: Selection, last: Position | None, limit: int) -> list[Position]:
    """A page that follows `last`. Unlike an offset, that holds while replies arrive or are deleted."""
    where, parameters = condition(db, selection)
    if last:
        where += " AND happened_at <= ? AND (happened_at < ? OR key < ?)"
        parameters += [last.happened_at, *last]
    query = f"SELECT happened_at, key FROM replies WHERE {where} ORDER BY ALL DESC LIMIT {limit:d}"
    return [Position(*row) for row in db.execute(query, parameters).fetchall()]


def count_replies(db: Connection, selection: Selection) -> int:
    where, parameters = condition(db, selection)
    return int(value_of(db, f"SELECT count(*) FROM replies WHERE {where}", parameters))


def has_replies(db: Connection, selection: Selection) -> bool:
    where, parameters = condition(db, selection)
    return bool(db.execute(f"SELECT 1 FROM replies WHERE {where} LIMIT 1", parameters).fetchall())


def keys_named(db: Connection, name: str) -> list[str]:
    """The reply with this key, else those with this id or trace id."""
    for test in ("key = $1", "id = $1", "trace_id = lower($1)"):
        if keys := column_of(db, f"SELECT key FROM replies WHERE {test} ORDER BY happened_at", [name]):
            return keys
    return []


def keys_by_name(db: Connection, names: Iterable[str]) -> dict[str, list[str]]:
    """`keys_named` for many names at once. A name that no reply has is left out."""
    wanted = text_list(set(names))
    found: dict[str, list[str]] = {}
    for named in ("trace_id = lower(name)", "id = name", "key = name"):
        query = f"SELECT name, list(key) FROM ({TEXT_LIST}) names(name) JOIN replies ON {named} GROUP BY name"
        found.update(db.execute(query, [wanted]).fetchall())
    return found


def start_of_latest(db: Connection, selection: Selection, count: int) -> datetime | None:
    """When the oldest of the `count` latest replies came."""
    where, parameters = condition(db, selection)
    latest = f"SELECT happened_at FROM replies WHERE {where} ORDER BY happened_at DESC LIMIT {count}"
    start = value_of(db, f"SELECT min(happened_at) FROM ({latest})", parameters)
    return start.replace(tzinfo=UTC) if start else None
