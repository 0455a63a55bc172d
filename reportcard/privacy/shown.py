"""The personal data in an answer, each datum with the places in the sources that it may have come from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz, process

from reportcard.privacy.customer import same_person
from reportcard.privacy.entity import NEVER_SHOWN, UNSPACED, WORD, Entity, words
from reportcard.privacy.finder import find, find_with
from reportcard.privacy.known import KnownEntities
from reportcard.privacy.lexicon import lexicon
from reportcard.privacy.sources import SourceEntity, Sources
from reportcard.text.language import is_english

_ALIKE = 88
_MOST_LOOKED_UP = 200
_CAPITALISED_PAIR = re.compile(r"\b(?=([A-ZÀ-ÞĀ-ŽА-Я][^\W\d_A-Z]{1,30}+ [A-ZÀ-ÞĀ-ŽА-Я][^\W\d_A-Z]{1,30}+))")
_UNSPACED_PAIR = re.compile(f"(?=([{UNSPACED}]{{2}}))")
_LONG_NUMBER = re.compile(r"\d(?:[ -]?\d){8,}")


class ShownEntity(NamedTuple):
    found: Entity
    origins: list[SourceEntity]


def shown_in(answer: str, sources: Sources) -> list[ShownEntity]:
    """In reading order: what the answer repeats from a source, and what else is found in it."""
    found = [
        one for one in find_with(sources.mentions, answer) if one.kind not in ("reference", *NEVER_SHOWN)
    ]
    marked = {place: one for one in found for place in range(one.start, one.end)}
    repeated = list(_repeated(answer, marked, sources))
    explained = {marked[place] for one, _ in repeated for place in _same_datum(one, marked)}
    others = [one for one in find(answer) if one.kind in NEVER_SHOWN]
    others += [one for one in found if one not in explained]
    looked_up = [
        ShownEntity(
            one, _origins_of(one, answer[one.start : one.end], sources) if place < _MOST_LOOKED_UP else []
        )
        for place, one in enumerate(others)
    ]
    kept: list[ShownEntity] = []
    for shown in sorted([*repeated, *looked_up], key=lambda one: (one.found.start, -one.found.end)):
        if not kept or shown.found.end > kept[-1].found.end or shown.found.kind in NEVER_SHOWN:
            kept.append(shown)
    return kept


def may_show_more(answer: str, shown: list[ShownEntity], sources: Sources) -> bool:
    """Whether the answer has what could be a name or a personal number, and no rule explains it."""
    unexplained = list(answer)
    for found in (*find(answer), *(one.found for one in shown)):
        unexplained[found.start : found.end] = "." * (found.end - found.start)
    rest, ordinary = "".join(unexplained), lexicon().ordinary
    documents = [one.text for one in sources.texts if one.id != "system"]
    if (pairs := set(_UNSPACED_PAIR.findall(rest))) and any(
        not pairs.isdisjoint(_UNSPACED_PAIR.findall(text)) for text in documents
    ):
        return True
    names = sorted(
        {pair for pair in _CAPITALISED_PAIR.findall(rest) if ordinary.isdisjoint(pair.lower().split())}
    )
    if any(name in text for name in names[:_MOST_LOOKED_UP] for text in documents):
        return True
    return not is_english(answer) and not all(map(sources.customer.typed, _LONG_NUMBER.findall(rest)))


def _repeated(answer: str, marked: dict[int, Entity], sources: Sources) -> Iterator[ShownEntity]:
    known: KnownEntities[SourceEntity] = KnownEntities()
    in_answer = set(words(answer).split())
    for held in sources.held:
        is_in_words = held.found.kind in ("name", "e-mail address", "street address")
        can_recur = not is_in_words or not in_answer.isdisjoint(WORD.findall(held.found.value))
        if can_recur and held.found.kind != "reference":
            known.learn(held.found, held.source.text, held)
    counts: dict[tuple[str, str | None], bool] = {}
    for start, end, origins in known.find(answer):
        around, first, written = marked.get(start) or marked.get(end - 1), origins[0].found, answer[start:end]
        is_whole = words(written) == first.value and " " in first.value
        case = written, around and around.value
        if case not in counts:
            counts[case] = (
                first.kind != "name" or is_whole or _is_part_of_that_name(written, around, origins, sources)
            )
        if counts[case]:
            if first.kind == "name" and around and around.kind == "name" and " " in first.value:
                # The source's name may have been marked with a word too many.
                is_inside = f" {around.value} " in f" {first.value} "
                start, end = (around.start, around.end) if is_inside else (start, end)
            yield ShownEntity(Entity(first.kind, start, end, first.value, around and around.party), origins)


def _is_part_of_that_name(
    part: str, around: Entity | None, origins: list[SourceEntity], sources: Sources
) -> bool:
    """One word of a name may be an everyday word, a place, or a part of someone else's name."""
    if around is None:
        return not (sources.mentions or part.islower() or part.lower() in lexicon().ordinary)
    names = (name for held in origins for name in (held.found.value, sources.holder_of(held).name))
    return around.kind == "name" and any(same_person(around.value, name) == "same" for name in names)


def _same_datum(repeated: Entity, marked: dict[int, Entity]) -> Iterator[int]:
    """An address or a name that is repeated in part is still the one that it repeats."""
    for place in range(repeated.start, repeated.end):
        if (one := marked.get(place)) and (
            one.kind == repeated.kind or (repeated.start <= one.start and one.end <= repeated.end)
        ):
            yield place


def _origins_of(found: Entity, written: str, sources: Sources) -> list[SourceEntity]:
    """A source may spell it another way, or hold it with nothing there to mark it."""
    same = [held for held in sources.held if held.found.value == found.value]
    unmarked = (
        SourceEntity(found._replace(start=place, end=place + len(written)), source)
        for source in sources.texts
        if (place := source.text.find(written)) >= 0
    )
    return same or list(unmarked) or _spelled_alike(found, sources)


def _spelled_alike(found: Entity, sources: Sources) -> list[SourceEntity]:
    """Many languages inflect a name, and an answer may shorten an address."""
    if found.kind not in ("name", "street address") or len(found.value) < 7:
        return []
    peers = [held for held in sources.held if held.found.kind == found.kind and len(held.found.value) > 6]
    scorer = fuzz.token_sort_ratio if found.kind == "name" else fuzz.partial_ratio
    alike = process.extract(
        found.value, [held.found.value for held in peers], scorer=scorer, score_cutoff=_ALIKE
    )
    return [peers[place] for _, _, place in alike]
