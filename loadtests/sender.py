"""One process's share of a job. Each request starts when it is due, whatever became of the earlier ones."""

import gc
from collections.abc import Iterator
from itertools import islice
from random import Random
from time import monotonic, time
from typing import NamedTuple

import gevent
import orjson
from gevent.event import Event
from gevent.pool import Pool
from locust.env import Environment
from locust.runners import Runner

from reportcard.model import new_trace_id

from .client import MAX_OPEN_REQUESTS, Client
from .job import Job, Row
from .schedule import Arrival, arrivals

GRACE_S = 2
"""How long a stopped run waits for its open requests."""

_REPORT_EVERY_S = 0.2


class _Errand(NamedTuple):
    arrival: Arrival
    question: int
    lot: float


class Sender:
    def __init__(self, environment: Environment, runner: Runner, job: Job) -> None:
        self._events, self._runner, self._job = environment.events, runner, job
        self._app = job.app.app()
        self._client = Client(self._app, job.run.timeout_s)
        self._open = Pool(MAX_OPEN_REQUESTS)
        self._lines: list[bytes] = []
        self._over = Event()

    def send_share(self, share: int, of: int) -> None:
        schedule = gevent.spawn(self._keep_schedule, islice(_errands(self._job), share, None, of))
        schedule.link(lambda _: self._over.set())
        while not self._over.wait(_REPORT_EVERY_S):
            self._report()
        schedule.kill()
        self._open.join(GRACE_S)
        self._open.kill()
        self._report()

    def halt(self) -> None:
        self._over.set()

    def _keep_schedule(self, errands: Iterator[_Errand]) -> None:
        # A full collection would hold up every request for as long as it takes to visit Locust's modules.
        gc.freeze()
        start, start_at = monotonic(), time()
        for errand in errands:
            due = start + errand.arrival.due_s
            gevent.sleep(0)
            while (early_s := due - monotonic()) > 0:
                gevent.sleep(early_s)
            self._open.spawn(self._ask, errand, due, start_at + errand.arrival.due_s)
        self._open.join()

    def _ask(self, errand: _Errand, due: float, due_at: float) -> None:
        lag_s = monotonic() - due
        trace_id, question = new_trace_id("load"), self._job.questions[errand.question]
        request = self._app.request(question.text, trace_id, question.history)
        outcome, first_token_at, cut_off = self._client.send(request, due)
        row = Row(
            trace_id=trace_id,
            stage=self._job.first_stage + errand.arrival.stage,
            question=errand.question,
            due_at=due_at,
            planned_s=errand.arrival.planned_s,
            lag_s=lag_s,
            first_token_s=first_token_at and first_token_at - due,
            latency_s=monotonic() - due,
            lot=errand.lot,
            outcome=outcome,
            cut_off=cut_off,
        )
        self._lines.append(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        self._events.request.fire(
            request_type="POST",
            name=f"stage {row.stage + 1}",
            response_time=row.latency_s * 1000,
            response_length=len(outcome.answer or ""),
            exception=outcome.error_kind,
        )

    def _report(self) -> None:
        lines, self._lines = self._lines, []
        self._runner.send_message("rows", b"".join(lines))


def _errands(job: Job) -> Iterator[_Errand]:
    """The same in every process. Questions are dealt like cards, so each stage gets much the same mix."""
    random = Random(f"{job.run.seed} {job.first_stage}")
    deck: list[int] = []
    for arrival in arrivals(job.stages, random if job.arrivals == "random" else None):
        deck = deck or random.sample(range(len(job.questions)), len(job.questions))
        yield _Errand(arrival, deck.pop(), random.random())
