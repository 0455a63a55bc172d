"""The budgets that hold across replies: p95 latency, error rate and each family's fail rate."""

from dataclasses import dataclass

from reportcard.config import Budgets
from reportcard.model import FAMILIES, Family, Status
from reportcard.reports.summary import Summary
from reportcard.reports.tally import NEGLIGIBLE_SHARE
from reportcard.text.formatting import counted, percent, seconds


@dataclass(frozen=True)
class BudgetResult:
    name: str
    measured: float | None
    limit: float
    replies: int
    asked_for: bool
    """False for a default budget."""
    in_seconds: bool = False
    of_decided: bool = False
    """Whether `replies` leaves out the undecided."""
    interval: tuple[float, float] | None = None
    """Where `measured` is an estimate from a sample."""

    @property
    def status(self) -> Status:
        if self.measured is None or (self.interval and self.interval[0] <= self.limit < self.interval[1]):
            return "unverified"
        return "fail" if self.measured > self.limit else "pass"

    def __str__(self) -> str:
        write = seconds if self.in_seconds else percent
        budget = f"the {'' if self.asked_for else 'default '}budget of {write(self.limit)}"
        if self.measured is None:
            return f"{self.name} is unknown, so {budget} could not be checked"
        side = "above" if self.status == "fail" else "within"
        if self.interval:
            side = "too close to" if self.status == "unverified" else side
            between = " to ".join(map(write, self.interval))
            measured = f"about {write(self.measured)} ({between}) in a sample of {self.replies:,}"
            return f"{self.name} is {measured}, {side} {budget}"
        replies = counted(self.replies, "decided reply" if self.of_decided else "reply")
        measured = f"{write(self.measured)} {'over' if self.in_seconds else 'of'} {replies}"
        return f"{self.name} is {measured}, {side} {budget}"


def latency_result(p95_s: float | None, replies: int, budgets: Budgets) -> BudgetResult:
    asked_for = not (budgets.is_default("p95_latency_s") and budgets.is_default("latency_s"))
    return BudgetResult("p95 latency", p95_s, budgets.p95_s, replies, asked_for, in_seconds=True)


def error_rate_result(rate: float | None, replies: int, budgets: Budgets) -> BudgetResult:
    return BudgetResult("error rate", rate, budgets.error_rate, replies, not budgets.is_default("error_rate"))


def budget_results(summary: Summary, budgets: Budgets) -> list[BudgetResult]:
    results = [
        latency_result(summary.latency.p95_s, summary.latency.replies, budgets),
        error_rate_result(summary.error_rate, summary.replies, budgets),
    ]
    limits = {family: getattr(budgets.fail_rate, family) for family in FAMILIES}
    return results + [
        _fail_rate(summary, family, limit) for family, limit in limits.items() if limit is not None
    ]


def _fail_rate(summary: Summary, family: Family, limit: float) -> BudgetResult:
    name, tally = f"{family} fail rate", summary.families[family]
    if estimate := tally.estimate:
        low, high = (min(end / (1 - estimate.undecided), 1) for end in estimate.interval)
        return BudgetResult(
            name, tally.fail_rate, limit, estimate.drawn, asked_for=True, interval=(low, high)
        )
    if summary.unscored_share(family) <= NEGLIGIBLE_SHARE:
        return BudgetResult(
            name, tally.fail_rate, limit, tally.decided, asked_for=True, of_decided=tally.undecided > 0
        )
    # With scoring unfinished, the failures found so far can only show that the budget is broken.
    at_least = tally.failed / (tally.applicable or 1)
    return BudgetResult(name, at_least if at_least > limit else None, limit, tally.applicable, asked_for=True)
