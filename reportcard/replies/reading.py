"""Reads a span in every dialect that knows it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from reportcard.discovery import discover
from reportcard.model import LogRecord, Span
from reportcard.replies.step import Dialect, Step
from reportcard.replies.values import name_of

_PLACEHOLDER_ID = "__fake_id__"


@cache
def dialects() -> list[Dialect]:
    return discover("reportcard.replies.dialects", "DIALECT")


def read_step(span: Span, logs: Sequence[LogRecord] = ()) -> Step:
    events = _events_of(span, logs) if logs or span.events else ()
    readings = [reading for dialect in dialects() if (reading := dialect.read(span, events))]
    if not readings:
        return Step(span)
    step = readings[0]
    for other in readings[1:]:
        step.fill_from(other)
        if other.kind == "call":
            step.kind = "call"
    if step.kind is None and _looks_like_a_call(step):
        step.kind = "call"
    step.lost_attributes = span.dropped_attributes > 0
    if step.response_id == _PLACEHOLDER_ID:
        step.response_id = None
    if not step.error and (span.failed or "error.type" in span.attributes):
        step.error = _error_of(span)
    return step


def _events_of(span: Span, logs: Sequence[LogRecord]) -> list[LogRecord]:
    """Span events and log records are two ways to send the same thing."""
    events = [
        LogRecord(span.trace_id, span.span_id, event.time_ns, event.name, attributes=event.attributes)
        for event in span.events
    ]
    for log in logs:
        name = log.event_name or name_of(log.attributes.get("event.name")) or ""
        events.append(log if log.event_name else replace(log, event_name=name))
    return sorted(events, key=lambda event: event.time_ns)


def _looks_like_a_call(step: Step) -> bool:
    model = step.model or step.requested_model
    if "embed" in f"{step.span.name} {model}".lower():
        return False
    return bool(step.prompt or step.completion or (model and (step.tokens or step.span.failed)))


def _error_of(span: Span) -> str | None:
    raised = next((event.attributes for event in span.events if event.name == "exception"), {})
    kind = name_of(span.attributes.get("error.type"), raised.get("exception.type"))
    message = name_of(raised.get("exception.message"), span.status_message)
    if kind and message and kind.rpartition(".")[2] not in message:
        return f"{kind}: {message}"
    return message or kind or ("The span's status is an error, with no message." if span.failed else None)
