"""The end of a nightly run: write the report, say what is wrong, and set the exit code."""

from pathlib import Path

import typer

from reportcard.cli.terminal import say, warn
from reportcard.config import Settings
from reportcard.errors import InputError, ReportcardError
from reportcard.reports.period import period_report
from reportcard.reports.period_files import write_report
from reportcard.store.database import Store
from reportcard.store.selection import Selection

_SUFFIXES = (".html", ".md", ".json")


def require_report_path(path: Path) -> None:
    """Fail before hours of scoring, not after them."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: a report's name must end in {', '.join(_SUFFIXES)}.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}.")


def finish_with_report(store: Store, settings: Settings, period: Selection, path: Path) -> None:
    report = period_report(store, settings, period)
    write_report(report, settings, path)
    for change in report.worse:
        say(f"Worse beyond noise: {change.name}, from {change.before} to {change.after}.", "red")
    warn(f"Wrote {path}.")
    if report.broken:
        raise typer.Exit(1)
    if report.unchecked:
        raise ReportcardError("\n".join(f"The {result}." for result in report.unchecked))
