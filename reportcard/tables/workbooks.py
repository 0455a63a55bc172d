"""Reads every sheet of a workbook that has the columns asked for."""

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
    Fault,
    Record,
    header_fault,
    likeliest_header,
    records_below,
)


def read_workbook(path: Path, columns: Columns) -> Iterator[Record | Fault]:
    try:
        with ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_UNSTREAMED_BYTES:
            limit = MAX_UNSTREAMED_BYTES // 10**6
            yield Fault(
                "", f"a workbook is limited to {limit} MB unpacked. Save it as CSV, which has no limit."
            )
            return
        with CalamineWorkbook.from_path(path) as workbook:
            yield from _read_sheets(workbook, columns)
    except (BadZipFile, CalamineError) as error:
        yield Fault("", f"not a workbook that can be opened ({error}). Save it as .xlsx, with no password.")


def _read_sheets(workbook: CalamineWorkbook, columns: Columns) -> Iterator[Record | Fault]:
    faults = []
    found = False
    for sheet in workbook.sheets_metadata:
        if sheet.visible != SheetVisibleEnum.Visible:
            continue
        rows = _rows(workbook.get_sheet_by_name(sheet.name))
        top = list(islice(rows, HEADER_WITHIN_ROWS))
        if (header := likeliest_header(top, columns)) is None:
            continue
        if fault := header_fault(header.values, columns, f"sheet {sheet.name}"):
            faults.append(fault)
        else:
            found = True
            yield from records_below(header, chain(top, rows))
    if not found:
        yield from faults or [Fault("", "the workbook is empty.")]


def _rows(sheet: CalamineSheet) -> Iterator[Cells]:
    for number, values in enumerate(sheet.iter_rows() if sheet.start else (), 1):
        yield Cells(f"sheet {sheet.name}, row {number}", values)
