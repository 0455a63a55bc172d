"""Follows spans on their way from an app to cards, and says where they stop."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple

import httpx

from reportcard.backends.local import INSTALL_COMMAND, models_installed
from reportcard.checks.registry import all_checks
from reportcard.config import Settings, load_settings
from reportcard.errors import ReportcardError
from reportcard.ingest.inbox import Inbox
from reportcard.pipeline.drain import drain, is_being_served
from reportcard.pipeline.scoring import count_pending
from reportcard.reports.deployments import unmatched_services
from reportcard.store.copying import is_rewrite_owed
from reportcard.store.database import Store
from reportcard.store.health import (
    StoreContents,
    contents,
    recent_problems,
    recent_scopes,
    recent_traced_keys,
)
from reportcard.store.replies import load_replies

_LOW_DISK_BYTES = 10**9
_CLOCK_SLACK = timedelta(hours=1)


class Diagnosis(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    finding: str
    advice: str = ""


def diagnose(store: Store, config: Path | None, endpoint: str) -> Iterator[Diagnosis]:
    yield from _receiver(store, endpoint)
    yield from (Diagnosis("problem", f"In this shell, {mistake}") for mistake in _exporter_mistakes())
    settings = None
    try:
        all_checks(loaded := load_settings(config))
        settings = loaded
    except ReportcardError as error:
        yield Diagnosis("problem", f"The settings are wrong. {error}")
    if not store.folder.is_dir():
        advice = "Run this in the folder where `reportcard serve` runs, or give both the same --data."
        yield Diagnosis("problem", f"There is no data folder at {store.folder}.", advice)
        return
    try:
        drain(store)
        yield from _stored(store)
        if settings:
            yield from _scoring(store, settings)
    except ReportcardError as error:
        waiting = Inbox(store.inbox).backlog().bytes
        yield Diagnosis(
            "problem", f"The database cannot be used. {error}", f"{waiting:,} bytes wait in the inbox."
        )
    yield from _folder(store)


def _receiver(store: Store, endpoint: str) -> Iterator[Diagnosis]:
    served = is_being_served(store)
    try:
        answers = "reportcard" in httpx.get(f"{endpoint}/healthz", timeout=3, trust_env=False).text
        trouble = f"A program other than reportcard answers at {endpoint}."
    except (httpx.HTTPError, httpx.InvalidURL):
        answers, trouble = False, f"Nothing answers at {endpoint}."
    if answers and served:
        yield Diagnosis("ok", f"The receiver answers at {endpoint}.")
    elif answers:
        advice = "It printed its data folder when it started. Give every command that folder with --data."
        yield Diagnosis("problem", f"The receiver at {endpoint} does not store into {store.folder}.", advice)
    elif served:
        advice = "Point the app's exporter at the address that `serve` printed, and name it here with --port."
        yield Diagnosis("warning", f"{trouble} `serve` is running for this data folder, elsewhere.", advice)
    else:
        yield Diagnosis(
            "warning", trouble, "To receive spans, run `reportcard serve`. Reply logs need no receiver."
        )


def _exporter_mistakes() -> Iterator[str]:
    """They count only if the app is started from a shell like this one."""

    def variable(name: str) -> str:
        return os.environ.get(f"OTEL_{name}", "").rstrip("/")

    base, protocol = variable("EXPORTER_OTLP_ENDPOINT"), variable("EXPORTER_OTLP_PROTOCOL")
    if variable("SDK_DISABLED").lower() == "true":
        yield "OTEL_SDK_DISABLED turns tracing off."
    if "otlp" not in (variable("TRACES_EXPORTER") or "otlp"):
        yield "OTEL_TRACES_EXPORTER does not name otlp."
    if variable("TRACES_SAMPLER").endswith("always_off"):
        yield "OTEL_TRACES_SAMPLER drops every span."
    if base.endswith("/v1/traces"):
        yield "OTEL_EXPORTER_OTLP_ENDPOINT must not end in /v1/traces: the SDK adds that."
    if variable("EXPORTER_OTLP_TRACES_ENDPOINT").endswith(":4318"):
        yield "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must end in /v1/traces."
    if protocol == "grpc" and base.endswith(":4318"):
        yield "gRPC is sent to 4318, the HTTP port. Use 4317."
    if protocol.startswith("http") and base.endswith(":4317"):
        yield "HTTP is sent to 4317, the gRPC port. Use 4318."


def _folder(store: Store) -> Iterator[Diagnosis]:
    free = shutil.disk_usage(store.folder).free
    if free < _LOW_DISK_BYTES:
        yield Diagnosis("warning", f"The disk has {free / 1e6:,.0f} MB free.", store.how_to_make_room())
    if is_rewrite_owed(store):
        advice = "The next command that has room for a second copy rewrites the file."
        yield Diagnosis("warning", "Deleted text is still in the database's file.", advice)
    if store.folder.stat().st_mode & 0o077:
        yield Diagnosis("warning", f"Other users can read {store.folder}.", "Make it private with chmod 700.")
    if files := Inbox(store.inbox).set_aside_files():
        advice = "`reportcard rebuild` tries the undamaged ones again. Damaged ones can be deleted."
        yield Diagnosis("warning", f"Files set aside in {files[0].parent}: {len(files):,}.", advice)


def _stored(store: Store) -> Iterator[Diagnosis]:
    with store.transaction() as db:
        held, problems, scopes = contents(db), recent_problems(db), recent_scopes(db)
        recent = load_replies(db, recent_traced_keys(db))
    for problem in problems:
        when = f"Recorded: {problem.times:,}, last at {_clock(problem.last_seen)}."
        yield Diagnosis("warning", f"{problem.cause[0].upper()}{problem.cause[1:]}.", when)
    yield from _arrivals(store, held)
    if scopes and not any(gave_replies for *_, gave_replies in scopes):
        senders = ", ".join(f"{scope[:80] or 'unnamed'} ({spans:,})" for scope, spans, _ in scopes)
        advice = (
            "Instrument the LLM client itself, and see that no sampler or Collector filter drops its spans."
        )
        yield Diagnosis(
            "problem", f"None of the latest spans is a model call. They come from: {senders}.", advice
        )
    for hint, count in Counter(reply.content_hint for reply in recent if reply.content_hint).items():
        yield Diagnosis(
            "warning", f"{count} of the latest {len(recent)} replies were recorded without text.", hint
        )


def _arrivals(store: Store, held: StoreContents) -> Iterator[Diagnosis]:
    if held.last_received:
        yield Diagnosis("ok", f"Spans stored: {held.spans:,}, the last at {_clock(held.last_received)}.")
    elif held.logs:
        yield Diagnosis(
            "problem", "Log records have arrived, but no span.", "Export traces to the same address."
        )
    elif not held.replies:
        advice = (
            "Set OTEL_EXPORTER_OTLP_ENDPOINT in the app. A short script must call force_flush() on its"
            " tracer provider before it ends. Inside a container, localhost is the container."
        )
        yield Diagnosis("problem", f"No span has reached {store.folder}.", advice)
    if held.newest_reply:
        count = held.replies["production"]
        yield Diagnosis("ok", f"Replies: {count:,}, the newest from {_clock(held.newest_reply)}.")
        if held.newest_reply > datetime.now(UTC) + _CLOCK_SLACK:
            yield Diagnosis(
                "warning", "That is in the future.", "Check the app's clock, because time filters use it."
            )
    elif held.replies:
        advice = "Production figures leave them out. See them with `reportcard cards --run NAME`."
        yield Diagnosis("warning", "Every reply comes from a load test or a suite.", advice)


def _scoring(store: Store, settings: Settings) -> Iterator[Diagnosis]:
    yield from (Diagnosis("warning", sentence) for sentence in unmatched_services(store, settings))
    pending = count_pending(store, settings)
    if pending["models"]:
        finding = f"Replies waiting for rules: {pending['rules']:,}; for local models: {pending['models']:,}."
        yield Diagnosis(
            "warning", finding, "`reportcard score` does that work, as does `serve` without --no-score."
        )
    if not models_installed():
        finding = "The local models are not installed, so some checks stay unverified."
        yield Diagnosis("warning", finding, f"Run: {INSTALL_COMMAND}")


def _clock(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"
