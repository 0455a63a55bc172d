"""A period's rates against the period before, and the report as an HTML, Markdown or JSON file."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined

from reportcard.config import Settings
from reportcard.files import write_whole
from reportcard.model import FAMILIES, Card, family_status
from reportcard.reports.budgets import BudgetResult, budget_results
from reportcard.reports.cards import masked, select_cards
from reportcard.reports.causes import Cause, Rise, commonest_causes, explain_rise
from reportcard.reports.comparison import Comparison
from reportcard.reports.coverage import coverage_notes
from reportcard.reports.deployments import Deployment, summarise_deployments
from reportcard.reports.filters import verdict_filter
from reportcard.reports.marks import answer_pieces
from reportcard.reports.records import summary_record
from reportcard.reports.regressions import compare_with_earlier
from reportcard.reports.summary import Summary
from reportcard.reports.tally import Tally
from reportcard.store.database import Store
from reportcard.store.selection import Selection
from reportcard.terminal_escapes import with_controls_escaped, without_controls
from reportcard.text import figures

_CAUSES = 10
_WORST = 10
_CANDIDATES_A_FAMILY = 200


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
        write_whole(
            path, with_controls_escaped(orjson.dumps(_record(report, settings), option=orjson.OPT_INDENT_2))
        )
        return
    templates = Environment(
        loader=PackageLoader("reportcard.reports"),
        autoescape=suffix == ".html",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "seconds": figures.seconds,
        "dollars": figures.dollars,
        "percent": figures.percent,
        "counted": figures.counted,
        "literal": markdown_literal,
        "answer_pieces": answer_pieces,
    }
    text = templates.get_template(f"period{suffix}.jinja").render(report=report)
    write_whole(path, without_controls(text).encode())


def markdown_literal(text: object) -> str:
    """Text as a code span on one line, in which no renderer finds a link, an image or a tag."""
    line = " ".join(str(text).split()).replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}"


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
