"""The whole request and response of a model call, as providers and LangChain write them."""

from dataclasses import dataclass, field
from typing import Any

from reportcard.messages.turns import Turn, is_message, read_completion, read_instructions, read_messages
from reportcard.messages.usage import TokenCounts, read_usage
from reportcard.messages.values import dict_of, first_of, list_of, name_of, text_of

CUT_OFF = "The answer was cut off"
_CUT_OFF_BY = {
    **dict.fromkeys(
        ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"),
        "the token limit",
    ),
    **dict.fromkeys(
        ("content_filter", "content_filtered", "refusal", "safety", "recitation", "blocklist", "spii"),
        "a content filter",
    ),
    "prohibited_content": "a content filter",
    **dict.fromkeys(("incomplete", "failed", "cancelled"), "the provider"),
    "error": "a broken stream",
}


@dataclass(slots=True)
class ChatRequest:
    prompt: list[Turn] = field(default_factory=list)
    instructions: str | None = None
    """A system prompt that was sent apart from the messages."""
    tools: list[Any] = field(default_factory=list)
    """The definitions on offer, for `read_tool`."""
    model: str | None = None
    service_tier: str | None = None


@dataclass(slots=True)
class ChatResponse:
    completion: Turn | None = None
    finish_reason: str | None = None
    model: str | None = None
    id: str | None = None
    tokens: TokenCounts | None = None


def cut_off_error(finish_reason: str | None) -> str | None:
    """The error of a reply whose answer ended for this reason, or None if the answer is whole."""
    cause = _CUT_OFF_BY.get((finish_reason or "").lower().replace("-", "_").removeprefix("finishreason."))
    return cause and f"{CUT_OFF} by {cause} (finish reason: {finish_reason})."


def error_in(body: dict[str, Any]) -> str | None:
    """The message of an error that a response, or an event of a stream, reports."""
    error = body.get("error") or body.get("errorText")
    if not error and body.get("type") != "error":
        return None
    fields = dict_of(error) or body
    said = (error, *map(fields.get, ("message", "detail", "code")))
    return next(filter(None, map(text_of, said)), "The app reported an error." if error else None)


def read_request(body: object) -> ChatRequest:
    """A whole request, or only its messages."""
    fields = body if isinstance(body, dict) and "role" not in body else {"messages": body}
    messages = fields.get("messages") or first_of(fields, "input", "prompt", "contents")
    if isinstance(messages, list) and messages and isinstance(messages[0], list):
        messages = messages if is_message(messages[0]) else messages[0]  # LangChain sends a batch of one.
    tools = list_of(fields.get("tools") or dict_of(fields.get("toolConfig")).get("tools"))
    if isinstance(messages, list):
        tools = tools + [message["content"] for message in messages if _is_tool_on_offer(message)]
        messages = [message for message in messages if not _is_tool_on_offer(message)]
    return ChatRequest(
        read_messages(messages),
        read_instructions(
            first_of(fields, "system", "instructions", "systemInstruction", "system_instruction")
        ),
        tools,
        name_of(fields.get("model"), fields.get("modelId")),
        name_of(fields.get("service_tier")),
    )


def read_response(body: dict[str, Any]) -> ChatResponse:
    """Of several choices, the first is the completion."""
    choices = [dict_of(choice) for choice in _choices_in(body)]
    said = [_said_in(choice) for choice in choices] or [_said_in(body)]
    completion = read_completion(said if choices else said[0])
    # LangChain keeps what the provider said of the call on the message.
    message = dict_of(said[0]) | dict_of(dict_of(said[0]).get("kwargs"))
    metadata = dict_of(body.get("llm_output")) | dict_of(message.get("response_metadata"))
    fields = metadata | body | (choices[0] if choices else {})
    usage = message.get("usage_metadata") or first_of(fields, "usage", "usageMetadata", "usage_metadata")
    tokens = read_usage(usage or fields.get("token_usage") or body)
    tier = name_of(fields.get("service_tier"), dict_of(fields.get("serviceTier")).get("type"))
    finish_reason = name_of(
        dict_of(fields.get("incomplete_details")).get("reason"),
        first_of(fields, "finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"),
        completion and completion.finish_reason,
        fields.get("status") if "output" in body and isinstance(fields.get("status"), str) else None,
    )
    return ChatResponse(
        completion,
        finish_reason,
        name_of(first_of(fields, "model", "model_name", "modelVersion", "model_version")),
        name_of(metadata.get("id"), first_of(body, "id", "responseId", "response_id")),
        tokens._replace(service_tier=tier) if tokens and tier else tokens,
    )


def _is_tool_on_offer(message: object) -> bool:
    """Langfuse's LangChain handler appends each definition to the prompt, as a message of role `tool`."""
    fields = dict_of(message)
    return (
        fields.keys() == {"role", "content"}
        and fields["role"] == "tool"
        and bool(
            dict_of(fields["content"]).keys() & {"function", "input_schema", "parameters", "toolSpec", "type"}
        )
    )


def _choices_in(body: dict[str, Any]) -> list[Any]:
    choices = list_of(first_of(body, "choices", "candidates", "generations"))
    return choices[0] if choices and isinstance(choices[0], list) else choices


def _said_in(holder: dict[str, Any]) -> Any:
    if is_message(holder) and "message" not in holder:
        return holder
    said = first_of(holder, "message", "content", "output")
    if isinstance(said, dict | list):
        return said
    text = first_of(holder, "text", "output")
    return None if text is None else {"content": text}
