"""Sends one process's share of the requests with gevent, each when it is due. For Locust's process only."""

import gc
from collections.abc import Iterator
from itertools import islice
from random import Random
from time import monotonic, time
from typing import NamedTuple
from urllib.parse import urlsplit

import gevent
import orjson
from gevent import GreenletExit, Timeout
from gevent.event import Event
from gevent.pool import Pool
from geventhttpclient import HTTPClient
from geventhttpclient.response import HTTPParseError, HTTPSocketPoolResponse
from locust.env import Environment
from locust.runners import Runner

from reportcard.model import new_trace_id
from reportcard.targets import ErrorKind, HttpApp, HttpRequest, ResponseReader, TargetResponse

from .job import Job, RequestRow
from .schedule import Arrival, arrivals

MAX_OPEN_REQUESTS = 8000
"""Below the limit on open files that Locust asks for."""

_BLOCK_BYTES = 2**16

GRACE_S = 2
"""How long a stopped run waits for its open requests."""

_REPORT_EVERY_S = 0.2


class TimedResponse(NamedTuple):
    outcome: TargetResponse
    first_token_at: float | None
    cut_off: bool = False


class Client:
    """It uses the library beneath FastHttpUser, which itself skips TLS checks and hides the first token."""

    def __init__(self, app: HttpApp, timeout_s: float) -> None:
        self._app, self._timeout_s = app, timeout_s
        self._path = urlsplit(app.url)._replace(scheme="", netloc="").geturl()
        self._http = HTTPClient.from_url(
            app.url,
            concurrency=MAX_OPEN_REQUESTS,
            connection_timeout=None,
            network_timeout=None,
            insecure=False,
            headers={"User-Agent": "reportcard-load"},
        )

    def send(self, request: HttpRequest, due: float) -> TimedResponse:
        """Never retries and never follows a redirect. Killing its greenlet cuts it off."""
        reader, first_token_at = ResponseReader(self._app, 0, ""), None
        try:
            with (
                Timeout(max(due + self._timeout_s - monotonic(), 0)),
                self._http.request("POST", self._path, request.body, request.headers) as response,
            ):
                reader = ResponseReader(
                    self._app, response.status_code, str(response.get("content-type", ""))
                )
                for chunk in _chunks(response, reader.streamed):
                    reader.feed(chunk)
                    if first_token_at is None and reader.has_begun:
                        first_token_at = monotonic()
                    if reader.is_full:
                        break
            return TimedResponse(reader.outcome(), first_token_at)
        except Timeout:
            outcome = reader.failure("timeout", f"No whole answer within {self._timeout_s:g} s.")
        except (OSError, HTTPParseError) as error:
            kind: ErrorKind = "broken_stream" if reader.streamed else "connection"
            outcome = reader.failure(kind, f"The connection failed: {error}")
        except GreenletExit:
            return TimedResponse(
                TargetResponse(error="The run was stopped before the answer came."), first_token_at, True
            )
        return TimedResponse(outcome, first_token_at)


def _chunks(response: HTTPSocketPoolResponse, streamed: bool) -> Iterator[bytes]:
    """Reading by size waits for a full block, so a stream is read by line."""
    while chunk := response.readline(b"\n") if streamed else response.read(_BLOCK_BYTES):
        yield chunk


class _PlannedRequest(NamedTuple):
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
        schedule = gevent.spawn(self._keep_schedule, islice(_planned_requests(self._job), share, None, of))
        schedule.link(lambda _: self._over.set())
        while not self._over.wait(_REPORT_EVERY_S):
            self._report()
        schedule.kill()
        self._open.join(GRACE_S)
        self._open.kill()
        self._report()

    def halt(self) -> None:
        self._over.set()

    def _keep_schedule(self, requests: Iterator[_PlannedRequest]) -> None:
        # A full collection would hold up every request for as long as it takes to visit Locust's modules.
        gc.freeze()
        start, start_at = monotonic(), time()
        for planned in requests:
            due = start + planned.arrival.due_s
            gevent.sleep(0)
            while (early_s := due - monotonic()) > 0:
                gevent.sleep(early_s)
            self._open.spawn(self._ask, planned, due, start_at + planned.arrival.due_s)
        self._open.join()

    def _ask(self, planned: _PlannedRequest, due: float, due_at: float) -> None:
        lag_s = monotonic() - due
        trace_id, question = new_trace_id("load"), self._job.questions[planned.question]
        request = self._app.request(question.text, trace_id, question.history)
        outcome, first_token_at, cut_off = self._client.send(request, due)
        row = RequestRow(
            trace_id=trace_id,
            stage=self._job.first_stage + planned.arrival.stage,
            question=planned.question,
            due_at=due_at,
            planned_s=planned.arrival.planned_s,
            lag_s=lag_s,
            first_token_s=first_token_at and first_token_at - due,
            latency_s=monotonic() - due,
            lot=planned.lot,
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


def _planned_requests(job: Job) -> Iterator[_PlannedRequest]:
    """The same in every process. Questions are dealt like cards, so each stage gets much the same mix."""
    random = Random(f"{job.run.seed} {job.first_stage}")
    unasked: list[int] = []
    for arrival in arrivals(job.stages, random if job.arrivals == "random" else None):
        unasked = unasked or random.sample(range(len(job.questions)), len(job.questions))
        yield _PlannedRequest(arrival, unasked.pop(), random.random())
