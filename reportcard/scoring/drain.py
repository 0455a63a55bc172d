"""Moves what the receiver acknowledged from the inbox into the store. Call these outside any turn."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from reportcard.errors import ReportcardError
from reportcard.ingest.inbox import Inbox
from reportcard.ingest.otlp import Telemetry
from reportcard.model import LogRecord, Span
from reportcard.scoring.feedback import collect_feedback
from reportcard.scoring.rebuild import Absorbed, name_fault, store_and_rebuild
from reportcard.store.database import Store

INTAKE = "intake"
"""The lock that is held by whoever adds or removes spans."""

_BATCH_BYTES = 4 * 2**20
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def absorb(store: Store, spans: Sequence[Span], logs: Sequence[LogRecord] = ()) -> Absorbed:
    """Store what is new among these, and rebuild the replies of their traces."""
    with store.locked(INTAKE), _few_collections():
        return store_and_rebuild(store, spans, logs)


def drain(store: Store, *, wait: bool = True) -> None:
    """Make everything that was acknowledged so far readable.

    A file is removed only after its records are committed, and repeats are dropped, so a crash at any point
    loses and doubles nothing. With `wait` off, the work is left to `serve` if that is running.
    """
    inbox = Inbox(store.inbox)
    if not wait and is_being_served(store):
        return
    for batch in _batches(inbox.files()):
        with store.locked(INTAKE), _few_collections():
            # Whoever had the lock before us may have done these.
            _drain_files(store, inbox, [path for path in batch if path.exists()])
    collect_feedback(store)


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


@contextmanager
def _few_collections() -> Iterator[None]:
    """A batch is very many small live objects. Searching them for garbage takes a fifth of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _batches(files: list[Path]) -> Iterator[list[Path]]:
    batch: list[Path] = []
    size = 0
    for path in files:
        with suppress(FileNotFoundError):
            size += path.stat().st_size
            batch.append(path)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _drain_files(store: Store, inbox: Inbox, files: list[Path]) -> None:
    try:
        for telemetry in _read(inbox, files):
            problems = [rejection.cause for rejection in telemetry.rejections]
            store_and_rebuild(store, telemetry.spans, telemetry.logs, problems)
    except ReportcardError:
        raise
    except OSError as error:
        raise ReportcardError(f"{inbox.folder}: {error.strerror}. What was received stays there.") from error
    except Exception as error:
        # The store is in order, so the fault is in what one of these files holds.
        if len(files) == 1:
            _set_aside(store, inbox, files[0], error)
        else:
            for path in files:
                _drain_files(store, inbox, [path])
    else:
        for path in files:
            path.unlink()


def _read(inbox: Inbox, files: list[Path]) -> Iterator[Telemetry]:
    """One request can be many times the size of a batch."""
    telemetry, size = Telemetry(), 0
    for path in files:
        for record, record_bytes in inbox.read(path):
            telemetry.add(record)
            size += record_bytes
            if size >= 2 * _BATCH_BYTES:
                yield telemetry
                telemetry, size = Telemetry(), 0
    if telemetry:
        yield telemetry


def _set_aside(store: Store, inbox: Inbox, path: Path, error: Exception) -> None:
    problem = f"set-aside/{path.name} could not be stored ({name_fault(error)})"
    store_and_rebuild(store, problems=[f"{problem}; `reportcard rebuild` tries again"])
    inbox.set_aside(path)
