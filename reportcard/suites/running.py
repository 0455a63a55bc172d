"""Runs a suite, and stores what the app said together with its own traces."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from time import monotonic, sleep

from reportcard.scoring.drain import drain
from reportcard.scoring.pending import OnProgress
from reportcard.store.database import Store
from reportcard.store.replies import save_observed
from reportcard.store.suites import Answer, Run, count_traced, label_by_traces, save_run
from reportcard.suites.calling.asking import Pace, ask_all
from reportcard.suites.calling.target import Target
from reportcard.suites.case import Suite
from reportcard.suites.results import Exchange
from reportcard.suites.runs import find_run

TRACE_WAIT_S = 12
"""Exporters send a batch every 5 s by default."""

_POLL_S = 0.25


def run_suite(
    store: Store,
    suite: Suite,
    target: Target,
    pace: Pace,
    *,
    label: str | None = None,
    trace_wait_s: float = 0,
    on_progress: OnProgress = lambda stage, done, total: None,
) -> Run:
    """The run, not yet graded. Traces that come after `trace_wait_s` still join their replies.

    A run that is interrupted keeps the answers that it has, since they were paid for.
    """
    store.create_folder()
    now = datetime.now(UTC)
    name = f"run-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    run = Run(name, suite.name, label, target.name, now, len(suite.cases), pace.repeat)
    exchanges: list[Exchange] = []

    def keep(exchange: Exchange) -> None:
        exchanges.append(exchange)
        on_progress("Asking", len(exchanges), run.cases * run.repeats)

    try:
        exchanges = ask_all(suite.cases, target, pace, keep)  # Now in the suite's order.
    finally:
        if exchanges:
            _save(store, run, exchanges)
    traces = [reply.trace_id or "" for one in exchanges for reply in one.replies if not reply.error]
    _await_traces(store, traces, trace_wait_s, on_progress)
    with store.turn() as db:
        label_by_traces(db, run.id)
    return find_run(store, run.id)


def _save(store: Store, run: Run, exchanges: Sequence[Exchange]) -> None:
    stamp = {"run": run.id, "version": run.label}
    answers = [
        Answer(reply.key, attempt, turns_left, exchange.case.model_dump_json(exclude_defaults=True))
        for attempt, exchange in enumerate(exchanges)
        for turns_left, reply in enumerate(reversed(exchange.replies))
    ]
    with store.turn() as db:
        save_observed(db, [reply.model_copy(update=stamp) for one in exchanges for reply in one.replies])
        save_run(db, run, answers)


def _await_traces(store: Store, traces: Sequence[str], wait_s: float, on_progress: OnProgress) -> None:
    deadline = monotonic() + wait_s
    while True:
        drain(store)
        with store.turn() as db:
            arrived = count_traced(db, traces)
        if arrived == len(traces) or monotonic() >= deadline:
            return
        on_progress("Traces", arrived, len(traces))
        sleep(_POLL_S)
