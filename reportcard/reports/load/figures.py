"""The figures of one stage of a load test, or of all its stages together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from reportcard.model import FAMILIES, Family
from reportcard.reports.load.run import CUT_OFF, LoadRun
from reportcard.reports.load.timing import ANSWERED, wait_at, wait_growth
from reportcard.reports.load.verdicts import FailRate, Verdicts
from reportcard.targets import ERROR_KINDS, ErrorKind

_ENDED = pl.col("error_kind").ne_missing(CUT_OFF)
_TOLERABLE_LAG_S = 0.1


@dataclass(frozen=True)
class Figures:
    """Every time counts from the moment that the request was due. None means unknown."""

    requests: int
    answered: int
    cut_off: int
    offered_rate: float
    achieved_rate: float
    """Answers a second. Where a queue grew, they came more slowly than they were asked for."""
    p50_s: float | None
    p95_s: float | None
    p99_s: float | None
    first_token_p50_s: float | None
    first_token_p95_s: float | None
    tokens_per_s: float | None
    """Output tokens, of all answers together."""
    stream_tokens_per_s: float | None
    """The median speed of one answer, once it has begun."""
    error_rate: float | None
    errors: dict[ErrorKind, int]
    in_time: float
    good_in_time: float
    """The share of requests that were answered in time, and passed on quality and safety."""
    good_in_time_at_most: float
    """The same, were every undecided answer good."""
    priced: int
    cost_per_request_usd: float | None
    cost_per_hour_usd: float | None
    traced: int
    with_sources: int
    """Of the traced answers."""
    families: dict[Family, FailRate]
    checks: dict[str, FailRate]
    generator_lag_p99_s: float
    generator_behind: bool


def prepared(requests: pl.DataFrame, run: LoadRun) -> pl.DataFrame:
    """The store's rows, marked with who is in the sample and who was in time."""
    place = pl.when(ANSWERED).then("lot").rank("ordinal").over("stage")
    sampled = (place <= run.sample).fill_null(False)
    return requests.with_columns(sampled=sampled, in_time=pl.col("latency_s") <= run.in_time_s).with_columns(
        weight=(ANSWERED.sum() / pl.col("sampled").sum().clip(1)).over("stage")
    )


def figures_of(stages: Sequence[pl.DataFrame], run: LoadRun) -> Figures:
    """Of the `prepared` rows of these stages. None of them is empty."""
    requests = pl.concat(stages)
    answers = requests.filter(ANSWERED)
    kinds = dict(requests["error_kind"].value_counts().rows())
    errors = {kind: kinds[kind] for kind in ERROR_KINDS if kind in kinds}
    ended = len(answers) + sum(errors.values())

    offered_s = [len(stage) / run.stages[stage["stage"][0]].rate for stage in stages]
    taken_s = sum(
        seconds * (1 + wait_growth(stage)) for seconds, stage in zip(offered_s, stages, strict=True)
    )
    achieved_rate = len(answers) / taken_s
    tokens, cost = _of(answers, pl.mean("output_tokens")), _of(answers, pl.mean("cost_usd"))
    writing_s = pl.col("latency_s") - pl.col("first_token_s")
    speed = ((pl.col("output_tokens") - 1) / writing_s).filter(writing_s > 0, pl.col("output_tokens") > 1)

    verdicts = Verdicts(answers, run.checks)
    in_time = _of(answers, pl.sum("in_time")) / len(requests)
    surely_good, perhaps_good = verdicts.good_among_timely()
    lag_s = _of(requests, pl.quantile("lag_s", 0.99, "equiprobable"))
    return Figures(
        requests=len(requests),
        answered=len(answers),
        cut_off=kinds.get(CUT_OFF, 0),
        offered_rate=len(requests) / sum(offered_s),
        achieved_rate=achieved_rate,
        p50_s=wait_at(requests, 0.5),
        p95_s=wait_at(requests, 0.95),
        p99_s=wait_at(requests, 0.99),
        first_token_p50_s=wait_at(requests, 0.5, "first_token_s"),
        first_token_p95_s=wait_at(requests, 0.95, "first_token_s"),
        tokens_per_s=tokens and tokens * achieved_rate,
        stream_tokens_per_s=_of(answers, speed.median()),
        error_rate=sum(errors.values()) / ended if ended else None,
        errors=errors,
        in_time=in_time,
        good_in_time=in_time * surely_good,
        good_in_time_at_most=in_time * perhaps_good,
        priced=answers["cost_usd"].count(),
        cost_per_request_usd=cost,
        cost_per_hour_usd=cost and cost * achieved_rate * 3600,
        traced=_of(answers, pl.sum("traced")),
        with_sources=_of(answers, pl.sum("sourced")),
        families={family: verdicts.of_family(family) for family in FAMILIES}
        | {"operational": Verdicts(requests.filter(_ENDED), run.checks).of_family("operational")},
        checks={name: verdicts.of_checks([name]) for name in run.checks},
        generator_lag_p99_s=lag_s,
        generator_behind=lag_s > _TOLERABLE_LAG_S,
    )


def _of(rows: pl.DataFrame, figure: pl.Expr) -> Any:
    return rows.select(figure).item()
