"""`reportcard export`"""

from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption, RevealOption, SinceOption, UntilOption

app = typer.Typer()


@app.command()
def export(
    parquet: Annotated[Path | None, typer.Option(help="Write a row for each finding to this file.")] = None,
    otlp: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Send evaluation events here, with any $OTEL_EXPORTER_OTLP_HEADERS."
        ),
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    reveal: RevealOption = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Export production findings to Parquet or to your OpenTelemetry backend."""
    from collections.abc import Iterator

    from reportcard.cli.output import binary_output
    from reportcard.cli.terminal import say
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import InputError
    from reportcard.model import Card
    from reportcard.reports.cards import masked, select_cards
    from reportcard.reports.evaluation_events import send_evaluation_events
    from reportcard.reports.exports import write_findings_parquet
    from reportcard.reports.filters import parse_period
    from reportcard.store.selection import Selection
    from reportcard.text.figures import counted

    if not parquet and not otlp:
        raise InputError("Say where the findings go: --parquet FILE, --otlp URL, or both.")
    store, settings = open_workspace(data, config)
    start, end = parse_period(since, until)

    def cards() -> Iterator[Card]:
        for card in select_cards(store, settings, Selection(since=start, until=end)):
            yield card if reveal else masked(card, settings)

    if parquet:
        with binary_output(parquet) as stream:
            say(f"Wrote {counted(write_findings_parquet(cards(), stream), 'finding')} to {parquet}.")
    if otlp:
        say(f"Sent {counted(send_evaluation_events(cards(), otlp), 'evaluation event')}.")
