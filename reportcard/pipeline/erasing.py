"""Forgets a user or a session, and prunes what is old. Call these while holding the intake lock."""

from datetime import datetime
from time import time_ns

from reportcard.pipeline.erasure_filter import (
    erase_from,
    forgotten_traces,
    row_marks,
    trace_mark,
    up_to,
    why_erased,
)
from reportcard.pipeline.parsing import ParsedBatch
from reportcard.pipeline.storing import store_parsed
from reportcard.replies.erasing import Asker, ErasedUntil
from reportcard.store import erasure
from reportcard.store.copying import owe_rewrite
from reportcard.store.database import Connection, Store
from reportcard.store.erasure import DeletionSet, Subject
from reportcard.store.erasure_marks import ALWAYS, NEVER, ErasureMark, ErasureMarks, in_ns
from reportcard.store.replies import load_replies, replies_of_traces
from reportcard.store.spans import all_trace_ids, last_moments, load_spans

_AT_ONCE = 2000


def forget(store: Store, db: Connection, subject: Subject, name: str, deletion: DeletionSet) -> set[str]:
    """Returns the traces that hold others too, whose replies must be built again."""
    now, marks = time_ns(), ErasureMarks(db)
    trace_ids = deletion.trace_ids | deletion.shared_trace_ids
    last = last_moments(db, trace_ids)
    logged = load_replies(db, erasure.logged_among(db, deletion.keys))
    marks.add(
        {ErasureMark(subject, name): now}
        | {ErasureMark("session of a user", one): now for one in deletion.session_ids if subject == "user"}
        | {trace_mark(subject, one): max(now, last.get(one, 0)) for one in trace_ids}
        | {mark: ALWAYS for reply in logged for mark in row_marks(reply)}
    )

    def until(asker: Asker) -> int:
        return ALWAYS if getattr(asker, f"{subject}_id") in (None, name) else NEVER

    return _erase(store, db, deletion, until)


def prune(store: Store, db: Connection, before: datetime, deletion: DeletionSet) -> set[str]:
    """One date, the horizon, keeps out nearly all that is deleted. What has no usable date gets a mark."""
    now, marks = time_ns(), ErasureMarks(db)
    marks.move_horizon(min(in_ns(before), now))
    last = last_moments(db, deletion.trace_ids)
    late = {one for one in deletion.trace_ids if not 0 < last.get(one, 0) < marks.horizon_ns}
    marks.add(
        {ErasureMark("pruned trace", one): max(now, last.get(one, 0)) for one in late}
        | {ErasureMark("pruned row", key): ALWAYS for key in erasure.undated_among(db, deletion.keys)}
    )
    return _erase(store, db, deletion, up_to(in_ns(before) - 1))


def forget_again(store: Store) -> None:
    """Erases what the store holds although its marks say otherwise, as after an older backup was restored."""
    with store.transaction() as db:
        trace_ids, keys = all_trace_ids(db), erasure.logged_among(db, None)
    for start in range(0, max(len(trace_ids), len(keys)), _AT_ONCE):
        with store.transaction() as db:
            logged = load_replies(db, keys[start : start + _AT_ONCE])
            if erased := set(why_erased(db, logged, include_pruned=True)):
                owe_rewrite(store)
                erasure.erase(db, DeletionSet(erased, set()))
            some = trace_ids[start : start + _AT_ONCE]
            stored = ParsedBatch(load_spans(db, some), [], [], replies=replies_of_traces(db, some))
            _, changed = erase_from(store, db, forgotten_traces(ErasureMarks(db), stored), {}, {})
        store_parsed(store, ParsedBatch.of(), also=changed)


def _erase(store: Store, db: Connection, deletion: DeletionSet, until: ErasedUntil) -> set[str]:
    if deletion:
        owe_rewrite(store)
    erasure.erase(db, deletion)
    _, changed = erase_from(store, db, dict.fromkeys(deletion.shared_trace_ids, until), {}, {})
    return changed
