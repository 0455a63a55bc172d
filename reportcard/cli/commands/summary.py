"""`reportcard summary`"""

from typing import Annotated, Literal

import typer

from reportcard.cli.options import (
    ConfigOption,
    DataOption,
    ModelOption,
    RunOption,
    SinceOption,
    UntilOption,
    VersionOption,
)

app = typer.Typer()


@app.command()
def summary(
    format: Annotated[Literal["table", "json"], typer.Option(help="How to print it.")] = "table",
    by: Annotated[
        Literal["model", "version", "day", "hour"] | None, typer.Option(help="A row for each; days are UTC.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    model: ModelOption = None,
    version: VersionOption = None,
    run: RunOption = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Print the fail rates, latency, cost and errors of production replies."""
    from reportcard.cli.summary_view import print_groups, print_summary
    from reportcard.cli.terminal import print_json
    from reportcard.cli.workspace import open_workspace
    from reportcard.reports.filters import parse_period
    from reportcard.reports.records import summary_record
    from reportcard.reports.summary import summarise, summarise_by
    from reportcard.store.selection import Selection

    store, settings = open_workspace(data, config)
    start, end = parse_period(since, until)
    selection = Selection(
        origin=None if run else "production", run=run, since=start, until=end, model=model, version=version
    )
    groups = summarise_by(store, settings, by, selection) if by else {}
    if format == "json":
        record = summary_record(summarise(store, settings, selection), settings)
        if by:
            record["groups"] = [{by: group} | summary_record(own, settings) for group, own in groups.items()]
        print_json(record)
    elif by:
        print_groups(by, groups)
    else:
        print_summary(store, settings, selection)
