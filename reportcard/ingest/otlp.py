"""What both encodings of OTLP share: the records they decode to, and the limits on them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Literal, TypeVar

from reportcard.model import LogRecord, Span

Signal = Literal["traces", "logs"]
_Event = TypeVar("_Event")

MAX_BODY_BYTES = 64 * 2**20
MAX_ELEMENTS = 1_000_000
MAX_EVENTS_IN_A_SPAN = 20_000
MAX_TEXT_CHARACTERS = 16_000_000
MAX_NESTING = 24
TRACE_ID_BYTES = 16
SPAN_ID_BYTES = 8
STATUS_ERROR = 2
_LATEST_NS = 2**63 - 1


class MalformedError(ValueError):
    """A request, or one record in it, is not valid OTLP. The message never quotes what was sent."""


class TooLargeError(MalformedError):
    """A request is past a limit."""


@dataclass(frozen=True, slots=True)
class Rejection:
    """Stands in for a span or log record that could not be kept, so that the rest of its request can be."""

    cause: str


OtlpRecord = Span | LogRecord | Rejection

UNTRACED_LOG = Rejection("a log record outside any trace was left out")
"""An app's ordinary log is full of these. The sender is told, but they are no fault to warn anyone of."""


@dataclass(slots=True)
class Telemetry:
    spans: list[Span] = field(default_factory=list)
    logs: list[LogRecord] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)

    def add(self, record: OtlpRecord) -> None:
        if isinstance(record, Span):
            self.spans.append(record)
        elif isinstance(record, LogRecord):
            self.logs.append(record)
        else:
            self.rejections.append(record)

    def __len__(self) -> int:
        return len(self.spans) + len(self.logs) + len(self.rejections)


def required_id(raw: bytes, size: int, name: str) -> str:
    if not any(raw):
        raise MalformedError(f"it has no {name} id")
    if len(raw) != size:
        raise MalformedError(f"its {name} id is not {size} bytes long")
    return raw.hex()


def optional_id(raw: bytes, name: str) -> str:
    return required_id(raw, SPAN_ID_BYTES, name) if any(raw) else ""


def checked_text(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise MalformedError(f"it holds a text of over {MAX_TEXT_CHARACTERS:,} characters")
    return text


def checked_events(events: Sequence[_Event]) -> Sequence[_Event]:
    if len(events) > MAX_EVENTS_IN_A_SPAN:
        raise MalformedError(f"it has over {MAX_EVENTS_IN_A_SPAN:,} events")
    return events


def deeper(depth: int) -> int:
    if depth >= MAX_NESTING:
        raise MalformedError(f"it holds a value nested over {MAX_NESTING} levels deep")
    return depth + 1


def known_time(nanoseconds: int) -> int:
    """OTLP writes an unknown time as 0. An impossible one is unknown too, and no reason to lose a span."""
    return nanoseconds if 0 <= nanoseconds <= _LATEST_NS else 0


def json_number(number: float) -> float | None:
    return number if isfinite(number) else None


def with_distinct_times(records: Iterable[OtlpRecord]) -> Iterator[OtlpRecord]:
    """Set the log records of one request a nanosecond apart where a coarse clock gave them the same time.

    Log records have no id, so a repeated delivery is known by its content. Without this, a customer who
    wrote "yes" twice in one conversation would look like one.
    """
    ties: Counter[tuple[str, int]] = Counter()
    for record in records:
        if isinstance(record, LogRecord):
            moment = (record.trace_id + record.span_id, record.time_ns)
            record.time_ns = known_time(record.time_ns + ties[moment])
            ties[moment] += 1
        yield record
