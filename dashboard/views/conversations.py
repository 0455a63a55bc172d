"""Which conversations went worst, and one of them as a chat."""

from math import ceil

import streamlit as st
from markupsafe import Markup

from reportcard.config import Settings
from reportcard.model import Card
from reportcard.reports.cards import cards_of, masked
from reportcard.reports.conversations import conversation_keys, masked_together
from reportcard.reports.groups import TROUBLE, Group, group_replies
from reportcard.store.database import Store
from reportcard.text.formatting import counted, excerpt, seconds, shortened

from ..card import drawn_answer
from ..components import (
    Content,
    badge,
    card_url,
    empty_state,
    heading,
    link,
    logged,
    show,
    show_heading_with_reveal,
    table,
    tag,
    url,
)
from ..filters import choose_scope
from ..listing import PAGE_SIZE, page_in_address, pager
from ..page import Page
from ..ranking import first_of

_TURNS_A_PAGE = 50


def show_conversations(store: Store, settings: Settings) -> None:
    if key := st.query_params.get("of"):
        _show_chat(store, settings, key)
        return
    about = "Those with the most failed turns, repeats, corrections and hand-offs come first."
    if not (filters := choose_scope(store, settings, heading("Conversations", about))):
        return
    grouping = group_replies(store, settings, "session", filters.selection(settings), limit=PAGE_SIZE)
    if not (groups := [group for group in grouping.groups if group.key]):
        advice = "None of these replies has a session. Record session.id on spans, or session_id in a log."
        show(empty_state("No conversations", advice))
        return
    cards = cards_of(store, settings, [str(group.sample_key) for group in groups])
    openings = {card.reply.key: masked(card, settings).reply.question for card in cards}
    headings = [
        "Started (UTC)",
        "Conversation",
        ">Turns",
        ">Failed",
        *(f">{name}" for name in TROUBLE.values()),
    ]
    rows = (_row(group, openings.get(str(group.sample_key))) for group in groups)
    show(tag("div.cards", table(headings, rows)), first_of(grouping))


def _row(group: Group, opening: str | None) -> list[Content]:
    title = excerpt(opening, 110) or "(question not recorded)"
    counts = (group.summary.replies, group.failed, *group.signals.values())
    return [
        tag("span.whole.muted", f"{group.summary.first:%Y-%m-%d %H:%M}"),
        (
            link(title, url("conversations", of=group.sample_key)),
            tag("div.muted.small", shortened(group.label, 60)),
        ),
        *(f"{count:,}" if count else tag("span.muted", "0") for count in counts),
    ]


def _show_chat(store: Store, settings: Settings, key: str) -> None:
    keys, back = conversation_keys(store, key), link("All conversations", url("conversations"))
    if not keys:
        show(empty_state("There is no such conversation", back))
        return
    last = ceil(len(keys) / _TURNS_A_PAGE)
    page = page_in_address(last, keys.index(key) // _TURNS_A_PAGE + 1)
    before = (page - 1) * _TURNS_A_PAGE
    cards = list(cards_of(store, settings, keys[before : before + _TURNS_A_PAGE]))
    if not show_heading_with_reveal(heading("Conversation", (counted(len(keys), "turn"), " · ", back))):
        cards = masked_together(cards, settings)
    show(
        tag("div.chat", (_turn(number, card) for number, card in enumerate(cards, before + 1))),
        pager(page, last, lambda page: url("conversations", of=key, page=page)) if last > 1 else None,
    )


def _turn(number: int, card: Card) -> Markup:
    reply = card.reply
    when = f"{reply.timestamp:%Y-%m-%d %H:%M:%S} UTC" if reply.timestamp else None
    tools = ", ".join(call.name for call in reply.tool_calls)
    unsaid = "The request failed." if reply.error else "No answer was recorded."
    failures = (tag("p.small", tag("b", f"{name}: "), found.reason) for name, found in card.failures.items())
    return tag(
        "section",
        tag(
            "div.turn", tag("div.who", "User", tag("span", when)), logged(reply.question or "(not recorded)")
        ),
        tag(
            "div.turn.answer",
            tag("div.who", "Assistant", tag("span", seconds(reply.latency_s)), tools and f"· called {tools}"),
            drawn_answer(card) if reply.answer else tag("p.muted", unsaid),
        ),
        tag(
            "div.chips",
            (
                badge(status, f"{family} {status.replace('_', ' ')}")
                for family, status in card.families.items()
            ),
            (tag("span.chip", f"signal: {signal}") for signal in card.signals),
            link("Open the card", card_url(reply.key)),
        ),
        failures,
        aria_label=f"Turn {number}",
    )


PAGE = Page("Conversations", "conversations", 24, show_conversations, ("of",))
