"""OTLP over HTTP."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from http import HTTPStatus
from io import BytesIO

from anyio import CapacityLimiter, to_thread
from pyzstd import ZstdError, ZstdFile
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reportcard.ingest.http_limits import (
    BODY_LIMIT,
    HEALTH_PATH,
    PROTOBUF,
    RequestLimitsMiddleware,
    media_type,
    respond,
)
from reportcard.ingest.intake import Intake, RequestRefusedError, metrics_declined, too_large
from reportcard.ingest.otlp import MAX_BODY_BYTES, MalformedError, OtlpRecord, Signal
from reportcard.ingest.otlp_json import decode_json, parse_json
from reportcard.ingest.otlp_protobuf import decode_protobuf

_JSON = "application/json"
_PATHS: dict[str, Signal] = {
    "/v1/traces": "traces",
    "/v1/logs": "logs",
    "/api/public/otel/v1/traces": "traces",  # where Langfuse's SDK sends them
}
_DECODING_THREADS = 4


def receiver_app(intake: Intake, token: str | None = None, more_routes: Sequence[Route] = ()) -> Starlette:
    decoders = CapacityLimiter(_DECODING_THREADS)

    async def export(signal: Signal, request: Request) -> Response:
        content_type = media_type(request.headers)
        if content_type not in (PROTOBUF, _JSON):
            raise RequestRefusedError(
                HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"its Content-Type must be {PROTOBUF} or {_JSON}"
            )
        encoding = request.headers.get("content-encoding", "").lower()
        records = _decode(await request.body(), encoding, content_type, signal)
        return respond(
            request.headers, await to_thread.run_sync(intake.accept, signal, records, limiter=decoders)
        )

    routes = [
        *(Route(path, partial(export, signal), methods=["POST"]) for path, signal in _PATHS.items()),
        Route("/v1/metrics", _decline_metrics, methods=["POST"]),
        Route(HEALTH_PATH, _health),
        *more_routes,
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(RequestLimitsMiddleware, intake, token)],
        exception_handlers={HTTPStatus.NOT_FOUND: _wrong_path},
    )


def _decode(body: bytes, encoding: str, content_type: str, signal: Signal) -> Iterator[OtlpRecord]:
    body = _decompress(body, encoding)
    if len(body) > MAX_BODY_BYTES:
        raise too_large(f"{BODY_LIMIT} once decompressed")
    yield from (
        decode_json(parse_json(body), signal) if content_type == _JSON else decode_protobuf(body, signal)
    )


def _decompress(body: bytes, encoding: str) -> bytes:
    """Stops one byte past the limit, however much more there is."""
    try:
        match encoding:
            case "" | "identity" | "none":
                return body
            case "gzip":
                return gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_BODY_BYTES + 1)
            case "zstd":
                return ZstdFile(BytesIO(body)).read(MAX_BODY_BYTES + 1)
            case "deflate":
                stream = zlib.decompressobj()
                content = stream.decompress(body, MAX_BODY_BYTES + 1)
                if stream.eof or len(content) > MAX_BODY_BYTES:
                    return content
                raise EOFError
    except (OSError, EOFError, zlib.error, ZstdError) as error:
        raise MalformedError(f"its body is not valid {encoding}") from error
    raise RequestRefusedError(
        HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "its Content-Encoding must be gzip, zstd, deflate or none"
    )


async def _decline_metrics(request: Request) -> Response:
    return respond(request.headers, metrics_declined())


async def _health(request: Request) -> Response:
    return JSONResponse({"status": "ok", "service": "reportcard"})


async def _wrong_path(request: Request, error: Exception) -> Response:
    advice = "spans go to /v1/traces and log records to /v1/logs"
    if request.method == "POST":
        raise RequestRefusedError(HTTPStatus.NOT_FOUND, f"it was sent to an unknown path; {advice}")
    return JSONResponse({"message": f"This is reportcard's receiver: {advice}."}, HTTPStatus.NOT_FOUND)
