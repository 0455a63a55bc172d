"""`reportcard gate` and `reportcard baseline`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()

ToleranceOption = Annotated[
    str | None,
    typer.Option(metavar="N|N%", help="How far the total may fall. It never covers safety or landmines."),
]


@app.command()
def gate(
    base: Annotated[str, typer.Argument(help="A run's id or label, a reply log, or a baseline file.")],
    candidate: Annotated[str, typer.Argument(help='The same, or "latest" for the newest run.')],
    output_format: Annotated[
        Literal["table", "json", "markdown", "junit"], typer.Option("--format", help="What to print.")
    ] = "table",
    tolerance: ToleranceOption = None,
    junit: Annotated[Path | None, typer.Option(help="Also write JUnit XML to this file.")] = None,
    markdown: Annotated[Path | None, typer.Option(help="Also write Markdown to this file.")] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Say whether a candidate is safe to ship, by comparing it with a base case by case.

    Exit 1: fewer cases pass, a safety check newly fails, a landmine fails, a case is missing or errored, or a
    budget is broken. Exit 3: a landmine or a safety check could not be run.
    """
    from reportcard.cli.output import text_output
    from reportcard.cli.suite_view import print_decision, warn_of_bad_rows
    from reportcard.cli.terminal import print_json, progress, warn
    from reportcard.config import load_settings
    from reportcard.store.database import Store
    from reportcard.suites.gate.decision import gate
    from reportcard.suites.gate.files import as_junit, as_markdown, as_record

    settings = load_settings(config)
    with progress() as show:
        decision = gate(base, candidate, Store(data), settings, tolerance=tolerance, on_progress=show)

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
        warn(f"The gate could not finish. {decision.objections[0].message}")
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
    from reportcard.suites.marking import mark

    waivers = {case.strip(): why.strip() for case, _, why in (one.partition("=") for one in waive or ())}
    if not all(waivers.values()):
        raise InputError('A waiver needs its reason: --waive "CASE=why it may ship".')
    settings = load_settings(config)
    with progress() as show:
        side = load_side(source, Store(data), settings, on_progress=show)
        if side.bad_rows:
            raise InputError("\n".join(map(str, side.bad_rows[:20])))
        results = mark(side.exchanges, settings, side.known, show)
    written = write_baseline(output, side.name, results, settings, waivers=waivers, tolerance=tolerance)
    passed = sum(result.passed for result in results.values())
    say(f"{output} holds {side.name}, of which {passed:,} of {len(results):,} cases pass.")
    for case, reason in written.waivers.items():
        say(f"It waives {case}: {reason}")
