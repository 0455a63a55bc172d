"""Works out when a reply was asked for and how long it took, whichever way the log gives them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta

from reportcard.stats import percentile
from reportcard.tables import BadCellError, Row, parse_date

_UNIT = re.compile(r"(?<=[\d\s])(ms|msec|milliseconds?|s|secs?|seconds?)$", re.IGNORECASE)
_CLOCK = re.compile(r"(?:0 days )?(\d{1,2}):(\d\d):(\d\d(?:\.\d{1,9})?)")
# No model answers in 30 ms, so "1,250" ms has a thousands mark; and no app takes a median of 100 s.
_GROUPED = re.compile(r"(?:[12]\d|[1-9])[.,]\d{3}(?![\d.,])")
_SURELY_SECONDS_BELOW = 30
_SURELY_MILLISECONDS_FROM = 100
_LONGEST_WAIT_S = 300


def timestamp_of(row: Row) -> datetime | None:
    """A "time" column holds the whole moment, or the time of day beside a "date" column."""
    if (moment := row.date("timestamp")) is None:
        return row.date("time")
    if moment.time() == time() and ":" in (row.text("time") or "")[:3]:
        return row.read("time", lambda clock: parse_date(f"{moment:%Y-%m-%d} {clock}"))
    return moment


class UnknownUnitError(BadCellError):
    """The same holds for every row of the file."""


def latency_of(row: Row, unit_of_file: Callable[[], str] | None = None) -> float | None:
    """`unit_of_file` is asked only about a number with no unit. Without it, that number alone must tell."""
    for column in ("latency_s", "latency_ms", "latency"):
        if measured := _measured(row, column):
            number, unit = measured
            unit = unit or (unit_of_file() if unit_of_file else unit_of([row]))
            return number / 1000 if unit.startswith("m") else number
    if (end := row.date("end_time")) and (start := timestamp_of(row)):
        return (end - start).total_seconds()
    return None


def unit_of(rows: Iterable[Row]) -> str:
    """The unit in which the latencies that name none are believable. Raises UnknownUnitError."""
    numbers = []
    for row in rows:
        with suppress(BadCellError):
            if (measured := _measured(row, "latency")) and measured[0] and not measured[1]:
                numbers.append(measured[0])
    usual, high = (percentile(numbers, share) or 0 for share in (0.5, 0.95))
    if usual >= _SURELY_MILLISECONDS_FROM:
        return "milliseconds"
    if usual < _SURELY_SECONDS_BELOW and high <= _LONGEST_WAIT_S:
        return "seconds"
    values = " to ".join(dict.fromkeys(f"{number:g}" for number in (min(numbers), max(numbers))))
    raise UnknownUnitError(
        f"the latency has no unit, and {values} could be seconds or milliseconds."
        " Which is it? Call the column latency_s or latency_ms."
    )


def _measured(row: Row, column: str) -> tuple[float, str] | None:
    """The number, and the unit that the cell or the column names."""
    value = row.values.get(column)
    if value is None:
        return None
    if isinstance(value, timedelta):
        return value.total_seconds(), "s"
    unit = column.partition("_")[2]
    if isinstance(value, str | time):
        text = str(value).strip()
        if clock := _CLOCK.fullmatch(text):
            return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3]), "s"
        if written := _UNIT.search(text):
            unit, row = written[1].lower(), replace(row, values={column: text[: written.start()]})
    is_grouped = unit.startswith("m") and isinstance(value, str) and _GROUPED.match(value.strip())
    number = row.whole_number(column) if is_grouped else row.number(column)
    return None if number is None else (number, unit)
