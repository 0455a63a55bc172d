"""Fail rates of a load test's answers, where rules saw them all and the models only a sample."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import orjson
import polars as pl

from reportcard.model import Family, Status, family_status
from reportcard.reports.summary import NEGLIGIBLE_SHARE
from reportcard.scoring.plan import read_progress
from reportcard.text.figures import UNKNOWN, percent

Basis = Literal["all", "sample", "rules"]


@dataclass(frozen=True)
class FailRate:
    basis: Basis
    """Which answers were graded in full; with "rules", not even a sample."""
    rate: float | None
    failed: int
    of: int
    undecided: int
    is_floor: bool = False
    """Whether the rate is that of the failures found among all answers, where more may be undecided."""

    def __str__(self) -> str:
        if self.rate is None:
            return UNKNOWN
        if self.is_floor:
            return f"≥ {percent(self.rate)} ({self.failed:,} of {self.of:,})"
        return f"{percent(self.rate)} ({self.failed:,} of {self.of:,}{' sampled' * (self.basis == 'sample')})"


class _Alike(NamedTuple):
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
            _Alike(orjson.loads(statuses), _finished(progress), *rest)
            for statuses, progress, *rest in groups.rows()
        ]

    def of_family(self, family: Family) -> FailRate:
        return self.of_checks(self._members(family))

    def of_checks(self, checks: Collection[str]) -> FailRate:
        basis, groups = self._graded(checks)
        counts, weights = _counts(groups, checks), _weights(groups, checks, basis)
        decided = weights["pass"] + weights["fail"]
        rate = weights["fail"] / decided if decided else None
        # A small sample can miss failures that rules found in the other answers.
        found = _counts(self._groups, checks)
        if found["fail"] and basis != "all" and (floor := found["fail"] / found.total()) > (rate or 0):
            return FailRate(basis, floor, found["fail"], found.total(), found["unverified"], is_floor=True)
        undecided = (found if basis == "rules" else counts)["unverified"]
        return FailRate(basis, rate, counts["fail"], counts["pass"] + counts["fail"], undecided)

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

    def _graded(self, checks: Collection[str]) -> tuple[Basis, list[_Alike]]:
        """The answers on which these checks have finished, if they are all or the sample.

        Any other choice would be mostly failures: one rule can fail an answer, but a pass needs the models.
        """
        if _have_finished(self._groups, checks):
            return "all", self._groups
        sample = [group for group in self._groups if group.sampled]
        return ("sample", sample) if _have_finished(sample, checks) else ("rules", [])


def _have_finished(groups: Collection[_Alike], checks: Collection[str]) -> bool:
    waiting = sum(group.answers for group in groups if any(name not in group.finished for name in checks))
    return bool(groups and checks) and waiting <= NEGLIGIBLE_SHARE * sum(group.answers for group in groups)


def _finished(progress: str) -> set[str]:
    return {name for name, how_far in orjson.loads(progress).items() if not read_progress(how_far)[1]}


def _counts(groups: Iterable[_Alike], checks: Collection[str]) -> Counter[Status]:
    counts: Counter[Status] = Counter()
    for group in groups:
        counts[group.status(checks)] += group.answers
    return counts


def _weights(groups: Iterable[_Alike], checks: Collection[str], basis: Basis) -> dict[Status, float]:
    weights: dict[Status, float] = dict.fromkeys(("pass", "fail", "not_applicable", "unverified"), 0)
    for group in groups:
        weights[group.status(checks)] += group.weight if basis == "sample" else group.answers
    return weights
