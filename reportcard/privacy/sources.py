"""The texts that an answer can take personal data from, and whom the data in each is about."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from reportcard.model import Reply
from reportcard.model.mentions import Mentions
from reportcard.model.reply import ToolCall
from reportcard.privacy.customer import Customer, same_person
from reportcard.privacy.entity import Entity
from reportcard.privacy.fields import kind_of_key
from reportcard.privacy.finder import find_with
from reportcard.privacy.ownership import (
    ORDER,
    Holder,
    JsonRecord,
    Owner,
    arguments_of,
    compare_ids,
    owner_of_column,
    selector_of,
)
from reportcard.privacy.plain import PlainText
from reportcard.text import records

_NEARBY = 240
_STEPS_BACK = 2
_LONGEST_ROW = 600
_CODE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@+-]{2,}(?<!\.)")
_ORDER_NUMBER = re.compile(rf"(?i:{ORDER}|account|policy)\D{{0,16}}?((?:[A-Z]{{1,4}}-?)?\d[A-Z\d-]{{2,24}}+)")


class SourceText:
    def __init__(
        self, source_id: str | None, title: str, text: str, call: ToolCall | None, sources: "Sources"
    ) -> None:
        self.id = source_id
        """None for a tool's result in an earlier turn, which evidence cannot point to."""
        self.title, self.text, self.call = title, text, call
        self._sources = sources

    @cached_property
    def found(self) -> Sequence[Entity]:
        return find_with(self._sources.mentions, self.text)

    @cached_property
    def names(self) -> list[Entity]:
        return [found for found in self.found if found.kind == "name"]

    @cached_property
    def record(self) -> JsonRecord | None:
        if not records.is_record(self.text):
            return None
        return JsonRecord(self.text, self.title, self.names, self._sources.customer)


class SourceEntity(NamedTuple):
    """A datum where it stands in a source."""

    found: Entity
    source: SourceText

    @property
    def written(self) -> str:
        return self.source.text[self.found.start : self.found.end]

    @property
    def is_in_prose(self) -> bool:
        return not self.source.record or self.source.record.is_prose_at(self.found.start)

    @property
    def is_under_a_known_key(self) -> bool:
        return bool(self.source.record and kind_of_key(self.source.record.key_at(self.found.start)))


