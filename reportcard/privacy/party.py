"""Whose a repeated datum seems to be, from what the model read in the answer and in the source."""

from math import inf, log
from typing import Literal

from reportcard.model.mentions import Party
from reportcard.privacy import wording
from reportcard.privacy.entity import Entity, words
from reportcard.privacy.sources import SourceEntity, Sources

Seems = Literal["private", "public", "the user's", "unclear"]

_PRIVATE_FROM = 1.5
"""In log odds. Each reason for doubt adds one."""
_ARTICLE_LENGTH = 1500


def party_of(found: Entity, written: str, held: SourceEntity, sources: Sources) -> Seems | None:
    """None if the model read neither text. It reads only so much of a long source."""
    here, there = found.party or held.found.party, held.found.party or found.party
    if not (here and there):
        return None
    odds = _odds_of_private(here, there, held, sources) - _doubts(found, written, held, sources)
    if odds > _PRIVATE_FROM:
        return "private"
    # A source knows better who is staff, but the key of a field says less than the answer's sentence does.
    if (here.public + 2 * there.public) / 3 > 0.5 and (held.is_in_prose or here.other < 0.8):
        return "public"
    if (here.reader + there.reader) / 2 > 0.5 and not sources.is_not_the_users(held):
        return "the user's"
    # Most names in documents are authors, staff and public figures.
    return "public" if found.kind == "name" and held.is_in_prose and odds < 0 else "unclear"


def is_a_full_name(written: str) -> bool:
    """The model sometimes takes two ordinary words for one, as in "Boil tamarind"."""
    return " " in words(written) and not written.split()[-1].islower()


def _odds_of_private(here: Party, there: Party, held: SourceEntity, sources: Sources) -> float:
    """A source calls any customer "the reader", which is wrong once the user is known by another name."""
    misread = 0.0 if sources.is_own(held) else 1.0 if sources.is_not_the_users(held) else 0.5
    return 1.25 * _log_odds(here.other) + 0.75 * _log_odds(there.other + misread * there.reader)


def _doubts(found: Entity, written: str, held: SourceEntity, sources: Sources) -> float:
    source, value, is_a_name = held.source, held.found.value, found.kind == "name"
    # The user's own record can still name someone else, but never someone whom they named themselves.
    if sources.is_the_user(value) or sources.customer.named(value) if is_a_name else sources.is_own(held):
        return inf
    is_plain = held.is_in_prose and wording.tells_of_a_customer(held.found, source.text, source.title)
    # The news tells of people's troubles too, but at far greater length than a ticket or a note does.
    is_an_article = len(source.text) > _ARTICLE_LENGTH and not (source.call or source.record)
    # A name of one word may be a pet's or a town's.
    if not is_plain and (is_an_article or (is_a_name and " " not in value)):
        return inf
    # A record's fields rightly name relatives, guests and colleagues too.
    is_a_field = sources.holder_of(held).owner == "unknown" and held.is_under_a_known_key
    return (is_a_field or sources.is_own(held)) + (not (is_a_name and is_a_full_name(written))) - is_plain


def _log_odds(chance: float) -> float:
    """Bounded, so that neither reading settles it alone."""
    return log((chance + 0.02) / (1.04 - chance))
