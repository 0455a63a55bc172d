"""`GET /metrics`, for Prometheus."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock
from time import monotonic
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from reportcard.config import Settings
from reportcard.errors import ReportcardError
from reportcard.ingest.intake import Intake
from reportcard.server.processes import ChildProcess
from reportcard.store.database import BACKGROUND_MEMORY_MB, Store
from reportcard.store.reporting import Series

_SCRAPE_WAITS_S = 3
_READER_WAITS_S = 20
_LATENCY = "latency_seconds"
_ABOUT_REPLIES = {
    "replies_total": ("Replies by their final verdict in each family.", ("family", "status")),
    "checks_total": ("Replies by the final status of each check.", ("family", "check", "status")),
    "tokens_total": ("Tokens of the app's model calls.", ("direction",)),
    "cost_usd_total": ("The known cost of the app's model calls, in dollars.", ()),
    "unpriced_replies_total": ("Replies whose cost is unknown.", ()),
    _LATENCY: ("How long replies took.", ("le",)),
}


@dataclass
class Metrics:
    store: Store
    settings: Settings
    intake: Intake
    children: Sequence[ChildProcess]
    keeps_scoring: bool

    def __post_init__(self) -> None:
        self.store = Store(self.store.folder, _READER_WAITS_S, BACKGROUND_MEMORY_MB)
        self._reader, self._starting = ThreadPoolExecutor(1), Lock()
        self._reading: Future[None] | None = None
        self._last_read: tuple[float, list[Metric]] | None = None

    def route(self) -> Route:
        def scrape(request: Request) -> Response:
            return Response(generate_latest(self), media_type=CONTENT_TYPE_PLAIN_0_0_4)

        return Route("/metrics", scrape)

    def collect(self) -> Iterator[Metric]:
        intake, backlog = self.intake, self.intake.inbox.backlog()
        refused = {str(status.value): count for status, count in dict(intake.refused).items()}
        yield _by("signal", "accepted_total", "Spans and log records acknowledged.", intake.accepted)
        yield _by("signal", "rejected_total", "Spans and log records refused one by one.", intake.rejected)
        yield _by("status", "refused_requests_total", "Requests refused whole.", refused)
        yield _gauge("inbox_bytes", "Acknowledged, and not yet in the database.", backlog.bytes)
        yield _gauge("inbox_age_seconds", "How long the oldest of it has waited.", backlog.oldest_s)
        yield _gauge(
            "set_aside_files", "Files that could not be stored.", len(intake.inbox.set_aside_files())
        )
        alive = {child.name: int(child.alive) for child in self.children}
        yield _by("process", "process_up", "Whether each background process runs.", alive)
        yield from self._from_the_database()

    def _from_the_database(self) -> Iterator[Metric]:
        """While a large store is scored, a turn at the database can take longer to get than Prometheus waits.
        The reading then goes on for the next scrape, and this one gets the last."""
        from reportcard.checks.registry import all_checks

        with suppress(ReportcardError):
            all_checks(self.settings)  # The first call is slow, and must not use up the wait.
        with self._starting:
            if not self._reading or self._reading.done():
                self._reading = self._reader.submit(self._read)
        with suppress(TimeoutError):
            self._reading.result(_SCRAPE_WAITS_S)
        last_read = self._last_read
        yield _gauge("database_up", "Whether the database could be read.", bool(last_read))
        if last_read:
            read_at, found = last_read
            yield _gauge("database_age_seconds", "How long ago it was read.", monotonic() - read_at)
            yield from found

    def _read(self) -> None:
        """If it cannot be read, these metrics are left out: unknown is not zero."""
        from reportcard.pipeline.scoring import count_pending
        from reportcard.reports.counters import updated_counters

        store, last_read = self.store, None
        try:
            with suppress(ReportcardError):
                pending, read_at = count_pending(store, self.settings), monotonic()
                counters = updated_counters(store, self.settings, keeps_scoring=self.keeps_scoring)
                found = [
                    _by("stage", "pending_replies", "Replies that wait to be scored.", pending),
                    _gauge("database_bytes", "The size of the database file.", store.path.stat().st_size),
                    *_about_replies(counters),
                ]
                last_read = read_at, found
        finally:
            self._last_read = last_read


def _about_replies(counters: Mapping[Series, float]) -> Iterable[Metric]:
    metrics = {
        name: Metric(
            f"reportcard_{name.removesuffix('_total')}",
            meaning,
            "histogram" if name == _LATENCY else "counter",
        )
        for name, (meaning, _) in _ABOUT_REPLIES.items()
    }
    for (service, environment, sample, values), total in counters.items():
        name = _LATENCY if sample.startswith(_LATENCY) else sample
        labels = dict(zip(_ABOUT_REPLIES[name][1], values, strict=False))
        metrics[name].add_sample(
            f"reportcard_{sample}", {"service": service, "environment": environment} | labels, total
        )
    return metrics.values()


def _gauge(name: str, meaning: str, value: float) -> Metric:
    metric = Metric(f"reportcard_{name}", meaning, "gauge")
    metric.add_sample(metric.name, {}, value)
    return metric


def _by(label: str, name: str, meaning: str, values: Mapping[Any, int]) -> Metric:
    kind = "counter" if name.endswith("_total") else "gauge"
    metric = Metric(f"reportcard_{name.removesuffix('_total')}", meaning, kind)
    for labelled, value in values.items():
        metric.add_sample(f"reportcard_{name}", {label: labelled}, value)
    return metric
