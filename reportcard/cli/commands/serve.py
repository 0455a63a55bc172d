"""`reportcard serve`"""

import logging
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()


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
        typer.Option(help="Off loopback, REPORTCARD_TOKEN and REPORTCARD_DASHBOARD_PASSWORD must be set."),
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
    how = server.Serving(
        host=host,
        port=port,
        grpc_port=grpc_port,
        dashboard_port=ui_port,
        grpc=not no_grpc,
        dashboard=not no_ui,
        score=not no_score,
        inbox_bytes=inbox_mb * 2**20,
    )
    server.serve(Store(data), config, how)
