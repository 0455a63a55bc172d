"""`reportcard agreement`"""

from typing import Annotated, Literal

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()


@app.command()
def agreement(
    margin: Annotated[
        float, typer.Option(min=0.1, max=50, help="Count the labels needed for ± this many points.")
    ] = 5,
    output_format: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """The error rate by people's reviews, and how far checks and signals agree with them."""
    from reportcard.cli.agreement_view import print_agreement
    from reportcard.cli.terminal import print_json, warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.reports.signals import signal_trend
    from reportcard.review.agreement import measure_agreement
    from reportcard.review.records import agreement_json
    from reportcard.scoring.signals import update_signals

    store, settings = open_workspace(data, config)
    update_signals(store, settings)
    report = measure_agreement(store, settings, margin / 100)
    if output_format == "json":
        print_json(agreement_json(report))
    else:
        print_agreement(report, signal_trend(store, step="week"))
    if not report.rounds:
        warn("\nStart with `reportcard review sample`.")
