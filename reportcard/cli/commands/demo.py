"""Commands for trying reportcard on the sample app."""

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
    from contextlib import suppress

    from reportcard.backends.local import ModelUnavailable
    from reportcard.cli import demo as steps
    from reportcard.cli.terminal import progress
    from reportcard.cli.views.summary import print_summary
    from reportcard.config import load_settings
    from reportcard.pipeline.scoring import score_pending
    from reportcard.pipeline.signals import update_signals
    from reportcard.pipeline.topics import update_topics
    from reportcard.store.database import Store

    store = Store(data)
    steps.refuse_real_data(store)
    config = steps.copy_settings(store)
    settings = load_settings(config)
    steps.play_conversations(store)
    steps.play_two_weeks(store)
    with progress() as on_progress:
        score_pending(store, settings, on_progress=on_progress)
        with suppress(ModelUnavailable):
            update_topics(store, settings, on_progress=on_progress)
    update_signals(store, settings, use_models=True)
    print_summary(store, settings)
    steps.print_next_steps(store, config)
    if not no_ui:
        steps.open_dashboard(store, config, port)


@app.command("sample-app")
def sample_app(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    version: Annotated[int, typer.Option(min=1, max=2, help="2 fixes several answers, and breaks one.")] = 1,
    capacity: Annotated[
        float,
        typer.Option(min=0.1, help="Requests a second. Past it, the app queues and then skips retrieval."),
    ] = 40,
    otlp_endpoint: Annotated[
        str, typer.Option(metavar="URL", help='Where its spans go; "" for nowhere.')
    ] = "http://127.0.0.1:4318",
    model: Annotated[str | None, typer.Option(help="A LiteLLM model, in place of the scripted one.")] = None,
    api_base: Annotated[str | None, typer.Option(metavar="URL", help="That model's server.")] = None,
) -> None:
    """Run a small shop assistant to try reportcard on, behind an OpenAI-style endpoint."""
    import signal
    from contextlib import suppress
    from time import sleep

    from reportcard.cli.terminal import say, warn
    from reportcard.errors import InputError
    from reportcard.sample_app import SETTINGS, running

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    shop = running(
        version=version,
        capacity=capacity,
        otlp_endpoint=otlp_endpoint,
        model=model,
        api_base=api_base,
        port=port,
    )
    try:
        with shop as url, suppress(KeyboardInterrupt):
            say(url)
            warn(f"Shop assistant v{version}, {capacity:g} requests a second. Stop it with Ctrl-C.")
            warn(f"Its model is {model}." if model else "Its model is scripted; --model takes a real one.")
            warn(f"Its spans go to {otlp_endpoint}." if otlp_endpoint else "It sends no spans.")
            warn(f"Its prices, budgets and facts: --config {SETTINGS}")
            while True:
                sleep(60)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from error
