"""A period's rates against the period before, and the report as an HTML, Markdown or JSON file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from reportcard.config import Settings
from reportcard.files import write_whole
from reportcard.model import FAMILIES, Card, family_status
from reportcard.reports.budgets import BudgetResult, budget_results
from reportcard.reports.cards import masked, select_cards
from reportcard.reports.causes import Cause, Rise, commonest_causes, explain_rise
from reportcard.reports.changes import compare_with_earlier
from reportcard.reports.comparison import Comparison
from reportcard.reports.coverage import coverage_notes
from reportcard.reports.deployments import Deployment, summarise_deployments
from reportcard.reports.filters import verdict_filter
from reportcard.reports.marks import answer_pieces
from reportcard.reports.records import summary_record
from reportcard.reports.rendering import markdown_literal, render
from reportcard.reports.summary import Summary
from reportcard.reports.tally import Tally
from reportcard.store.database import Store
from reportcard.store.selection import Selection
from reportcard.terminal_escapes import with_controls_escaped
from reportcard.text.formatting import counted, dollars, percent, seconds

_CAUSES = 10
_WORST = 10
_CANDIDATES_A_FAMILY = 200
_FILTERS: dict[str, Callable[..., object]] = {
    "seconds": seconds,
    "dollars": dollars,
    "percent": percent,
    "counted": counted,
    "literal": markdown_literal,
    "answer_pieces": answer_pieces,
}


@dataclass(frozen=True)
class ServiceReport:
    deployment: Deployment
    comparison: Comparison
    budgets: list[BudgetResult]
    rises: list[Rise]


@dataclass(frozen=True)
class PeriodReport:
    since: datetime | None
    until: datetime
    summary: Summary
    previous: Summary
    parts: list[ServiceReport]
    """One for each service and environment, and one even for a period with no replies."""
    causes: list[Cause]
    worst: list[Card]
    """Masked."""
    gaps: list[str]

    def prefix(self, part: ServiceReport) -> str:
        return f"{part.deployment}: " if len(self.parts) > 1 else ""

    @property
    def broken(self) -> bool:
        return any(result.status == "fail" for part in self.parts for result in part.budgets)

    @property
    def unchecked(self) -> list[str]:
        """The user's own budgets that could be neither confirmed nor refuted."""
        return [
            f"{self.prefix(part)}The {result}."
            for part in self.parts
            for result in part.budgets
            if result.status == "unverified" and result.asked_for
        ]


def period_report(store: Store, settings: Settings, period: Selection) -> PeriodReport:
    whole = compare_with_earlier(store, settings, period)
    parts = [_part(store, settings, period, one) for one in summarise_deployments(store, settings, period)]
    return PeriodReport(
        since=period.since,
        until=period.until or datetime.now(UTC),
        summary=whole.after,
        previous=whole.before,
        parts=parts
        or [ServiceReport(Deployment(None, None), whole, budget_results(whole.after, settings.budgets), [])],
        causes=commonest_causes(store, settings, period, _CAUSES),
        worst=[masked(card, settings) for card in _worst(store, settings, period)],
        gaps=coverage_notes(whole.after),
    )


def _part(store: Store, settings: Settings, period: Selection, deployment: Deployment) -> ServiceReport:
    own = deployment.within(period)
    comparison = compare_with_earlier(store, settings, own)
    budgets = deployment.budgets(comparison.after, settings)
    return ServiceReport(deployment, comparison, budgets, explain_rise(store, settings, own, comparison))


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


def write_report(report: PeriodReport, settings: Settings, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix == ".json":
        content = with_controls_escaped(orjson.dumps(_record(report, settings), option=orjson.OPT_INDENT_2))
    else:
        content = render("reportcard.reports", f"period{suffix}.jinja", _FILTERS, report=report).encode()
    write_whole(path, content)


def _record(report: PeriodReport, settings: Settings) -> dict[str, Any]:
    parts = report.parts
    return {
        "since": report.since,
        "until": report.until,
        "summary": summary_record(
            report.summary, {one.deployment: one.comparison.after for one in parts}, settings
        ),
        "previous": summary_record(
            report.previous, {one.deployment: one.comparison.before for one in parts}, settings
        ),
        "status": family_status(part.comparison.status for part in parts),
        "headline": " ".join(report.prefix(part) + part.comparison.headline for part in parts),
        "changes": [
            {
                **part.deployment._asdict(),
                change.kind: change.name,
                "before": _counts(change.before),
                "after": _counts(change.after),
                "difference": change.difference,
                "interval": change.interval,
                "trend": change.trend,
            }
            for part in parts
            for change in part.comparison.rates
        ],
        "measures": [
            part.deployment._asdict()
            | {"name": change.name, "before": change.before, "after": change.after, "trend": change.trend}
            for part in parts
            for change in part.comparison.measures
        ],
        "rises": [part.deployment._asdict() | rise._asdict() for part in parts for rise in part.rises],
        "causes": [cause.as_json() for cause in report.causes],
        "worst": [
            card.reply.model_dump(mode="json", include={"id", "key", "timestamp", "question", "answer"})
            | {
                "families": card.families,
                "failures": {name: found.reason for name, found in card.failures.items()},
            }
            for card in report.worst
        ],
    }


def _counts(tally: Tally) -> dict[str, int]:
    return {
        "failed": tally.failed,
        "passed": tally.passed,
        "undecided": tally.undecided,
        "of": tally.applicable,
    }
