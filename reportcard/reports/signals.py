"""How often each signal is raised, over time."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from reportcard.errors import InputError, did_you_mean
from reportcard.signals import SIGNALS
from reportcard.store.database import Store
from reportcard.store.selection import PRODUCTION, Selection
from reportcard.store.signals import TimeStep, count_signals


@dataclass
class SignalCounts:
    replies: int = 0
    raised: Counter[str] = field(default_factory=Counter)
    """By signal, the replies that have it."""

    def share(self, signal: str) -> float | None:
        return self.raised[signal] / self.replies if self.replies else None


def signal_trend(
    store: Store, selection: Selection = PRODUCTION, step: TimeStep = "day"
) -> dict[datetime, SignalCounts]:
    """By the start of each hour, day or week that has replies, in order. Times are UTC, with no zone."""
    with store.transaction() as db:
        rows = count_signals(db, selection, step)
    trend: dict[datetime, SignalCounts] = defaultdict(SignalCounts)
    for start, signal, replies in rows:
        if signal is None:
            trend[start].replies = replies
        else:
            trend[start].raised[signal] = replies
    return dict(trend)


def signal_totals(store: Store, selection: Selection = PRODUCTION) -> SignalCounts:
    weeks = signal_trend(store, selection, "week").values()
    return SignalCounts(sum(week.replies for week in weeks), sum((week.raised for week in weeks), Counter()))


def known_signal(name: str | None) -> str | None:
    """A misspelt filter would otherwise read as "none raised"."""
    if name is not None and name not in SIGNALS:
        raise InputError(f'There is no signal "{name}". {did_you_mean(name, SIGNALS)}')
    return name
