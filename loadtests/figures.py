"""The figures of one stage of a load test, or of all of it: waits, rates and fail rates."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import orjson
import polars as pl

from reportcard.model import FAMILIES, Family, Status, family_status
from reportcard.pipeline.batch import read_progress
from reportcard.reports.tally import NEGLIGIBLE_SHARE
from reportcard.stats import percentile
from reportcard.targets import ERROR_KINDS, ErrorKind
from reportcard.text.formatting import UNKNOWN, percent

from .load_run import CUT_OFF, LoadRun

ANSWERED = pl.col("error_kind").is_null()

_STILL_WAITING = pl.col("error_kind").is_in(["timeout", CUT_OFF])
_FEWEST_TO_SEE_GROWTH = 24
_LEAST_GROWTH = 0.05

Basis = Literal["all", "sample", "rules"]

_ENDED = pl.col("error_kind").ne_missing(CUT_OFF)
_TOLERABLE_LAG_S = 0.1


def wait_at(requests: pl.DataFrame, share: float, column: str = "latency_s") -> float | None:
    """The wait that this share of requests stayed within.

    Leaving failures out hides the slowest requests, and counting them all lets instant refusals hide slow
    answers. So a failure counts if it took longer than the answers' own percentile.
    """
    of_answers = percentile(requests.filter(ANSWERED)[column].drop_nulls(), share)
    waited = pl.coalesce(column, "latency_s")
    if of_answers is None:
        counted = _STILL_WAITING & (column == "latency_s")
    else:
        counted = pl.when(ANSWERED).then(pl.col(column).is_not_null()).otherwise(waited > of_answers)
    return percentile(requests.filter(counted).select(waited).to_series().drop_nulls(), share)


def wait_growth(requests: pl.DataFrame) -> float:
    """The seconds that each second of a stage adds to the wait, or 0 if that is within noise.

    An app that is offered 1 + g times what it can take builds a queue, and its wait grows by g. That shows
    at once, whereas a latency budget would break only in a long enough test.
    """
    waits = requests.filter(ANSWERED | _STILL_WAITING).sort("planned_s")
    if len(waits) < _FEWEST_TO_SEE_GROWTH:
        return 0
    early, late = waits.head(len(waits) // 3), waits.tail(len(waits) // 3)

    def rise(column: str, early_share: float, late_share: float) -> float:
        return (percentile(late[column], late_share) or 0) - (percentile(early[column], early_share) or 0)

    if rise("latency_s", 0.75, 0.25) <= 0 or not (elapsed_s := rise("planned_s", 0.5, 0.5)):
        return 0
    growth = rise("latency_s", 0.5, 0.5) / elapsed_s
    return growth if growth >= _LEAST_GROWTH else 0


@dataclass(frozen=True)
class LoadFailRate:
    basis: Basis
    """Which answers were graded in full; with "rules", not even a sample."""
    rate: float | None
    failed: int
    of: int
    undecided: int
    is_floor: bool = False
    """Whether the rate is that of the failures found among all answers, where more may be undecided."""

    @property
    def applicable(self) -> int:
        return self.of if self.is_floor else self.of + self.undecided

    @property
    def failed_share(self) -> float | None:
        """With the undecided in the total, as on every other page. Budgets are about `rate`."""
        return self.rate and self.rate * self.of / self.applicable

    def __str__(self) -> str:
        if self.rate is None:
            return UNKNOWN
        bound = "≥ " if self.is_floor or self.undecided > NEGLIGIBLE_SHARE * self.applicable else ""
        sampled = " sampled" if self.basis == "sample" and not self.is_floor else ""
        undecided = f", {self.undecided:,} undecided" if self.undecided else ""
        counts = f"{self.failed:,} of {self.applicable:,}{sampled}{undecided}"
        return f"{bound}{percent(self.failed_share)} ({counts})"


class _GradedGroup(NamedTuple):
    """Answers that were graded alike."""

    statuses: Mapping[str, Status]
    finished: Collection[str]
    sampled: bool
    in_time: bool
    answers: int
    weight: float
    """How many answers of their stages these stand for, if sampled."""

    def status(self, checks: Iterable[str]) -> Status:
        return family_status(self.statuses.get(name, "unverified") for name in checks)


class Verdicts:
    def __init__(self, answers: pl.DataFrame, checks: Mapping[str, Family]) -> None:
        self._checks = checks
        groups = answers.group_by("statuses", "progress", "sampled", "in_time").agg(
            pl.len(), pl.sum("weight")
        )
        self._groups = [
            _GradedGroup(orjson.loads(statuses), _finished(progress), *rest)
            for statuses, progress, *rest in groups.rows()
        ]

    def of_family(self, family: Family) -> LoadFailRate:
        return self.of_checks(self._members(family))

    def of_checks(self, checks: Collection[str]) -> LoadFailRate:
        basis, groups = self._graded(checks)
        counts, weights = _counts(groups, checks), _weights(groups, checks, basis)
        decided = weights["pass"] + weights["fail"]
        rate = weights["fail"] / decided if decided else None
        # A small sample can miss failures that rules found in the other answers.
        found = _counts(self._groups, checks)
        if found["fail"] and basis != "all" and (floor := found["fail"] / found.total()) > (rate or 0):
            return LoadFailRate(
                basis, floor, found["fail"], found.total(), found["unverified"], is_floor=True
            )
        undecided = (found if basis == "rules" else counts)["unverified"]
        return LoadFailRate(basis, rate, counts["fail"], counts["pass"] + counts["fail"], undecided)

    def good_among_timely(self) -> tuple[float, float]:
        """The share that passed on quality and safety, and the share that at least did not fail."""
        checks = self._members("quality", "safety")
        found = _counts((group for group in self._groups if group.in_time), checks)
        ceiling = 1 - found["fail"] / (found.total() or 1)
        basis, groups = self._graded(checks)
        timely = _weights((group for group in groups if group.in_time), checks, basis)
        if not (total := sum(timely.values())):
            return 0, ceiling
        good, not_failed = (timely["pass"] + timely["not_applicable"]) / total, 1 - timely["fail"] / total
        return min(good, ceiling), min(not_failed, ceiling)

    def _members(self, *families: Family) -> list[str]:
        return [name for name, family in self._checks.items() if family in families]

    def _graded(self, checks: Collection[str]) -> tuple[Basis, list[_GradedGroup]]:
        """The answers on which these checks have finished, if they are all or the sample.

        Any other choice would be mostly failures: one rule can fail an answer, but a pass needs the models.
        """
        if _have_finished(self._groups, checks):
            return "all", self._groups
        sample = [group for group in self._groups if group.sampled]
        return ("sample", sample) if _have_finished(sample, checks) else ("rules", [])


def _have_finished(groups: Collection[_GradedGroup], checks: Collection[str]) -> bool:
    waiting = sum(group.answers for group in groups if any(name not in group.finished for name in checks))
    return bool(groups and checks) and waiting <= NEGLIGIBLE_SHARE * sum(group.answers for group in groups)


def _finished(progress: str) -> set[str]:
    return {name for name, how_far in orjson.loads(progress).items() if not read_progress(how_far)[1]}


def _counts(groups: Iterable[_GradedGroup], checks: Collection[str]) -> Counter[Status]:
    counts: Counter[Status] = Counter()
    for group in groups:
        counts[group.status(checks)] += group.answers
    return counts


def _weights(groups: Iterable[_GradedGroup], checks: Collection[str], basis: Basis) -> dict[Status, float]:
    weights: dict[Status, float] = dict.fromkeys(("pass", "fail", "not_applicable", "unverified"), 0)
    for group in groups:
        weights[group.status(checks)] += group.weight if basis == "sample" else group.answers
    return weights


@dataclass(frozen=True)
class StageFigures:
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
    families: dict[Family, LoadFailRate]
    checks: dict[str, LoadFailRate]
    generator_lag_p99_s: float
    generator_behind: bool


def prepared(requests: pl.DataFrame, run: LoadRun) -> pl.DataFrame:
    """The store's rows, marked with who is in the sample and who was in time."""
    place = pl.when(ANSWERED).then("lot").rank("ordinal").over("stage")
    sampled = (place <= run.sample).fill_null(False)
    return requests.with_columns(sampled=sampled, in_time=pl.col("latency_s") <= run.in_time_s).with_columns(
        weight=(ANSWERED.sum() / pl.col("sampled").sum().clip(1)).over("stage")
    )


def figures_of(stages: Sequence[pl.DataFrame], run: LoadRun) -> StageFigures:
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
    lag_s = percentile(requests["lag_s"], 0.99) or 0.0
    return StageFigures(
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
