"""The end of a load test: grade it, print its report, and set the exit code."""

from typing import Literal

import typer
from rich.table import Column

from reportcard.cli.terminal import one_line, out, print_json, progress, say, status_text, table, warn
from reportcard.config import Settings
from reportcard.errors import ReportcardError
from reportcard.loadtests.grading import await_traces, grade_run, set_strays_apart
from reportcard.reports.load import columns, wording
from reportcard.reports.load.report import LoadReport, load_report
from reportcard.reports.load.run import LoadRun
from reportcard.store.database import Store

Format = Literal["table", "json"]

_EXIT_CODES = {"pass": 0, "fail": 1}


def grade_and_finish(
    store: Store, settings: Settings, run: LoadRun, sample: int, judge: bool, output_format: Format
) -> None:
    """Whatever ends the grading, what was measured is still printed."""
    graded = False
    try:
        with progress() as show:
            await_traces(store, run, show)
            set_strays_apart(store, run)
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
    unfinished = run.stopped or (not graded and report.status != "fail")
    raise typer.Exit(ReportcardError.exit_code if unfinished else _EXIT_CODES.get(report.status, 3))


def print_report(report: LoadReport, settings: Settings, output_format: Format) -> None:
    headline, notes = wording.headline(report), wording.notes(report, settings)
    if output_format == "json":
        print_json({"headline": headline, "notes": notes} | report.as_json())
        return
    run = report.run
    say(f"{run.id}{f' ({run.label})' if run.label else ''}: {run.shape} against {run.address}\n", "dim")
    _print_stages(report, columns.VERDICTS, with_status=True)
    _print_stages(report, columns.WAITS)
    _print_stages(report, columns.USAGE)
    for note in notes:
        say(note, "dim")
    say("\n" * bool(notes) + headline, "bold")


def print_comparison(base: LoadReport, candidate: LoadReport) -> None:
    names = [report.run.label or report.run.id for report in (base, candidate)]
    rows = table("", *(Column(one_line(name), justify="right") for name in names))
    for row in columns.comparison(base, candidate):
        rows.add_row(*row)
    out.print(rows)
    for name, report in zip(names, (base, candidate), strict=True):
        say(f"\n{name}: {wording.headline(report)}")


def _print_stages(report: LoadReport, shown: columns.Columns, *, with_status: bool = False) -> None:
    shown = columns.OFFERED | shown
    rows = table("Stage", *(f">{name}" for name in shown), *["Holds"] * with_status)
    for stage in report.in_reading_order:
        cells = (write(stage.figures) for write in shown.values())
        rows.add_row(str(stage.number), *cells, *[status_text(stage.status)] * with_status)
    if len(report.stages) > 1:
        rows.add_row("All", *(write(report.overall) for write in shown.values()), style="dim")
    out.print(rows)
    out.print()
