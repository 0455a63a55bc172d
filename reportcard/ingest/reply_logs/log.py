"""Reads a log's replies, and gives each its id and its key."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportcard.config.loading import describe_faults
from reportcard.digest import digest
from reportcard.errors import BadRow, InputError
from reportcard.ingest.reply_logs.columns import COLUMNS, sign_of_spans, unwrapped
from reportcard.ingest.reply_logs.fields import MissingTextError, reply_in
from reportcard.ingest.reply_logs.timing import UnknownUnitError, unit_of
from reportcard.ingest.reply_logs.totals import is_total
from reportcard.ingest.reply_logs.versions import ROWS_OF_AN_OPENING, LogVersion, VersionRecorder
from reportcard.model import Reply
from reportcard.tables import OtherTable, Row, is_sheet, read_table, shown

MAX_NESTING = 64
_ROWS_THAT_TELL_A_UNIT = 1000
_MOST_CHARACTERS_HELD = 32_000_000
_TOO_DEEP = f"lists and objects are nested more than {MAX_NESTING} deep."
# The settings choose some tags, and the other two only repeat a row's cells.
_NOT_IN_A_KEY = {"tags", "calls", "other_outputs"}


class ReplyLog:
    def __init__(
        self,
        path: Path | str,
        encoding: str | None = None,
        tag_columns: Sequence[str] = (),
        earlier_key: Callable[[Reply, str | None, str | None], str] | None = None,
    ) -> None:
        """`earlier_key` gets each reply with its question and answer cells, and may give it another key."""
        self._earlier_key = earlier_key
        self._path, self._encoding, self._tag_columns = path, encoding, tag_columns
        self._characters = 0
        self.notes: dict[str, None] = {}
        """What had to be assumed to read it, each once."""

    def replies(self, name_of: Callable[[LogVersion], str] | None = None) -> Iterator[Reply | BadRow]:
        """The replies of the file, in order. What cannot be read is a BadRow.

        With no id and no time, only its log tells a reply from the same words said elsewhere. `name_of`
        then says which log this is.
        """
        name, recorder = None, VersionRecorder(self._file())
        seen: Counter[str] = Counter()
        replies = recorder.recorded(self._read())
        for ordinal in count(1):
            if (reply := next(replies, None)) is None:
                return
            if isinstance(reply, BadRow) or reply.id:
                yield reply
                continue
            if not (reply.timestamp or name):
                replies = self._read_ahead(replies, ordinal) if name_of else replies
                name = name_of(recorder.version()) if name_of else self._file()
            content = digest(reply.key, None if reply.timestamp else name)
            seen[content] += 1
            yield reply.model_copy(update={"id": f"row-{ordinal}", "key": digest(content, seen[content])})

    def _file(self) -> str:
        file = Path(self._path).resolve()
        return digest(ascii(str(file.parent)), ascii(file.name.removesuffix(".gz").rsplit(".", 1)[0]))

    def _read_ahead(self, rest: Iterator[Reply | BadRow], given: int) -> Iterator[Reply | BadRow]:
        """Reads to the end, and gives the rest again: from memory, unless the log is large."""
        held = [row for row in rest if self._characters <= _MOST_CHARACTERS_HELD]
        return iter(held) if self._characters <= _MOST_CHARACTERS_HELD else islice(self._read(), given, None)

    def _read(self) -> Iterator[Reply | BadRow]:
        """A fault that every row shares gets one message."""
        rows = read_table(self._path, COLUMNS, self._encoding)
        top = list(islice(rows, ROWS_OF_AN_OPENING))
        if sign := sign_of_spans([row for row in top if isinstance(row, Row)]):
            yield BadRow(str(self._path), "", _not_replies(sign))
            return
        held_back: list[BadRow] = []
        is_log = has_texts = False
        for row in self._without_totals(chain(top, rows)):
            try:
                reply = row if isinstance(row, BadRow) else self._reply(row)
            except UnknownUnitError as error:
                yield BadRow(row.file, "", str(error))
                return
            except ValueError as error:
                reply = BadRow(row.file, row.place, _cause(error))
                if isinstance(error, MissingTextError) and not is_log:
                    held_back.append(reply)
                    has_texts |= error.has_the_other
                    continue
            is_log = True
            yield from held_back
            held_back.clear()
            yield reply
        if held_back:
            first = held_back[0]
            place = "" if held_back[1:] else first.place
            yield (BadRow if has_texts else OtherTable)(first.file, place, first.cause)

    def _without_totals(self, rows: Iterator[Row | BadRow]) -> Iterator[Row | BadRow]:
        may_have_totals, rows_above = is_sheet(Path(self._path)), 0
        for row in rows:
            if may_have_totals and isinstance(row, Row) and is_total(row, rows_above):
                self.notes[f"{row.file}, {row.place}: a row of totals was skipped."] = None
            else:
                rows_above += 1
                yield row

    def _reply(self, row: Row) -> Reply:
        reply, size = _keyed(lambda: reply_in(row, True, self._tag_columns, lambda: self._latency_unit))
        self._characters += size
        if not self._earlier_key:
            return reply
        cells = unwrapped(row)
        key = self._earlier_key(reply, cells.text("question"), cells.text("answer"))
        return reply if key == reply.key else reply.model_copy(update={"key": key})

    @cached_property
    def _latency_unit(self) -> str:
        unit = unit_of(self._top_rows())
        other = "latency_ms" if unit == "seconds" else "latency_s"
        self.notes.setdefault(
            f"{self._path}: the latency has no unit, and was read as {unit}."
            f" If that is wrong, call the column {other}."
        )
        return unit

    def _top_rows(self) -> Iterator[Row]:
        for row in islice(read_table(self._path, COLUMNS, self._encoding), _ROWS_THAT_TELL_A_UNIT):
            with suppress(ValueError, RecursionError):
                if isinstance(row, Row):
                    yield unwrapped(row)


def read_reply_log(path: Path | str) -> Iterator[Reply | BadRow]:
    return ReplyLog(path).replies()


def reply_from(fields: Mapping[str, Any]) -> Reply:
    """One reply, from the names and shapes that a log may have. Raises InputError."""
    if not isinstance(fields, Mapping):
        raise InputError('A reply must be an object, as {"question": "…", "answer": "…"}.')
    try:
        return _keyed(lambda: reply_in(Row(*COLUMNS.split(fields)), needs_question=False))[0]
    except (ValueError, TypeError) as error:
        raise InputError(f"The reply cannot be read: {_cause(error)}") from error


def _not_replies(sign: str) -> str:
    return (
        f"this is a table of spans, since it has {shown(sign)}, and one span is not one reply."
        " `reportcard import` reads spans as OTLP, or as Langfuse, LangSmith, Phoenix, MLflow, Jaeger"
        " or Tempo export them. If each row is a whole reply, remove that column."
    )


def _keyed(read: Callable[[], Reply]) -> tuple[Reply, int]:
    """The reply with its key, and about how many characters it has."""
    try:
        reply = read()
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    _limit_nesting([call.arguments for call in reply.tool_calls] + [tool.parameters for tool in reply.tools])
    content = reply.model_dump_json(exclude=_NOT_IN_A_KEY, exclude_defaults=True)
    size = len(content) + sum(map(len, reply.other_outputs))
    return reply.model_copy(update={"key": digest(content)}), size


def _limit_nesting(level: list[Any]) -> None:
    for _ in range(MAX_NESTING):
        containers = (value for value in level if isinstance(value, dict | list | tuple))
        level = [
            item for value in containers for item in (value.values() if isinstance(value, dict) else value)
        ]
        if not level:
            return
    raise ValueError(_TOO_DEEP)


def _cause(error: Exception) -> str:
    return "; ".join(describe_faults(error)[:3]) + "." if isinstance(error, ValidationError) else str(error)
