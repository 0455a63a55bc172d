"""Hides everyone's personal data in a reply and in whatever is said about it."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

from reportcard.config import Settings
from reportcard.model import Reply
from reportcard.privacy.emails import find_emails
from reportcard.privacy.entity import Entity, without_overlaps
from reportcard.privacy.fields import read_field
from reportcard.privacy.finder import allowed, find_with
from reportcard.privacy.known import KnownEntities

if TYPE_CHECKING:
    from reportcard.privacy.pseudonyms import Pseudonymizer

_VISIBLE = re.compile(r"\S")
_QUOTE = re.compile(r"“([^“”…]{4,400})…?”")
_TENANT = re.compile(r"(?:.*\W)?tenant[\W_]?(?:id|name)?", re.IGNORECASE)
_TEXT_FIELDS = {
    *("question", "answer", "system", "history", "contexts", "tools", "tool_calls", "error"),
    *("reference", "must_include", "must_not_include", "user_id", "session_id"),
    *("tags", "other_outputs", "stopped_by"),
}

Rewrite = Callable[[str, Entity | None], str]
"""Takes a text and, when its key marks all of it as personal, what it is."""


class Masker:
    """What one part of a reply shows to be personal, like a name in a tool result, is hidden in all."""

    def __init__(self, reply: Reply, settings: Settings) -> None:
        self._reply = reply
        self._allowed = allowed(settings.pii.allow)
        self._known: KnownEntities[Entity] = KnownEntities()
        self._find = cache(partial(find_with, reply.mentions))
        self._references: set[str] = set()
        self._fields = reply.model_dump(include=_TEXT_FIELDS, exclude_defaults=True)
        _rewritten(self._fields, self._learn)

    def text(self, text: str) -> str:
        """The same length as `text`, with "•" for each hidden character, so that offsets still fit."""
        masked = self._mask(text)
        return _QUOTE.sub(lambda quote: self._as_in_answer(quote, text), masked) if "“" in text else masked

    def value(self, value: Any) -> Any:
        """A JSON value with every text in it masked. A personal number becomes a masked text."""
        return _rewritten(value, lambda text, field: _hidden(text) if self._hides(field) else self.text(text))

    def reply(self) -> Reply:
        masked = self.value(self._fields)
        if self._reply.user_id:
            masked["user_id"] = _hidden(self._reply.user_id)
        for context, original in zip(masked.get("contexts") or (), self._reply.contexts or (), strict=True):
            context["id"] = self._name(original.id)
        masked["id"] = self._name(self._reply.id)
        rebuilt = Reply.model_validate(masked)
        return self._reply.model_copy(update={name: getattr(rebuilt, name) for name in masked})

    def with_stand_ins(self, text: str) -> str:
        """The text with invented values for personal data: the same one each time a datum recurs."""
        return self._replace(text, self._stand_ins.of)

    @cached_property
    def _stand_ins(self) -> "Pseudonymizer":
        from reportcard.privacy.pseudonyms import Pseudonymizer

        return Pseudonymizer()

    def _name(self, name: str) -> str:
        """Only what is plainly personal is masked in an id: many a harmless one looks like a card number."""
        name = re.sub(r"(?<!\d)\+\d{8,15}", lambda phone: _hidden(phone[0]), name)
        return self.text(name) if any(find_emails(name)) else name

    def _learn(self, text: str, field: Entity | None) -> str:
        for found in (field,) if field else self._find(text):
            if found.kind == "reference":
                self._references.add(found.value)
            elif found not in self._allowed:
                self._known.learn(found, text, found)
        return text

    def _hides(self, found: Entity | None) -> bool:
        if found is None or found.kind == "reference" or found in self._allowed:
            return False
        return found.kind not in ("phone number", "card number") or found.value not in self._references

    def _mask(self, text: str) -> str:
        return self._replace(text, lambda _, written: _hidden(written))

    def _replace(self, text: str, replacement: Callable[[Entity, str], str]) -> str:
        pieces, place = [], 0
        for found in without_overlaps(filter(self._hides, self._candidates(text))):
            pieces += [text[place : found.start], replacement(found, text[found.start : found.end])]
            place = found.end
        return "".join([*pieces, text[place:]])

    def _candidates(self, text: str) -> Iterator[Entity]:
        yield from self._find(text)
        for start, end, known in self._known.find(text):
            yield known[0]._replace(start=start, end=end)

    @cached_property
    def _answer_lines(self) -> tuple[str, str]:
        """The answer on one line, as a reason quotes it: plain and masked."""
        answer = self._reply.answer or ""
        plain, masked = (" ".join(re.sub("[“”]", '"', text).split()) for text in (answer, self._mask(answer)))
        return plain, masked

    def _as_in_answer(self, quote: re.Match[str], text: str) -> str:
        """A quote may hold too little of a datum to recognise, such as half a card number."""
        plain, masked = self._answer_lines
        place = plain.find(text[quote.start(1) : quote.end(1)])
        if place < 0:
            return quote[0]
        there = masked[place : place + len(quote[1])]
        merged = "".join("•" if other == "•" else own for own, other in zip(quote[1], there, strict=True))
        return f"“{merged}{quote[0][len(merged) + 1 :]}"


def _hidden(text: str) -> str:
    return _VISIBLE.sub("•", text)


def _telling(outer: str, key: str) -> str:
    """Among tags, a tenant is an organisation and rents no flat, so that key marks nothing as personal."""
    return "" if outer == "tags" and _TENANT.fullmatch(key) else key


def _rewritten(value: Any, rewrite: Rewrite, key: str = "", record: str = "") -> Any:
    if isinstance(value, dict):
        record = " ".join([key, *map(str, value)])[:500]
        return {
            rewrite(name, None) if "@" in str(name) else name: _rewritten(
                item, rewrite, _telling(key, str(name)), record
            )
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_rewritten(item, rewrite, key, record) for item in value]
    if isinstance(value, str):
        return rewrite(value, read_field(key, value, record))
    if type(value) is int and value > 99:
        masked = rewrite(str(value), read_field(key, str(value), record))
        return value if masked == str(value) else masked
    return value
