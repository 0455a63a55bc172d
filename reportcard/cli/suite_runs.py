"""What `run` and `runs` share."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from rich.table import Column

from reportcard.cli.terminal import one_line, out, print_json, say, table, warn
from reportcard.cli.views.suites import print_run
from reportcard.config import Settings
from reportcard.pipeline.drain import is_being_served
from reportcard.server.listener import running_receiver
from reportcard.store.database import Store
from reportcard.store.suites import Run
from reportcard.suites.gate.formats import result_record
from reportcard.suites.grading import NO_TRACES
from reportcard.suites.results import Results, masked_results, shows_inside
from reportcard.suites.running import TRACE_WAIT_S
from reportcard.suites.runs import results_of, shortfall, stored_runs

_MOST_RUNS = 20


@contextmanager
def exiting_on_sigterm() -> Iterator[None]:
    """A cancelled CI job then saves its last answers, as after Ctrl-C."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


@contextmanager
def receiving(store: Store, port: int | None) -> Iterator[float]:
    """Yields how long to wait for the app's traces: not at all when nothing could receive them."""
    if is_being_served(store):
        yield TRACE_WAIT_S
    elif port:
        with running_receiver(store, port):
            yield TRACE_WAIT_S
    else:
        yield 0


def report_run(
    run: Run, results: Results, settings: Settings, *, as_json: bool, reveal: bool = False
) -> None:
    shown = results if reveal else masked_results(results, settings)
    if as_json:
        cases = [
            one.case.model_dump(include={"id", "kind", "part"}) | result_record(one) for one in shown.values()
        ]
        print_json(_record(run, results) | {"results": cases})
    else:
        print_run(run, shown)
    if lacking := shortfall(run, results):
        warn(lacking)
    if "://" in run.target and not any(shows_inside(one.worst.card.reply) for one in results.values()):
        warn(f"No trace joined this run, so its sources, tools and system prompt went unchecked. {NO_TRACES}")


def list_runs(store: Store, settings: Settings, *, as_json: bool) -> None:
    runs = stored_runs(store)
    records = [
        _record(run, results_of(store, settings, run)) for run in runs[: None if as_json else _MOST_RUNS]
    ]
    if as_json:
        print_json(records)
        return
    if not runs:
        say("No suite has been run yet. Start one with `reportcard suite new suite.yaml`.")
        return
    rows = table(Column("Run", no_wrap=True), "Label", "Suite", ">Passed", "Target")
    for run, record in zip(runs, records, strict=False):
        passed = f"{record['passed']:,} of {run.cases:,}"
        rows.add_row(*map(one_line, (run.id, run.label or "", run.suite, passed, run.target)))
    out.print(rows)
    if len(runs) > len(records):
        say(f"And {len(runs) - len(records):,} older; --format json lists them all.", "dim")


def _record(run: Run, results: Results) -> dict[str, Any]:
    return asdict(run) | {
        "passed": sum(result.passed for result in results.values()),
        "flaky": [name for name, result in results.items() if result.is_flaky],
    }
