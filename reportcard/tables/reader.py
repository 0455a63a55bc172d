"""The one way in for a table, whatever its format."""

import zlib
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from io import BytesIO, TextIOWrapper
from pathlib import Path

from reportcard.errors import BadRow, InputError
from reportcard.tables.cells import is_blank, shown
from reportcard.tables.columns import Column, Columns
from reportcard.tables.delimited import read_delimited
from reportcard.tables.json_files import read_json
from reportcard.tables.parquet import read_parquet
from reportcard.tables.records import UNDECODED, RawRow, RowError
from reportcard.tables.row import ColumnFormats, Row
from reportcard.tables.workbooks import read_workbook

_JSON = (".jsonl", ".ndjson", ".json", ".jsonl.gz", ".ndjson.gz", ".json.gz")
_DELIMITED = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
_WORKBOOKS = (".xlsx", ".xlsm")
_USUAL_ENCODINGS = 'For Excel, use --encoding windows-1252 ("CSV") or --encoding utf-16 ("Unicode Text").'


class OtherTable(BadRow):
    """A table about something else: it has none of the columns that were asked for."""


def is_table(path: Path) -> bool:
    return path.name.lower().endswith((*_JSON, *_DELIMITED, *_WORKBOOKS, ".parquet"))


def is_sheet(path: Path) -> bool:
    """Whether a spreadsheet can have saved it."""
    return path.name.lower().endswith((*_DELIMITED, ".txt", *_WORKBOOKS))


def read_table(
    path: Path | str, columns: Iterable[Column], encoding: str | None = None
) -> Generator[Row | BadRow, None, None]:
    """The rows of a file, in order. It never raises: a fault of the whole file is a BadRow with no place.

    A command that has the option --encoding passes its value, and the messages then name the option.
    """
    file, known = str(path), Columns(columns)
    records = partial(_records, Path(path), known, encoding or "utf-8")

    def reread() -> Iterator[dict[str, object]]:
        return (known.split(item.cells)[0] for item in records() if isinstance(item, RawRow))

    formats = ColumnFormats(reread)
    required = [column.name for column in known if column.required]
    for item in records():
        if isinstance(item, RowError) and item.cause == UNDECODED and encoding:
            yield BadRow(file, item.place, f"the text is not {encoding}. {_USUAL_ENCODINGS}")
        elif isinstance(item, RowError):
            yield (OtherTable if item.is_other_table else BadRow)(file, item.place, item.cause)
        elif not all(map(is_blank, item.cells.values())):
            values, others = known.split(item.cells)
            if all(name in values for name in required):
                yield Row(values, others, file, item.place, formats, item.usual_decimal_mark)
            else:
                yield BadRow(file, item.place, str(known.missing_from(item.cells)))


def require_encoding(encoding: str) -> None:
    try:
        TextIOWrapper(BytesIO(), encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no encoding {shown(encoding)}. {_USUAL_ENCODINGS}") from error


def _records(path: Path, columns: Columns, encoding: str) -> Iterator[RawRow | RowError]:
    name = path.name.lower()
    try:
        path.stat()
        if name.endswith(_JSON):
            yield from read_json(path, columns, encoding)
        elif name.endswith((*_DELIMITED, ".txt")):  # Excel saves "Unicode Text" as .txt.
            yield from read_delimited(path, columns, encoding)
        elif name.endswith(_WORKBOOKS):
            yield from read_workbook(path, columns)
        elif name.endswith(".parquet"):
            yield from read_parquet(path, columns)
        else:
            yield RowError("", "the name must end in .jsonl, .json, .csv, .tsv, .xlsx or .parquet.")
    except UnicodeError:
        yield RowError("", UNDECODED)
    except (OSError, EOFError, zlib.error) as error:
        yield RowError("", f"cannot be read: {getattr(error, 'strerror', None) or error}.")
