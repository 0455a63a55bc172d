"""Finds any of many phrases in a text, whatever their case, accents or endings, in one pass."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reportcard.text.terms import FUNCTION_STEMS, stems, terms

_EXCLUDING = frozenset(stems("non not outside except excluding t"))
_BETWEEN = frozenset(stems("a an the on in of for to"))


class Mention(NamedTuple):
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

    def find(self, text: str) -> list[Mention]:
        words = stems(text)
        return [] if self._by_first_word.keys().isdisjoint(words) else list(self._mentions(text, words))

    def _mentions(self, text: str, words: list[str]) -> Iterator[Mention]:
        places = terms(text)
        for first, word in enumerate(words):
            for phrase, name, exactly in self._by_first_word.get(word, ()):
                if words[first : first + len(phrase)] != phrase:
                    continue
                start, end = places[first].start, places[first + len(phrase) - 1].end
                if exactly in (None, text[start:end]):
                    before = [other for other in words[max(0, first - 3) : first] if other not in _BETWEEN]
                    yield Mention(name, start, end, bool(before) and before[-1] in _EXCLUDING)
