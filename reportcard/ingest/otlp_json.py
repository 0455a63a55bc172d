"""Decodes OTLP's JSON encoding. A stock protobuf parser is slower, and misreads its hex ids as base64."""

import re
from base64 import b64decode
from collections.abc import Iterator
from typing import Any

import orjson

from reportcard.ingest import otlp
from reportcard.ingest.otlp import MalformedError, OtlpRecord, Rejection, Signal
from reportcard.ingest.otlp_size import require_few_in_json
from reportcard.model import LogRecord, Span, SpanEvent

REQUEST_KEYS: dict[Signal, str] = {"traces": "resourceSpans", "logs": "resourceLogs"}

# What reading a field raises when it has another type than OTLP gives it.
_WRONG_TYPE = (AttributeError, TypeError, ValueError, OverflowError)
_HALF_A_PAIR = re.compile(
    rb"\\u[dD](?:[89abAB]\w\w(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]\w\w\\u[dD])[c-fC-F]\w\w)"
)
_MOST_REPAIRS = 100_000


def parse_json(body: bytes, max_elements: int = otlp.MAX_ELEMENTS) -> Any:
    require_few_in_json(body, max_elements)
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        cause = f"{error.msg} at character {error.pos}"
    if (repaired := _with_whole_characters(body)) != body:
        try:
            return orjson.loads(repaired)
        except orjson.JSONDecodeError as error:
            cause = f"{error.msg} at character {error.pos}"
    raise MalformedError(f"it is not valid JSON: {cause}")


def _with_whole_characters(body: bytes) -> bytes:
    """SDKs that cut a long text can leave half a character behind. It becomes U+FFFD."""
    repaired = body.decode("utf-8-sig", errors="replace").encode()
    if len(repaired) > len(body) + _MOST_REPAIRS:
        return body
    # An escaped backslash starts no escape, so it hides meanwhile behind a byte that UTF-8 never holds.
    hidden = repaired.replace(b"\\\\", b"\xff")
    return _HALF_A_PAIR.sub("\ufffd".encode(), hidden, _MOST_REPAIRS).replace(b"\xff", b"\\\\")


def decode_json(request: Any, signal: Signal) -> Iterator[OtlpRecord]:
    """Every record of a parsed export request. Raises MalformedError if the whole request is at fault."""
    key = REQUEST_KEYS[signal]
    if not isinstance(request, dict) or (request and key not in request):
        raise MalformedError(f'it is not OTLP {signal}: it has no "{key}"')
    try:
        for by_resource in request.get(key) or ():
            yield from (
                _spans(by_resource) if signal == "traces" else otlp.with_distinct_times(_logs(by_resource))
            )
    except _WRONG_TYPE as error:
        raise MalformedError(_cause(error)) from error


def _spans(by_resource: Any) -> Iterator[OtlpRecord]:
    resource = _attributes((by_resource.get("resource") or {}).get("attributes"))
    for by_scope in by_resource.get("scopeSpans") or ():
        scope = _text((by_scope.get("scope") or {}).get("name"))
        for span in by_scope.get("spans") or ():
            try:
                yield _span(span, scope, resource)
            except _WRONG_TYPE as error:
                yield Rejection(f"a span was refused: {_cause(error)}")


def _logs(by_resource: Any) -> Iterator[OtlpRecord]:
    for by_scope in by_resource.get("scopeLogs") or ():
        scope = _text((by_scope.get("scope") or {}).get("name"))
        for record in by_scope.get("logRecords") or ():
            try:
                yield _log(record, scope) if any(_id(record.get("traceId"))) else otlp.UNTRACED_LOG
            except _WRONG_TYPE as error:
                yield Rejection(f"a log record was refused: {_cause(error)}")


def _cause(error: Exception) -> str:
    return (
        str(error)
        if isinstance(error, MalformedError)
        else "a field does not have the type that OTLP gives it"
    )


def _span(span: Any, scope: str, resource: dict[str, Any]) -> Span:
    status = span.get("status") or {}
    return Span(
        trace_id=otlp.required_id(_id(span.get("traceId")), otlp.TRACE_ID_BYTES, "trace"),
        span_id=otlp.required_id(_id(span.get("spanId")), otlp.SPAN_ID_BYTES, "span"),
        parent_id=otlp.optional_id(_id(span.get("parentSpanId")), "parent"),
        name=_text(span.get("name")),
        start_ns=_time(span.get("startTimeUnixNano")),
        end_ns=_time(span.get("endTimeUnixNano")),
        failed=status.get("code") in (otlp.STATUS_ERROR, "STATUS_CODE_ERROR"),
        status_message=_text(status.get("message")),
        scope=scope,
        attributes=_attributes(span.get("attributes")),
        dropped_attributes=int(span.get("droppedAttributesCount") or 0) % 2**32,
        events=[
            SpanEvent(
                _text(event.get("name")),
                _time(event.get("timeUnixNano")),
                _attributes(event.get("attributes")),
            )
            for event in otlp.checked_events(span.get("events") or ())
        ],
        resource=resource,
    )


def _log(record: Any, scope: str) -> LogRecord:
    return LogRecord(
        trace_id=otlp.required_id(_id(record.get("traceId")), otlp.TRACE_ID_BYTES, "trace"),
        span_id=otlp.optional_id(_id(record.get("spanId")), "span"),
        time_ns=_time(record.get("timeUnixNano")) or _time(record.get("observedTimeUnixNano")),
        event_name=_text(record.get("eventName")),
        scope=scope,
        body=_value(record.get("body"), 0),
        attributes=_attributes(record.get("attributes")),
    )


def _id(written: Any) -> bytes:
    """OTLP asks for hex, and generic converters write base64, which at these sizes always ends in "="."""
    text = _text(written)
    try:
        return b64decode(text, altchars="-_") if text.endswith("=") else bytes.fromhex(text)
    except ValueError as error:
        raise MalformedError("one of its ids is not hexadecimal") from error


def _text(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        raise TypeError
    return otlp.checked_text(value)


def _time(value: Any) -> int:
    return otlp.known_time(int(value or 0))


def _integer(value: Any) -> int | float:
    """JavaScript calls 1e21 an integer, which in OTLP it is too large to be."""
    number = int(value)
    return number if -(2**63) <= number < 2**63 else float(number)


def _attributes(pairs: Any, depth: int = 0) -> dict[str, Any]:
    return {_text(pair.get("key")): _value(pair.get("value"), depth) for pair in pairs or ()}


def _value(value: Any, depth: int) -> Any:
    for kind, content in (value or {}).items():
        match kind:
            case _ if content is None:
                continue
            case "stringValue" | "bytesValue":
                return _text(content)
            case "intValue":
                return _integer(content)
            case "doubleValue":
                return otlp.json_number(float(content))
            case "boolValue":
                return content in (True, "true")
            case "arrayValue":
                return [_value(item, otlp.deeper(depth)) for item in content.get("values") or ()]
            case "kvlistValue":
                return _attributes(content.get("values"), otlp.deeper(depth))
    return None
