"""Recognises data that was found in one text when it turns up in another, with nothing there to mark it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Generic, TypeVar

from reportcard.privacy.entity import WORD, Entity, Kind, words
from reportcard.privacy.lexicon import lexicon
from reportcard.privacy.names import surname_of
from reportcard.privacy.numbers import compact
from reportcard.privacy.plain import PlainText

_Origin = TypeVar("_Origin")

_NUMBER = re.compile(r"\+?\(?\d(?:[ ().-]{0,2}\d){4,24}")
_NUMERIC: tuple[Kind, ...] = ("card number", "phone number", "account number", "identity number")
_NAME_PART = re.compile(r"[^\W\d_]{2,}")
_NOT_A_NAME = frozenset(("mr", "mrs", "ms", "dr", "van", "von", "der", "den", "del", "de", "da", "di", "la"))
_MOST_WORDS = 40


class KnownEntities(Generic[_Origin]):
    """Each datum is learned with a note of its origin, which `find` gives back."""

    def __init__(self) -> None:
        self._phrases: dict[str, list[_Origin]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        """By its first word, how many words a phrase has."""
        self._numbers: dict[str, list[_Origin]] = defaultdict(list)

    def learn(self, found: Entity, text: str, origin: _Origin) -> None:
        if found.kind in _NUMERIC:
            self._numbers[found.value].append(origin)
        for phrase in _spellings(found, PlainText(text[found.start : found.end]).text):
            parts = phrase.split()[:_MOST_WORDS]
            self._phrases[" ".join(parts)].append(origin)
            self._lengths[parts[0]].add(len(parts))

    def find(self, text: str) -> Iterator[tuple[int, int, list[_Origin]]]:
        """The start and end of each repetition, whole or in part, with the origins of what it repeats."""
        plain = PlainText(text)
        for start, end, origins in (*self._find_numbers(plain.text), *self._find_phrases(plain.text)):
            yield plain.as_written(start), plain.as_written(end), origins

    def _find_numbers(self, text: str) -> Iterator[tuple[int, int, list[_Origin]]]:
        for number in _NUMBER.finditer(text) if self._numbers else ():
            if origins := self._numbers.get(compact(number[0])):
                yield number.start() + (number[0][0] == "(" and ")" not in number[0]), number.end(), origins

    def _find_phrases(self, text: str) -> Iterator[tuple[int, int, list[_Origin]]]:
        tokens = list(WORD.finditer(text)) if self._phrases else []
        lowered = [token[0].lower() for token in tokens]
        for place, word in enumerate(lowered):
            for length in sorted(self._lengths[word], reverse=True) if word in self._lengths else ():
                origins = self._phrases.get(" ".join(lowered[place : place + length]))
                if (
                    origins
                    and place + length <= len(tokens)
                    and (length > 1 or not _is_plain(tokens[place][0]))
                ):
                    yield tokens[place].start(), tokens[place + length - 1].end(), origins
                    break


def _spellings(found: Entity, written: str) -> set[str]:
    phrases = {words(written)}
    if found.kind == "name":
        parts = [*_NAME_PART.findall(written), "" if written.isascii() else surname_of(written)]
        phrases |= {words(part) for part in parts}
        return {phrase for phrase in phrases if len(phrase) > 1} - _NOT_A_NAME
    if found.kind == "street address":
        phrases.add(found.value)
    elif found.kind == "e-mail address":
        # A mailbox often spells its owner's name.
        parts = WORD.findall(found.value.partition("@")[0])
        if len(parts) == 2 and all(part.isalpha() and part not in lexicon().ordinary for part in parts):
            phrases.add(" ".join(parts))
    return {phrase for phrase in phrases if len(phrase) > 3}


def _is_plain(word: str) -> bool:
    """A customer called Will Long does not make "will" and "long" personal."""
    return word.islower() and (len(word) < 4 or word in lexicon().ordinary)
