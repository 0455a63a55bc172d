"""Reads an answer from a response as it arrives: one JSON body, server-sent events, JSON lines or text."""

import re
from typing import Any

import orjson

from reportcard.targets.app import HttpApp
from reportcard.targets.outcome import ErrorKind, Outcome

MAX_RESPONSE_BYTES = 16 * 2**20

_Path = tuple[str, ...]

_TOKEN_COUNTS: dict[str, list[_Path]] = {
    "input_tokens": [("prompt_tokens",), ("input_tokens",)],
    "cached_input_tokens": [(f"{name}_tokens_details", "cached_tokens") for name in ("prompt", "input")],
    "output_tokens": [("completion_tokens",), ("output_tokens",)],
}
_STREAM_TYPES = ("text/event-stream", "application/x-ndjson", "application/jsonl")
_LONGEST_MESSAGE = 200


class ResponseReader:
    """`feed` it the body as it comes, then take its `outcome`."""

    def __init__(self, app: HttpApp, status: int, content_type: str) -> None:
        self._app, self._status, self._type = app, status, content_type.lower()
        self.streamed = status // 100 == 2 and self._type.startswith(_STREAM_TYPES)
        self._path = tuple(re.findall(r"[^.\[\]$]+", app.answer_path or ""))
        self._unread = bytearray()
        self._bytes = 0
        self._pieces: list[str] = []
        self._seen = Outcome()
        self._is_chat = self._finished = False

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
        self._unread += chunk
        if self.streamed and b"\n" in chunk:
            *lines, self._unread = self._unread.split(b"\n")
            for line in lines:
                self._read_line(line)

    def outcome(self) -> Outcome:
        """Of a response that was read to its end."""
        if self.is_full:
            return self.failure("unreadable", f"The response is over {MAX_RESPONSE_BYTES // 2**20} MiB.")
        if self._status // 100 != 2:
            kind: ErrorKind = "429" if self._status == 429 else "5xx" if self._status >= 500 else "4xx"
            said = _message_in(_parsed(self._unread)) or self._unread.decode(errors="replace")
            return self.failure(kind, f"HTTP {self._status}: {said}".strip(": "))
        if self.streamed:
            self._read_line(self._unread)
        elif fault := self._read_body():
            return self.failure("unreadable", fault)
        if self._seen.error:
            return self.failure("broken_stream" if self.streamed else "unreadable", self._seen.error)
        if self.streamed and self._is_chat and not self._finished:
            return self.failure("broken_stream", "The stream ended before the answer did.")
        self._seen.answer = self._app.without_secrets("".join(self._pieces))
        if not self._seen.answer.strip():
            return self.failure("empty_answer", "The answer is empty.")
        return self._seen

    def failure(self, kind: ErrorKind, message: str) -> Outcome:
        """Of a response that failed or was cut off, with as much of the answer as had come."""
        self._seen.answer = self._app.without_secrets("".join(self._pieces)) or None
        self._seen.error = " ".join(self._app.without_secrets(message).split())[:_LONGEST_MESSAGE]
        self._seen.error_kind = kind
        return self._seen

    def _read_body(self) -> str | None:
        """Returns the fault, if the body holds no place for an answer."""
        body = _parsed(self._unread)
        if body is None and self._type.startswith("text/plain") and self._app.template is not None:
            self._pieces.append(self._unread.decode(errors="replace"))
        elif body is None and self._unread.strip():
            return f"The response is not JSON, but {self._type or 'of no stated type'}."
        elif body is not None and not self._read_event(body) and not (self._is_chat or self._seen.error):
            fields = ", ".join(body) if isinstance(body, dict) else "none"
            place = self._app.answer_path or "choices.0.message.content"
            return f"The response has no text at {place}. Set --answer-path; its fields are: {fields}."
        return None

    def _read_line(self, line: bytearray) -> None:
        data = line.removeprefix(b"data:").strip()
        if data == b"[DONE]":
            self._finished = True
        elif data.startswith(b"{"):
            if (event := _parsed(data)) is None:
                self._seen.error = "An event of the stream is not JSON."
            else:
                self._read_event(event)

    def _read_event(self, event: Any) -> bool:
        """Returns whether the answer's place holds text, empty or not."""
        fields = event if isinstance(event, dict) else {}
        choice = _at(fields.get("choices"), ("0",))
        self._is_chat |= "choices" in fields
        self._finished |= isinstance(choice, dict) and bool(choice.get("finish_reason"))
        if fields.get("error"):
            self._seen.error = _message_in(fields) or "The app reported an error."
        if isinstance(model := fields.get("model"), str):
            self._seen.model = model or self._seen.model
        if usage := fields.get("usage"):
            self._read_usage(usage)
        if text := _text_in(_at(event, self._path) if self._path else _content_of(choice)):
            self._pieces.append(text)
        return text is not None

    def _read_usage(self, usage: Any) -> None:
        for name, paths in _TOKEN_COUNTS.items():
            for path in paths:
                if type(count := _at(usage, path)) is int and 0 <= count <= 10**9:
                    setattr(self._seen, name, count)


def _parsed(text: bytearray) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return None


def _at(value: Any, path: _Path) -> Any:
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and step.removeprefix("-").isdecimal():
            value = value[int(step)] if -len(value) <= int(step) < len(value) else None
        else:
            return None
    return value


def _content_of(choice: Any) -> Any:
    said = isinstance(choice, dict) and (choice.get("delta") or choice.get("message"))
    return said.get("content") or said.get("refusal") if isinstance(said, dict) else None


def _text_in(content: Any) -> str | None:
    """Content is a text, or a list of parts."""
    if isinstance(content, list):
        return "".join(text for part in content if isinstance(text := _at(part, ("text",)), str))
    return content if isinstance(content, str) else None


def _message_in(body: Any) -> str | None:
    places = ("error", "message"), ("error",), ("detail",), ("message",)
    return next((text for place in places if isinstance(text := _at(body, place), str)), None)
