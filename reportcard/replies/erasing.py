"""Takes one person's requests out of a trace, and leaves those of others as they were.

Where others remain, an erased span leaves a blank one. It keeps the tree whole and the others' keys the same,
and a second delivery of the span is dropped as a repeat.
"""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from reportcard.model import LogRecord, Span
from reportcard.replies.building import ERASED, ERASED_PLACES, BuiltReply, answered_in
from reportcard.replies.dimensions import attributes_for, named_by
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace

# A reply's time has only microseconds, and must not seem later than its spans.
_ROUNDING_NS = 2000


class Asker(NamedTuple):
    user_id: str | None = None
    session_id: str | None = None

    def filled_from(self, other: "Asker") -> "Asker":
        return Asker(self.user_id or other.user_id, self.session_id or other.session_id)


ErasedUntil = Callable[[Asker], int]
"""What this asker began up to this moment is erased. It is negative for those who are not concerned."""


class Remainder(NamedTuple):
    spans: list[Span]
    """One that is unchanged is the very object that was given."""
    logs: list[LogRecord]
    erased_keys: set[str]


def asker_named_by(span: Span) -> Asker:
    named = named_by(span.resource) | named_by(span.attributes)
    return Asker(named.get("user_id"), named.get("session_id"))


def without_erased(
    spans: Sequence[Span], logs: Sequence[LogRecord], until: ErasedUntil, stored: Container[str]
) -> Remainder:
    """What is left of one trace. `stored` names the spans that its stored replies were built from."""
    try:
        trace, requests = answered_in(spans, logs)
    except Exception:
        # With no spans, or with some that break a reader, nothing tells whose part is whose.
        last = until(Asker())
        later_spans = [span for span in spans if span.start_ns > last]
        return Remainder(later_spans, [log for log in logs if log.time_ns > last], set())

    gone = [one for one in requests if _began(one) <= until(_asker(one))]
    erased = _erased_steps(trace, requests, gone, until)
    around = {above for step in erased for above in trace.ancestors(step)}
    kept = {step for step in trace.steps if step not in erased and step not in around}
    kept = {step for step in kept if ERASED not in step.span.attributes}
    numbered = [
        one
        for one in gone
        if any(step.span.span_id in stored for step in one.request.calls or one.request.steps)
    ]
    keys = {one.reply.key for one in numbered}
    was_erased_before = any(ERASED in span.attributes for span in spans)
    if not (kept or was_erased_before or len(gone) < len(requests)):
        return Remainder([], [log for log in logs if log.time_ns > until(Asker())], keys)

    places = {one.place for one in gone}
    calls = {call for one in requests if one.place not in places for call in one.request.calls}
    above_kept = {above for step in kept for above in trace.ancestors(step)}
    others = {name for one in requests if one.place not in places for name in _asker(one) if name}
    blanks = {
        step.span.span_id: _blank(step, step in above_kept or step not in erased, others)
        for step in trace.steps
        if step not in kept and (step in erased or step not in calls) and ERASED not in step.span.attributes
    }
    if numbered and blanks:
        next(iter(blanks.values())).attributes[ERASED_PLACES] = [one.place for one in numbered]
    left = [blanks.get(span.span_id, span) for span in spans]
    silenced = {span.span_id for span in left if ERASED in span.attributes} | {""}
    return Remainder(left, [log for log in logs if log.span_id not in silenced], keys)


def _erased_steps(
    trace: Trace, requests: list[BuiltReply], gone: list[BuiltReply], until: ErasedUntil
) -> set[Step]:
    of_request = {step: _asker(one) for one in requests for step in one.request.steps}
    erased = {step for one in gone for step in one.request.steps}
    named = {step: asker_named_by(step.span) for step in trace.steps}
    for step in trace.steps:
        path, asker = trace.path_to(step), Asker()
        for above in path:
            asker = named[above].filled_from(asker)
        is_in_erased = until(asker) >= 0 and any(
            above.span.attributes.get(ERASED) == "whole" for above in path
        )
        asker = asker.filled_from(of_request.get(step, Asker()))
        # A step of a request goes or stays with it, unless it names someone else.
        is_theirs = asker != of_request.get(step) and step.start_ns <= until(asker)
        if is_in_erased or (is_theirs and ERASED not in step.span.attributes):
            erased.add(step)
    return erased


def _blank(step: Step, is_shared: bool, others: set[str]) -> Span:
    """A shared span can hold everyone's words, so it keeps only the dimensions of the others' replies."""
    general = {*attributes_for("version"), *attributes_for("environment"), "service.name"}
    personal = {*attributes_for("user_id"), *attributes_for("session_id")}

    def left_of(attributes: dict[str, Any]) -> dict[str, Any]:
        return {
            name: value
            for name, value in attributes.items()
            if is_shared and (name in general or (name in personal and str(value) in others))
        }

    return replace(
        step.span,
        name="erased",
        status_message="",
        events=[],
        attributes=left_of(step.span.attributes) | {ERASED: "shared" if is_shared else "whole"},
        resource=left_of(step.span.resource),
    )


def _asker(one: BuiltReply) -> Asker:
    return Asker(one.reply.user_id, one.reply.session_id)


def _began(one: BuiltReply) -> int:
    return int(one.reply.timestamp.timestamp() * 1e9) - _ROUNDING_NS if one.reply.timestamp else 0
