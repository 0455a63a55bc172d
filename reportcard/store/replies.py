"""Stores replies, and reads them back."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from reportcard.digest import digest
from reportcard.model import Reply, origin_of
from reportcard.model.mentions import Mentions
from reportcard.replies.language import with_language
from reportcard.store.database import Connection
from reportcard.store.dimensions import source_names
from reportcard.store.outcomes import copy_outcomes
from reportcard.store.rows import (
    TEXT_LIST,
    column_of,
    delete_rows,
    having_any,
    insert_rows,
    stored_time,
    text_list,
)
from reportcard.store.signals import forget_signals

_LONGER_THAN_A_GREETING = 25


def add_replies(db: Connection, replies: Iterable[Reply]) -> int:
    """Store the logged replies whose keys are new, and count them."""
    by_key = {reply.key: reply for reply in replies}
    known = stored_keys(db, by_key)
    rows = [reply_row(reply, logged=True) for key, reply in by_key.items() if key not in known]
    insert_rows(db, "replies", rows)
    _reread(db, {key: by_key[key] for key in known})
    return len(rows)


def _reread(db: Connection, replies: dict[str, Reply]) -> None:
    """Format 1 read fewer columns of a log. The next import of a row replaces what it stored, once."""
    where, parameters = having_any("replies", "key", replies)
    query = f"SELECT key, id, happened_at, counted, sent, body FROM replies WHERE to_reread AND {where}"
    if not (stored := db.execute(f"{query} ORDER BY rowid", parameters).fetchall()):
        return
    changed = []
    for key, own_id, happened_at, counted, sent, body in stored:
        row = reply_row(replies[key].model_copy(update={"id": own_id}), logged=True)
        if row["body"] != body:
            changed.append(row | {"happened_at": happened_at, "counted": counted, "sent": sent})
    delete_rows(db, "replies", "key", (row["key"] for row in changed))
    db.execute(f"UPDATE replies SET to_reread = false WHERE to_reread AND {where}", parameters)
    insert_rows(db, "replies", changed)


def replace_traced(db: Connection, trace_ids: Iterable[str], replies: Sequence[Reply]) -> int:
    """Make `replies` the ones rebuilt from these traces, and count those that are new."""
    trace_ids = set(trace_ids)
    replies = _with_claimed_origins(db, replies)
    asked = _load(db, "trace_id", [trace for trace in trace_ids if origin_of(trace) != "production"])
    return _replace(db, trace_ids, _join([reply for reply in asked if reply.run], replies))


def save_observed(db: Connection, replies: Sequence[Reply]) -> None:
    """Store what a load test or a suite run saw, joined with the app's own traces, earlier or later."""
    trace_ids = {reply.trace_id for reply in replies if reply.trace_id}
    traced = [reply for reply in _load(db, "trace_id", trace_ids) if not reply.run]
    delete_rows(db, "replies", "key", (reply.key for reply in replies))
    _replace(db, trace_ids, _join(replies, traced))
    copy_outcomes(db, (reply.key for reply in replies))


def load_replies(db: Connection, keys: Sequence[str], *, with_mentions: bool = True) -> list[Reply]:
    """The stored replies among `keys`, in that order. Masking needs their mentions."""
    by_key = {reply.key: reply for reply in _load(db, "key", keys)}
    if by_key and with_mentions:
        where, parameters = having_any("grades", "key", list(by_key))
        query = f"SELECT key, mentions FROM grades WHERE {where}"
        for key, mentions in db.execute(query, parameters).fetchall():
            by_key[key] = with_stored_mentions(by_key[key], mentions)
    return [by_key[key] for key in keys if key in by_key]


def replies_of_traces(db: Connection, trace_ids: Sequence[str]) -> list[Reply]:
    return _load(db, "trace_id", trace_ids)


def stored_keys(db: Connection, keys: Iterable[str]) -> set[str]:
    return set(column_of(db, f"SELECT key FROM replies WHERE key IN ({TEXT_LIST})", [text_list(keys)]))


def with_stored_mentions(reply: Reply, stored: str | None) -> Reply:
    return reply.model_copy(update={"mentions": Mentions.model_validate_json(stored)}) if stored else reply


