"""A streamed response, put together from its events: those of OpenAI's two APIs, Anthropic, Bedrock,
Gemini, Ollama and Vercel's AI SDK."""

import re
from typing import Any

from reportcard.messages.bodies import ChatResponse, error_in, told_finish_reason
from reportcard.messages.tools import ToolUse, read_arguments
from reportcard.messages.turns import Turn, read_message
from reportcard.messages.usage import read_usage
from reportcard.messages.values import dict_of, first_of, list_of, name_of, text_of

_ASIDE = re.compile(r"reason|think|thought|tool|argument|_call|input_json|audio\.delta", re.IGNORECASE)
_TEXT_EVENTS = {"response.output_text.delta", "response.refusal.delta", "text-delta"}
_FAILURES = {"error", "abort", "response.failed", "RUN_ERROR"}
_RESPONSES_ENDS = {"response.completed", "response.incomplete", "response.failed"}
_UNEXPLAINED = "The stream reported an error."


class Stream:
    """`add` each event as it comes, then take the `response`."""

    def __init__(self) -> None:
        self.error: str | None = None
        self.is_open = False
        """Whether its protocol has an event that ends the answer, and that event has not come."""
        self._needs_message_stop = False
        self._texts: list[str] = []
        self._calls: list[tuple[ToolUse, list[str]]] = []
        self._usage: dict[str, Any] = {}
        self._finish_reason: str | None = None
        self._model: str | None = None
        self._tier: str | None = None

    def add(self, event: dict[str, Any], name: str = "") -> str | None:
        """Returns the text that the event adds to the answer. `name` is that of a server-sent event."""
        kind = name_of(event.get("type")) or name
        body = dict_of(first_of(event, "response", "message", "metadata"))
        # An app's own protocol can name the event inside the data.
        own_name = kind or first_of(event, "event", "status")
        is_failure = kind in _FAILURES or "error" in (name, own_name)
        if is_failure or (("error" in event or "errorText" in event) and not is_aside(event, name)):
            said = error_in(body) or error_in(event | {"type": "error"} if is_failure else event)
            self.error = said or self.error or (_UNEXPLAINED if is_failure else None)
        self._model = name_of(event.get("model"), body.get("model"), event.get("modelVersion"), self._model)
        self._tier = name_of(event.get("service_tier"), body.get("service_tier"), self._tier)
        if usage := first_of(event, "usage", "usageMetadata") or body.get("usage"):
            self._usage |= {key: count for key, count in dict_of(usage).items() if count is not None}

        if "choices" in event or "candidates" in event:
            text = self._add_choice(event)
        elif kind.startswith("response."):
            text = self._add_responses_event(event, kind, body)
        elif kind.startswith(("message_", "content_block_")):
            text = self._add_anthropic_event(event, kind)
        else:
            text = self._add_other_event(event, kind)
        # Bedrock's guardrail has the last word, in whichever event it comes.
        if "amazon-bedrock-guardrailAction" in event:
            self._end_with(told_finish_reason(event))
        if text:
            self._texts.append(text)
        return text

    def close(self) -> None:
        """For `[DONE]`. A proxy may send that after an Anthropic stream that broke."""
        self.is_open = self.is_open and self._needs_message_stop

    def response(self) -> ChatResponse:
        calls = tuple(
            ToolUse(use.id, use.name, read_arguments("".join(pieces) or "{}")) for use, pieces in self._calls
        )
        completion = Turn("assistant", "".join(self._texts) or None, calls)
        tokens = read_usage({"service_tier": self._tier} | self._usage)
        return ChatResponse(completion, self._finish_reason, self._model, tokens=tokens)

    def _add_choice(self, event: dict[str, Any]) -> str | None:
        choices = map(dict_of, list_of(first_of(event, "choices", "candidates")))
        choice = next((choice for choice in choices if not choice.get("index")), {})
        self._end_with(first_of(choice, "finish_reason", "finishReason"))
        self.is_open = not self._finish_reason and (self.is_open or bool(choice))
        said = dict_of(first_of(choice, "delta", "message", "content"))
        for call in map(dict_of, list_of(said.get("tool_calls"))):
            function = dict_of(call.get("function"))
            self._add_call(call.get("id"), function.get("name"), function.get("arguments"))
        content = said.get("content") or said.get("refusal") or said.get("parts") or choice.get("text")
        if isinstance(content, list):
            return read_message({"role": "assistant", "content": content}).text
        return text_of(content)

    def _add_responses_event(self, event: dict[str, Any], kind: str, body: dict[str, Any]) -> str | None:
        self.is_open = kind not in _RESPONSES_ENDS
        if kind == "response.incomplete":
            self._end_with(dict_of(body.get("incomplete_details")).get("reason") or "incomplete")
        return text_of(event.get("delta")) if kind in _TEXT_EVENTS else None

    def _add_anthropic_event(self, event: dict[str, Any], kind: str) -> str | None:
        if kind in ("message_start", "content_block_delta", "message_stop"):
            self.is_open = self._needs_message_stop = kind != "message_stop"
        block, delta = dict_of(event.get("content_block")), dict_of(event.get("delta"))
        self._end_with(delta.get("stop_reason"))
        if block.get("type") == "tool_use":
            self._add_call(block.get("id"), block.get("name"), None)
        self._add_call(None, None, delta.get("partial_json"))
        return text_of(delta.get("text"))

    def _add_other_event(self, event: dict[str, Any], kind: str) -> str | None:
        if kind in ("start-step", "text-start", "finish"):  # Vercel
            self.is_open = kind != "finish"
        elif kind in ("RUN_STARTED", "RUN_FINISHED", "message-start", "message-end"):  # AG-UI, Cohere
            self.is_open = kind in ("RUN_STARTED", "message-start")
        elif "messageStart" in event or "messageStop" in event:  # Bedrock
            self.is_open = "messageStart" in event
        elif isinstance(event.get("done"), bool) and "created_at" in event:  # Ollama
            self.is_open = not event["done"]
            self._usage |= {key: event[key] for key in ("prompt_eval_count", "eval_count") if key in event}
        ending = dict_of(first_of(event, "messageStop", "details", "delta"))
        self._end_with(told_finish_reason(ending) or told_finish_reason(event))
        if kind in _TEXT_EVENTS:
            return text_of(first_of(event, "delta", "textDelta", "text"))
        start = dict_of(dict_of(event.get("contentBlockStart")).get("start"))
        delta = dict_of(dict_of(event.get("contentBlockDelta")).get("delta"))
        if use := dict_of((start or delta).get("toolUse")):
            self._add_call(use.get("toolUseId"), use.get("name"), use.get("input"))
        if "done" in event:
            return text_of(dict_of(event.get("message")).get("content") or event.get("response"))
        return text_of(delta.get("text"))

    def _add_call(self, call_id: object, name: object, arguments: object) -> None:
        """A call starts with its name, and its arguments follow in pieces."""
        if name:
            self._calls.append((ToolUse(name_of(call_id), name_of(name)), []))
        if self._calls and (piece := text_of(arguments)):
            self._calls[-1][1].append(piece)

    def _end_with(self, reason: object) -> None:
        self._finish_reason = name_of(reason, self._finish_reason)


def is_aside(event: dict[str, Any], name: str = "") -> bool:
    """Whether an event holds reasoning or is about a tool. Its text is then no part of the answer."""
    kinds = [name, event.get("type"), event.get("event"), dict_of(event.get("delta")).get("type")]
    if any(isinstance(kind, str) and _ASIDE.search(kind) for kind in kinds):
        return True
    contents = (dict_of(dict_of(candidate).get("content")) for candidate in list_of(event.get("candidates")))
    parts = [dict_of(part) for content in contents for part in list_of(content.get("parts"))]
    return bool(parts) and all(part.get("thought") for part in parts)
