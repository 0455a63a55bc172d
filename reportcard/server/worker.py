"""One of `serve`'s background loops, as a process: `python -m reportcard.server.worker JOB DATA [CONFIG]`.

Each job has a process of its own, so that receiving never waits for storing, nor rules for models.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from time import monotonic, sleep
from typing import NoReturn

from reportcard.errors import InputError, ReportcardError
from reportcard.store.database import Store, StoreBusy

_POLL_S = 0.1
_AFTER_A_FAULT_S = 2
_RETRY_EVERY_S = 600
# Each pass takes the newest replies, so that under a backlog those are the ones that get their verdicts.
_RULES_AT_ONCE = 4000
_MODELS_AT_ONCE = 48


def keep_draining(store: Store) -> NoReturn:
    from reportcard.scoring.drain import drain, serving

    with serving(store):
        _repeat(lambda: drain(store))


def keep_scoring(store: Store, config: str | None, *, rules_only: bool) -> NoReturn:
    from reportcard.checks.registry import all_checks
    from reportcard.config import load_settings
    from reportcard.scoring.pending import score_pending

    settings = load_settings(config)
    all_checks(settings)
    limit = _RULES_AT_ONCE if rules_only else _MODELS_AT_ONCE
    idle_since_change, retry_at = None, 0.0

    def score_some() -> None:
        nonlocal idle_since_change, retry_at
        change = _last_change(store)
        if change != idle_since_change:
            scored = score_pending(store, settings, rules_only=rules_only, retry=False, limit=limit)
            idle_since_change = None if scored else change
        elif not rules_only and monotonic() > retry_at:
            retry_at = monotonic() + _RETRY_EVERY_S
            score_pending(store, settings, retry=True, limit=10 * limit)

    _repeat(score_some)


def _last_change(store: Store) -> tuple[int, ...]:
    """Far cheaper than asking the database whether there is work."""
    times = []
    for path in store.folder.glob(f"{store.path.name}*"):
        with suppress(FileNotFoundError):
            times.append(path.stat().st_mtime_ns)
    return tuple(times)


def _repeat(step: Callable[[], None]) -> NoReturn:
    """A busy database or a full disk will pass, so it is reported once and waited out."""
    reported = ""
    while True:
        try:
            step()
            reported = ""
            sleep(_POLL_S)
        except (ReportcardError, OSError) as error:
            if str(error) != reported:
                print(reported := str(error), file=sys.stderr)
            sleep(_AFTER_A_FAULT_S)


def _exit_with_parent() -> None:
    """The pipe closes however the parent ends. Stopping at any point is safe: that is what a crash does."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def main(job: str, data: str, config: str | None = None) -> None:
    Thread(target=_exit_with_parent, daemon=True).start()
    store = Store(data)
    try:
        if job == "store":
            # Opening creates a new store, and refuses one of a newer format.
            with suppress(StoreBusy), store.turn():
                pass
            keep_draining(store)
        keep_scoring(store, config, rules_only=job == "rules")
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)


if __name__ == "__main__":
    main(*sys.argv[1:])
