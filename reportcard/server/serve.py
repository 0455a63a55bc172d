"""Starts the receivers and the background processes, and keeps them running until told to stop."""

import logging
import os
import signal
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import sleep

from reportcard.alerts import DASHBOARD_VARIABLE
from reportcard.config import Settings, load_settings
from reportcard.dashboard.launch import dashboard_link, dashboard_url, start_dashboard
from reportcard.errors import InputError
from reportcard.ingest.access import TOKEN_VARIABLE
from reportcard.ingest.grpc_receiver import grpc_receiver
from reportcard.ingest.http_receiver import receiver_app
from reportcard.ingest.inbox import Inbox
from reportcard.ingest.intake import Intake
from reportcard.server.listener import listening
from reportcard.server.metrics import Metrics
from reportcard.server.processes import ChildProcess, worker
from reportcard.server.read_api import read_routes
from reportcard.server.routes import api_routes
from reportcard.sockets import address, free_port, is_free, is_loopback
from reportcard.store.database import Store
from reportcard.store.tag_attributes import remember_tag_attributes

GRPC_PORT = 4317
DASHBOARD_PORT = 8501
_WATCH_EVERY_S = 0.2
# A thread that decodes a large batch hands over this often. Python's 5 ms would slow every small request.
_SWITCH_INTERVAL_S = 0.0005

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServeOptions:
    """A port of None is the usual one, or any other if that is taken."""

    host: str
    port: int
    grpc_port: int | None
    dashboard_port: int | None
    grpc: bool
    dashboard: bool
    score: bool
    inbox_bytes: int


def serve(store: Store, config: Path | None, options: ServeOptions) -> None:
    settings = load_settings(config)
    token = _token_for(options.host)
    if settings.alerts:
        _require_working_alerts(settings)
    store.create_folder()
    remember_tag_attributes(store, settings)
    intake = Intake(Inbox(store.inbox), options.inbox_bytes)
    intake.inbox.remove_unfinished()
    children: list[ChildProcess] = []
    routes = [Metrics(store, settings, intake, children, options.score).route(), *api_routes(store, settings)]
    routes += read_routes(store, settings, token)
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    stop_signals = _catch_stop_signals()

    with ExitStack() as running:
        # First, since it refuses to start off loopback without a password.
        if options.dashboard:
            port = _chosen(options.host, options.dashboard_port, DASHBOARD_PORT)
            start = partial(start_dashboard, store.folder, config, options.host, port)
            children.append(running.enter_context(ChildProcess("dashboard", start)))
            log.info("Dashboard:  %s", dashboard_link(store, options.host, port))
            os.environ.setdefault(DASHBOARD_VARIABLE, dashboard_url(options.host, port))
        if options.grpc:
            port = _chosen(options.host, options.grpc_port, GRPC_PORT)
            port = running.enter_context(grpc_receiver(intake, address(options.host, port), token))
            log.info("OTLP/gRPC:  %s", address(options.host, port))
        port = running.enter_context(
            listening(receiver_app(intake, token, routes), options.host, options.port)
        )
        log.info("OTLP/HTTP:  http://%s", address(options.host, port))
        for job in _jobs(settings, options.score):
            children.append(running.enter_context(worker(job, store, config, options.score)))
        log.info("Data:       %s\nPress Ctrl+C to stop.", store.folder)

        while not stop_signals:
            for child in children:
                child.revive()
            sleep(_WATCH_EVERY_S)


def _jobs(settings: Settings, score: bool) -> list[str]:
    wanted = {
        "store": True,
        "rules": score,
        "models": score,
        "judge": score and settings.judge.model,
        "alerts": settings.alerts,
        "export": settings.export.otlp,
    }
    return [job for job in wanted if wanted[job]]


def _require_working_alerts(settings: Settings) -> None:
    """A mistake must show now, and not on the night of the first incident."""
    from reportcard.alerts.checking import require_valid_filters
    from reportcard.alerts.webhook import url_of

    require_valid_filters(settings)
    for alert in settings.alerts:
        url_of(alert)


def _token_for(host: str) -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token and not is_loopback(host):
        raise InputError(
            f'Other machines can reach "{host}", so the receiver needs a token. Set {TOKEN_VARIABLE} to a'
            ' long random text, and give apps OTEL_EXPORTER_OTLP_HEADERS="authorization=Bearer%20TOKEN".'
        )
    return token or None


def _catch_stop_signals() -> list[int]:
    """The list gains each one as it comes."""
    caught: list[int] = []
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, frame: caught.append(number))
    return caught


def _chosen(host: str, asked: int | None, usual: int) -> int:
    if asked:
        return asked
    if asked is None and is_free(host, usual):
        return usual
    port = free_port(host)
    if asked is None:
        log.warning("Port %s is taken, so %s is used instead.", usual, port)
    return port
