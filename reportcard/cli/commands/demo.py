"""`reportcard demo`"""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def demo(
    no_ui: Annotated[bool, typer.Option("--no-ui", help="Stop after the summary.")] = False,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="For the dashboard. Default: 8501")
    ] = None,
    data: Annotated[
        Path, typer.Option(envvar="REPORTCARD_DATA", help="The data folder. It must hold no real replies.")
    ] = Path(".reportcard-demo"),
) -> None:
    """Run a sample app through the receiver, grade its replies, and open the dashboard."""
    from reportcard.cli import demo as steps
    from reportcard.cli.summary_view import print_summary
    from reportcard.cli.terminal import progress
    from reportcard.config import load_settings
    from reportcard.scoring.pending import score_pending
    from reportcard.scoring.signals import update_signals
    from reportcard.store.database import Store

    store = Store(data)
    steps.refuse_real_data(store)
    config = steps.copy_settings(store)
    settings = load_settings(config)
    steps.play_conversations(store)
    with progress() as on_progress:
        score_pending(store, settings, on_progress=on_progress)
    update_signals(store, settings)
    print_summary(store, settings)
    steps.print_next_steps(store, config)
    if not no_ui:
        steps.open_dashboard(store, config, port)
