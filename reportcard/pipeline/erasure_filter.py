"""Keeps what was forgotten or pruned from being stored again."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal

import orjson

from reportcard.digest import digest
from reportcard.model import LogRecord, Reply, Span, origin_of
from reportcard.pipeline.parsing import ParsedBatch, by_trace
from reportcard.replies.erasing import Asker, ErasedUntil, Remainder, asker_named_by, without_erased
from reportcard.store import erasure
from reportcard.store.copying import owe_rewrite
from reportcard.store.database import Connection, Store
from reportcard.store.erasure import DeletionSet
from reportcard.store.erasure_marks import NEVER, ErasureMark, ErasureMarks, in_ns
from reportcard.store.replies import stored_keys
from reportcard.store.spans import load_logs, load_spans, replace_records, span_ids

Why = Literal["forgotten", "pruned"]


def why_erased(db: Connection, replies: Sequence[Reply], *, include_pruned: bool = False) -> dict[str, Why]:
    """By key, for those of a log's replies that may not be stored."""
    if not (marks := ErasureMarks(db)):
        return {}
    personal = {
        reply.key: [*row_marks(reply), *_marks_of(Asker(reply.user_id, reply.session_id))]
        for reply in replies
    }
    marks.load(
        [
            *(mark for own in personal.values() for mark in own),
            *(ErasureMark("pruned row", key) for key in personal),
        ]
    )
    found: dict[str, Why] = {}
    kept = set() if include_pruned else stored_keys(db, personal)
    for reply in replies:
        by_words, by_key, *askers = map(marks.until_ns, personal[reply.key])
        began = in_ns(reply.timestamp) if reply.timestamp else None
        is_old = began is not None and began < marks.horizon_ns and reply.origin == "production"
        if max(by_words, by_key) > NEVER or (began is not None and began <= max(askers)):
            found[reply.key] = "forgotten"
        elif not (include_pruned or reply.key in kept) and (
            is_old or marks.until_ns(ErasureMark("pruned row", reply.key)) > NEVER
        ):
            found[reply.key] = "pruned"
    return found


def row_marks(reply: Reply) -> tuple[ErasureMark, ErasureMark]:
    """Its key changes when a log is copied, and its words when a row that format 1 stored is read better."""
    own_id = None if re.fullmatch(r"row-\d+", reply.id) else reply.id
    whose = (own_id, reply.user_id, reply.session_id, reply.timestamp)
    words = digest(*whose, reply.question, reply.answer, size=16)
    return ErasureMark("row", words), ErasureMark("row", reply.key)


def admitted(
    store: Store, db: Connection, parsed: ParsedBatch, *, include_pruned: bool = False
) -> tuple[ParsedBatch, set[str], Counter[Why]]:
    """The batch without erased spans, the stored traces that lost some too, and how many were left out."""
    skipped: Counter[Why] = Counter()
    if not (marks := ErasureMarks(db)):
        return parsed, set(), skipped
    spans_of, logs_of = by_trace(parsed.spans), by_trace(parsed.logs)
    forgotten = forgotten_traces(marks, parsed) if marks.has_any else {}
    pruned = {} if include_pruned else _pruned_traces(db, marks, spans_of, logs_of)
    if not (rules := pruned | forgotten):
        return parsed, set(), skipped

    remainders, changed = erase_from(store, db, rules, spans_of, logs_of)
    for trace_id, left in remainders.items():
        unchanged = set(map(id, left.spans))
        count = sum(id(span) not in unchanged for span in spans_of.get(trace_id, ()))
        skipped["forgotten" if trace_id in forgotten else "pruned"] += count
    rest = ParsedBatch.of(
        [span for left in remainders.values() for span in left.spans],
        [log for left in remainders.values() for log in left.logs],
        parsed.tag_attributes,
    )
    return parsed.with_traces_replaced(set(rules), rest), changed, +skipped


def erase_from(
    store: Store,
    db: Connection,
    rules: dict[str, ErasedUntil],
    new_spans: dict[str, list[Span]],
    new_logs: dict[str, list[LogRecord]],
) -> tuple[dict[str, Remainder], set[str]]:
    """What is left of each trace, stored and new parts together, and the traces whose stored part changed."""
    stored_spans, stored_logs = by_trace(load_spans(db, rules)), by_trace(load_logs(db, rules))
    remainders, changed = {}, set()
    for trace_id, until in rules.items():
        spans, logs = stored_spans.get(trace_id, []), stored_logs.get(trace_id, [])
        known = {span.span_id: span for span in spans}
        known |= {span.span_id: span for span in new_spans.get(trace_id, ()) if span.span_id not in known}
        all_logs = list({orjson.dumps(log): log for log in (*new_logs.get(trace_id, ()), *logs)}.values())
        left = remainders[trace_id] = without_erased(
            list(known.values()), all_logs, until, {span.span_id for span in spans}
        )
        if not set(map(id, (*spans, *logs))) <= set(map(id, (*left.spans, *left.logs))):
            changed.add(trace_id)
    if changed:
        owe_rewrite(store)
        keys = {key for trace_id in changed for key in remainders[trace_id].erased_keys}
        erasure.erase(db, DeletionSet(keys, {one for one in changed if not remainders[one].spans}))
        spans = [span for trace_id in changed for span in remainders[trace_id].spans]
        logs = [log for trace_id in changed for log in remainders[trace_id].logs]
        replace_records(db, changed, spans, logs)
    return remainders, changed


