"""The end of a load test: grade it, print its report, and set the exit code."""

import typer
from rich.table import Column
from rich.text import Text

from reportcard.cli.options import Format
from reportcard.cli.terminal import one_line, out, print_json, progress, say, status_text, table, warn
from reportcard.config import Settings
from reportcard.errors import ReportcardError
from reportcard.loadtests import presentation
from reportcard.loadtests.grading import await_traces, grade_run, set_strays_apart, take_service_from_traces
from reportcard.loadtests.load_run import LoadRun
from reportcard.loadtests.report import LoadReport, load_report
from reportcard.model import Status
from reportcard.store.database import Store

_NEVER_WRAPPED = ("Offered/s", "Achieved/s", "p50", "p95", "p99")


def grade_and_finish(
    store: Store, settings: Settings, run: LoadRun, sample: int, judge: bool, output_format: Format
) -> None:
    """Whatever ends the grading, what was measured is still printed."""
    graded = False
    try:
        with progress() as show:
            await_traces(store, run, show)
            set_strays_apart(store, run)
            take_service_from_traces(store, settings, run)
            judged = grade_run(store, settings, run, sample, judge=judge, on_progress=show)
        if judged:
            warn(judged)
        graded = not judged.at_cap
    except KeyboardInterrupt:
        warn("Grading was stopped.")
    except ReportcardError as error:
        warn(error)
    report = load_report(store, run)
    print_report(report, settings, output_format)
    if report.status == "fail" and not run.stopped:
        raise typer.Exit(1)
    if run.stopped or not graded or report.status != "pass":
        raise typer.Exit(ReportcardError.exit_code)


def print_report(report: LoadReport, settings: Settings, output_format: Format) -> None:
    headline, notes = presentation.headline(report), presentation.notes(report, settings)
    if output_format == "json":
        print_json({"headline": headline, "notes": notes} | report.as_json())
        return
    run = report.run
    say(f"{run.id}{f' ({run.label})' if run.label else ''}: {run.shape} against {run.address}\n", "dim")
    _print_stages(report, presentation.VERDICTS, with_status=True)
    _print_stages(report, presentation.WAITS)
    if errors := presentation.errors_by_kind(report):
        _print_stages(report, errors)
    _print_stages(report, presentation.USAGE)
    for note in notes:
        say(note, "dim")
    say("\n" * bool(notes) + headline, "bold")


def print_comparison(base: LoadReport, candidate: LoadReport) -> None:
    names = [report.run.label or report.run.id for report in (base, candidate)]
    rows = table("", *(Column(one_line(name), justify="right") for name in names))
    for row in presentation.comparison(base, candidate):
        rows.add_row(*row)
    out.print(rows)
    for name, report in zip(names, (base, candidate), strict=True):
        say(f"\n{name}: {presentation.headline(report)}")


def _print_stages(report: LoadReport, shown: presentation.StageColumns, *, with_status: bool = False) -> None:
    headings = (
        Column(name, justify="right", overflow="fold", no_wrap=name in _NEVER_WRAPPED)
        for name in presentation.headings(shown)
    )
    rows = table(*headings, *[Column(no_wrap=True)] * with_status)
    rows.padding = (0, 0, 0, 1)
    for status, cells in presentation.stage_rows(report, shown):
        verdict = [_verdict(status)] if status and with_status else []
        rows.add_row(*cells, *verdict, style="" if status else "dim")
    out.print(rows)
    out.print()


def _verdict(status: Status) -> Text:
    usual = status_text(status)
    return Text(f"{usual.plain[0]} {presentation.STATUS_WORDS[status]}", usual.style)
