"""`reportcard criteria`"""

from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()
criteria = typer.Typer(no_args_is_help=True, help="Write criteria in plain language, and try them out.")
app.add_typer(criteria, name="criteria")


@criteria.command()
def init(path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("criteria.toml")) -> None:
    """Write a starter file of criteria for a support desk."""
    from reportcard.cli.terminal import say
    from reportcard.errors import InputError
    from reportcard.judging.examples import STARTER_CRITERIA

    try:
        with path.open("xb") as file:
            file.write(STARTER_CRITERIA.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from error
    say(f"Wrote {path}. Edit it, then see its verdicts with `reportcard criteria try {path}`.")
    say(f'To grade every reply by it, add criteria = "{path.as_posix()}" under [judge] in reportcard.toml.')


@criteria.command("try")
def try_out(
    path: Annotated[Path | None, typer.Argument(help="A criteria file. Default: [judge] criteria.")] = None,
    only: Annotated[str | None, typer.Option(help="Only these criteria, as a,b.")] = None,
    last: Annotated[int, typer.Option(min=1, max=200, help="How many of the newest replies.")] = 5,
    reply: Annotated[
        list[str] | None, typer.Option(help="This reply instead, by id. Can be repeated.")
    ] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Show the judge's verdicts and reasons on a few stored replies, and store none of them."""
    from reportcard.cli.judge_view import print_trial
    from reportcard.cli.terminal import warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import ReportcardError
    from reportcard.reports.cards import masked
    from reportcard.reports.trial import try_criteria

    store, settings = open_workspace(data, config)
    names = only and [name.strip() for name in only.split(",")]
    trial = try_criteria(store, settings, path, only=names or (), ids=reply or (), last=last)
    for card in trial.cards:
        print_trial(masked(card, settings))
    warn(f"Spent: {trial.tab}.")
    if trial.cap:
        raise ReportcardError(trial.cap)
