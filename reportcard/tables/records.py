"""What the reader of each format yields, and the part that they share."""

import codecs
import gzip
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from reportcard.tables.cells import is_blank, shown
from reportcard.tables.columns import Columns, plain_name

MAX_ROW_CHARACTERS = 16_000_000
MAX_UNSTREAMED_BYTES = 256_000_000
HEADER_WITHIN_ROWS = 30

TOO_LONG = f"the row is longer than the limit of {MAX_ROW_CHARACTERS:,} characters."
UNDECODED = 'the text is not UTF-8. Save the file as UTF-8 (in Excel: "CSV UTF-8" or .xlsx).'
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class RawRow(NamedTuple):
    place: str
    cells: dict[str, Any]
    usual_decimal_mark: str = "."


class RowError(NamedTuple):
    place: str
    cause: str
    is_other_table: bool = False


class Cells(NamedTuple):
    """A row of a sheet, before the header gives it meaning."""

    place: str
    values: Sequence[Any]


def open_text(path: Path, encoding: str) -> TextIO:
    """Bytes that cannot be decoded are kept, so that they spoil their own row only: see `is_undecoded`."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    file: TextIO = opener(path, "rt", encoding=encoding, errors="surrogateescape", newline="")
    return file


def is_undecoded(text: str) -> bool:
    return not text.isascii() and _ESCAPED_BYTE.search(text) is not None


def bounded_lines(file: TextIO) -> Iterator[str]:
    """The lines of a file. One over the limit is cut just past it, and never held whole."""
    while line := file.readline(MAX_ROW_CHARACTERS + 1):
        yield line
        while len(line) > MAX_ROW_CHARACTERS and not line.endswith(("\n", "\r")):
            line = file.readline(MAX_ROW_CHARACTERS + 1)


def likeliest_header(top: Iterable[Cells | RowError], columns: Columns) -> Cells | None:
    """The row that names most columns. Any above it are a title."""
    filled = (row for row in top if isinstance(row, Cells) and not all(map(is_blank, row.values)))
    return max(filled, key=lambda row: columns.count_in(row.values), default=None)


def header_fault(headings: Sequence[Any], columns: Columns, place: str = "") -> RowError | None:
    known = Counter(plain_name(heading) for heading in headings if columns.name_of(heading))
    for heading in headings:
        if columns.name_of(heading) and known[plain_name(heading)] > 1:
            return RowError(place, f"two columns are called {shown(heading)}. Remove or rename one.")
    cause = columns.missing_from(headings)
    return RowError(place, cause, is_other_table=not known) if cause else None


def records_below(
    header: Cells, rows: Iterator[Cells | RowError], usual_decimal_mark: str = "."
) -> Iterator[RawRow | RowError]:
    """The rows after `header`, without empty ones and without the header repeated in joined files."""
    headings = ["" if is_blank(heading) else str(heading).strip() for heading in header.values]
    for row in rows:
        if row == header:
            break
    for row in rows:
        if isinstance(row, RowError):
            yield row
        elif not all(map(is_blank, row.values[len(headings) :])):
            yield RowError(
                row.place,
                f"the row has {len(row.values)} cells and the header has {len(headings)}."
                " Put double quotes around a text that holds the separator.",
            )
        elif row.values != header.values and not all(map(is_blank, row.values)):
            cells = {name: cell for name, cell in zip(headings, row.values, strict=False) if name}
            yield RawRow(row.place, cells, usual_decimal_mark)
