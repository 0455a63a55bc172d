"""Sets the slowest or dearest replies beside the rest."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, text_list
from reportcard.store.selection import Selection, condition

Measure = Literal["latency_s", "cost_usd"]


class Part(NamedTuple):
    replies: int = 0
    least: float = 0
    median: float = 0
    total: float = 0
    sample: Sequence[str] = ()
    """Keys, spread evenly by chance, and the same ones each time."""


def split_at_tail(
    db: Connection, selection: Selection, measure: Measure, share: float, sample: int
) -> tuple[Part, Part]:
    """Of the replies whose measure is known: the share with the highest, and the rest."""
    where, parameters = condition(db, selection)
    query = f"""
        SELECT in_tail, count(*), min(value), median(value), sum(value), arg_min(key, hash(key), {sample})
        FROM (
            SELECT key, {measure} AS value,
                row_number() OVER (ORDER BY value DESC, key) <= ceil(count(*) OVER () * {share}) AS in_tail
            FROM graded_replies WHERE {where} AND {measure} IS NOT NULL)
        GROUP BY in_tail"""
    parts = {in_tail: Part(*figures) for in_tail, *figures in db.execute(query, parameters).fetchall()}
    return parts.get(True, Part()), parts.get(False, Part())


def seconds_by_span_name(db: Connection, trace_ids: Collection[str]) -> dict[str, float]:
    """The mean seconds that a trace spends in the spans of each name, not counting their children."""
    query = f"""
        WITH own AS (
            SELECT trace_id, span_id, parent_id, name, greatest(end_ns - start_ns, 0) / 1e9 AS seconds
            FROM spans WHERE trace_id IN ({TEXT_LIST})),
        children AS (SELECT trace_id, parent_id AS span_id, sum(seconds) AS below FROM own GROUP BY ALL)
        SELECT name, sum(greatest(seconds - coalesce(below, 0), 0))
            / (SELECT count(DISTINCT trace_id) FROM own)
        FROM own LEFT JOIN children USING (trace_id, span_id) GROUP BY name"""
    return dict(db.execute(query, [text_list(trace_ids)]).fetchall())
