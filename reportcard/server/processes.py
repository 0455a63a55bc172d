"""The processes that `serve` keeps alive."""

import logging
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Any, Self

from reportcard.errors import InputError
from reportcard.store.database import Store

_LONGEST_PAUSE_S = 60

log = logging.getLogger(__name__)


class ChildProcess:
    """A process that is started again when it dies, less and less eagerly if it keeps dying."""

    def __init__(self, name: str, start: Callable[[], subprocess.Popen[Any]]) -> None:
        self.name = name
        self.restarts = 0
        self._start = start
        self._pause_s = 1.0
        self._process = start()
        self._started_at = monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def revive(self) -> None:
        if self.alive or monotonic() < self._started_at + self._pause_s:
            return
        code = self._process.returncode
        if code == InputError.exit_code and not self.restarts:
            raise InputError(f"Stopped, because the {self.name} process cannot start.")
        log.warning("The %s process ended with code %s. Starting it again.", self.name, code)
        ran_well = monotonic() - self._started_at > 2 * _LONGEST_PAUSE_S
        self._pause_s = 1 if ran_well else min(2 * self._pause_s, _LONGEST_PAUSE_S)
        self.restarts += 1
        self.__exit__()
        self._started_at = monotonic()
        try:
            self._process = self._start()
        except (InputError, OSError) as error:
            # Spans are still being received, and that matters more.
            log.warning("%s", error)


def worker(job: str, store: Store, config: Path | None, keeps_scoring: bool) -> ChildProcess:
    # -P keeps the current folder, which may hold anything, off the import path.
    command = [sys.executable, "-P", "-m", "reportcard.server.worker", job, str(store.folder)]
    command += [str(config or ""), "score" if keeps_scoring else ""]
    return ChildProcess(job, lambda: subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True))
