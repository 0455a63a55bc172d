"""`reportcard import`"""

from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, or folders of them.")],
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Load OTLP files and reply logs (JSONL, JSON, CSV, xlsx, Parquet)."""
    from reportcard.cli.importing import describe, import_with_progress
    from reportcard.cli.terminal import say, warn
    from reportcard.cli.workspace import open_workspace

    store, _ = open_workspace(data, config)
    report = import_with_progress(store, paths)
    say(describe(report))
    if report.new_replies:
        warn("Next: reportcard score")
    raise typer.Exit(2 if report.bad_rows else 0)
