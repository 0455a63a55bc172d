"""Finds replies: search and filters, like failures grouped, and export."""

from functools import partial
from io import StringIO
from math import ceil

import streamlit as st
from markupsafe import Markup

from reportcard.config import Settings
from reportcard.model import FAMILIES, STATUSES
from reportcard.reports.cards import EnabledChecks, masked, select_cards
from reportcard.reports.causes import commonest_causes
from reportcard.reports.records import card_row
from reportcard.signals import SIGNALS
from reportcard.store.database import Store
from reportcard.store.selection import PRODUCTION, Selection, count_replies
from reportcard.tables import write_csv
from reportcard.text.formatting import counted, shortened

from ..components import (
    choice,
    empty_state,
    heading,
    link,
    search_box,
    show,
    show_heading_with_reveal,
    stack,
    switch,
    tag,
)
from ..filters import ORDERS, PERIODS, Filters, no_replies, period_words, show_filter_bar
from ..listing import PAGE_SIZE, card_table, cause_table, page_in_address, pager
from ..page import Page

# Streamlit gives up on a download that takes three minutes to make.
_ROWS_A_FILE = 25_000

_MOST_CAUSES = 30
_WITHOUT_A_CONTROL = ("until", "cause", "errored", "gaps", "run", "origin")


def offer_export(store: Store, settings: Settings, selection: Selection, total: int, reveal: bool) -> None:
    def offer(label: str, file_name: str, offset: int) -> None:
        def content() -> bytes:
            cards = select_cards(store, settings, selection, "oldest", _ROWS_A_FILE, offset)
            text = StringIO(newline="")
            write_csv(text, (card_row(card if reveal else masked(card, settings)) for card in cards))
            # Without the byte order mark, Excel misreads UTF-8.
            return text.getvalue().encode("utf-8-sig")

        st.download_button(label, content, file_name, "text/csv", on_click="ignore")

    if total <= _ROWS_A_FILE:
        offer("Export CSV", "replies.csv", 0)
        return
    with st.popover("Export CSV"):
        for part, offset in enumerate(range(0, total, _ROWS_A_FILE), 1):
            offer(
                f"Rows {offset + 1:,} to {min(offset + _ROWS_A_FILE, total):,}", f"replies-{part}.csv", offset
            )


def show_replies(store: Store, settings: Settings) -> None:
    reveal = show_heading_with_reveal(heading("Replies"))
    _show_controls(store, settings)
    filters = Filters.in_address()
    selection, order = filters.selection(settings), filters.values.get("order", "newest")
    with store.transaction() as db:
        total = count_replies(db, selection)
    if not total:
        nothing_matches = empty_state("No replies match", link("Clear the filters", "/replies"))
        show(stack(_chips(filters), no_replies() if selection == PRODUCTION else nothing_matches))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        show(tag("div.chips", tag("h2", counted(total, "reply")), _chips(filters)))
        view = switch("View", "view", {"list": "List", "causes": "Group similar failures"}, "list")
        with st.container(key="export", width="content"):
            offer_export(store, settings, selection, total, reveal)
    if view == "causes":
        causes = commonest_causes(store, settings, selection, _MOST_CAUSES)
        grouped = cause_table(causes, partial(filters.replies_url, view=None))
        show(grouped if causes else empty_state("None of these replies failed", "There is nothing to group."))
        return
    last = ceil(total / PAGE_SIZE)
    page = page_in_address(last)
    cards = select_cards(store, settings, selection, order, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    check = filters.values.get("check") or filters.values.get("cause", "").partition(":")[0]
    show(
        card_table((card if reveal else masked(card, settings) for card in cards), check),
        pager(page, last, lambda page: filters.replies_url(page=page)),
    )


def _show_controls(store: Store, settings: Settings) -> None:
    show_filter_bar(store, settings)
    search, period, order = st.columns([4, 1, 1])
    with search:
        search_box("Search", "search", "Words in the question or answer, an id or a key")
    with period:
        choice("Time", "since", ["today", *PERIODS], wording=period_words)
    with order:
        choice(
            "Order",
            "order",
            ORDERS,
            default="newest",
            wording=lambda order: f"{ORDERS.get(order, order).capitalize()} first",
        )
    options = {
        "family": FAMILIES,
        "check": EnabledChecks.of(settings).family_of,
        "status": STATUSES,
        "signal": SIGNALS,
    }
    # A family or a check with no status means its failures.
    implied = {"status": "fail"} if st.query_params.get("family") or st.query_params.get("check") else {}
    for column, (name, known) in zip(st.columns(len(options)), options.items(), strict=True):
        with column:
            choice(name.capitalize(), name, known, default=implied.get(name))


def _chips(filters: Filters) -> list[Markup]:
    return [
        tag(
            "a.chip",
            f"{name}: {shortened(value, 70)} ✕",
            href=filters.replies_url(**{name: None}),
            title="Remove",
        )
        for name in _WITHOUT_A_CONTROL
        if (value := filters.values.get(name))
    ]


PAGE = Page("Replies", "replies", 20, show_replies, ("view",))
