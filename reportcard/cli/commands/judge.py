"""Commands that set up and measure a judge."""

from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption, FormatOption

app = typer.Typer()
criteria = typer.Typer(no_args_is_help=True, help="Write criteria in plain language, and try them out.")
app.add_typer(criteria, name="criteria")

judge = typer.Typer(no_args_is_help=True, help="Find out whether to believe your judge.")
app.add_typer(judge, name="judge")


@criteria.command()
def init(path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("criteria.toml")) -> None:
    """Write a starter file of criteria for a support desk."""
    from reportcard.cli.terminal import say
    from reportcard.errors import InputError
    from reportcard.judge.examples import STARTER_CRITERIA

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
    from reportcard.cli.terminal import warn
    from reportcard.cli.views.judge import print_preview
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import ReportcardError
    from reportcard.reports.cards import masked
    from reportcard.reports.criteria_preview import try_criteria

    store, settings = open_workspace(data, config)
    names = only and [name.strip() for name in only.split(",")]
    preview = try_criteria(store, settings, path, only=names or (), ids=reply or (), last=last)
    for card in preview.cards:
        print_preview(masked(card, settings))
    warn(f"Spent: {preview.judge_usage}.")
    if preview.cap:
        raise ReportcardError(preview.cap)


@judge.command()
def check(
    log: Annotated[
        Path | None, typer.Argument(help="A reply log with `labels`. Default: a small built-in one.")
    ] = None,
    runs: Annotated[int, typer.Option(min=1, max=20, help="How often to ask about each reply.")] = 3,
    output_format: FormatOption = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Measure the judge's agreement with labels, its spread, and its preference for longer answers."""
    from reportcard.cli.terminal import print_json, progress, warn
    from reportcard.cli.views.judge import audit_json, print_audit
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import BadRow
    from reportcard.ingest.reply_logs import read_reply_log
    from reportcard.judge.audit import audit_judge
    from reportcard.judge.examples import LABELLED_LOG
    from reportcard.model import Reply
    from reportcard.store.dimensions import known_values

    store, settings = open_workspace(data, config)
    settings.judge.require_model()
    rows = list(read_reply_log(log or LABELLED_LOG))
    bad_rows = [row for row in rows if isinstance(row, BadRow)]
    for row in bad_rows:
        warn(row)
    with store.transaction() as db:
        app_models = known_values(db, "model")["model"]
    with progress() as on_progress:
        audit = audit_judge(
            [row for row in rows if isinstance(row, Reply)],
            settings,
            runs=runs,
            app_models=app_models,
            folder=store.folder,
            on_progress=on_progress,
        )
    if output_format == "json":
        print_json(audit_json(audit))
    else:
        print_audit(audit)
    if not log:
        warn("The built-in log is small, easy and model-labelled. Label replies of your own, and pass them.")
    raise typer.Exit(2 if bad_rows else 0)
