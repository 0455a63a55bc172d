"""OpenLLMetry, from Traceloop: its decorators, and model calls from before the GenAI conventions."""

import re
from collections.abc import Sequence
from typing import Any

from reportcard.messages import ToolUse, Turn, read_completion, read_message
from reportcard.messages.values import dict_of, from_json, name_of, written_out
from reportcard.model import LogRecord, Span
from reportcard.replies.flattened import content_of, numbered, surviving_prompt
from reportcard.replies.step import Dialect, Step, StepKind

_HINT = "Set TRACELOOP_TRACE_CONTENT=true."
_RETRIEVER_NAME = re.compile(r"retriev|(?<!re)search", re.IGNORECASE)
_FINISH_REASONS = ("llm.response.finish_reason", "llm.response.stop_reason")
_KINDS: dict[str | None, StepKind] = {
    "chat": "call",
    "completion": "call",
    "embedding": "embedding",
    "rerank": "other",
}


def read(span: Span, events: Sequence[LogRecord]) -> Step | None:
    attributes = span.attributes
    if "traceloop.span.kind" in attributes:
        return _read_decorated(span)
    if "llm.request.type" in attributes or "gen_ai.prompt.0.content" in attributes or span.dropped_attributes:
        return _read_call(span)
    return None


def _read_decorated(span: Span) -> Step:
    get = span.attributes.get
    kind, name = get("traceloop.span.kind"), name_of(get("traceloop.entity.name"), span.name)
    given, output = from_json(get("traceloop.entity.input")), from_json(get("traceloop.entity.output"))
    if kind == "tool":
        return Step(span, "tool", tool=ToolUse(None, name, given, written_out(output)))
    if kind == "task" and "documents" in dict_of(output) and "vector_db" in span.name:
        return Step(span, "retrieval", input=given, documents=[output] if output["documents"] else [])
    if kind == "task" and isinstance(output, list) and _RETRIEVER_NAME.search(name or ""):
        return Step(span, "retrieval", documents=output)
    return Step(span, "other", input=given, output=output)


def _read_call(span: Span) -> Step:
    attributes = span.attributes
    step = Step(span, _KINDS.get(name_of(attributes.get("llm.request.type"))))
    step.prompt = [_read_turn(fields) for fields in numbered(attributes, "gen_ai.prompt")]
    said = [
        fields for fields in numbered(attributes, "gen_ai.completion") if fields.get("role") != "thinking"
    ]
    if "litellm.call_id" not in attributes:
        # LiteLLM borrows some of these names, for other things.
        step.completion = read_completion([_as_message(fields) for fields in said])
        step.content_hint = _HINT if step.kind else None
    step.prompt = surviving_prompt(step, "gen_ai.prompt", ("gen_ai.completion", "gen_ai.usage"))
    step.finish_reason = name_of(*map(attributes.get, _FINISH_REASONS))
    step.tools = numbered(attributes, "llm.request.functions")
    return step


def _read_turn(fields: dict[str, Any]) -> Turn:
    return read_message(_as_message(fields), "user")


def _as_message(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {
        "content": content_of(fields.get("content")),
        "tool_calls": numbered(fields, "tool_calls"),
    }


DIALECT = Dialect(
    read,
    dimensions={
        "traceloop.association.properties.session_id": "session_id",
        "traceloop.association.properties.chat_id": "session_id",
        "traceloop.association.properties.user_id": "user_id",
    },
    metadata=("traceloop.association.properties",),
)
