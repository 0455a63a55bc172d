"""Vercel's AI SDK up to version 6. Version 7 follows the GenAI conventions."""

from collections.abc import Sequence

from reportcard.model import LogRecord, Span
from reportcard.replies.messages import ToolUse, Turn, read_arguments, read_messages, read_tool_call
from reportcard.replies.payloads import tokens_of
from reportcard.replies.step import Dialect, Step
from reportcard.replies.values import count_of, dict_of, from_json, list_of, name_of, text_of, written_out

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
    if not operation.endswith((".doGenerate", ".doStream")):
        return Step(span, "other", input=get("ai.prompt"), output=get("ai.response.text"))

    text = text_of(get("ai.response.text", get("ai.response.object")))
    calls = tuple(read_tool_call(dict_of(call)) for call in list_of(from_json(get("ai.response.toolCalls"))))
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
        tokens=tokens_of(
            count_of(get("ai.usage.inputTokens"), get("ai.usage.promptTokens")),
            count_of(get("ai.usage.outputTokens"), get("ai.usage.completionTokens")),
            count_of(get("ai.usage.cachedInputTokens"), get("ai.usage.inputTokenDetails.cacheReadTokens")),
            count_of(get("ai.usage.inputTokenDetails.cacheWriteTokens")),
            count_of(get("ai.usage.reasoningTokens")),
        ),
    )


DIALECT = Dialect(
    read, session_keys=("ai.telemetry.metadata.sessionId",), user_keys=("ai.telemetry.metadata.userId",)
)
