"""Where received records wait for the database, safe from a crash.

A file appears under its final name only once it is whole and on disk, so readers need no lock. It holds one
record a line behind a checksum, so damage costs only the lines that it touches.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from time import time, time_ns
from typing import NamedTuple
from zlib import crc32

import orjson

from reportcard.files import sync, write_whole
from reportcard.ingest.otlp import OtlpRecord, Rejection
from reportcard.model import LogRecord, Span, SpanEvent

_WHOLE = ".records"
_UNFINISHED = ".unfinished"
_CHECKSUM_BYTES = 9
_TRACE_ID = re.compile(rb'"trace_id":"([0-9a-f]{32})"')


class Backlog(NamedTuple):
    files: int
    bytes: int
    oldest_s: float


@dataclass
class _Group:
    """Requests that share one file and one sync."""

    parts: list[bytes | bytearray] = field(default_factory=list)
    written: Future[None] = field(default_factory=Future)


class Inbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.set_aside_folder = folder.with_name("set-aside")
        self._group = _Group()
        self._joining = Lock()
        self._writing = Lock()

    def append(self, lines: bytes | bytearray) -> None:
        """Returns once `lines` are on disk, or raises OSError. Callers who wait together write together."""
        with self._joining:
            group = self._group
            group.parts.append(lines)
        with self._writing:
            if not group.written.done():
                with self._joining:
                    self._group = _Group()
                try:
                    self._write(group.parts)
                    group.written.set_result(None)
                except OSError as error:
                    group.written.set_exception(error)
        group.written.result()

    def files(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob(f"*{_WHOLE}"))

    def backlog(self) -> Backlog:
        found = []
        for path in self.folder.glob(f"*{_WHOLE}"):
            with suppress(FileNotFoundError):
                found.append(path.stat())
        oldest_s = max((time() - file.st_mtime for file in found), default=0)
        return Backlog(len(found), sum(file.st_size for file in found), oldest_s)

    def read(self, path: Path) -> Iterator[tuple[OtlpRecord, int]]:
        """The records of a file, each with its size. Damaged lines are set aside, and stand as rejections."""
        damaged = []
        with path.open("rb") as file:
            for line in file:
                if record := _decode(line):
                    yield record, len(line)
                else:
                    damaged.append(line)
        if damaged:
            self.set_aside_folder.mkdir(mode=0o700, exist_ok=True)
            kept = self.set_aside_folder / f"{path.stem}.damaged"
            _write_private(kept, damaged)
            cause = f"an inbox file was damaged; its unreadable lines are in set-aside/{kept.name}"
            yield Rejection(cause), 0

    def set_aside(self, path: Path) -> None:
        self.set_aside_folder.mkdir(mode=0o700, exist_ok=True)
        path.rename(self.set_aside_folder / path.name)

    def take_back(self) -> None:
        """Give the whole files that were set aside another try."""
        for path in self.set_aside_folder.glob(f"*{_WHOLE}"):
            path.rename(self.folder / path.name)

    def set_aside_files(self) -> list[Path]:
        return sorted(self.set_aside_folder.glob("*"))

    def set_aside_traces_naming(self, name: str) -> set[str] | None:
        """The traces of the lines that were set aside and hold this id, or None if no line does."""
        naming = re.compile(rb'(?:"|: ?)%s(?:\\*"|[,}]|$)' % re.escape(orjson.dumps(name)[1:-1]))
        lines = [line for path in self.set_aside_files() for line in _lines(path) if naming.search(line)]
        return {trace_id for line in lines if (trace_id := _trace_id_in(line))} if lines else None

    def remove_set_aside(self, trace_ids: set[str], words: Iterable[str]) -> None:
        """The lines of these traces and with these ids, and every damaged one, since it could be theirs."""
        quoted = [orjson.dumps(word)[:-1] + end for word in words for end in (b'"', b'\\"')]
        for path in self.set_aside_files():
            kept = [
                line
                for line in (_lines(path) if path.suffix == _WHOLE else ())
                if _trace_id_in(line) not in trace_ids and not any(word in line for word in quoted)
            ]
            if kept:
                write_whole(path, b"".join(kept), private=True)
            else:
                path.unlink()

    def remove_unfinished(self) -> None:
        """What a crash left half written. It was never acknowledged, so its sender still has it."""
        for path in self.folder.glob(f"*{_UNFINISHED}"):
            path.unlink(missing_ok=True)

    def _write(self, parts: Sequence[bytes | bytearray]) -> None:
        path = self.folder / f"{time_ns():020}-{os.getpid()}{_UNFINISHED}"
        try:
            _write_private(path, parts)
            path.rename(path.with_suffix(_WHOLE))
        finally:
            path.unlink(missing_ok=True)
        sync(self.folder)


def encode(record: OtlpRecord) -> bytes:
    """The line that stands for a record in the inbox."""
    content = orjson.dumps((type(record).__name__, record), option=orjson.OPT_APPEND_NEWLINE)
    return _checksum(content) + content


def _decode(line: bytes) -> OtlpRecord | None:
    content = line[_CHECKSUM_BYTES:]
    if not content or not line.startswith(_checksum(content)):
        return None
    kind, fields = orjson.loads(content)
    if kind == "Span":
        span = Span(*fields.values())  # They were written in this order, and names take four times as long.
        if span.events:
            span.events = [SpanEvent(**event) for event in fields["events"]]
        return span
    return LogRecord(**fields) if kind == "LogRecord" else Rejection(**fields)


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines(keepends=True)


def _trace_id_in(line: bytes) -> str | None:
    found = _TRACE_ID.search(line)
    return found[1].decode() if found else None


def _checksum(content: bytes) -> bytes:
    return b"%08x " % crc32(content)


def _write_private(path: Path, parts: Sequence[bytes | bytearray]) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.writelines(parts)
        file.flush()
        os.fsync(file.fileno())
