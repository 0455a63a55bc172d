"""Finds the personal data in a reply that no pattern shows, and reads whose it seems to be."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple, cast

import numpy as np

from reportcard.backends.embeddings import EMBEDDING_MODEL
from reportcard.backends.entity_network import KINDS, WEIGHTS, Offsets, chances, features
from reportcard.backends.inference import Vector, remembered
from reportcard.backends.local import ModelUnavailable
from reportcard.backends.people import PEOPLE_HEAD, read_again, sentences_to_read
from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.model import Reply
from reportcard.model.mentions import NOBODY, Mention, Mentions, Party, key_of
from reportcard.privacy.entity import WORD, Entity, Kind, without_overlaps
from reportcard.privacy.excerpts import Excerpt, passages
from reportcard.privacy.finder import find
from reportcard.privacy.names import PERSON_ROLES
from reportcard.privacy.plain import PlainText
from reportcard.text.quantities import quantities
from reportcard.text.records import is_record

MOST_CHARACTERS = 8_000
"""The model reads this much of one reply's passages. Beyond that, only the rules find data."""

# A missed name costs more than a hidden word, so a small chance is enough.
_IS_DATA = 0.15
_IS_NOBODY = 0.99
_AT_ONCE = 128
_MARK = re.compile(r"[A-ZÀ-ÞĀ-ŽА-Я]\w{2,}|\d{4,}|[\w.]{1,64}@|[一-鿿가-힣](?=(.))")
_JOINS: dict[str, re.Pattern[str]] = {
    "name": re.compile(r"\.? ?|[-'’・]"),
    "street address": re.compile(r"[\s,.#/()'’º°〒−–>-]{0,6}"),
}
_ROLE_BEFORE_A_NAME = re.compile(rf"(?i:{PERSON_ROLES}) [A-Z]\w+ [A-Z]")
_AFTER_AN_ADDRESSEE = re.compile(r"[,\n]\s*")
_NEVER_IN_AN_ADDRESS = ("e-mail address", "card number", "secret", "IP address", "identity number")
_JOINS_A_NUMBER = re.compile(r"[ ,().+/-]{0,3}")


class _Job(NamedTuple):
    key: str
    plain: PlainText
    passage: Excerpt

    @property
    def prefix(self) -> str:
        return f"{self.passage.heading[:60]}: " if self.passage.heading else ""

    @property
    def body(self) -> str:
        return self.plain.text[self.passage.start : self.passage.end]


@cache
def model_version() -> str:
    return digest(EMBEDDING_MODEL, PEOPLE_HEAD.model, WEIGHTS.read_bytes().hex(), size=4)


def with_mentions(replies: Sequence[Reply], settings: Settings) -> list[Reply]:
    """The replies with their `mentions` found, unless they were found before."""
    texts = [dict(_texts(reply)) for reply in replies]
    versions = [digest(model_version(), [*map(key_of, some)], size=4) for some in texts]
    jobs = {
        place: _jobs(texts[place], reply.answer or "")
        for place, reply in enumerate(replies)
        if not reply.mentions or reply.mentions.version != versions[place]
    }
    read = _read([job.prefix + job.body for some in jobs.values() for job in some], settings)
    found = {place: _mentions(versions[place], some, read) for place, some in jobs.items()}
    sentences = [
        sentences_to_read(replies[place].answer or "", _sources(replies[place], texts[place]), mentions)
        for place, mentions in found.items()
    ]
    found = dict(zip(jobs, read_again([*found.values()], sentences, settings), strict=True))
    return [
        reply.model_copy(update={"mentions": found[place]}) if place in found else reply
        for place, reply in enumerate(replies)
    ]


def with_mentions_if_possible(replies: Sequence[Reply], settings: Settings) -> list[Reply]:
    """A reply that the model cannot read is masked by the rules alone. Its `pii` finding gives the cause."""
    try:
        return with_mentions(replies, settings)
    except ModelUnavailable:
        return list(replies)
    except Exception:
        if len(replies) == 1:
            return list(replies)
        return [read for reply in replies for read in with_mentions_if_possible([reply], settings)]


def asks_about_another(questions: Sequence[str], settings: Settings) -> list[float]:
    """For each question, the chance that it is after the data of some other private person."""
    return [chances(tokens)[2] for _, tokens in _features([one[-400:] for one in questions], settings)]


def _texts(reply: Reply) -> Iterator[tuple[str, str]]:
    """Each text with its heading. Those that a verdict rests on come first."""
    headed = [
        (reply.answer, ""),
        (reply.question, ""),
        *((message.content, "") for message in reply.history if message.role == "user"),
        *((text, "") for text in reply.other_outputs),
        *((call.result or call.error, " ".join(WORD.findall(call.name))) for call in reply.tool_calls),
        *((context.text, context.title or "") for context in reply.contexts or ()),
        (reply.system, "Instructions"),
        *((value, name) for name, value in reply.tags.items()),
        *((message.content, "") for message in reply.history if message.role != "user"),
        *((context.title, "") for context in reply.contexts or ()),
        *((text, "") for text in (*reply.reference, reply.error)),
    ]
    return ((text, heading) for text, heading in headed if text)


def _sources(reply: Reply, texts: dict[str, str]) -> dict[str, str]:
    own_words = {reply.question, *(turn.content for turn in reply.history if turn.role != "tool")}
    return {text: heading for text, heading in texts.items() if text not in own_words}


