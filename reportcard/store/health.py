"""How far what was sent has come on its way to cards."""

from dataclasses import dataclass
from datetime import UTC, datetime

from reportcard.store.database import Connection

_RECENT_REPLIES = 200
_RECENT_SPANS = 5000


@dataclass(frozen=True)
class Contents:
    spans: int
    logs: int
    last_received: datetime | None
    replies: dict[str, int]
    """By origin."""
    newest_reply: datetime | None


def contents(db: Connection) -> Contents:
    [(spans, last_received)] = db.execute("SELECT count(*), max(received_at) FROM spans").fetchall()
    [(logs,)] = db.execute("SELECT count(*) FROM logs").fetchall()
    [(newest,)] = db.execute("SELECT max(happened_at) FROM replies WHERE origin = 'production'").fetchall()
    replies = dict(db.execute("SELECT origin, count(*) FROM replies GROUP BY ALL ORDER BY ALL").fetchall())
    return Contents(spans, logs, _in_utc(last_received), replies, _in_utc(newest))


def recent_scopes(db: Connection) -> list[tuple[str, int, bool]]:
    """The libraries behind the latest spans: how many each sent, and whether any became part of a reply."""
    query = f"""
        SELECT scope, count(*), bool_or(trace_id IN (SELECT trace_id FROM replies WHERE trace_id NOT NULL))
        FROM (SELECT scope, trace_id FROM spans ORDER BY rowid DESC LIMIT {_RECENT_SPANS})
        GROUP BY scope ORDER BY count(*) DESC, scope LIMIT 8"""
    return db.execute(query).fetchall()


def recent_traced_keys(db: Connection) -> list[str]:
    query = f"SELECT key FROM replies WHERE NOT logged ORDER BY rowid DESC LIMIT {_RECENT_REPLIES}"
    return [key for (key,) in db.execute(query).fetchall()]


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(tzinfo=UTC)
