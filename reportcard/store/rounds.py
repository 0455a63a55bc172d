"""Review rounds: which replies each could have drawn, and which it drew."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import Literal, NamedTuple

import orjson

from reportcard.model import Status
from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, text_list
from reportcard.store.selection import Selection, condition

Sample = Literal["random", "flagged"]


class Round(NamedTuple):
    number: int
    seed: int
    replies: int
    first: datetime
    last: datetime
    random: list[str]
    flagged: list[str]


class Candidate(NamedTuple):
    key: str
    statuses: dict[str, Status]
    signals: list[str]


def open_round(db: Connection, period: Selection, seed: int) -> int | None:
    """A new round for the period's answers that are in none yet, if there are any."""
    where, parameters = condition(db, period)
    [(number,)] = db.execute("SELECT coalesce(max(round), 0) + 1 FROM review_rounds").fetchall()
    query = f"""
        INSERT INTO review_frames SELECT key, ?, NULL FROM replies
        WHERE rowid IN (SELECT place FROM graded_replies ANTI JOIN review_frames USING (key) WHERE {where})
            AND trim(body ->> 'answer') != ''"""
    if db.execute(query, [number, *parameters]).fetchall() == [(0,)]:
        return None
    db.execute("INSERT INTO review_rounds VALUES (?, ?)", [number, seed])
    return int(number)


def latest_round(db: Connection, period: Selection) -> int | None:
    where, parameters = condition(db, period)
    query = f"SELECT max(round) FROM review_frames JOIN graded_replies USING (key) WHERE {where}"
    return db.execute(query, parameters).fetchall()[0][0]  # type: ignore[no-any-return]


def load_rounds(db: Connection) -> dict[int, Round]:
    query = """
        SELECT round, seed, count(*), min(happened_at), max(happened_at),
            coalesce(list(key ORDER BY key) FILTER (sample = 'random'), []),
            coalesce(list(key ORDER BY key) FILTER (sample = 'flagged'), [])
        FROM review_rounds JOIN review_frames USING (round) JOIN replies USING (key)
        GROUP BY round, seed ORDER BY round"""
    return {row[0]: Round(*row) for row in db.execute(query).fetchall()}


def candidates(db: Connection, number: int) -> list[Candidate]:
    """The round's replies, shuffled by its seed. A reply's place does not depend on the other replies."""
    query = """
        SELECT key, statuses, coalesce(names, [])
        FROM review_rounds JOIN review_frames USING (round) JOIN graded_replies USING (key)
        LEFT JOIN (SELECT key, list(name) AS names FROM signals GROUP BY key) USING (key)
        WHERE round = ? ORDER BY sha256(seed || ' ' || key)"""
    rows = db.execute(query, [number]).fetchall()
    return [Candidate(key, _statuses(statuses), names) for key, statuses, names in rows]


def put_in_sample(db: Connection, keys: Iterable[str], sample: Sample) -> None:
    db.execute(f"UPDATE review_frames SET sample = ? WHERE key IN ({TEXT_LIST})", [sample, text_list(keys)])


def reseed(db: Connection, number: int, seed: int) -> None:
    db.execute("UPDATE review_rounds SET seed = ? WHERE round = ?", [seed, number])
    db.execute("UPDATE review_frames SET sample = NULL WHERE round = ?", [number])


def count_statuses(db: Connection) -> list[tuple[int, dict[str, Status], int]]:
    """For each round and combination of statuses, the replies that have it."""
    query = """
        SELECT round, statuses, count(*) FROM review_frames JOIN graded_replies USING (key) GROUP BY ALL"""
    return [(number, _statuses(statuses), count) for number, statuses, count in db.execute(query).fetchall()]


def times_of(db: Connection, keys: Iterable[str]) -> dict[str, datetime]:
    query = f"SELECT key, happened_at FROM replies WHERE origin = 'production' AND key IN ({TEXT_LIST})"
    return dict(db.execute(query, [text_list(keys)]).fetchall())


@lru_cache(maxsize=4096)
def _statuses(stored: str | None) -> dict[str, Status]:
    return dict(orjson.loads(stored or "{}"))
