"""Several checks read the same answer, and many replies share a prompt or a help article."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

Reading = TypeVar("Reading")

_LONGEST = 8_000
_TEXTS = 4096


def cached_if_short(read: Callable[[str], Reading]) -> Callable[[str], Reading]:
    """Remember the readings of recent texts, in bounded memory. A reading must be immutable."""
    cached = lru_cache(maxsize=_TEXTS)(read)
    return wraps(read)(lambda text: cached(text) if len(text) <= _LONGEST else read(text))
