"""Counts and percentiles over the selected replies."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import orjson

from reportcard.model import Status
from reportcard.store.database import Connection
from reportcard.store.dimensions import group_expression
from reportcard.store.rows import TEXT_LIST, text_list
from reportcard.store.sampling import is_any_drawn, weighted_replies
from reportcard.store.selection import Selection, condition

GroupKey = tuple[str | None, ...]
Among = Collection[str] | None
"""Limits the groups to these values of the first key, and to the replies that have none."""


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
