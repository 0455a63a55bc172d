"""Starts the dashboard in a process of its own, so that the caller never imports Streamlit."""

import os
import subprocess
import sys
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from html import escape
from pathlib import Path

from reportcard.errors import InputError, ReportcardError
from reportcard.sockets import address, bind, is_loopback
from reportcard.store.access_key import access_key
from reportcard.store.database import Store

PASSWORD_VARIABLE = "REPORTCARD_DASHBOARD_PASSWORD"
KEY_VARIABLE = "_REPORTCARD_ACCESS_KEY"
KEY_PARAMETER = "key"


def start_dashboard(data: Path, config: Path | None, host: str, port: int) -> subprocess.Popen[bytes]:
    """The port accepts connections once this returns. Keep the result: the dashboard ends with its stdin."""
    if not is_loopback(host) and not os.environ.get(PASSWORD_VARIABLE):
        raise InputError(
            f'On "{host}" other machines could read every reply. Set {PASSWORD_VARIABLE} to require a login,'
            " or keep the dashboard on 127.0.0.1."
        )
    workspace = {"REPORTCARD_DATA": str(data)} | ({"REPORTCARD_CONFIG": str(config)} if config else {})
    with bind(host, port) as listener:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "reportcard.dashboard.server", str(listener.fileno())],
            env=os.environ | workspace | {KEY_VARIABLE: access_key(Store(data))},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            # Ctrl-C is for the caller, which then ends the dashboard.
            start_new_session=True,
        )


def run_dashboard(
    store: Store, config: Path | None, host: str, port: int, tell: Callable[[str], None]
) -> None:
    """Starts it, opens it in a browser, and waits for Ctrl-C."""
    with start_dashboard(store.folder, config, host, port) as process:
        link = dashboard_link(store, host, port)
        tell(f"The dashboard is at {link}\nCtrl-C stops it.")
        open_in_browser(store, link)
        with suppress(KeyboardInterrupt):
            raise ReportcardError(f"The dashboard stopped with exit code {process.wait()}.")


def dashboard_url(host: str, port: int) -> str:
    host = "localhost" if host in ("", "0.0.0.0", "::") else host
    return f"http://{address(host, port)}"


def dashboard_link(store: Store, host: str, port: int) -> str:
    """The address that logs its holder in, unless a password is set."""
    url = dashboard_url(host, port)
    return url if os.environ.get(PASSWORD_VARIABLE) else f"{url}/?{KEY_PARAMETER}={access_key(store)}"


def open_in_browser(store: Store, link: str) -> None:
    """By way of a private file: every account on the machine can read a browser's command line."""
    if not (sys.stdout.isatty() and _has_desktop()):
        return
    page = store.folder / "open-dashboard.html"
    with suppress(OSError):  # The link is printed too.
        page.touch(0o600)
        page.write_text(f'<meta http-equiv="refresh" content="0;url={escape(link)}">', encoding="utf-8")
        webbrowser.open(page.as_uri())


def _has_desktop() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
