"""Tells a log that has grown or been repaired from another log under the same name."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from reportcard.digest import digest
from reportcard.errors import BadRow
from reportcard.model import Reply

BAD_ROW = bytes(4)
ROWS_OF_AN_OPENING = 20
_UNCHANGED_SHARE = 0.9


class LogVersion(NamedTuple):
    """A log as one import saw it."""

    file: str
    """A digest of its path, without the suffix."""
    opening: str
    """A digest of its first rows, by which it is known when it is moved. Empty if they cannot tell."""
    rows: bytes
    """Four bytes of each row's key, or BAD_ROW."""


class VersionRecorder:
    """Notes a log's rows as they are read."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._rows = bytearray()
        self._opening: list[str] = []

    def recorded(self, rows: Iterable[Reply | BadRow]) -> Iterator[Reply | BadRow]:
        for place, row in enumerate(rows):
            self._rows += bytes.fromhex(row.key)[: len(BAD_ROW)] if isinstance(row, Reply) else BAD_ROW
            if place < ROWS_OF_AN_OPENING and isinstance(row, Reply) and not (row.id or row.timestamp):
                self._opening.append(row.key)
            yield row

    def version(self) -> LogVersion:
        # Two logs may well share a few exchanges, or repeat one, such as a greeting.
        can_tell = len(self._opening) == ROWS_OF_AN_OPENING and len(set(self._opening)) > 1
        return LogVersion(self._file, digest(self._opening) if can_tell else "", bytes(self._rows))


def is_same_log(earlier: bytes, later: bytes) -> bool:
    before, after = np.frombuffer(earlier, "u4"), np.frombuffer(later, "u4")
    return _has_grown(before, after) or _was_edited(before, after)


def _has_grown(before: np.ndarray, after: np.ndarray) -> bool:
    """All the earlier rows are there, in order. Only where a row was bad can others stand between them."""
    readable = after[after != 0].tobytes()
    if np.count_nonzero(before) == 1 and before[0]:
        # One exchange, such as a greeting, can turn up anywhere in any log.
        return bool(readable.startswith(before[:1].tobytes()))
    end = 0
    for stretch in np.split(before, np.flatnonzero(before == 0)):
        rows = stretch[stretch != 0].tobytes()
        if (start := readable.find(rows, end)) < 0:
            return False
        end = start + len(rows)
    return True


def _was_edited(before: np.ndarray, after: np.ndarray) -> bool:
    """Nearly every different row is still in its place. A long log may also be an older, shorter copy."""
    shared = min(len(before), len(after))
    compared = before[:shared] if shared >= ROWS_OF_AN_OPENING else before
    kept = np.setdiff1d(before[:shared][before[:shared] == after[:shared]], 0)
    different = np.setdiff1d(compared, 0)
    return len(kept) > 1 and len(kept) >= _UNCHANGED_SHARE * len(different)
