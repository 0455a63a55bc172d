"""What was refused or could not be read, and how far the rest has come on its way to cards."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from reportcard.store.database import Connection
from reportcard.store.rows import (
    TEXT_LIST,
    column_of,
    delete_rows,
    insert_rows,
    stored_time,
    text_list,
    value_of,
)

_RECENT = "last_seen > timezone('UTC', now()) - INTERVAL 7 DAY"

_RECENT_REPLIES = 200
_RECENT_SPANS = 5000


class Problem(NamedTuple):
    cause: str
    times: int
    last_seen: datetime


def note_problems(db: Connection, causes: Iterable[str]) -> None:
    if not (times := Counter(causes)):
        return
    query = f"SELECT cause, times FROM problems WHERE cause IN ({TEXT_LIST})"
    times.update(dict(db.execute(query, [text_list(times)]).fetchall()))
    delete_rows(db, "problems", "cause", times)
    db.execute(f"DELETE FROM problems WHERE NOT {_RECENT}")
    now = stored_time(datetime.now(UTC))
    insert_rows(db, "problems", [Problem(cause, count, now)._asdict() for cause, count in times.items()])


def recent_problems(db: Connection) -> list[Problem]:
    """The latest few of the past week."""
    query = f"FROM problems WHERE {_RECENT} ORDER BY last_seen DESC, cause LIMIT 20"
    return [
        Problem(cause, times, seen.replace(tzinfo=UTC)) for cause, times, seen in db.execute(query).fetchall()
    ]


@dataclass(frozen=True)
class StoreContents:
    spans: int
    logs: int
    last_received: datetime | None
    replies: dict[str, int]
    """By origin."""
    newest_reply: datetime | None


def contents(db: Connection) -> StoreContents:
    [(spans, last_received)] = db.execute("SELECT count(*), max(received_at) FROM spans").fetchall()
    logs = value_of(db, "SELECT count(*) FROM logs")
    newest = value_of(db, "SELECT max(happened_at) FROM replies WHERE origin = 'production'")
    replies = dict(db.execute("SELECT origin, count(*) FROM replies GROUP BY ALL ORDER BY ALL").fetchall())
    return StoreContents(spans, logs, _in_utc(last_received), replies, _in_utc(newest))


def recent_scopes(db: Connection) -> list[tuple[str, int, bool]]:
    """The libraries behind the latest spans: how many each sent, and whether any became part of a reply."""
    query = f"""
        SELECT scope, count(*), bool_or(trace_id IN (SELECT trace_id FROM replies WHERE trace_id NOT NULL))
        FROM (SELECT scope, trace_id FROM spans ORDER BY rowid DESC LIMIT {_RECENT_SPANS})
        GROUP BY scope ORDER BY count(*) DESC, scope LIMIT 8"""
    return db.execute(query).fetchall()


def recent_traced_keys(db: Connection) -> list[str]:
    query = f"SELECT key FROM replies WHERE NOT logged ORDER BY rowid DESC LIMIT {_RECENT_REPLIES}"
    return column_of(db, query)


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(tzinfo=UTC)
