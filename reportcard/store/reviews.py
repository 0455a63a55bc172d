"""People's reviews and labels, and the rounds in which replies were drawn for review."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Literal, NamedTuple

import orjson

from reportcard.model import Status
from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, insert_rows, text_list, value_of
from reportcard.store.selection import Selection, condition

SampleKind = Literal["random", "flagged"]


class Review(NamedTuple):
    """One person's answers about one reply. None is a question that they left open."""

    key: str
    reviewer: str
    false_claim: bool | None = None
    acted: bool | None = None
    covered: bool | None = None
    correct: str | None = None
    note: str | None = None


class Label(NamedTuple):
    key: str
    reviewer: str
    check_name: str
    label: Literal["pass", "fail"]


def save_reviews(db: Connection, reviews: Iterable[Review]) -> None:
    """Each takes the place of its reviewer's earlier review of the reply."""
    _replace(db, "reviews", ("key", "reviewer"), reviews)


def save_labels(db: Connection, labels: Iterable[Label]) -> None:
    _replace(db, "labels", ("key", "reviewer", "check_name"), labels)


def delete_review(db: Connection, key: str, reviewer: str) -> None:
    """With the reviewer's labels on that reply."""
    for table in ("reviews", "labels"):
        db.execute(f"DELETE FROM {table} WHERE key = ? AND reviewer = ?", [key, reviewer])


def delete_label(db: Connection, key: str, reviewer: str, check: str) -> None:
    db.execute("DELETE FROM labels WHERE key = ? AND reviewer = ? AND check_name = ?", [key, reviewer, check])


def load_reviews(db: Connection) -> list[Review]:
    query = "FROM reviews WHERE key IN (SELECT key FROM replies) ORDER BY rowid"
    return [Review(*row) for row in db.execute(query).fetchall()]


def load_labels(db: Connection, keys: Sequence[str] | None = None) -> list[Label]:
    where, values = ("true", []) if keys is None else (f"key IN ({TEXT_LIST})", [text_list(keys)])
    return [Label(*row) for row in db.execute(f"FROM labels WHERE {where} ORDER BY rowid", values).fetchall()]


def logged_labels(db: Connection, reviewer: str) -> list[Label]:
    """The labels that came with reply logs, under the name `reviewer`."""
    query = """
        SELECT key, body -> 'labels' AS labels FROM replies
        WHERE logged AND origin = 'production' AND contains(body, '"labels":{')"""
    return [
        Label(key, reviewer, check, label)
        for key, labels in db.execute(query).fetchall()
        for check, label in orjson.loads(labels or "{}").items()
        if label in ("pass", "fail")
    ]


def _replace(db: Connection, table: str, identity: Sequence[str], records: Iterable[Review | Label]) -> None:
    latest = {record[: len(identity)]: record._asdict() for record in records}
    insert_rows(db, table, list(latest.values()))
    newest = f"SELECT max(rowid) FROM {table} GROUP BY {', '.join(identity)}"
    # A reply that was erased meanwhile must leave nothing behind.
    db.execute(f"DELETE FROM {table} WHERE rowid NOT IN ({newest}) OR key NOT IN (SELECT key FROM replies)")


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
    number = value_of(db, "SELECT coalesce(max(round), 0) + 1 FROM review_rounds")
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
    return value_of(db, query, parameters)  # type: ignore[no-any-return]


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


def put_in_sample(db: Connection, keys: Iterable[str], sample: SampleKind) -> None:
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
