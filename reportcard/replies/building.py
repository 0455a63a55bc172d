"""From the spans and log records of many traces to their replies."""

from collections import defaultdict
from collections.abc import Iterable

from reportcard.model import LogRecord, Reply, Span
from reportcard.replies.assembly import assemble
from reportcard.replies.calls import distinct_calls
from reportcard.replies.exchanges import split_exchanges
from reportcard.replies.trace import Trace
from reportcard.replies.twins import join_twins


def build_replies(spans: Iterable[Span], logs: Iterable[LogRecord] = ()) -> list[Reply]:
    """The replies in these records, which may come in any order. A trace with no model call has none."""
    spans_by_trace = defaultdict(list)
    for span in spans:
        spans_by_trace[span.trace_id].append(span)
    logs_by_trace: dict[str, dict[str, list[LogRecord]]] = defaultdict(dict)
    for log in logs:
        logs_by_trace[log.trace_id].setdefault(log.span_id, []).append(log)

    traces = (Trace(spans_by_trace[key], logs_by_trace.get(key, {})) for key in sorted(spans_by_trace))
    calls = {trace: found for trace in traces if (found := distinct_calls(trace))}
    copies = join_twins(calls)
    return [
        assemble(trace, exchange, place)
        for trace in calls
        if trace not in copies
        for place, exchange in enumerate(split_exchanges(trace, calls[trace]), 1)
    ]
