"""Commands that receive an app's traces."""

import logging
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()

_MARKS = {"ok": ("✓", "green"), "warning": ("?", "yellow"), "problem": ("✗", "bold red")}


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="For OTLP/HTTP. 0 takes any free port.")] = 4318,
    grpc_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="For OTLP/gRPC. Default: 4317")
    ] = None,
    ui_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="For the dashboard. Default: 8501")
    ] = None,
    host: Annotated[
        str,
        typer.Option(
            help="An address other than loopback needs REPORTCARD_TOKEN and REPORTCARD_DASHBOARD_PASSWORD."
        ),
    ] = "127.0.0.1",
    no_ui: Annotated[bool, typer.Option("--no-ui", help="Start no dashboard.")] = False,
    no_score: Annotated[
        bool, typer.Option("--no-score", help="Store replies, and leave them unscored.")
    ] = False,
    no_grpc: Annotated[bool, typer.Option("--no-grpc", help="Listen for HTTP only.")] = False,
    inbox_mb: Annotated[
        int, typer.Option(min=1, help="Ask apps to wait (503) while this much is waiting to be stored.")
    ] = 512,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Receive spans, score replies as they arrive, and serve the dashboard."""
    from reportcard.server import serve as server
    from reportcard.store.database import Store

    logging.basicConfig(format="%(message)s")
    logging.getLogger("reportcard").setLevel(logging.INFO)
    options = server.ServeOptions(
        host=host,
        port=port,
        grpc_port=grpc_port,
        dashboard_port=ui_port,
        grpc=not no_grpc,
        dashboard=not no_ui,
        score=not no_score,
        inbox_bytes=inbox_mb * 2**20,
    )
    server.serve(Store(data), config, options)


@app.command()
def doctor(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The receiver's HTTP port.")] = 4318,
    host: Annotated[str, typer.Option(help="The receiver's address.")] = "127.0.0.1",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Find out why an app's spans give no cards."""
    from reportcard.cli.terminal import say
    from reportcard.server.doctor import diagnose
    from reportcard.sockets import address
    from reportcard.store.database import Store

    for note in diagnose(Store(data), config, f"http://{address(host, port)}"):
        mark, style = _MARKS[note.level]
        say(f"{mark} {note.finding}", style)
        if note.advice:
            say(f"  {note.advice}")
