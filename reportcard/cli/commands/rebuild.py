"""`reportcard rebuild`"""

import typer

from reportcard.cli.options import DataOption

app = typer.Typer()


@app.command()
def rebuild(data: DataOption = None) -> None:
    """Build replies again from the stored spans, as after an upgrade that reads them better."""
    from reportcard.cli.terminal import progress, say
    from reportcard.server import maintenance
    from reportcard.store.database import Store

    with progress() as on_progress:
        traces, new_replies = maintenance.rebuild(Store(data), on_progress)
    say(f"Traces read again: {traces:,}. New replies: {new_replies:,}.")
    say("`reportcard score` grades those that are new or have changed.")
