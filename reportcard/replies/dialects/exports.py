"""The spans that `ingest.exports` makes of other tools' records. They hold whole requests and responses."""

from collections.abc import Sequence
from typing import Any

from reportcard.messages import (
    ChatResponse,
    TokenCounts,
    ToolUse,
    is_message,
    read_arguments,
    read_completion,
    read_request,
    read_response,
)
from reportcard.messages.values import count_of, dict_of, from_json, list_of, name_of, unpacked, written_out
from reportcard.model import LogRecord, Span
from reportcard.replies.step import Dialect, Step


def read(span: Span, events: Sequence[LogRecord]) -> Step | None:
    if (kind := span.attributes.get("reportcard.kind")) is None:
        return None
    given, output = span.attributes.get("reportcard.input"), span.attributes.get("reportcard.output")
    match kind:
        case "call":
            return _read_call(span, unpacked(given), unpacked(output))
        case "tool":
            use = ToolUse(None, name_of(span.name), read_arguments(given), written_out(output))
            return Step(span, "tool", tool=use)
        case "retrieval" | "rerank":
            documents = None if output is None else list_of(from_json(output))
            return Step(span, kind, input=given, documents=documents)
        case "guardrail" | "embedding":
            return Step(span, kind, input=given, triggered="reportcard.triggered" in span.attributes)
    return Step(span, "other", input=given, output=output, is_request=kind == "request")


def _read_call(span: Span, request: Any, response: Any) -> Step:
    def told(name: str) -> Any:
        return span.attributes.get(f"reportcard.{name}")

    step = Step.of_request(span, read_request(dict_of(request).get("prompts", request)))
    step.kind, step.content_hint = "call", name_of(told("hint"))
    step.model, step.provider, step.address = (
        name_of(told(name)) for name in ("model", "provider", "address")
    )
    step.requested_model = name_of(told("requested_model"), step.requested_model)
    step.requested_tier = name_of(told("service_tier"), step.requested_tier)
    step.tools = step.tools or list_of(told("tools"))
    step.fill_from(Step.of_response(span, _read_response(response)))
    if counts := dict_of(from_json(told("tokens"))):
        step.fill_from(
            Step(span, tokens=TokenCounts._make(count_of(counts.get(name)) for name in TokenCounts._fields))
        )
    if told("service_tier") == "batch" and step.tokens:
        step.tokens = step.tokens._replace(service_tier="batch")  # Its responses name the default tier.
    if told("from_cache"):
        step.tokens = TokenCounts(0, 0)
    return step


def _read_response(response: Any) -> ChatResponse:
    """An app's own wrapper around a model can return a text, a message or a list of messages."""
    if not isinstance(response, dict):
        return ChatResponse(read_completion([response] if is_message(response) else response))
    whole = read_response(response)
    whole.completion = whole.completion or read_completion(response.get("messages"))
    return whole


DIALECT = Dialect(read, dimensions={"reportcard.id": "id"}, metadata=("reportcard.metadata",))
