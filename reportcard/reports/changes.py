"""Did it get worse? Compares two sets of replies, for the nightly report, the pages and the alerts alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from math import ceil, inf, sqrt
from typing import Literal, NamedTuple

from reportcard.config import Settings
from reportcard.reports.comparison import Change, Comparison, MeasureChange, RateChange, Trend
from reportcard.reports.summary import Summary, summarise
from reportcard.reports.tally import NEGLIGIBLE_SHARE, Tally
from reportcard.stats import (
    Proportion,
    Sample,
    difference_interval,
    fisher_p_value,
    holm,
    nearest_rank,
    welch_p_value,
)
from reportcard.store.database import Store
from reportcard.store.selection import Selection, start_of_latest
from reportcard.text.formatting import dollars, percent, seconds

FEWEST_REPLIES = 20
"""Fewer can show a large change, but cannot show that there is none."""

_LEAST_RATIO = 1.2
"""Latency and cost drift from day to day. With many replies, a test alone would report every drift."""
_LEAST_SECONDS = 0.05
_SUSPECT_RATIO = 2
_USUALLY_RECORDED = 0.8
CLOCK_SKEW = timedelta(hours=15)
"""A local time that was logged with no zone can be this far ahead of UTC. A later date is a mistake."""


def compare(before: Summary, after: Summary, false_alarm_rate: float = 0.05) -> Comparison:
    """`false_alarm_rate` is the chance that unchanged traffic seems to move in a family, latency, cost or
    errors. The checks together get the same chance again."""
    headline = [
        *(_test_rate(family, "family", before, after) for family in after.families),
        _test_latency("p50 latency", 0.5, before, after),
        _test_latency("p95 latency", 0.95, before, after),
        _test_cost(before, after),
        _test_errors(before, after),
    ]
    checks = [_test_rate(name, "check", before, after) for name in after.checks if name in before.checks]
    return Comparison(before, after, _decide(headline, false_alarm_rate) + _decide(checks, false_alarm_rate))


class _Test(NamedTuple):
    change: Change
    """With the trend that it has unless it moved beyond noise. A p-value of `inf` is no test."""
    p_worse: float = inf
    p_better: float = inf


def _decide(tests: Sequence[_Test], false_alarm_rate: float) -> list[Change]:
    """Holm's method: among twenty checks, one would otherwise seem to move on most nights."""
    p_values = {place: 2 * min(one.p_worse, one.p_better) for place, one in enumerate(tests)}
    moved = holm({place: p for place, p in p_values.items() if p < inf}, false_alarm_rate)
    return [
        replace(change, trend="worse" if p_worse < p_better else "better") if place in moved else change
        for place, (change, p_worse, p_better) in enumerate(tests)
    ]


def _test_rate(name: str, kind: Literal["family", "check"], before: Summary, after: Summary) -> _Test:
    old, new = before.tally(name), after.tally(name)
    change = RateChange(name, kind, after.enabled.family_of.get(name, name), old, new, "within noise")
    old, new = old.for_tests, new.for_tests
    if not (old.applicable and new.applicable):
        idle = before.replies and after.replies and not new.applicable
        return _Test(replace(change, trend="nothing to check" if idle else "no data"))
    if any(len({*before.versions[check], *after.versions[check]}) > 1 for check in after.checks_of(name)):
        return _Test(replace(change, trend="graded differently"))
    if max(before.unscored_share(name), after.unscored_share(name)) > NEGLIGIBLE_SHARE:
        change = replace(change, trend="not fully scored")
    elif _hides_failures(old, new):
        change = replace(change, trend="too many undecided")
    else:
        change = replace(change, trend=_trend_if_steady(old.applicable, new.applicable))
        return _Test(change, _p_of_rise(old, new), _p_of_rise(new, old))
    # A rise in the failures found is a warning in any case. A fall must hold if every undecided reply fails.
    at_worst = Proportion(new.failed + new.undecided, new.applicable)
    return _Test(change, _p_of_rise(old, new), _p_of_excess(old.failures, at_worst))


def _hides_failures(old: Tally, new: Tally) -> bool:
    if any(side.undecided > side.decided for side in (old, new)):
        return True
    grown = difference_interval(*(Proportion(side.undecided, side.applicable) for side in (old, new)))
    return bool(grown and grown[0] > NEGLIGIBLE_SHARE)


