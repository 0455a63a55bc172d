"""Reads dates and times in their many spellings. One with no time zone is taken as UTC."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser

from reportcard.tables.cells import BadCellError, masked, shown
from reportcard.tables.numbers import parse_number

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_MAX_CHARACTERS = 80


class AmbiguousDateError(BadCellError):
    """Such as 01/02/2026: it depends on whether the day comes first."""


def parse_date(value: object, day_first: bool | None = None) -> datetime:
    """`day_first` settles only what the date itself leaves open."""
    try:
        moment = _parse(value, day_first)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except BadCellError:
        raise
    except (ValueError, ArithmeticError) as error:
        raise BadCellError(
            f"{masked(value)} is not a date. Write it as 2026-01-31 or 2026-01-31 14:30."
        ) from error


def day_first_in(value: object) -> bool | None:
    """Whether a cell puts the day before the month, if it gives that away."""
    if not isinstance(value, str) or not (found := _YEAR_LAST.search(value[:_MAX_CHARACTERS])):
        return None
    first, second = int(found[1]), int(found[3])
    if (first > 12) != (second > 12):
        return first > 12
    # No country that writes 01.02.2026 puts the month first.
    return True if found[2] == "." else None


def _parse(value: object, day_first: bool | None) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time())
    if len(text := str(value).strip()) > _MAX_CHARACTERS:
        raise ValueError(text)
    if _NUMBER.fullmatch(text) and (moment := _from_count(parse_number(text, "."))):
        return moment
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if not (found := _YEAR_LAST.search(text)) or found[1].lstrip("0") == found[3].lstrip("0"):
        return _from_words(text, day_first=False)
    if (order := day_first_in(text)) is None and (order := day_first) is None:
        raise AmbiguousDateError(
            f"{shown(value)} could have the day or the month first, and the file's other dates do not tell"
            " which. Write dates as 2026-01-31."
        )
    return _from_words(text, day_first=order)


def _from_count(count: float) -> datetime | None:
    """Spreadsheet days, or Unix time in any unit: for the years in question their ranges lie far apart."""
    if 20_000 <= count < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if 3e8 <= count / per_second < 5e9:
            return _UNIX_EPOCH + timedelta(seconds=count / per_second)
    return None


def _from_words(text: str, day_first: bool) -> datetime:
    # The parser fills in what is missing, so two different defaults show whether anything was.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError(text)
    return one


def _zone_offset(name: str | None, offset: int | None) -> int:
    if offset is None and name and name not in _ZONE_HOURS:
        raise BadCellError(
            f"the time zone {masked(name)} is unknown or ambiguous. Write its offset, as +01:00."
        )
    return offset if offset is not None else _ZONE_HOURS[name or "UTC"] * 3600
