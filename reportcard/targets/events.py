"""Splits a stream of bytes into events: server-sent events, JSON lines, or Vercel's numbered parts."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from reportcard.messages.values import dict_of, from_json

_PART = re.compile(r'([0-9a-k]):(["\[{].*)')


class Event(NamedTuple):
    name: str
    data: object
    """A JSON value, or else the text as it came."""


class EventParser:
    """Unlike a strict parser, it needs no empty line after a whole JSON object: some apps send none."""

    def __init__(self) -> None:
        self._unread = bytearray()
        self._after_return = False
        self._name = ""
        self._lines: list[str] = []

    def feed(self, chunk: bytes) -> Iterator[Event]:
        if not chunk:
            return
        # A line ends in CR, LF or both, and a chunk may end between the two.
        whole = chunk.removeprefix(b"\n") if self._after_return else chunk
        self._after_return = chunk.endswith(b"\r")
        for piece in whole.splitlines(keepends=True):
            self._unread += piece
            if piece.endswith((b"\r", b"\n")):
                line = self._unread.decode("utf-8-sig", errors="replace").rstrip("\r\n")
                self._unread.clear()
                if event := self._read_line(line):
                    yield event

    def _read_line(self, line: str) -> Event | None:
        if not line:
            return self._finish_event()
        if line.startswith("{"):
            parsed = from_json(line)
            return Event("", line if parsed is None else parsed)
        field, _, value = line.partition(":")
        value = value.removeprefix(" ")
        if field == "event":
            self._name = value.strip()
        elif field == "data":
            if not self._lines and isinstance(whole := from_json(value), dict):
                name, self._name = self._name, ""
                return Event(name, whole)
            self._lines.append(value)
        return None

    def _finish_event(self) -> Event | None:
        name, text = self._name, "\n".join(self._lines).strip()
        self._name, self._lines = "", []
        parsed = from_json(text)
        return Event(name, text if parsed is None else parsed) if name or text else None


def numbered_parts(text: str) -> list[dict[str, Any]] | None:
    """The plain-text stream of Vercel's AI SDK 4, as the events of later versions, or else None."""
    lines = text.split("\n")
    if not _PART.fullmatch(lines[0]) or from_json(lines[0][2:]) is None:
        return None
    events: list[dict[str, Any]] = []
    for part in filter(None, map(_PART.fullmatch, lines)):
        match part[1], from_json(part[2]):
            case "f", _:
                events.append({"type": "start-step"})
            case "0", value:
                events.append({"type": "text-delta", "delta": value})
            case "3", value:
                events.append({"type": "error", "errorText": value})
            case "d", value:
                events.append(dict_of(value) | {"type": "finish"})
    return events
