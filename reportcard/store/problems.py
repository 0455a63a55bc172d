"""Keeps count of what was refused or could not be read on its way in."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, delete_rows, insert_rows, stored_time, text_list

_RECENT = "last_seen > timezone('UTC', now()) - INTERVAL 7 DAY"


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
