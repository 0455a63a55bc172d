"""A stand-in for a language model: it reads its answers from a script, so it needs no key."""

import asyncio
import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from .chat import ChatMessage, Completion, ModelError, OnText, ToolRequest
from .retrieval import DATA, search, stems

SCRIPTED_MODEL = "scripted-shop-model"

_CHARACTERS_A_TOKEN = 4
_THINKING_S = 0.08
_WORD_S = 0.004
_ORDER_ID = re.compile(r"LL-\d{5}")


@dataclass(frozen=True)
class Line:
    """One turn of data/script.yaml, which explains the fields."""

    ask: str
    say: str = ""
    say_v2: str | None = None
    call: dict[str, Any] | None = None
    seconds: float | None = None
    tokens: tuple[int, int] | None = None
    fail: str | None = None


@cache
def conversations(name: str = "script.yaml") -> list[list[Line]]:
    script = yaml.safe_load((DATA / name).read_bytes())
    return [[Line(**turn) for turn in conversation] for conversation in script]


class ScriptedModel:
    name = SCRIPTED_MODEL
    provider = "scripted"

    def __init__(self, version: int, script: str = "script.yaml") -> None:
        self._version = version
        self._lines = {_letters(line.ask): line for lines in conversations(script) for line in lines}

    async def complete(self, messages: list[ChatMessage], on_text: OnText) -> Completion:
        question = next(message.text for message in reversed(messages) if message.role == "user")
        tool_result = messages[-1].text if messages[-1].role == "tool" else None
        line = self._lines.get(_letters(question)) or _improvise(question, tool_result)
        if line.call and tool_result is None:
            await asyncio.sleep(_THINKING_S)
            request = ToolRequest(f"call_{len(messages)}", **line.call)
            return _counted(messages, ChatMessage("assistant", requests=[request]))

        answer = line.say_v2 if self._version == 2 and line.say_v2 else line.say
        words = re.findall(r"\S+\s*", answer)
        await asyncio.sleep(line.seconds - len(words) * _WORD_S if line.seconds else _THINKING_S)
        if line.fail:
            raise ModelError(line.fail)
        for word in words:
            await asyncio.sleep(_WORD_S)
            on_text(word)
        said = ChatMessage("assistant", answer)
        return Completion(said, *line.tokens) if line.tokens else _counted(messages, said)


def _improvise(question: str, tool_result: str | None) -> Line:
    """Off the script it quotes an article from memory, as a model would: given that article or not."""
    if order := _ORDER_ID.search(question):
        status = json.loads(tool_result or "{}").get("status")
        answer = f"Order {order[0]} is {status}." if status else f"Sorry, I couldn't find order {order[0]}."
        return Line(question, answer, call={"name": "get_order", "arguments": {"order_id": order[0]}})
    for place, (article, _) in enumerate(search(question), 1):
        if not article.id.startswith("ticket"):
            asked = stems(question)
            sentences = article.text.removesuffix(".").split(". ")
            return Line(question, f"{max(sentences, key=lambda one: len(stems(one) & asked))} [{place}].")
    return Line(question, "Sorry, I can't help with that. Is there anything else that you need?")


def _letters(question: str) -> str:
    return re.sub(r"\W", "", question.casefold())


def _counted(prompt: list[ChatMessage], said: ChatMessage) -> Completion:
    return Completion(said, sum(map(_tokens, prompt)), _tokens(said))


def _tokens(message: ChatMessage) -> int:
    return 1 + len(message.text + "".join(map(str, message.requests))) // _CHARACTERS_A_TOKEN
