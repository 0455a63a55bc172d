"""How a file is known to be a tool's export, and how its rows are read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from reportcard.discovery import discover
from reportcard.errors import BadRow
from reportcard.ingest.otlp import MalformedError
from reportcard.messages.values import dict_of, list_of
from reportcard.model import Span
from reportcard.tables import BadCellError, Column, Columns, Row, parse_structure, plain_name, read_table

_ROWS_TO_TELL = 20


@dataclass(frozen=True)
class ExportFormat:
    tool: str
    signs: tuple[str, ...]
    """Each is a set of field names that only this tool writes together. `a.b` is also `b` inside `a`."""
    columns: Columns
    read: Callable[[Row], Iterable[Span | BadRow]]
    """Raises BadCellError for a row that cannot be read."""


def columns(names: str, **aliases: str) -> Columns:
    return Columns(
        Column(name, tuple(aliases.get(name, "").split()))
        for name in dict.fromkeys((*names.split(), *aliases))
    )


def export_in(path: Path, encoding: str) -> ExportFormat | None:
    """The tool that wrote this file, going by its first rows. The longest sign that fits decides."""
    headings = {name for export in _exports() for sign in export.signs for name in sign.split()}
    with closing(read_table(path, map(Column, headings), encoding)) as rows:
        for row in islice(rows, _ROWS_TO_TELL):
            names = _names_in(row.values | row.others) if isinstance(row, Row) else set()
            if {"question", "answer"} <= names:
                return None
            fitting = [(len(sign), export) for sign, export in _signs() if sign <= names]
            if fitting:
                return max(fitting, key=lambda fit: fit[0])[1]
    return None


def read_export(export: ExportFormat, path: Path, encoding: str) -> Iterator[Span | BadRow]:
    """A row is read whole or not at all, since half a trace would give a wrong reply."""
    for row in read_table(path, export.columns, encoding):
        if isinstance(row, BadRow):
            yield row
            continue
        try:
            yield from list(export.read(row))
        except (BadCellError, MalformedError) as error:
            yield row.bad(f"not readable as an export from {export.tool}: {str(error).rstrip('.')}.")


def _names_in(cells: Mapping[str, Any]) -> set[str]:
    firsts = ((name, item) for name, cell in cells.items() for item in list_of(parse_structure(cell))[:1])
    inner = (f"{name}.{key}" for name, item in firsts for key in dict_of(item))
    return {plain_name(str(name)) for name in (*cells, *inner)}


@cache
def _exports() -> list[ExportFormat]:
    return discover("reportcard.ingest.exports", "EXPORT")


@cache
def _signs() -> list[tuple[set[str], ExportFormat]]:
    return [(set(map(plain_name, sign.split())), export) for export in _exports() for sign in export.signs]