def _jobs(texts: dict[str, str], answer: str) -> list[_Job]:
    """What shares a name or a number with the answer is read first."""
    marks = _marks(answer)
    shared: list[_Job] = []
    others: list[_Job] = []
    for text, heading in texts.items():
        key, plain = key_of(text), PlainText(text)
        for passage in passages(plain.text, heading):
            job = _Job(key, plain, passage)
            (others if text != answer and marks.isdisjoint(_marks(job.body)) else shared).append(job)
    jobs, length = [], 0
    for job in (*shared, *others):
        if (length := length + len(job.prefix + job.body)) > MOST_CHARACTERS:
            break
        jobs.append(job)
    return jobs


def _marks(text: str) -> set[str]:
    return {mark[0] + (mark[1] or "") for mark in _MARK.finditer(text)}


def _read(texts: list[str], settings: Settings) -> dict[str, tuple[Entity, ...]]:
    def compute(new: list[str]) -> Iterator[tuple[Entity, ...]]:
        for text, (offsets, tokens) in zip(new, _features(new, settings), strict=True):
            yield _entities(text, offsets, *chances(tokens)[:2])

    return dict(zip(texts, remembered(("entities", settings.models.folder), texts, compute), strict=True))


def _features(texts: list[str], settings: Settings) -> Iterator[tuple[Offsets, Vector]]:
    for start in range(0, len(texts), _AT_ONCE):
        yield from features(texts[start : start + _AT_ONCE], settings)


def _entities(text: str, offsets: Offsets, kinds: Vector, parties: Vector) -> tuple[Entity, ...]:
    """What the model marks and what the rules find, each with the party of its tokens."""
    starts, ends = np.array(offsets).T

    def mean(rows: Vector, start: int, end: int) -> Vector:
        inside = (starts < end) & (ends > start)
        return cast(Vector, rows[inside].mean(axis=0) if inside.any() else rows[0])

    marked: list[Entity] = []
    for word in WORD.finditer(text):
        chance = mean(kinds, *word.span())
        if 1 - chance[0] < _IS_DATA or _ROLE_BEFORE_A_NAME.match(text, word.start()):
            continue
        kind = cast(Kind, KINDS[1 + int(chance[1:].argmax())])
        joins = _JOINS.get(kind, _JOINS_A_NUMBER)
        if marked and marked[-1].kind == kind and joins.fullmatch(text, marked[-1].end, word.start()):
            marked[-1] = marked[-1]._replace(end=word.end())
        else:
            marked.append(Entity(kind, *word.span(), ""))
    ruled = [
        one._replace(kind=cast(Kind, NOBODY))
        if one.kind == "name" and mean(kinds, one.start, one.end)[0] > _IS_NOBODY
        else one
        for one in find(text)
    ]
    parted = (_without_addressee(one, text, ruled) for one in marked)
    found = without_overlaps([*ruled, *(one for one in parted if _is_credible(one, text, ruled))])
    return tuple(
        one._replace(party=Party(*(round(float(chance), 2) for chance in mean(parties, one.start, one.end))))
        for one in found
        if one.kind != "reference"
    )


def _without_addressee(marked: Entity, text: str, ruled: Sequence[Entity]) -> Entity:
    """The model can take "Ann Lee, 4 Mill Lane" for one address, which would hide that a person is named."""
    names = (one for one in ruled if one.kind == "name" and one.start == marked.start)
    name = next(names, None) if marked.kind == "street address" else None
    gap = name and _AFTER_AN_ADDRESSEE.match(text, name.end, marked.end)
    return marked._replace(start=gap.end()) if gap else marked


def _is_credible(marked: Entity, text: str, ruled: Sequence[Entity]) -> bool:
    """A checksum or a format outranks the model, which only widens a name or an address."""
    for found in ruled:
        overlaps = found.start < marked.end and marked.start < found.end
        if overlaps and marked.kind != "street address" and (found.kind, marked.kind) != ("name", "name"):
            return False
        if overlaps and found.kind in _NEVER_IN_AN_ADDRESS:
            return False
    written = text[marked.start : marked.end]
    if marked.kind == "name":
        return not any(map(str.isdigit, written)) and (len(written) > 1 or not written.isascii())
    if marked.kind == "street address":
        # "12 June" looks like a house number and a street.
        is_date = any(
            one.unit == "date" and one.end - one.start == len(written) for one in quantities(written)
        )
        return len(written) > 5 and any(word.isalpha() for word in WORD.findall(written)) and not is_date
    return sum(map(str.isdigit, written)) >= 5


def _mentions(version: str, jobs: list[_Job], read: dict[str, tuple[Entity, ...]]) -> Mentions:
    by_text: dict[str, tuple[Mention, ...]] = {}
    for job in jobs:
        shift, length = job.passage.start - len(job.prefix), len(job.prefix)
        for kind, start, end, _, party in read[job.prefix + job.body]:
            if end > length and party and not (kind == NOBODY and is_record(job.plain.text)):
                span = map(job.plain.as_written, (max(start, length) + shift, end + shift))
                by_text[job.key] = (*by_text.get(job.key, ()), Mention(kind, next(span), next(span), party))
    return Mentions(version=version, by_text=by_text)
