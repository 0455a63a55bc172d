"""Commands for reviews by people."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption, FormatOption, SinceOption, UntilOption

app = typer.Typer()
review = typer.Typer(no_args_is_help=True, help="Have people review a sample of production replies.")
app.add_typer(review, name="review")


@review.command()
def sample(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the reviewers' sheet, as .xlsx or .csv.")
    ] = None,
    random: Annotated[
        int | None, typer.Option(min=1, max=100_000, help="The size of the random sample. Default: 50")
    ] = None,
    flagged: Annotated[
        int | None, typer.Option(min=0, max=100_000, help="The size of the flagged sample. Default: 25")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32, help="The random seed. Default: 0")] = None,
    number: Annotated[
        int | None, typer.Option("--round", min=1, help="Enlarge this round, or write its sheet again.")
    ] = None,
    output_format: FormatOption = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Draw a random and a flagged sample from the replies that no earlier round covers."""
    from reportcard.cli.terminal import print_json, say, warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.pipeline.scoring import count_pending
    from reportcard.reports.filters import parse_selection
    from reportcard.review.sampling import USUAL_FLAGGED, draw
    from reportcard.review.sheet import require_sheet_path, write_sheet
    from reportcard.text.formatting import counted

    store, settings = open_workspace(data, config)
    period = parse_selection(since, until)
    if output:
        require_sheet_path(output)
    drawn = draw(store, settings, period, random=random, flagged=flagged, seed=seed, number=number)
    if output:
        write_sheet(store, settings, drawn, output)
    if output_format == "json":
        print_json(drawn._asdict())
    else:
        say(
            f"Round {drawn.number}: {len(drawn.random):,} random and {len(drawn.flagged):,} flagged, of"
            f" {counted(drawn.replies, 'reply')} from {drawn.first:%Y-%m-%d}"
            f" to {drawn.last:%Y-%m-%d} (seed {drawn.seed})."
        )
    again = f"reportcard review sample --round {drawn.number}"
    wanted = USUAL_FLAGGED if flagged is None else flagged
    if len(drawn.flagged) < wanted and count_pending(store, settings, period)["rules"]:
        warn(
            f"Unscored replies cannot be flagged. Run `reportcard score`, then `{again} --flagged {wanted}`."
        )
    if output:
        warn(f"When {output} is filled in, run `reportcard review import {output} --reviewer NAME`.")
    else:
        warn(f"Review them in `reportcard dashboard`, or write a sheet with `{again} -o week.xlsx`.")


@review.command("import")
def import_(
    sheets: Annotated[list[Path], typer.Argument(metavar="SHEET...", help="Sheets that came back.")],
    reviewer: Annotated[str | None, typer.Option(help="Who filled in the rows that name nobody.")] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Store the answers from reviewers' sheets."""
    from reportcard.cli.terminal import say, warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.review.sheet import import_sheet
    from reportcard.text.formatting import counted

    store, settings = open_workspace(data, config)
    faults = 0
    for path in sheets:
        returned = import_sheet(store, settings, path, reviewer)
        for bad_row in returned.bad_rows:
            warn(bad_row)
        faults += len(returned.bad_rows)
        reviews, labels = counted(len(returned.reviews), "review"), counted(len(returned.labels), "label")
        say(f"{path}: stored {reviews} and {labels}.")
    raise typer.Exit(2 if faults else 0)


@review.command()
def feedback(
    path: Annotated[Path, typer.Argument(help="A table with the columns reply, signal, correct, note, by.")],
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Store thumbs and agents' flags from a file."""
    from reportcard.cli.terminal import say, warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.review.feedback import import_feedback
    from reportcard.text.formatting import counted

    store, _ = open_workspace(data, config)
    stored, bad_rows = import_feedback(store, path)
    for bad_row in bad_rows:
        warn(bad_row)
    say(f"{path}: stored {counted(stored, 'row')} of feedback.")
    raise typer.Exit(2 if bad_rows else 0)


@review.command()
def errors(
    output_format: FormatOption = "table", data: DataOption = None, config: ConfigOption = None
) -> None:
    """List the errors that reviewers have confirmed, most urgent first."""
    from reportcard.cli.terminal import one_line, out, print_json, table, warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.review.confirmed_errors import confirmed_errors

    found = confirmed_errors(*open_workspace(data, config))
    if output_format == "json":
        print_json(
            [
                {
                    "key": error.key,
                    "priority": error.priority,
                    "covered": error.covered,
                    "case": error.as_case(),
                }
                for error in found
            ]
        )
    elif found:
        grid = table("Reply", "Priority", "In the suite", "Question", "Answer", "What is correct")
        grid.columns[0].no_wrap = True
        for error in found:
            texts = (text[:300] for text in (error.question, error.answer, error.reference or "–"))
            grid.add_row(*map(one_line, (error.key, error.priority, error.coverage, *texts)))
        out.print(grid)
        warn("\nPersonal data is replaced. `reportcard review to-suite SUITE` makes test cases of them.")
    else:
        warn("No reviewer has confirmed an error yet.")


@review.command("to-suite")
def to_suite(
    suite: Annotated[Path, typer.Argument(help="The suite to add to, or to create: YAML, CSV or xlsx.")],
    replies: Annotated[
        list[str] | None,
        typer.Argument(metavar="[REPLY]...", help="By id or key. Default: every confirmed error."),
    ] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Make test cases of confirmed errors, in the customer's words with personal data replaced."""
    from reportcard.cli.terminal import say, warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.review.confirmed_errors import confirmed_errors
    from reportcard.suites.writing import append_cases
    from reportcard.text.formatting import counted

    errors = confirmed_errors(*open_workspace(data, config), replies or None)
    if not errors:
        warn("No reviewer has confirmed an error yet. To confirm one yourself, name its reply.")
        return
    for error in errors:
        if not error.question:
            warn(f"{error.key}: left out, since its question was not recorded.")
    cases = [error.as_case() for error in errors if error.question]
    added = append_cases(suite, cases)
    say(f"{suite}: added {counted(len(added), 'case')}; {len(cases) - len(added):,} already there.")
    if bare := [case["id"] for case in cases if case["id"] in added and "reference" not in case]:
        warn(
            f"Nobody said what is correct for these, so give them a reference in {suite}: {', '.join(bare)}."
        )


@app.command()
def agreement(
    margin: Annotated[
        float, typer.Option(min=0.1, max=50, help="Count the labels needed for ± this many points.")
    ] = 5,
    output_format: FormatOption = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Show the error rate that reviewers found, and how well the checks agree with them."""
    from reportcard.cli.terminal import print_json, warn
    from reportcard.cli.views.agreement import print_agreement
    from reportcard.cli.workspace import open_workspace
    from reportcard.pipeline.signals import update_signals
    from reportcard.reports.signals import signal_trend
    from reportcard.review.agreement import measure_agreement
    from reportcard.review.presentation import agreement_json
    from reportcard.store.database import DiskFullError

    store, settings = open_workspace(data, config)
    with suppress(DiskFullError):  # The signals that are stored will do.
        update_signals(store, settings)
    report = measure_agreement(store, settings, margin / 100)
    if output_format == "json":
        print_json(agreement_json(report))
    else:
        print_agreement(report, signal_trend(store, step="week"))
    if not report.rounds:
        warn("\nStart with `reportcard review sample`.")
