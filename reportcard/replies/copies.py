"""Tells which records, of those that are not nested, are copies of one call."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from reportcard.replies.step import Step

# JavaScript SDKs round a span's start to the millisecond.
_CLOCK_SLACK_NS = 2_000_000
# How many earlier records each is compared with, which keeps thousands of look-alikes near-linear.
_MOST_TRIES = 16

Libraries = Mapping[Step, frozenset[str]]
"""Each record, and who recorded it. One library tells its own calls apart."""


class Rule(NamedTuple):
    clue: Callable[[Step], Hashable]
    """What two copies share."""
    earliest_end: Callable[[Step], int]
    """Given a record, the soonest that a copy which started before it can end."""
    same_library: bool = False
    """Whether one library may have written both, as when it was set up twice."""


def _overlapping(call: Step) -> int:
    return call.start_ns + 1


def _containing(call: Step) -> int:
    return call.end_ns - _CLOCK_SLACK_NS


_end = attrgetter("end_ns")
_response_id: Callable[[Step], Hashable] = attrgetter("response_id")
# The surest first.
_WEAKER_CLUES: list[Callable[[Step], Hashable]] = [
    lambda call: call.tokens and call.question and (call.tokens[:2], call.question),
    lambda call: call.tokens and call.tokens[:2],
    lambda call: call.question,
    lambda call: bool(call.error),
]
OVERLAPPING = [
    Rule(_response_id, _overlapping, same_library=True),
    *(Rule(clue, _overlapping) for clue in _WEAKER_CLUES),
]
# A framework may end its span on handing over a stream, before the request is even sent.
APART = [
    Rule(lambda call: call.answer and (call.question, call.answer), lambda call: 0),
    Rule(_response_id, lambda call: 0),
]
ACROSS_TRACES = [Rule(clue, _containing) for clue in (_response_id, *_WEAKER_CLUES)]


def pair_copies(libraries: Libraries, rules: Sequence[Rule]) -> list[tuple[Step, Step]]:
    """Pairs of (earlier, later) records of one call. A record is in one pair at most."""
    if len(set(libraries.values())) < 2:
        rules = [rule for rule in rules if rule.same_library]
    if not rules:
        return []
    alone = dict.fromkeys(sorted(libraries, key=lambda call: (call.start_ns, -call.end_ns)))
    pairs = []
    for rule in rules:
        alike = defaultdict(list)
        for call in alone:
            if shared := rule.clue(call):
                alike[shared].append(call)
        for group in alike.values():
            for earlier, later in _sweep(group, libraries, rule) if len(group) > 1 else ():
                pairs.append((earlier, later))
                del alone[earlier], alone[later]
    return pairs


def _sweep(calls: list[Step], libraries: Libraries, rule: Rule) -> list[tuple[Step, Step]]:
    """Give each record the earlier one that ends soonest, which leaves the most choice to the rest."""
    pairs = []
    waiting: dict[frozenset[str], list[Step]] = defaultdict(list)
    for call in calls:
        for recorded_by, earlier in waiting.items():
            if rule.same_library or recorded_by.isdisjoint(libraries[call]):
                first = bisect_left(earlier, rule.earliest_end(call), key=_end)
                places = range(first, min(first + _MOST_TRIES, len(earlier)))
                place = next((place for place in places if _could_be_one(earlier[place], call)), None)
                if place is not None:
                    pairs.append((earlier.pop(place), call))
                    break
        else:
            insort(waiting[libraries[call]], call, key=_end)
    return pairs


def _could_be_one(one: Step, other: Step) -> bool:
    if one.response_id and other.response_id:
        # The same id outweighs counts, on which libraries can disagree.
        if one.response_id != other.response_id:
            return False
    elif bool(one.error) != bool(other.error) or _counts_differ(one, other) or _models_differ(one, other):
        return False
    texts = (one.question, other.question), (one.answer, other.answer), (one.system, other.system)
    return not any(_texts_differ(ours, theirs) for ours, theirs in texts)


def _counts_differ(one: Step, other: Step) -> bool:
    return bool(one.tokens and other.tokens and one.tokens[:2] != other.tokens[:2])


def _models_differ(one: Step, other: Step) -> bool:
    """One library may name `gpt-4o` where another names `openai/gpt-4o` or `gpt-4o-2024-08-06`."""
    ours, theirs = ({call.model, call.requested_model} for call in (one, other))
    related = [a in b or b in a for a in ours if a for b in theirs if b]
    return bool(related) and not any(related)


def _texts_differ(ours: str | None, theirs: str | None) -> bool:
    return bool(ours and theirs and ours != theirs and "".join(ours.split()) != "".join(theirs.split()))
