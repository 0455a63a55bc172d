"""Loads files into the store: saved OTLP, other tools' exports and reply logs, in batches of bounded size."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from reportcard.digest import digest
from reportcard.errors import BadRow
from reportcard.ingest.exports import bedrock, openai_batch
from reportcard.ingest.exports.export import export_in, read_export
from reportcard.ingest.otlp_files import is_otlp_file, read_otlp_file
from reportcard.ingest.reply_logs import ReplyLog
from reportcard.ingest.reply_logs.versions import LogVersion, is_same_log
from reportcard.model import LogRecord, Reply, Span
from reportcard.pipeline.drain import store_spans
from reportcard.pipeline.erasure_filter import Why, why_erased
from reportcard.progress import OnProgress, no_progress
from reportcard.replies.earlier_rows import EarlierRows
from reportcard.store.copying import finish_rewrite
from reportcard.store.database import Store
from reportcard.store.replies import add_replies
from reportcard.store.reply_logs import earlier_logs, load_earlier_rows, save_log, save_recognised
from reportcard.tables import OtherTable, is_table, require_encoding

_BATCH_RECORDS = 5_000
_BATCH_SIZE = 32_000_000


@dataclass
class ImportReport:
    files: int = 0
    new_replies: int = 0
    known_replies: int = 0
    """Rows of reply logs that were in the store already."""
    spans: int = 0
    new_spans: int = 0
    bad_rows: int = 0
    erased_replies: Counter[Why] = field(default_factory=Counter)
    erased_spans: Counter[Why] = field(default_factory=Counter)
    """What was left out, since it had been forgotten or pruned."""
    tools: set[str] = field(default_factory=set)
    """The tools whose exports were among the files."""
    notes: list[str] = field(default_factory=list)
    """What had to be assumed, such as a unit."""
    skipped: list[Path] = field(default_factory=list)
    """Tables in a folder that are about something else, such as the table of facts."""


def import_paths(
    store: Store,
    paths: Iterable[Path],
    on_bad_row: Callable[[BadRow], None] = lambda bad_row: None,
    on_progress: OnProgress = no_progress,
    *,
    encoding: str = "UTF-8",
    tag_columns: Sequence[str] = (),
    include_pruned: bool = False,
) -> ImportReport:
    """Whatever can be read is stored. `on_progress` gets a total of 0, since a file's length is not known."""
    require_encoding(encoding)
    run = _Import(store, on_bad_row, on_progress, encoding, tag_columns, include_pruned)
    for path in paths:
        if path.is_dir():
            run.folder(path)
        else:
            run.file(path)
    return run.finish()


