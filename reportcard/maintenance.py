"""Backs up, restores, prunes, forgets and rebuilds. Meanwhile `serve` can go on receiving into the inbox."""

import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from reportcard.alerts.checking import forget_explanations
from reportcard.errors import InputError, ReportcardError
from reportcard.ingest.inbox import Inbox
from reportcard.pipeline import erasing
from reportcard.pipeline.drain import INTAKE, drain, store_files
from reportcard.pipeline.feedback import FEEDBACK, feedback_inbox
from reportcard.pipeline.parsing import ParsedBatch
from reportcard.pipeline.storing import store_parsed
from reportcard.progress import OnProgress
from reportcard.replies.dimensions import attributes_for
from reportcard.store import copying, erasure
from reportcard.store.database import DiskFullError, Store, StoreBusyError
from reportcard.store.erasure import DeletionSet, Subject
from reportcard.store.erasure_marks import add_marks, marks_of_forget
from reportcard.store.health import StoreContents, contents
from reportcard.store.pruned_reviews import keep_counts
from reportcard.store.spans import all_trace_ids

_TRACES_AT_ONCE = 1000
_NOT_BACKED_UP = shutil.ignore_patterns("*.lock", "*.unfinished*", "spill", "set-aside")


@dataclass(frozen=True)
class ForgetResult:
    deletion: DeletionSet
    from_set_aside: bool
    mentions: dict[str, int]
    """Rows that belong to others and still hold the id, by table."""


def prune(store: Store, before: datetime, *, with_runs: bool = False, dry_run: bool = False) -> DeletionSet:
    _open_existing(store)
    with store.locked(INTAKE):
        with store.transaction() as db:
            deletion = erasure.older_than(db, before, with_runs=with_runs)
            if dry_run:
                return deletion
            keep_counts(db, deletion.keys)
            shared = erasing.prune(store, db, before, deletion)
        for path in Inbox(store.inbox).set_aside_files():
            if path.stat().st_mtime < before.timestamp():
                path.unlink()
        store_parsed(store, ParsedBatch.of(), also=shared)
        copying.rewrite(store)
    return deletion


def forget(store: Store, subject: Subject, name: str, *, dry_run: bool = False) -> ForgetResult:
    inbox = Inbox(store.inbox)
    inbox.take_back()
    _open_existing(store)
    with store.locked(INTAKE):
        set_aside = inbox.set_aside_traces_naming(name)
        with store.transaction() as db:
            deletion = erasure.belonging_to(db, subject, name, attributes_for(f"{subject}_id"))
            from_set_aside = bool(inbox.set_aside_files()) and (bool(deletion) or set_aside is not None)
            if dry_run:
                return ForgetResult(deletion, from_set_aside, {})
            # Before the commit: a second try finds nothing that leads to them.
            if from_set_aside:
                inbox.remove_set_aside(
                    deletion.trace_ids | (set_aside or set()), {name, *deletion.session_ids}
                )
            shared = erasing.forget(store, db, subject, name, deletion)
        inbox.remove_unfinished()
        feedback_inbox(store).remove_unfinished()
        store_parsed(store, ParsedBatch.of(), also=shared)
        copying.rewrite(store)
    forget_explanations(store)
    with store.transaction() as db:
        return ForgetResult(deletion, from_set_aside, erasure.mentions(db, name))


def back_up(store: Store, target: Path) -> None:
    if not target.parent.is_dir():
        raise InputError(f"{target}: there is no folder {target.parent}.")
    if target.resolve().is_relative_to(store.folder):
        raise InputError(
            f"{target} is inside the data folder, and would be lost with it. Choose another place."
        )
    with suppress(DiskFullError):
        _open_existing(store)
        if not copying.is_rewrite_owed(store):
            copying.back_up(store, target)
            return
    # The inbox must be stored and deleted text removed first, and only the other disk has room for that.
    with TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
        copy = Store(Path(folder, "data"))
        with store.locked(INTAKE), store.locked(FEEDBACK), store.locked():
            shutil.copytree(store.folder, copy.folder, ignore=_NOT_BACKED_UP)
        _open_existing(copy)
        copying.rewrite(copy)
        copying.back_up(copy, target)


def restore(store: Store, backup: Path, *, replace: bool) -> StoreContents:
    """Spans that wait in the inbox are added to what is restored. A forgotten user stays forgotten."""
    if not backup.is_file():
        raise InputError(f"{backup}: there is no such file.")
    with store.locked(INTAKE):
        if store.path.exists() and not replace:
            with store.transaction() as db:
                held = contents(db)
            if held.spans or held.replies:
                raise InputError(
                    f"{store.folder} holds data. Choose another --data, or add --force to replace it."
                )
        forgotten = _marks_of_forget(store)
        copying.restore(store, backup)
        if forgotten:
            with store.transaction() as db:
                add_marks(db, forgotten)
            erasing.forget_again(store)
    drain(store)
    with store.transaction() as db:
        return contents(db)


def _marks_of_forget(store: Store) -> list[dict[str, Any]]:
    if not store.path.exists():
        return []
    try:
        with store.transaction() as db:
            return marks_of_forget(db)
    except StoreBusyError:
        raise
    except ReportcardError:
        print(
            "The old database is damaged. Run `forget` again for those erased since the backup.",
            file=sys.stderr,
        )
        return []


def rebuild(store: Store, on_progress: OnProgress) -> tuple[int, int]:
    """Build every traced reply again from its spans. Returns the number of traces, and of new replies."""
    Inbox(store.inbox).take_back()
    _open_existing(store)
    with store.transaction() as db:
        trace_ids = all_trace_ids(db)
    new_replies = 0
    for start in range(0, len(trace_ids), _TRACES_AT_ONCE):
        on_progress("Traces", start, len(trace_ids))
        with store.locked(INTAKE):
            some = trace_ids[start : start + _TRACES_AT_ONCE]
            new_replies += store_parsed(store, ParsedBatch.of(), also=some).replies
    return len(trace_ids), new_replies


def _open_existing(store: Store) -> None:
    """A mistyped folder must not pass for one with nothing to erase or to back up."""
    store_files(store, Inbox(store.inbox).files())
    if not store.path.exists():
        raise InputError(
            f"{store.folder} holds no data. Name the right folder with --data or REPORTCARD_DATA."
        )
