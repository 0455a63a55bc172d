"""Copies of the database file: to remove deleted text, to back it up, and to restore it."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

import duckdb

from reportcard.errors import InputError, ReportcardError
from reportcard.files import sync
from reportcard.store.database import FORMAT_VERSION, STORAGE_OPTIONS, Store, sql_text

_OWED = "rewrite-owed"
_BETWEEN_TRIES_S = 300
_next_try: dict[Path, float] = {}


def owe_rewrite(store: Store) -> None:
    """Call it in the deleting transaction, so that the deleted text leaves the file even after a crash."""
    (store.folder / _OWED).touch(0o600)
    sync(store.folder)


def is_rewrite_owed(store: Store) -> bool:
    return (store.folder / _OWED).exists()


def finish_rewrite(store: Store) -> None:
    """Does what a stopped `prune` or `forget` left undone, if it can be done now."""
    if is_rewrite_owed(store) and monotonic() >= _next_try.get(store.folder, 0):
        try:
            rewrite(store)
        except ReportcardError as error:
            _next_try[store.folder] = monotonic() + _BETWEEN_TRIES_S
            print(error, file=sys.stderr)


def rewrite(store: Store) -> None:
    """If it is owed, replace the file with a new one that holds only what is live."""
    with store.locked():
        if not is_rewrite_owed(store):
            return
        try:
            with replacing(store.path) as new, store.connect() as db:
                db.execute("CHECKPOINT")
                db.execute(f"ATTACH {sql_text(new)} AS fresh ({STORAGE_OPTIONS})")
                db.execute("COPY FROM DATABASE store TO fresh")
                db.execute("CHECKPOINT fresh")
        except ReportcardError as error:
            raise type(error)(
                f"Deleted text is still in the database's file, until a command can rewrite it. {error}"
            ) from error
        (store.folder / _OWED).unlink()


def back_up(store: Store, target: Path) -> None:
    with store.locked(), replacing(target) as new:
        with store.connect() as db:
            db.execute("CHECKPOINT")
        _copy_privately(store.path, new)


def restore(store: Store, backup: Path) -> None:
    """The store is untouched unless every block of the backup can be read. It may itself be damaged."""
    with store.locked(), replacing(store.path) as new:
        _copy_privately(backup, new)
        _verify(new, backup)
        _log_of(store.path).unlink(missing_ok=True)


def _verify(copy: Path, backup: Path) -> None:
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
            db.execute(f"ATTACH {sql_text(copy)} AS backup (TYPE duckdb, READ_ONLY); USE backup")
            [(version,)] = db.execute("SELECT version FROM store_format").fetchall()
            for (table,) in db.execute("SELECT table_name FROM duckdb_tables()").fetchall():
                db.execute(f'SELECT bit_xor(hash(COLUMNS(*))) FROM "{table}"').fetchall()
    except duckdb.Error as error:
        raise InputError(
            f"{backup} is damaged, or is not a reportcard backup. Nothing was changed."
        ) from error
    if version > FORMAT_VERSION:
        raise InputError(f"{backup} has format {version}, and this reportcard reads up to {FORMAT_VERSION}.")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a path to write to. It takes the target's place in one step, once it is whole and on disk."""
    new = target.with_name(f"{target.name}.unfinished")
    try:
        _remove(new)
        yield new
        new.chmod(0o600)
        sync(new)
        new.replace(target)
        sync(target.parent)
    except OSError as error:
        raise ReportcardError(f"{target}: cannot be written: {error.strerror}.") from error
    finally:
        _remove(new)


def _copy_privately(source: Path, target: Path) -> None:
    target.touch(mode=0o600)
    shutil.copyfile(source, target)


def _remove(database: Path) -> None:
    database.unlink(missing_ok=True)
    _log_of(database).unlink(missing_ok=True)


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