@dataclass
class _Import:
    store: Store
    on_bad_row: Callable[[BadRow], None]
    on_progress: OnProgress
    encoding: str
    tag_columns: Sequence[str]
    include_pruned: bool

    def __post_init__(self) -> None:
        self.report = ImportReport()
        self._replies: list[Reply] = []
        self._reply_characters = 0
        self._spans: list[Span] = []
        self._logs: list[LogRecord] = []
        self._span_bytes = 0
        self._batch_files: list[Path] = []

    def folder(self, folder: Path) -> None:
        before = self.report.files
        for path in self._files_in(folder):
            if is_table(path) or is_otlp_file(path):
                self.file(path, was_named=False)
        if self.report.files == before:
            self._refuse(BadRow(str(folder), "", "the folder holds no reply logs, exports or OTLP files."))

    def file(self, path: Path, was_named: bool = True) -> None:
        if path.exists() and not path.is_file():
            self._refuse(BadRow(str(path), "", "a pipe cannot be imported. Save it as a file first."))
        elif is_otlp_file(path):
            self._otlp(path)
        elif export := export_in(path, self.encoding):
            self.report.files += 1
            self.report.tools.add(export.tool)
            if export is openai_batch.EXPORT:
                self._batch_files.append(path)  # Its other half may be a later file.
            else:
                self._exported(read_export(export, path, self.encoding))
        else:
            self._reply_log(path, was_named)

    def finish(self) -> ImportReport:
        self._exported(openai_batch.read_batches(self._batch_files, self.encoding))
        self._save_spans()
        self._save_replies()
        finish_rewrite(self.store)
        return self.report

    def _otlp(self, path: Path) -> None:
        self.report.files += 1
        for batch in read_otlp_file(path):
            if isinstance(batch, BadRow):
                self._refuse(batch)
            else:
                self._add_spans(batch.spans, batch.logs, path.stat().st_size)

    def _exported(self, spans: Iterable[Span | BadRow]) -> None:
        for span in spans:
            if isinstance(span, BadRow):
                self._refuse(span)
            else:
                texts = (value for value in span.attributes.values() if isinstance(value, str))
                self._add_spans([span], [], sum(map(len, texts)))

    def _add_spans(self, spans: list[Span], logs: list[LogRecord], size: int) -> None:
        """Small files share a batch, since a transaction costs more than reading one."""
        self._spans += spans
        self._logs += logs
        self._span_bytes += size
        if len(self._spans) + len(self._logs) >= _BATCH_RECORDS or self._span_bytes > _BATCH_SIZE:
            self._save_spans()

    def _save_spans(self) -> None:
        if not (self._spans or self._logs):
            return
        new = store_spans(self.store, self._spans, self._logs, include_pruned=self.include_pruned)
        self.report.erased_spans += new.skipped
        self.report.spans += len(self._spans)
        self.report.new_spans += new.spans
        self.report.new_replies += new.replies
        self._spans, self._logs, self._span_bytes = [], [], 0
        self.on_progress("Spans read", self.report.spans, 0)

    def _reply_log(self, path: Path, was_named: bool) -> None:
        log = ReplyLog(
            path, self.encoding, self.tag_columns, self._earlier.key_for if self._earlier else None
        )
        for reply in log.replies(self._name_of):
            if isinstance(reply, OtherTable) and not was_named:
                self.report.skipped.append(path)
                return
            if isinstance(reply, BadRow):
                self._refuse(reply)
                continue
            self._replies.append(reply)
            self._reply_characters += len(reply.model_dump_json())
            if len(self._replies) == _BATCH_RECORDS or self._reply_characters > _BATCH_SIZE:
                self._save_replies()
        self.report.files += 1
        self.report.notes += log.notes

    @cached_property
    def _earlier(self) -> EarlierRows:
        with self.store.transaction() as db:
            return load_earlier_rows(db)

    def _name_of(self, version: LogVersion) -> str:
        """The name of the earlier log that this one continues, or else a new one."""
        with self.store.transaction() as db:
            earlier = earlier_logs(db, version.file, version.opening)
            new = digest(version.file, version.rows.hex()) if earlier else version.file
            name, rows = next((log for log in earlier if is_same_log(log[1], version.rows)), (new, b""))
            if len(version.rows) >= len(rows):
                save_log(db, name, *version)
        return name

    def _save_replies(self) -> None:
        if not self._replies:
            return
        with self.store.transaction() as db:
            erased = why_erased(db, self._replies, include_pruned=self.include_pruned)
            wanted = [reply for reply in self._replies if reply.key not in erased]
            new = add_replies(db, wanted)
            save_recognised(db, self._earlier.recognised)
        self._earlier.recognised.clear()
        self.report.erased_replies.update(erased.values())
        self.report.new_replies += new
        self.report.known_replies += len(wanted) - new
        self._replies, self._reply_characters = [], 0
        self.on_progress("Replies read", self.report.new_replies + self.report.known_replies, 0)

    def _files_in(self, folder: Path) -> Iterator[Path]:
        """All but hidden files, Excel's lock files and the data folder. Links to folders are not followed."""
        try:
            paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
        except OSError as error:
            self._refuse(BadRow(str(folder), "", f"cannot be read: {error.strerror}."))
            return
        for path in paths:
            if path.is_file() and not bedrock.is_large_body(path):
                yield path
            elif path.is_dir() and not path.is_symlink() and path.resolve() != self.store.folder:
                yield from self._files_in(path)

    def _refuse(self, bad_row: BadRow) -> None:
        self.report.bad_rows += 1
        self.on_bad_row(bad_row)
