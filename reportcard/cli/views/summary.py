"""Summaries and the nightly report in the terminal."""

from collections.abc import Mapping
from pathlib import Path

import typer
from rich.table import Column, Table
from rich.text import Text

from reportcard.cli.terminal import out, plain, say, table, warn
from reportcard.cli.views.groups import cause_table, print_deployments
from reportcard.config import Settings
from reportcard.errors import InputError, ReportcardError
from reportcard.reports.causes import commonest_causes
from reportcard.reports.coverage import coverage_notes
from reportcard.reports.deployments import summarise_deployments
from reportcard.reports.period import period_report, write_report
from reportcard.reports.signals import signal_totals
from reportcard.reports.summary import Summary, summarise
from reportcard.reports.tally import Tally
from reportcard.store.database import Store
from reportcard.store.selection import PRODUCTION, Selection
from reportcard.text.formatting import counted, dollars, percent, seconds

NO_REPLIES = "No replies here. Send spans to `reportcard serve`, or run `reportcard score FILE`."
_CAUSES_SHOWN = 5

_COLOURS = {"pass": "bold green", "fail": "bold red", "unverified": "bold yellow"}
_SUFFIXES = (".html", ".md", ".json")


def print_summary(store: Store, settings: Settings, selection: Selection = PRODUCTION) -> None:
    summary = summarise(store, settings, selection)
    if not summary.replies:
        say(f"{store.folder}: {NO_REPLIES}" if selection == PRODUCTION else "No replies match.")
        return
    period = f"{summary.first:%Y-%m-%d %H:%M} to {summary.last:%Y-%m-%d %H:%M} UTC"
    say(f"{counted(summary.replies, 'reply')}, {period}\n", "bold")
    deployments = summarise_deployments(store, settings, selection)
    if several := len(deployments) > 1:
        print_deployments(deployments)
        say("\nAll of them together. `--where service=NAME` shows one.\n", "bold")
    out.print(_rates(summary), "", _figures(summary, signal_totals(store, selection).raised), sep="\n")
    for deployment, own in deployments.items():
        for result in deployment.budgets(own, settings):
            if result.status == "fail":
                say(f"✗ {f'{deployment}: ' * several}{result}.", "bold red")
    if causes := commonest_causes(store, settings, selection, _CAUSES_SHOWN):
        out.print("", cause_table(causes), sep="\n")
    if gaps := coverage_notes(summary):
        say("\n" + "\n".join(gaps), "yellow")


def _rates(summary: Summary) -> Table:
    rows = table(Column(no_wrap=True), ">Share failed", ">Failed", ">Passed", ">Undecided", ">Of")

    def add(name: str, tally: Tally, style: str) -> None:
        failed = Text(tally.figure, "red" if tally.failed else "")
        if tally.estimate:
            failed.append(" ({} to {})".format(*map(percent, tally.estimate.interval)))
        others = (tally.failed, tally.passed, tally.undecided, tally.applicable)
        rows.add_row(plain(name), failed, *(f"{count:,}" for count in others), style=style)

    for family, tally in summary.families.items():
        add(family.capitalize(), tally, "bold")
        for name, own in summary.checks.items():
            if summary.enabled.family_of[name] == family:
                add(f"  {name}", own, "" if own.decided or own.undecided else "dim")
    for axis, tally in summary.axes.items():
        add(f"Axis: {axis}", tally, "bold")
    return rows


def _figures(summary: Summary, signals: Mapping[str, int]) -> Table:
    latency, cost, retrieval = summary.latency, summary.cost, summary.retrieval
    rows = Table.grid(padding=(0, 2))

    def add(name: str, figures: str, replies: int) -> None:
        known = f"({replies:,} of {summary.replies:,} replies)"
        rows.add_row(Text(name, "bold"), f"{figures if replies else 'unknown'} {known}")

    waits = f"p50 {seconds(latency.p50_s)}, p95 {seconds(latency.p95_s)}, p99 {seconds(latency.p99_s)}"
    add("Latency", waits, latency.replies)
    add(
        "Cost", f"{dollars(cost.per_request_usd)} per request, {dollars(cost.total_usd)} in all", cost.replies
    )
    rows.add_row(
        Text("Errors", "bold"),
        f"{percent(summary.error_rate)} ({summary.errors:,} of {summary.replies:,} replies)",
    )
    if summary.stopped:
        rows.add_row(
            Text("Stopped by a guardrail", "bold"), f"{summary.stopped:,} of {summary.replies:,} replies"
        )
    if retrieval.replies:
        add(
            "Retrieval", f"hit rate {percent(retrieval.hit_rate)}, MRR {retrieval.mrr:.2f}", retrieval.replies
        )
    if signals:
        raised = ", ".join(f"{name} {count:,}" for name, count in sorted(signals.items()))
        rows.add_row(Text("Signals", "bold"), f"{raised} (reasons to look, not verdicts)")
    return rows


def require_report_path(path: Path) -> None:
    """Fail before hours of scoring, not after them."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a report's name must end in {', '.join(_SUFFIXES)}.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}.")


def finish_with_report(store: Store, settings: Settings, period: Selection, path: Path) -> None:
    report = period_report(store, settings, period)
    write_report(report, settings, path)
    for part in report.parts:
        comparison = part.comparison
        say(
            f"\n{report.prefix(part)}Against the period before. {comparison.headline}",
            _COLOURS[comparison.status],
        )
        for sentence in [*comparison.sentences(), *map(str, part.rises)]:
            say(f"- {sentence}")
    warn(f"Wrote {path}.")
    if report.broken:
        raise typer.Exit(1)
    if report.unchecked:
        raise ReportcardError("\n".join(report.unchecked))
