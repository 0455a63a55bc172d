"""Finds a judge's quote in a text. Spacing, case, emphasis and typography may differ; no word may."""

import re
from functools import cached_property

_PIECE = re.compile(r"(\s+)|(•+)|([*`\\])|.", re.DOTALL)
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
_WRAPPING = " \"'…."
_MEANINGFUL = re.compile(r"\w.*\w|•", re.DOTALL)
_MOST_TRIES = 100


class Searchable:
    def __init__(self, text: str) -> None:
        self.text = text

    def find(self, quote: str) -> tuple[int, int] | None:
        """The offsets of the first place where the quote stands as whole words."""
        wanted = _folded(quote)[0].strip(_WRAPPING)
        if not _MEANINGFUL.search(wanted):
            return None
        folded, places = self._index
        start = -1
        for _ in range(_MOST_TRIES):
            if (start := folded.find(wanted, start + 1)) < 0:
                break
            end = start + len(wanted)
            if not _splits_a_word(folded, start) and not _splits_a_word(folded, end):
                return places[start][0], places[end - 1][1]
        return None

    @cached_property
    def _index(self) -> tuple[str, list[tuple[int, int]]]:
        return _folded(self.text)


def _folded(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text in its plainest form, and where each of its characters came from."""
    characters: list[str] = []
    places: list[tuple[int, int]] = []
    for piece in _PIECE.finditer(text):
        space, hidden, emphasis = piece.groups()
        if emphasis or (space and characters[-1:] == [" "]):
            continue
        plain = " " if space else "•" if hidden else piece[0].translate(_PLAIN).casefold()
        characters += plain
        places += [piece.span()] * len(plain)
    return "".join(characters), places


def _splits_a_word(text: str, place: int) -> bool:
    """Scripts without letter case often have no spaces either, so only cased letters and digits count."""
    around = text[max(place - 1, 0) : place + 1]
    return len(around) == 2 and all(character.isdigit() or character.islower() for character in around)
