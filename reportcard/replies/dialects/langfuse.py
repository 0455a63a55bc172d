"""The Langfuse SDK."""

from collections.abc import Sequence
from typing import Any

from reportcard.model import LogRecord, Span
from reportcard.replies.messages import ToolUse, Turn, read_completion
from reportcard.replies.payloads import read_request, read_usage, tokens_of
from reportcard.replies.step import Dialect, Step, Tokens
from reportcard.replies.values import count_of, dict_of, from_json, list_of, name_of, unpacked, written_out

_HINT = "Record each generation's input and output: leave capture_input and capture_output on in @observe."


def read(span: Span, events: Sequence[LogRecord]) -> Step | None:
    get = span.attributes.get
    kind = get("langfuse.observation.type")
    if kind is None:
        return None
    given, output = get("langfuse.observation.input"), get("langfuse.observation.output")
    if kind == "generation":
        step = read_request(span, unpacked(given))
        step.kind, step.content_hint = "call", _HINT
        step.completion = _read_output(output)
        step.model = name_of(get("langfuse.observation.model.name"))
        step.tokens = _read_tokens(dict_of(from_json(get("langfuse.observation.usage_details"))))
    elif kind == "tool":
        step = Step(
            span, "tool", tool=ToolUse(None, name_of(span.name), unpacked(given), written_out(output))
        )
    elif kind == "retriever":
        found = unpacked(output)
        step = Step(span, "retrieval", documents=None if found is None else list_of(found))
    else:
        given, output = get("langfuse.trace.input", given), get("langfuse.trace.output", output)
        step = Step(span, "other", input=given, output=output)
    if get("langfuse.observation.level") == "ERROR":
        step.error = name_of(get("langfuse.observation.status_message")) or "Langfuse recorded an error."
    return step


def _read_output(output: object) -> Turn | None:
    """Messages, or the answer alone, which may itself be JSON."""
    items = list_of(unpacked(output))
    if any(_is_message(dict_of(item)) for item in items):
        return read_completion(items)
    return Turn("assistant", written_out(output)) if items else None


def _is_message(item: dict[str, Any]) -> bool:
    return "role" in item or item.get("type") in ("function_call", "reasoning", "text", "tool_use")


def _read_tokens(usage: dict[str, Any]) -> Tokens | None:
    if "input" not in usage and "output" not in usage:
        return read_usage(usage)
    get = usage.get
    given, output = count_of(get("input")), count_of(get("output"))
    cached = count_of(get("input_cached_tokens"), get("input_cache_read"), get("cache_read_input_tokens"))
    cache_write = count_of(get("input_cache_creation"), get("cache_creation_input_tokens"))
    reasoning = count_of(get("output_reasoning_tokens"), get("output_reasoning"))
    if get("total") != (given or 0) + (output or 0):
        # Langfuse prices each key apart, so a token is under one key only, unless the total says not.
        given = None if given is None else given + (cached or 0) + (cache_write or 0)
        output = None if output is None else output + (reasoning or 0)
    return tokens_of(given, output, cached, cache_write, reasoning)


DIALECT = Dialect(
    read,
    session_keys=("langfuse.session.id",),
    user_keys=("langfuse.user.id",),
    version_keys=("langfuse.version", "langfuse.release"),
)
