"""What people say about replies: their reviews, and their labels for single checks."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import orjson

from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, insert_rows, text_list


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
