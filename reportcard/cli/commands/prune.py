"""`reportcard prune`"""

from typing import Annotated

import typer

from reportcard.cli.options import DataOption

app = typer.Typer()


@app.command()
def prune(
    older_than: Annotated[
        str, typer.Option("--older-than", "--before", help="An age such as 30d, or an ISO date (UTC).")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and delete nothing.")] = False,
    data: DataOption = None,
) -> None:
    """Delete old replies with their spans, findings and labels, and shrink the file."""
    from reportcard.cli.terminal import say
    from reportcard.reports.filters import parse_moment
    from reportcard.server import maintenance
    from reportcard.store.database import Store

    before = parse_moment(older_than)
    doomed = maintenance.prune(Store(data), before, dry_run=dry_run)
    say(f"{'Would delete' if dry_run else 'Deleted'} {doomed} from before {before:%Y-%m-%d %H:%M %Z}.")
