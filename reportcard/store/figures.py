"""Counts and percentiles over the selected replies, as a whole or in groups."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

import orjson

from reportcard.model import Status
from reportcard.store.database import Connection
from reportcard.store.selection import Selection, condition

GroupBy = Literal["model", "version", "day", "hour"]

_GROUP: dict[GroupBy | None, str] = {
    None: "NULL",
    "model": "model",
    "version": "version",
    "day": "happened_at::DATE",
    "hour": "date_trunc('hour', happened_at)",
}
_MEASURES = {
    "replies": "count(*)",
    "first": "min(happened_at)",
    "last": "max(happened_at)",
    "errors": "count_if(errored)",
    "timed": "count(latency_s)",
    "latency_s": "quantile_cont(latency_s, [0.5, 0.95, 0.99])",
    "priced": "count(cost_usd)",
    "total_usd": "sum(cost_usd)",
    "p95_usd": "quantile_cont(cost_usd, 0.95)",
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


def figures(db: Connection, selection: Selection, by: GroupBy | None = None) -> dict[str | None, Figures]:
    """The figures of each group that has replies, in order. Without `by`, the one group is None."""
    where, parameters = condition(db, selection)

    def grouped(columns: str) -> list[tuple[Any, ...]]:
        query = f"SELECT {_GROUP[by]}, {columns} FROM graded_replies WHERE {where} GROUP BY ALL ORDER BY 1"
        rows = db.execute(query, parameters).fetchall()
        return [(None if group is None else str(group), *values) for group, *values in rows]

    groups: dict[str | None, Figures] = defaultdict(Figures)
    for group, *values in grouped(", ".join(_MEASURES.values())):
        groups[group].measures = dict(zip(_MEASURES, values, strict=True))
    progress_counts: Counter[tuple[str | None, str]] = Counter()
    parsed = cache(orjson.loads)
    for group, statuses, progress, count in grouped("statuses, progress, count(*)"):
        groups[group].statuses.append((parsed(statuses or "{}"), count))
        progress_counts[group, progress or "{}"] += count
    for (group, progress), count in progress_counts.items():
        groups[group].progress.append((parsed(progress), count))
    return dict(groups)


def count_causes(db: Connection, selection: Selection) -> list[tuple[str, int]]:
    """Each cause of failure with its number of replies, commonest first."""
    where, parameters = condition(db, selection)
    query = f"""
        SELECT cause, count(*) FROM (SELECT unnest(causes) AS cause FROM graded_replies WHERE {where})
        GROUP BY cause ORDER BY count(*) DESC, cause LIMIT 1000"""
    return db.execute(query, parameters).fetchall()


def known_values(db: Connection, column: Literal["model", "version"]) -> list[str]:
    """Those of production replies."""
    query = f"""
        SELECT DISTINCT {column} FROM replies WHERE {column} IS NOT NULL AND origin = 'production'
        ORDER BY 1"""
    return [value for (value,) in db.execute(query).fetchall()]
