"""`reportcard forget`"""

from typing import Annotated

import typer

from reportcard.cli.options import DataOption

app = typer.Typer()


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
    from reportcard.cli.terminal import say, warn
    from reportcard.errors import InputError
    from reportcard.server import maintenance
    from reportcard.store.database import Store
    from reportcard.store.erasure import Subject

    name = user or session
    if not name or (user and session):
        raise InputError("Give either --user ID or --session ID.")
    subject: Subject = "user" if user else "session"
    done = maintenance.forget(Store(data), subject, name, dry_run=dry_run)

    verb = "Would erase" if dry_run else "Erased"
    if done.doomed.keys or done.doomed.trace_ids:
        say(f'{verb} {done.doomed} of the {subject} "{name}".')
    else:
        say(f'No reply or trace belongs to the {subject} "{name}". Ids must match exactly.')
    if done.set_aside_files:
        say(f"{verb} set-aside/ too: what could not be read cannot be searched.")
    if done.mentions:
        places = ", ".join(f"{rows:,} in {table}" for table, rows in done.mentions.items())
        warn(f'Rows that belong to others still hold the text "{name}": {places}.')
