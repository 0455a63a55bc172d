"""Finds a trace's distinct model calls: one call is often recorded several times."""

from dataclasses import replace

from reportcard.replies.copies import pair_copies
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace


def distinct_calls(trace: Trace) -> list[Step]:
    """One step for each call, with what all its records say, in order of their end."""
    records = [step for step in trace.steps if step.kind == "call"]
    if len(records) < 2:
        return records
    calls = _innermost(trace, records)
    # A round joins records in pairs, and three libraries may have recorded one call.
    recorders = {call: {_recorder(call)} for call in calls}
    while pairs := pair_copies(calls, recorders, one_trace=True):
        for outer, inner in pairs:
            inner.fill_from(outer)
            recorders[inner] |= recorders.pop(outer)
        calls = list(recorders)
    return sorted(calls, key=lambda call: (call.end_ns, call.start_ns, call.span.span_id))


def _recorder(call: Step) -> str:
    return f"{call.span.scope} {call.span.name}"


def _innermost(trace: Trace, records: list[Step]) -> list[Step]:
    """A record around others repeats them, so it only adds what they lack."""
    around = {record: _records_around(trace, record) for record in records}
    inside: dict[Step, list[Step]] = {outer: [] for outers in around.values() for outer in outers}
    calls = [record for record in records if record not in inside]
    for call in calls:
        for outer in around[call]:
            inside[outer].append(call)
    for outer in sorted(inside, key=lambda outer: -len(around[outer])):
        if inside[outer]:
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


def _hand_down(outer: Step, calls: list[Step]) -> None:
    last = calls[-1]
    same = next(
        (call for call in calls[::-1] if outer.response_id and call.response_id == outer.response_id), last
    )
    is_sum = sum(not call.error for call in calls) > 1
    same.fill_from(replace(outer, error=None, tokens=None if is_sum else outer.tokens))
    if outer.span.failed:
        last.error = last.error or outer.error
