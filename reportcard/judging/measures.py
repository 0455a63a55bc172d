"""The figures by which a judge is itself judged."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from scipy.stats import binomtest

_CHANCE = 0.05


def cohens_kappa(caught: int, missed: int, false_alarms: int, total: int) -> float | None:
    """0 is what guessing would reach, and 1 is full agreement."""
    labelled, judged, agreed = caught + missed, caught + false_alarms, total - missed - false_alarms
    by_chance = labelled * judged + (total - labelled) * (total - judged)
    return (agreed * total - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None


@dataclass
class Agreement:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By label and the judge's verdict: "pass", "fail" or "undecided"."""

    @property
    def agreed(self) -> int:
        return self.counts["pass", "pass"] + self.counts["fail", "fail"]

    @property
    def missed(self) -> int:
        return self.counts["fail", "pass"]

    @property
    def false_alarms(self) -> int:
        return self.counts["pass", "fail"]

    @property
    def decided(self) -> int:
        return self.agreed + self.missed + self.false_alarms

    @property
    def undecided(self) -> int:
        return self.counts.total() - self.decided

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval for the share that agree, of those decided."""
        if not self.decided:
            return None
        low, high = binomtest(self.agreed, self.decided).proportion_ci(method="wilson")
        return float(low), float(high)

    @property
    def kappa(self) -> float | None:
        return cohens_kappa(self.counts["fail", "fail"], self.missed, self.false_alarms, self.decided)


class Spread(NamedTuple):
    runs: int
    verdicts: int
    changed: int
    mean_score_range: float | None


class Padding(NamedTuple):
    """How scores moved when answers were made longer, and no better."""

    compared: int
    rose: int
    fell: int

    @property
    def prefers_longer(self) -> bool:
        moved = self.rose + self.fell
        return bool(moved and binomtest(self.rose, moved, alternative="greater").pvalue < _CHANCE)
