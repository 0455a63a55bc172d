"""A fail rate, latency, cost or the error rate rose beyond noise, against the week before."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from reportcard.alerts.condition import DAY, HOUR, WEEK, Notice
from reportcard.alerts.state import Incident
from reportcard.alerts.windows import Breach, WindowCondition
from reportcard.reports.causes import explain_rise
from reportcard.reports.changes import compare, earlier_period
from reportcard.reports.comparison import Change, Comparison, RateChange
from reportcard.reports.filters import MEASURE_FILTERS, filter_for
from reportcard.reports.summary import Summary
from reportcard.reports.tally import NEGLIGIBLE_SHARE
from reportcard.store.selection import Selection

_FALSE_ALARM_RATE = 1e-5
"""For one look. Two weeks hold some thousands of looks that are nearly independent."""
_LEAST_RATIO = {HOUR: 1.5, DAY: 1.2}
"""The busiest hour of every day differs somewhat from the week, and with many replies a test would say so."""
_MUCH_OF_A_RATE = 0.1


class GotWorse(WindowCondition):
    HEADLINE = "Worse"
    _comparison: Comparison

    def breaches(self, period: Selection, summary: Summary, window: timedelta) -> list[Breach]:
        assert period.since
        if not (before := self._week_before(period.since)):
            return []
        self._comparison, changes = rises(before, summary, window)
        return [Breach(_subject(one), one.name, str(one), _figures(one), filter_for(one)) for one in changes]

    def explanation(self, period: Selection) -> list[str]:
        return [str(rise) for rise in explain_rise(self.store, self.settings, period, self._comparison)]

    def end(self, incident: Incident) -> Notice | None:
        if (notice := super().end(incident)) or self.latest - incident.opened < WEEK:
            return notice
        return Notice(incident, ["It has not recovered in a week. The new level now counts as usual."], [])

    def recovery(self, incident: Incident, summary: Summary) -> Notice | None:
        """Against the week before the incident, or a long one would come to be compared with itself."""
        if not (before := self._week_before(incident.since)):
            return None
        changes = [change for change in compare(before, summary).changes if change.name in incident.names]
        for change in changes:
            if change.trend in ("worse", "no data", "too few replies") or _is_large(change, incident.window):
                return None
            if isinstance(change, RateChange) and (
                summary.unscored_share(change.name) > before.unscored_share(change.name) + NEGLIGIBLE_SHARE
            ):
                return None
        figures = [{"name": change.name} | _figures(change) for change in changes]
        return Notice(incident, ["From before the incident to now:", *map(str, changes)], figures)

    def _week_before(self, moment: datetime) -> Summary | None:
        return self.summary_of(earlier_period(self.store, replace(self.selection, since=moment), WEEK))


def rises(before: Summary, after: Summary, window: timedelta) -> tuple[Comparison, list[Change]]:
    """The comparison, and what in it is worth an alert."""
    comparison = compare(before, after, _FALSE_ALARM_RATE)
    # The operational family would only announce what latency, cost or errors say a moment later.
    return comparison, [
        one for one in comparison.worse if _is_large(one, window) and one.name != "operational"
    ]


def _levels(change: Change) -> tuple[float | None, float | None]:
    if isinstance(change, RateChange):
        return change.before.failures.share, change.after.failures.share
    return change.before, change.after


def _is_large(change: Change, window: timedelta) -> bool:
    before, after = (level or 0 for level in _levels(change))
    is_rate = isinstance(change, RateChange) or change.area == "errors"
    return after > before * _LEAST_RATIO[window] or (is_rate and after - before >= _MUCH_OF_A_RATE)


def _subject(change: Change) -> str:
    """The check `latency` and the percentiles tell of the same trouble."""
    return change.name if change.name in MEASURE_FILTERS else change.area


def _figures(change: Change) -> dict[str, Any]:
    return dict(zip(("before", "after"), _levels(change), strict=True))
