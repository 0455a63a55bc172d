"""`reportcard backup` and `reportcard restore`"""

from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.options import DataOption

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write. In a folder, it is named by the time.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    data: DataOption = None,
) -> None:
    """Copy everything acknowledged so far to one file. Safe while `serve` runs."""
    from datetime import UTC, datetime

    from reportcard.cli.terminal import say
    from reportcard.errors import InputError
    from reportcard.server import maintenance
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
    from reportcard.cli.terminal import say
    from reportcard.server import maintenance
    from reportcard.store.database import Store

    store = Store(data)
    held = maintenance.restore(store, file, replace=force)
    say(f"Restored to {store.folder}. Replies: {sum(held.replies.values()):,}. Spans: {held.spans:,}.")
