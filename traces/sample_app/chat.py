"""What the assistant needs of a language model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

OnText = Callable[[str], None]
"""Receives an answer piece by piece, as it is written."""


class ModelError(Exception):
    """The model gave no answer."""


@dataclass(frozen=True)
class ToolRequest:
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class ChatMessage:
    role: str
    text: str = ""
    requests: list[ToolRequest] = field(default_factory=list)
    answers_request: str | None = None


@dataclass(frozen=True)
class Completion:
    message: ChatMessage
    input_tokens: int
    output_tokens: int


class Model(Protocol):
    name: str
    provider: str

    async def complete(self, messages: list[ChatMessage], on_text: OnText) -> Completion: ...
