"""Commands that import and score replies."""

from pathlib import Path
from typing import Annotated

import typer

from reportcard.cli.options import ConfigOption, DataOption, EncodingOption, SinceOption, UntilOption

app = typer.Typer()

_IncludePrunedOption = Annotated[
    bool, typer.Option("--include-pruned", help="Also import replies from before the last `prune`.")
]


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, or folders of them.")],
    encoding: EncodingOption = "UTF-8",
    include_pruned: _IncludePrunedOption = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Load OTLP files, other tools' exports and reply logs (JSONL, JSON, CSV, xlsx, Parquet)."""
    from reportcard.cli.terminal import say, warn
    from reportcard.cli.views.importing import describe, import_with_progress
    from reportcard.cli.workspace import open_workspace

    store, settings = open_workspace(data, config)
    report = import_with_progress(store, settings, paths, encoding, include_pruned)
    say(describe(report))
    if report.new_replies:
        warn("Next: reportcard score")
    raise typer.Exit(2 if report.bad_rows else 0)


@app.command()
def score(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", help="Files or folders to import first.")
    ] = None,
    encoding: EncodingOption = "UTF-8",
    include_pruned: _IncludePrunedOption = False,
    checks: Annotated[str | None, typer.Option(help="Run only these checks, as a,b.")] = None,
    rules_only: Annotated[bool, typer.Option("--rules-only", help="Call no model and no judge.")] = False,
    sample: Annotated[
        float | None,
        typer.Option(
            metavar="SIZE",
            help="Run the models on a random sample of each hour: a share such as 0.1, or a count.",
        ),
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, max=256, help="Score in this many processes.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Score on the Dask cluster at this address.")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    report: Annotated[
        Path | None,
        typer.Option(help="Write an .html, .md or .json report, and exit 1 if a budget is broken."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Call no judge, and estimate what it would cost.")
    ] = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Import, score what is pending, and print the summary."""
    from contextlib import suppress
    from dataclasses import replace

    from reportcard.alerts.checking import check_alerts, require_valid_filters
    from reportcard.backends.local import ModelUnavailable
    from reportcard.checks.registry import enabled_checks
    from reportcard.cli.terminal import progress, say, warn
    from reportcard.cli.views.importing import import_with_progress
    from reportcard.cli.views.summary import finish_with_report, print_summary, require_report_path
    from reportcard.cli.workspace import open_workspace
    from reportcard.errors import InputError
    from reportcard.judge.model import JudgeFatalError
    from reportcard.pipeline.executors import chosen_workers
    from reportcard.pipeline.judge_estimate import estimate_judging
    from reportcard.pipeline.judging import JudgeRun, judge_pending
    from reportcard.pipeline.scoring import score_pending
    from reportcard.pipeline.signals import update_signals
    from reportcard.pipeline.topics import update_topics
    from reportcard.reports.changes import earlier_period
    from reportcard.reports.deployments import summarise_deployments, unmatched_services
    from reportcard.reports.filters import parse_selection
    from reportcard.reports.final_verdicts import scoring

    if sample is not None and (rules_only or checks or not 0 < sample < 1e9):
        raise InputError("--sample takes a share such as 0.1 or a number, and no --rules-only or --checks.")
    store, settings = open_workspace(data, config)
    names = None if checks is None else [name.strip() for name in checks.split(",")]
    enabled_checks(settings, names)
    require_valid_filters(settings)
    period = work = parse_selection(since, until)
    if report:
        require_report_path(report)

    def send_alerts() -> None:
        for trouble in check_alerts(store, settings, "score") if settings.alerts else ():
            warn(trouble)

    with scoring(store), chosen_workers(workers, scheduler) as chosen:
        bad_rows = (
            import_with_progress(store, settings, paths, encoding, include_pruned).bad_rows if paths else 0
        )
        if report:
            # The report compares with the period before, so both must be graded alike.
            parts = (one.within(period) for one in summarise_deployments(store, settings, period))
            starts = [earlier_period(store, one).since for one in (period, *parts)]
            work = replace(period, since=min(filter(None, starts), default=None))
        with progress() as show:
            score_pending(
                store,
                settings,
                work,
                checks=names,
                rules_only=rules_only,
                sample=sample,
                workers=chosen,
                on_progress=show,
            )
        update_signals(store, settings, use_models=not (rules_only or names or sample))
        if not (rules_only or names):
            # The summary says so if the models are missing.
            with progress() as show, suppress(ModelUnavailable):
                update_topics(store, settings, work, on_progress=show)
        judged = JudgeRun()
        if not (rules_only or dry_run):
            try:
                with progress() as show:
                    judged = judge_pending(
                        store, settings, work, checks=names, sample=sample, workers=chosen, on_progress=show
                    )
            except JudgeFatalError:
                send_alerts()  # The local checks have graded every reply.
                raise

    if dry_run:
        say(estimate_judging(store, settings, work, names))
    else:
        print_summary(store, settings, period)
    for sentence in unmatched_services(store, settings):
        warn(sentence)
    if judged:
        warn(judged)
    if not dry_run:
        send_alerts()
    if report:
        finish_with_report(store, settings, period, report)
    raise typer.Exit(3 if judged.at_cap else 2 if bad_rows else 0)


@app.command()
def checks(config: ConfigOption = None) -> None:
    """List the checks, and say which are off."""
    from reportcard.checks.registry import SUITE_CHECKS, all_checks, why_off
    from reportcard.cli.terminal import one_line, out, table
    from reportcard.config import load_settings

    settings = load_settings(config)
    rows = table("Check", "Family", "Decided by", "Asks")
    for check in all_checks(settings).values():
        off = why_off(check, settings)
        decider = "judge" if check.needs_judge else "rules, local model" if check.model else "rules"
        cells = (check.name, check.family, f"off: {off}" if off else decider, check.about)
        rows.add_row(*map(one_line, cells), style="dim" if off else "")
    for name, about in SUITE_CHECKS.items():
        rows.add_row(name, "safety", "suite runs only", about)
    out.print(rows)
