"""Counts and percentiles over the selected replies, and the slowest or most expensive of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from heapq import nlargest
from itertools import accumulate, pairwise
from math import ceil
from typing import Any, Literal, NamedTuple

import orjson

from reportcard.model import Reply, Status
from reportcard.store.database import Connection
from reportcard.store.dimensions import group_expression
from reportcard.store.rows import TEXT_LIST, text_list
from reportcard.store.sampling import is_any_drawn, weighted_replies
from reportcard.store.selection import Selection, condition

GroupKey = tuple[str | None, ...]
Among = Collection[str] | None
"""Limits the groups to these values of the first key, and to the replies that have none."""

# Texts are compressed in blocks of rows, and a block takes as long to read as any one of its rows.
_ROWS_A_BLOCK = 2048
_BLOCKS_SAMPLED = 20
_SLACK_NS = 60 * 10**9

LATENCY_SHARES = (0.2, 0.4, 0.5, 0.6, 0.8, 0.85, 0.9, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 1.0)
"""Enough percentiles to tell a slowdown from noise."""

_MEASURES = {
    "replies": "count(*)",
    "first": "min(happened_at)",
    "last": "max(happened_at)",
    "errors": "count_if(errored)",
    "stopped": "count_if(stopped)",
    "timed": "count(latency_s)",
    "latency_s": f"quantile_disc(latency_s, {list(LATENCY_SHARES)})",
    "priced": "count(cost_usd)",
    "total_usd": "sum(cost_usd)",
    "deviation_usd": "stddev_samp(cost_usd)",
    "p95_usd": "quantile_disc(cost_usd, 0.95)",
    "mean_input_tokens": "avg(input_tokens)",
    "mean_output_tokens": "avg(output_tokens)",
    "ranked": "count(reciprocal_rank)",
    "hits": "count_if(reciprocal_rank > 0)",
    "mrr": "avg(reciprocal_rank)",
}

Measure = Literal["latency_s", "cost_usd"]


@dataclass
class Figures:
    measures: dict[str, Any] = field(default_factory=lambda: dict.fromkeys(_MEASURES))
    statuses: list[tuple[dict[str, Status], int]] = field(default_factory=list)
    """Each combination of statuses, with the number of replies that have it."""
    progress: list[tuple[dict[str, str], int]] = field(default_factory=list)


@dataclass
class SampleFigures(Figures):
    """Its counts are estimates for all the replies, from those that the models have graded."""

    drawn: int = 0
    weights: float = 0
    squared_weights: float = 0


def figures(db: Connection, selection: Selection, *by: str, among: Among = None) -> dict[GroupKey, Figures]:
    """The figures of each group that has replies, in order. With nothing to group by, the one group is ()."""
    where, parameters = condition(db, selection)
    replies = f"FROM replies WHERE {where}", parameters
    groups: dict[GroupKey, Figures] = defaultdict(Figures)
    rows = _grouped(db, replies, by, among, ", ".join([*_MEASURES.values(), "histogram(outcome)"]))
    for group, *values, _ in rows:
        groups[group].measures = dict(zip(_MEASURES, values, strict=True))
    counts = ((group, *count) for group, *_, outcomes in rows for count in (outcomes or {}).items())
    _add_outcomes(db, groups, counts)
    return dict(groups)


def sample_figures(
    db: Connection, selection: Selection, *by: str, among: Among = None
) -> dict[GroupKey, SampleFigures]:
    if not is_any_drawn(db):
        return {}
    columns = "outcome, sum(weight), sum(weight * weight), count_if(drawn)"
    rows = [row for row in _grouped(db, weighted_replies(db, selection), by, among, columns) if row[2]]
    groups: dict[GroupKey, SampleFigures] = defaultdict(SampleFigures)
    for group, _, weights, squared_weights, drawn in rows:
        groups[group].weights += weights
        groups[group].squared_weights += squared_weights
        groups[group].drawn += drawn
    _add_outcomes(db, groups, [row[:3] for row in rows])
    return dict(groups)


def _grouped(
    db: Connection, replies: tuple[str, list[Any]], by: Sequence[str], among: Among, columns: str
) -> list[tuple[Any, ...]]:
    """Each row starts with its group."""
    source, parameters = replies
    keys = ", ".join(f"{group_expression(key)} AS by_{place}" for place, key in enumerate(by))
    names = "".join(f"by_{place}, " for place in range(len(by)))
    chosen = "true" if among is None else f"(by_0 IS NULL OR by_0 IN ({TEXT_LIST}))"
    parameters = parameters if among is None else [*parameters, text_list(among)]
    query = f"""
        SELECT {names} {columns} FROM (SELECT *, {keys} FROM ({source})) WHERE {chosen}
        GROUP BY ALL ORDER BY ALL"""
    return [
        (tuple(value and str(value) for value in row[: len(by)]), *row[len(by) :])
        for row in db.execute(query, parameters).fetchall()
    ]


def _add_outcomes(
    db: Connection, groups: Mapping[GroupKey, Figures], counts: Iterable[tuple[Any, ...]]
) -> None:
    rows = db.execute("SELECT outcome, statuses, progress FROM outcomes").fetchall()
    outcomes = {outcome: texts for outcome, *texts in rows}
    by_statuses: Counter[tuple[GroupKey, str]] = Counter()
    by_progress: Counter[tuple[GroupKey, str]] = Counter()
    for group, outcome, count in counts:
        statuses, progress = outcomes.get(outcome, ("{}", "{}"))
        by_statuses[group, statuses] += count
        by_progress[group, progress] += count
    parsed = cache(orjson.loads)
    for (group, statuses), count in by_statuses.items():
        groups[group].statuses.append((parsed(statuses), count))
    for (group, progress), count in by_progress.items():
        groups[group].progress.append((parsed(progress), count))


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
