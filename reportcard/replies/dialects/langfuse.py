"""The Langfuse SDK."""

from collections.abc import Sequence
from typing import Any

from reportcard.messages import (
    ToolUse,
    Turn,
    is_response,
    read_completion,
    read_request,
    read_response,
    read_usage,
)
from reportcard.messages.values import count_of, dict_of, from_json, list_of, name_of, unpacked, written_out
from reportcard.model import LogRecord, Span
from reportcard.replies.step import Dialect, Step

_HINT = "Record each generation's input and output: leave capture_input and capture_output on in @observe."

_ITEM_TYPES = ("function_call", "reasoning", "text", "tool_use", "ai", "constructor")


def read(span: Span, events: Sequence[LogRecord]) -> Step | None:
    get = span.attributes.get
    kind = get("langfuse.observation.type")
    if kind is None:
        return None
    given, output = get("langfuse.observation.input"), get("langfuse.observation.output")
    if kind == "generation":
        step = _read_generation(span, given, output)
    elif kind == "tool":
        step = Step(
            span, "tool", tool=ToolUse(None, name_of(span.name), unpacked(given), written_out(output))
        )
    elif kind == "retriever":
        found = unpacked(output)
        step = Step(span, "retrieval", input=given, documents=None if found is None else list_of(found))
    elif kind in ("guardrail", "evaluator"):
        step = Step(span, "guardrail", input=given)
    elif kind == "embedding":
        step = Step(span, "embedding")
    else:
        given, output = get("langfuse.trace.input", given), get("langfuse.trace.output", output)
        step = Step(span, "other", input=given, output=output)
    if get("langfuse.observation.level") == "ERROR":
        step.error = name_of(get("langfuse.observation.status_message")) or "Langfuse recorded an error."
    return step


def _read_generation(span: Span, given: object, output: object) -> Step:
    get = span.attributes.get
    step = Step.of_request(span, read_request(unpacked(given)))
    step.kind, step.content_hint = "call", _HINT
    step.model = name_of(get("langfuse.observation.model.name"))
    step.tokens = read_usage(from_json(get("langfuse.observation.usage_details")))
    parameters = dict_of(from_json(get("langfuse.observation.model.parameters")))
    step.requested_tier = name_of(parameters.get("service_tier"), step.requested_tier)
    step.provider = _metadata(span, "ls_provider")
    step.finish_reason = _metadata(span, "finish_reason")
    limit = count_of(*map(parameters.get, ("max_tokens", "max_completion_tokens", "max_output_tokens")))
    if limit and step.tokens and step.tokens.output == limit:
        # Langfuse records the finish reason only of a stream.
        step.finish_reason = step.finish_reason or "length"
    if "choices" in (response := dict_of(unpacked(output))) or is_response(response):
        step.fill_from(Step.of_response(span, read_response(response)))
    else:
        step.completion = _read_output(output)
    return step


def _metadata(span: Span, name: str) -> str | None:
    text = name_of(span.attributes.get(f"langfuse.observation.metadata.{name}"))
    return text and text.strip('"')


def _read_output(output: object) -> Turn | None:
    """Messages, or the answer alone, which may itself be JSON."""
    items = list_of(unpacked(output))
    if any(_is_message(dict_of(item)) for item in items):
        return read_completion(items)
    return Turn("assistant", written_out(output)) if items else None


def _is_message(item: dict[str, Any]) -> bool:
    return "role" in item or item.get("type") in _ITEM_TYPES


DIALECT = Dialect(
    read,
    dimensions={
        "langfuse.session.id": "session_id",
        "langfuse.user.id": "user_id",
        "langfuse.version": "version",
        "langfuse.release": "version",
        "langfuse.environment": "environment",
    },
    metadata=("langfuse.trace.metadata", "langfuse.observation.metadata"),
)
