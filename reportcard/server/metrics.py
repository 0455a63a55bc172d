"""`GET /metrics`, for Prometheus."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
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

_PATIENCE_S = 2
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
        self.store = Store(self.store.folder, _PATIENCE_S, BACKGROUND_MEMORY_MB)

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
        """When it is busy these are left out: unknown is not zero."""
        from reportcard.pipeline.scoring import count_pending
        from reportcard.reports.counters import updated_counters

        store, found = self.store, []
        with suppress(ReportcardError):
            pending = count_pending(store, self.settings)
            counters = updated_counters(store, self.settings, keeps_scoring=self.keeps_scoring)
            found = [
                _by("stage", "pending_replies", "Replies that wait to be scored.", pending),
                _gauge("database_bytes", "The size of the database file.", store.path.stat().st_size),
                *_about_replies(counters),
            ]
        yield _gauge("database_up", "Whether the database could be read just now.", bool(found))
        yield from found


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
