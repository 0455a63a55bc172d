"""Figures and signals over time. Each bar is a link to its replies, so it works by keyboard."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from math import floor, log10
from typing import NamedTuple, Self

from markupsafe import Markup

from reportcard.config import Settings
from reportcard.model import Family
from reportcard.reports.changes import CLOCK_SKEW
from reportcard.reports.signals import signal_trend
from reportcard.reports.summary import Summary, summarise, summarise_by
from reportcard.signals import SIGNALS
from reportcard.store.database import Store
from reportcard.store.selection import Selection
from reportcard.text.formatting import counted, percent

from .components import Content, footnote, link, section, tag, tile, tiles
from .filters import Filters

Write = Callable[[float | None], str]

_HOURLY_UP_TO = timedelta(hours=48)
_FEWEST_SLOTS = 12
_LONGEST_GAP = 14


class Bar(NamedTuple):
    start: datetime
    value: float | None
    words: str
    look: str = "plain"


@dataclass(frozen=True)
class Trends:
    filters: Filters
    step: timedelta
    summaries: dict[datetime, Summary]
    in_future: int = 0
    """Replies with a date yet to come. One of them would squeeze all the other bars together."""

    @classmethod
    def of(cls, store: Store, settings: Settings, filters: Filters, whole: Summary) -> Self:
        selection, horizon, shown = filters.selection(settings), datetime.now(UTC) + CLOCK_SKEW, whole
        if whole.first and whole.last and whole.first < horizon <= whole.last:
            selection = replace(selection, until=horizon)
            shown = summarise(store, settings, selection)
        hourly = bool(shown.first and shown.last and shown.last - shown.first <= _HOURLY_UP_TO)
        groups = summarise_by(store, settings, "hour" if hourly else "day", selection)
        summaries = {datetime.fromisoformat(str(start)): summary for start, summary in groups.items()}
        step = timedelta(hours=1) if hourly else timedelta(days=1)
        return cls(filters, step, summaries, whole.replies - shown.replies)

    def left_out(self) -> Content:
        replies = link(counted(self.in_future, "reply"), self.filters.replies_url(order="newest"))
        note = footnote("The charts leave out ", replies, " with a date in the future.")
        return note if self.in_future else None

    def failures(self, family: Family) -> Markup:
        """A bar that other versions of the checks graded does not compare with the latest, and looks it."""
        gradings = {start: _check_versions(family, summary) for start, summary in self.summaries.items()}
        latest = {name: versions for grading in gradings.values() for name, versions in grading.items()}
        bars = []
        for start, summary in self.summaries.items():
            tally = summary.families[family]
            bar = Bar(
                start,
                tally.failed_share if tally.failed or not tally.is_lower_bound else None,
                tally.breakdown,
            )
            if any(len(versions | latest[name]) > 1 for name, versions in gradings[start].items()):
                bar = bar._replace(words=f"{bar.words}, graded differently", look="apart")
            bars.append(bar)
        note = "Hatched bars were graded by other versions or settings of the checks."
        return tag(
            "div",
            self.chart(f"{family} failures", bars, percent, None, family=family),
            footnote(note) if any(bar.look == "apart" for bar in bars) else None,
        )

    def against_budget(
        self,
        about: str,
        figure: Callable[[Summary], float | None],
        write: Write,
        budget: float | None,
        **leads_to: str,
    ) -> Markup:
        bars = []
        for start, summary in self.summaries.items():
            value = figure(summary)
            over = value is not None and budget is not None and value > budget
            words = f"{write(value)}{', over budget' * over}, {counted(summary.replies, 'reply')}"
            bars.append(Bar(start, value, words, "fail" if over else "plain"))
        return self.chart(about, bars, write, budget, **leads_to)

    def chart(
        self, about: str, bars: Sequence[Bar], write: Write, budget: float | None, **leads_to: str
    ) -> Markup:
        slots = self._slots()
        last, extent = max(slots), max(slots.values()) + 1
        first = min(slots) - min(slots.values()) * self.step
        bars = [bar for bar in bars if bar.start in slots]
        highest = max((bar.value or 0 for bar in bars), default=0)
        # A budget far above the bars would flatten them.
        budget = budget if budget and budget <= 3 * highest else None
        top = _round_above(max(budget or 0, highest))

        def column(bar: Bar) -> Markup:
            period = {"since": bar.start, "until": bar.start + self.step}
            # The first bar covers only the part of its day that lies in the page's period.
            if bar is bars[0]:
                del period["since"]
            within = {name: f"{moment:%Y-%m-%dT%H:%M}" for name, moment in period.items()}
            words = f"{self._when(bar.start)}: {bar.words}"
            return tag(
                f"a.{bar.look}",
                None if bar.value is None else tag("i", style=f"height: {bar.value / top:.1%}"),
                href=self.filters.replies_url(**within, **leads_to),
                style=f"left: {slots[bar.start] / extent:.3%}; width: {1 / extent:.3%}",
                aria_label=words,
                title=words,
            )

        limit = tag("div.budget", style=f"bottom: {budget / top:.1%}") if budget else None
        return tag(
            "figure.trend",
            tag("div.scale", tag("span", write(top)), tag("span", "0")),
            tag("div.plot", map(column, bars), limit),
            tag(
                "div.dates",
                (tag("span", words) for words in (self._when(first), limit and "┄ budget", self._when(last))),
            ),
            aria_label=about,
        )

    def _slots(self) -> dict[datetime, int]:
        """Each bar's place. A long gap is shortened, or one reply from years ago would hide all the rest."""
        gaps = (min((later - start) // self.step, _LONGEST_GAP) for start, later in pairwise(self.summaries))
        places = list(accumulate(gaps, initial=0))
        padding = max(_FEWEST_SLOTS - 1 - places[-1], 0)
        return {start: place + padding for start, place in zip(self.summaries, places, strict=True)}

    def _when(self, start: datetime) -> str:
        year = f", {start.year}" if start.year != datetime.now(UTC).year else ""
        return f"{start:%b} {start.day}{year}" + ("" if self.step.days else f", {start:%H:%M} UTC")


def _check_versions(family: Family, summary: Summary) -> dict[str, set[str]]:
    return {name: set(versions) for name in summary.checks_of(family) if (versions := summary.versions[name])}


def _round_above(highest: float) -> float:
    """A round number for the top of an axis."""
    unit = 10.0 ** floor(log10(highest or 0.01))
    return next(unit * times for times in (1, 1.5, 2, 3, 4, 6, 8, 10, 15) if unit * times >= highest)


def signal_tiles(store: Store, selection: Selection, trends: Trends) -> Content:
    """A tile for each signal that was raised."""
    periods = signal_trend(store, selection, "day" if trends.step.days else "hour")
    replies = sum(counts.replies for counts in periods.values())
    totals = {name: sum(counts.raised[name] for counts in periods.values()) for name in SIGNALS}

    def signal_tile(name: str) -> Markup:
        bars = [
            Bar(start, counts.share(name), f"{counts.raised[name]:,} of {counts.replies:,}")
            for start, counts in periods.items()
        ]
        note = link(f"{totals[name]:,} of {replies:,}", trends.filters.replies_url(signal=name))
        return tag(
            "section",
            tile(name, percent(totals[name] / replies), (note, " · ", SIGNALS[name])),
            trends.chart(name, bars, percent, None, signal=name),
            aria_label=name,
        )

    raised = [name for name in SIGNALS if totals[name]]
    title = section("Signals", "A signal is a hint that a reply may be bad. It is not a verdict.")
    return tag("div.compact.thirds", title, tiles(map(signal_tile, raised))) if raised else None