def _with_claimed_origins(db: Connection, replies: Sequence[Reply]) -> list[Reply]:
    """A load test claims the traces of an app that ignored its `traceparent`, and a rebuild must remember."""
    query = f"SELECT trace_id FROM load_strays WHERE trace_id IN ({TEXT_LIST})"
    claimed = set(column_of(db, query, [text_list(reply.trace_id or "" for reply in replies)]))
    return [
        reply.model_copy(update={"origin": "load"}) if reply.trace_id in claimed else reply
        for reply in replies
    ]


def _join(observed: Sequence[Reply], traced: Sequence[Reply]) -> list[Reply]:
    """A request and the trace that it started are one reply."""
    last_of_trace = {reply.trace_id: reply for reply in traced}
    asked = {reply.trace_id for reply in observed}
    return [
        *(_with_trace(reply, last_of_trace.get(reply.trace_id)) for reply in observed),
        *(reply for reply in traced if reply.trace_id not in asked),
    ]


def _with_trace(observed: Reply, traced: Reply | None) -> Reply:
    """The caller knows what was said and how long it took; the trace knows what happened inside."""
    if traced is None:
        return observed
    fields = {"system", "contexts", "tools", "tool_calls", "model", "calls", "environment", "tags"}
    inside = traced.model_dump(include=fields, exclude_defaults=True)
    if traced.input_tokens is not None:
        inside |= traced.model_dump(include={"input_tokens", "cached_input_tokens", "output_tokens"})
    named = {name: getattr(observed, name) or getattr(traced, name) for name in ("version", "service")}
    return Reply(**observed.model_dump() | inside | named)


def _replace(db: Connection, trace_ids: set[str], replies: Sequence[Reply]) -> int:
    # A logged reply may name a trace too, but it was not built from spans and is not ours to replace.
    query = f"SELECT key, content, counted, sent FROM replies WHERE trace_id IN ({TEXT_LIST}) AND NOT logged"
    stored = db.execute(query, [text_list(trace_ids)]).fetchall()
    before = {key: content for key, content, *_ in stored}
    marks = {key: {"counted": counted, "sent": sent} for key, _, counted, sent in stored}
    rows = [reply_row(one, logged=False) | marks.get(one.key, {"counted": 0, "sent": 0}) for one in replies]
    changed = [row for row in rows if before.get(row["key"]) != row["content"]]
    gone = before.keys() - {row["key"] for row in rows}
    if gone:
        forget_signals(db, gone)
        delete_rows(db, "grades", "key", gone)
    if outdated := gone | {row["key"] for row in changed if row["key"] in before}:
        delete_rows(db, "replies", "key", outdated)
    insert_rows(db, "replies", changed)
    return sum(row["key"] not in before for row in changed)


def _load(db: Connection, column: str, values: Sequence[str] | set[str]) -> list[Reply]:
    if not values:
        return []
    where, parameters = having_any("replies", column, values)
    bodies = column_of(db, f"SELECT body FROM replies WHERE {where} ORDER BY happened_at", parameters)
    return list(map(Reply.model_validate_json, bodies))


def reply_row(reply: Reply, *, logged: bool) -> dict[str, Any]:
    reply = with_language(reply)
    body = reply.model_dump_json(exclude_defaults=True)
    return {
        "key": reply.key,
        "id": reply.id,
        "origin": reply.origin,
        "run": reply.run,
        "trace_id": reply.trace_id,
        "logged": logged,
        "happened_at": stored_time(reply.timestamp or datetime.now(UTC)),
        "session_id": reply.session_id,
        "user_id": reply.user_id,
        "model": reply.model,
        "version": reply.version,
        "service": reply.service,
        "environment": reply.environment,
        "language": reply.language,
        "tags": reply.tags,
        "sources": source_names(reply),
        "found_nothing": reply.contexts == () and not reply.tool_calls and _asks(reply.question or ""),
        "latency_s": reply.latency_s,
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "errored": reply.errored,
        "stopped": bool(reply.stopped_by),
        "content": digest(body),
        "searchable": f"{reply.question or ''}\n{reply.answer or ''}".casefold(),
        "body": body,
    }


def _asks(question: str) -> bool:
    """No document is missing for "Thanks, bye"."""
    return any(mark in question for mark in "?？؟") or len(question) >= _LONGER_THAN_A_GREETING
