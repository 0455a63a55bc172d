"""Reads an answer from a response as it arrives: one JSON body, server-sent events, JSON lines or text."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from reportcard.messages import (
    ChatResponse,
    Stream,
    TokenCounts,
    cut_off_error,
    error_in,
    is_aside,
    read_message,
    read_response,
)
from reportcard.messages.values import dict_of, from_json, text_of
from reportcard.targets.app import HttpApp
from reportcard.targets.events import EventParser, numbered_parts

MAX_RESPONSE_BYTES = 16 * 2**20

_STREAM_TYPES = ("text/event-stream", "application/x-ndjson", "application/jsonl")
_LONGEST_MESSAGE = 200


ErrorKind = Literal[
    "429", "5xx", "4xx", "timeout", "connection", "broken_stream", "incomplete", "empty_answer", "unreadable"
]

ERROR_KINDS: dict[ErrorKind, str] = {
    "429": "429",
    "5xx": "5xx",
    "4xx": "Other status",
    "timeout": "Timeout",
    "connection": "Connection",
    "broken_stream": "Broken stream",
    "incomplete": "Incomplete",
    "empty_answer": "Empty answer",
    "unreadable": "Unreadable",
}
"""Each kind, with its heading in a table."""


@dataclass(slots=True)
class TargetResponse:
    """What came of one request. Except for `error_kind`, the fields are those of a `Reply`."""

    answer: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    cached_input_tokens: int | None = None
    output_tokens: int | None = None
    error: str | None = None
    error_kind: ErrorKind | None = None
    calls: tuple[dict[str, Any], ...] = ()
    """The whole usage, where the price depends on more than the three counts."""


class ResponseReader:
    """`feed` it the body as it comes, then take its `outcome`."""

    def __init__(self, app: HttpApp, status: int, content_type: str) -> None:
        self._app, self._status, self._type = app, status, content_type.lower()
        self.streamed = status // 100 == 2 and self._type.startswith(_STREAM_TYPES)
        self._path = tuple(re.findall(r"[^.\[\]$]+", app.answer_path or ""))
        self._bytes = 0
        self._body = bytearray()
        self._events = EventParser()
        self._stream = Stream()
        self._pieces: list[str] = []

    @property
    def has_begun(self) -> bool:
        """Whether a stream has brought the first of the answer."""
        return bool(self._pieces)

    @property
    def is_full(self) -> bool:
        """Whether to stop reading."""
        return self._bytes > MAX_RESPONSE_BYTES

    def feed(self, chunk: bytes) -> None:
        self._bytes += len(chunk)
        if self.streamed:
            for name, data in self._events.feed(chunk):
                self._read_event(name, data)
        else:
            self._body += chunk

    def outcome(self) -> TargetResponse:
        """Of a response that was read to its end."""
        if self.is_full:
            return self.failure("unreadable", f"The response is over {MAX_RESPONSE_BYTES // 2**20} MiB.")
        if self.streamed:
            return self._stream_outcome()
        text = self._body.decode(errors="replace")
        body = from_json(text)
        if self._status // 100 != 2:
            kind: ErrorKind = "429" if self._status == 429 else "5xx" if self._status >= 500 else "4xx"
            said = error_in(dict_of(body) | {"type": "error"}) or text
            return self.failure(kind, f"HTTP {self._status}: {said}".strip(": "))
        if body is not None:
            return self._json_outcome(body)
        if parts := numbered_parts(text):
            self._pieces += filter(None, map(self._stream.add, parts))
            return self._stream_outcome()
        if text.strip() and not (self._type.startswith("text/plain") and self._app.template is not None):
            return self.failure("unreadable", f"The response is not JSON, but {self._type or 'of no type'}.")
        self._pieces.append(text)
        return self._finished(ChatResponse())

    def failure(self, kind: ErrorKind, message: str, response: ChatResponse | None = None) -> TargetResponse:
        """Of a response that failed or was cut off, with as much of the answer as had come."""
        outcome = self._so_far(response or self._stream.response())
        outcome.error = " ".join(self._app.without_secrets(message).split())[:_LONGEST_MESSAGE]
        outcome.error_kind = kind
        return outcome

    def _read_event(self, name: str, data: object) -> None:
        if isinstance(data, dict):
            text = self._stream.add(data, name)
            if self._path:
                text = None if is_aside(data, name) else _text_at(data, self._path)
            if text:
                self._pieces.append(text)
        elif name == "error":
            self._stream.add({"message": data}, name)
        elif data == "[DONE]":
            self._stream.close()
        elif isinstance(data, str) and data.startswith("{"):
            self._stream.error = self._stream.error or "An event of the stream is not JSON."

    def _stream_outcome(self) -> TargetResponse:
        self.feed(b"\n\n")
        if self._stream.error:
            return self.failure("broken_stream", self._stream.error)
        if self._stream.is_open:
            return self.failure("broken_stream", "The stream ended before the answer did.")
        return self._finished(self._stream.response())

    def _json_outcome(self, body: Any) -> TargetResponse:
        fields = dict_of(body)
        response = read_response(fields)
        text = _text_at(body, self._path) if self._path else response.completion and response.completion.text
        self._pieces.append(text or "")
        if error := error_in(fields):
            return self.failure("unreadable", error, response)
        if text is None and "choices" not in fields and not cut_off_error(response.finish_reason):
            place = self._app.answer_path or "choices.0.message.content"
            advice = f"Set --answer-path; its fields are: {', '.join(fields) or 'none'}."
            return self.failure("unreadable", f"The response has no text at {place}. {advice}", response)
        return self._finished(response)

    def _finished(self, response: ChatResponse) -> TargetResponse:
        if cut_off := cut_off_error(response.finish_reason):
            return self.failure("incomplete", cut_off, response)
        outcome = self._so_far(response)
        if not (outcome.answer or "").strip():
            return self.failure("empty_answer", "The answer is empty.", response)
        return outcome

    def _so_far(self, response: ChatResponse) -> TargetResponse:
        tokens = response.tokens or TokenCounts()
        answer = self._app.without_secrets("".join(self._pieces)) or None
        outcome = TargetResponse(answer, response.model, tokens.input, tokens.cached, tokens.output)
        if tokens.cache_write or tokens.web_searches or tokens.service_tier not in (None, "default"):
            outcome.calls = (tokens.as_usage().model_dump(exclude_none=True),)
        return outcome


def _text_at(value: Any, path: tuple[str, ...]) -> str | None:
    """What stands there is a text, or a list of parts."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and step.removeprefix("-").isdecimal():
            value = value[int(step)] if -len(value) <= int(step) < len(value) else None
        else:
            return None
    if isinstance(value, list):
        return read_message({"role": "assistant", "content": value}).text or ""
    return text_of(value)
