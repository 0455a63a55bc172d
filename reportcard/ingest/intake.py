"""Takes an export request, whichever way it came, and puts it safely in the inbox or refuses it."""

import logging
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from threading import Lock
from time import monotonic

from google.protobuf.message import Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from reportcard.ingest.inbox import Inbox, encode
from reportcard.ingest.otlp import (
    MAX_BODY_BYTES,
    UNTRACED_LOG,
    MalformedError,
    OtlpRecord,
    Rejection,
    Signal,
    TooLargeError,
)

DEFAULT_INBOX_BYTES = 512 * 2**20
MAX_INBOX_FILES = 50_000
MAX_RECORDS_IN_A_REQUEST = 200_000
# Each span carries a copy of its resource, so a small request can grow to far more.
MAX_ENCODED_BYTES = 4 * MAX_BODY_BYTES
RETRY_AFTER_S = 1
_MEASURE_EVERY_S = 0.5
_REPORT_EVERY_S = 60

log = logging.getLogger(__name__)


class RequestRefusedError(Exception):
    """A whole request was not taken. Its cause is kept and shown, so it never quotes what was sent."""

    def __init__(self, status: HTTPStatus, cause: str) -> None:
        super().__init__(cause)
        self.status = status


def busy(cause: str) -> RequestRefusedError:
    """Exporters retry a 503, and never a 500."""
    return RequestRefusedError(HTTPStatus.SERVICE_UNAVAILABLE, cause)


def too_large(limit: str) -> RequestRefusedError:
    return RequestRefusedError(
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"it is over {limit}; send smaller batches"
    )


def metrics_declined() -> Message:
    """Many libraries send metrics wherever traces go, and an error would fill the app's log."""
    answer = ExportMetricsServiceResponse()
    answer.partial_success.error_message = "reportcard reads traces and logs. It does not keep metrics."
    return answer


class Intake:
    """Safe to call from many threads."""

    def __init__(self, inbox: Inbox, inbox_bytes: int = DEFAULT_INBOX_BYTES) -> None:
        self.inbox = inbox
        self.accepted: Counter[str] = Counter(traces=0, logs=0)
        self.rejected: Counter[str] = Counter(traces=0, logs=0)
        self.refused: Counter[HTTPStatus] = Counter()
        self._inbox_bytes = inbox_bytes
        self._room_bytes = 0
        self._measure_at = 0.0
        self._report_at: dict[HTTPStatus, float] = {}
        self._counting = Lock()

    def accept(self, signal: Signal, records: Iterable[OtlpRecord]) -> Message:
        """OTLP's answer to a request, once its records are on disk. Raises RequestRefusedError."""
        self._require_room()
        lines, count, rejections = _encoded(records)
        try:
            if lines:
                self.inbox.append(lines)
        except OSError as error:
            raise busy(f"the inbox cannot be written: {error.strerror}") from error
        with self._counting:
            self._room_bytes -= len(lines)
            self.accepted[signal] += count - len(rejections)
            self.rejected[signal] += len(rejections)
        return _answer(signal, rejections)

    def report(self, refusal: RequestRefusedError) -> None:
        """Count a refusal. Now and then, log it and keep it for `doctor`: a flood must not fill the disk."""
        with self._counting:
            self.refused[refusal.status] += 1
            if monotonic() < self._report_at.get(refusal.status, 0):
                return
            self._report_at[refusal.status] = monotonic() + _REPORT_EVERY_S
        cause = f"a request was refused with {refusal.status.value}: {refusal}"
        log.warning(cause)
        with suppress(OSError):
            self.inbox.append(encode(Rejection(cause)))

    def _require_room(self) -> None:
        with self._counting:
            if monotonic() >= self._measure_at:
                backlog = self.inbox.backlog()
                self._room_bytes = self._inbox_bytes - backlog.bytes if backlog.files < MAX_INBOX_FILES else 0
                self._measure_at = monotonic() + _MEASURE_EVERY_S
            if self._room_bytes <= 0:
                raise busy("the inbox is full: spans arrive faster than they can be stored")


def _encoded(records: Iterable[OtlpRecord]) -> tuple[bytearray, int, list[str]]:
    """The inbox lines of the records, their count, and the cause of each rejection among them."""
    lines, count, rejections = bytearray(), 0, []
    try:
        for count, record in enumerate(records, 1):
            if record is not UNTRACED_LOG:
                lines += encode(record)
            if isinstance(record, Rejection):
                rejections.append(record.cause)
            if count > MAX_RECORDS_IN_A_REQUEST:
                raise too_large(f"{MAX_RECORDS_IN_A_REQUEST:,} spans or log records")
            if len(lines) > MAX_ENCODED_BYTES:
                raise too_large(f"{MAX_ENCODED_BYTES // 2**20} MiB once each span has its resource")
    except TooLargeError as fault:
        raise RequestRefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, str(fault)) from fault
    except MalformedError as fault:
        raise RequestRefusedError(HTTPStatus.BAD_REQUEST, str(fault)) from fault
    return lines, count, rejections


def _answer(signal: Signal, rejections: list[str]) -> Message:
    """OTLP asks that `partial_success` stays unset when nothing was rejected."""
    traces, logs = ExportTraceServiceResponse(), ExportLogsServiceResponse()
    if rejections:
        traces.partial_success.rejected_spans = logs.partial_success.rejected_log_records = len(rejections)
        causes = "; ".join(dict.fromkeys(rejections))
        traces.partial_success.error_message = logs.partial_success.error_message = causes
    return traces if signal == "traces" else logs
