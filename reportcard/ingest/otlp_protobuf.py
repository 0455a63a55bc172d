"""Decodes OTLP's binary encoding."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.logs.v1 import logs_pb2
from opentelemetry.proto.trace.v1 import trace_pb2

from reportcard.ingest import otlp
from reportcard.ingest.otlp import MalformedError, OtlpRecord, Rejection, Signal
from reportcard.ingest.otlp_size import require_few_in_protobuf
from reportcard.model import LogRecord, Span, SpanEvent


def decode_protobuf(
    body: bytes, signal: Signal, max_elements: int = otlp.MAX_ELEMENTS
) -> Iterator[OtlpRecord]:
    """Every record of an export request. Raises MalformedError when the request as a whole is at fault."""
    request = trace_pb2.TracesData if signal == "traces" else logs_pb2.LogsData
    require_few_in_protobuf(body, request.DESCRIPTOR, max_elements)
    try:
        if signal == "traces":
            yield from _spans(trace_pb2.TracesData.FromString(body))
        else:
            yield from otlp.with_distinct_times(_logs(logs_pb2.LogsData.FromString(body)))
    except DecodeError as error:
        raise MalformedError(f"it is not OTLP {signal} in protobuf") from error


def _spans(request: trace_pb2.TracesData) -> Iterator[OtlpRecord]:
    for by_resource in request.resource_spans:
        resource = _attributes(by_resource.resource.attributes)
        for by_scope in by_resource.scope_spans:
            scope = by_scope.scope.name
            for span in by_scope.spans:
                try:
                    yield _span(span, scope, resource)
                except MalformedError as fault:
                    yield Rejection(f"a span was refused: {fault}")


def _logs(request: logs_pb2.LogsData) -> Iterator[OtlpRecord]:
    for by_resource in request.resource_logs:
        for by_scope in by_resource.scope_logs:
            scope = by_scope.scope.name
            for record in by_scope.log_records:
                try:
                    yield _log(record, scope) if any(record.trace_id) else otlp.UNTRACED_LOG
                except MalformedError as fault:
                    yield Rejection(f"a log record was refused: {fault}")


def _span(span: trace_pb2.Span, scope: str, resource: dict[str, Any]) -> Span:
    status, events = span.status, span.events
    return Span(
        otlp.required_id(span.trace_id, otlp.TRACE_ID_BYTES, "trace"),
        otlp.required_id(span.span_id, otlp.SPAN_ID_BYTES, "span"),
        otlp.optional_id(span.parent_span_id, "parent"),
        otlp.checked_text(span.name),
        otlp.known_time(span.start_time_unix_nano),
        otlp.known_time(span.end_time_unix_nano),
        status.code == otlp.STATUS_ERROR,
        otlp.checked_text(status.message),
        scope,
        _attributes(span.attributes),
        span.dropped_attributes_count,
        [*map(_event, otlp.checked_events(events))] if events else [],
        resource,
    )


def _event(event: trace_pb2.Span.Event) -> SpanEvent:
    return SpanEvent(
        otlp.checked_text(event.name), otlp.known_time(event.time_unix_nano), _attributes(event.attributes)
    )


def _log(record: logs_pb2.LogRecord, scope: str) -> LogRecord:
    return LogRecord(
        trace_id=otlp.required_id(record.trace_id, otlp.TRACE_ID_BYTES, "trace"),
        span_id=otlp.optional_id(record.span_id, "span"),
        time_ns=otlp.known_time(record.time_unix_nano or record.observed_time_unix_nano),
        event_name=otlp.checked_text(record.event_name),
        scope=scope,
        body=_value(record.body, 0),
        attributes=_attributes(record.attributes),
    )


def _attributes(pairs: Iterable[KeyValue], depth: int = 0) -> dict[str, Any]:
    return {pair.key: _value(pair.value, depth) for pair in pairs}


def _value(value: AnyValue, depth: int) -> Any:
    # Most values are texts, and reading one is much cheaper than asking for its kind.
    if text := value.string_value:
        return otlp.checked_text(text)
    match value.WhichOneof("value"):
        case "string_value":
            return ""
        case "int_value":
            return value.int_value
        case "double_value":
            return otlp.json_number(value.double_value)
        case "bool_value":
            return value.bool_value
        case "array_value":
            return [_value(item, otlp.deeper(depth)) for item in value.array_value.values]
        case "kvlist_value":
            return _attributes(value.kvlist_value.values, otlp.deeper(depth))
        case "bytes_value":
            return otlp.checked_text(b64encode(value.bytes_value).decode())
    return None
