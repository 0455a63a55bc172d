"""`reportcard dashboard`"""

from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()


@app.command()
def dashboard(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs REPORTCARD_DASHBOARD_PASSWORD.")
    ] = "127.0.0.1",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Browse report cards and trends in the browser."""
    from reportcard.cli.terminal import warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.dashboard.launch import dashboard_url, run_until_interrupted, start_dashboard

    store, _ = open_workspace(data, config)
    with start_dashboard(store.folder, config, host, port) as process:
        warn(f"The dashboard is at {dashboard_url(host, port)}. Ctrl-C stops it.")
        run_until_interrupted(process)
