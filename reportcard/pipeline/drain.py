"""Moves what the receiver acknowledged from the inbox into the store. Call these outside transactions."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from time import monotonic, sleep

from filelock import FileLock, Timeout

from reportcard.errors import ReportcardError
from reportcard.ingest.inbox import Inbox
from reportcard.model import LogRecord, Span
from reportcard.pipeline.executors import tuned_for_batches
from reportcard.pipeline.feedback import collect_feedback
from reportcard.pipeline.parsing import InboxPart, ParsedBatch, batches_of, name_fault, parts_of
from reportcard.pipeline.storing import TRY_AGAIN, IngestCounts, store_parsed
from reportcard.store.copying import finish_rewrite
from reportcard.store.database import DiskFullError, Store
from reportcard.store.health import note_problems
from reportcard.store.tag_attributes import tag_attributes

INTAKE = "intake"
"""The lock that is held by whoever adds or removes spans."""

_SERVE_IS_STUCK_S = 3
_SKIPPED = {
    "forgotten": "a span was skipped, since it is from before its user or session was erased",
    "pruned": "a span was skipped, since it is older than what `prune` keeps; check the app's clock",
}


def store_spans(
    store: Store, spans: Sequence[Span], logs: Sequence[LogRecord] = (), *, include_pruned: bool = False
) -> IngestCounts:
    """Store what is new among these, and rebuild the replies of their traces."""
    with tuned_for_batches():
        parsed = ParsedBatch.of(spans, logs, tag_attributes(store))
        with store.locked(INTAKE):
            return store_parsed(store, parsed, include_pruned=include_pruned)


def drain(store: Store, *, wait: bool = True) -> None:
    """Make all that was acknowledged so far readable. With `wait` off, trust `serve` to, if it runs."""
    files = Inbox(store.inbox).files()
    if is_being_served(store):
        if not wait:
            return
        _wait_until_gone(files)
    try:
        store_files(store, files)
    except DiskFullError as error:
        print(f"What was received last is not shown: it waits in the inbox. {error}", file=sys.stderr)


def store_files(store: Store, files: list[Path]) -> None:
    """A crash loses and doubles nothing: a file goes only once it is committed, and repeats are dropped."""
    inbox = Inbox(store.inbox)
    with tuned_for_batches() if files else nullcontext():
        for batch in batches_of(inbox, files, tag_attributes(store)):
            with store.locked(INTAKE):
                # Whoever had the lock before us may have stored some, and even erased them since.
                if left := [path for path in batch.files if path.exists()]:
                    _store_batch(store, inbox, left, batch.ready if left == batch.files else None)
    collect_feedback(store)
    finish_rewrite(store)


@contextmanager
def serving(store: Store) -> Iterator[None]:
    """Tells other processes that this one keeps the inbox drained."""
    store.create_folder()
    with _serve_lock(store):
        yield


def is_being_served(store: Store) -> bool:
    if not store.folder.is_dir():
        return False
    try:
        with _serve_lock(store).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _serve_lock(store: Store) -> FileLock:
    return FileLock(store.folder / "serve.lock", mode=0o600)


def _wait_until_gone(files: list[Path]) -> None:
    """Joining in would only do the work twice. If `serve` gets nowhere, trying it ourselves shows why."""
    for path in files:
        deadline = monotonic() + _SERVE_IS_STUCK_S
        while path.exists():
            if monotonic() > deadline:
                return
            sleep(0.01)


def _store_batch(store: Store, inbox: Inbox, files: list[Path], ready: InboxPart | None = None) -> None:
    try:
        for parsed, problems in [ready] if ready else parts_of(inbox, files, tag_attributes(store)):
            if skipped := store_parsed(store, parsed, problems).skipped:
                with store.transaction() as db:
                    note_problems(db, (_SKIPPED[why] for why in skipped.elements()))
    except ReportcardError:
        raise
    except OSError as error:
        raise store.fault(error) from error
    except Exception as error:
        # The store is in order, so the fault is in what one of these files holds.
        if len(files) == 1:
            problem = f"set-aside/{files[0].name} could not be stored ({name_fault(error)}); {TRY_AGAIN}"
            store_parsed(store, ParsedBatch.of(), [problem])
            inbox.set_aside(files[0])
        else:
            for path in files:
                _store_batch(store, inbox, [path])
    else:
        for path in files:
            path.unlink()
