"""The whole request and response of a model call, as providers and LangChain write them."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from reportcard.messages.tools import read_grounding
from reportcard.messages.turns import Turn, is_message, read_completion, read_instructions, read_messages
from reportcard.messages.usage import TokenCounts, read_usage
from reportcard.messages.values import dict_of, first_of, list_of, name_of, text_of

CUT_OFF = "The answer was cut off"
_CUT_OFF_BY = {
    reason: cause
    for cause, reasons in {
        "the token limit": "length max_tokens max_output_tokens model_length model_context_window_exceeded"
        " token_limit error_limit",
        "a content filter": "content_filter content_filtered refusal safety recitation blocklist spii"
        " prohibited_content image_safety model_armor jailbreak error_toxic",
        "the provider": "incomplete failed cancelled abort timeout time_limit insufficient_system_resource"
        " language",
        "a malformed output": "malformed_function_call malformed_tool_use malformed_model_output"
        " unexpected_tool_call",
        "a broken stream": "error",
    }.items()
    for reason in reasons.split()
}
_NAME_OF_THE_ENUM = re.compile(r"^finish_?reason[._]")
_INTERVENED = "guardrail_intervened"
_MASKED_BY_BEDROCK = re.compile(r"\{[A-Z_]+\}")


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


@lru_cache(maxsize=256)
def cut_off_error(finish_reason: str | None) -> str | None:
    """The error of a reply whose answer ended for this reason, or None if the answer is whole."""
    cause = _CUT_OFF_BY.get(_NAME_OF_THE_ENUM.sub("", (finish_reason or "").lower().replace("-", "_")))
    return cause and f"{CUT_OFF} by {cause} (finish reason: {finish_reason})."


def stopping_guardrail(finish_reason: str | None, answer: str | None) -> str | None:
    """Bedrock puts its guardrail's message in the model's place, and gives this reason for masking too."""
    is_stopped = finish_reason == _INTERVENED and not _MASKED_BY_BEDROCK.search(answer or "")
    return "Bedrock Guardrails" if is_stopped else None


def is_response(value: object) -> bool:
    """Whether this is a provider's whole response. Any other object may be the answer itself."""
    fields = dict_of(value)
    if any(isinstance(fields.get(name), list) for name in ("choices", "candidates", "generations")):
        return read_response(fields).completion is not None or bool(_blocked_prompt(fields))
    return (
        fields.get("object") == "response"
        or "stopReason" in fields
        or ("done" in fields and is_message(fields.get("message")))  # Ollama
        or bool(_blocked_prompt(fields))
    )


def told_finish_reason(body: dict[str, Any]) -> str | None:
    """The finish reason in a response, or in an event of a stream. Some providers give it in other words."""
    if body.get("amazon-bedrock-guardrailAction") == "INTERVENED":
        return _INTERVENED
    if blocked := _blocked_prompt(body):
        return blocked if cut_off_error(blocked) else "content_filter"
    return name_of(
        first_of(body, "finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
    )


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
    if completion and choices:
        completion.tool_calls += read_grounding(choices[0])
    # LangChain keeps what the provider said of the call on the message.
    message = dict_of(said[0]) | dict_of(dict_of(said[0]).get("kwargs"))
    metadata = dict_of(body.get("llm_output")) | dict_of(message.get("response_metadata"))
    fields = metadata | body | (choices[0] if choices else {})
    usage = message.get("usage_metadata") or first_of(fields, "usage", "usageMetadata", "usage_metadata")
    tokens = read_usage(usage or fields.get("token_usage") or body)
    tier = name_of(fields.get("service_tier"), dict_of(fields.get("serviceTier")).get("type"))
    finish_reason = name_of(
        dict_of(fields.get("incomplete_details")).get("reason"),
        told_finish_reason(fields) or told_finish_reason(dict_of(fields.get("generation_info"))),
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


def _blocked_prompt(body: dict[str, Any]) -> str | None:
    """Why Gemini would not read the prompt."""
    feedback = dict_of(first_of(body, "promptFeedback", "prompt_feedback"))
    return name_of(first_of(feedback, "blockReason", "block_reason"))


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
