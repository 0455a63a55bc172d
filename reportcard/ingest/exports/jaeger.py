"""Jaeger's JSON, as its UI downloads it and its query API returns it."""

from collections.abc import Iterator
from typing import Any

from reportcard.ingest.exports import spans
from reportcard.ingest.exports.export import ExportFormat, columns
from reportcard.ingest.otlp import known_time
from reportcard.messages.values import count_of, dict_of, first_of, list_of, name_of, text_of
from reportcard.model import Span, SpanEvent
from reportcard.tables import Row

_MICROSECONDS = 1000


def read(row: Row) -> Iterator[Span]:
    processes = dict_of(spans.structure(row, "processes"))
    for fields in map(dict_of, list_of(spans.structure(row, "spans"))):
        process = dict_of(fields.get("process") or processes.get(str(fields.get("processID"))))
        tags = _tags(fields.get("tags"))
        references = map(dict_of, list_of(fields.get("references")))
        parents = [link.get("spanID") for link in references if link.get("refType") == "CHILD_OF"]
        start_ns = spans.nanoseconds(fields.get("startTime"), _MICROSECONDS)
        yield Span(
            spans.trace_id(fields.get("traceID") or row.text("trace_id")),
            spans.span_id(fields.get("spanID")),
            spans.parent_id(parents[0] if parents else fields.get("parentSpanID")),
            text_of(fields.get("operationName")) or "",
            start_ns,
            known_time(start_ns + spans.nanoseconds(fields.get("duration"), _MICROSECONDS)),
            failed=tags.get("error") in (True, "true") or tags.get("otel.status_code") == "ERROR",
            status_message=name_of(tags.get("otel.status_description")) or "",
            scope=name_of(first_of(tags, "otel.scope.name", "otel.library.name")) or "",
            attributes=tags,
            dropped_attributes=count_of(tags.get("otel.dropped_attributes_count")) or 0,
            events=[_event(dict_of(log)) for log in list_of(fields.get("logs"))],
            resource=_tags(process.get("tags"))
            | spans.attributes({"service.name": process.get("serviceName")}),
        )


def _tags(pairs: object) -> dict[str, Any]:
    return spans.attributes({str(tag.get("key")): tag.get("value") for tag in map(dict_of, list_of(pairs))})


def _event(log: dict[str, Any]) -> SpanEvent:
    fields = _tags(log.get("fields"))
    name = name_of(fields.pop("event", None)) or ""
    return SpanEvent(name, spans.nanoseconds(log.get("timestamp"), _MICROSECONDS), fields)


EXPORT = ExportFormat("Jaeger", ("traceID spans spans.spanID",), columns("trace_id spans processes"), read)
