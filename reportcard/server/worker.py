"""One of `serve`'s background loops, as a process that `processes.worker` starts.

Each job has a process of its own, so that receiving never waits for storing, nor rules for models.
"""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Thread
from time import monotonic, process_time, sleep
from typing import NoReturn

from reportcard.config import Settings, load_settings
from reportcard.errors import ReportcardError
from reportcard.ingest.inbox import Inbox
from reportcard.store.database import BACKGROUND_MEMORY_MB, Store, StoreBusyError

_POLL_S = 0.1
_AFTER_A_FAULT_S = 2
_SHORT_PAUSE_S = 3
_REST_AFTER_ALERTS = 10
_LONG_PAUSE_S = 300
# Each pass takes few replies, so that under a backlog new ones soon get their turn.
_RULES_AT_ONCE = 4000
_MODELS_AT_ONCE = 48
_TOPICS_AT_ONCE = 500
_RETRIES_AT_ONCE = 240
_JUDGED_AT_ONCE = 50


def keep_draining(store: Store) -> NoReturn:
    from reportcard.pipeline.drain import serving, store_files

    # Opening creates a new store, and refuses one of a newer format.
    with suppress(StoreBusyError), Store(store.folder).transaction():
        pass
    with serving(store):
        _repeat(lambda: store_files(store, Inbox(store.inbox).files()))


def keep_running_rules(store: Store, settings: Settings) -> NoReturn:
    from reportcard.pipeline.scoring import score_pending
    from reportcard.pipeline.signals import update_signals

    def score() -> int:
        scored = score_pending(store, settings, rules_only=True, retry=False, limit=_RULES_AT_ONCE)
        return scored + update_signals(store, settings, limit=_RULES_AT_ONCE)

    _repeat(_UntilIdle(store, score))


def keep_running_models(store: Store, settings: Settings) -> NoReturn:
    from reportcard.backends.local import ModelUnavailable
    from reportcard.pipeline.scoring import score_pending
    from reportcard.pipeline.signals import update_signals
    from reportcard.pipeline.topics import update_topics

    # Models would take every core, and receiving and rules come first.
    os.nice(5)

    def score_and_sort() -> int:
        done = score_pending(store, settings, retry=False, limit=_MODELS_AT_ONCE)
        done += update_signals(store, settings, limit=_MODELS_AT_ONCE, use_models=True)
        with suppress(ModelUnavailable):
            done += update_topics(store, settings, limit=_TOPICS_AT_ONCE)
        return done

    score = _UntilIdle(store, score_and_sort)
    retry_at = 0.0

    def score_or_retry() -> None:
        nonlocal retry_at
        if not score() and monotonic() > retry_at:
            retry_at = monotonic() + _LONG_PAUSE_S
            score_pending(store, settings, retry=True, limit=_RETRIES_AT_ONCE)

    _repeat(score_or_retry)


def keep_judging(store: Store, settings: Settings) -> NoReturn:
    """Failed calls are left to `reportcard score`: a loop that repeated them would go on paying."""
    from reportcard.judge.model import JudgeFatalError
    from reportcard.pipeline.judging import judge_pending, leave_to_models

    def judge() -> bool:
        try:
            run = judge_pending(store, settings, retry=False, limit=_JUDGED_AT_ONCE)
            if not run.at_cap:
                return bool(run.judged)
            print(run, file=sys.stderr)
        except JudgeFatalError as stop:
            print(stop, file=sys.stderr)
        resume_at = monotonic() + _LONG_PAUSE_S
        hand_over = _UntilIdle(store, partial(leave_to_models, store, settings))
        while monotonic() < resume_at:
            hand_over()
            sleep(_AFTER_A_FAULT_S)
        return True

    _repeat(_UntilIdle(store, judge))


def keep_alerting(store: Store, settings: Settings, keeps_scoring: bool) -> NoReturn:
    from reportcard.alerts.checking import check_alerts

    def check() -> None:
        started = process_time()
        troubles = check_alerts(store, settings, "serve" if keeps_scoring else "serve --no-score")
        # On a large store it looks less often, and leaves the database to receiving and scoring.
        sleep(min(_SHORT_PAUSE_S + _REST_AFTER_ALERTS * (process_time() - started), _LONG_PAUSE_S))
        if troubles:
            raise ReportcardError("\n".join(troubles))

    _repeat(check)


def keep_exporting(store: Store, settings: Settings, keeps_scoring: bool) -> NoReturn:
    from reportcard.reports.evaluation_events import send_final_verdicts

    def export() -> None:
        assert settings.export.otlp
        if not send_final_verdicts(store, settings, settings.export.otlp, keeps_scoring=keeps_scoring):
            sleep(_SHORT_PAUSE_S)

    # It would report every try. `_repeat` says once that the backend is down.
    logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)
    _repeat(export)


@dataclass
class _UntilIdle:
    """Does the work when called, unless it last found none and the database has not changed since."""

    store: Store
    work: Callable[[], int]
    idle_since: tuple[int, ...] | None = None

    def __call__(self) -> bool:
        change = _last_change(self.store)
        if change != self.idle_since:
            self.idle_since = None if self.work() else change
        return self.idle_since is None


def _last_change(store: Store) -> tuple[int, ...]:
    """Far cheaper than asking the database whether there is work."""
    times = []
    for path in store.folder.glob(f"{store.path.name}*"):
        with suppress(FileNotFoundError):
            times.append(path.stat().st_mtime_ns)
    return tuple(times)


def _repeat(step: Callable[[], object]) -> NoReturn:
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


def main(job: str, data: str, config: str, score: str) -> None:
    Thread(target=_exit_with_parent, daemon=True).start()
    store = Store(data, memory_mb=BACKGROUND_MEMORY_MB)
    try:
        if job == "store":
            keep_draining(store)
        from reportcard.checks.registry import all_checks

        settings = load_settings(config)
        all_checks(settings)
        if job == "alerts":
            keep_alerting(store, settings, bool(score))
        if job == "export":
            keep_exporting(store, settings, bool(score))
        loops = {"rules": keep_running_rules, "models": keep_running_models, "judge": keep_judging}
        loops[job](store, settings)
    except ReportcardError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)


if __name__ == "__main__":
    main(*sys.argv[1:])
