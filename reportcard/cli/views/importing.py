"""What `import` and `score` show while they load files."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from reportcard.cli.terminal import progress, warn
from reportcard.config import Settings
from reportcard.errors import BadRow
from reportcard.pipeline.erasure_filter import Why
from reportcard.pipeline.importing import ImportReport, import_paths
from reportcard.store.database import Store
from reportcard.text.formatting import counted

_SHOWN_A_FILE = 100
_SKIPPED: dict[Why, str] = {
    "forgotten": "Skipped {} of users or sessions that were erased.",
    "pruned": "Skipped {} older than what `prune` keeps. --include-pruned imports them.",
}


def import_with_progress(
    store: Store, settings: Settings, paths: Iterable[Path], encoding: str, include_pruned: bool
) -> ImportReport:
    """Import, and report each bad row on standard error."""
    bad_rows: Counter[str] = Counter()

    def on_bad_row(bad_row: BadRow) -> None:
        bad_rows[bad_row.file] += 1
        if bad_rows[bad_row.file] <= _SHOWN_A_FILE:
            warn(bad_row)

    with progress() as on_progress:
        report = import_paths(
            store,
            paths,
            on_bad_row,
            on_progress,
            encoding=encoding,
            tag_columns=settings.tags.attributes,
            include_pruned=include_pruned,
        )
    for file, count in bad_rows.items():
        if count > _SHOWN_A_FILE:
            warn(f"{file}: and {counted(count - _SHOWN_A_FILE, 'more bad row')}.")
    for note in report.notes:
        warn(note)
    for why, sentence in _SKIPPED.items():
        skipped = {"reply": report.erased_replies[why], "span": report.erased_spans[why]}
        if counts := [counted(count, noun) for noun, count in skipped.items() if count]:
            warn(sentence.format(" and ".join(counts)))
    if report.tools and report.new_spans and not report.new_replies:
        warn("The new spans gave no new reply. A reply needs a model call, or a trace's input and output.")
    for path in report.skipped:
        warn(f"{path}: skipped, since it has no questions or answers.")
    if report.bad_rows and (report.new_replies or report.known_replies or report.spans):
        warn("The rest was imported. Fix these problems and import again: nothing is added twice.")
    return report


def describe(report: ImportReport) -> str:
    line = f"Imported {counted(report.new_replies, 'reply')} from {counted(report.files, 'file')}"
    if report.tools:
        line += f", exported by {', '.join(sorted(report.tools))}"
    if report.spans:
        line += f" ({counted(report.spans, 'span')}, {report.new_spans:,} of them new)"
    if report.known_replies:
        line += f"; {report.known_replies:,} already stored"
    return f"{line}."
