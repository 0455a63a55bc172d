"""Cuts a reply's sources into passages: a sentence or a short record each."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from itertools import groupby

from reportcard.model import Reply, ToolCall
from reportcard.text import records
from reportcard.text.literals import squeezed, without_literals
from reportcard.text.markdown import statements
from reportcard.text.quantities import Quantity, quantities
from reportcard.text.sentences import Sentence, sentences, windows
from reportcard.text.terms import content_stems

_HEADING_LENGTH = 90
_HEADINGS = {"system": "System:", "customer": "User:"}
# With no seconds before it, "-17:00" is the end of a time slot and not a time zone.
_SECONDS_AND_ZONE = r"(?::\d\d(?:\.\d+)?(?:-\d\d:\d\d)?)?(?:Z|\+\d\d:\d\d)?"
_ISO_DATE = re.compile(rf"\b(\d{{4}}-\d\d-\d\d)(?:[T ](\d\d:\d\d){_SECONDS_AND_ZONE})?\b")
_TABLE_RULE = re.compile(r"-\s?\|\s?:?-")


@dataclass(frozen=True, eq=False)
class Passage:
    source: str
    kind: str
    """That of its source, or "assistant" for an earlier turn, which is no source."""
    heading: str
    """The title of its source, or the tool call that gave it."""
    start: int
    end: int
    text: str

    @property
    def is_said(self) -> bool:
        """Whether it is part of the conversation, and not something that the app was given."""
        return self.kind in ("customer", "assistant")

    @cached_property
    def titled(self) -> str:
        return f"{self.heading} {self.text}" if self.kind in ("context", "tool") else self.text

    @cached_property
    def size(self) -> int:
        return size_of(self.text)

    @cached_property
    def stems(self) -> set[str]:
        return content_stems(self.titled)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return quantities(without_literals(self.titled))

    @cached_property
    def squeezed(self) -> str:
        return squeezed(self.titled)


def size_of(text: str) -> int:
    """In bytes, of which a token has about four in any script."""
    return len(text.encode(errors="replace"))


def as_premise(chosen: Sequence[Passage]) -> str:
    by_source = groupby(chosen, lambda passage: (passage.source, passage.heading))
    return " ".join(
        f"{heading} {' '.join(one.text for one in run)}".strip() for (_, heading), run in by_source
    )


def passages(reply: Reply) -> list[Passage]:
    sources = reply.sources()
    titles = {
        source.id: context.title for context, source in zip(reply.contexts or (), sources, strict=False)
    }
    calls = {f"tool:{place}": call for place, call in enumerate(reply.tool_calls, 1)}
    found: list[Passage] = []
    for source in sources:
        if source.kind == "tool":
            heading = _heading_of_call(calls[source.id])
        elif title := titles.get(source.id):
            heading = f"{title[:_HEADING_LENGTH]}:"
        else:
            heading = _HEADINGS.get(source.kind, "")
        found += _cut(source.id, source.kind, heading, source.text)
    for place, message in enumerate(reply.history, 1):
        if message.role == "assistant":
            found += _cut(f"history:{place}", "assistant", "Assistant:", message.content)
    return found


def _heading_of_call(call: ToolCall) -> str:
    name = re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", call.name[:_HEADING_LENGTH]).lower()
    given = call.arguments or {}
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if str(value) not in (call.result or "")}
    arguments = records.field_text(records.parse(json.dumps(given, default=str)))
    arguments = "" if arguments == "(none)" else f" {_spelt_out(arguments[:_HEADING_LENGTH])}"
    return f"{name}{arguments}{'' if call.result else ' failed with an error'}:"


@lru_cache(maxsize=512)
def _cut(source: str, kind: str, heading: str, text: str) -> list[Passage]:
    parts = (part for sentence in _sentences(text) for part in windows(sentence))
    return [Passage(source, kind, heading, start, end, _spelt_out(part)) for start, end, part in parts]


def _sentences(text: str) -> Iterator[Sentence]:
    if records.is_record(text) or text.strip() in ("[]", "{}"):
        yield from records.records(text)
    elif _TABLE_RULE.search(text) and "```" not in text:
        yield from (Sentence(*statement[:3]) for statement in statements(text))
    else:
        yield from sentences(text)


def _spelt_out(text: str) -> str:
    """With dates as an answer would give them, so that the weekday can be checked too."""

    def in_words(match: re.Match[str]) -> str:
        try:
            day = date.fromisoformat(match[1])
        except ValueError:
            return match[0]
        return f"{day:%A} {day.day} {day:%B %Y}" + (f" at {match[2]}" if match[2] else "")

    return " ".join(_ISO_DATE.sub(in_words, text).replace("**", "").split())
