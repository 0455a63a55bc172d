"""Tells which records, of those that are not nested, are copies of one call."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from operator import attrgetter

from reportcard.replies.step import Step

# JavaScript SDKs round a span's start to the millisecond.
_CLOCK_SLACK_NS = 2_000_000
# How many open records each is compared with, which keeps thousands of look-alikes near-linear.
_MOST_TRIES = 16

# Something the two must share, the surest first.
_CLUES: list[Callable[[Step], Hashable]] = [
    lambda call: call.response_id,
    lambda call: call.tokens and call.question and (call.tokens[:2], call.question),
    lambda call: call.tokens and call.tokens[:2],
    lambda call: call.question,
    lambda call: bool(call.error),
]
_end = attrgetter("end_ns")


def pair_copies(
    calls: Sequence[Step], recorders: Mapping[Step, Set[str]], *, one_trace: bool
) -> list[tuple[Step, Step]]:
    """Pairs of (earlier, later) records of one call. A record is in one pair at most."""
    alone = dict.fromkeys(sorted(calls, key=lambda call: (call.start_ns, -call.end_ns, call.span.span_id)))
    if one_trace and len({*map(frozenset, recorders.values())}) == 1:
        # One library tells its own calls apart, unless it was set up twice.
        clues = _CLUES[:1]
    else:
        clues = _CLUES
    pairs = []
    for clue in clues:
        alike = defaultdict(list)
        for call in alone:
            if shared := clue(call):
                alike[shared].append(call)
        for group in alike.values():
            for pair in _sweep(group, recorders, one_trace) if len(group) > 1 else ():
                pairs.append(pair)
                del alone[pair[0]], alone[pair[1]]
    return pairs


def _sweep(calls: list[Step], recorders: Mapping[Step, Set[str]], one_trace: bool) -> list[tuple[Step, Step]]:
    """Give each record the earlier one that ends soonest after it, which leaves the most for the others."""
    pairs = []
    waiting: dict[frozenset[str], list[Step]] = defaultdict(list)
    for call in calls:
        # In one trace it is enough to overlap. Across traces, one must lie inside the other.
        earliest_end = call.start_ns + 1 if one_trace else call.end_ns - _CLOCK_SLACK_NS
        fitting = []
        for recorded_by, earlier in waiting.items():
            other_library = recorded_by.isdisjoint(recorders[call])
            if other_library or (one_trace and call.response_id):
                first = bisect_left(earlier, earliest_end, key=_end)
                fitting += [
                    (other, earlier)
                    for other in earlier[first : first + _MOST_TRIES]
                    if (other_library or other.response_id) and _could_be_one(other, call, one_trace)
                ]
        if fitting:
            other, earlier = min(fitting, key=lambda found: abs(found[0].end_ns - call.end_ns))
            del earlier[earlier.index(other, bisect_left(earlier, other.end_ns, key=_end))]
            pairs.append((other, call))
        else:
            insort(waiting[frozenset(recorders[call])], call, key=_end)
    return pairs


def _could_be_one(one: Step, other: Step, one_trace: bool) -> bool:
    if not one_trace and one.span.trace_id == other.span.trace_id:
        return False
    if one.response_id and other.response_id:
        # The same id outweighs counts, on which libraries can disagree.
        if one.response_id != other.response_id:
            return False
    elif bool(one.error) != bool(other.error) or _counts_differ(one, other) or _models_differ(one, other):
        return False
    return not any(
        ours and theirs and "".join(ours.split()) != "".join(theirs.split())
        for ours, theirs in zip(_texts(one), _texts(other), strict=True)
    )


def _counts_differ(one: Step, other: Step) -> bool:
    return bool(one.tokens and other.tokens and one.tokens[:2] != other.tokens[:2])


def _models_differ(one: Step, other: Step) -> bool:
    ours, theirs = ({call.model, call.requested_model} for call in (one, other))
    related = [a in b or b in a for a in ours if a for b in theirs if b]
    return bool(related) and not any(related)


def _texts(call: Step) -> tuple[str | None, ...]:
    return call.question, call.answer, call.system
