"""One row of a table, and the formats of its file that settle an ambiguous cell."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from reportcard.errors import BadRow
from reportcard.tables.cells import BadCellError, is_blank, is_nothing, parse_boolean, parse_list, parse_text
from reportcard.tables.dates import AmbiguousDateError, day_first_in, parse_date
from reportcard.tables.numbers import AmbiguousNumberError, decimal_mark_in, parse_number, parse_whole_number

T = TypeVar("T")


class ColumnFormats:
    """How a file writes dates and numbers. It is read a second time, and only when a cell is ambiguous."""

    def __init__(self, reread: Callable[[], Iterable[Mapping[str, Any]]] = tuple) -> None:
        self._reread = reread

    def day_first(self, column: str) -> bool | None:
        return _agreed(self._clues[0], column)

    def decimal_mark(self, column: str) -> str | None:
        return _agreed(self._clues[1], column)

    @cached_property
    def _clues(self) -> tuple[dict[str, set[bool]], dict[str, set[str]]]:
        orders: dict[str, set[bool]] = {}
        marks: dict[str, set[str]] = {}
        for values in self._reread():
            for column, value in values.items():
                if isinstance(value, str) and value.lstrip(" +-")[:1].isdigit():
                    if mark := decimal_mark_in(value):
                        marks.setdefault(column, set()).add(mark)
                    elif (order := day_first_in(value)) is not None:
                        orders.setdefault(column, set()).add(order)
        return orders, marks


def _agreed(clues: dict[str, set[T]], column: str) -> T | None:
    """What the column's own cells agree on or, if they give no clue, the whole file's."""
    seen = clues.get(column) or set().union(*clues.values())
    return next(iter(seen)) if len(seen) == 1 else None


@dataclass(frozen=True, slots=True)
class Row:
    """Each reading method gives None for an empty cell, and raises BadCellError naming the column."""

    values: dict[str, Any]
    """The cells of the known columns as the file has them, by column name."""
    others: dict[str, Any] = field(default_factory=dict)
    """The remaining cells, by their headings."""
    file: str = ""
    place: str = ""
    formats: ColumnFormats = field(default_factory=ColumnFormats, compare=False, repr=False)
    usual_decimal_mark: str = "."
    """A comma in a file separated by semicolons: that is why Excel separates it so."""

    def bad(self, cause: object) -> BadRow:
        return BadRow(self.file, self.place, str(cause))

    def text(self, column: str) -> str | None:
        value = self.values.get(column)
        return None if is_blank(value) else parse_text(value)

    def number(self, column: str) -> float | None:
        def parse(value: object) -> float:
            try:
                return parse_number(value)
            except AmbiguousNumberError:
                usual = self.usual_decimal_mark if self.usual_decimal_mark in str(value) else None
                return parse_number(value, self.formats.decimal_mark(column) or usual)

        return self.read(column, parse)

    def whole_number(self, column: str) -> int | None:
        return self.read(column, parse_whole_number)

    def boolean(self, column: str) -> bool | None:
        return self.read(column, parse_boolean)

    def date(self, column: str) -> datetime | None:
        def parse(value: object) -> datetime:
            try:
                return parse_date(value)
            except AmbiguousDateError:
                return parse_date(value, self.formats.day_first(column))

        return self.read(column, parse)

    def items(self, column: str, separators: str = "") -> list[Any] | None:
        """A list. Plain text is one item, unless it holds one of the characters in `separators`."""
        value = self.values.get(column)
        return None if is_blank(value) else parse_list(value, separators)

    def read(self, column: str, parse: Callable[[Any], T]) -> T | None:
        if (value := self.values.get(column)) is None:
            return None
        try:
            return None if is_nothing(value) else parse(value)
        except BadCellError as error:
            raise BadCellError(f"{column}: {error}") from error
