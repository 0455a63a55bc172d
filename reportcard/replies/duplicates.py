"""Counts each model call once. It is often recorded several times: nested, side by side, or in two traces.

Duplicate traces arise when the app has no span of its own, so that each of two libraries starts a trace.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from reportcard.model import Span
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace, read_step

# JavaScript SDKs round a span's start to the millisecond.
_CLOCK_SLACK_NS = 2_000_000
# How many earlier records each is compared with, which keeps thousands of look-alikes near-linear.
_MOST_TRIES = 16

Libraries = Mapping[Step, frozenset[str]]
"""Each record, and who recorded it. One library tells its own calls apart."""


class MatchRule(NamedTuple):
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
_OVERLAPPING = [
    MatchRule(_response_id, _overlapping, same_library=True),
    *(MatchRule(clue, _overlapping) for clue in _WEAKER_CLUES),
]
# A framework may end its span on handing over a stream, before the request is even sent.
_APART = [
    MatchRule(lambda call: call.answer and (call.question, call.answer), lambda call: 0),
    MatchRule(_response_id, lambda call: 0),
]
_ACROSS_TRACES = [MatchRule(clue, _containing) for clue in (_response_id, *_WEAKER_CLUES)]


def distinct_calls(trace: Trace) -> list[Step]:
    """One step for each call, with what all its records say, in order of their end."""
    records = [step for step in trace.steps if step.kind == "call"]
    if len(records) < 2:
        return records
    # An app that writes its own spans may use one tracer for all of them, but not one name.
    by_name = len({record.span.scope for record in records}) == 1
    libraries = {
        call: frozenset([call.span.name if by_name else call.span.scope])
        for call in _innermost(trace, records)
    }
    rules = _OVERLAPPING if by_name else _OVERLAPPING + _APART
    # A round joins records in pairs, and three libraries may have recorded one call.
    while len(libraries) > 1 and (pairs := _pair_copies(libraries, rules)):
        for outer, inner in pairs:
            inner.fill_from(outer)
            libraries[inner] |= libraries.pop(outer)
    return sorted(libraries, key=lambda call: (call.end_ns, call.start_ns))


def _innermost(trace: Trace, records: list[Step]) -> list[Step]:
    """A record around others repeats them, so it only adds what they lack."""
    around = {record: _records_around(trace, record) for record in records}
    inside: dict[Step, list[Step]] = {outer: [] for outers in around.values() for outer in outers}
    calls = [record for record in records if record not in inside]
    for call in calls:
        for outer in around[call]:
            inside[outer].append(call)
    for outer in sorted(inside, key=lambda outer: -len(around[outer])):
        if not inside[outer]:
            continue
        if _is_another_call(outer, inside[outer]):
            outer.completion = outer.tokens = outer.model = None
            calls.append(outer)
        else:
            _hand_down(outer, inside[outer])
    return calls or records


def _records_around(trace: Trace, record: Step) -> list[Step]:
    found = []
    for ancestor in trace.ancestors(record):
        if ancestor.kind == "tool":
            break  # A call made by a tool is another call than the one that asked for the tool.
        if ancestor.kind == "call":
            found.append(ancestor)
    return found


def _is_another_call(outer: Step, calls: list[Step]) -> bool:
    """LiteLLM writes a failed call only on the app's span, over what an earlier call left there."""
    return bool(outer.error and outer.response_id and outer.question) and not any(
        call.error
        or call.response_id == outer.response_id
        or (call.question, len(call.prompt)) == (outer.question, len(outer.prompt))
        for call in calls
    )


def _hand_down(outer: Step, calls: list[Step]) -> None:
    def likeness(call: Step) -> tuple[bool, bool]:
        same_counts = bool(call.tokens and outer.tokens and call.tokens[:2] == outer.tokens[:2])
        return bool(call.response_id) and call.response_id == outer.response_id, same_counts

    is_sum = sum(not call.error for call in calls) > 1
    repeated = max(reversed(calls), key=likeness)
    error = outer.error if repeated.error else None
    repeated.fill_from(replace(outer, error=error, tokens=None if is_sum else outer.tokens))
    # A stream can break after the request inside it went well.
    if outer.span.failed and not outer.answer:
        calls[-1].error = calls[-1].error or outer.error


def duplicate_interval(spans: Iterable[Span]) -> tuple[int, int] | None:
    """When this trace ran, in nanoseconds, if a call in it may also be recorded in another trace."""
    spans = list(spans)
    if not any(_started_by_a_library(read_step(span)) for span in spans if not span.parent_id):
        return None
    return min(span.start_ns for span in spans), max(max(span.start_ns, span.end_ns) for span in spans)


def may_have_duplicate(trace: Trace) -> bool:
    return any(map(_started_by_a_library, _roots(trace)))


def join_duplicates(calls: Mapping[Trace, list[Step]]) -> set[Trace]:
    """Complete each call from its copy in another trace, and return the traces that are only such copies."""
    trace_of = {call: trace for trace, in_trace in calls.items() for call in in_trace}
    libraries = {call: _scopes(trace, call) for call, trace in trace_of.items()}
    copies = set()
    for outer, inner in _pair_copies(libraries, _ACROSS_TRACES):
        kept, copy = (outer, inner) if _is_lone_call(trace_of[inner], calls) else (inner, outer)
        if _is_lone_call(trace_of[copy], calls):
            kept.fill_from(copy)
            # The inner record is the nearer to the provider.
            kept.tokens, kept.model = inner.tokens or kept.tokens, inner.model or kept.model
            kept.duplicate_steps = trace_of[copy].steps
            copies.add(trace_of[copy])
    return copies


def _started_by_a_library(root: Step) -> bool:
    """An app's own span is the current one, so every library's record would be in its trace."""
    return root.kind == "call" or (
        root.kind in ("other", "guardrail") and "instrumentation" in root.span.scope
    )


def _roots(trace: Trace) -> list[Step]:
    return [step for step in trace.steps if not step.span.parent_id]


def _scopes(trace: Trace, call: Step) -> frozenset[str]:
    return frozenset(step.span.scope for step in (call, *trace.ancestors(call)) if step.kind == "call")


def _is_lone_call(trace: Trace, calls: Mapping[Trace, list[Step]]) -> bool:
    return len(calls[trace]) == 1 and all(root.kind == "call" for root in _roots(trace))


def _pair_copies(libraries: Libraries, rules: Sequence[MatchRule]) -> list[tuple[Step, Step]]:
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


def _sweep(calls: list[Step], libraries: Libraries, rule: MatchRule) -> list[tuple[Step, Step]]:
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
