"""Phoenix: a data frame of spans, saved in any table format, and the spans of its REST API."""

import re
from collections.abc import Iterator
from typing import Any

from reportcard.ingest.exports import spans
from reportcard.ingest.exports.export import ExportFormat, columns
from reportcard.messages.values import dict_of, list_of, name_of, written_out
from reportcard.model import Span, SpanEvent
from reportcard.tables import Row, is_blank, parse_structure, plain_name

# `context.span_id` is not among them: pandas writes it twice, as the index and as a column.
_COLUMNS = columns(
    "name span_kind parent_id start_time end_time status_code status_message events context context.trace_id"
    " attributes status resource"
)
_EVENT_COLUMNS = columns("name timestamp attributes")
# Phoenix gathers these into one cell. Any other cell that looks like JSON is a text that the app recorded.
_GATHERED = re.compile(r"[^.]+|llm\.(?:\w+_messages|tools|prompts)|(?:retrieval|reranker)\.\w*documents")
_JSON_TEXT = re.compile(
    r"(?:^|\.)(?:metadata|value|arguments|json_schema|\w*parameters|variables)$|^gen_ai\..*\.\w+s$"
)
# Phoenix keeps no scope, but a span's name tells the libraries apart where that matters.
_SCOPES = {
    "phoenix.llama_index": re.compile(r"[A-Z]\w+\.[a-z_]+"),
    "phoenix.provider": re.compile(r"ChatCompletion|Response|Messages|messages\.\w+|a?completion"),
}
_DEEPEST = 16


def read(row: Row) -> Iterator[Span]:
    context = dict_of(spans.structure(row, "context"))
    cells = {plain_name(heading): cell for heading, cell in row.others.items()}
    name = row.text("name") or ""
    # OpenTelemetry's console exporter writes the same shape, with these two as objects.
    status, resource = (dict_of(spans.structure(row, column)) for column in ("status", "resource"))
    yield Span(
        spans.trace_id(row.text("context.trace_id") or context.get("trace_id")),
        spans.span_id(cells.get("contextspanid") or context.get("span_id") or cells.get("spanid")),
        spans.parent_id(row.text("parent_id")),
        name,
        spans.time_in(row, "start_time"),
        spans.time_in(row, "end_time"),
        failed=str(row.text("status_code") or status.get("status_code")).upper() == "ERROR",
        status_message=name_of(row.text("status_message"), status.get("description")) or "",
        scope=next((scope for scope, names in _SCOPES.items() if names.fullmatch(name)), "phoenix"),
        attributes=_attributes(row),
        resource=spans.attributes(dict_of(resource.get("attributes"))),
        events=[_event(row, event) for event in list_of(spans.structure(row, "events"))],
    )


def _attributes(row: Row) -> dict[str, Any]:
    found = dict(dict_of(spans.structure(row, "attributes")))
    for heading, cell in row.others.items():
        outer, _, name = heading.partition(".")
        if outer.lower() == "attributes" and not is_blank(cell):
            name = name if name.lower().startswith("metadata.") else name.lower()
            found[name] = parse_structure(cell) if _GATHERED.fullmatch(name) else cell
    if tags := [name for name in found if name.startswith("metadata.")]:
        found["metadata"] = {name.removeprefix("metadata."): found.pop(name) for name in tags}
    flat = dict(pair for name, value in found.items() for pair in _flattened(name, value))
    if (kind := row.text("span_kind")) and kind.upper() != "UNKNOWN":
        flat["openinference.span.kind"] = kind
    return spans.attributes(flat)


def _flattened(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """As the app sent them: one attribute for each field of each message."""
    is_nested = isinstance(value, dict) or (isinstance(value, list) and any(map(dict_of, value)))
    if is_nested and (_JSON_TEXT.search(name) or depth == _DEEPEST):
        yield name, written_out(value)
    elif is_nested:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(f"{name}.{key}", item, depth + 1)
    elif "token" in name and isinstance(value, str):
        yield name, re.sub(r"[.,]0$", "", value)  # pandas writes a column with gaps as decimals.
    else:
        yield name, value


def _event(row: Row, fields: object) -> SpanEvent:
    event = spans.inner_row(row, fields, _EVENT_COLUMNS)
    attributes = spans.attributes(dict_of(event.values.get("attributes")))
    return SpanEvent(name_of(event.text("name")) or "", spans.time_in(event, "timestamp"), attributes)


EXPORT = ExportFormat(
    "Phoenix", ("context.trace_id start_time", "context span_kind start_time"), _COLUMNS, read
)
