"""The dashboard's process: Streamlit behind the login, on the socket that `start_dashboard` hands over."""

import os
import socket
import sys
from threading import Thread
from typing import Any

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit.web.bootstrap import load_config_options

from .auth import AuthMiddleware
from .launch import KEY_VARIABLE, PASSWORD_VARIABLE
from .shell import show_page

# These outrank any config.toml or STREAMLIT_ variable that the user keeps for other apps.
_OPTIONS: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.allowedOrigins": [],
    "client.showErrorDetails": "type",  # A message could quote unmasked text.
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "global.disableWidgetStateDuplicationWarning": True,
    "logger.enableRich": False,
    "logger.level": "warning",
    "runner.postScriptGC": False,
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableCORS": True,
    "server.enableStaticServing": False,
    "server.enableXsrfProtection": True,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "theme.baseFontSize": 15,
    "theme.baseRadius": "8px",
    "theme.light.primaryColor": "#3451c6",
    "theme.light.backgroundColor": "#ffffff",
    "theme.light.secondaryBackgroundColor": "#f3f4f8",
    "theme.light.textColor": "#1c2130",
    "theme.dark.primaryColor": "#6c87f0",
    "theme.dark.backgroundColor": "#11141c",
    "theme.dark.secondaryBackgroundColor": "#1e2330",
    "theme.dark.textColor": "#e6e9f2",
}


def serve(listener: socket.socket) -> None:
    Thread(target=_end_with_parent, daemon=True).start()
    auth = Middleware(
        AuthMiddleware, password=os.environ.get(PASSWORD_VARIABLE), key=os.environ[KEY_VARIABLE]
    )
    app = st.App(show_page, middleware=[auth])
    load_config_options(_OPTIONS)
    # Streamlit's own launcher asks a server on the internet for this machine's address.
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])


def _end_with_parent() -> None:
    """However the parent ends, even by kill -9, its end of the pipe closes."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
