"""All the personal data in one text."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import cast

from reportcard.model.mentions import NOBODY, Mentions
from reportcard.privacy.addresses import find_addresses, find_birth_dates
from reportcard.privacy.emails import find_emails
from reportcard.privacy.entity import Entity, Kind, without_overlaps, words
from reportcard.privacy.fields import find_fields, value_of
from reportcard.privacy.names import find_names
from reportcard.privacy.numbers import compact, find_numbers
from reportcard.privacy.plain import PlainText
from reportcard.privacy.secrets import find_secrets
from reportcard.text.caching import cached_if_short

_DIGIT = re.compile(r"\d")


@cached_if_short
def find(text: str) -> tuple[Entity, ...]:
    """In reading order, without overlaps."""
    plain = PlainText(text)
    found = [*find_secrets(plain), *find_emails(plain.latin), *find_fields(plain.text)]
    if _DIGIT.search(plain.text):
        found += [*find_numbers(plain), *find_birth_dates(plain.text), *find_addresses(plain)]
    return tuple(map(plain.placed, without_overlaps([*found, *find_names(plain)])))


def find_with(mentions: Mentions | None, text: str) -> Sequence[Entity]:
    """What the rules find, joined with what the model found in this text, and less what it ruled out."""
    marked = mentions.of(text) if mentions else ()
    if not marked:
        return find(text)
    found = {(one.start, one.end): one for one in find(text)}
    for kind, start, end, party in marked:
        if kind == NOBODY:
            found.pop((start, end), None)
        elif (start, end) in found:
            found[start, end] = found[start, end]._replace(party=party)
        else:
            value = value_of(cast(Kind, kind), PlainText(text[start:end]).text)
            found[start, end] = Entity(cast(Kind, kind), start, end, value, party)
    return without_overlaps(found.values())


class PublicContacts:
    """The business's public contacts, in any spelling. An entry such as "@shop.com" allows a whole domain."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._values: set[str] = set()
        for entry in entries:
            self._values |= {entry.lower(), words(entry), compact(entry), *(one.value for one in find(entry))}

    def __contains__(self, found: Entity) -> bool:
        _, at, domain = found.value.rpartition("@")
        return found.value in self._values or (bool(at) and at + domain in self._values)


allowed = lru_cache(maxsize=16)(PublicContacts)
