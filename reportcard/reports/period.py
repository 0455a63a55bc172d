"""A period's report: its rates against the period before, the commonest causes and the worst replies."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from reportcard.config import Settings
from reportcard.model import FAMILIES, Card
from reportcard.reports.budgets import BudgetResult, budget_results
from reportcard.reports.cards import masked, select_cards
from reportcard.reports.changes import Change, changes_between
from reportcard.reports.filters import previous_period, verdict_filter
from reportcard.reports.gaps import gaps_in
from reportcard.reports.summary import Cause, Summary, commonest_causes, summarise
from reportcard.store.database import Store
from reportcard.store.selection import Selection

_CAUSES = 10
_WORST = 10
_CANDIDATES_A_FAMILY = 200


@dataclass(frozen=True)
class PeriodReport:
    since: datetime | None
    until: datetime
    summary: Summary
    previous: Summary
    changes: list[Change]
    budgets: list[BudgetResult]
    causes: list[Cause]
    worst: list[Card]
    """Masked."""
    gaps: list[str]

    @property
    def worse(self) -> list[Change]:
        return [change for change in self.changes if change.trend == "worse"]

    @property
    def broken(self) -> list[BudgetResult]:
        return [result for result in self.budgets if result.status == "fail"]

    @property
    def unchecked(self) -> list[BudgetResult]:
        """The user's own budgets that could be neither confirmed nor refuted."""
        return [result for result in self.budgets if result.status == "unverified" and result.asked_for]


def period_report(store: Store, settings: Settings, period: Selection) -> PeriodReport:
    summary, previous = (
        summarise(store, settings, period),
        summarise(store, settings, previous_period(period)),
    )
    return PeriodReport(
        since=period.since,
        until=period.until or datetime.now(UTC),
        summary=summary,
        previous=previous,
        changes=changes_between(previous, summary),
        budgets=budget_results(summary, settings.budgets),
        causes=commonest_causes(store, settings, period)[:_CAUSES],
        worst=[masked(card, settings) for card in _worst(store, settings, period)],
        gaps=gaps_in(summary),
    )


def _worst(store: Store, settings: Settings, period: Selection) -> list[Card]:
    """Of each family's latest failures: the unsafe first, then those that failed the most checks."""
    failing = (replace(period, verdict=verdict_filter(settings, family)) for family in FAMILIES)
    candidates = {
        card.reply.key: card
        for selection in failing
        for card in select_cards(store, settings, selection, "newest", _CANDIDATES_A_FAMILY)
    }

    def badness(card: Card) -> tuple[bool, int]:
        return card.families["safety"] == "fail", len(card.failures)

    return sorted(candidates.values(), key=badness, reverse=True)[:_WORST]