def forgotten_traces(marks: ErasureMarks, parsed: ParsedBatch) -> dict[str, ErasedUntil]:
    """Those that were forgotten, or in which someone who was forgotten did something before that."""
    asked = [(span.trace_id, asker_named_by(span), span.start_ns) for span in parsed.spans]
    asked += [
        (reply.trace_id, Asker(reply.user_id, reply.session_id), in_ns(reply.timestamp))
        for reply in parsed.replies
        if reply.trace_id and reply.timestamp
    ]
    trace_ids = {span.trace_id for span in parsed.spans} | {log.trace_id for log in parsed.logs}
    marks.load(
        [mark for asker in {asker for _, asker, _ in asked} for mark in _marks_of(asker)]
        + [mark for trace_id in trace_ids for mark in _marks_of_trace(trace_id)]
    )
    found: dict[ErasureMark, int] = defaultdict(int)
    for trace_id, asker, began in asked:
        for mark in _marks_of(asker):
            if 0 < began <= (until := marks.until_ns(mark)):
                whose = trace_mark(mark.kind, trace_id)
                found[whose] = max(found[whose], until)
    marks.add(found | _unnamed_copies(parsed, found))
    return {
        trace_id: partial(_until, marks, trace_id)
        for trace_id in trace_ids
        if max(map(marks.until_ns, _marks_of_trace(trace_id))) > NEVER
    }


def _unnamed_copies(parsed: ParsedBatch, erased: dict[ErasureMark, int]) -> dict[ErasureMark, int]:
    """A second library's copy of a call has the same words, and neither a reply nor the user's name."""
    duplicates = {duplicate.trace_id: duplicate for duplicate in parsed.duplicates}
    answered = {reply.trace_id for reply in parsed.replies}
    copies = [duplicate for duplicate in parsed.duplicates if duplicate.trace_id not in answered]
    return {
        ErasureMark(mark.kind, copy.trace_id): until
        for mark, until in erased.items()
        if (duplicate := duplicates.get(mark.name or ""))
        for copy in copies
        if copy.start_ns <= duplicate.end_ns and copy.end_ns >= duplicate.start_ns
    }


def _until(marks: ErasureMarks, trace_id: str, asker: Asker) -> int:
    """In an erased trace, a part that names nobody else belongs to the erased user or session."""
    user, session = ErasureMark("user", asker.user_id), ErasureMark("session", asker.session_id)
    moments = list(map(marks.until_ns, _marks_of(asker)))
    for own, of_trace in zip((user, session), _marks_of_trace(trace_id), strict=True):
        if own.name is None or marks.until_ns(own) > NEVER:
            moments.append(marks.until_ns(of_trace))
    return max(moments)


def _pruned_traces(
    db: Connection, marks: ErasureMarks, spans_of: dict[str, list[Span]], logs_of: dict[str, list[LogRecord]]
) -> dict[str, ErasedUntil]:
    """A trace that the store holds was kept or imported on purpose, and may grow."""
    if not marks.horizon_ns:
        return {}
    trace_ids = [trace_id for trace_id in {*spans_of, *logs_of} if origin_of(trace_id) == "production"]
    marks.load(ErasureMark("pruned trace", trace_id) for trace_id in trace_ids)
    until = {}
    for trace_id in trace_ids:
        starts = [span.start_ns for span in spans_of.get(trace_id, ())]
        times = starts or [log.time_ns for log in logs_of[trace_id]]
        marked = marks.until_ns(ErasureMark("pruned trace", trace_id))
        if marked > NEVER or any(0 < time < marks.horizon_ns for time in times):
            until[trace_id] = max(marked, marks.horizon_ns - 1)
    stored = {trace_id for trace_id, _ in span_ids(db, until)}
    return {trace_id: up_to(moment) for trace_id, moment in until.items() if trace_id not in stored}


def up_to(moment_ns: int) -> ErasedUntil:
    return lambda asker: moment_ns


def _marks_of(asker: Asker) -> Iterable[ErasureMark]:
    yield ErasureMark("user", asker.user_id)
    yield ErasureMark("session", asker.session_id)
    if asker.user_id is None:
        yield ErasureMark("session of a user", asker.session_id)


def trace_mark(subject: str, trace_id: str) -> ErasureMark:
    return ErasureMark("trace of a session" if subject == "session" else "trace of a user", trace_id)


def _marks_of_trace(trace_id: str) -> tuple[ErasureMark, ErasureMark]:
    return ErasureMark("trace of a user", trace_id), ErasureMark("trace of a session", trace_id)
