"""`reportcard cards`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from reportcard.cli.options import (
    ConfigOption,
    DataOption,
    ModelOption,
    RevealOption,
    RunOption,
    SinceOption,
    UntilOption,
    VersionOption,
)

app = typer.Typer()

_TABLE_ROWS = 50


@app.command()
def cards(
    format: Annotated[
        Literal["table", "jsonl", "csv", "parquet"],
        typer.Option(
            help="table and csv mask personal data; jsonl and parquet are raw, as offsets refer to them."
        ),
    ] = "table",
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")] = None,
    family: Annotated[
        Literal["quality", "safety", "operational"] | None,
        typer.Option(help="The family that has the status."),
    ] = None,
    check: Annotated[str | None, typer.Option(help="The check that has the status.")] = None,
    status: Annotated[
        Literal["pass", "fail", "unverified", "not_applicable", "error"] | None,
        typer.Option(help="With --family or --check, the default is fail."),
    ] = None,
    search: Annotated[str | None, typer.Option(help="Text in the question, answer or id.")] = None,
    signal: Annotated[str | None, typer.Option(help="Only replies that raised this signal.")] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    model: ModelOption = None,
    version: VersionOption = None,
    origin: Annotated[
        Literal["production", "load", "suite"] | None, typer.Option(help="Only this traffic.")
    ] = None,
    run: RunOption = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The newest N. Default: 50 in a table, else all.")
    ] = None,
    reveal: RevealOption = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """List or export report cards."""
    from reportcard.cli.card_view import print_cards
    from reportcard.cli.output import binary_output, text_output
    from reportcard.cli.summary_view import NO_REPLIES
    from reportcard.cli.terminal import warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import InputError
    from reportcard.reports import exports
    from reportcard.reports.cards import masked, select_cards
    from reportcard.reports.filters import parse_period, verdict_filter
    from reportcard.reports.records import card_row
    from reportcard.reports.signals import known_signal
    from reportcard.store.selection import Selection, count_replies
    from reportcard.tables import write_csv

    if output and format == "table":
        raise InputError("--output needs --format jsonl, csv or parquet.")
    store, settings = open_workspace(data, config)
    start, end = parse_period(since, until)
    selection = Selection(
        origin=origin,
        run=run,
        since=start,
        until=end,
        model=model,
        version=version,
        search=search,
        signal=known_signal(signal),
        verdict=verdict_filter(settings, family, check, status),
    )
    limit = limit or (_TABLE_ROWS if format == "table" else None)
    raw = select_cards(store, settings, selection, "newest" if limit else "oldest", limit)
    shown = raw if reveal else (masked(card, settings) for card in raw)
    if format == "csv":
        with text_output(output) as text:
            write_csv(text, map(card_row, shown))
    elif format != "table":
        write = exports.write_cards_jsonl if format == "jsonl" else exports.write_cards_parquet
        with binary_output(output, for_terminal=format == "jsonl") as stream:
            write(raw, stream)
    elif listed := list(shown):
        print_cards(listed)
        with store.turn() as db:
            total = count_replies(db, selection)
        warn(f"\nThe newest {len(listed):,} of {total:,}. `reportcard show REPLY` opens one.")
    else:
        warn(f"{store.folder}: {NO_REPLIES}" if selection == Selection(origin=None) else "No replies match.")
