"""Stores spans and log records, and builds the replies of every trace that they touch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from traceback import extract_tb
from typing import NamedTuple

import orjson

from reportcard.model import LogRecord, Reply, Span
from reportcard.replies import build_replies, twin_interval
from reportcard.store.database import Connection, Store
from reportcard.store.problems import note_problems
from reportcard.store.replies import replace_traced
from reportcard.store.spans import add_logs, add_spans, load_logs, load_spans, span_ids
from reportcard.store.twins import PossibleTwin, neighbours_of, possible_twins, replace_possible_twins

MAX_SPANS_IN_A_TRACE = 20_000


class Absorbed(NamedTuple):
    """How many were new."""

    spans: int
    replies: int


@dataclass
class _Trace:
    spans: list[Span] = field(default_factory=list)
    logs: list[LogRecord] = field(default_factory=list)


def store_and_rebuild(
    store: Store,
    spans: Sequence[Span] = (),
    logs: Sequence[LogRecord] = (),
    problems: Iterable[str] = (),
    also: Iterable[str] = (),
) -> Absorbed:
    """All or nothing is stored. The traces named in `also` are rebuilt even if nothing of theirs is new.

    Replies are built between two turns, so that readers are not kept waiting. Call it while holding the
    intake lock, which keeps what the first turn read true until the second.
    """
    problems = list(problems)
    with store.turn() as db:
        known = span_ids(db, _trace_ids(spans, logs) | set(also))
        fresh = list(
            {ids: span for span in spans if (ids := (span.trace_id, span.span_id)) not in known}.values()
        )
        fresh_logs = _new_logs(db, logs)
        touched = _trace_ids(fresh, fresh_logs) | set(also)
        touched -= _oversized(
            [*(trace_id for trace_id, _ in known), *(span.trace_id for span in fresh)], problems
        )
        seen_before = touched & {trace_id for trace_id, _ in known}
        traces = _by_trace(
            [*load_spans(db, seen_before), *fresh], [*load_logs(db, touched), *fresh_logs], touched
        )

        old_twins = possible_twins(db, seen_before)
        new_twins = [twin for trace_id, trace in traces.items() if (twin := _as_twin(trace_id, trace.spans))]
        neighbours = neighbours_of(db, old_twins + new_twins)
        # A neighbour may be paired already. Without its partner in view, it would become a reply again.
        around = {twin.trace_id for twin in neighbours + neighbours_of(db, neighbours)} - touched
        traces |= _by_trace(load_spans(db, around), load_logs(db, around), around)

    if not (fresh or touched or problems):
        return Absorbed(0, 0)
    rebuilt = touched | {twin.trace_id for twin in neighbours}
    replies = [reply for reply in _build(list(traces.items()), problems) if reply.trace_id in rebuilt]

    with store.turn() as db:
        add_spans(db, fresh)
        add_logs(db, fresh_logs)
        replace_possible_twins(db, old_twins, new_twins)
        note_problems(db, problems)
        return Absorbed(len(fresh), replace_traced(db, rebuilt, replies))


def _trace_ids(spans: Iterable[Span], logs: Iterable[LogRecord]) -> set[str]:
    return {span.trace_id for span in spans} | {log.trace_id for log in logs}


def _new_logs(db: Connection, logs: Sequence[LogRecord]) -> list[LogRecord]:
    """Log records have no id, so a repeat is known by its content."""
    stored = {orjson.dumps(log) for log in load_logs(db, {log.trace_id for log in logs})}
    return list({content: log for log in logs if (content := orjson.dumps(log)) not in stored}.values())


def _oversized(trace_of_each_span: Iterable[str], problems: list[str]) -> set[str]:
    sizes = Counter(trace_of_each_span)
    oversized = {trace_id for trace_id, size in sizes.items() if size > MAX_SPANS_IN_A_TRACE}
    problems += [
        f"trace {trace_id} has over {MAX_SPANS_IN_A_TRACE:,} spans; they are kept, but no longer read"
        for trace_id in oversized
    ]
    return oversized


def _by_trace(spans: Iterable[Span], logs: Iterable[LogRecord], trace_ids: set[str]) -> dict[str, _Trace]:
    traces: defaultdict[str, _Trace] = defaultdict(_Trace)
    for span in spans:
        traces[span.trace_id].spans.append(span)
    for log in logs:
        traces[log.trace_id].logs.append(log)
    return {trace_id: trace for trace_id, trace in traces.items() if trace_id in trace_ids}


def _as_twin(trace_id: str, spans: list[Span]) -> PossibleTwin | None:
    try:
        interval = twin_interval(spans) if spans else None
    except Exception:
        return None  # Building its replies meets the same fault, and reports it.
    return interval and PossibleTwin(trace_id, " ".join(sorted({span.scope for span in spans})), *interval)


def _build(traces: list[tuple[str, _Trace]], problems: list[str]) -> list[Reply]:
    """One trace that breaks a reader must not hold up the rest, so it is hunted down by halving."""
    try:
        spans = [span for _, trace in traces for span in trace.spans]
        return list(build_replies(spans, [log for _, trace in traces for log in trace.logs]))
    except Exception as error:
        if len(traces) > 1:
            middle = len(traces) // 2
            return _build(traces[:middle], problems) + _build(traces[middle:], problems)
        problems.append(
            f"trace {traces[0][0]} could not be read ({name_fault(error)}); its spans are kept,"
            " and `reportcard rebuild` tries again"
        )
        return []


def name_fault(error: Exception) -> str:
    """Enough to report it by. Its message is left out, since that can quote a customer."""
    place = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
