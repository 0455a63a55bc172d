"""OTLP over gRPC."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus

import grpc

from reportcard.errors import InputError
from reportcard.ingest.access import require_token
from reportcard.ingest.intake import Intake, RequestRefusedError, metrics_declined
from reportcard.ingest.otlp import MAX_BODY_BYTES, Signal
from reportcard.ingest.otlp_protobuf import decode_protobuf

_SERVICES: dict[str, Signal | None] = {
    "opentelemetry.proto.collector.trace.v1.TraceService": "traces",
    "opentelemetry.proto.collector.logs.v1.LogsService": "logs",
    "opentelemetry.proto.collector.metrics.v1.MetricsService": None,
}
# Of these, OTLP tells exporters to retry only UNAVAILABLE.
_CODES = {
    HTTPStatus.SERVICE_UNAVAILABLE: grpc.StatusCode.UNAVAILABLE,
    HTTPStatus.UNAUTHORIZED: grpc.StatusCode.UNAUTHENTICATED,
}
_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_BODY_BYTES),
    # Or a second server could share the port, and silently take half of the spans.
    ("grpc.so_reuseport", 0),
]
_THREADS = 4
_GRACE_S = 5


@contextmanager
def grpc_receiver(intake: Intake, address: str, token: str | None = None) -> Iterator[int]:
    """Listen on HOST:PORT, and yield the port."""

    def export(signal: Signal | None, body: bytes, call: grpc.ServicerContext) -> bytes:
        try:
            if token:
                require_token(token, str(dict(call.invocation_metadata()).get("authorization", "")))
            answer = intake.accept(signal, decode_protobuf(body, signal)) if signal else metrics_declined()
            return bytes(answer.SerializeToString())
        except RequestRefusedError as refusal:
            intake.report(refusal)
            call.set_code(_CODES.get(refusal.status, grpc.StatusCode.INVALID_ARGUMENT))
            call.set_details(f"The request was refused: {refusal}.")
            return b""

    handlers = [
        grpc.method_handlers_generic_handler(
            service, {"Export": grpc.unary_unary_rpc_method_handler(partial(export, signal))}
        )
        for service, signal in _SERVICES.items()
    ]
    with ThreadPoolExecutor(_THREADS) as threads:
        server = grpc.server(threads, handlers, options=_OPTIONS)
        try:
            port = server.add_insecure_port(address)
        except RuntimeError as error:
            raise InputError(f"Cannot listen for gRPC on {address}. Choose another --grpc-port.") from error
        server.start()
        try:
            yield port
        finally:
            server.stop(_GRACE_S).wait()
