"""Words reduced to what they share with their other spellings: no case, no accents, no ending."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from Stemmer import Stemmer

from reportcard.text.caching import cached_if_short

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""Japanese and Chinese put no space between words, so each character stands for one."""

_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+|\d+")
_FUNCTION_WORDS = """
    a about after all also am an and any are aren as at be been before being both but by can cannot could
    couldn d did didn do does doesn don each for from get got had has hasn have haven he her here hers him
    his how i if in into is isn it its just ll m may me might much must my no nor not of on or our ours
    please re s she should so some such t than that the their them then there these they this those to too
    us ve very was wasn we were what when where which while who whom whose why will with would you your yours
"""


class Term(NamedTuple):
    stem: str
    start: int
    end: int


def folded(text: str) -> str:
    """The text without case or accents. Its length can differ."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(Stemmer("english").stemWord(folded(word[:40])))


FUNCTION_STEMS = frozenset(map(stem, _FUNCTION_WORDS.split()))


def terms(text: str) -> list[Term]:
    return [Term(stem(word[0]), *word.span()) for word in _WORD.finditer(text)]


def spans(text: str) -> list[tuple[int, int]]:
    """Where each of `stems(text)` stands."""
    return [word.span() for word in _WORD.finditer(text)]


def stems(text: str) -> list[str]:
    return list(_stems(text))


@cached_if_short
def _stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, _WORD.findall(text)))


def content_stems(text: str) -> set[str]:
    """The stems that say what a text is about."""
    return set(_stems(text)) - FUNCTION_STEMS
