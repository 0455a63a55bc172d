"""Where batches are scored: in this process, in a process pool or on a Dask cluster."""

import gc
import os
import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from multiprocessing import get_context, parent_process
from threading import Thread

from reportcard.errors import InputError, ReportcardError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_SWITCH_INTERVAL_S = 0.0005


@contextmanager
def tuned_for_batches() -> Iterator[None]:
    """Searching a batch's many live objects for garbage takes a fifth of the time. And after each query,
    the thread that reads ahead must release the GIL at once, or the lock is held longer."""
    threshold, interval = gc.get_threshold(), sys.getswitchinterval()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    try:
        yield
    finally:
        gc.set_threshold(*threshold)
        sys.setswitchinterval(interval)


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int


def chosen_workers(count: int | None, scheduler: str | None) -> AbstractContextManager[Workers | None]:
    """What the user asked for; None leaves it to scoring, which goes by the amount of work."""
    if count and scheduler:
        raise InputError("--workers and --scheduler both say where to score. Give one of them.")
    if scheduler:
        return cluster_workers(scheduler)
    return local_workers(count) if count else nullcontext()


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    """One worker is a thread of this process, so that loaded models stay loaded between runs."""
    threads_each = max((os.cpu_count() or 1) // count, 1)
    executor = (
        ProcessPoolExecutor(count, get_context("spawn"), _start_worker, (threads_each,))
        if count > 1
        else ThreadPoolExecutor(1)
    )
    try:
        yield Workers(executor, count)
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask. Install it with: pip install "dask[distributed]"'
        ) from error
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ReportcardError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        yield Workers(client.get_executor(pure=False), max(sum(client.nthreads().values()), 1))


def _start_worker(threads: int) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
