"""Middleware in front of Streamlit: requires a login, refuses other origins, and blocks outside content."""

import asyncio
import hmac
import secrets
from importlib.resources import files
from urllib.parse import parse_qs

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from .launch import KEY_PARAMETER

_HEADERS = {
    "Content-Security-Policy": "default-src 'self' data: blob:; style-src 'self' 'unsafe-inline';"
    " script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LONGEST_FORM = 4096
_PAUSE_AFTER_A_GUESS_S = 1
_WHERE_THE_KEY_IS = (
    "Open the link that reportcard printed when it started, or paste the key here."
    " It is in the data folder, in <code>access.key</code>."
)


class AuthMiddleware:
    """A password, if one is set, takes the key's place."""

    def __init__(self, app: ASGIApp, password: str | None, key: str) -> None:
        self._app = app
        self._password = password
        self._secret = password or key
        # Who came in with the key stays logged in when the dashboard is started again.
        self._ticket = (
            secrets.token_hex() if password else hmac.digest(key.encode(), b"ticket", "sha256").hex()
        )
        self._one_guess_at_a_time = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        handler = self._app if scope["type"] == "lifespan" else await self._handler(scope, receive)
        await handler(scope, receive, send_with_headers)

    async def _handler(self, scope: Scope, receive: Receive) -> ASGIApp:
        connection = HTTPConnection(scope)
        is_foreign = _is_from_another_page(connection)
        # A site that points its own name at 127.0.0.1 (DNS rebinding) lacks the cookie too.
        is_logged_in = _same(connection.cookies.get(_cookie_name(connection), ""), self._ticket)
        if scope["type"] == "websocket":
            return self._app if is_logged_in and not is_foreign else WebSocketClose()
        if is_foreign:
            refusal = "Other web pages may not use the dashboard. A proxy must pass the Host header on."
            return PlainTextResponse(refusal, 403)
        request = Request(scope, receive)
        if not is_logged_in and request.method == "POST":
            return await self._log_in_by_form(request)
        if KEY_PARAMETER in request.query_params:
            if is_logged_in:
                return self._logged_in(request)
            if not self._password:
                return await self._log_in(request, request.query_params[KEY_PARAMETER])
        return self._app if is_logged_in else self._login_page()

    async def _log_in_by_form(self, request: Request) -> Response:
        form = b""
        async for chunk in request.stream():
            form += chunk
            if len(form) > _LONGEST_FORM:
                return PlainTextResponse("That is too long for a password.", 413)
        return await self._log_in(request, parse_qs(form.decode(errors="replace")).get("password", [""])[0])

    async def _log_in(self, request: Request, given: str) -> Response:
        async with self._one_guess_at_a_time:
            if not _same(given, self._secret):
                await asyncio.sleep(_PAUSE_AFTER_A_GUESS_S)
                return self._login_page(is_wrong=True)
        return self._logged_in(request)

    def _logged_in(self, request: Request) -> Response:
        # The same page without the key. The address is relative, since a proxy may have changed the path.
        page = request.url.path.rpartition("/")[2]
        query = request.url.remove_query_params(KEY_PARAMETER).query
        response = RedirectResponse(f"./{page}?{query}".removesuffix("?"), 303)
        response.set_cookie(
            _cookie_name(request), self._ticket, httponly=True, secure=request.scope["scheme"] == "https"
        )
        return response

    def _login_page(self, *, is_wrong: bool = False) -> Response:
        secret = "password" if self._password else "key"
        page = files(__package__).joinpath("assets/login.html").read_text(encoding="utf-8")
        page = page.replace("{secret}", secret.capitalize())
        page = page.replace("{hint}", "" if self._password else _WHERE_THE_KEY_IS)
        page = page.replace("{complaint}", f"That is not the {secret}." if is_wrong else "")
        return HTMLResponse(page, 401, {"Cache-Control": "no-store"})


def _is_from_another_page(connection: HTTPConnection) -> bool:
    origin = connection.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != connection.headers.get("host", "")


def _cookie_name(connection: HTTPConnection) -> str:
    """Browsers share cookies between ports, and a machine may run several dashboards."""
    return f"reportcard_{connection.scope['server'][1]}"


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
