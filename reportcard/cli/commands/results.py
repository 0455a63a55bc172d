"""Commands that show and export results."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from reportcard.cli.options import (
    ConfigOption,
    DataOption,
    FormatOption,
    ModelOption,
    RevealOption,
    RunOption,
    SinceOption,
    UntilOption,
    VersionOption,
    WhereOption,
)

app = typer.Typer()

_TABLE_ROWS = 50


@app.command()
def summary(
    format: FormatOption = "table",
    by: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="A row for each value of a --where key, or each day or hour (UTC)."),
    ] = None,
    where: WhereOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    model: ModelOption = None,
    version: VersionOption = None,
    run: RunOption = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The first N of a ranking. Default: 50 in a table, else 1,000.")
    ] = None,
    reveal: RevealOption = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Print the fail rates, latency, cost and errors of production replies."""
    from reportcard.cli.terminal import print_json, progress, say, warn
    from reportcard.cli.views.groups import print_gaps, print_groups
    from reportcard.cli.views.summary import print_summary
    from reportcard.cli.workspace import open_workspace
    from reportcard.pipeline.topics import update_topics
    from reportcard.reports.deployments import pooling_note, unmatched_services
    from reportcard.reports.filters import parse_selection
    from reportcard.reports.groups import MOST_GROUPS, group_replies
    from reportcard.reports.records import selection_record
    from reportcard.reports.topics import retrieval_gaps
    from reportcard.store.database import DiskFullError

    store, settings = open_workspace(data, config)
    selection = parse_selection(since, until, where, run, model=model, version=version)
    limit = limit or (_TABLE_ROWS if format == "table" else MOST_GROUPS)
    if by == "topic":
        with progress() as on_progress, suppress(DiskFullError):
            update_topics(store, settings, selection, on_progress=on_progress)
    for sentence in unmatched_services(store, settings):
        warn(sentence)
    if format == "json":
        print_json(selection_record(store, settings, selection, by, limit=limit, reveal=reveal))
    elif by:
        print_groups(by, group_replies(store, settings, by, selection, limit=limit, reveal=reveal))
        if note := pooling_note(store, selection, by):
            say(f"\n{note}")
        if by == "topic":
            print_gaps(retrieval_gaps(store, settings, selection))
    else:
        print_summary(store, settings, selection)


