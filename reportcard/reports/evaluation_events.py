"""Sends findings to a team's own backend, as OpenTelemetry's `gen_ai.evaluation.result` events."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from time import sleep, time_ns
from urllib.parse import urlsplit

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import NonRecordingSpan, SpanContext, TraceFlags, set_span_in_context

from reportcard.config import Settings
from reportcard.errors import InputError, ReportcardError
from reportcard.model import Card, Family, Finding, Reply
from reportcard.reports.cards import EnabledChecks, cards_of, masked
from reportcard.reports.final_verdicts import final_families
from reportcard.store.database import DiskFullError, Store, StoreBusyError
from reportcard.store.reporting import mark_sent, unsent

try:
    from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
    from opentelemetry.logs import LogRecord
    from opentelemetry.sdk.logs import ReadableLogRecord
    from opentelemetry.sdk.logs.export import LogRecordExportResult
except ImportError:  # Before 1.46 these modules have other names, and many instrumentors need such a version.
    from opentelemetry._logs import LogRecord
    from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
    from opentelemetry.sdk._logs import ReadableLogRecord
    from opentelemetry.sdk._logs.export import LogRecordExportResult

_EVENTS_A_REQUEST = 1000
_BETWEEN_TRIES_S = 5
_SCOPE = InstrumentationScope("reportcard")


def send_evaluation_events(cards: Iterable[Card], url: str) -> int:
    """Send an event for each finding that applies, and count them. `url` is an OTLP/HTTP endpoint."""
    exporter = OTLPLogExporter(endpoint=_logs_endpoint(url))
    events = (
        _event(card, check, finding)
        for card in cards
        for check, finding in card.checks.items()
        if finding.status != "not_applicable"
    )
    sent = 0
    while batch := list(islice(events, _EVENTS_A_REQUEST)):
        if exporter.export(batch) is not LogRecordExportResult.SUCCESS:
            raise ReportcardError(
                f"{url} stopped accepting events after {sent:,}. The findings are still stored."
            )
        sent += len(batch)
    return sent


def send_final_verdicts(store: Store, settings: Settings, url: str, *, keeps_scoring: bool) -> int:
    """Send some of those that were not sent yet, and count their replies."""
    with store.transaction() as db:
        final = final_families(store, settings, keeps_scoring=keeps_scoring)
        # They fit one request, so that the backend takes all of them or none.
        due = unsent(db, final, _EVENTS_A_REQUEST // (len(EnabledChecks.of(settings).family_of) + 1) or 1)
    cards = []
    for card in cards_of(store, settings, list(due)):
        checks = {
            name: one for name, one in card.checks.items() if card.family_of[name] in due[card.reply.key]
        }
        cards.append(masked(replace(card, checks=checks), settings))
    if cards:
        send_evaluation_events(cards, url)
        _remember(store, due)
    return len(cards)


def _remember(store: Store, sent: dict[str, list[Family]]) -> None:
    """Giving up on a busy database or a full disk would send the same events again and again."""
    while True:
        with suppress(StoreBusyError, DiskFullError):
            with store.transaction() as db:
                mark_sent(db, sent)
            return
        sleep(_BETWEEN_TRIES_S)


def _logs_endpoint(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise InputError(f'"{url}" is not an OTLP/HTTP endpoint, such as http://localhost:4318.')
    path = parts.path.rstrip("/").removesuffix("/v1/logs")
    return parts._replace(path=f"{path}/v1/logs").geturl()


def _event(card: Card, check: str, finding: Finding) -> ReadableLogRecord:
    attributes = {
        "gen_ai.evaluation.name": check,
        "gen_ai.evaluation.score.label": finding.status,
        "gen_ai.evaluation.score.value": finding.value if finding.score is None else finding.score,
        "gen_ai.evaluation.explanation": finding.reason,
        "error.type": "check_error" if finding.status == "error" else None,
        "reportcard.family": card.family_of[check],
        "reportcard.decided_by": finding.by,
        "reportcard.reply.id": card.reply.id,
        "reportcard.reply.key": card.reply.key,
    }
    record = LogRecord(
        event_name="gen_ai.evaluation.result",
        timestamp=time_ns(),
        context=set_span_in_context(NonRecordingSpan(_evaluated_span(card.reply))),
        attributes={name: value for name, value in attributes.items() if value is not None},
    )
    return ReadableLogRecord(record, _resource(card.reply.service, card.reply.environment), _SCOPE)


@lru_cache(maxsize=256)
def _resource(service: str | None, environment: str | None) -> Resource:
    """The app's, so that a backend shows the events beside its traces."""
    attributes = {"service.name": service or "reportcard"}
    return Resource(attributes | ({"deployment.environment.name": environment} if environment else {}))


def _evaluated_span(reply: Reply) -> SpanContext:
    trace_id, span_id = _id_number(reply.trace_id, 32), _id_number(reply.span_id, 16)
    return SpanContext(trace_id, span_id, is_remote=True, trace_flags=TraceFlags(TraceFlags.SAMPLED))


def _id_number(text: str | None, digits: int) -> int:
    """A log may hold any text as its trace id; 0 is OpenTelemetry's "none"."""
    is_hex = text and len(text) == digits and set(text.lower()) <= set("0123456789abcdef")
    return int(text, 16) if text and is_hex else 0
