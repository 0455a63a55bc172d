"""Brings a store of an earlier format up to date."""

import secrets
import sys
from pathlib import Path
from typing import Any

from reportcard.model import Reply
from reportcard.replies import build_replies
from reportcard.replies.earlier_rows import row_digests
from reportcard.store.copying import replacing
from reportcard.store.database import FORMAT_VERSION, STORAGE_OPTIONS, Connection, create_tables, sql_text
from reportcard.store.outcomes import copy_outcomes
from reportcard.store.replies import reply_row
from reportcard.store.reply_logs import add_row_digests
from reportcard.store.rows import insert_rows, value_of
from reportcard.store.spans import load_logs, load_spans

_REPLIES_AT_ONCE = 4096
_DROPPED = {"signal_readings": ("session_id", "content", "version")}
_FROM_SPANS = ("service", "environment", "tags")


def migrate(db: Connection, path: Path) -> None:
    """Writes a new file beside the one attached as `store`, which stays as it is until the new one is whole.

    Every table is copied by the names of its columns, so a new table or column needs nothing here.
    """
    print(f"Upgrading {path} to format {FORMAT_VERSION}. This happens once.", file=sys.stderr)
    with replacing(path) as new:
        db.execute(f"CHECKPOINT store; ATTACH {sql_text(new)} AS fresh ({STORAGE_OPTIONS}); USE fresh")
        create_tables(db)
        query = """
            SELECT table_name, list(column_name)
            FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
            WHERE database_name = 'store' AND table_name NOT IN ('replies', 'store_format') GROUP BY ALL"""
        for table, columns in db.execute(query).fetchall():
            kept = ", ".join(f'"{name}"' for name in columns if name not in _DROPPED.get(table, ()))
            db.execute(f'INSERT INTO "{table}" BY NAME SELECT {kept} FROM store."{table}"')
        _copy_replies(db)
        copy_outcomes(db)
        db.execute("CHECKPOINT fresh; USE memory; DETACH fresh; DETACH store")


def _copy_replies(db: Connection) -> None:
    end = value_of(db, "SELECT coalesce(max(rowid) + 1, 0) FROM store.replies")
    query = """
        SELECT body, logged, happened_at, content FROM store.replies
        WHERE rowid >= ? AND rowid < ? ORDER BY rowid"""
    salt = secrets.token_hex(16)
    for start in range(0, end, _REPLIES_AT_ONCE):
        old = db.execute(query, [start, start + _REPLIES_AT_ONCE]).fetchall()
        replies = [Reply.model_validate_json(body) for body, *_ in old]
        found = _dimensions_in_spans(db, replies)
        rows = []
        for reply, (_, logged, happened_at, content) in zip(replies, old, strict=True):
            dimensions = found.get(reply.key) or found.get(reply.trace_id or "")
            row = reply_row(reply.model_copy(update=dimensions), logged=logged)
            # No finding has read a dimension, so under the same hash they all still hold.
            rows.append(row | {"happened_at": happened_at, "content": content, "to_reread": logged})
        insert_rows(db, "replies", rows)
        add_row_digests(db, (row_digests(body, salt) for body, logged, *_ in old if logged))


def _dimensions_in_spans(db: Connection, replies: list[Reply]) -> dict[str, dict[str, Any]]:
    """By key, and also by trace id, for a reply that today's readers would not build under that key."""
    trace_ids = {reply.trace_id for reply in replies if reply.trace_id}
    return {
        name: {field: getattr(built, field) for field in _FROM_SPANS}
        for built in build_replies(load_spans(db, trace_ids), load_logs(db, trace_ids))
        for name in (built.key, built.trace_id or built.key)
    }
