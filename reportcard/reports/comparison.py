"""What changed between two sets of replies, and the headline that says so."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from reportcard.model import Status
from reportcard.reports.summary import Summary
from reportcard.reports.tally import Tally
from reportcard.stats import difference_interval
from reportcard.text.formatting import listed

Trend = Literal[
    "worse",
    "better",
    "within noise",
    "nothing to check",
    "no data",
    "too few replies",
    "not fully scored",
    "too many undecided",
    "graded differently",
    "often not recorded",
]

_WHY_UNKNOWN: dict[Trend, str] = {
    "no data": "one side or both have no figure for it",
    "too few replies": "there are too few replies",
    "not fully scored": "some replies are not fully scored yet",
    "too many undecided": "the undecided replies may hide failures",
    "graded differently": "the two sides were graded by different versions or settings of the checks",
    "often not recorded": "it is unknown for many replies",
}


@dataclass(frozen=True)
class RateChange:
    name: str
    kind: Literal["family", "check"]
    area: str
    """Its family."""
    before: Tally
    after: Tally
    trend: Trend

    @property
    def difference(self) -> float | None:
        before, after = self.before.failed_share, self.after.failed_share
        return None if before is None or after is None else after - before

    @property
    def interval(self) -> tuple[float, float] | None:
        """Of the difference. Two lower bounds have none."""
        if self.trend in _WHY_UNKNOWN or self.before.is_lower_bound or self.after.is_lower_bound:
            return None
        return difference_interval(self.before.failures, self.after.failures)

    def __str__(self) -> str:
        return f"{self.name} failures went from {self.before} to {self.after}."


@dataclass(frozen=True)
class MeasureChange:
    name: str
    area: Literal["latency", "cost", "errors"]
    before: float | None
    after: float | None
    write: Callable[[float | None], str]
    trend: Trend

    def __str__(self) -> str:
        moved = f"{self.name} went from {self.write(self.before)} to {self.write(self.after)}"
        if self.before and self.after and self.area != "errors":
            return f"{moved} ({self.after / self.before - 1:+,.0%})."
        return f"{moved}."


Change = RateChange | MeasureChange


@dataclass(frozen=True)
class Comparison:
    before: Summary
    after: Summary
    changes: list[Change]
    """The families, then latency, cost and errors, then the checks."""

    @property
    def rates(self) -> list[RateChange]:
        return [change for change in self.changes if isinstance(change, RateChange)]

    @property
    def measures(self) -> list[MeasureChange]:
        return [change for change in self.changes if isinstance(change, MeasureChange)]

    @property
    def worse(self) -> list[Change]:
        return self._moved("worse")

    @property
    def better(self) -> list[Change]:
        return self._moved("better")

    @property
    def unknown(self) -> dict[str, Trend]:
        """Each family, and each of latency, cost and errors, that could not be compared, with the cause."""
        worse = {change.area for change in self.worse}
        return {
            change.area: change.trend
            for change in self.changes
            if change.trend in _WHY_UNKNOWN and not _is_check(change) and change.area not in worse
        }

    @property
    def status(self) -> Status:
        """It is `pass` only when everything was compared."""
        return "fail" if self.worse else "unverified" if self.unknown else "pass"

    @property
    def headline(self) -> str:
        if not (self.before.replies and self.after.replies):
            return f"Cannot tell yet: there are no {'earlier' if self.after.replies else 'new'} replies."
        worse = _areas(self.worse)
        better = [area for area in _areas(self.better) if area not in (*worse, *self.unknown)]
        parts = {"Worse": worse, "Cannot tell yet": list(self.unknown), "Better": better}
        said = [f"{word}: {listed(areas)}." for word, areas in parts.items() if areas]
        return " ".join(said if self.status != "pass" else ["Nothing got significantly worse.", *said])

    @property
    def caveats(self) -> list[str]:
        """Why each unknown could not be compared."""
        causes = dict.fromkeys(self.unknown.values()) if self.before.replies and self.after.replies else {}
        return [
            f"{listed([area for area, own in self.unknown.items() if own == cause]).capitalize()}"
            f" cannot be compared: {_WHY_UNKNOWN[cause]}."
            for cause in causes
        ]

    def sentences(self) -> list[str]:
        """What goes under the headline."""
        return [*map(str, self.worse), *self.caveats, *map(str, self.better)]

    def _moved(self, trend: Trend) -> list[Change]:
        """A check that moved says more than its family does, and the error rate is the `errors` check's."""
        moved = [change for change in self.changes if change.trend == trend]
        explained = {change.area for change in moved if _is_check(change) or change.area == "errors"}
        return [change for change in moved if change.name not in explained]


def _is_check(change: Change) -> bool:
    return isinstance(change, RateChange) and change.kind == "check"


def _areas(changes: Iterable[Change]) -> list[str]:
    return list(dict.fromkeys(change.area for change in changes))
