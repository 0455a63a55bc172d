"""Takes a load test's traffic out of production when the app ignored `traceparent`."""

from reportcard.store.database import Connection
from reportcard.store.replies import load_replies, replace_traced
from reportcard.store.rows import insert_rows

# The app's clock is not ours.
_DURING_THE_RUN = """
    WITH asked AS (SELECT happened_at, latency_s, errored, searchable, body FROM replies WHERE run = $1)
    SELECT key FROM replies WHERE origin = 'production' AND NOT logged
    AND happened_at >= (SELECT min(happened_at) - INTERVAL 2 SECONDS FROM asked)
    AND happened_at <= (SELECT max(happened_at + to_seconds(latency_s + 2)) FROM asked)"""


def claim_strays(db: Connection, run_id: str) -> None:
    """A stray came during the run, and has a request's question and answer. A failed one has no answer."""
    query = f"""{_DURING_THE_RUN} AND (
        searchable IN (SELECT searchable FROM asked)
        OR (body ->> 'question') IN (SELECT body ->> 'question' FROM asked WHERE errored))"""
    strays = load_replies(db, [key for (key,) in db.execute(query, [run_id]).fetchall()])
    trace_ids = {reply.trace_id for reply in strays if reply.trace_id}
    insert_rows(db, "load_strays", [{"trace_id": trace_id, "run": run_id} for trace_id in trace_ids])
    replace_traced(db, trace_ids, [reply.model_copy(update={"origin": "load"}) for reply in strays])


def count_strays(db: Connection, run_id: str) -> tuple[int, int]:
    """The traces that were claimed, and the replies of the same time that still count as production."""
    query = f"SELECT (SELECT count(*) FROM load_strays WHERE run = $1), count(*) FROM ({_DURING_THE_RUN})"
    [(claimed, left)] = db.execute(query, [run_id]).fetchall()
    return claimed, left
