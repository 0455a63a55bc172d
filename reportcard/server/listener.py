"""Runs the HTTP receiver on a thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn
from starlette.types import ASGIApp

from reportcard.ingest.http_receiver import receiver_app
from reportcard.ingest.inbox import Inbox
from reportcard.ingest.intake import Intake
from reportcard.sockets import LOOPBACK, address, bind
from reportcard.store.database import Store

_GRACE_S = 5
# Longer than exporters wait between batches, or one can be sent on a connection just as it is closed.
_KEEP_ALIVE_S = 120


@contextmanager
def running_receiver(store: Store, port: int = 0) -> Iterator[str]:
    """The real receiver on loopback, by default on a free port. Yields its URL."""
    store.create_folder()
    with listening(receiver_app(Intake(Inbox(store.inbox))), LOOPBACK, port) as bound:
        yield f"http://{address(LOOPBACK, bound)}"


@contextmanager
def listening(app: ASGIApp, host: str, port: int) -> Iterator[int]:
    """Yields the port. On leaving, the requests under way are answered first."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_S,
        timeout_graceful_shutdown=_GRACE_S,
    )
    server = uvicorn.Server(config)
    with bind(host, port) as listener:
        port = listener.getsockname()[1]
        thread = Thread(target=server.run, args=([listener],), name="receiver", daemon=True)
        thread.start()
        try:
            yield port
        finally:
            server.should_exit = True
            thread.join()
