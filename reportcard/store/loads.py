"""Load tests, a row for each of their requests, and their traffic that arrived without a mark."""

import signal
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import polars as pl

from reportcard.store.database import Connection
from reportcard.store.replies import load_replies, replace_traced
from reportcard.store.rows import column_of, delete_rows, insert_rows, stored_time

if hasattr(signal, "siginterrupt"):
    # Importing Polars makes the system resume a blocked call after Ctrl-C, so no wait could be ended.
    signal.siginterrupt(signal.SIGINT, True)

# The app's clock is not ours.
_DURING_THE_RUN = """
    WITH asked AS (SELECT happened_at, latency_s, errored, searchable, body FROM replies WHERE run = $1)
    SELECT key FROM replies WHERE origin = 'production' AND NOT logged
    AND happened_at >= (SELECT min(happened_at) - INTERVAL 2 SECONDS FROM asked)
    AND happened_at <= (SELECT max(happened_at + to_seconds(latency_s + 2)) FROM asked)"""


def save_run(db: Connection, run_id: str, started_at: datetime, body: str) -> None:
    delete_rows(db, "load_runs", "id", [run_id])
    insert_rows(db, "load_runs", [{"id": run_id, "started_at": stored_time(started_at), "body": body}])


def save_requests(db: Connection, rows: Sequence[dict[str, Any]]) -> None:
    delete_rows(db, "load_requests", "key", (row["key"] for row in rows))
    insert_rows(db, "load_requests", rows)


def run_bodies(db: Connection) -> list[str]:
    """Newest first. A run whose requests were all pruned is gone."""
    query = "SELECT body FROM load_runs WHERE id IN (SELECT run FROM load_requests) ORDER BY started_at DESC"
    return column_of(db, query)


def requests_of(db: Connection, run_id: str) -> pl.DataFrame:
    """Each request, in the order planned, with what the app's trace and grading have added."""
    query = """
        SELECT request.* EXCLUDE (run), reply.output_tokens, grades.cost_usd,
               coalesce(grades.statuses, '{}') AS statuses, coalesce(grades.progress, '{}') AS progress,
               reply.trace_id IN (SELECT trace_id FROM spans) AS traced,
               coalesce(json_array_length(reply.body, '$.contexts'), 0) > 0 AS sourced,
               reply.body ->> 'error' AS error
        FROM load_requests AS request
        JOIN (FROM replies WHERE run = $1) AS reply USING (key)
        LEFT JOIN grades USING (key, content)
        WHERE request.run = $1 ORDER BY stage, planned_s"""
    return pl.DataFrame(db.sql(query, params=[run_id]).to_arrow_table())


def count_untraced(db: Connection, run_id: str) -> tuple[int, int]:
    """The run's requests that no span of the app has joined, and all of them."""
    query = (
        "SELECT count_if(trace_id NOT IN (SELECT trace_id FROM spans)), count(*) FROM replies WHERE run = ?"
    )
    [(untraced, requests)] = db.execute(query, [run_id]).fetchall()
    return int(untraced or 0), requests


def claim_strays(db: Connection, run_id: str) -> None:
    """A stray came during the run, and has a request's question and answer. A failed one has no answer."""
    query = f"""{_DURING_THE_RUN} AND (
        searchable IN (SELECT searchable FROM asked)
        OR (body ->> 'question') IN (SELECT body ->> 'question' FROM asked WHERE errored))"""
    strays = load_replies(db, column_of(db, query, [run_id]))
    trace_ids = {reply.trace_id for reply in strays if reply.trace_id}
    insert_rows(db, "load_strays", [{"trace_id": trace_id, "run": run_id} for trace_id in trace_ids])
    replace_traced(db, trace_ids, [reply.model_copy(update={"origin": "load"}) for reply in strays])


def count_strays(db: Connection, run_id: str) -> tuple[int, int]:
    """The traces that were claimed, and the replies of the same time that still count as production."""
    query = f"SELECT (SELECT count(*) FROM load_strays WHERE run = $1), count(*) FROM ({_DURING_THE_RUN})"
    [(claimed, left)] = db.execute(query, [run_id]).fetchall()
    return claimed, left
