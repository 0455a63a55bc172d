"""`reportcard judge`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from reportcard.cli.options import ConfigOption, DataOption

app = typer.Typer()
judge = typer.Typer(no_args_is_help=True, help="Find out whether to believe your judge.")
app.add_typer(judge, name="judge")


@judge.command()
def check(
    log: Annotated[
        Path | None, typer.Argument(help="A reply log with `labels`. Default: a small one that ships.")
    ] = None,
    runs: Annotated[int, typer.Option(min=1, max=20, help="How often to ask about each reply.")] = 3,
    output_format: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Measure the judge's agreement with labels, its spread, and its preference for longer answers."""
    from reportcard.cli.judge_view import audit_json, print_audit
    from reportcard.cli.terminal import print_json, progress, warn
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import BadRow
    from reportcard.ingest.reply_logs import read_reply_log
    from reportcard.judging.audit import audit_judge
    from reportcard.judging.examples import LABELLED_LOG
    from reportcard.model import Reply
    from reportcard.store.figures import known_values

    store, settings = open_workspace(data, config)
    settings.judge.require_model()
    rows = list(read_reply_log(log or LABELLED_LOG))
    bad_rows = [row for row in rows if isinstance(row, BadRow)]
    for row in bad_rows:
        warn(row)
    with store.turn() as db:
        app_models = known_values(db, "model")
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
        warn(
            "The log that ships is small, easy and model-labelled. Label replies of your own, and pass them."
        )
    raise typer.Exit(2 if bad_rows else 0)
