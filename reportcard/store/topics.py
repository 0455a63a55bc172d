"""Stores topics, their example questions, and the topic of each reply."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import orjson

from reportcard.store.database import Connection
from reportcard.store.replies import stored_keys
from reportcard.store.rows import column_of, insert_rows
from reportcard.store.selection import Selection, condition

OTHER = "other"
"""The topic of a reply that has no question, or whose topic gave way to larger ones."""

_PAIRS = "SELECT unnest(map_entries(from_json(?, '\"MAP(VARCHAR, VARCHAR)\"')), recursive := true)"


class StoredTopic(NamedTuple):
    topic: str
    size: int
    mean: bytes


class TopicExample(NamedTuple):
    key: str
    topic: str
    question: str


def keys_without_topic(db: Connection, selection: Selection, limit: int) -> list[str]:
    """The newest."""
    where, parameters = condition(db, selection)
    query = f"SELECT key FROM replies WHERE {where} AND topic IS NULL ORDER BY rowid DESC LIMIT ?"
    return column_of(db, query, [*parameters, limit])[::-1]


def forget_other_models(db: Connection, model: str) -> None:
    if db.execute("FROM topics WHERE model != ?", [model]).fetchone():
        db.execute("DELETE FROM topics; DELETE FROM topic_examples; UPDATE replies SET topic = NULL")


def load_topics(db: Connection) -> list[StoredTopic]:
    """Oldest first."""
    rows = db.execute("SELECT topic, size, mean FROM topics ORDER BY rowid").fetchall()
    return [StoredTopic(topic, size, b64decode(mean)) for topic, size, mean in rows]


def save_topics(db: Connection, model: str, topics: Iterable[StoredTopic], ended: Mapping[str, str]) -> None:
    """`ended` has the topic that takes over the replies of each one that is gone."""
    db.execute("DELETE FROM topics")
    rows = [one._asdict() | {"model": model, "mean": b64encode(one.mean).decode()} for one in topics]
    insert_rows(db, "topics", rows)
    for table in ("replies", "topic_examples") if ended else ():
        query = f"UPDATE {table} SET topic = new.value FROM ({_PAIRS}) AS new WHERE topic = new.key"
        db.execute(query, [orjson.dumps(ended).decode()])
    db.execute("DELETE FROM topic_examples WHERE topic = ?", [OTHER])


def set_topics(db: Connection, topic_of: Mapping[str, str], examples: Iterable[TopicExample]) -> None:
    """A reply that was erased meanwhile leaves nothing behind."""
    query = f"UPDATE replies SET topic = new.value FROM ({_PAIRS}) AS new WHERE replies.key = new.key"
    db.execute(query, [orjson.dumps(topic_of).decode()])
    by_key = {one.key: one for one in examples}
    live = stored_keys(db, by_key)
    insert_rows(db, "topic_examples", [one._asdict() for key, one in by_key.items() if key in live])


def topic_examples(db: Connection) -> list[TopicExample]:
    return [TopicExample(*row) for row in db.execute("FROM topic_examples ORDER BY rowid").fetchall()]


def drop_empty_topics(db: Connection) -> None:
    """The vector of a topic of one question says what that question was."""
    db.execute("DELETE FROM topics WHERE topic NOT IN (SELECT DISTINCT coalesce(topic, '') FROM replies)")
