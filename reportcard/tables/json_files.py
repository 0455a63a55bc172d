"""Reads JSON Lines, and JSON documents that hold a list of records. The content tells which it is."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from reportcard.tables.columns import Columns
from reportcard.tables.records import (
    MAX_ROW_CHARACTERS,
    MAX_UNSTREAMED_BYTES,
    TOO_LONG,
    UNDECODED,
    RawRow,
    RowError,
    bounded_lines,
    is_undecoded,
    open_text,
)


def read_json(path: Path, columns: Columns, encoding: str) -> Iterator[RawRow | RowError]:
    with open_text(path, encoding) as file:
        top = list(islice((line for line in bounded_lines(file) if line.strip()), 2))
    if not top:
        yield RowError("", "the file is empty.")
    elif "\0" in top[0] and is_undecoded(top[0]):
        yield RowError("", UNDECODED)
    elif _is_document(top, named_as_lines=".json" not in [suffix.lower() for suffix in path.suffixes]):
        yield from _read_document(path, columns, encoding)
    else:
        yield from _read_lines(path, encoding)


def _is_document(top: list[str], named_as_lines: bool) -> bool:
    first = top[0].strip()
    if named_as_lines:
        return first in ("[", "{") or first.startswith("[{")
    return len(top) == 1 or not isinstance(_parse_line(first, ""), RawRow)


def _read_lines(path: Path, encoding: str) -> Iterator[RawRow | RowError]:
    with open_text(path, encoding) as file:
        for number, line in enumerate(bounded_lines(file), 1):
            if line.strip():
                yield _parse_line(line, f"line {number}")


def _parse_line(line: str, place: str) -> RawRow | RowError:
    if len(line) > MAX_ROW_CHARACTERS:
        return RowError(place, TOO_LONG)
    if is_undecoded(line):
        return RowError(place, UNDECODED)
    try:
        # Files joined end to end keep their byte order marks.
        return _record(place, from_json(line.lstrip("\ufeff").rstrip()))
    except ValueError as error:
        return RowError(place, f"not valid JSON: {re.sub(r'line 1 (?=column)', '', str(error))}.")


def _read_document(path: Path, columns: Columns, encoding: str) -> Iterator[RawRow | RowError]:
    with open_text(path, encoding) as file:
        text = file.read(MAX_UNSTREAMED_BYTES + 1)
    if len(text) > MAX_UNSTREAMED_BYTES:
        limit = MAX_UNSTREAMED_BYTES // 10**6
        yield RowError(
            "", f"a JSON document is limited to {limit} MB. Save it as JSON Lines, which has no limit."
        )
    elif is_undecoded(text):
        yield RowError("", UNDECODED)
    else:
        try:
            document = from_json(text)
        except ValueError as error:
            yield RowError("", f"not valid JSON: {error}.")
            return
        for number, item in enumerate(_items(document, columns), 1):
            yield _record(f"item {number}", item)


def _items(document: Any, columns: Columns) -> list[Any]:
    """A list of records, bare or under a key such as "data"; a list for each column; or one record."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if columns.missing_from(document):
        wrapped = (value for value in document.values() if isinstance(value, list) and value)
        return next((items for items in wrapped if isinstance(items[0], dict)), [document])
    by_column = [_column_cells(value) for value in document.values()]
    if all(by_column) and len(set(map(len, by_column))) == 1:
        return [dict(zip(document, cells, strict=True)) for cells in zip(*by_column, strict=True)]
    return [document]


def _column_cells(value: object) -> list[Any]:
    """pandas writes a column as an object keyed by row number."""
    if isinstance(value, dict) and all(key.isdigit() for key in value):
        return list(value.values())
    return value if isinstance(value, list) else []


def _record(place: str, item: object) -> RawRow | RowError:
    if isinstance(item, dict):
        return RawRow(place, item)
    return RowError(place, 'expected a JSON object, as {"name": "value"}.')
