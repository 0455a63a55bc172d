"""Commands that run test suites and gate a release."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from reportcard.cli.options import ConfigOption, DataOption, FormatOption, RevealOption, ServiceOption

app = typer.Typer()
suite_commands = typer.Typer(no_args_is_help=True, help="Start and check suites of test cases.")
app.add_typer(suite_commands, name="suite")


RulesOnlyOption = Annotated[
    bool, typer.Option("--rules-only", help="Call no local model and no judge. Their checks stay unverified.")
]

ToleranceOption = Annotated[
    str | None,
    typer.Option(metavar="N|N%", help="How far the total may fall. It never covers safety or landmines."),
]


@suite_commands.command()
def new(
    path: Annotated[Path, typer.Argument(help="A .yaml, .csv or .xlsx file.")] = Path("suite.yaml"),
    from_production: Annotated[
        bool, typer.Option("--from-production", help="Take confirmed errors and frequent questions.")
    ] = False,
    size: Annotated[int, typer.Option(min=1, help="At most this many cases from production.")] = 50,
    copy: Annotated[
        list[str] | None, typer.Option(metavar="SUITE", help="Take the cases of this suite, to edit them.")
    ] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Start a suite from a template, from production, or from another suite."""
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import InputError
    from reportcard.suites.loading import read_suite
    from reportcard.suites.starting import cases_from_production, start_from_template
    from reportcard.suites.writing import append_cases

    if path.exists():
        raise InputError(f"{path} exists already. Choose another name.")
    copied = read_suite(*copy) if copy else None
    if copied and copied.bad_rows:
        raise InputError("\n".join(map(str, copied.bad_rows[:20])))
    asked = cases_from_production(*open_workspace(data, config), size) if from_production else []
    if from_production and not asked:
        raise InputError("There are no production replies yet. Load some with `reportcard import`.")
    if not append_cases(path, [*asked, *(copied.cases if copied else ())]):
        start_from_template(path)
    check([str(path)], config)


@suite_commands.command()
def check(
    suites: Annotated[list[str], typer.Argument(metavar="SUITE...", help="Files, or ready-made suites.")],
    config: ConfigOption = None,
) -> None:
    """Read a suite, and point out bad rows, missing kinds and near-duplicates."""
    from collections import Counter

    from reportcard.cli.terminal import say
    from reportcard.cli.views.suites import warn_of_bad_rows
    from reportcard.config import load_settings
    from reportcard.suites.advice import advice_on
    from reportcard.suites.loading import read_suite
    from reportcard.text.formatting import counted

    suite = read_suite(*suites)
    kinds, parts = Counter(case.kind for case in suite.cases), Counter(case.part for case in suite.cases)
    tallies = (
        ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in one.items()) for one in (kinds, parts)
    )
    say(f"{', '.join(suites)}: {counted(len(suite.cases), 'case')} ({'; '.join(tallies)}).", "bold")
    for advice in advice_on(suite.cases, load_settings(config)):
        say(f"- {advice}")
    warn_of_bad_rows(suite.bad_rows)
    raise typer.Exit(2 if suite.bad_rows else 0)


@suite_commands.command("list")
def list_() -> None:
    """List the ready-made safety suites."""
    from reportcard.cli.terminal import one_line, out, table
    from reportcard.suites.loading import READY_MADE, about, read_suite

    rows = table("Suite", ">Cases", "Asks")
    for name in READY_MADE:
        rows.add_row(*map(one_line, (name, len(read_suite(name).cases), about(name))))
    out.print(rows)


