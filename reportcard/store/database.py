"""The data folder, and short transactions on its database under a fair lock."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from time import monotonic, process_time, sleep
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from reportcard.errors import InputError, ReportcardError

Connection = duckdb.DuckDBPyConnection

FORMAT_VERSION = 2
DEFAULT_FOLDER = Path(".reportcard")
STORAGE_OPTIONS = "ROW_GROUP_SIZE 8192, STORAGE_VERSION 'v1.4.0'"
BACKGROUND_MEMORY_MB = 128
_UNLIMITED_S = 600
_WORTH_A_RESTART_S = 0.1
_FAULTS = (
    duckdb.IOException,
    duckdb.TransactionException,
    duckdb.FatalException,
    duckdb.OutOfMemoryException,
)
_LOCK_POLL_S = 0.005
_NO_ROOM = re.compile("No space left|quota exceeded|File too large", re.IGNORECASE)
_ROOM_TO_DELETE_MB = 20


class StoreBusyError(ReportcardError):
    """Another program has held the database for too long."""


class DiskFullError(ReportcardError):
    """Nothing can be written. What is stored can still be read."""


class Store:
    """A DuckDB file that is open for writing admits no other process, so only a transaction opens it."""

    def __init__(
        self, folder: Path | str | None = None, patience_s: float = 120, memory_mb: int | None = None
    ) -> None:
        """DuckDB keeps all that a query reads, unless `memory_mb` limits it. Only a caller that tries again
        should set it: work that needs more fails once, and the limit is then lifted for a while."""
        self.folder = Path(folder or os.environ.get("REPORTCARD_DATA") or DEFAULT_FOLDER).resolve()
        self.path = self.folder / "reportcard.duckdb"
        self.inbox = self.folder / "inbox"
        self.patience_s = patience_s
        self._memory_mb, self._unlimited_until = memory_mb, 0.0

    def create_folder(self) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(self.folder.iterdir()):
                self.folder.chmod(0o700)  # Made for us by someone else. A folder in use keeps its mode.
            self.inbox.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InputError(f"{self.folder}: cannot be the data folder: {error.strerror}.") from error

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Open, work in one transaction, close. Never call a model or wait for a person inside."""
        with self.locked(), self.connect() as db:
            db.begin()
            yield db
            db.commit()

    @contextmanager
    def locked(self, name: str = "turn") -> Iterator[None]:
        """Whoever holds the queue lock is next, so no process gets two transactions ahead of another."""
        self.create_folder()
        lock = FileLock(self.folder / f"{name}.lock", mode=0o600)
        try:
            with FileLock(self.folder / f"{name}-queue.lock", mode=0o600).acquire(
                self.patience_s, _LOCK_POLL_S
            ):
                lock.acquire(self.patience_s, _LOCK_POLL_S)
        except Timeout as error:
            raise StoreBusyError(
                f"{self.path}: another reportcard command is holding it. Try again."
            ) from error
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """The open database. Call it while holding `locked`."""
        memory_mb = self._memory_limit_mb()
        try:
            with _session(self.folder, memory_mb) as db:
                self._attach(db)
                db.execute("USE store; SET enable_progress_bar = false")
                self._require_format(db)
                yield db
        except _FAULTS as error:
            self._unlimited_until = monotonic() + _UNLIMITED_S
            raise self.fault(error) from error

    def _memory_limit_mb(self) -> int | None:
        """A file that fits within the limit needs none, and is quicker without."""
        if not self._memory_mb or monotonic() < self._unlimited_until or not self.path.exists():
            return None
        return self._memory_mb if self.path.stat().st_size > self._memory_mb * 10**6 else None

    def fault(self, error: Exception) -> ReportcardError:
        """An error of DuckDB or of the system, as a user can act on it."""
        if _NO_ROOM.search(str(error)):
            return DiskFullError(f"The disk of {self.folder} is full. {self.how_to_make_room()}")
        return ReportcardError(f"{self.path}: {error}")

    def how_to_make_room(self) -> str:
        size_mb = sum(path.stat().st_size for path in self.folder.glob(f"{self.path.name}*")) / 1e6
        return (
            f"`reportcard prune` needs up to {size_mb + _ROOM_TO_DELETE_MB:,.0f} MB free. Free that much, or"
            " move to another disk: `reportcard backup FILE`, then `reportcard restore FILE --data FOLDER`."
        )

    def _attach(self, db: Connection) -> None:
        deadline = monotonic() + min(self.patience_s, 10)
        while True:
            try:
                db.execute(f"ATTACH {sql_text(self.path)} AS store ({STORAGE_OPTIONS})")
                return
            except duckdb.IOException as error:
                if "Could not set lock" not in str(error) and "used by another process" not in str(error):
                    raise
                if monotonic() > deadline:
                    raise StoreBusyError(
                        f"{self.path} is open in another program, such as the DuckDB shell. Close it there;"
                        " spans received meanwhile wait safely in the inbox."
                    ) from error
                sleep(0.1)

    def _require_format(self, db: Connection) -> None:
        try:
            [(version,)] = db.execute("SELECT version FROM store_format").fetchall()
        except duckdb.CatalogException:
            self.path.chmod(0o600)
            create_tables(db)
            return
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format {version}, and this reportcard reads up to {FORMAT_VERSION}."
                " Upgrade reportcard; the file was not changed."
            )
        if version < FORMAT_VERSION:
            from reportcard.store.migration import migrate  # It is built on this module.

            migrate(db, self.path)
            self._attach(db)
            db.execute("USE store")


@contextmanager
def _session(folder: Path, memory_mb: int | None) -> Iterator[Connection]:
    """However it ends, every file that it attached is closed."""
    engine, is_done = _engine(folder, memory_mb), False
    started = process_time()
    try:
        with engine.cursor() as db:
            yield db
        is_done = True
        attached = engine.execute("SELECT database_name FROM duckdb_databases() WHERE path IS NOT NULL")
        for (name,) in attached.fetchall():
            engine.execute(f"DETACH {name}")
        if memory_mb and process_time() - started > _WORTH_A_RESTART_S:
            # Only closing gives all its memory back, and the next transaction is often another process's.
            _engine.cache_clear()
            engine.close()
    except BaseException as error:
        _engine.cache_clear()
        engine.close()
        # Closing moves the log into the file. Without room for that, what was committed is safe in the log.
        if not (is_done and _NO_ROOM.search(str(error))):
            raise


@lru_cache(maxsize=2)
def _engine(folder: Path, memory_mb: int | None) -> Connection:
    """Starting DuckDB takes ten times as long as attaching a file, so a process keeps it running."""
    options: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": str(folder / "spill")}
    # Closing moves the log into the file anyway, so a large commit goes straight there.
    options["checkpoint_threshold"] = "1MB"
    if memory_mb:
        options |= {"memory_limit": f"{memory_mb}MB", "threads": 2}  # Each thread holds blocks of its own.
    return duckdb.connect(config=options).execute("SET GLOBAL TimeZone = 'UTC'")


def create_tables(db: Connection) -> None:
    db.begin()
    for script in sorted(files("reportcard.store").joinpath("schema").iterdir(), key=lambda file: file.name):
        db.execute(script.read_text(encoding="utf-8"))
    db.execute("CREATE TABLE store_format AS SELECT $1::INTEGER AS version", [FORMAT_VERSION])
    db.commit()


def sql_text(value: object) -> str:
    """A string literal, for the few statements that take no parameters."""
    return "'" + str(value).replace("'", "''") + "'"
