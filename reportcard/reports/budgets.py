"""The budgets that hold across replies: p95 latency, error rate and each family's fail rate."""

from dataclasses import dataclass

from reportcard.config import Budgets
from reportcard.model import FAMILIES, Status
from reportcard.reports.summary import Summary
from reportcard.text.figures import counted, percent, seconds


@dataclass(frozen=True)
class BudgetResult:
    name: str
    measured: float | None
    limit: float
    replies: int
    in_seconds: bool = False

    @property
    def status(self) -> Status:
        if self.measured is None:
            return "unverified"
        return "fail" if self.measured > self.limit else "pass"

    def __str__(self) -> str:
        write = seconds if self.in_seconds else percent
        if self.measured is None:
            return f"{self.name} is unknown; its budget is {write(self.limit)}"
        side = "above" if self.status == "fail" else "within"
        measured = f"{write(self.measured)} over {counted(self.replies, 'reply', 'replies')}"
        return f"{self.name} is {measured}, {side} its budget of {write(self.limit)}"


def budget_results(summary: Summary, budgets: Budgets) -> list[BudgetResult]:
    results = [
        BudgetResult(
            "p95 latency", summary.latency.p95_s, budgets.p95_s, summary.latency.replies, in_seconds=True
        ),
        BudgetResult("error rate", summary.error_rate, budgets.error_rate, summary.replies),
    ]
    for family in FAMILIES:
        if (limit := getattr(budgets.fail_rate, family)) is not None:
            tally = summary.families[family]
            results.append(BudgetResult(f"{family} fail rate", tally.fail_rate, limit, tally.decided))
    return results
