"""Finds any of many phrases in a text, whatever their case, accents or endings, in one pass."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from reportcard.text.terms import FUNCTION_STEMS, spans, stems

_EXCLUDING = frozenset(stems("non not outside except excluding t"))
_BETWEEN = frozenset(stems("a an the on in of for to"))


class PhraseMatch(NamedTuple):
    name: str
    start: int
    end: int
    excluded: bool
    """As in "outside the EU" or "not on sale"."""


class Phrases:
    def __init__(self, named_phrases: Iterable[tuple[str, str]]) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], str, str | None]]] = defaultdict(list)
        for name, phrase in dict.fromkeys(named_phrases):
            if words := stems(phrase):
                # The country "US" is not the pronoun.
                exactly = phrase if phrase.isupper() and FUNCTION_STEMS.issuperset(words) else None
                self._by_first_word[words[0]].append((words, name, exactly))

    def find(self, text: str) -> list[PhraseMatch]:
        words = stems(text)
        found = [
            (first, first + len(phrase) - 1, name, exactly)
            for first, word in enumerate(words)
            if word in self._by_first_word
            for phrase, name, exactly in self._by_first_word[word]
            if words[first : first + len(phrase)] == phrase
        ]
        places = spans(text) if found else []
        return [
            PhraseMatch(
                name, places[first][0], places[last][1], _is_excluded(words[max(0, first - 3) : first])
            )
            for first, last, name, exactly in found
            if exactly in (None, text[places[first][0] : places[last][1]])
        ]


def _is_excluded(before: list[str]) -> bool:
    return next((word for word in reversed(before) if word not in _BETWEEN), None) in _EXCLUDING
