"""Cards and summaries as plain data, for JSON, Parquet and spreadsheets."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from reportcard.config import Settings
from reportcard.model import Card, Evidence, Finding
from reportcard.reports.budgets import BudgetResult, budget_results
from reportcard.reports.coverage import coverage_notes
from reportcard.reports.deployments import Deployment, summarise_deployments
from reportcard.reports.groups import MOST_GROUPS, group_replies
from reportcard.reports.summary import Summary, summarise
from reportcard.reports.topics import retrieval_gaps
from reportcard.store.database import Store
from reportcard.store.selection import Selection


def card_record(card: Card) -> dict[str, Any]:
    return card.reply.model_dump(mode="json") | {
        "cost_usd": card.cost_usd,
        "signals": list(card.signals),
        "families": card.families,
        "checks": {
            name: {"family": card.family_of[name]} | finding_record(found)
            for name, found in card.checks.items()
        },
        "not_checked": card.not_checked,
    }


def finding_record(finding: Finding) -> dict[str, Any]:
    return {
        "status": finding.status,
        "score": finding.score,
        "value": finding.value,
        "unit": finding.unit,
        "by": finding.by,
        "reason": finding.reason,
        "evidence": [_evidence_record(item) for item in finding.evidence],
        "details": finding.details,
        "fingerprint": finding.fingerprint or None,
    }


def card_row(card: Card) -> dict[str, Any]:
    """One line of a spreadsheet: the reply, its verdicts, why it failed, and each check's status."""
    fields = {
        "id",
        "key",
        "timestamp",
        "origin",
        "question",
        "answer",
        "model",
        "version",
        "service",
        "environment",
        "language",
        "latency_s",
        "error",
    }
    failures = (f"{name}: {found.reason}" for name, found in card.failures.items())
    return {
        **card.reply.model_dump(mode="json", include=fields | {"input_tokens", "output_tokens"}),
        "tags": "\n".join(f"{name}={value}" for name, value in card.reply.tags.items()),
        "cost_usd": card.cost_usd,
        **{str(family): status for family, status in card.families.items()},
        "failures": "\n".join(failures),
        "signals": ", ".join(card.signals),
        **{f"check_{name}": found.status for name, found in card.checks.items()},
    }


def summary_record(
    summary: Summary, deployments: Mapping[Deployment, Summary], settings: Settings
) -> dict[str, Any]:
    """`deployments` are the parts of `summary`. Each is held to its own budgets."""
    budgets = {one: _budget_records(one.budgets(own, settings)) for one, own in deployments.items()}
    return _figures_record(summary) | {
        "budgets": [one._asdict() | record for one in deployments for record in budgets[one]],
        "services": [
            one._asdict() | _figures_record(own) | {"budgets": budgets[one]}
            for one, own in deployments.items()
        ],
    }


def _budget_records(results: Iterable[BudgetResult]) -> list[dict[str, Any]]:
    return [
        {"name": result.name, "status": result.status, "measured": result.measured, "limit": result.limit}
        for result in results
    ]


def _figures_record(summary: Summary) -> dict[str, Any]:
    family_of = summary.enabled.family_of
    return {
        "replies": summary.replies,
        "first": summary.first and summary.first.isoformat(),
        "last": summary.last and summary.last.isoformat(),
        "families": {family: tally.as_json() for family, tally in summary.families.items()},
        "checks": {
            name: {"family": family_of[name]} | tally.as_json() for name, tally in summary.checks.items()
        },
        "axes": {axis: tally.as_json() for axis, tally in summary.axes.items()},
        "graded_by": {grader: rates.as_json() for grader, rates in summary.graded_by.items()},
        "latency": asdict(summary.latency),
        "cost": asdict(summary.cost),
        "errors": summary.errors,
        "error_rate": summary.error_rate,
        "stopped": summary.stopped,
        "retrieval": asdict(summary.retrieval),
        "not_checked": summary.enabled.not_checked,
        "gaps": coverage_notes(summary),
    }


def selection_record(
    store: Store,
    settings: Settings,
    selection: Selection,
    by: str | None = None,
    *,
    limit: int = MOST_GROUPS,
    reveal: bool = False,
) -> dict[str, Any]:
    """What `summary --format json` prints."""
    deployments = summarise_deployments(store, settings, selection)
    record = summary_record(summarise(store, settings, selection), deployments, settings)
    if by is None:
        return record
    grouping = group_replies(store, settings, by, selection, limit=limit, reveal=reveal)
    services = {one.service for one in deployments}
    record |= {"by": by, "groups_total": grouping.total, "groups": []}
    for group in grouping.groups:
        service = group.key if by == "service" else next(iter(services)) if len(services) == 1 else None
        record["groups"].append(
            {"key": group.key, by: group.key, "label": group.label, "about": group.about}
            | ({} if group.failed is None else {"failed": group.failed})
            | ({"signals": group.signals} if group.signals else {})
            | _figures_record(group.summary)
            | {
                "budgets": _budget_records(
                    budget_results(group.summary, settings.for_service(service).budgets)
                )
            }
        )
    if by == "topic":
        record["retrieval_gaps"] = [
            gap._asdict() | {"questions": [one._asdict() for one in gap.questions]}
            for gap in retrieval_gaps(store, settings, selection)
        ]
    return record


def _evidence_record(evidence: Evidence) -> dict[str, Any]:
    return {name: value for name in Evidence.__slots__ if (value := getattr(evidence, name)) is not None}
