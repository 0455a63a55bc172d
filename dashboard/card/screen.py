"""The page that `?reply=` opens."""

import streamlit as st
from markupsafe import Markup

from reportcard.config import Settings
from reportcard.model import Card
from reportcard.privacy import Masker
from reportcard.reports.cards import cards_of, masked
from reportcard.reports.conversations import ConversationPlace, turn_of
from reportcard.reports.traces import steps_of
from reportcard.store.database import Store
from reportcard.store.feedback import load_feedback
from reportcard.store.selection import keys_named
from reportcard.text.formatting import shortened

from ..components import (
    Content,
    card_url,
    empty_state,
    heading,
    is_revealed,
    link,
    list_url,
    logged,
    section,
    show,
    show_heading_with_reveal,
    stack,
    table,
    tag,
    url,
)
from ..listing import PAGE_SIZE, card_table
from .conversation import conversation
from .findings import show_findings, verdicts
from .trace import show_trace, usage

_LOOK_AGAIN_S = 2


def show_reply(store: Store, settings: Settings, name: str) -> None:
    matches, cards = _look_up(store, settings, name)
    if not cards or (matches == 1 and _awaits_scoring(cards[0])):
        _redraw_on_change(store, settings, name, cards)
    if not cards:
        advice = (
            "If it is on its way, it will appear here. ",
            link("Search the replies", url("replies", search=name)),
            ".",
        )
        show(empty_state(f'No reply has the id, key or trace id "{shortened(name, 80)}"', advice))
    elif len(cards) > 1:
        which = "Choose one." if matches == len(cards) else f"These are the latest {len(cards)}."
        reveal = show_heading_with_reveal(
            heading(f'{matches:,} replies are named "{shortened(name, 80)}"', which)
        )
        show(card_table(card if reveal else masked(card, settings) for card in cards))
    else:
        _show_card(store, settings, cards[0])


def _look_up(store: Store, settings: Settings, name: str) -> tuple[int, list[Card]]:
    """How many replies have this name, and the cards of the latest."""
    with store.transaction() as db:
        keys = keys_named(db, name)
    return len(keys), list(cards_of(store, settings, keys[-PAGE_SIZE:]))


def _awaits_scoring(card: Card) -> bool:
    return any(found.awaiting == "model" or not found.fingerprint for found in card.checks.values())


@st.fragment(run_every=_LOOK_AGAIN_S)
def _redraw_on_change(store: Store, settings: Settings, name: str, drawn: list[Card]) -> None:
    if _look_up(store, settings, name)[1] != drawn:
        st.rerun()


def _show_card(store: Store, settings: Settings, raw: Card) -> None:
    card = raw if is_revealed() else masked(raw, settings)
    show(tag("p.small", link("← Back to the list", list_url())))
    reveal = show_heading_with_reveal(_heading(card, turn_of(store, raw.reply.key)))
    masker = None if reveal else Masker(raw.reply, settings)
    show(stack(verdicts(card), conversation(card), _feedback(store, raw.reply.key, masker)))
    show_findings(store, card)
    show(usage(card))
    show_trace(steps_of(store, raw.reply), masker)


def _feedback(store: Store, key: str, masker: Masker | None) -> Content:
    with store.transaction() as db:
        given = load_feedback(db, [key])
    rows = [
        (
            one.signal,
            *(logged(masker.text(text) if masker else text) for text in (one.correct or "", one.note or "")),
        )
        for one in given
    ]
    return (
        tag("div", section("Feedback"), table(["Signal", "What is correct", "Note"], rows)) if rows else None
    )


def _heading(card: Card, turn: ConversationPlace) -> Markup:
    reply = card.reply
    facts = [
        f"{reply.timestamp:%Y-%m-%d %H:%M:%S} UTC" if reply.timestamp else None,
        reply.service,
        reply.environment,
        reply.model,
        reply.version and f"version {reply.version}",
        f"{reply.origin} traffic" if reply.origin != "production" else None,
        reply.language and f"language {reply.language}",
        *(f"{name}={value}" for name, value in reply.tags.items()),
        *(link(f"signal: {signal}", url("replies", signal=signal)) for signal in card.signals),
        turn.previous and link("← Previous turn", card_url(turn.previous)),
        link(f"turn {turn.number} of {turn.of}", url("conversations", of=reply.key))
        if reply.session_id
        else None,
        turn.next and link("Next turn →", card_url(turn.next)),
    ]
    return heading(f"Reply {shortened(reply.id or reply.key, 60)}", Markup(" · ").join(filter(None, facts)))
