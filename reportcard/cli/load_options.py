"""Options that `load` and `loads` share."""

from typing import Annotated, Literal

import typer

USUAL_SAMPLE = 30

FormatOption = Annotated[Literal["table", "json"], typer.Option("--format")]
LabelOption = Annotated[str | None, typer.Option(help="A name for the run, to compare it by.")]
SampleOption = Annotated[
    int, typer.Option(min=0, help="How many answers of each stage the local models grade; 0 for rules only.")
]
JudgeOption = Annotated[bool, typer.Option("--judge", help="Have the judge grade the sample too.")]
