"""`reportcard run` and `reportcard runs`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from reportcard.cli.options import ConfigOption, DataOption, RevealOption

app = typer.Typer()


FormatOption = Annotated[Literal["table", "json"], typer.Option("--format", help="What to print.")]


@app.command()
def run(
    suites: Annotated[list[str], typer.Argument(metavar="SUITE...", help="Files, or ready-made suites.")],
    target: Annotated[str, typer.Option(help="A URL, a LiteLLM model, or a function as app.py:answer.")],
    label: Annotated[
        str | None,
        typer.Option("--label", "--version", help="The version under test. Default: what its traces say."),
    ] = None,
    repeat: Annotated[
        int, typer.Option(min=1, max=100, help="Ask each case this often, to find flaky ones.")
    ] = 1,
    concurrency: Annotated[int, typer.Option(min=1, max=256, help="Cases at a time.")] = 4,
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds to wait for one answer.")] = 60,
    listen: Annotated[
        int | None,
        typer.Option(
            metavar="PORT", min=1, max=65535, help="Receive the app's traces here, without `serve`."
        ),
    ] = None,
    model: Annotated[str | None, typer.Option(help="For a URL: the model to ask for.")] = None,
    template: Annotated[
        str | None, typer.Option(help="For a URL: the request's JSON, or a file of it.")
    ] = None,
    answer_path: Annotated[str | None, typer.Option(help="For a URL: where the answer is, as a.b.0.")] = None,
    header: Annotated[list[str] | None, typer.Option(help="For a URL: 'Name: ${VARIABLE}'.")] = None,
    stream: Annotated[bool, typer.Option(help="For a URL: ask for a streamed answer.")] = True,
    system: Annotated[Path | None, typer.Option(help="For a model: the file of its system prompt.")] = None,
    api_base: Annotated[str | None, typer.Option(metavar="URL", help="For a model: its server.")] = None,
    output_format: FormatOption = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Put a suite's questions to an app, grade the answers, and store the run."""
    from reportcard.cli.suite_runs import receiving, report_run
    from reportcard.cli.suite_view import warn_of_bad_rows
    from reportcard.cli.terminal import progress
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import ReportcardError
    from reportcard.suites.calling.asking import Pace
    from reportcard.suites.calling.choosing import target_named
    from reportcard.suites.reading import read_suite
    from reportcard.suites.running import run_suite
    from reportcard.suites.runs import grade_run

    suite = read_suite(*suites)
    warn_of_bad_rows(suite.bad_rows)
    store, settings = open_workspace(data, config)
    chosen = target_named(
        target,
        model=model,
        stream=stream,
        template=template,
        answer_path=answer_path,
        headers=header or (),
        system=system,
        api_base=api_base,
    )
    pace = Pace(repeat, concurrency, timeout)
    with receiving(store, listen) as wait_s, progress() as show:
        done = run_suite(store, suite, chosen, pace, label=label, trace_wait_s=wait_s, on_progress=show)
        results = grade_run(store, settings, done, show)
    report_run(done, results, settings, as_json=output_format == "json")
    if all(attempt.outcome == "errored" for result in results.values() for attempt in result.attempts):
        raise ReportcardError(f"No call to {chosen.name} brought an answer.")
    raise typer.Exit(2 if suite.bad_rows else 0)


@app.command()
def runs(
    name: Annotated[str | None, typer.Argument(help='A run\'s id or label, or "latest".')] = None,
    output_format: FormatOption = "table",
    reveal: RevealOption = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """List the runs of suites, newest first, or show one again."""
    from reportcard.cli.suite_runs import list_runs, report_run
    from reportcard.cli.terminal import progress
    from reportcard.cli.workspace import open_workspace
    from reportcard.suites.runs import find_run, grade_run

    store, settings = open_workspace(data, config)
    if name is None:
        list_runs(store, settings, as_json=output_format == "json")
        return
    found = find_run(store, name)
    with progress() as show:
        results = grade_run(store, settings, found, show)
    report_run(found, results, settings, as_json=output_format == "json", reveal=reveal)
