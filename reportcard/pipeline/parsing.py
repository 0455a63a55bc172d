"""Reads the inbox in batches of bounded size, and builds their replies without the database."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from traceback import extract_tb
from typing import NamedTuple, Self, TypeVar

import orjson

from reportcard.ingest.inbox import Inbox
from reportcard.ingest.otlp import Telemetry
from reportcard.model import LogRecord, Reply, Span
from reportcard.replies import build_replies, duplicate_interval
from reportcard.store.duplicates import PossibleDuplicate

MAX_SPANS_IN_A_TRACE = 20_000

_Traced = TypeVar("_Traced", Span, LogRecord)

# Each commit rewrites the last row group of a table, so larger batches are faster, and take more memory.
_BATCH_BYTES = 8 * 2**20


@dataclass
class ParsedBatch:
    spans: list[Span]
    logs: list[LogRecord]
    duplicates: list[PossibleDuplicate]
    tag_attributes: Sequence[str] = ()
    replies: list[Reply] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    """Why a trace could not be read, by its id."""

    @classmethod
    def of(
        cls, spans: Iterable[Span] = (), logs: Iterable[LogRecord] = (), tag_attributes: Sequence[str] = ()
    ) -> Self:
        """Repeats are dropped. Log records have no id, so theirs are known by their content."""
        spans = list({(span.trace_id, span.span_id): span for span in spans}.values())
        logs = list({orjson.dumps(log): log for log in logs}.values())
        spans_of = by_trace(spans)
        parsed = cls(spans, logs, duplicates_among(spans_of), tag_attributes)
        readable = [trace_id for trace_id, found in spans_of.items() if len(found) <= MAX_SPANS_IN_A_TRACE]
        parsed._build(readable, spans_of, by_trace(logs))
        return parsed

    def with_traces_replaced(self, trace_ids: set[str], by: "ParsedBatch") -> "ParsedBatch":
        return ParsedBatch(
            [span for span in self.spans if span.trace_id not in trace_ids] + by.spans,
            [log for log in self.logs if log.trace_id not in trace_ids] + by.logs,
            [duplicate for duplicate in self.duplicates if duplicate.trace_id not in trace_ids]
            + by.duplicates,
            self.tag_attributes,
            [reply for reply in self.replies if reply.trace_id not in trace_ids] + by.replies,
            {name: fault for name, fault in self.faults.items() if name not in trace_ids} | by.faults,
        )

    def _build(
        self, trace_ids: list[str], spans_of: Mapping[str, list[Span]], logs_of: Mapping[str, list[LogRecord]]
    ) -> None:
        """A fault in joining traces names no trace, so the batch is halved until that trace is alone."""
        try:
            self.replies += build_replies(
                [span for trace_id in trace_ids for span in spans_of[trace_id]],
                [log for trace_id in trace_ids for log in logs_of.get(trace_id, ())],
                self.tag_attributes,
                lambda trace_id, error: self.faults.update({trace_id: name_fault(error)}),
            )
        except Exception as error:
            if middle := len(trace_ids) // 2:
                self._build(trace_ids[:middle], spans_of, logs_of)
                self._build(trace_ids[middle:], spans_of, logs_of)
            else:
                self.faults[trace_ids[0]] = name_fault(error)


def duplicates_among(spans_of: Mapping[str, list[Span]]) -> list[PossibleDuplicate]:
    duplicates = []
    for trace_id, found in spans_of.items():
        try:
            interval = duplicate_interval(found)
        except Exception:
            continue  # Building its replies meets the same fault, and reports it.
        if interval:
            duplicates.append(
                PossibleDuplicate(trace_id, " ".join(sorted({span.scope for span in found})), *interval)
            )
    return duplicates


def name_fault(error: Exception) -> str:
    """Enough to report it by. Its message is left out, since that can quote a customer."""
    place = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"


def by_trace(records: Iterable[_Traced]) -> dict[str, list[_Traced]]:
    grouped = defaultdict(list)
    for record in records:
        grouped[record.trace_id].append(record)
    return grouped


class InboxPart(NamedTuple):
    parsed: ParsedBatch
    problems: list[str]


class InboxBatch(NamedTuple):
    files: list[Path]
    ready: InboxPart | None
    """All that the files hold, unless they were too large or could not be read."""


def batches_of(inbox: Inbox, files: list[Path], tag_attributes: Sequence[str]) -> Iterator[InboxBatch]:
    """DuckDB releases the GIL while it writes, so a second thread parses the next batch meanwhile."""
    with ThreadPoolExecutor(1) as reader:
        reading = None
        for group, size in _groups(files):
            read, reading = reading, reader.submit(_make_ready, inbox, group, size, tag_attributes)
            if read:
                yield read.result()
        if reading:
            yield reading.result()


def parts_of(inbox: Inbox, files: list[Path], tag_attributes: Sequence[str]) -> Iterator[InboxPart]:
    """One request can be many times the size of a batch."""
    telemetry, size = Telemetry(), 0
    for path in files:
        for record, record_bytes in inbox.read(path):
            if size >= 2 * _BATCH_BYTES:
                yield _part(telemetry, tag_attributes)
                telemetry, size = Telemetry(), 0
            telemetry.add(record)
            size += record_bytes
    yield _part(telemetry, tag_attributes)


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


def _make_ready(inbox: Inbox, files: list[Path], size: int, tag_attributes: Sequence[str]) -> InboxBatch:
    if size < 2 * _BATCH_BYTES:
        # Whatever goes wrong here goes wrong again when the files are stored, and is dealt with there.
        with suppress(Exception):
            [part] = parts_of(inbox, files, tag_attributes)
            return InboxBatch(files, part)
    return InboxBatch(files, None)


def _part(telemetry: Telemetry, tag_attributes: Sequence[str]) -> InboxPart:
    problems = [rejection.cause for rejection in telemetry.rejections]
    return InboxPart(ParsedBatch.of(telemetry.spans, telemetry.logs, tag_attributes), problems)
