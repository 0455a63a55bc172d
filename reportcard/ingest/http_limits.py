"""What every HTTP request must pass, whichever route it is for."""

import asyncio
from collections.abc import Mapping
from http import HTTPStatus

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message as Protobuf
from google.rpc.status_pb2 import Status
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reportcard.ingest import access
from reportcard.ingest.intake import RETRY_AFTER_S, Intake, RequestRefusedError, busy, too_large
from reportcard.ingest.otlp import MAX_BODY_BYTES

HEALTH_PATH = "/healthz"
PROTOBUF = "application/x-protobuf"
BODY_LIMIT = f"{MAX_BODY_BYTES // 2**20} MiB"
_MAX_BYTES_IN_FLIGHT = 2 * MAX_BODY_BYTES
_SILENCE_S = 30
_REFUSAL_HEADERS = {
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": str(RETRY_AFTER_S)},
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
}


class RequestLimitsMiddleware:
    """Checks who asks and how much they send, and answers when a route raises RequestRefusedError."""

    def __init__(self, app: ASGIApp, intake: Intake, token: str | None) -> None:
        self.app = app
        self.intake = intake
        self.token = token
        self._bytes_in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        received = 0

        async def receive_within_limits() -> Message:
            nonlocal received
            try:
                async with asyncio.timeout(_SILENCE_S):
                    message = await receive()
            except TimeoutError as error:
                raise RequestRefusedError(
                    HTTPStatus.REQUEST_TIMEOUT, "its body did not arrive in time"
                ) from error
            size = len(message.get("body", b""))
            received += size
            self._bytes_in_flight += size
            if received > MAX_BODY_BYTES:
                raise too_large(BODY_LIMIT)
            if self._bytes_in_flight > _MAX_BYTES_IN_FLIGHT:
                raise busy("too many requests are arriving at once")
            return message

        try:
            self._admit(scope["path"], headers)
            await self.app(scope, receive_within_limits, send)
        except ClientDisconnect:
            pass
        except RequestRefusedError as refusal:
            await run_in_threadpool(self.intake.report, refusal)
            status = Status(message=f"The request was refused: {refusal}.")
            answer = respond(headers, status, refusal.status, _REFUSAL_HEADERS.get(refusal.status))
            await answer(scope, receive, send)
        finally:
            self._bytes_in_flight -= received

    def _admit(self, path: str, headers: Headers) -> None:
        access.require_no_web_page(headers.get("origin"), headers.get("sec-fetch-site"))
        if not self.token:
            access.require_local_name(headers.get("host", "localhost"))
        elif path != HEALTH_PATH:
            access.require_token(self.token, headers.get("authorization", ""))
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise too_large(BODY_LIMIT)


def media_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def respond(
    asked: Headers, message: Protobuf, status: int = HTTPStatus.OK, headers: Mapping[str, str] | None = None
) -> Response:
    """OTLP answers in the encoding that it was asked in."""
    if media_type(asked) == PROTOBUF:
        return Response(message.SerializeToString(), status, headers, PROTOBUF)
    return JSONResponse(MessageToDict(message), status, headers)
