"""Reads CSV and its relatives. The separator is the one under which the header makes sense."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from reportcard.tables.columns import Columns
from reportcard.tables.formulas import restore
from reportcard.tables.records import (
    HEADER_WITHIN_ROWS,
    MAX_ROW_CHARACTERS,
    TOO_LONG,
    UNDECODED,
    Cells,
    RawRow,
    RowError,
    bounded_lines,
    header_fault,
    is_undecoded,
    likeliest_header,
    open_text,
    records_below,
)

_SEPARATORS = ",;\t|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_UNCLOSED = 'a double quote is not closed. Inside a quoted text, write " as "".'


def read_delimited(path: Path, columns: Columns, encoding: str) -> Iterator[RawRow | RowError]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    with open_text(path, encoding) as file:
        lines = bounded_lines(file)
        top = list(islice(lines, HEADER_WITHIN_ROWS))
        separator, header = _layout(top, columns, "\t" if ".tsv" in path.name.lower() else ",")
        fault = header_fault(header.values, columns) if header else RowError("", "the file is empty.")
        if fault:
            yield RowError("", UNDECODED) if any(map(is_undecoded, top)) else fault
        elif header:
            rows = _rows(chain(top, lines), separator)
            yield from records_below(header, rows, usual_decimal_mark="," if separator == ";" else ".")


def _layout(top: list[str], columns: Columns, usual: str) -> tuple[str, Cells | None]:
    hint = _EXCEL_HINT.fullmatch(top[0]) if top else None
    headers = {
        separator: likeliest_header(_rows(iter(top), separator), columns)
        for separator in (hint[1] if hint else usual + _SEPARATORS)
    }
    return max(headers.items(), key=lambda item: columns.count_in(item[1].values) if item[1] else -1)


def _rows(lines: Iterator[str], separator: str) -> Iterator[Cells | RowError]:
    source = _Lines(lines)
    reader = csv.reader(source, delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        place = f"line {source.begin_row()}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cause = TOO_LONG if source.size > MAX_ROW_CHARACTERS else _UNCLOSED
            yield RowError(source.give_back(), cause)
        else:
            undecoded = any(map(is_undecoded, cells))
            yield RowError(place, UNDECODED) if undecoded else Cells(place, [restore(cell) for cell in cells])


class _Lines:
    """Feeds the CSV parser, and takes back the lines that an unclosed quote has swallowed."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._returned: deque[str] = deque()
        self._row: list[str] = []
        self._start = 1
        self._second_reading = False
        self.size = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        self._row.append(line)
        self.size += len(line)
        if self.size > MAX_ROW_CHARACTERS:
            raise csv.Error
        return line

    def begin_row(self) -> int:
        self._start += len(self._row)
        self._row, self.size = [], 0
        # No line is read a third time, or a file of stray quotes would take quadratic time.
        self._second_reading = len(self._returned) > 1
        return self._start

    def give_back(self) -> str:
        """Return all but the row's first line for another reading, and name the lines that are lost."""
        if self._second_reading and len(self._row) > 1:
            return f"lines {self._start} to {self._start + len(self._row) - 1}"
        self._returned.extendleft(reversed(self._row[1:]))
        del self._row[1:]
        return f"line {self._start}"
