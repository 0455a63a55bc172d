"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DataOption = Annotated[
    Path | None,
    typer.Option("--data", envvar="REPORTCARD_DATA", help="The data folder. Default: ./.reportcard"),
]
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", envvar="REPORTCARD_CONFIG", help="The settings. Default: ./reportcard.toml"),
]
Format = Literal["table", "json"]
FormatOption = Annotated[Format, typer.Option("--format", help="What to print.")]
EncodingOption = Annotated[
    str, typer.Option(help="The encoding of CSV and JSON files, such as windows-1252 or utf-16.")
]
SinceOption = Annotated[
    str | None,
    typer.Option(help="From this time on: an age such as 24h or 7d, or an ISO date or time (UTC)."),
]
UntilOption = Annotated[str | None, typer.Option(help="Before this time.")]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUE",
        help="Only replies with this service, environment, language, model, version, session, user, source,"
        " topic or tag.NAME. Repeat it for several.",
    ),
]
ModelOption = Annotated[str | None, typer.Option(help="Only this model's replies.")]
VersionOption = Annotated[str | None, typer.Option(help="Only this app version's replies.")]
RunOption = Annotated[str | None, typer.Option(help="Only this load test's or suite run's replies.")]
RevealOption = Annotated[bool, typer.Option("--reveal", help="Show personal data instead of masking it.")]
ServiceOption = Annotated[
    str | None,
    typer.Option(help="The service under test, for its own settings. Default: what its traces say."),
]
