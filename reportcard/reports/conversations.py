"""The turns of one conversation."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from reportcard.config import Settings
from reportcard.model import Card, Message, Reply
from reportcard.model.mentions import Mentions
from reportcard.privacy import Masker
from reportcard.reports.cards import masked
from reportcard.store.database import Store
from reportcard.store.signals import session_keys


class ConversationPlace(NamedTuple):
    """A reply's place in its conversation, counting from 1, and the keys of its neighbours."""

    number: int
    of: int
    previous: str | None
    next: str | None


def conversation_keys(store: Store, key: str) -> list[str]:
    """The replies of this reply's session, in order. Without a session, it is alone."""
    with store.transaction() as db:
        return session_keys(db, key)


def turn_of(store: Store, key: str) -> ConversationPlace:
    keys = conversation_keys(store, key) or [key]
    place = keys.index(key)
    return ConversationPlace(
        place + 1, len(keys), keys[place - 1] if place else None, next(iter(keys[place + 1 :]), None)
    )


def messages_of(replies: Iterable[Reply]) -> list[Message]:
    return [
        Message(role=role, content=text)
        for reply in replies
        for role, text in (("user", reply.question), ("assistant", reply.answer))
        if text
    ]


def masked_together(cards: list[Card], settings: Settings) -> list[Card]:
    """A name that one turn gives away is hidden in the others too."""
    said = messages_of(card.reply for card in cards)
    calls = tuple(call for card in cards for call in card.reply.tool_calls)
    mentions = Mentions.of_several(card.reply.mentions for card in cards)
    hide = Masker(Reply(history=tuple(said), tool_calls=calls, mentions=mentions), settings).text

    def hidden(card: Card) -> Card:
        texts = {name: (text := getattr(card.reply, name)) and hide(text) for name in ("question", "answer")}
        checks = card.checks | {
            name: replace(found, reason=hide(found.reason)) for name, found in card.failures.items()
        }
        return replace(card, reply=card.reply.model_copy(update=texts), checks=checks)

    return [hidden(masked(card, settings)) for card in cards]
