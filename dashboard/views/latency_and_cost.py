"""Why the slowest replies are slow, and the most expensive ones expensive."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.privacy import Masker
from reportcard.reports.tails import TAIL_SHARE, Contrast, TailReport, explain_tail
from reportcard.store.database import Store
from reportcard.store.selection import Order
from reportcard.store.tails import Measure
from reportcard.text.formatting import dollars, percent, seconds, shortened

from ..components import (
    Content,
    empty_state,
    footnote,
    heading,
    link,
    meter,
    section,
    show,
    table,
    tag,
    tile,
    tiles,
)
from ..filters import ORDERS, Filters, choose_scope
from ..page import Page

_MOST_ROWS = 6


class _Side(NamedTuple):
    order: Order
    measure: Measure
    write: Callable[[float], str]
    of_what: str
    when_unknown: str


_SIDES = (
    _Side("slowest", "latency_s", seconds, "waiting", "Send spans, or log latency_s."),
    _Side("dearest", "cost_usd", dollars, "spending", "A cost needs tokens, a price and a scored reply."),
)


def show_tails(store: Store, settings: Settings) -> None:
    filters = choose_scope(
        store, settings, heading("Latency and cost", "How the worst replies differ from the rest.")
    )
    if filters is None:
        return
    selection, masker = filters.selection(settings), Masker(Reply(), settings)
    halves = (
        tag(
            "section.stack",
            _explanation(side, explain_tail(store, selection, side.measure), filters, masker),
            aria_label=ORDERS[side.order],
        )
        for side in _SIDES
    )
    show(tag("div.halves", halves))


def _explanation(
    side: _Side, report: TailReport | None, filters: Filters, masker: Masker
) -> Iterator[Content]:
    title = f"The {ORDERS[side.order]} {percent(TAIL_SHARE)}"
    if report is None:
        yield empty_state(
            f"{title}: too few replies to compare", f"Choose a longer period. {side.when_unknown}"
        )
        return
    tail, rest = report.tail, report.rest
    extent = (
        f"{tail.replies:,} of {tail.replies + rest.replies:,} replies, from {side.write(tail.least)} up. "
    )
    yield section(
        title, (extent, link(f"See the {ORDERS[side.order]}", filters.replies_url(order=side.order)))
    )
    whole = tail.total + rest.total
    yield tiles(
        tile("Median", side.write(tail.median), f"against {side.write(rest.median)} for the rest"),
        tile(
            f"Share of all {side.of_what}",
            percent(tail.total / whole if whole else None),
            f"from {percent(tail.replies / (tail.replies + rest.replies))} of the replies",
        ),
    )

    def contrasts(
        about: str, rows: Sequence[Contrast], write: Callable[[float], str], bars: bool = True
    ) -> Markup:
        most = max(1 if write is percent else row.tail for row in rows) or 1
        lines = (
            (
                shortened(masker.text(row.name), 80),
                meter(row.tail / most) if bars else None,
                tag("b", write(row.tail)),
                write(row.rest),
            )
            for row in rows[:_MOST_ROWS]
        )
        return tag(
            "div.contrasts", table([about, "", f">{ORDERS[side.order].capitalize()}", ">The rest"], lines)
        )

    if report.traits:
        yield contrasts("How they differ", report.traits, percent)
    else:
        yield tag("p", "They do not differ significantly in model, version, tool or size.")
    if report.steps:
        yield contrasts("Where the time goes, on average", report.steps, seconds)
    yield contrasts("The median reply", report.sizes, "{:,}".format, bars=False)
    yield footnote(
        f"The tables compare {len(tail.sample):,} of them with {len(rest.sample):,} of the rest.",
    )


PAGE = Page("Latency and cost", "slow-and-dear", 30, show_tails)