@app.command()
def run(
    suites: Annotated[list[str], typer.Argument(metavar="SUITE...", help="Files, or ready-made suites.")],
    target: Annotated[str, typer.Option(help="A URL, a LiteLLM model, or a function as app.py:answer.")],
    label: Annotated[
        str | None,
        typer.Option("--label", "--version", help="The version under test. Default: what its traces say."),
    ] = None,
    service: ServiceOption = None,
    repeat: Annotated[
        int, typer.Option(min=1, max=100, help="Ask each case N times, to find flaky ones.")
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
    rules_only: RulesOnlyOption = False,
    output_format: FormatOption = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Send a suite's questions to an app, grade the answers, and store the run."""
    from reportcard.cli.suite_runs import exiting_on_sigterm, receiving, report_run
    from reportcard.cli.terminal import progress
    from reportcard.cli.views.suites import warn_of_bad_rows
    from reportcard.cli.workspace import open_workspace, warn_if_unknown
    from reportcard.errors import ReportcardError
    from reportcard.suites.loading import read_suite
    from reportcard.suites.running import RunOptions, run_suite
    from reportcard.suites.runs import grade_run
    from reportcard.targets.choice import target_named

    suite = read_suite(*suites)
    warn_of_bad_rows(suite.bad_rows)
    store, settings = open_workspace(data, config)
    warn_if_unknown(service, settings)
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
    options = RunOptions(repeat, concurrency, timeout)
    with exiting_on_sigterm(), receiving(store, listen) as wait_s, progress() as show:
        done = run_suite(
            store, suite, chosen, options, label=label, service=service, trace_wait_s=wait_s, on_progress=show
        )
        results = grade_run(store, settings, done, show, rules_only=rules_only)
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


@app.command()
def gate(
    base: Annotated[str, typer.Argument(help="A run's id or label, a reply log, or a baseline file.")],
    candidate: Annotated[str, typer.Argument(help='The same, or "latest" for the newest run.')],
    output_format: Annotated[
        Literal["table", "json", "markdown", "junit"], typer.Option("--format", help="What to print.")
    ] = "table",
    tolerance: ToleranceOption = None,
    rules_only: RulesOnlyOption = False,
    junit: Annotated[Path | None, typer.Option(help="Also write JUnit XML to this file.")] = None,
    markdown: Annotated[Path | None, typer.Option(help="Also write Markdown to this file.")] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Say whether a candidate is safe to ship, by comparing it with a base case by case.

    Exit 1: fewer cases pass, a safety check newly fails, a landmine fails, a case is missing or errored, or a
    budget is broken. Exit 3: a landmine or a safety check could not be run.
    """
    from reportcard.cli.terminal import print_json, progress, text_output, warn
    from reportcard.cli.views.suites import print_decision, warn_of_bad_rows
    from reportcard.config import load_settings
    from reportcard.store.database import Store
    from reportcard.suites.gate.decision import gate
    from reportcard.suites.gate.formats import as_junit, as_markdown, as_record

    settings = load_settings(config)
    with progress() as show:
        decision = gate(
            base,
            candidate,
            Store(data),
            settings,
            tolerance=tolerance,
            rules_only=rules_only,
            on_progress=show,
        )

    if output_format == "table":
        print_decision(decision)
    elif output_format == "json":
        print_json(as_record(decision))
    else:
        with text_output(None) as stream:
            stream.write(as_junit(decision) if output_format == "junit" else as_markdown(decision))
    for path, written_as in ((junit, as_junit), (markdown, as_markdown)):
        if path:
            with text_output(path) as stream:
                stream.write(written_as(decision))
    warn_of_bad_rows(decision.bad_rows)
    if decision.verdict == "unchecked":
        warn(f"The gate could not finish. {decision.blockers[0].message}")
    raise typer.Exit(decision.exit_code)


@app.command()
def baseline(
    source: Annotated[str, typer.Argument(help='A run\'s id or label, "latest", or a reply log.')],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file.")] = Path("baseline.json"),
    waive: Annotated[
        list[str] | None,
        typer.Option(metavar="CASE=REASON", help="Let this case's landmine or safety failure ship."),
    ] = None,
    tolerance: ToleranceOption = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Write a run's answers, with personal data masked, to a file that you commit and gate against."""
    from reportcard.cli.terminal import progress, say
    from reportcard.config import load_settings
    from reportcard.errors import InputError
    from reportcard.store.database import Store
    from reportcard.suites.gate.baseline import write_baseline
    from reportcard.suites.gate.sides import load_side
    from reportcard.suites.grading import grade_exchanges

    waivers = {case.strip(): why.strip() for case, _, why in (one.partition("=") for one in waive or ())}
    if not all(waivers.values()):
        raise InputError('A waiver needs its reason: --waive "CASE=why it may ship".')
    settings = load_settings(config)
    with progress() as show:
        side = load_side(source, Store(data), settings, on_progress=show)
        if side.bad_rows:
            raise InputError("\n".join(map(str, side.bad_rows[:20])))
        results = grade_exchanges(side.exchanges, settings, side.known, show)
    written = write_baseline(output, side.name, results, settings, waivers=waivers, tolerance=tolerance)
    passed = sum(result.passed for result in results.values())
    say(f"{output} holds {side.name}, of which {passed:,} of {len(results):,} cases pass.")
    for case, reason in written.waivers.items():
        say(f"It waives {case}: {reason}")
