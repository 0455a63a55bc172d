"""Suites and the gate from pytest."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from reportcard.config import Settings
from reportcard.config.loading import settings_from
from reportcard.errors import InputError
from reportcard.pipeline.drain import is_being_served
from reportcard.store.database import Store
from reportcard.store.suites import Run
from reportcard.suites.gate.decision import GateDecision, gate
from reportcard.suites.loading import read_suite
from reportcard.suites.results import Results, masked_results
from reportcard.suites.running import TRACE_WAIT_S, RunOptions, run_suite
from reportcard.suites.runs import grade_run
from reportcard.targets.choice import target_named

App = str | Callable[..., Any]
"""A function, or anything that `reportcard run --target` takes."""


def assert_ships(
    suite: Path | str,
    target: App,
    baseline: Path | str,
    *,
    settings: Settings | Path | str | None = None,
    repeat: int = 1,
    service: str | None = None,
) -> GateDecision:
    """Run the suite, and fail the test unless `reportcard gate` would exit 0."""
    __tracebackhide__ = True
    store = Store()
    decision = gate(baseline, _run(store, suite, target, repeat, service).id, store, settings_from(settings))
    if decision.verdict != "ship":
        reasons = (f"{blocker.rule}: {blocker}" for blocker in decision.blockers)
        lines = [f"{decision.headline} {decision.in_words}.", *reasons, *map(str, decision.bad_rows)]
        raise AssertionError("\n".join(lines))
    return decision


def run_cases(
    suite: Path | str,
    target: App,
    *,
    settings: Settings | Path | str | None = None,
    repeat: int = 1,
    service: str | None = None,
) -> Results:
    """Run the suite, and give each case's result by its id: `assert result.passed, result.why`."""
    store, loaded = Store(), settings_from(settings)
    run = _run(store, suite, target, repeat, service)
    return masked_results(grade_run(store, loaded, run), loaded)


def _run(store: Store, name: Path | str, target: App, repeat: int, service: str | None) -> Run:
    suite = read_suite(name)
    if suite.bad_rows:
        raise InputError("\n".join(map(str, suite.bad_rows)))
    wait_s = TRACE_WAIT_S if is_being_served(store) else 0
    return run_suite(
        store, suite, target_named(target), RunOptions(repeat), service=service, trace_wait_s=wait_s
    )
