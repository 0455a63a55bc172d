"""Each service in each environment on its own: its figures, its budgets, and what got worse in it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from reportcard.config import Settings
from reportcard.config.criteria import load_criteria
from reportcard.errors import did_you_mean
from reportcard.reports.budgets import BudgetResult, budget_results
from reportcard.reports.changes import FEWEST_REPLIES, compare, compare_with_earlier
from reportcard.reports.comparison import Comparison
from reportcard.reports.summary import Summary, summarise_groups
from reportcard.store.database import Store
from reportcard.store.rankings import count_by
from reportcard.store.selection import PRODUCTION, Selection

_MOST_SUGGESTED = 30


class Deployment(NamedTuple):
    """One service in one environment. Two are never compared, or held to one budget."""

    service: str | None
    environment: str | None

    def __str__(self) -> str:
        service = self.service or "unnamed service"
        return f"{service} ({self.environment})" if self.environment else service

    def within(self, selection: Selection) -> Selection:
        return selection.narrowed("service", self.service).narrowed("environment", self.environment)

    def budgets(self, summary: Summary, settings: Settings) -> list[BudgetResult]:
        return budget_results(summary, settings.for_service(self.service).budgets)


def summarise_deployments(
    store: Store, settings: Settings, selection: Selection = PRODUCTION
) -> dict[Deployment, Summary]:
    groups = summarise_groups(store, settings, selection, "service", "environment")
    return {Deployment(*group): summary for group, summary in groups.items()}


def pooling_note(store: Store, selection: Selection, by: str) -> str | None:
    """A sentence if the rows of this grouping mix services or environments, or set them side by side."""
    with store.transaction() as db:
        counts = {key: len(count_by(db, selection, key, None)) for key in Deployment._fields if key != by}
    if not (mixed := [key for key, count in counts.items() if count > 1]):
        return None
    held = " and ".join(f"{counts[key]:,} {key}s" for key in mixed)
    return f"These rows cover {held}. `--where {mixed[0]}=NAME` shows one."


def unmatched_services(store: Store, settings: Settings) -> list[str]:
    """A sentence for each service that the settings name and no reply has. It may be misspelt."""
    places = {
        service: f'The service "{service}" of the criterion {name}'
        for name, criterion in load_criteria(settings).criteria.items()
        for service in criterion.services
    } | {service: f"[services.{service}]" for service in settings.services}
    if not places:
        return []
    with store.transaction() as db:
        counts = count_by(db, Selection(origin=None), "service", None)
    known = [one.value for one in counts if one.value]
    return [
        f"{place} matches no reply, so it has no effect. "
        + (did_you_mean(service, known[:_MOST_SUGGESTED]) if known else "No reply names its service.")
        for service, place in places.items()
        if counts and service not in known
    ]


def versions_by_deployment(
    store: Store, settings: Settings, selection: Selection = PRODUCTION
) -> dict[Deployment, dict[str, Summary]]:
    """The busiest deployment comes first, and its oldest version."""
    groups = summarise_groups(store, settings, selection, "service", "environment", "version")
    versions: dict[Deployment, dict[str, Summary]] = {}
    for (service, environment, version), summary in sorted(groups.items(), key=lambda one: one[1].first or 0):
        if version:
            versions.setdefault(Deployment(service, environment), {})[version] = summary
    return dict(sorted(versions.items(), key=lambda one: -sum(own.replies for own in one[1].values())))


def compare_deployments(
    store: Store, settings: Settings, period: Selection, length: timedelta
) -> Mapping[Deployment, Comparison]:
    """`compare_with_earlier` for each that has replies in the period, in as few queries as can be."""
    assert period.since
    now = summarise_deployments(store, settings, period)
    before = summarise_deployments(
        store, settings, replace(period, since=period.since - length, until=period.since)
    )
    return {
        one: compare(before[one], summary)
        if one in before and before[one].replies >= FEWEST_REPLIES
        else compare_with_earlier(store, settings, one.within(period), length)
        for one, summary in now.items()
    }
