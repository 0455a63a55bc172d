"""Stores raw spans and log records, and reads them back by trace."""

from collections.abc import Collection, Iterable
from typing import Any

import orjson

from reportcard.model import LogRecord, Span, SpanEvent
from reportcard.store.database import Connection
from reportcard.store.rows import (
    TEXT_LIST,
    column_of,
    delete_rows,
    having_any,
    insert_rows,
    text_list,
)


def spans_of(db: Connection, trace_id: str) -> list[Span]:
    """The spans of one trace, earliest first."""
    return sorted(load_spans(db, [trace_id]), key=lambda span: span.start_ns)


def span_ids(db: Connection, trace_ids: Collection[str]) -> set[tuple[str, str]]:
    """The trace id and span id of every stored span of these traces."""
    query = f"SELECT trace_id, span_id FROM spans WHERE trace_id IN ({TEXT_LIST})"
    return set(db.execute(query, [text_list(trace_ids)]).fetchall())


def load_spans(db: Connection, trace_ids: Collection[str]) -> list[Span]:
    return [_span(*row) for row in _rows(db, "spans", "* EXCLUDE (received_at)", trace_ids)]


def load_logs(db: Connection, trace_ids: Collection[str]) -> list[LogRecord]:
    return [LogRecord(**orjson.loads(record)) for (record,) in _rows(db, "logs", "record", trace_ids)]


def add_spans(db: Connection, spans: Iterable[Span]) -> None:
    """The caller has left out those that are stored already."""
    insert_rows(db, "spans", [_row(span) for span in spans])


def add_logs(db: Connection, logs: Iterable[LogRecord]) -> None:
    rows = [{"trace_id": log.trace_id, "record": orjson.dumps(log).decode()} for log in logs]
    insert_rows(db, "logs", rows)


def replace_records(
    db: Connection, trace_ids: Collection[str], spans: list[Span], logs: list[LogRecord]
) -> None:
    delete_rows(db, "spans", "trace_id", trace_ids)
    delete_rows(db, "logs", "trace_id", trace_ids)
    add_spans(db, spans)
    add_logs(db, logs)


def last_moments(db: Connection, trace_ids: Collection[str]) -> dict[str, int]:
    """The latest time in each trace's spans. It is 0 for a trace in which one has no start."""
    query = f"""
        SELECT trace_id, if(min(start_ns) > 0, max(greatest(start_ns, end_ns)), 0) FROM spans
        WHERE trace_id IN ({TEXT_LIST}) GROUP BY trace_id"""
    return dict(db.execute(query, [text_list(trace_ids)]).fetchall())


def all_trace_ids(db: Connection) -> list[str]:
    """In the order they came."""
    return column_of(db, "SELECT trace_id FROM spans GROUP BY ALL ORDER BY min(rowid)")


def _rows(db: Connection, table: str, columns: str, trace_ids: Collection[str]) -> list[tuple[Any, ...]]:
    if not trace_ids:
        return []
    where, parameters = having_any(table, "trace_id", trace_ids)
    return db.execute(f"SELECT {columns} FROM {table} WHERE {where} ORDER BY rowid", parameters).fetchall()


def _row(span: Span) -> dict[str, Any]:
    return {
        "trace_id": span.trace_id,
        "span_id": span.span_id,
        "parent_id": span.parent_id,
        "name": span.name,
        "start_ns": span.start_ns,
        "end_ns": span.end_ns,
        "failed": span.failed,
        "status_message": span.status_message,
        "scope": span.scope,
        "attributes": orjson.dumps(span.attributes).decode(),
        "dropped_attributes": span.dropped_attributes,
        "events": orjson.dumps(span.events).decode() if span.events else "[]",
        "resource": orjson.dumps(span.resource).decode(),
    }


def _span(*row: Any) -> Span:
    """The table's columns are a span's fields, in their order."""
    span = Span(*row)
    *_, attributes, _, events, resource = row
    span.attributes = orjson.loads(attributes)
    span.events = [SpanEvent(**event) for event in orjson.loads(events)]
    span.resource = orjson.loads(resource)
    return span
