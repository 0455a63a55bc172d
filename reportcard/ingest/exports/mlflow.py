"""MLflow's traces, of versions 2 and 3: `Trace.to_json`, and the data frame of `search_traces`."""

from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from reportcard.ingest.exports import spans
from reportcard.ingest.exports.export import ExportFormat, columns
from reportcard.messages import TokenCounts, tokens_of
from reportcard.messages.values import count_of, dict_of, first_of, from_json, list_of, name_of, text_of
from reportcard.model import Span, SpanEvent
from reportcard.tables import BadCellError, Row

_COLUMNS = columns("info data trace spans tags", trace_metadata="request_metadata")
_KINDS = {"LLM": "call", "CHAT_MODEL": "call", "TOOL": "tool", "RETRIEVER": "retrieval", "RERANKER": "rerank"}
_KINDS |= {"EMBEDDING": "embedding", "GUARDRAIL": "guardrail", "EVALUATOR": "guardrail"}
_HINT = "Let MLflow record the inputs and outputs of each span."


def read(row: Row) -> Iterator[Span]:
    trace = dict_of(spans.structure(row, "trace")) or row.values
    info = dict_of(from_json(trace.get("info"))) or {
        name: spans.structure(row, name) for name in ("tags", "trace_metadata")
    }
    told = dict_of(first_of(info, "trace_metadata", "request_metadata"))
    metadata = {
        name: value for name, value in (told | dict_of(info.get("tags"))).items() if "mlflow" not in name
    }
    metadata |= {"session_id": told.get("mlflow.trace.session"), "user_id": told.get("mlflow.trace.user")}
    found = dict_of(from_json(trace.get("data"))).get("spans") or spans.structure(row, "spans")
    if not isinstance(found, list) or not found:
        raise BadCellError("the trace holds no spans. Export it with its spans.")
    for fields in found:
        yield _span(dict_of(fields), metadata)


def _span(fields: dict[str, Any], metadata: dict[str, Any]) -> Span:
    ids, status = fields | dict_of(fields.get("context")), dict_of(fields.get("status"))
    parent = spans.parent_id(_hex(first_of(fields, "parent_span_id", "parent_id")))
    # Each value is JSON text.
    told = {name: _decoded(value) for name, value in dict_of(fields.get("attributes")).items()}
    kind = _KINDS.get(str(told.get("mlflow.spanType")), "other" if parent else "request")
    own = dict_of(told.get("metadata"))
    parameters = dict_of(told.get("invocation_params"))
    attributes = spans.step_attributes(
        kind,
        told.get("mlflow.spanInputs"),
        told.get("mlflow.spanOutputs"),
        metadata=own | {name: value for name, value in metadata.items() if value and not parent},
        tokens=_tokens(dict_of(told.get("mlflow.chat.tokenUsage"))),
        requested_model=name_of(first_of(told | own, "mlflow.llm.model", "ls_model_name", "model")),
        provider=name_of(told.get("mlflow.llm.provider"), own.get("ls_provider")),
        tools=told.get("mlflow.chat.tools") or parameters.get("tools"),
        hint=_HINT if kind == "call" else None,
    )
    # Spans that came to MLflow over OTLP keep the attributes of their own dialect.
    others = {name: value for name, value in told.items() if "." in name and not name.startswith("mlflow.")}
    return Span(
        spans.trace_id(_hex(ids.get("trace_id"))),
        spans.span_id(_hex(ids.get("span_id"))),
        parent,
        text_of(fields.get("name")) or "",
        spans.nanoseconds(first_of(fields, "start_time_unix_nano", "start_time")),
        spans.nanoseconds(first_of(fields, "end_time_unix_nano", "end_time")),
        failed=str(status.get("code") or fields.get("status_code")).endswith("ERROR"),
        status_message=text_of(status.get("message") or fields.get("status_message")) or "",
        scope="mlflow",
        attributes=spans.attributes(others) | attributes,
        events=[_event(dict_of(event)) for event in list_of(fields.get("events"))],
    )


def _hex(value: object) -> object:
    """Version 3 writes ids as base64, which at these sizes always ends in "="."""
    with suppress(ValueError):
        if isinstance(value, str) and value.endswith("="):
            return b64decode(value).hex()
    return value


def _decoded(value: object) -> object:
    decoded = from_json(value)
    return value if decoded is None and value != "null" else decoded


def _tokens(usage: dict[str, Any]) -> TokenCounts | None:
    """MLflow counts the cache inside the input, whatever the provider does."""
    return tokens_of(
        TokenCounts(
            count_of(usage.get("input_tokens")),
            count_of(usage.get("output_tokens")),
            count_of(usage.get("cache_read_input_tokens")),
            count_of(usage.get("cache_creation_input_tokens")),
            cache_write_1h=count_of(usage.get("cache_creation_input_tokens_above_1hr")),
        )
    )


def _event(fields: dict[str, Any]) -> SpanEvent:
    time_ns = spans.nanoseconds(first_of(fields, "time_unix_nano", "timestamp"))
    attributes = spans.attributes(dict_of(fields.get("attributes")))
    return SpanEvent(text_of(fields.get("name")) or "", time_ns, attributes)


EXPORT = ExportFormat(
    "MLflow",
    signs=(
        "info.trace_id",
        "info.request_id",
        "trace_id trace spans",
        "trace_id trace_metadata request_time",
        "trace_id trace_metadata spans",
        "request_id request_metadata spans",
    ),
    columns=_COLUMNS,
    read=read,
)
