"""Sends one request with gevent, and notes when its first token comes. For Locust's process only."""

from collections.abc import Iterator
from time import monotonic
from typing import NamedTuple
from urllib.parse import urlsplit

from gevent import GreenletExit, Timeout
from geventhttpclient import HTTPClient
from geventhttpclient.response import HTTPParseError, HTTPSocketPoolResponse

from reportcard.targets import ErrorKind, HttpApp, Outcome, Request, ResponseReader

MAX_OPEN_REQUESTS = 8000
"""Below the limit on open files that Locust asks for."""

_BLOCK_BYTES = 2**16


class Exchange(NamedTuple):
    outcome: Outcome
    first_token_at: float | None
    cut_off: bool = False


class Client:
    """It uses the library beneath FastHttpUser, which itself skips TLS checks and hides the first token."""

    def __init__(self, app: HttpApp, timeout_s: float) -> None:
        self._app, self._timeout_s = app, timeout_s
        self._path = urlsplit(app.url)._replace(scheme="", netloc="").geturl()
        self._http = HTTPClient.from_url(
            app.url,
            concurrency=MAX_OPEN_REQUESTS,
            connection_timeout=None,
            network_timeout=None,
            insecure=False,
            headers={"User-Agent": "reportcard-load"},
        )

    def send(self, request: Request, due: float) -> Exchange:
        """Never retries and never follows a redirect. Killing its greenlet cuts it off."""
        reader, first_token_at = ResponseReader(self._app, 0, ""), None
        try:
            with (
                Timeout(max(due + self._timeout_s - monotonic(), 0)),
                self._http.request("POST", self._path, request.body, request.headers) as response,
            ):
                reader = ResponseReader(
                    self._app, response.status_code, str(response.get("content-type", ""))
                )
                for chunk in _chunks(response, reader.streamed):
                    reader.feed(chunk)
                    if first_token_at is None and reader.has_begun:
                        first_token_at = monotonic()
                    if reader.is_full:
                        break
            return Exchange(reader.outcome(), first_token_at)
        except Timeout:
            outcome = reader.failure("timeout", f"No whole answer within {self._timeout_s:g} s.")
        except (OSError, HTTPParseError) as error:
            kind: ErrorKind = "broken_stream" if reader.streamed else "connection"
            outcome = reader.failure(kind, f"The connection failed: {error}")
        except GreenletExit:
            return Exchange(
                Outcome(error="The run was stopped before the answer came."), first_token_at, True
            )
        return Exchange(outcome, first_token_at)


def _chunks(response: HTTPSocketPoolResponse, streamed: bool) -> Iterator[bytes]:
    """Reading by size waits for a full block, so a stream is read by line."""
    while chunk := response.readline(b"\n") if streamed else response.read(_BLOCK_BYTES):
        yield chunk
