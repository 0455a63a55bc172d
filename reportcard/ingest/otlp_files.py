"""Reads saved OTLP: JSON lines, one JSON document, or protobuf, each perhaps gzipped."""

import gzip
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from reportcard.errors import BadRow
from reportcard.ingest.otlp import (
    MAX_BODY_BYTES,
    MAX_ELEMENTS,
    UNTRACED_LOG,
    MalformedError,
    OtlpRecord,
    Rejection,
    Telemetry,
)
from reportcard.ingest.otlp_json import REQUEST_KEYS, decode_json, parse_json
from reportcard.ingest.otlp_protobuf import decode_protobuf
from reportcard.model import Span

MAX_DOCUMENT_BYTES = 4 * MAX_BODY_BYTES
_PROTOBUF_SUFFIXES = {".pb", ".binpb", ".protobuf", ".bin", ".otlp"}
_OPENS_A_REQUEST = re.compile(rb'(?:\A(?:\xef\xbb\xbf)?[\s\[]*|\n)\{\s*"resource(?:Spans|Logs|Metrics)"\s*:')
_BYTES_AN_ELEMENT = 20
_USUAL_RESOURCE_BYTES = 16_384
_HEAD_BYTES = 65_536
_BATCH_RECORDS = 5_000
_UNREADABLE = (OSError, EOFError, zlib.error)

_Request = tuple[str, Iterable[OtlpRecord]]
"""A request's place in its file, and its records, which are decoded as they are read."""


def is_otlp_file(path: Path) -> bool:
    try:
        return _is_json(path) or not _PROTOBUF_SUFFIXES.isdisjoint(map(str.lower, path.suffixes[-2:]))
    except _UNREADABLE:
        return False


def read_otlp_file(path: Path) -> Iterator[Telemetry | BadRow]:
    """The file's spans and log records in batches, and a BadRow for each part that was refused."""
    batch = Telemetry()
    for record in _records(path):
        if isinstance(record, BadRow):
            yield record
            continue
        batch.add(record)
        if len(batch) == _BATCH_RECORDS:
            yield batch
            batch = Telemetry()
    if batch:
        yield batch


def _records(path: Path) -> Iterator[OtlpRecord | BadRow]:
    try:
        with _open(path) as file:
            for place, records in _json_requests(file) if _is_json(path) else _protobuf_requests(file):
                yield from _placed(records, str(path), place)
    except (MalformedError, *_UNREADABLE) as error:
        yield BadRow(str(path), "", f"cannot be read to its end: {error}")


def _placed(records: Iterable[OtlpRecord], file: str, place: str) -> Iterator[OtlpRecord | BadRow]:
    try:
        for record in _within_size(records):
            if not isinstance(record, Rejection):
                yield record
            elif record is not UNTRACED_LOG:
                yield BadRow(file, place, record.cause)
    except MalformedError as fault:
        yield BadRow(file, place, str(fault))


def _within_size(records: Iterable[OtlpRecord]) -> Iterator[OtlpRecord]:
    """Each span is stored with a copy of its resource, so a small file can grow to gigabytes."""
    resource, resource_bytes, excess = None, 0, 0
    for record in records:
        if isinstance(record, Span) and record.resource is not resource:
            resource, resource_bytes = record.resource, len(orjson.dumps(record.resource))
        if not isinstance(record, Rejection):
            excess += max(0, resource_bytes + len(record.scope) - _USUAL_RESOURCE_BYTES)
        if excess > MAX_BODY_BYTES:
            raise MalformedError("its resource is too large to be stored with each of its spans")
        yield record


def _open(path: Path) -> BufferedIOBase:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _is_json(path: Path) -> bool:
    with _open(path) as file:
        return bool(_OPENS_A_REQUEST.search(file.read(_HEAD_BYTES)))


def _json_requests(file: BufferedIOBase) -> Iterator[_Request]:
    one_a_line = _has_one_request_a_line(file)
    file.seek(0)
    if not one_a_line:
        yield "", _json_records(_bounded(file.read(MAX_DOCUMENT_BYTES + 1)))
        return
    for number, line in enumerate(_lines(file), 1):
        if not line.isspace():
            yield f"line {number}", _json_records(line)


def _lines(file: BufferedIOBase) -> Iterator[bytes]:
    while line := file.readline(MAX_DOCUMENT_BYTES + 1):
        yield _bounded(line)


def _has_one_request_a_line(file: BufferedIOBase) -> bool:
    """Looks past the first line, which log rotation can cut in half."""
    for line in islice(_lines(file), 20):
        line = line.removeprefix(BOM_UTF8).rstrip()
        if line == b"[" or line.startswith(b'[{"resource'):
            return False
        if _OPENS_A_REQUEST.match(line) and line.startswith(b"{") and line.endswith(b"}"):
            return True
    return False


def _json_records(text: bytes) -> Iterator[OtlpRecord]:
    parsed = parse_json(text, _max_elements(text))
    requests: list[Any] = parsed if isinstance(parsed, list) else [parsed]
    for request in requests:
        keys = request if isinstance(request, dict) else {}
        signals = [signal for signal, key in REQUEST_KEYS.items() if key in keys]
        # A Collector can write its metrics to the same file.
        if not signals and "resourceMetrics" not in keys:
            raise MalformedError('it is not OTLP: it has no "resourceSpans" or "resourceLogs"')
        for signal in signals:
            yield from decode_json(request, signal)


def _protobuf_requests(file: BufferedIOBase) -> Iterator[_Request]:
    """One bare request, or many as the Collector writes them: each behind four bytes that give its length."""
    opening = file.read(4)
    if opening.startswith(b"\x0a"):
        yield "", _protobuf_records(_bounded(opening + file.read(MAX_DOCUMENT_BYTES)))
        return
    number = 1
    while opening:
        size = int.from_bytes(opening)
        if size > MAX_BODY_BYTES or len(body := file.read(size)) < size:
            raise MalformedError(f"request {number} is cut short, or is not OTLP protobuf")
        yield f"request {number}", _protobuf_records(body)
        opening, number = file.read(4), number + 1


def _protobuf_records(body: bytes) -> Iterator[OtlpRecord]:
    """Protobuf does not say which signal it holds, but only one of them can yield a valid record."""
    try:
        as_logs = decode_protobuf(body, "logs", _max_elements(body))
        holds_logs = any(not isinstance(record, Rejection) for record in as_logs)
    except MalformedError:
        holds_logs = False
    yield from decode_protobuf(body, "logs" if holds_logs else "traces", _max_elements(body))


def _max_elements(request: bytes) -> int:
    """A saved request may be larger than one that is sent, but no denser than real spans are."""
    return max(MAX_ELEMENTS, len(request) // _BYTES_AN_ELEMENT)


def _bounded(content: bytes) -> bytes:
    if len(content) > MAX_DOCUMENT_BYTES:
        raise MalformedError(
            f"one request is over {MAX_DOCUMENT_BYTES // 2**20} MiB; write one request a line"
        )
    return content
