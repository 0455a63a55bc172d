"""From the spans and log records of many traces to their replies."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator

from reportcard.model import LogRecord, Reply, Span
from reportcard.replies.assembly import assemble
from reportcard.replies.calls import distinct_calls
from reportcard.replies.exchanges import split_exchanges
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace
from reportcard.replies.twins import join_twins, may_have_twin

_log = logging.getLogger(__name__)
# The spans stay stored, so a fault in a reader costs one trace's replies only until it is mended.
_UNREADABLE = "Trace %s could not be read, which is a fault in reportcard. The other traces are unaffected."


def build_replies(spans: Iterable[Span], logs: Iterable[LogRecord] = ()) -> list[Reply]:
    """The replies in these records, which may come in any order. A trace with no model call has none."""
    replies = []
    held = {}
    for trace, calls in _read_traces(spans, logs):
        if may_have_twin(trace):
            held[trace] = calls
        else:
            replies += _replies_of(trace, calls)
    copies = join_twins(held)
    for trace, calls in held.items():
        if trace not in copies:
            replies += _replies_of(trace, calls)
    return replies


def _read_traces(spans: Iterable[Span], logs: Iterable[LogRecord]) -> Iterator[tuple[Trace, list[Step]]]:
    spans_by_trace = defaultdict(list)
    for span in spans:
        spans_by_trace[span.trace_id].append(span)
    logs_by_trace: dict[str, dict[str, list[LogRecord]]] = defaultdict(dict)
    for log in logs:
        logs_by_trace[log.trace_id].setdefault(log.span_id, []).append(log)

    for trace_id in sorted(spans_by_trace):
        try:
            trace = Trace(spans_by_trace[trace_id], logs_by_trace.get(trace_id, {}))
            if calls := distinct_calls(trace):
                yield trace, calls
        except Exception:
            _log.exception(_UNREADABLE, trace_id)


def _replies_of(trace: Trace, calls: list[Step]) -> list[Reply]:
    try:
        exchanges = split_exchanges(trace, calls)
        return [assemble(trace, exchange, place) for place, exchange in enumerate(exchanges, 1)]
    except Exception:
        _log.exception(_UNREADABLE, trace.id)
        return []
