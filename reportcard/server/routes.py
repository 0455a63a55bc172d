"""POST /v1/check and POST /v1/feedback. Neither waits for the database.

What they need is imported by their first request, so that the receiver starts quickly and stays small.
"""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from reportcard.config import Settings
from reportcard.errors import InputError
from reportcard.ingest.http_limits import media_type
from reportcard.ingest.intake import MAX_INBOX_FILES, RequestRefusedError, busy
from reportcard.store.database import Store

MAX_REQUEST_BYTES = 2**20
_MAX_WAITING_BYTES = 64 * 2**20
_JSON = "application/json"


def api_routes(store: Store, settings: Settings) -> list[Route]:
    handlers = {"/v1/check": partial(_check, settings), "/v1/feedback": partial(_accept_feedback, store)}
    return [Route(path, partial(_handle, handler), methods=["POST"]) for path, handler in handlers.items()]


async def _handle(handler: Callable[[dict[str, Any]], Response], request: Request) -> Response:
    if media_type(request.headers) != _JSON:
        raise RequestRefusedError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"its Content-Type must be {_JSON}")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise RequestRefusedError(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"it is over {MAX_REQUEST_BYTES // 2**20} MiB"
            )
    try:
        fields = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise RequestRefusedError(
            HTTPStatus.BAD_REQUEST, f"it is not valid JSON, at character {error.pos}"
        ) from error
    if not isinstance(fields, dict):
        raise RequestRefusedError(HTTPStatus.BAD_REQUEST, "its body must be one JSON object")
    return await run_in_threadpool(handler, fields)


def _check(settings: Settings, fields: dict[str, Any]) -> Response:
    from reportcard.api import guard

    try:
        return json_response(guard(fields, settings))
    except InputError as error:
        return json_response({"message": str(error)}, HTTPStatus.BAD_REQUEST)


def _accept_feedback(store: Store, fields: dict[str, Any]) -> Response:
    from reportcard.pipeline.feedback import feedback_inbox
    from reportcard.review.feedback import feedback_from
    from reportcard.tables import BadCellError

    try:
        feedback = feedback_from(fields)
    except BadCellError as error:
        return json_response({"message": str(error)}, HTTPStatus.BAD_REQUEST)
    inbox = feedback_inbox(store)
    waiting = inbox.backlog()
    if waiting.files >= MAX_INBOX_FILES or waiting.bytes >= _MAX_WAITING_BYTES:
        raise busy("too much feedback is waiting to be stored")
    try:
        inbox.folder.mkdir(mode=0o700, exist_ok=True)
        inbox.append(orjson.dumps(feedback, option=orjson.OPT_APPEND_NEWLINE))
    except OSError as error:
        raise busy(f"feedback cannot be written: {error.strerror}") from error
    return json_response({"reply": feedback.reply, "signal": feedback.signal}, HTTPStatus.ACCEPTED)


def json_response(content: object, status: HTTPStatus = HTTPStatus.OK) -> Response:
    return Response(orjson.dumps(content), status, media_type=_JSON)
