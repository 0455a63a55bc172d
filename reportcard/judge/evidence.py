"""A reply as the judge sees it, in named and masked blocks, and the place of each quote in it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.model import Reply, Source, Tool
from reportcard.privacy import Masker

_PIECE = re.compile(r"(\s+)|(•+)|([*`\\])|.", re.DOTALL)
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
_WRAPPING = " \"'…."
_MEANINGFUL = re.compile(r"\w.*\w|•", re.DOTALL)
_MOST_TRIES = 100

# Some servers read these in a message as the start or end of a turn.
_TURN_MARKER = re.compile(r"<(?=[|｜]|/?s>|(?:start|end)_of_turn>)|\[(?=/?INST\])")
_HIDDEN = re.compile(r"•+(?:\s•+)*")


class Searchable:
    def __init__(self, text: str) -> None:
        self.text = text

    def find(self, quote: str) -> tuple[int, int] | None:
        """The offsets of the first place where the quote stands as whole words."""
        wanted = _folded(quote)[0].strip(_WRAPPING)
        if not _MEANINGFUL.search(wanted):
            return None
        folded, places = self._index
        start = -1
        for _ in range(_MOST_TRIES):
            if (start := folded.find(wanted, start + 1)) < 0:
                break
            end = start + len(wanted)
            if not _splits_a_word(folded, start) and not _splits_a_word(folded, end):
                return places[start][0], places[end - 1][1]
        return None

    @cached_property
    def _index(self) -> tuple[str, list[tuple[int, int]]]:
        return _folded(self.text)


def _folded(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text in its plainest form, and where each of its characters came from."""
    characters: list[str] = []
    places: list[tuple[int, int]] = []
    for piece in _PIECE.finditer(text):
        space, hidden, emphasis = piece.groups()
        if emphasis or (space and characters[-1:] == [" "]):
            continue
        plain = " " if space else "•" if hidden else piece[0].translate(_PLAIN).casefold()
        characters += plain
        places += [piece.span()] * len(plain)
    return "".join(characters), places


def _splits_a_word(text: str, place: int) -> bool:
    """Scripts without letter case often have no spaces either, so only cased letters and digits count."""
    around = text[max(place - 1, 0) : place + 1]
    return len(around) == 2 and all(character.isdigit() or character.islower() for character in around)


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


class JudgeInput:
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
