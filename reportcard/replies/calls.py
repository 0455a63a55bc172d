"""Finds a trace's distinct model calls: one call is often recorded several times."""

from dataclasses import replace

from reportcard.replies.copies import APART, OVERLAPPING, pair_copies
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace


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
    rules = OVERLAPPING if by_name else OVERLAPPING + APART
    # A round joins records in pairs, and three libraries may have recorded one call.
    while len(libraries) > 1 and (pairs := pair_copies(libraries, rules)):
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
