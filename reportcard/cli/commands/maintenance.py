"""Commands that maintain the data folder."""

from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write. In a folder, it is named by the time.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    data: DataOption = None,
) -> None:
    """Copy everything acknowledged so far to one file. Safe while `serve` runs."""
    from datetime import UTC, datetime

    from reportcard import maintenance
    from reportcard.cli.terminal import say
    from reportcard.errors import InputError
    from reportcard.store.database import Store

    if file.is_dir():
        file /= f"reportcard-{datetime.now(UTC):%Y%m%d-%H%M%S}.duckdb"
    if file.exists() and not force:
        raise InputError(f"{file} exists. Choose another name, or add --force to replace it.")
    maintenance.back_up(Store(data), file)
    say(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). Its texts are not masked.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")],
    force: Annotated[bool, typer.Option("--force", help="Replace what the data folder holds.")] = False,
    data: DataOption = None,
) -> None:
    """Check a backup, and make it the data folder's database."""
    from reportcard import maintenance
    from reportcard.cli.terminal import say
    from reportcard.store.database import Store

    store = Store(data)
    held = maintenance.restore(store, file, replace=force)
    say(f"Restored to {store.folder}. Replies: {sum(held.replies.values()):,}. Spans: {held.spans:,}.")


@app.command()
def prune(
    older_than: Annotated[
        str, typer.Option("--older-than", "--before", help="An age such as 30d, or an ISO date (UTC).")
    ],
    runs: Annotated[bool, typer.Option("--runs", help="Delete old suite runs and load tests too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and delete nothing.")] = False,
    data: DataOption = None,
) -> None:
    """Delete old production replies with their spans and findings, and shrink the file."""
    from reportcard import maintenance
    from reportcard.cli.terminal import say
    from reportcard.reports.filters import parse_moment
    from reportcard.store.database import Store

    before = parse_moment(older_than)
    deletion = maintenance.prune(Store(data), before, with_runs=runs, dry_run=dry_run)
    say(f"{'Would delete' if dry_run else 'Deleted'} {deletion} from before {before:%Y-%m-%d %H:%M %Z}.")


@app.command()
def forget(
    user: Annotated[
        str | None, typer.Option(metavar="ID", help="This user, with all their sessions.")
    ] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="This session.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and erase nothing.")] = False,
    data: DataOption = None,
) -> None:
    """Erase a user or a session from every file in the data folder."""
    from reportcard import maintenance
    from reportcard.cli.terminal import say, warn
    from reportcard.errors import InputError
    from reportcard.store.database import Store
    from reportcard.store.erasure import Subject

    name = user or session
    if not name or (user and session):
        raise InputError("Give either --user ID or --session ID.")
    subject: Subject = "user" if user else "session"
    done = maintenance.forget(Store(data), subject, name, dry_run=dry_run)

    verb = "Would erase" if dry_run else "Erased"
    if done.deletion:
        say(f'{verb} {done.deletion} of the {subject} "{name}".')
    else:
        say(f'No reply or trace belongs to the {subject} "{name}". Ids must match exactly.')
    if done.from_set_aside:
        say(f"{verb} their lines in set-aside/ too, and the damaged ones, which could be theirs.")
    if done.mentions:
        places = ", ".join(f"{rows:,} in {table}" for table, rows in done.mentions.items())
        warn(f'Rows that belong to others still hold the text "{name}": {places}.')


@app.command()
def rebuild(data: DataOption = None, config: ConfigOption = None) -> None:
    """Build the replies again from the stored spans, for example after an upgrade."""
    from reportcard import maintenance
    from reportcard.cli.terminal import progress, say
    from reportcard.config import load_settings
    from reportcard.store.database import Store
    from reportcard.store.tag_attributes import remember_tag_attributes

    store = Store(data)
    remember_tag_attributes(store, load_settings(config))
    with progress() as on_progress:
        traces, new_replies = maintenance.rebuild(store, on_progress)
    say(f"Traces read again: {traces:,}. New replies: {new_replies:,}.")
    say("`reportcard score` grades those that are new or have changed.")