@app.command()
def cards(
    format: Annotated[
        Literal["table", "jsonl", "csv", "parquet"],
        typer.Option(help="table and csv mask personal data. jsonl and parquet are not masked."),
    ] = "table",
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")] = None,
    family: Annotated[
        Literal["quality", "safety", "operational"] | None,
        typer.Option(help="Filter by this family's verdict."),
    ] = None,
    check: Annotated[str | None, typer.Option(help="Filter by this check's status.")] = None,
    status: Annotated[
        Literal["pass", "fail", "unverified", "not_applicable", "error"] | None,
        typer.Option(help="With --family or --check, the default is fail."),
    ] = None,
    search: Annotated[str | None, typer.Option(help="Words in the question, answer or id, or a key.")] = None,
    signal: Annotated[str | None, typer.Option(help="Only replies that raised this signal.")] = None,
    gaps: Annotated[
        bool, typer.Option("--gaps", help="Only questions that retrieval found nothing about.")
    ] = False,
    where: WhereOption = None,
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
    from reportcard.cli.terminal import binary_output, text_output, warn
    from reportcard.cli.views.cards import print_cards
    from reportcard.cli.views.summary import NO_REPLIES
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import InputError
    from reportcard.reports import exports
    from reportcard.reports.cards import masked, select_cards
    from reportcard.reports.filters import parse_selection, verdict_filter
    from reportcard.reports.records import card_row
    from reportcard.reports.signals import known_signal
    from reportcard.store.selection import Selection, count_replies
    from reportcard.tables import write_csv

    if output and format == "table":
        raise InputError("--output needs --format jsonl, csv or parquet.")
    store, settings = open_workspace(data, config)
    selection = replace(
        parse_selection(since, until, where, run, model=model, version=version),
        origin=origin,
        search=search,
        signal=known_signal(signal),
        gaps_only=gaps,
        verdict=verdict_filter(settings, family, check, status),
    )
    limit = limit or (_TABLE_ROWS if format == "table" else None)
    raw = select_cards(store, settings, selection, "newest" if limit else "oldest", limit)
    shown = raw if reveal else (masked(card, settings) for card in raw)
    if format == "csv":
        with text_output(output, private=reveal) as text:
            write_csv(text, map(card_row, shown))
    elif format != "table":
        write = exports.write_cards_jsonl if format == "jsonl" else exports.write_cards_parquet
        with binary_output(output, private=True, for_terminal=format == "jsonl") as stream:
            write(raw, stream)
    elif listed := list(shown):
        print_cards(listed)
        with store.transaction() as db:
            total = count_replies(db, selection)
        part = f"The newest {len(listed):,} of {total:,}. " if len(listed) < total else ""
        warn(f"\n{part}`reportcard show REPLY` opens one.")
    else:
        warn(f"{store.folder}: {NO_REPLIES}" if selection == Selection(origin=None) else "No replies match.")


@app.command()
def show(
    reply: Annotated[str, typer.Argument(metavar="ID", help="A reply's id, key or trace id.")],
    every_check: Annotated[
        bool, typer.Option("--all", help="Also say why each check that did not apply had nothing to check.")
    ] = False,
    reveal: RevealOption = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Show one report card, with its evidence."""
    from reportcard.cli.views.cards import print_card, print_matches
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import InputError
    from reportcard.reports.cards import find_cards, masked

    store, settings = open_workspace(data, config)
    cards = [card if reveal else masked(card, settings) for card in find_cards(store, settings, reply)]
    if not cards:
        raise InputError(f'{store.folder} holds no reply "{reply}". `reportcard cards` lists them.')
    if len(cards) == 1:
        print_card(cards[0], every_check=every_check)
    else:
        print_matches(reply, cards)


@app.command()
def dashboard(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs REPORTCARD_DASHBOARD_PASSWORD.")
    ] = "127.0.0.1",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Browse report cards and trends in the browser."""
    from reportcard.cli.terminal import warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.dashboard.launch import run_dashboard

    store, _ = open_workspace(data, config)
    run_dashboard(store, config, host, port, warn)


@app.command()
def export(
    parquet: Annotated[Path | None, typer.Option(help="Write a row for each finding to this file.")] = None,
    otlp: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="Send evaluation events here, with any $OTEL_EXPORTER_OTLP_HEADERS."
        ),
    ] = None,
    where: WhereOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    reveal: RevealOption = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Export production findings to Parquet or to your OpenTelemetry backend."""
    from reportcard.cli.terminal import binary_output, say
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import InputError
    from reportcard.model import Card
    from reportcard.reports.cards import masked, select_cards
    from reportcard.reports.evaluation_events import send_evaluation_events
    from reportcard.reports.exports import write_findings_parquet
    from reportcard.reports.filters import parse_selection
    from reportcard.text.formatting import counted

    if not parquet and not otlp:
        raise InputError("Say where the findings go: --parquet FILE, --otlp URL, or both.")
    store, settings = open_workspace(data, config)
    selection = parse_selection(since, until, where)

    def cards() -> Iterator[Card]:
        for card in select_cards(store, settings, selection):
            yield card if reveal else masked(card, settings)

    if parquet:
        with binary_output(parquet, private=reveal) as stream:
            written = write_findings_parquet(cards(), stream)
        say(f"Wrote {counted(written, 'finding')} to {parquet}.")
    if otlp:
        say(f"Sent {counted(send_evaluation_events(cards(), otlp), 'evaluation event')}.")
