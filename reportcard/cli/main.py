"""Gathers the commands, and turns failures into messages and exit codes."""

import sys
import traceback
from typing import Annotated

import typer

from reportcard.discovery import discover
from reportcard.errors import ReportcardError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for commands in discover("reportcard.cli.commands", "app"):
    app.add_typer(commands)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"reportcard {version('reportcard')}")
        raise typer.Exit


@app.callback()
def reportcard(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Which replies of your LLM application were bad, in what way, and why.

    Start with `reportcard demo`.

    Exit codes: 0 done, 1 a gate or budget failed, 2 bad input, 3 could not finish.
    """


def main() -> None:
    try:
        app(prog_name="reportcard")
    except (ReportcardError, OSError) as error:
        from reportcard.cli.terminal import warn

        warn(error)
        sys.exit(getattr(error, "exit_code", ReportcardError.exit_code))
    except Exception:
        # Python's own exit code, 1, would read as a failed gate.
        traceback.print_exc()
        sys.exit(ReportcardError.exit_code)
