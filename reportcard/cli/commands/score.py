"""`reportcard score`"""

from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption, SinceOption, UntilOption

app = typer.Typer()


@app.command()
def score(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Files or folders to import first.")
    ] = None,
    checks: Annotated[str | None, typer.Option(help="Run only these checks, as a,b.")] = None,
    rules_only: Annotated[bool, typer.Option("--rules-only", help="Call no model and no judge.")] = False,
    workers: Annotated[int | None, typer.Option(min=1, max=256, help="Score in this many processes.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Score on the Dask cluster at this address.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    report: Annotated[
        Path | None,
        typer.Option(help="Write an .html, .md or .json report, and exit 1 if a budget is broken."),
    ] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Import, score what is pending, and print the summary."""
    from reportcard.checks.registry import enabled_checks
    from reportcard.cli.importing import import_with_progress
    from reportcard.cli.summary_view import print_summary
    from reportcard.cli.terminal import progress
    from reportcard.cli.workspace import open_workspace
    from reportcard.reports.filters import parse_period
    from reportcard.scoring.pending import score_pending
    from reportcard.store.selection import Selection

    store, settings = open_workspace(data, config)
    names = None if checks is None else [name.strip() for name in checks.split(",") if name.strip()]
    enabled_checks(settings, names)
    start, end = parse_period(since, until)
    selection = Selection(since=start, until=end)
    bad_rows = import_with_progress(store, paths).bad_rows if paths else 0
    with progress() as on_progress:
        score_pending(
            store, settings, selection, checks=names, rules_only=rules_only, on_progress=on_progress
        )
    print_summary(store, settings, selection)
    raise typer.Exit(2 if bad_rows else 0)
