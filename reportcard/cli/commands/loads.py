"""`reportcard loads`"""

from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.load_options import USUAL_SAMPLE, FormatOption, JudgeOption, LabelOption, SampleOption
from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()
loads = typer.Typer(no_args_is_help=True, help="List, show, compare and grade stored load tests.")
app.add_typer(loads, name="loads")

RunArgument = Annotated[str | None, typer.Argument(help="Its id or label. Default: the newest.")]


@loads.command("list")
def list_(data: DataOption = None, config: ConfigOption = None) -> None:
    """List the stored load tests, newest first."""
    from reportcard.cli.terminal import one_line, out, say, table
    from reportcard.cli.workspace import open_workspace
    from reportcard.reports.load.report import list_runs
    from reportcard.reports.load.wording import rate

    store, _ = open_workspace(data, config)
    if not (runs := list_runs(store)):
        say("No load test is stored here. Run one with `reportcard load URL`.")
        return
    rows = table("Run", "Label", "Shape", ">Up to/s", "App")
    for run in runs:
        highest = rate(max(stage.rate for stage in run.stages))
        rows.add_row(*map(one_line, (run.id, run.label or "", run.shape, highest, run.address)))
    out.print(rows)


@loads.command()
def show(
    run: RunArgument = None,
    output_format: FormatOption = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Print a load test's report again."""
    from reportcard.cli.load_view import print_report
    from reportcard.cli.workspace import open_workspace
    from reportcard.reports.load.report import find_run, load_report

    store, settings = open_workspace(data, config)
    print_report(load_report(store, find_run(store, run)), settings, output_format)


@loads.command()
def compare(base: str, candidate: str, data: DataOption = None, config: ConfigOption = None) -> None:
    """Put two load tests side by side, by their ids or labels."""
    from reportcard.cli.load_view import print_comparison
    from reportcard.cli.workspace import open_workspace
    from reportcard.reports.load.report import find_run, load_report

    store, _ = open_workspace(data, config)
    print_comparison(*(load_report(store, find_run(store, name)) for name in (base, candidate)))


@loads.command()
def grade(
    run: RunArgument = None,
    sample: SampleOption = USUAL_SAMPLE,
    judge: JudgeOption = False,
    output_format: FormatOption = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Grade a load test further: after Ctrl-C or late traces, on a larger sample, or with the judge."""
    from reportcard.cli.load_view import grade_and_finish
    from reportcard.cli.workspace import open_workspace
    from reportcard.reports.load.report import find_run

    store, settings = open_workspace(data, config)
    if judge:
        settings.judge.require_model()
    grade_and_finish(store, settings, find_run(store, run), sample, judge, output_format)


@loads.command("import")
def import_(
    rows: Annotated[Path, typer.Argument(help="The file that the locustfile wrote.")],
    sample: SampleOption = USUAL_SAMPLE,
    judge: JudgeOption = False,
    label: LabelOption = None,
    output_format: FormatOption = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Store, grade and report a load test that plain `locust` sent."""
    from reportcard.cli.load_view import grade_and_finish
    from reportcard.cli.terminal import warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import InputError
    from reportcard.loadtests.recording import read_heading, record, save_run

    store, settings = open_workspace(data, config)
    if judge:
        settings.judge.require_model()
    run = read_heading(rows).run
    stored, bad_rows = record(store, rows)
    for row in bad_rows:
        warn(row)
    if not stored:
        raise InputError(f"{rows}: it holds no request.")
    run.label, run.budgets = label, settings.budgets
    run.stopped = stored < sum(stage.requests for stage in run.stages)
    save_run(store, run)
    grade_and_finish(store, settings, run, sample, judge, output_format)


@loads.command()
def locustfile() -> None:
    """Print the path of the locustfile, for `locust -f`."""
    from importlib.resources import files

    print(files("reportcard.loadtests") / "locustfile.py")
