"""Langfuse: a trace's download, its API's traces, and the rows of its blob storage and table exports."""

from collections.abc import Iterator
from typing import Any

from reportcard.digest import digest
from reportcard.ingest.exports import spans
from reportcard.ingest.exports.export import ExportFormat, columns
from reportcard.messages import tags_in
from reportcard.messages.values import dict_of, from_json, list_of, written_out
from reportcard.model import Span
from reportcard.tables import Row, plain_name

_COLUMNS = columns(
    "id trace_id type name start_time end_time timestamp latency level status_message input output metadata"
    " model_parameters user_id session_id environment tags trace_name trace observations",
    parent_observation_id="",
    model="provided_model_name",
    usage_details="provided_usage_details",
    version="release",
)
_COUNTS = {"input": ("inputusage", "prompttokens"), "output": ("outputusage", "completiontokens")}
_FROM_OPENTELEMETRY = ("attributes", "resourceAttributes", "scope")


def read(row: Row) -> Iterator[Span]:
    if "trace_id" in row.values:
        yield _observation(row)
        return
    trace = spans.inner_row(row, row.values["trace"], _COLUMNS) if "trace" in row.values else row
    listed = spans.structure(row, "observations") or spans.structure(trace, "observations")
    # A list of traces names its observations only by their ids.
    observations = [
        _observation(spans.inner_row(row, {"trace_id": trace.text("id")} | item, _COLUMNS))
        for item in list_of(listed)
        if isinstance(item, dict)
    ]
    yield from (_trace(trace, observations), *observations)


def _trace(row: Row, observations: list[Span]) -> Span:
    """A trace has its own input and output, so it becomes a span around its observations."""
    trace_id = spans.trace_id(row.text("id"))
    starts = [span.start_ns for span in observations if span.start_ns]
    start_ns = min(starts, default=spans.time_in(row, "timestamp"))
    took_ns = spans.nanoseconds((row.number("latency") or 0) * 1e9)
    return Span(
        trace_id,
        _span_of_trace(trace_id),
        name=row.text("name") or "",
        start_ns=start_ns,
        end_ns=max((span.end_ns for span in observations), default=took_ns and start_ns + took_ns),
        scope="langfuse-sdk",
        attributes=spans.step_attributes("request", _payload(row, "input"), _payload(row, "output"))
        | _dimensions(row),
        resource=_resource(row),
    )


def _observation(row: Row) -> Span:
    trace_id = spans.trace_id(row.text("trace_id"))
    # An enriched observation holds what its trace would say, and no row of the trace will come.
    above = "" if "trace_name" in row.values else _span_of_trace(trace_id)
    told = {
        "type": (row.text("type") or "span").lower(),
        "input": _payload(row, "input"),
        "output": _payload(row, "output"),
        "level": row.text("level"),
        "status_message": row.text("status_message"),
        "model.name": row.text("model"),
        "model.parameters": written_out(spans.structure(row, "model_parameters")),
        "usage_details": written_out(spans.structure(row, "usage_details") or _counts(row)),
    }
    return Span(
        trace_id,
        spans.span_id(row.text("id")),
        spans.parent_id(row.text("parent_observation_id")) or above,
        row.text("name") or "",
        spans.time_in(row, "start_time"),
        spans.time_in(row, "end_time"),
        failed=row.text("level") == "ERROR",
        status_message=row.text("status_message") or "",
        scope="langfuse-sdk",
        attributes=spans.attributes({f"langfuse.observation.{name}": told[name] for name in told})
        | _dimensions(row),
        resource=_resource(row),
    )


def _span_of_trace(trace_id: str) -> str:
    return digest("trace", trace_id)


def _payload(row: Row, column: str) -> str | None:
    """A plain text is often encoded as JSON once more."""
    value = row.values.get(column)
    if isinstance(value, str) and value.startswith('"') and isinstance(inner := from_json(value), str):
        value = inner
    return None if value in ("", "null") else written_out(value)


def _counts(row: Row) -> dict[str, Any]:
    """Older exports have no `usage_details`."""
    cells = {plain_name(name): cell for name, cell in row.others.items()}
    flat = {side: cells[name] for side, names in _COUNTS.items() for name in names if name in cells}
    return dict_of(from_json(cells.get("usage"))) or flat


def _dimensions(row: Row) -> dict[str, Any]:
    metadata = tags_in(spans.structure(row, "tags")) | dict_of(spans.structure(row, "metadata"))
    return spans.attributes(
        {
            "langfuse.user.id": row.text("user_id"),
            "langfuse.session.id": row.text("session_id"),
            "langfuse.environment": row.text("environment"),
            "langfuse.version": row.text("version"),
        }
        | {
            f"langfuse.observation.metadata.{name}": written_out(value)
            for name, value in metadata.items()
            if name.partition(".")[0] not in _FROM_OPENTELEMETRY
        }
    )


def _resource(row: Row) -> dict[str, Any]:
    metadata = dict_of(spans.structure(row, "metadata"))
    prefix = "resourceAttributes."
    flat = {name.removeprefix(prefix): value for name, value in metadata.items() if name.startswith(prefix)}
    return spans.attributes(dict_of(from_json(metadata.get("resourceAttributes"))) | flat)


EXPORT = ExportFormat(
    "Langfuse",
    signs=(
        "trace observations",
        "id timestamp observations",
        "id timestamp bookmarked",
        "trace_id parent_observation_id",
        "id trace_id type start_time level",
        "id trace_id type start_time project_id",
    ),
    columns=_COLUMNS,
    read=read,
)
