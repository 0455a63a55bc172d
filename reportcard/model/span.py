"""OpenTelemetry spans and log records, flattened. Ids are lower-case hex; attributes are JSON values."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any


@dataclass(slots=True)
class SpanEvent:
    name: str
    time_ns: int = 0
    attributes: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Span:
    trace_id: str
    span_id: str
    parent_id: str = ""
    name: str = ""
    start_ns: int = 0
    end_ns: int = 0
    failed: bool = False
    status_message: str = ""
    scope: str = ""
    attributes: dict[str, Any] = field(default_factory=dict)
    dropped_attributes: int = 0
    events: list[SpanEvent] = field(default_factory=list)
    resource: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class LogRecord:
    trace_id: str
    span_id: str
    time_ns: int = 0
    event_name: str = ""
    scope: str = ""
    body: Any = None
    attributes: dict[str, Any] = field(default_factory=dict)


def unix_ns(moment: datetime) -> int:
    """Exact, which `datetime.timestamp` is not."""
    return (moment - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1) * 1000
