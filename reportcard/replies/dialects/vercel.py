"""Vercel's AI SDK up to version 6. Version 7 follows the GenAI conventions."""

from collections.abc import Sequence
from dataclasses import replace

from reportcard.messages import (
    TokenCounts,
    ToolUse,
    Turn,
    read_arguments,
    read_messages,
    read_tool_call,
    read_usage,
    tokens_of,
)
from reportcard.messages.values import count_of, dict_of, from_json, list_of, name_of, text_of, written_out
from reportcard.model import LogRecord, Span
from reportcard.replies.step import Dialect, Step

_HINT = "Leave recordInputs and recordOutputs on in experimental_telemetry."


def read(span: Span, events: Sequence[LogRecord]) -> Step | None:
    get = span.attributes.get
    operation = get("ai.operationId")
    if not isinstance(operation, str):
        return None
    if operation == "ai.toolCall":
        tool = ToolUse(
            name_of(get("ai.toolCall.id")),
            name_of(get("ai.toolCall.name")),
            read_arguments(get("ai.toolCall.args")),
            written_out(get("ai.toolCall.result")),
        )
        return Step(span, "tool", tool=tool)
    if operation.startswith("ai.embed"):
        return Step(span, "embedding")
    if not operation.endswith((".doGenerate", ".doStream")):
        # A run that reaches its limit of steps returns the preamble of its last tool call.
        is_finished = get("ai.response.finishReason") != "tool-calls"
        return Step(
            span, "other", input=get("ai.prompt"), output=get("ai.response.text") if is_finished else None
        )

    text = text_of(get("ai.response.text", get("ai.response.object")))
    calls = tuple(read_tool_call(dict_of(call)) for call in list_of(from_json(get("ai.response.toolCalls"))))
    if text and get("ai.response.finishReason") == "stop":
        # The model went on after its tool calls, so the provider ran them.
        calls = tuple(replace(call, by_provider=True) for call in calls)
    return Step(
        span,
        "call",
        error="The stream ended in an error." if get("ai.response.finishReason") == "error" else None,
        content_hint=_HINT,
        prompt=read_messages(get("ai.prompt.messages")),
        completion=Turn("assistant", text, calls) if calls or text is not None else None,
        tools=list_of(get("ai.prompt.tools")),
        requested_model=name_of(get("ai.model.id")),
        model=name_of(get("ai.response.model")),
        response_id=name_of(get("ai.response.id")),
        finish_reason=name_of(get("ai.response.finishReason")),
        provider=name_of(get("ai.model.provider")),
        tokens=_read_tokens(span),
    )


def _read_tokens(span: Span) -> TokenCounts | None:
    get = span.attributes.get
    metadata = dict_of(from_json(get("ai.response.providerMetadata")))
    # Anthropic's own object tells the two kinds of cache write apart, which the SDK's counts do not.
    if tokens := read_usage(dict_of(metadata.get("anthropic")).get("usage")):
        return tokens
    counts = TokenCounts(
        count_of(get("ai.usage.inputTokens"), get("ai.usage.promptTokens")),
        count_of(get("ai.usage.outputTokens"), get("ai.usage.completionTokens")),
        count_of(get("ai.usage.cachedInputTokens"), get("ai.usage.inputTokenDetails.cacheReadTokens")),
        count_of(get("ai.usage.inputTokenDetails.cacheWriteTokens")),
        count_of(get("ai.usage.reasoningTokens")),
        service_tier=name_of(dict_of(metadata.get("openai")).get("serviceTier")),
    )
    return tokens_of(counts)


DIALECT = Dialect(
    read,
    dimensions={"ai.telemetry.metadata.sessionId": "session_id", "ai.telemetry.metadata.userId": "user_id"},
    metadata=("ai.telemetry.metadata",),
)
