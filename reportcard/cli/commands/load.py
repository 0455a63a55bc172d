"""Commands that run and read load tests."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from reportcard.cli.options import ConfigOption, DataOption, FormatOption, ServiceOption

USUAL_SAMPLE = 30

LabelOption = Annotated[str | None, typer.Option(help="A name for the run, to compare it by.")]
SampleOption = Annotated[
    int, typer.Option(min=0, help="How many answers of each stage the local models grade; 0 for rules only.")
]
JudgeOption = Annotated[bool, typer.Option("--judge", help="Have the judge grade the sample too.")]

app = typer.Typer()

loads = typer.Typer(no_args_is_help=True, help="List, show, compare and grade stored load tests.")
app.add_typer(loads, name="loads")

RunArgument = Annotated[str | None, typer.Argument(help="Its id or label. Default: the newest.")]


@app.command()
def load(
    url: Annotated[str, typer.Argument(metavar="URL", help="An OpenAI-style base URL, or the full path.")],
    rate: Annotated[
        float, typer.Option(help="Requests a second; the highest, if the shape has several.")
    ] = 5,
    duration: Annotated[float, typer.Option(help="Seconds. In a sweep, the minimum for each stage.")] = 30,
    shape: Annotated[
        Literal["steady", "ramp", "spike", "sweep"],
        typer.Option(help="A sweep searches for the highest rate within the budgets."),
    ] = "steady",
    from_rate: Annotated[
        float | None, typer.Option("--from", help="The first rate. Default: --rate / 5; in a sweep, / 8.")
    ] = None,
    arrivals: Annotated[
        Literal["even", "random"], typer.Option(help="Send requests evenly spaced, or at random times.")
    ] = "even",
    timeout: Annotated[float, typer.Option(help="Seconds until a request times out.")] = 30,
    max_requests: Annotated[
        int, typer.Option(min=1, max=2_000_000, help="Refuse a run that could send more.")
    ] = 100_000,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Send from this many processes.")] = 1,
    questions: Annotated[
        str | None,
        typer.Option(metavar="FILE|production", help="Default: a built-in set for a shop's support desk."),
    ] = None,
    model: Annotated[str | None, typer.Option(help="Default: the app's, if it lists just one.")] = None,
    stream: Annotated[bool, typer.Option(help="Ask an OpenAI-style app to stream.")] = True,
    template: Annotated[
        str | None,
        typer.Option(metavar="JSON|FILE", help='Another app\'s request, with "{{question}}" in it.'),
    ] = None,
    answer_path: Annotated[
        str | None, typer.Option(metavar="PATH", help="The answer's path in the JSON, such as data.0.text.")
    ] = None,
    header: Annotated[
        list[str] | None,
        typer.Option(help="As 'Authorization: Bearer ${KEY}'. Repeatable, and never stored."),
    ] = None,
    sample: SampleOption = USUAL_SAMPLE,
    judge: JudgeOption = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="For the questions' order and the sample.")] = 0,
    label: LabelOption = None,
    service: ServiceOption = None,
    output_format: FormatOption = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Find out how much load an app can take, and whether its replies stay good.

    Exits 1 if a budget is broken. Ctrl-C keeps what was measured.
    """
    from reportcard.cli.terminal import progress, warn
    from reportcard.cli.views.load import grade_and_finish
    from reportcard.cli.workspace import open_workspace, warn_if_unknown
    from reportcard.loadtests.job import AppOptions, Job, new_run
    from reportcard.loadtests.questions import BUILT_IN, production_questions, read_questions
    from reportcard.loadtests.running import LoadTest
    from reportcard.loadtests.schedule import MAX_RATES, Sweep, check_bounds, stages_of
    from reportcard.targets.preflight import preflight
    from reportcard.text.formatting import counted

    sweep = Sweep.up_to(rate, duration, from_rate) if shape == "sweep" else None
    stages = [] if sweep else stages_of(shape, rate, duration, from_rate)
    requests = sweep.most_requests() if sweep else sum(stage.requests for stage in stages)
    check_bounds(requests, max_requests, timeout)
    given = AppOptions(
        url=url, model=model, stream=stream, template=template, answer_path=answer_path, headers=header or []
    )
    target = given.app()
    store, settings = open_workspace(data, config)
    if judge:
        settings.judge.require_model()
    if questions == "production":
        asked = production_questions(store, settings)
    else:
        asked = read_questions(Path(questions), warn) if questions else BUILT_IN

    target = preflight(target)
    run = new_run(target, shape, stages, timeout, seed)
    warn_if_unknown(service, settings)
    run.label = label
    run.hold_to_budgets(settings, service)
    most, time = ("at most ", f"at up to {MAX_RATES} rates, each for at least") if sweep else ("", "over")
    warn(f"Sending {most}{counted(requests, 'request')} to {target.address}, {time} {duration:g} s.")
    job = Job(app=given.settled_as(target), run=run, questions=asked, arrivals=arrivals)
    with progress() as show:
        run = LoadTest(store, job, workers, show).send(sweep)
    grade_and_finish(store, settings, run, 0 if run.stopped else sample, judge, output_format)


@loads.command("list")
def list_(data: DataOption = None, config: ConfigOption = None) -> None:
    """List the stored load tests, newest first."""
    from reportcard.cli.terminal import one_line, out, say, table
    from reportcard.cli.workspace import open_workspace
    from reportcard.loadtests.presentation import rate
    from reportcard.loadtests.report import list_runs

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
    from reportcard.cli.views.load import print_report
    from reportcard.cli.workspace import open_workspace
    from reportcard.loadtests.report import find_run, load_report

    store, settings = open_workspace(data, config)
    print_report(load_report(store, find_run(store, run)), settings, output_format)


@loads.command()
def compare(base: str, candidate: str, data: DataOption = None, config: ConfigOption = None) -> None:
    """Put two load tests side by side, by their ids or labels."""
    from reportcard.cli.views.load import print_comparison
    from reportcard.cli.workspace import open_workspace
    from reportcard.loadtests.report import find_run, load_report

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
    from reportcard.cli.views.load import grade_and_finish
    from reportcard.cli.workspace import open_workspace
    from reportcard.loadtests.report import find_run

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
    service: ServiceOption = None,
    output_format: FormatOption = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Store, grade and report a load test that plain `locust` sent."""
    from reportcard.cli.terminal import warn
    from reportcard.cli.views.load import grade_and_finish
    from reportcard.cli.workspace import open_workspace, warn_if_unknown
    from reportcard.errors import InputError
    from reportcard.loadtests.recording import read_heading, record, save_run

    store, settings = open_workspace(data, config)
    if judge:
        settings.judge.require_model()
    run = read_heading(rows).run
    stored, bad_rows = record(store, rows, service)
    for row in bad_rows:
        warn(row)
    if not stored:
        raise InputError(f"{rows}: it holds no request.")
    warn_if_unknown(service, settings)
    run.label = label
    run.hold_to_budgets(settings, service)
    run.stopped = stored < sum(stage.requests for stage in run.stages)
    save_run(store, run)
    grade_and_finish(store, settings, run, sample, judge, output_format)


@loads.command()
def locustfile() -> None:
    """Print the path of the locustfile, for `locust -f`."""
    from importlib.resources import files

    print(files("reportcard.loadtests") / "locustfile.py")
