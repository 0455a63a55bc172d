"""Stores spans and log records, and brings the replies of every trace that they touch up to date."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from reportcard.model import LogRecord, Span
from reportcard.pipeline.erasure_filter import Why, admitted
from reportcard.pipeline.parsing import MAX_SPANS_IN_A_TRACE, ParsedBatch, by_trace, duplicates_among
from reportcard.store.database import Connection, Store
from reportcard.store.duplicates import (
    PossibleDuplicate,
    neighbours_of,
    possible_duplicates,
    replace_possible_duplicates,
)
from reportcard.store.health import note_problems
from reportcard.store.replies import replace_traced
from reportcard.store.spans import add_logs, add_spans, load_logs, load_spans, span_ids
from reportcard.store.tag_attributes import tag_attributes

TRY_AGAIN = "`reportcard rebuild` tries again"


class IngestCounts(NamedTuple):
    """How many were new."""

    spans: int
    replies: int
    skipped: Counter[Why]
    """The spans that were left out, since they had been erased."""


@dataclass(frozen=True)
class _NewRecords:
    """What a parsed batch adds to the store."""

    spans: list[Span]
    logs: list[LogRecord]
    touched: set[str]
    continued: set[str]
    """The touched traces that have a part in the store already."""
    oversized: set[str]


@dataclass(frozen=True)
class _Rework:
    """Traces to build again, since the batch held only a part of a trace, or one of two duplicates."""

    spans: list[Span]
    logs: list[LogRecord]
    trace_ids: set[str]
    old_duplicates: list[PossibleDuplicate]
    new_duplicates: list[PossibleDuplicate]


def store_parsed(
    store: Store,
    parsed: ParsedBatch,
    problems: Iterable[str] = (),
    also: Collection[str] = (),
    *,
    include_pruned: bool = False,
) -> IngestCounts:
    """All or nothing is stored. The traces named in `also` are rebuilt even if nothing of theirs is new.

    No reply is built during a transaction, so readers are not kept waiting. Hold the intake lock when calling
    it, so that what the first transaction read is still true in the second.
    """
    with store.transaction() as db:
        parsed, shrunk, skipped = admitted(store, db, parsed, include_pruned=include_pruned)
        added = _new_in(db, parsed, {*also, *shrunk})
        rework = _rework_for(db, parsed, added)

    replies, problems = [], list(problems)
    reparsed = ParsedBatch.of(rework.spans, rework.logs, tag_attributes(store))
    for source, trace_ids in ((parsed, added.touched - rework.trace_ids), (reparsed, rework.trace_ids)):
        replies += [reply for reply in source.replies if reply.trace_id in trace_ids]
        problems += [
            f"trace {trace_id} could not be read ({fault}); its spans are kept, and {TRY_AGAIN}"
            for trace_id, fault in source.faults.items()
            if trace_id in trace_ids
        ]
    problems += [
        f"trace {trace_id} has over {MAX_SPANS_IN_A_TRACE:,} spans; they are kept, but no longer read"
        for trace_id in added.oversized
    ]
    if not (added.touched or problems):
        return IngestCounts(0, 0, skipped)

    with store.transaction() as db:
        add_spans(db, added.spans)
        add_logs(db, added.logs)
        replace_possible_duplicates(db, rework.old_duplicates, rework.new_duplicates)
        note_problems(db, problems)
        new_replies = replace_traced(db, added.touched | rework.trace_ids, replies)
    return IngestCounts(len(added.spans), new_replies, skipped)


def _new_in(db: Connection, parsed: ParsedBatch, also: Collection[str]) -> _NewRecords:
    asked = _trace_ids(parsed.spans, parsed.logs).union(also)
    stored_spans, stored_logs = span_ids(db, asked), load_logs(db, asked)
    stored_contents = {orjson.dumps(log) for log in stored_logs}
    spans = [span for span in parsed.spans if (span.trace_id, span.span_id) not in stored_spans]
    logs = [log for log in parsed.logs if orjson.dumps(log) not in stored_contents]

    stored_sizes = Counter(trace_id for trace_id, _ in stored_spans)
    sizes = stored_sizes + Counter(span.trace_id for span in spans)
    touched = _trace_ids(spans, logs).union(also)
    oversized = {trace_id for trace_id in touched if sizes[trace_id] > MAX_SPANS_IN_A_TRACE}
    touched -= oversized
    return _NewRecords(
        spans, logs, touched, touched & {*stored_sizes, *_trace_ids((), stored_logs)}, oversized
    )


def _rework_for(db: Connection, parsed: ParsedBatch, added: _NewRecords) -> _Rework:
    spans = load_spans(db, added.continued) + [
        span for span in added.spans if span.trace_id in added.continued
    ]
    whole = added.touched - added.continued
    old_duplicates = possible_duplicates(db, added.continued)
    parsed_duplicates = [duplicate for duplicate in parsed.duplicates if duplicate.trace_id in whole]
    new_duplicates = parsed_duplicates + duplicates_among(by_trace(spans))

    neighbours = neighbours_of(db, old_duplicates + new_duplicates)
    # A neighbour may be paired already. Without its partner in view, it would become a reply again.
    around = {duplicate.trace_id for duplicate in neighbours + neighbours_of(db, neighbours)} - added.touched
    may_pair_anew = (
        {duplicate.trace_id for duplicate in parsed_duplicates} if neighbours or added.continued else set()
    )

    spans += load_spans(db, around) + [span for span in added.spans if span.trace_id in may_pair_anew]
    redone = added.continued | may_pair_anew
    logs = load_logs(db, added.continued | around) + [log for log in added.logs if log.trace_id in redone]
    return _Rework(
        spans, logs, redone | {duplicate.trace_id for duplicate in neighbours}, old_duplicates, new_duplicates
    )


def _trace_ids(spans: Iterable[Span], logs: Iterable[LogRecord]) -> set[str]:
    return {span.trace_id for span in spans} | {log.trace_id for log in logs}
