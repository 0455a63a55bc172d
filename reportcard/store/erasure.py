"""Deletes replies with all that belongs to them.

Tables are found by the names of their columns, so one that is added later is covered without a change here.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from reportcard.store.database import Connection
from reportcard.store.duplicates import neighbours_of, possible_duplicates
from reportcard.store.rows import TEXT_LIST, column_of, delete_rows, stored_time, text_list, value_of
from reportcard.store.signals import forget_signals
from reportcard.store.topics import drop_empty_topics
from reportcard.text.formatting import counted

Subject = Literal["user", "session"]

# How the attributes that name a user or a session end, whichever library wrote them.
_ATTRIBUTE_ENDINGS: dict[Subject, str] = {
    "user": r"user(\.pseudo)?([._]?id)?",
    "session": r"(session|conversation|chat|thread)[._]?id",
}


@dataclass(frozen=True)
class DeletionSet:
    keys: set[str]
    trace_ids: set[str]
    session_ids: frozenset[str] = frozenset()
    user_ids: frozenset[str] = frozenset()
    shared_trace_ids: frozenset[str] = frozenset()
    """Traces of which only a part goes, since they hold others too."""
    runs: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.keys or self.trace_ids or self.shared_trace_ids or self.runs)

    def __str__(self) -> str:
        traces = len(self.trace_ids) + len(self.shared_trace_ids)
        return f"{counted(len(self.keys), 'reply')} and {counted(traces, 'trace')}"


def belonging_to(db: Connection, subject: Subject, name: str, attributes: Sequence[str]) -> DeletionSet:
    """A user's sessions are theirs too, but a reply that names someone else never is.

    `attributes` are those that say whose a span is. Others, such as a tool's, may only speak of them.
    """
    column = f"{subject}_id"
    named = _traces_naming(db, name, f"(?i:{_ATTRIBUTE_ENDINGS[subject]})")
    trace_ids = named - _values(db, f"SELECT trace_id FROM replies WHERE {column} != ?", name)
    trace_ids |= _values(db, f"SELECT trace_id FROM replies WHERE {column} = ?", name)
    own = f"({column} = ? OR {column} IS NULL AND trace_id IN ({TEXT_LIST}))"
    sessions = _values(db, f"SELECT session_id FROM replies WHERE {own}", name, text_list(trace_ids))
    if subject == "session":
        sessions = {name}

    own = f"({own} OR {column} IS NULL AND session_id IN ({TEXT_LIST}))"
    parameters = name, text_list(trace_ids), text_list(sessions)
    keys = _values(db, f"SELECT key FROM replies WHERE {own}", *parameters)
    trace_ids |= _values(db, f"SELECT trace_id FROM replies WHERE {own}", *parameters)
    # A second library's copy of a call has the same words, and neither a reply nor the user's name.
    copies = {duplicate.trace_id for duplicate in neighbours_of(db, possible_duplicates(db, trace_ids))}
    trace_ids |= copies - _traces_of_other_replies(db, copies, keys)

    # Only its spans tell whose a trace with no reply is.
    answered = _values(db, f"SELECT trace_id FROM replies WHERE trace_id IN ({TEXT_LIST})", text_list(named))
    shared = _traces_of_other_replies(db, trace_ids, keys) | (named - answered)
    shared |= _traces_naming(db, name, f'[{{,]"(?:{"|".join(map(re.escape, attributes))})') - trace_ids
    if subject == "session":
        return DeletionSet(keys, trace_ids - shared, frozenset(sessions), frozenset(), frozenset(shared))
    sessions -= _values(db, "SELECT session_id FROM replies WHERE user_id != ?", name)
    return DeletionSet(keys, trace_ids - shared, frozenset(sessions), frozenset([name]), frozenset(shared))


def older_than(db: Connection, moment: datetime, *, with_runs: bool) -> DeletionSet:
    """A suite run or a load test goes whole or not at all, so that its figures stay true."""
    cutoff = stored_time(moment)
    query = (
        "SELECT id FROM suite_runs WHERE started_at < $1 UNION SELECT id FROM load_runs WHERE started_at < $1"
    )
    runs = _values(db, query, cutoff) if with_runs else set()
    query = f"""
        SELECT key FROM replies
        WHERE run IN ({TEXT_LIST}) OR happened_at < ? AND (origin = 'production' OR ?)
            AND coalesce(run, '') NOT IN (SELECT id FROM suite_runs UNION SELECT id FROM load_runs)"""
    keys = _values(db, query, text_list(runs), cutoff, with_runs)
    of_keys = _values(
        db, f"SELECT trace_id FROM replies WHERE key IN ({TEXT_LIST}) AND NOT logged", text_list(keys)
    )
    query = """
        SELECT trace_id FROM (
            SELECT trace_id, if(start_ns > 0, make_timestamp(start_ns // 1000), received_at) AS moment
            FROM spans
            UNION ALL SELECT trace_id, received_at FROM logs ANTI JOIN spans USING (trace_id)
        )
        GROUP BY trace_id HAVING min(moment) < ?"""
    trace_ids = _values(db, query, cutoff)
    trace_ids |= _values(db, f"SELECT trace_id FROM replies WHERE run IN ({TEXT_LIST})", text_list(runs))
    kept = _traces_of_other_replies(db, trace_ids, keys)
    return DeletionSet(
        keys, trace_ids - kept, shared_trace_ids=frozenset(kept & of_keys), runs=frozenset(runs)
    )


def logged_among(db: Connection, keys: set[str] | None) -> list[str]:
    """The keys of replies that came from a log. None stands for all keys."""
    query = f"SELECT key FROM replies WHERE logged AND (? OR key IN ({TEXT_LIST}))"
    return sorted(_values(db, query, keys is None, text_list(keys or ())))


def undated_among(db: Connection, keys: set[str]) -> set[str]:
    """The keys of logged replies with no time, or with one that has not come yet."""
    query = f"""
        SELECT key FROM replies WHERE logged AND key IN ({TEXT_LIST})
        AND ((body ->> 'timestamp') IS NULL OR happened_at >= timezone('UTC', now()) - INTERVAL 1 MINUTE)"""
    return _values(db, query, text_list(keys))


def erase(db: Connection, deletion: DeletionSet) -> None:
    """The text stays in the file's free blocks until the file is rewritten."""
    by_column = {
        "key": deletion.keys,
        "reply_key": deletion.keys,
        "trace_id": deletion.trace_ids,
        "session_id": deletion.session_ids,
        "user_id": deletion.user_ids,
        "run": deletion.runs,
    }
    forget_signals(db, deletion.keys)
    for table in ("suite_runs", "load_runs") if deletion.runs else ():
        delete_rows(db, table, "id", deletion.runs)
    for table, column in _text_columns(db):
        # Which replies go is decided: another customer's can share a trace with them.
        if by_column.get(column) and (table != "replies" or column == "key"):
            delete_rows(db, f'"{table}"', column, by_column[column])
    drop_empty_topics(db)


def mentions(db: Connection, name: str) -> dict[str, int]:
    """The rows of each table that hold `name` as a word. A search of bytes misses compressed texts."""
    found: dict[str, int] = {}
    for table, column in _text_columns(db):
        query = f"""
            SELECT count(*) FROM "{table}"
            WHERE contains("{column}", $1) AND regexp_matches("{column}", $2)"""
        rows = value_of(db, query, [name, rf"(^|[^\w-]){re.escape(name)}($|[^\w-])"])
        if rows:
            found[table] = max(rows, found.get(table, 0))
    return found


def _traces_naming(db: Connection, name: str, key_pattern: str) -> set[str]:
    """By their attributes, since a trace with no model call has no reply to go by."""
    # Attributes are JSON, and can hold further JSON, whose quotes are escaped.
    pattern = rf'{key_pattern}\\*": ?(\\*"{re.escape(name)}\\*"|{re.escape(name)}[,}}])'
    query = """
        SELECT trace_id FROM spans WHERE regexp_matches(attributes, $1) OR regexp_matches(resource, $1)
        UNION SELECT trace_id FROM logs WHERE regexp_matches(record, $1)"""
    return _values(db, query, pattern)


def _traces_of_other_replies(db: Connection, trace_ids: set[str], keys: set[str]) -> set[str]:
    query = f"SELECT trace_id FROM replies WHERE trace_id IN ({TEXT_LIST}) AND key NOT IN ({TEXT_LIST})"
    return _values(db, query, text_list(trace_ids), text_list(keys))


def _text_columns(db: Connection) -> list[tuple[str, str]]:
    query = """
        SELECT table_name, column_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
        WHERE database_name = current_database() AND data_type = 'VARCHAR'"""
    return db.execute(query).fetchall()


def _values(db: Connection, query: str, *parameters: Any) -> set[str]:
    return set(column_of(db, query, parameters)) - {None}
