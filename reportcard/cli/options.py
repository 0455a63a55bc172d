"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DataOption = Annotated[
    Path | None,
    typer.Option("--data", envvar="REPORTCARD_DATA", help="The data folder. Default: ./.reportcard"),
]
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", envvar="REPORTCARD_CONFIG", help="The settings. Default: ./reportcard.toml"),
]
