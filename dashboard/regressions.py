"""Whether anything has just got worse: the last day against the week before it."""

from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from markupsafe import Markup

from reportcard.config import Settings
from reportcard.reports.causes import explain_rise
from reportcard.reports.changes import CLOCK_SKEW
from reportcard.reports.comparison import Comparison
from reportcard.reports.deployments import Deployment, compare_deployments
from reportcard.reports.filters import filter_for, parse_moment
from reportcard.store.database import Store
from reportcard.store.selection import Selection
from reportcard.text.formatting import listed

from .components import Content, link, notice, tag
from .components.rates import comparison_notice
from .filters import Filters, filters_of

_RECENT = "24h"
_BASELINE = timedelta(days=7)


def latest_changes(
    store: Store, settings: Settings, filters: Filters, known: Collection[Deployment]
) -> Content:
    """For each service and environment. Where there are several, the quiet ones share a line."""
    period = replace(
        filters.selection(settings), since=parse_moment(_RECENT), until=datetime.now(UTC) + CLOCK_SKEW
    )
    comparisons = compare_deployments(store, settings, period, _BASELINE)
    if not comparisons:
        return notice("No replies came in the last 24 hours.")
    several = len({*known, *comparisons}) > 1
    notices = [
        _notice(store, settings, filters, period, one if several else None, comparison)
        for one, comparison in comparisons.items()
        if comparison.worse or not several
    ]
    if not several:
        return notices
    unsure = [
        f"{one}: {found.headline}" for one, found in comparisons.items() if found.status == "unverified"
    ]
    unsure += [f"{one}: No replies came in the last 24 hours." for one in known if one not in comparisons]
    steady = listed([str(one) for one, found in comparisons.items() if found.status == "pass"])
    return (
        notices,
        notice([tag("p", line) for line in unsure]) if unsure else None,
        notice(f"{steady}: Nothing got significantly worse in the last 24 hours.", "pass")
        if steady
        else None,
    )


def _notice(
    store: Store,
    settings: Settings,
    filters: Filters,
    period: Selection,
    deployment: Deployment | None,
    comparison: Comparison,
) -> Markup:
    def address(**changes: str) -> str:
        own = filters_of(deployment) if deployment else {}
        return filters.replies_url(since=_RECENT, until=None, **own, **changes)

    first, last = comparison.before.first, comparison.before.last
    earlier = "the 7 days before"
    if first and last and period.since and first < period.since - _BASELINE:
        earlier = f"the last days with traffic ({first:%Y-%m-%d} to {last:%Y-%m-%d})"
    rises = explain_rise(store, settings, deployment.within(period) if deployment else period, comparison)
    return comparison_notice(
        comparison,
        f"The last 24 hours, against {earlier}.",
        lambda change: address(**filter_for(change)),
        str(deployment or ""),
        [tag("p", link(str(rise), address(status="fail", **{rise.by: rise.key}))) for rise in rises],
    )
