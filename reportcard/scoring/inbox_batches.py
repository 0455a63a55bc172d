"""Reads the inbox in batches of a bounded size, each made ready while the one before it is stored."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from reportcard.ingest.inbox import Inbox
from reportcard.ingest.otlp import Telemetry
from reportcard.scoring.drafts import Draft

# Each commit rewrites the last row group of a table, so larger batches are faster, and take more memory.
_BATCH_BYTES = 8 * 2**20


class Part(NamedTuple):
    draft: Draft
    problems: list[str]


class Batch(NamedTuple):
    files: list[Path]
    ready: Part | None
    """All that the files hold, unless they were too large or could not be read."""


def batches_of(inbox: Inbox, files: list[Path]) -> Iterator[Batch]:
    """DuckDB lets go of the interpreter while it writes, so a second thread puts a second core to use."""
    with ThreadPoolExecutor(1) as reader:
        reading = None
        for group, size in _groups(files):
            read, reading = reading, reader.submit(_make_ready, inbox, group, size)
            if read:
                yield read.result()
        if reading:
            yield reading.result()


def parts_of(inbox: Inbox, files: list[Path]) -> Iterator[Part]:
    """One request can be many times the size of a batch."""
    telemetry, size = Telemetry(), 0
    for path in files:
        for record, record_bytes in inbox.read(path):
            if size >= 2 * _BATCH_BYTES:
                yield _part(telemetry)
                telemetry, size = Telemetry(), 0
            telemetry.add(record)
            size += record_bytes
    yield _part(telemetry)


def _groups(files: list[Path]) -> Iterator[tuple[list[Path], int]]:
    group: list[Path] = []
    size = 0
    for path in files:
        with suppress(FileNotFoundError):
            size += path.stat().st_size
            group.append(path)
        if size >= _BATCH_BYTES:
            yield group, size
            group, size = [], 0
    if group:
        yield group, size


def _make_ready(inbox: Inbox, files: list[Path], size: int) -> Batch:
    if size < 2 * _BATCH_BYTES:
        # Whatever goes wrong here goes wrong again when the files are stored, and is dealt with there.
        with suppress(Exception):
            [part] = parts_of(inbox, files)
            return Batch(files, part)
    return Batch(files, None)


def _part(telemetry: Telemetry) -> Part:
    problems = [rejection.cause for rejection in telemetry.rejections]
    return Part(Draft.of(telemetry.spans, telemetry.logs), problems)
