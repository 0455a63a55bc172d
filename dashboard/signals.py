"""What customers and agents made of the replies, over time."""

from markupsafe import Markup

from reportcard.reports.signals import signal_trend
from reportcard.signals import SIGNALS
from reportcard.store.database import Store
from reportcard.store.selection import Selection
from reportcard.text.figures import percent

from .kit import Content, link, section, tag, tile, tiles
from .trends import Bar, Trends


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
    title = section("Signals", "Reasons to look at a reply. They are not verdicts.")
    return tag("div.compact.thirds", title, tiles(map(signal_tile, raised))) if raised else None
