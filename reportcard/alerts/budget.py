"""A budget across replies is broken, by more than chance explains."""

from dataclasses import replace
from datetime import timedelta
from math import inf, nextafter
from typing import Any

from reportcard.alerts.condition import DAY, HOUR, Notice
from reportcard.alerts.state import Incident
from reportcard.alerts.windows import Breach, WindowCondition
from reportcard.model import FAMILIES
from reportcard.reports.budgets import BudgetResult
from reportcard.reports.summary import Summary
from reportcard.stats import Proportion, binomial_p_value
from reportcard.store.selection import Selection

_FALSE_ALARM_RATE = {HOUR: 1e-4, DAY: 1e-2}
_ABOVE_P95 = 0.05


class BrokenBudget(WindowCondition):
    HEADLINE = "Over budget"

    def breaches(self, period: Selection, summary: Summary, window: timedelta) -> list[Breach]:
        return [
            Breach(result.name, result.name, f"{result}.", _figures(result), _filters(result))
            for result in self.deployment.budgets(summary, self.settings)
            if result.status == "fail" and self._is_certain(result, period, window)
        ]

    def recovery(self, incident: Incident, summary: Summary) -> Notice | None:
        results = [
            one for one in self.deployment.budgets(summary, self.settings) if one.name in incident.names
        ]
        if any(result.status != "pass" for result in results):
            return None
        figures = [{"name": result.name} | _figures(result) for result in results]
        return Notice(incident, [f"{result}." for result in results], figures)

    def _is_certain(self, result: BudgetResult, period: Selection, window: timedelta) -> bool:
        """A day that would fail `score --report` always raises an alert."""
        fails_the_report = self.checker == "score" and window == DAY and result.asked_for
        return fails_the_report or self._p_value(result, period) < _FALSE_ALARM_RATE[window]

    def _p_value(self, result: BudgetResult, period: Selection) -> float:
        if result.in_seconds:
            slower = self.count(replace(period, min_latency_s=nextafter(result.limit, inf)))
            return binomial_p_value(Proportion(slower, result.replies), _ABOVE_P95)
        failed = round((result.measured or 0) * result.replies)
        return binomial_p_value(Proportion(failed, result.replies), result.limit)


def _figures(result: BudgetResult) -> dict[str, Any]:
    return {"measured": result.measured, "limit": result.limit, "replies": result.replies}


def _filters(result: BudgetResult) -> dict[str, str]:
    if (family := result.name.split()[0]) in FAMILIES:
        return {"family": family}
    return {"order": "slowest"} if result.in_seconds else {"errored": "yes"}
