"""Reads every sheet of a workbook that has the columns asked for."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from reportcard.tables.columns import Columns
from reportcard.tables.records import (
    HEADER_WITHIN_ROWS,
    MAX_UNSTREAMED_BYTES,
    Cells,
    RawRow,
    RowError,
    header_fault,
    likeliest_header,
    records_below,
)

_MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s(?:[^<>]{0,99}?\s)?r=["']([A-Za-z]{1,3})(\d{1,10})["'][^<>/]*+>"""
)


def read_workbook(path: Path, columns: Columns) -> Iterator[RawRow | RowError]:
    try:
        with ZipFile(path) as archive:
            excess = _excess(archive)
        if excess:
            yield RowError("", excess)
            return
        with CalamineWorkbook.from_path(path) as workbook:
            yield from _read_sheets(workbook, columns)
    except (BadZipFile, CalamineError) as error:
        yield RowError(
            "", f"not a workbook that can be opened ({error}). Save it as .xlsx, with no password."
        )


def _excess(archive: ZipFile) -> str | None:
    """A sheet is held in memory as one block, from its first cell to its last."""
    if sum(member.file_size for member in archive.infolist()) > MAX_UNSTREAMED_BYTES:
        return f"a workbook is limited to {MAX_UNSTREAMED_BYTES // 10**6} MB unpacked. Save it as CSV."
    for name in (name for name in archive.namelist() if "worksheets/" in name):
        width, height = 0, 0
        for cell in _FILLED_CELL.finditer(archive.read(name)):
            width, height = max(width, _column_number(cell[1])), max(height, int(cell[2]))
            if width * height > _MAX_CELLS:
                return (
                    f"cell {(cell[1] + cell[2]).decode()} stretches a sheet past the limit of {_MAX_CELLS:,}"
                    " cells. Delete stray cells, or save it as CSV."
                )
    return None


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _read_sheets(workbook: CalamineWorkbook, columns: Columns) -> Iterator[RawRow | RowError]:
    faults = []
    found = False
    for sheet in workbook.sheets_metadata:
        if sheet.visible != SheetVisibleEnum.Visible:
            continue
        rows = _rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False))
        top = list(islice(rows, HEADER_WITHIN_ROWS))
        if (header := likeliest_header(top, columns)) is None:
            continue
        if fault := header_fault(header.values, columns, f"sheet {sheet.name}"):
            faults.append(fault)
        else:
            found = True
            yield from records_below(header, chain(top, rows))
    if not found:
        yield from faults or [RowError("", "the workbook is empty.")]


def _rows(sheet: CalamineSheet) -> Iterator[Cells]:
    for number, values in enumerate(sheet.iter_rows() if sheet.start else (), 1):
        yield Cells(f"sheet {sheet.name}, row {number}", values)
