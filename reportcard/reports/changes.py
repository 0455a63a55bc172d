"""Which rates differ between two sets of replies, and whether by more than chance."""

from dataclasses import dataclass, replace
from math import hypot
from typing import Literal, NamedTuple

from reportcard.reports.summary import NEGLIGIBLE_SHARE, Summary
from reportcard.text.figures import percent

_FALSE_ALARM_RATE = 0.05


class Rate(NamedTuple):
    failed: int
    of: int

    @property
    def share(self) -> float | None:
        return self.failed / self.of if self.of else None

    def __str__(self) -> str:
        return f"{percent(self.share)} ({self.failed:,} of {self.of:,})" if self.of else "none decided"


@dataclass(frozen=True)
class Change:
    name: str
    kind: Literal["family", "check"]
    before: Rate
    after: Rate
    trend: Literal["worse", "better", "within noise", "no data", "graded differently", "not fully scored"]

    @property
    def difference(self) -> float | None:
        before, after = self.before.share, self.after.share
        return None if before is None or after is None else after - before

    @property
    def interval(self) -> tuple[float, float] | None:
        """Newcombe's 95% interval for the difference."""
        if self.difference is None:
            return None
        (before_down, before_up), (after_down, after_up) = _margins(self.before), _margins(self.after)
        return self.difference - hypot(after_down, before_up), self.difference + hypot(after_up, before_down)


def changes_between(before: Summary, after: Summary) -> list[Change]:
    """The change in each family's fail rate, then in each check's."""
    families = [_change(family, "family", before, after) for family in after.families]
    checks = [_change(name, "check", before, after) for name in after.checks]
    return _beyond_noise(families) + _beyond_noise(checks)


def _change(name: str, kind: Literal["family", "check"], before: Summary, after: Summary) -> Change:
    tallies = [side.tally(name) for side in (before, after)]
    least, most = sorted(side.unscored_share(name) for side in (before, after))
    # When both sides wait for the models alike, failures among all replies still compare like with like.
    both_wait = least > NEGLIGIBLE_SHARE and any(tally.decided for tally in tallies)
    earlier, later = (
        Rate(tally.failed, tally.applicable if both_wait else tally.decided) for tally in tallies
    )
    change = Change(name, kind, earlier, later, "within noise")
    if change.difference is None:
        return replace(change, trend="no data")
    if most - least > NEGLIGIBLE_SHARE:
        return replace(change, trend="not fully scored")
    if any(len({*before.versions[check], *after.versions[check]}) > 1 for check in after.checks_of(name)):
        return replace(change, trend="graded differently")
    return change


def _beyond_noise(changes: list[Change]) -> list[Change]:
    """Holm's method: among twenty checks, one would otherwise seem to move on most nights."""
    tested = sorted(
        (_p_value(change), place) for place, change in enumerate(changes) if change.trend == "within noise"
    )
    changes = list(changes)
    for rank, (p_value, place) in enumerate(tested):
        if p_value > _FALSE_ALARM_RATE / (len(tested) - rank):
            break
        changes[place] = replace(
            changes[place], trend="worse" if (changes[place].difference or 0) > 0 else "better"
        )
    return changes


def _p_value(change: Change) -> float:
    from scipy.stats import fisher_exact  # Takes most of a second, and few commands need it.

    counts = [[rate.failed, rate.of - rate.failed] for rate in (change.before, change.after)]
    return float(fisher_exact(counts).pvalue)


def _margins(rate: Rate) -> tuple[float, float]:
    """How far Wilson's interval reaches below and above the share."""
    from scipy.stats import binomtest

    low, high = binomtest(rate.failed, rate.of).proportion_ci(method="wilson")
    return rate.failed / rate.of - low, high - rate.failed / rate.of
