"""One call in two traces: with no span of the app's own, each of two libraries starts a trace."""

from collections.abc import Iterable, Mapping

from reportcard.model import Span
from reportcard.replies.copies import ACROSS_TRACES, pair_copies
from reportcard.replies.reading import read_step
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace


def twin_interval(spans: Iterable[Span]) -> tuple[int, int] | None:
    """When this trace ran, in nanoseconds, if a call in it may also be recorded in another trace."""
    spans = list(spans)
    if not any(_started_by_a_library(read_step(span)) for span in spans if not span.parent_id):
        return None
    return min(span.start_ns for span in spans), max(max(span.start_ns, span.end_ns) for span in spans)


def may_have_twin(trace: Trace) -> bool:
    return any(map(_started_by_a_library, _roots(trace)))


def join_twins(calls: Mapping[Trace, list[Step]]) -> set[Trace]:
    """Complete each call from its copy in another trace, and return the traces that are only such copies."""
    trace_of = {call: trace for trace, in_trace in calls.items() for call in in_trace}
    libraries = {call: _scopes(trace, call) for call, trace in trace_of.items()}
    copies = set()
    for outer, inner in pair_copies(libraries, ACROSS_TRACES):
        kept, copy = (outer, inner) if _is_lone_call(trace_of[inner], calls) else (inner, outer)
        if _is_lone_call(trace_of[copy], calls):
            kept.fill_from(copy)
            # The inner record is the nearer to the provider.
            kept.tokens, kept.model = inner.tokens or kept.tokens, inner.model or kept.model
            kept.twin_steps = trace_of[copy].steps
            copies.add(trace_of[copy])
    return copies


def _started_by_a_library(root: Step) -> bool:
    """An app's own span is the current one, so every library's record would be in its trace."""
    return root.kind == "call" or (root.kind == "other" and "instrumentation" in root.span.scope)


def _roots(trace: Trace) -> list[Step]:
    return [step for step in trace.steps if not step.span.parent_id]


def _scopes(trace: Trace, call: Step) -> frozenset[str]:
    return frozenset(step.span.scope for step in (call, *trace.ancestors(call)) if step.kind == "call")


def _is_lone_call(trace: Trace, calls: Mapping[Trace, list[Step]]) -> bool:
    return len(calls[trace]) == 1 and all(root.kind == "call" for root in _roots(trace))
