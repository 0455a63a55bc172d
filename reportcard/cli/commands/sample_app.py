"""`reportcard sample-app`"""

from typing import Annotated

import typer

app = typer.Typer()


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
            warn(f"Its spans go to {otlp_endpoint}." if otlp_endpoint else "Its spans go nowhere.")
            warn(f"Its prices, budgets and facts: --config {SETTINGS}")
            while True:
                sleep(60)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from error
