"""Adds cases to a suite's file, and keeps what people wrote there: comments, own columns, other sheets."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

from reportcard.errors import InputError
from reportcard.files import write_whole
from reportcard.suites.case import KINDS, PARTS, Case
from reportcard.suites.loading import COLUMNS, case_in
from reportcard.suites.yaml_files import Entry, entries_in, is_yaml, read_text
from reportcard.tables import MAX_XLSX_CELL_CHARACTERS, BadCellError, Row, parse_text, read_table, xlsx_bytes
from reportcard.tables.formulas import defuse
from reportcard.tables.records import HEADER_WITHIN_ROWS

_HEADINGS = [column.name for column in COLUMNS if column.name not in ("conversation", "documents")]
_CHOICES: dict[str, Sequence[str]] = {"kind": KINDS, "part": PARTS, "should_refuse": ("yes", "no")}
_SEPARATED = ("must_include", "must_not_include", "expected_sources", "expected_tools", "criteria")


def append_cases(path: Path | str, cases: Iterable[Case | Mapping[str, Any]]) -> list[str]:
    """Add the cases whose ids are new to the file, which is created if need be. Returns those ids."""
    path = Path(path)
    extend = _yaml if is_yaml(path) else {".csv": _csv, ".xlsx": _xlsx}.get(path.suffix.lower())
    if extend is None:
        raise InputError(f"{path}: a suite's name must end in .yaml, .csv or .xlsx.")
    present = set(_ids_in(path)) if path.exists() else set()
    new = {case.id: case for case in map(_as_case, cases) if case.id not in present}
    if new:
        write_whole(path, extend(path, list(new.values())))
    return list(new)


def _as_case(case: Case | Mapping[str, Any]) -> Case:
    try:
        return case if isinstance(case, Case) else case_in(Row(*COLUMNS.split(case)), strict=True)
    except BadCellError as error:
        raise InputError(f"Not a case: {error}") from error


def _ids_in(path: Path) -> Iterator[str]:
    if is_yaml(path):
        entries = (entry for entry in entries_in(read_text(path), path) if isinstance(entry, Entry))
        rows = [Row(*COLUMNS.split(entry)) for entry in entries]
    else:
        rows = [row for row in read_table(path, COLUMNS) if isinstance(row, Row)]
    return (name.strip() for row in rows if (name := row.text("id")))


def _record(case: Case) -> dict[str, Any]:
    record = {"id": case.id, "kind": case.kind, "part": case.part}
    return record | case.model_dump(mode="json", exclude_defaults=True)


def _yaml(path: Path, cases: Sequence[Case]) -> bytes:
    text = read_text(path) if path.exists() else ""
    before = entries_in(text, path)
    column = next((entry.column for entry in before if isinstance(entry, Entry)), 2)
    added = (
        yaml.safe_dump([_record(case)], sort_keys=False, allow_unicode=True, width=100) for case in cases
    )
    text = "\n".join([text.rstrip("\n") + "\n", *(indent(one, " " * (column - 2)) for one in added)])
    try:
        fits = len(entries_in(text, path)) == len(before) + len(cases)
    except InputError:
        fits = False
    if not fits:
        raise InputError(f'{path}: to take more cases, it must end with its cases, each starting with "- ".')
    return text.lstrip("\n").encode()


def _csv(path: Path, cases: Sequence[Case]) -> bytes:
    text = (read_text(path) if path.exists() else "").rstrip("\n") or ",".join(_HEADINGS)
    grids = {mark: list(csv.reader(StringIO(text), delimiter=mark)) for mark in ",;\t|"}
    separator = max(grids, key=lambda mark: _header_in(grids[mark])[0])
    grid = grids[separator]
    known, place = _header_in(grid)
    if not known:
        raise InputError(f'{path}: not a suite: there is no "question" column.')
    grid[place], rows = _below(grid[place], cases)
    content = StringIO()
    csv.writer(content, delimiter=separator).writerows(grid)
    quoting = csv.writer(content, delimiter=separator, quoting=csv.QUOTE_ALL)
    quoting.writerows(map(defuse, row) for row in rows)
    return content.getvalue().encode("utf-8-sig")


def _xlsx(path: Path, cases: Sequence[Case]) -> bytes:
    from openpyxl import load_workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if not path.exists():
        headings, rows = _below(_HEADINGS, cases)
        return xlsx_bytes((dict(zip(headings, row, strict=True)) for row in rows), headings, _CHOICES)
    if not any(isinstance(row, Row) or row.place for row in read_table(path, COLUMNS)):
        raise InputError(f"{path}: not a suite: it has no cases to add to.")
    workbook = load_workbook(path, rich_text=True)
    visible = (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")
    sheet = max(visible, key=lambda one: _header_in(one.values)[0])
    grid = list(sheet.values)
    place = _header_in(grid)[1]
    headings, rows = _below(grid[place], cases)
    for column, heading in enumerate(headings, 1):
        if column > len(grid[place]):
            sheet.cell(place + 1, column, heading)
    last = max(number for number, cells in enumerate(grid, 1) if any(cells))
    for number, row in enumerate(rows, last + 1):
        for column, text in enumerate(row, 1):
            if len(text) > MAX_XLSX_CELL_CHARACTERS:
                raise InputError(f"{path}: row {number} would not fit in a workbook. Use a YAML suite.")
            if text:
                # Left to itself, openpyxl takes a text that starts with "=" for a formula.
                sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", text)).data_type = "s"
    content = BytesIO()
    workbook.save(content)
    return content.getvalue()


def _header_in(grid: Iterable[Sequence[Any]]) -> tuple[int, int]:
    """How many of our columns the likeliest header has, and which row it is."""
    counts = [COLUMNS.count_in(cells) for cells in islice(grid, HEADER_WITHIN_ROWS)] or [0]
    return max(counts), counts.index(max(counts))


def _below(header: Sequence[Any], cases: Sequence[Case]) -> tuple[list[Any], list[list[str]]]:
    """The header with any columns that it lacked, and the cases as rows under it."""
    records = [_record(case) for case in cases]
    present = {COLUMNS.name_of(heading) for heading in header}
    headings = [*header, *dict.fromkeys(name for record in records for name in record if name not in present)]
    names = [COLUMNS.name_of(heading) or "" for heading in headings]
    return headings, [[_cell(name, record.get(name)) for name in names] for record in records]


def _cell(column: str, value: Any) -> str:
    """A list is written as people would write it, where that reads back the same, and else as JSON."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value and isinstance(value, list) and isinstance(value[0], str):
        plain = "\n".join(value) if column in _SEPARATED else value[0]
        if list(getattr(_as_case({"question": "?", column: plain}), column) or ()) == value:
            return plain
    return "" if value is None else parse_text(value)
