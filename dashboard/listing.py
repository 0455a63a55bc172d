"""Many replies, or many causes of failure, as a table whose rows lead on."""

from collections.abc import Callable, Iterable, Sequence

import streamlit as st
from markupsafe import Markup

from reportcard.model import FAMILIES, Card
from reportcard.reports.causes import Cause
from reportcard.text.formatting import dollars, excerpt, seconds, shortened

from .components import Content, badge, card_url, link, meter, table, tag

PAGE_SIZE = 25


def card_table(cards: Iterable[Card], check: str | None = None) -> Markup:
    """Each row gives one reason: that of `check`, else of its first failure."""
    headings = ["When (UTC)", "Question", *(family.capitalize() for family in FAMILIES), ">Latency", ">Cost"]
    return tag("div.cards", table(headings, (_card_row(card, check) for card in cards)))


def cause_table(causes: Sequence[Cause], address: Callable[..., str]) -> Markup:
    """`address` gives the list of replies with further filters."""
    most = max((cause.replies for cause in causes), default=1)
    rows = (
        (
            tag("b.whole", cause.check),
            _cause_cell(cause, address),
            meter(cause.replies / most),
            link(f"{cause.replies:,}", address(cause=cause.key)),
        )
        for cause in causes
    )
    return table(["Check", "Examples", "", ">Replies"], rows)


def _cause_cell(cause: Cause, address: Callable[..., str]) -> Content:
    examples = [
        tag("p", link(one.reason, card_url(one.key)), " ", tag("span.muted.small", one.question))
        for one in cause.examples
    ]
    shared = Markup(" and ").join(
        link(str(one), address(cause=cause.key, **{one.by: one.key})) for one in cause.shared
    )
    return examples or cause.reason, tag("p.small", tag("b", "Of these, ", shared, ".")) if shared else None


def page_in_address(last: int, default: int = 1) -> int:
    asked = st.query_params.get("page", "")
    return min(max(int(asked[:9]), 1), last) if asked.isdecimal() else default


def pager(page: int, last: int, address: Callable[[int], str]) -> Markup:
    return tag(
        "nav.pager",
        link("← Previous", address(page - 1)) if page > 1 else None,
        tag("span.muted", f"Page {page:,} of {last:,}"),
        link("Next →", address(page + 1)) if page < last else None,
        aria_label="Pages",
    )


def _card_row(card: Card, check: str | None) -> list[Content]:
    reply = card.reply
    question = excerpt(reply.question, 110) or "(question not recorded)"
    return [
        tag("span.whole.muted", f"{reply.timestamp:%Y-%m-%d %H:%M}" if reply.timestamp else "–"),
        (link(question, card_url(reply.key)), _reason(card, check)),
        *(badge(status) for status in card.families.values()),
        seconds(reply.latency_s),
        dollars(card.cost_usd),
    ]


def _reason(card: Card, check: str | None) -> Content:
    name = check if check in card.checks else next(iter(card.failures), None)
    if name is None:
        return None
    others = ", ".join(other for other in card.failures if other != name)
    reason = shortened(card.checks[name].reason, 160)
    return tag("div.muted.small", tag("b", f"{name}: "), reason, others and f" Also failed: {others}.")
