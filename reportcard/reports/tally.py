"""Counts of statuses, and how they are put to a reader: failed, passed and undecided of one total."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reportcard.model import STATUSES, Status
from reportcard.stats import Proportion, wilson_interval
from reportcard.text.formatting import percent

NEGLIGIBLE_SHARE = 0.05


class Estimate(NamedTuple):
    """What the shares will be once the models have graded every reply, going by a random sample."""

    failed: float
    undecided: float
    size: float
    """That of a simple random sample that would be as precise."""
    drawn: int
    found: float
    """The share that has failed already."""

    @property
    def interval(self) -> tuple[float, float]:
        low, high = wilson_interval(self.failed, self.size)
        return max(low, self.found), high

    def __str__(self) -> str:
        low, high = self.interval
        undecided = f", {percent(self.undecided)} undecided" if self.undecided > NEGLIGIBLE_SHARE else ""
        return f"{percent(low)} to {percent(high)}, from a sample of {self.drawn:,}{undecided}"


@dataclass
class Tally:
    counts: Counter[Status] = field(default_factory=Counter)
    estimate: Estimate | None = None
    """While many replies wait for the models. The shares are then the estimate's, and the counts are not."""

    @property
    def for_tests(self) -> "Tally":
        """The counts that carry as much evidence as this tally does."""
        if not (estimate := self.estimate):
            return self
        failed, undecided = (round(share * estimate.size) for share in (estimate.failed, estimate.undecided))
        passed = max(round(estimate.size) - failed - undecided, 0)
        return Tally(Counter({"fail": failed, "unverified": undecided, "pass": passed}))

    @property
    def failed(self) -> int:
        return self.counts["fail"]

    @property
    def passed(self) -> int:
        return self.counts["pass"]

    @property
    def decided(self) -> int:
        return self.passed + self.failed

    @property
    def undecided(self) -> int:
        return self.counts["unverified"] + self.counts["error"]

    @property
    def applicable(self) -> int:
        return self.decided + self.undecided

    @property
    def failures(self) -> Proportion:
        return Proportion(self.for_tests.failed, self.for_tests.applicable)

    @property
    def fail_rate(self) -> float | None:
        """Of the decided replies alone. A `fail_rate` budget is about this figure."""
        if self.estimate:
            return min(self.estimate.failed / (1 - self.estimate.undecided), 1)
        return self.failed / self.decided if self.decided else None

    @property
    def failed_share(self) -> float | None:
        """Of all the replies that the check applies to. Readers are shown this figure."""
        if self.estimate:
            return self.estimate.failed
        return self.failed / self.applicable if self.decided else None

    @property
    def is_lower_bound(self) -> bool:
        return not self.estimate and self.undecided > NEGLIGIBLE_SHARE * self.applicable

    @property
    def figure(self) -> str:
        """Such as "4%" or "at least 36.7%". While many replies are undecided, it is never "0%"."""
        if self.estimate:
            return f"about {percent(self.estimate.failed)}"
        if not self.decided:
            return "undecided" if self.undecided else "nothing to check"
        if not self.is_lower_bound:
            return percent(self.failed_share)
        return f"at least {percent(self.failed_share)}" if self.failed else "none found"

    @property
    def breakdown(self) -> str:
        counts = f"{self.failed:,} failed, {self.passed:,} passed, {self.undecided:,} undecided"
        estimated = f"; in all {self.figure} fail ({self.estimate})" if self.estimate else ""
        return f"{counts} of {self.applicable:,}{estimated}"

    def __str__(self) -> str:
        """Such as "4% (2 of 50)" or "at least 36.7% (22 of 60, 33 undecided)"."""
        if self.estimate:
            return f"{self.figure} ({self.estimate})"
        if not self.decided:
            return f"all {self.undecided:,} undecided" if self.undecided else self.figure
        undecided = f", {self.undecided:,} undecided" if self.undecided else ""
        return f"{self.figure} ({self.failed:,} of {self.applicable:,}{undecided})"

    def as_json(self) -> dict[str, Any]:
        counts: dict[str, int] = {status: self.counts[status] for status in STATUSES}
        totals = {"decided": self.decided, "undecided": self.undecided, "applicable": self.applicable}
        estimate = self.estimate and {"interval": self.estimate.interval, "sample": self.estimate.drawn}
        shares = {"fail_rate": self.fail_rate, "failed_share": self.failed_share, "estimate": estimate}
        return {**counts, **totals, **shares}
