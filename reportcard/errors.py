"""Failures that a user can act on. Each message says what happened, where, and what to do next."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


class ReportcardError(Exception):
    """The work could not be finished."""

    exit_code = 3


class InputError(ReportcardError):
    """A file, a setting or an argument is wrong."""

    exit_code = 2


@dataclass(frozen=True)
class BadRow:
    """A part of a file that could not be read. Readers yield it and go on."""

    file: str
    place: str
    """Such as "line 7" or "sheet Log, row 3"; empty when the whole file is at fault."""
    cause: str

    def __str__(self) -> str:
        return f"{self.file}, {self.place}: {self.cause}" if self.place else f"{self.file}: {self.cause}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest known word, or all of them when none is near."""
    known = sorted(known)
    if nearest := get_close_matches(word, known, n=1):
        return f'Did you mean "{nearest[0]}"?'
    return f"Choose from: {', '.join(known)}."
