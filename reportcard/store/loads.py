"""Load tests, and a row for each of their requests."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import polars as pl

from reportcard.store.database import Connection
from reportcard.store.rows import delete_rows, insert_rows, stored_time


def save_run(db: Connection, run_id: str, started_at: datetime, body: str) -> None:
    delete_rows(db, "load_runs", "id", [run_id])
    insert_rows(db, "load_runs", [{"id": run_id, "started_at": stored_time(started_at), "body": body}])


def save_requests(db: Connection, rows: Sequence[dict[str, Any]]) -> None:
    delete_rows(db, "load_requests", "key", (row["key"] for row in rows))
    insert_rows(db, "load_requests", rows)


def run_bodies(db: Connection) -> list[str]:
    """Newest first. A run whose requests were all pruned is gone."""
    query = "SELECT body FROM load_runs WHERE id IN (SELECT run FROM load_requests) ORDER BY started_at DESC"
    return [body for (body,) in db.execute(query).fetchall()]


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
