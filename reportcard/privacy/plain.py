"""A text as the finders read it: without JSON's escapes, and with full-width digits and letters in ASCII."""

import re
from bisect import bisect_left
from functools import cached_property

from reportcard.privacy.entity import UNSPACED, Entity

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}
_ESCAPE = re.compile(r"(?<!\\)\\++(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|[nrt])")
_UNSPACED = re.compile(f"[{UNSPACED}]")


class PlainText:
    def __init__(self, written: str) -> None:
        self._escapes: list[int] = []
        self._dropped = [0]
        text = _ESCAPE.sub(self._unescaped, written) if "\\" in written else written
        self.text = text if text.isascii() else text.translate(_NARROW)

    @cached_property
    def latin(self) -> str:
        """With a bar for each letter of a script that has no spaces, so that `\\b` works beside them."""
        return self.text if self.text.isascii() else _UNSPACED.sub("¦", self.text)

    def as_written(self, place: int) -> int:
        """The offset in the written text of an offset in this one."""
        return place + self._dropped[bisect_left(self._escapes, place)]

    def placed(self, found: Entity) -> Entity:
        if not self._escapes:
            return found
        return found._replace(start=self.as_written(found.start), end=self.as_written(found.end))

    def _unescaped(self, escape: re.Match[str]) -> str:
        self._escapes.append(escape.start() - self._dropped[-1])
        self._dropped.append(self._dropped[-1] + len(escape[0]) - 1)
        return chr(int(escape[1], 16)) if escape[1] else "\n" if escape[0][-1] == "n" else " "
