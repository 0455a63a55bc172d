"""GET /v1/cards, /v1/cards/KEY and /v1/summary: masked, and only for the holder of a token.

What they need is imported by their first request, so that the receiver starts quickly and stays small.
"""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus

from anyio import CapacityLimiter, to_thread
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from reportcard.config import Settings
from reportcard.errors import InputError, ReportcardError
from reportcard.ingest.access import TOKEN_VARIABLE, require_token
from reportcard.ingest.intake import RequestRefusedError
from reportcard.server.routes import json_response
from reportcard.store.access_key import ACCESS_KEY_FILE, access_key
from reportcard.store.database import Store

_PATIENCE_S = 20
_READERS = 2
_NO_TOKEN = (
    f'Reading needs "Authorization: Bearer" and the value of {TOKEN_VARIABLE} or, if that is not set,'
    f" the text of {ACCESS_KEY_FILE} in the data folder."
)

Reader = Callable[[Store, Settings, Request], Response]


def read_routes(store: Store, settings: Settings, token: str | None) -> list[Route]:
    if not token:
        access_key(store)  # With no dashboard, nothing else would write it.
    store, readers = Store(store.folder, _PATIENCE_S), CapacityLimiter(_READERS)

    def answer(read: Reader, request: Request) -> Response:
        from reportcard.pipeline.drain import drain

        try:
            require_token(token or access_key(store), request.headers.get("authorization", ""))
            drain(store)
            return read(store, settings, request)
        except RequestRefusedError:
            return _failure(HTTPStatus.UNAUTHORIZED, _NO_TOKEN, {"WWW-Authenticate": "Bearer"})
        except InputError as error:
            return _failure(HTTPStatus.BAD_REQUEST, str(error))
        except ReportcardError as error:
            return _failure(HTTPStatus.SERVICE_UNAVAILABLE, str(error), {"Retry-After": "5"})

    async def handle(read: Reader, request: Request) -> Response:
        response = await to_thread.run_sync(answer, read, request, limiter=readers)
        response.headers["Cache-Control"] = "no-store"
        return response

    paths = {"/v1/cards": _cards, "/v1/cards/{key:path}": _card, "/v1/summary": _summary}
    routes = [Route(path, partial(handle, read)) for path, read in paths.items()]
    return [*routes, Route("/v1/openapi.json", _description)]


def _cards(store: Store, settings: Settings, request: Request) -> Response:
    from reportcard.reports.cards import cards_of, masked
    from reportcard.reports.records import card_record
    from reportcard.server.queries import CardsQuery, cursor_of
    from reportcard.store.selection import newest_after

    query = CardsQuery.of(request.query_params)
    selection, start = query.selection(settings), query.position
    with store.transaction() as db:
        found = newest_after(db, selection, start, query.limit + 1)
    page, following = found[: query.limit], None
    if len(found) > len(page):
        following = f"{request.url.path}?{request.url.include_query_params(cursor=cursor_of(page[-1])).query}"
    cards = cards_of(store, settings, [position.key for position in page])
    return json_response({"cards": [card_record(masked(one, settings)) for one in cards], "next": following})


def _card(store: Store, settings: Settings, request: Request) -> Response:
    from reportcard.reports.cards import cards_of, masked
    from reportcard.reports.records import card_record
    from reportcard.store.selection import keys_named

    with store.transaction() as db:
        keys = keys_named(db, request.path_params["key"])
    if len(keys) > 1:
        message = "Several replies have this id. Ask for one by its key."
        return json_response({"message": message, "keys": keys}, HTTPStatus.CONFLICT)
    for card in cards_of(store, settings, keys):
        return json_response(card_record(masked(card, settings)))
    return _failure(HTTPStatus.NOT_FOUND, "No reply has this key, id or trace id.")


def _summary(store: Store, settings: Settings, request: Request) -> Response:
    from reportcard.reports.records import selection_record
    from reportcard.server.queries import SummaryQuery

    query = SummaryQuery.of(request.query_params)
    return json_response(
        selection_record(store, settings, query.selection(settings), query.by, limit=query.limit)
    )


def _description(request: Request) -> Response:
    from reportcard.server.openapi import description

    return json_response(description())


def _failure(status: HTTPStatus, message: str, headers: dict[str, str] | None = None) -> Response:
    response = json_response({"message": message}, status)
    response.headers.update(headers or {})
    return response
