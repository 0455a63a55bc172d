"""LangSmith's runs: from its SDK or API as JSON, or its bulk export as Parquet."""

from collections.abc import Iterator
from typing import Any

from reportcard.ingest.exports import spans
from reportcard.ingest.exports.export import ExportFormat, columns
from reportcard.messages import TokenCounts, read_usage, tags_in
from reportcard.messages.values import dict_of, first_of, list_of, name_of
from reportcard.model import Span
from reportcard.tables import Row, parse_structure

_COLUMNS = columns(
    "id name run_type start_time end_time inputs outputs extra metadata error status tags trace_id"
    " parent_run_id dotted_order child_runs prompt_tokens completion_tokens prompt_token_details"
)
_KINDS = {"llm": "call", "tool": "tool", "retriever": "retrieval", "embedding": "embedding"}
_HINT = "Unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS, and export the inputs and outputs fields."


def read(row: Row, around: Span | None = None) -> Iterator[Span]:
    # A stored span never changes, so a run that has not ended is left for a later export.
    if row.text("status") == "pending":
        return
    # Each part of the dotted order is a time, "Z" and the id of a run, from the root down.
    path = [part.partition("Z")[2] for part in (row.text("dotted_order") or "").split(".") if part]
    parent = row.text("parent_run_id") or (path[-2] if path[1:] else around and around.span_id)
    root = row.text("trace_id") or (path[0] if path else around and around.trace_id)
    error = row.read("error", str)
    span = Span(
        spans.trace_id(root or (None if parent else row.text("id"))),
        spans.span_id(row.text("id")),
        spans.parent_id(parent),
        row.text("name") or "",
        spans.time_in(row, "start_time"),
        spans.time_in(row, "end_time"),
        failed=bool(error) or row.text("status") == "error",
        status_message=error or "",
        scope="langsmith",
        attributes=_attributes(row, is_root=not spans.parent_id(parent)),
    )
    yield span
    for child in list_of(spans.structure(row, "child_runs")):
        yield from read(spans.inner_row(row, child, _COLUMNS), span)


def _attributes(row: Row, is_root: bool) -> dict[str, Any]:
    """A run's `session_id` is its project. The user's session is in the metadata."""
    kind = _KINDS.get((row.text("run_type") or "").lower(), "request" if is_root else "other")
    extra = dict_of(spans.structure(row, "extra"))
    metadata = dict_of(parse_structure(extra.get("metadata")) or spans.structure(row, "metadata"))
    given, output = spans.structure(row, "inputs"), _unwrapped(spans.structure(row, "outputs"), kind)
    if kind == "tool" and dict_of(given).keys() == {"input"}:
        # LangChain hands a tool its arguments as one text.
        given = arguments if isinstance(arguments := parse_structure(given["input"]), dict) else given
    if kind != "call":
        # LangChain tags the steps of a chain with their places.
        tags = tags_in(spans.structure(row, "tags")) if is_root else {}
        return spans.step_attributes(kind, given, output, metadata=tags | metadata)
    parameters = dict_of(extra.get("invocation_params"))
    return spans.step_attributes(
        kind,
        given,
        output,
        metadata={name: value for name, value in metadata.items() if name not in parameters},
        tokens=read_usage(metadata.get("usage_metadata")) or _counts(row),
        requested_model=name_of(metadata.get("ls_model_name"), first_of(parameters, "model", "model_name")),
        provider=name_of(metadata.get("ls_provider")),
        service_tier=name_of(parameters.get("service_tier")),
        tools=parameters.get("tools"),
        hint=_HINT,
    )


def _unwrapped(outputs: Any, kind: str) -> Any:
    """The SDKs put a return value that is no object under `output` or `outputs`."""
    is_wrapped = kind not in ("request", "other") and dict_of(outputs).keys() in ({"output"}, {"outputs"})
    return first_of(outputs, "output", "outputs") if is_wrapped else outputs


def _counts(row: Row) -> TokenCounts | None:
    counts = {name: row.whole_number(name) for name in ("prompt_tokens", "completion_tokens")}
    return read_usage(counts | {"input_token_details": spans.structure(row, "prompt_token_details")})


EXPORT = ExportFormat("LangSmith", ("id run_type start_time", "run_type dotted_order"), _COLUMNS, read)
