"""Writes tables in which text stays text, and which `read_table` reads back."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO, StringIO
from itertools import chain
from pathlib import Path
from typing import TextIO

from reportcard.errors import InputError
from reportcard.files import write_whole
from reportcard.tables.cells import is_blank, parse_text
from reportcard.tables.formulas import defuse
from reportcard.terminal_escapes import without_controls

MAX_XLSX_CELL_CHARACTERS = 32_767
_COLUMN_WIDTHS = range(10, 61)

Rows = Iterable[Mapping[str, object]]


def write_table(path: Path | str, rows: Rows, choices: Mapping[str, Sequence[str]] | None = None) -> None:
    """Write .csv or .xlsx, with the columns of the first row. In xlsx, `choices` become drop-downs."""
    path = Path(path)
    match path.suffix.lower():
        case ".csv":
            text = StringIO()
            write_csv(text, rows)
            # Without the byte order mark, Excel misreads UTF-8.
            write_whole(path, text.getvalue().encode("utf-8-sig"))
        case ".xlsx":
            write_whole(path, xlsx_bytes(rows, choices=choices))
        case _:
            raise InputError(f"{path}: the name must end in .csv or .xlsx.")


def write_csv(stream: TextIO, rows: Rows) -> None:
    # Every text is quoted: a spreadsheet that splits at semicolons must not find a formula after one.
    csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [defuse(without_controls(cell)) if isinstance(cell, str) else cell for cell in cells]
        for cells in _grid(rows, None)
    )


def xlsx_bytes(
    rows: Rows, columns: Sequence[str] | None = None, choices: Mapping[str, Sequence[str]] | None = None
) -> bytes:
    from xlsxwriter import Workbook

    grid = list(_grid(rows, columns))
    content = BytesIO()
    with Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        heading = workbook.add_format({"bold": True})
        text = workbook.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        number = workbook.add_format({"valign": "top"})
        for column, cells in enumerate(zip(*grid, strict=True)):
            longest = max(len(str(cell)) for cell in cells) + 2
            sheet.set_column(column, column, min(max(longest, _COLUMN_WIDTHS[0]), _COLUMN_WIDTHS[-1]), text)
            if options := (choices or {}).get(str(cells[0])):
                sheet.data_validation(
                    1, column, len(grid), column, {"validate": "list", "source": [*options]}
                )
            for row, cell in enumerate(cells):
                if not isinstance(cell, str):
                    sheet.write_number(row, column, cell, number)
                elif cell and sheet.write_string(row, column, cell, text if row else heading):
                    raise InputError(
                        f'Row {row + 1}, column "{cells[0]}" does not fit in a workbook (a million rows,'
                        f" {MAX_XLSX_CELL_CHARACTERS:,} characters a cell). Write a .csv file instead."
                    )
    return content.getvalue()


def _grid(rows: Rows, columns: Sequence[str] | None) -> Iterator[list[str | float]]:
    rows = iter(rows)
    first = next(rows, None)
    if not (headings := list(columns or first or ())):
        return
    yield [*headings]
    for row in chain([] if first is None else [first], rows):
        yield [_cell(row.get(heading)) for heading in headings]


def _cell(value: object) -> str | float:
    if isinstance(value, str):
        return value
    if is_blank(value):
        return ""
    return value if isinstance(value, int | float) and not isinstance(value, bool) else parse_text(value)
