"""Runs the app on this machine only, in a thread."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Thread

import uvicorn

from .assistant import Assistant
from .endpoint import create_app
from .hosted import HostedModel
from .scripted import ScriptedModel
from .telemetry import tracer_provider

_GRACE_S = 2


@contextmanager
def running(
    *,
    version: int = 1,
    capacity: float | None = None,
    otlp_endpoint: str | None = None,
    model: str | None = None,
    api_base: str | None = None,
    port: int = 0,
) -> Iterator[str]:
    """Yields the app's base URL, on a free port by default. On leaving, every span has been exported."""
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", port), backlog=2048))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        provider = tracer_provider(otlp_endpoint, version)
        stack.callback(provider.shutdown)
        chosen = HostedModel(model, api_base) if model else ScriptedModel(version)
        app = create_app(Assistant(chosen, provider.get_tracer("shop-assistant"), version, capacity))
        server = uvicorn.Server(
            uvicorn.Config(
                app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=_GRACE_S
            )
        )
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
