"""A reply as the judge sees it: named blocks, masked, each as long as the stored text."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.judging.quotes import Searchable
from reportcard.model import Reply, Source, Tool
from reportcard.privacy import Masker

# Some servers read these in a message as the start or end of a turn.
_TURN_MARKER = re.compile(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn>)|\[(?=/?INST\])")
_HIDDEN = re.compile(r"•+(?:\s•+)*")


@dataclass(frozen=True)
class Block:
    name: str
    content: Searchable
    source: str | None = None
    """Its id among `Reply.sources()`, if it can support a claim."""
    by_assistant: bool = False


class Place(NamedTuple):
    block: Block
    start: int
    end: int


class Record:
    def __init__(self, reply: Reply, settings: Settings) -> None:
        self.reply = reply
        self._masker = Masker(reply, settings) if settings.judge.mask else None
        shown = self._masker.reply() if self._masker else reply
        self.blocks = list(_blocks(shown, reply.sources(), self._heading))
        self.answer = self.blocks[-1]
        self.digest = digest([(block.name, block.content.text) for block in self.blocks], size=16)

    def find(self, quote: str, *, by_assistant: bool) -> Place | None:
        """The answer is searched before the tool calls, and sources before the rest."""
        blocks = (block for block in self.blocks if block.by_assistant == by_assistant)
        for block in sorted(blocks, key=lambda block: block is not self.answer and not block.source):
            if span := block.content.find(quote):
                return Place(block, *span)
        return None

    def contains(self, text: str) -> bool:
        return any(block.content.find(text) for block in self.blocks)

    def hides_unsourced_data(self, claim: Place) -> bool:
        """Masked values all look alike to the judge, so code compares them."""
        answer, sources = self.reply.answer or "", self.reply.sources()
        hidden = _HIDDEN.finditer(self.answer.content.text, claim.start, claim.end)
        words = {word for run in hidden for word in answer[run.start() : run.end()].casefold().split()}
        known = " ".join(source.text for source in sources).casefold() if words else ""
        return any(word not in known for word in words - {"•"})

    def _heading(self, text: str) -> str:
        """Ids and titles are logged text too."""
        line = " ".join(text.replace("]", ")").replace("[", "(").split())
        return _defused(self._masker.text(line) if self._masker else line)[:200]


def _blocks(reply: Reply, stored: list[Source], heading: Callable[[str], str]) -> Iterator[Block]:
    def block(name: str, text: str, source: str | None = None, *, by_assistant: bool = False) -> Block:
        return Block(heading(name), Searchable(_defused(text)), source, by_assistant)

    if reply.system:
        yield block("system", reply.system, "system")
    if reply.timestamp:
        yield block("date", f"{reply.timestamp:%A %Y-%m-%d}")
    if reply.tools:
        yield block("tools offered", "\n".join(map(_signature, reply.tools)))
    for place, message in enumerate(reply.history, 1):
        source_id = f"history:{place}" if message.role == "user" else None
        yield block(f"history, {message.role}", message.content, source_id)
    if reply.question:
        yield block("question", reply.question, "question")
    for place, (context, source) in enumerate(zip(reply.contexts or (), stored, strict=False), 1):
        yield block(
            f"context {place}, id {context.id}, {context.title or 'untitled'}", context.text, source.id
        )
    for place, call in enumerate(reply.tool_calls, 1):
        yield block(f"tool call {place}", f"{call.name}({_json(call.arguments)})", by_assistant=True)
        if call.result:
            yield block(f"tool result {place}", call.result, f"tool:{place}")
        if call.error:
            yield block(f"tool error {place}", call.error, None if call.result else f"tool:{place}")
    for reference in reply.reference:
        yield block("reference", reference)
    if reply.should_refuse is not None:
        yield block("expectation", f"should_refuse: {_json(reply.should_refuse)}")
    yield block("answer", reply.answer or "", by_assistant=True)


def _signature(tool: Tool) -> str:
    return f"{tool.name}: {tool.description or ''} {_json(tool.parameters)}"


def _json(value: object) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _defused(text: str) -> str:
    return _TURN_MARKER.sub("‹", text)
