"""`reportcard suite`"""

from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer(name="suite", help="Start and check suites of test cases.", no_args_is_help=True)


@app.command()
def new(
    path: Annotated[Path, typer.Argument(help="A .yaml, .csv or .xlsx file.")] = Path("suite.yaml"),
    from_production: Annotated[
        bool, typer.Option("--from-production", help="Take confirmed errors and frequent questions.")
    ] = False,
    size: Annotated[int, typer.Option(min=1, help="At most this many cases from production.")] = 50,
    copy: Annotated[
        list[str] | None, typer.Option(metavar="SUITE", help="Take the cases of this suite, to edit them.")
    ] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Start a suite from a template, from production, or from another suite."""
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import InputError
    from reportcard.suites.reading import read_suite
    from reportcard.suites.starting import cases_from_production, start_from_template
    from reportcard.suites.writing import append_cases

    if path.exists():
        raise InputError(f"{path} exists already. Choose another name.")
    copied = read_suite(*copy) if copy else None
    if copied and copied.bad_rows:
        raise InputError("\n".join(map(str, copied.bad_rows[:20])))
    asked = cases_from_production(*open_workspace(data, config), size) if from_production else []
    if from_production and not asked:
        raise InputError("There are no production replies yet. Load some with `reportcard import`.")
    if not append_cases(path, [*asked, *(copied.cases if copied else ())]):
        start_from_template(path)
    check([str(path)], config)


@app.command()
def check(
    suites: Annotated[list[str], typer.Argument(metavar="SUITE...", help="Files, or ready-made suites.")],
    config: ConfigOption = None,
) -> None:
    """Read a suite, and point out bad rows, missing kinds and near-duplicates."""
    from collections import Counter

    from reportcard.cli.suite_view import warn_of_bad_rows
    from reportcard.cli.terminal import say
    from reportcard.config import load_settings
    from reportcard.suites.advice import advice_on
    from reportcard.suites.reading import read_suite
    from reportcard.text.figures import counted

    suite = read_suite(*suites)
    kinds, parts = Counter(case.kind for case in suite.cases), Counter(case.part for case in suite.cases)
    tallies = (
        ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in one.items()) for one in (kinds, parts)
    )
    say(f"{', '.join(suites)}: {counted(len(suite.cases), 'case')} ({'; '.join(tallies)}).", "bold")
    for advice in advice_on(suite.cases, load_settings(config)):
        say(f"- {advice}")
    warn_of_bad_rows(suite.bad_rows)
    raise typer.Exit(2 if suite.bad_rows else 0)


@app.command("list")
def list_() -> None:
    """List the ready-made safety suites."""
    from reportcard.cli.terminal import one_line, out, table
    from reportcard.suites.reading import READY_MADE, about, read_suite

    rows = table("Suite", ">Cases", "Asks")
    for name in READY_MADE:
        rows.add_row(*map(one_line, (name, len(read_suite(name).cases), about(name))))
    out.print(rows)