def _p_of_rise(low: Tally, high: Tally) -> float:
    """Where `low` was graded less fully than `high`, the replies that make up that gap count as failed."""

    def still_open(side: Tally) -> float:
        return side.undecided / (side.undecided + side.passed) if side.failed < side.applicable else 1

    gap = max(still_open(low) - still_open(high), 0) * (low.undecided + low.passed)
    return _p_of_excess(high.failures, Proportion(low.failed + ceil(round(gap, 9)), low.applicable))


def _p_of_excess(one: Proportion, other: Proportion) -> float:
    return fisher_p_value(one, other, "greater") if (one.share or 0) > (other.share or 0) else 1


def _test_errors(before: Summary, after: Summary) -> _Test:
    old, new = (Proportion(side.errors, side.replies) for side in (before, after))
    change = MeasureChange(
        "error rate", "errors", old.share, new.share, percent, _trend_if_steady(old.of, new.of)
    )
    return (
        _Test(change, _p_of_excess(new, old), _p_of_excess(old, new)) if old.of and new.of else _Test(change)
    )


def _test_latency(name: str, share: float, before: Summary, after: Summary) -> _Test:
    """Counts the replies of each side that took longer than a time between the two percentiles."""
    old, new = (side.latency_curve.get(share) for side in (before, after))
    trend = _trend_of_measure(before, after, lambda side: side.latency.replies)
    change = MeasureChange(name, "latency", old, new, seconds, trend)
    if old is None or new is None or abs(new - old) < _LEAST_SECONDS:
        return _Test(change)
    fast, slow = (before, after) if old < new else (after, before)
    cut = sqrt(old * new) or max(old, new) / 2
    return _test_of_ratio(change, _p_of_excess(_slower_than(cut, slow)[0], _slower_than(cut, fast)[1]))


def _slower_than(cut: float, side: Summary) -> tuple[Proportion, Proportion]:
    """The fewest and the most replies that can have taken longer, going by the percentiles."""
    count = side.latency.replies
    ranks = [(nearest_rank(share, count), value) for share, value in side.latency_curve.items()]
    fewest = max((count - rank + 1 for rank, value in ranks if value > cut), default=0)
    most = min((count - rank for rank, value in ranks if value <= cut), default=count)
    return Proportion(fewest, count), Proportion(most, count)


def _test_cost(before: Summary, after: Summary) -> _Test:
    old, new = before.cost.per_request_usd, after.cost.per_request_usd
    trend = _trend_of_measure(before, after, lambda side: side.cost.replies)
    change = MeasureChange("cost per request", "cost", old, new, dollars, trend)
    if old is None or new is None or old == new:
        return _Test(change)
    cheap, costly = sorted(
        Sample(mean, side.cost_deviation_usd or 0, side.cost.replies)
        for mean, side in ((old, before), (new, after))
    )
    return _test_of_ratio(change, welch_p_value(costly, cheap))


def _test_of_ratio(change: MeasureChange, p_value: float) -> _Test:
    ratio = (change.after or 0) / change.before if change.before else inf
    if ratio >= _SUSPECT_RATIO and change.trend == "within noise":
        change = replace(change, trend="too few replies")
    if ratio >= _LEAST_RATIO:
        return _Test(change, p_worse=p_value)
    # The replies whose figure is unknown may be the slow or expensive ones.
    is_better = ratio <= 1 / _LEAST_RATIO and change.trend != "often not recorded"
    return _Test(change, p_better=p_value if is_better else inf)


def _trend_of_measure(before: Summary, after: Summary, known: Callable[[Summary], int]) -> Trend:
    if known(before) and 0 < known(after) < _USUALLY_RECORDED * after.replies:
        return "often not recorded"
    return _trend_if_steady(known(before), known(after))


def _trend_if_steady(*replies: int) -> Trend:
    return (
        "within noise" if min(replies) >= FEWEST_REPLIES else "too few replies" if all(replies) else "no data"
    )


def compare_with_earlier(
    store: Store, settings: Settings, period: Selection, length: timedelta | None = None
) -> Comparison:
    earlier = earlier_period(store, period, length)
    return compare(summarise(store, settings, earlier), summarise(store, settings, period))


def earlier_period(store: Store, period: Selection, length: timedelta | None = None) -> Selection:
    """The time just before `period`, by default as long. If it was quiet, back to the last traffic."""
    if period.since is None:
        return replace(period, keys=())
    length = length or (period.until or datetime.now(UTC)) - period.since
    before, start = replace(period, since=None, until=period.since), period.since - length
    with store.transaction() as db:
        enough_from = start_of_latest(db, before, FEWEST_REPLIES)
    return replace(before, since=enough_from - length if enough_from and enough_from < start else start)
