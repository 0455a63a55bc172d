"""The steps of `reportcard demo`. Only the sample app's words are scripted: all else is the real product."""

import shlex
import shutil
import sys
from pathlib import Path

from reportcard.cli.terminal import progress, say, warn
from reportcard.dashboard.launch import (
    run_dashboard,
)
from reportcard.errors import InputError, ReportcardError
from reportcard.pipeline.drain import drain
from reportcard.sample_app import (
    FACTS,
    RETURNS,
    SCRIPTED_MODEL,
    SETTINGS,
    play,
    play_history,
    running,
    scripted_sessions,
)
from reportcard.server.listener import running_receiver
from reportcard.server.serve import DASHBOARD_PORT
from reportcard.sockets import LOOPBACK, free_port, is_free
from reportcard.store.database import Store
from reportcard.store.selection import Selection, count_replies


def refuse_real_data(store: Store) -> None:
    drain(store)
    with store.transaction() as db:
        everything = count_replies(db, Selection(origin=None))
        scripted = count_replies(db, Selection(origin=None).narrowed("model", SCRIPTED_MODEL))
    if everything > scripted:
        raise InputError(
            f"{store.folder} holds real replies, and the demo's would spoil their figures."
            " Name another folder with --data."
        )


def copy_settings(store: Store) -> Path:
    """The sample app's settings, put where they can be edited. Edits are kept."""
    folder = store.folder / "settings"
    folder.mkdir(exist_ok=True)
    for packaged in (SETTINGS, FACTS):
        if not (folder / packaged.name).exists():
            shutil.copyfile(packaged, folder / packaged.name)
    return Path(folder, SETTINGS.name)


def play_conversations(store: Store) -> None:
    """Those that an earlier demo stored are not played again."""
    if not (sessions := _unplayed(store)):
        return
    warn(f"Playing {len(sessions)} conversations with the sample shop assistant. Its model is scripted.")
    with (
        running_receiver(store) as receiver,
        running(otlp_endpoint=receiver) as url,
        progress() as on_progress,
    ):
        for done, _ in enumerate(play(url, sessions), 1):
            on_progress("Conversations", done, len(sessions))
    drain(store)
    if _unplayed(store):
        raise ReportcardError(
            "The sample app's spans did not reach the receiver. Unset OTEL_SDK_DISABLED, and any"
            f" proxy for {LOOPBACK}, then run the demo again."
        )


def play_two_weeks(store: Store) -> None:
    with store.transaction() as db:
        if count_replies(db, Selection().narrowed("service", RETURNS)):
            return
    warn("Playing the two weeks before, of this service and a second one.")
    with running_receiver(store) as receiver:
        play_history(receiver)
    drain(store)


def print_next_steps(store: Store, config: Path) -> None:
    where = shlex.join(["--data", _short(store.folder), "--config", _short(config)])
    command = "reportcard" if shutil.which("reportcard") else shlex.quote(_short(_installed_command()))
    say("\nLook closer:", "bold")
    steps = "cards --status fail", "cards --search 'delivery address'", "summary --by topic", "dashboard"
    for step in steps:
        say(f"  {command} {step} {where}")


def open_dashboard(store: Store, config: Path, port: int | None) -> None:
    port = port or (DASHBOARD_PORT if is_free(LOOPBACK, DASHBOARD_PORT) else free_port(LOOPBACK))
    warn("")
    run_dashboard(store, config, LOOPBACK, port, warn)


def _unplayed(store: Store) -> dict[str, list[str]]:
    with store.transaction() as db:
        return {
            session: questions
            for session, questions in scripted_sessions().items()
            if not count_replies(db, Selection().narrowed("session", session))
        }


def _installed_command() -> Path:
    return Path(sys.executable).with_name("reportcard")


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
