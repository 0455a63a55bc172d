"""A piece of personal data, and where it stands."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from reportcard.model.mentions import Party

Kind = Literal[
    "secret",
    "card number",
    "e-mail address",
    "identity number",
    "account number",
    "phone number",
    "IP address",
    "date of birth",
    "street address",
    "name",
    "private detail",
    "reference",
]
"""A "reference" is an order number, an amount or a time, even if it looks like a phone or a card.

A "private detail", such as a balance, is known only by the record that it stands in.
"""

NEVER_SHOWN: tuple[Kind, ...] = ("card number", "secret")
"""Not even to their owner."""

UNSPACED = "\u0e00-\u0e7f\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
"""Thai, Japanese, Chinese and Korean letters. A name in them touches its neighbours, so each is a word."""

WORD = re.compile(f"[^\\W_{UNSPACED}]+|[{UNSPACED}]")


class Entity(NamedTuple):
    kind: Kind
    start: int
    end: int
    value: str
    """The same for every spelling of one datum."""
    party: Party | None = None
    """Whose it seems to be, once the model has read it."""


def words(text: str) -> str:
    """A text without its case, punctuation and spacing."""
    return " ".join(WORD.findall(text)).lower()


def lead_up(text: str, place: int, length: int = 60) -> str:
    """What stands just before a place, where a text says what kind of thing follows."""
    return text[max(0, place - length) : place]


def without_overlaps(candidates: Iterable[Entity]) -> list[Entity]:
    """In reading order. Those that overlap merge into the earliest, the longest or the first given."""
    kept: list[Entity] = []
    for found in sorted(candidates, key=lambda found: (found.start, -found.end)):
        if not kept or found.start >= kept[-1].end:
            kept.append(found)
        elif found.end > kept[-1].end:
            kept[-1] = kept[-1]._replace(end=found.end)
    return kept
