"""The slowest or most expensive replies, beside the rest."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import accumulate, pairwise
from math import ceil
from typing import Literal, NamedTuple

from reportcard.model import Reply
from reportcard.store.database import Connection
from reportcard.store.rows import TEXT_LIST, text_list
from reportcard.store.selection import Selection, condition

# Texts are compressed in blocks of rows, and a block takes as long to read as any one of its rows.
_ROWS_A_BLOCK = 2048
_BLOCKS_SAMPLED = 20
_SLACK_NS = 60 * 10**9

Measure = Literal["latency_s", "cost_usd"]


class Part(NamedTuple):
    replies: int = 0
    least: float = 0
    median: float = 0
    total: float = 0
    sample: Sequence[str] = ()
    """Keys, chosen by chance, and the same ones each time. Of very many, they come from a few blocks."""


def split_at_tail(
    db: Connection, selection: Selection, measure: Measure, share: float, sample: int
) -> tuple[Part, Part]:
    """Of the replies whose measure is known: the share with the highest, and the rest."""
    where, parameters = condition(db, selection)
    measured = f"FROM replies WHERE {where} AND {measure} IS NOT NULL"
    # Sorting them all takes longer than finding a value that the whole tail reaches.
    below_tail = f"quantile_disc({measure}, {max(1 - 2 * share, 0)})"
    query = f"SELECT count(*), max(rowid) - min(rowid), {below_tail} {measured}"
    [(replies, rows, floor)] = db.execute(query, parameters).fetchall()
    if not replies:
        return Part(), Part()
    query = f"SELECT {measure}, rowid {measured} AND {measure} >= ? ORDER BY 1 DESC, 2 LIMIT 1 OFFSET ?"
    [(least, last_row)] = db.execute(query, [*parameters, floor, ceil(replies * share) - 1]).fetchall()
    stride = 1 + rows // (_ROWS_A_BLOCK * _BLOCKS_SAMPLED)
    query = f"""
        SELECT in_tail, count(*), min(value), quantile_disc(value, 0.5), sum(value),
            arg_min(key, hash(key) / 2 ** 64 + (block % {stride} > 0)::INTEGER, {sample})
        FROM (
            SELECT key, {measure} AS value, rowid // {_ROWS_A_BLOCK} AS block,
                {measure} > ? OR ({measure} = ? AND rowid <= ?) AS in_tail
            {measured})
        GROUP BY in_tail"""
    parameters = [least, least, last_row, *parameters]
    parts = {in_tail: Part(*figures) for in_tail, *figures in db.execute(query, parameters).fetchall()}
    return parts.get(True, Part()), parts.get(False, Part())


def seconds_by_span_name(db: Connection, replies: Sequence[Reply]) -> dict[str, float]:
    """The mean seconds that their traces spend in the spans of each name, not counting their children."""
    during = " UNION ALL ".join(
        f"FROM spans WHERE start_ns BETWEEN {first} AND {last}" for first, last in _periods_of(replies)
    )
    query = f"""
        WITH own AS MATERIALIZED (
            SELECT trace_id, span_id, parent_id, name, greatest(end_ns - start_ns, 0) / 1e9 AS seconds
            FROM ({during or "FROM spans LIMIT 0"}) WHERE trace_id IN ({TEXT_LIST})),
        children AS (SELECT trace_id, parent_id AS span_id, sum(seconds) AS below FROM own GROUP BY ALL)
        SELECT name, sum(greatest(seconds - coalesce(below, 0), 0))
            / (SELECT count(DISTINCT trace_id) FROM own)
        FROM own LEFT JOIN children USING (trace_id, span_id) GROUP BY name"""
    trace_ids = {reply.trace_id for reply in replies if reply.trace_id}
    return dict(db.execute(query, [text_list(trace_ids)]).fetchall())


def _periods_of(replies: Sequence[Reply]) -> list[tuple[int, int]]:
    """A few periods that hold their spans, in nanoseconds. DuckDB skips the blocks of all other times."""
    if any(reply.trace_id and not reply.timestamp for reply in replies):
        return [(0, 2**63 - 1)]
    times = [
        (int(began * 1e9) - _SLACK_NS, int((began + (reply.latency_s or 0)) * 1e9) + _SLACK_NS)
        for reply in replies
        if reply.trace_id and reply.timestamp and (began := reply.timestamp.timestamp())
    ]
    if not times:
        return []
    times.sort()
    ends = list(accumulate((end for _, end in times), max))
    gaps = {place: times[place][0] - ends[place - 1] for place in range(1, len(times))}
    cuts = sorted(place for place in nlargest(_BLOCKS_SAMPLED, gaps, gaps.__getitem__) if gaps[place] > 0)
    return [(times[first][0], ends[last - 1]) for first, last in pairwise([0, *cuts, len(times)])]
