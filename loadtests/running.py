"""Runs a load test and stores what it measured. Locust gets its own process, since gevent patches it."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from time import monotonic, sleep
from typing import IO

from reportcard.errors import ReportcardError
from reportcard.progress import OnProgress, no_progress
from reportcard.sockets import LOOPBACK, free_port
from reportcard.store.database import Store

from .job import Job
from .load_run import LoadRun
from .recording import record, save_run
from .report import load_report
from .schedule import Sweep

LOCUSTFILE = Path(__file__).with_name("locustfile.py")

_POLL_S = 0.1
_TO_START_AND_END_S = 90
_TO_STOP_S = 15


@contextmanager
def generated(job: Job, workers: int, stop: Event, on_rows: Callable[[int], None]) -> Iterator[Path]:
    """Sends the job until it is done or `stop` is set, and yields its rows file.

    If Locust failed, that is raised once the caller has taken the rows.
    """
    with TemporaryDirectory(prefix="reportcard-load-") as name:
        rows, log = Path(name, "rows.jsonl"), Path(name, "locust.log")
        with log.open("wb") as output, _start(rows, workers, output) as locust:
            _watch(locust, job, stop, _line_counter(rows), on_rows)
        if rows.exists():
            yield rows
        if not rows.exists() or (locust.returncode and not stop.is_set()):
            said = log.read_text(errors="replace").strip().rpartition("\n")[2]
            cause = job.app.app().without_secrets(said) or f"It ended with code {locust.returncode}."
            raise ReportcardError(f"Locust could not finish. {cause}\nWhatever it had measured is stored.")


def _start(rows: Path, workers: int, output: IO[bytes]) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "locust", "-f", str(LOCUSTFILE), "--job-on-stdin", "--rows", str(rows)]
    command += ["--headless", "--only-summary", "--json-file", "stats", "--loglevel", "ERROR"]
    command += ["--exit-code-on-error", "0"]
    if workers > 1:
        port = str(free_port(LOOPBACK))
        command += ["--processes", str(workers), "--master-bind-host", "127.0.0.1"]
        command += ["--master-bind-port", port, "--master-port", port]
    # In a folder of its own and without LOCUST_*, it finds none of the settings of the user's other tests.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LOCUST_")}
    if authorities := environment.get("SSL_CERT_FILE"):
        environment["SSL_CERT_FILE"] = str(Path(authorities).resolve())
    return subprocess.Popen(
        command,
        cwd=rows.parent,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=output,
        # Ctrl-C is for the caller, which then stops Locust in good order.
        start_new_session=True,
    )


def _watch(
    locust: subprocess.Popen[bytes],
    job: Job,
    stop: Event,
    counts: Iterator[int],
    on_rows: Callable[[int], None],
) -> None:
    """The job can hold a header's value, so it goes through a pipe and never to a file or a command line."""
    assert locust.stdin
    with suppress(BrokenPipeError), locust.stdin as orders:
        orders.write(job.model_dump_json(exclude_unset=True).encode() + b"\n")
        orders.flush()
        deadline = monotonic() + job.longest_s + _TO_START_AND_END_S
        while locust.poll() is None and not stop.is_set() and monotonic() < deadline:
            on_rows(max(next(counts) - 1, 0))
            sleep(_POLL_S)
    try:
        locust.wait(_TO_STOP_S)
    except subprocess.TimeoutExpired:
        os.killpg(locust.pid, signal.SIGKILL)


def _line_counter(path: Path) -> Iterator[int]:
    lines = read = 0
    while True:
        with suppress(FileNotFoundError), path.open("rb") as file:
            file.seek(read)
            lines += file.read().count(b"\n")
            read = file.tell()
        yield lines


@dataclass
class LoadTest:
    store: Store
    job: Job
    workers: int = 1
    on_progress: OnProgress = no_progress
    _stop: Event = field(default_factory=Event, init=False)
    _stored: int = field(default=0, init=False)

    def send(self, sweep: Sweep | None = None) -> LoadRun:
        """The job's stages, or those that the sweep chooses. Ctrl-C ends it early, as `stopped`."""
        with _set_on_interrupt(self._stop):
            if sweep:
                self._search(sweep)
            else:
                self._send(self.job, "Sending")
        if not self._stored:
            raise ReportcardError("The run was stopped before its first request.")
        return self.job.run

    def _search(self, sweep: Sweep) -> None:
        run = self.job.run
        while stage := sweep.next_stage():
            run.stages = [*run.stages, stage]
            job = self.job.model_copy(update={"first_stage": len(run.stages) - 1})
            self._send(job, f"{stage.rate:g} a second")
            if run.stopped:
                return
            tried = load_report(self.store, run).stages[-1]
            sweep = sweep.after(stage, held=tried.status != "fail")
            if "timeout" in tried.figures.errors and sweep.next_stage():
                # The app may still be working on what timed out, and the next stage must not pay for that.
                self._stop.wait(min(run.timeout_s, stage.duration_s))

    def _send(self, job: Job, title: str) -> None:
        planned = sum(stage.requests for stage in job.stages)
        with generated(
            job, self.workers, self._stop, lambda done: self.on_progress(title, done, planned)
        ) as rows:
            stored, _ = record(self.store, rows)
            self._stored += stored
            job.run.stopped = stored < planned or self._stop.is_set()
            save_run(self.store, job.run)
        self.on_progress(title, stored, planned)


@contextmanager
def _set_on_interrupt(stop: Event) -> Iterator[None]:
    """A KeyboardInterrupt could strike while rows are being saved."""
    usual = {
        number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
