"""Reads numbers with a decimal point or comma, and with any thousands mark."""

import math
import re
from decimal import Decimal
from unicodedata import normalize

from reportcard.tables.cells import BadCellError, masked, shown

_SPACERS = re.compile(r"(?<=\d)[ '’_](?=\d{3}(?!\d))")
_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?:\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_MAX_CHARACTERS = 50
_EXACT_IN_A_FLOAT = 2**53


class AmbiguousNumberError(BadCellError):
    """Such as 1,234: it depends on the decimal mark."""


def parse_number(value: object, decimal_mark: str | None = None) -> float:
    """`decimal_mark` settles only what the number itself leaves open."""
    readings = _readings(value)
    if len(set(readings.values())) == 1:
        return readings.popitem()[1]
    if decimal_mark is None:
        small, large = sorted(readings.values(), key=abs)
        raise AmbiguousNumberError(
            f"{shown(value)} could be {small:g} or {large:g}, and no other number in the file tells which."
            f" Write {large:g} or {small:.4f}."
        )
    return readings[decimal_mark]


def parse_whole_number(value: object) -> int:
    """A count has no fraction, so 8,400 and 8.400 are both 8400."""
    number = max(_readings(value).values(), key=abs)
    if not number.is_integer():
        raise BadCellError(f"{masked(value)} is not a whole number.")
    return int(number)


def decimal_mark_in(value: object) -> str | None:
    """The decimal mark that a cell gives away, if it is a number that can be read in just one way."""
    marks = list(_spelt_readings(value)) if isinstance(value, str) else []
    return marks[0] if len(marks) == 1 else None


def _readings(value: object) -> dict[str, float]:
    if isinstance(value, float | Decimal) and math.isfinite(value):
        return {".": float(value)}
    if type(value) is int and abs(value) < _EXACT_IN_A_FLOAT:
        return {".": float(value)}
    if readings := _spelt_readings(str(value)):
        return readings
    raise BadCellError(f"{masked(value)} is not a number.")


def _spelt_readings(text: str) -> dict[str, float]:
    if len(text := text.strip()) > _MAX_CHARACTERS:
        return {}
    text = _SPACERS.sub("", normalize("NFKC", text)).replace("−", "-")
    readings = {}
    for mark, spelling in _SPELLINGS.items():
        if spelling.fullmatch(text) and re.match(r"[+-]?[.,]?\d", text):
            number = float(text.replace("," if mark == "." else ".", "").replace(",", "."))
            if math.isfinite(number):
                readings[mark] = number
    return readings
