"""Sends a load test and stores what it measured, whether it ends, is stopped or breaks."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event

from reportcard.errors import ReportcardError
from reportcard.reports.load.report import load_report
from reportcard.reports.load.run import LoadRun
from reportcard.scoring.pending import OnProgress
from reportcard.store.database import Store

from .generator import generated
from .job import Job
from .recording import record, save_run
from .sweep import Sweep


@dataclass
class LoadTest:
    store: Store
    job: Job
    workers: int = 1
    on_progress: OnProgress = lambda stage, done, total: None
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
