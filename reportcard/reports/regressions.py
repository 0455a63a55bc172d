"""Which earlier replies a period is compared with."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from reportcard.config import Settings
from reportcard.reports.changes import FEWEST_REPLIES, compare
from reportcard.reports.comparison import Comparison
from reportcard.reports.summary import summarise
from reportcard.store.database import Store
from reportcard.store.selection import Selection, start_of_latest

CLOCK_SKEW = timedelta(hours=15)
"""A local time that was logged with no zone can be this far ahead of UTC. A later date is a mistake."""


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
