"""Gathers the commands, and turns failures into messages and exit codes."""

import sys

import typer

from reportcard.discovery import discover
from reportcard.errors import ReportcardError

app = typer.Typer(
    help="Which replies of your LLM application were bad, in what way, and why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in discover("reportcard.cli.commands", "app"):
    app.add_typer(commands)


def main() -> None:
    try:
        app()
    except ReportcardError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