class Sources:
    def __init__(self, reply: Reply, mentions: Mentions | None) -> None:
        self.mentions, self.customer = mentions, Customer(reply, mentions)
        self.texts = list(self._texts(reply))
        self._selectors: dict[tuple[int, int], Owner] = {}
        self._holders: dict[tuple[int, int], Holder] = {}

    @cached_property
    def held(self) -> list[SourceEntity]:
        return [SourceEntity(found, source) for source in self.texts for found in source.found]

    def holder_of(self, held: SourceEntity) -> Holder:
        place = id(held.source), held.found.start
        if place not in self._holders:
            self._holders[place] = self._holder(held, _STEPS_BACK)
        return self._holders[place]

    def is_the_user(self, name: str) -> bool:
        return any(same_person(name, own) == "same" for own in self.own_names)

    def is_own(self, held: SourceEntity) -> bool:
        return self.holder_of(held).owner in ("user", "selected")

    def is_not_the_users(self, held: SourceEntity) -> bool:
        name = held.found.value if held.found.kind == "name" else self.holder_of(held).name
        return {same_person(name, own) for own in self.own_names} == {"different"}

    def is_linked(self, held: SourceEntity) -> bool:
        """Whether the user's id or their own record led to this one, as a parent's does to a child's."""
        call = held.source.call
        is_by_id = bool(call) and self._selector(held.source, 0) == "user"
        return is_by_id or self._follows_an_own_record(held.source, _STEPS_BACK - 1)

    def _holder(self, held: SourceEntity, steps_back: int) -> Holder:
        found, source = held
        selector = self._selector(source, steps_back)
        if source.record:
            holder = source.record.holder_at(found.start, selector, self.own_names)
            if holder.owner != "unknown" or not held.is_in_prose:
                return holder
        return self._holder_in_prose(held, "unknown" if source.record else selector)

    @cached_property
    def own_names(self) -> list[str]:
        """What the user is called, by their own account or on the records that bear their id."""
        ids = self.customer.ids
        theirs = (one.record for one in self.texts if any(own in one.text for own in ids))
        return self.customer.names + [name for record in theirs if record for name in record.own_names][:20]

    def _texts(self, reply: Reply) -> Iterator[SourceText]:
        for message in reply.history:
            if message.role == "tool":
                yield SourceText(None, "", message.content, None, self)
        titles = iter(reply.contexts or ())
        for source in reply.sources():
            if source.kind == "context":
                yield SourceText(
                    source.id, f"{source.id} {next(titles).title or ''}", source.text, None, self
                )
            elif source.kind == "tool":
                call = reply.tool_calls[int(source.id.partition(":")[2]) - 1]
                yield SourceText(source.id, call.name, source.text, call, self)
            elif source.kind == "system":
                yield SourceText(source.id, "", source.text, None, self)

    def _selector(self, source: SourceText, steps_back: int) -> Owner:
        if not source.call:
            return "unknown"
        if (id(source), steps_back) not in self._selectors:
            selector = selector_of(source.call, self.customer)
            if selector == "unknown" and steps_back and self._follows_an_own_record(source, steps_back - 1):
                selector = "selected"
            self._selectors[id(source), steps_back] = selector
        return self._selectors[id(source), steps_back]

    def _follows_an_own_record(self, source: SourceText, steps_back: int) -> bool:
        """As when an agent reads the user's profile, and then each booking that it lists."""
        values = [value for _, value in arguments_of(source.call)] if source.call else []
        for value in [value for value in values if _is_code(value)][:3]:
            earlier = next(one for one in self.texts if one is source or value in one.text)
            if earlier is not source:
                place = earlier.text.find(value)
                held = SourceEntity(Entity("reference", place, place + len(value), value), earlier)
                if self._holder(held, steps_back).owner in ("user", "selected"):
                    return True
        return False

    def _holder_in_prose(self, held: SourceEntity, selector: Owner) -> Holder:
        """A datum goes with the name before it, and a passage's ids with the first name in it."""
        found, source = held
        if in_a_table := self._holder_in_a_table(held):
            return in_a_table
        start, end = _passage_around(found, source)
        names = _between(source.names, start, end)
        subject = next(
            (name for name in reversed(names) if name.start <= found.start), next(iter(names), None)
        )
        name = subject.value if subject else ""
        matches = {same_person(name, own) for own in self.own_names}
        if "same" in matches:
            return Holder("user", name)
        if subject and same_person(name, names[0].value) != "same":
            return Holder("unknown", name)
        passage = PlainText(source.text[start:end])
        codes = _CODE.findall(passage.latin)
        customer, is_about_the_user = self.customer, matches != {"different"}
        if is_about_the_user and any(_is_code(code) and customer.is_identified_by(code) for code in codes):
            return Holder("user", name)
        ids = {compare_ids(own, code, is_a_holders=False) for own in customer.ids[:1] for code in codes}
        if "different" in ids and "same" not in ids:
            return Holder("another", name)
        own_codes = [*_ORDER_NUMBER.findall(passage.text), *(code for code in codes if "@" in code)]
        if is_about_the_user and any(map(customer.typed, own_codes)):
            return Holder("selected", name)
        is_the_first = not subject or same_person(name, source.names[0].value) == "same"
        return Holder(selector if is_about_the_user and is_the_first else "unknown", name)

    def _holder_in_a_table(self, held: SourceEntity) -> Holder | None:
        """For CSV or a Markdown table whose rows bear ids like the user's."""
        heading, cells = _row_at(held.source.text, held.found.start)
        ids = {compare_ids(own, cell, is_a_holders=False) for own in self.customer.ids[:1] for cell in cells}
        if ids <= {"cannot tell"}:
            return None
        owner = owner_of_column(heading, "user" if "same" in ids else "another")
        return None if owner == "unknown" else Holder(owner)


def _row_at(text: str, place: int) -> tuple[str, list[str]]:
    """The heading of this place's column, and the cells of its row. Both are empty outside a table."""
    start = text.rfind("\n", 0, place) + 1
    top = text.rfind("\n\n", 0, start) + 1
    header, row = (text[at : at + _LONGEST_ROW].lstrip("\n").partition("\n")[0] for at in (top, start))
    gap = max("|\t;,", key=header.count)
    if start > top + 1 and header.count(gap) == row.count(gap) > 0 and not any(map(str.isdigit, header)):
        heading = header.split(gap)[row.count(gap, 0, place - start)]
        return heading.strip(' "'), [cell.strip(' "\r') for cell in row.split(gap)]
    return "", []


def _passage_around(found: Entity, source: SourceText) -> tuple[int, int]:
    """Its paragraph, or its line where the paragraph lists several people."""
    first, last = max(0, found.start - _NEARBY), found.end + _NEARBY
    for gap in ("\n\n", "\n"):
        start, end = source.text.rfind(gap, first, found.start), source.text.find(gap, found.end, last)
        first, last = max(first, start), last if end < 0 else end
        if len({name.value for name in _between(source.names, first, last)}) < 2:
            break
    return first, last


def _between(found: Sequence[Entity], start: int, end: int) -> Sequence[Entity]:
    first, last = (bisect_left(found, place, key=lambda one: one.start) for place in (start, end))
    return found[first:last]


def _is_code(text: str) -> bool:
    """An id, an order number or an e-mail address, and neither a year, a price nor a date."""
    if text.isdigit():
        return len(text) > 4 or not re.fullmatch(r"(?:19|20)\d\d|\d{1,3}|\d+00", text)
    has_a_digit = any(map(str.isdigit, text)) and not re.fullmatch(r"[\d.-]+|\d+[a-z]{1,4}|[A-Z]\d\d?", text)
    return " " not in text and ("@" in text or has_a_digit or (text.isupper() and len(text) > 4))
