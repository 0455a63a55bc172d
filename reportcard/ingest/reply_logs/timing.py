"""Works out when a reply was asked for and how long it took, whichever way the log gives them."""

import re
from dataclasses import replace
from datetime import datetime, time, timedelta

from reportcard.tables import BadCell, Row, parse_date, shown

_UNIT = re.compile(r"(?<=[\d\s])(ms|msec|milliseconds?|s|secs?|seconds?)$", re.IGNORECASE)
_CLOCK = re.compile(r"(?:0 days )?(\d{1,2}):(\d\d):(\d\d(?:\.\d{1,9})?)")
# No model answers in 30 ms, so "1,250" ms has a thousands mark; and no app takes a median of 100 s.
_GROUPED = re.compile(r"(?:[12]\d|[1-9])[.,]\d{3}(?![\d.,])")
_SURELY_SECONDS_BELOW = 30
_SURELY_MILLISECONDS_FROM = 100


def timestamp_of(row: Row) -> datetime | None:
    """A "time" column holds the whole moment, or the time of day beside a "date" column."""
    if (moment := row.date("timestamp")) is None:
        return row.date("time")
    if moment.time() == time() and ":" in (row.text("time") or "")[:3]:
        return row.read("time", lambda clock: parse_date(f"{moment:%Y-%m-%d} {clock}"))
    return moment


def latency_of(row: Row) -> float | None:
    for column in ("latency_s", "latency_ms", "latency"):
        if (seconds := _seconds(row, column)) is not None:
            return seconds
    if (end := row.date("end_time")) and (start := timestamp_of(row)):
        return (end - start).total_seconds()
    return None


def _seconds(row: Row, column: str) -> float | None:
    value = row.values.get(column)
    if value is None:
        return None
    if isinstance(value, timedelta):
        return value.total_seconds()
    unit = column.partition("_")[2]
    if isinstance(value, str | time):
        text = str(value).strip()
        if clock := _CLOCK.fullmatch(text):
            return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
        if written := _UNIT.search(text):
            unit, row = written[1].lower(), replace(row, values={column: text[: written.start()]})
    is_grouped = unit.startswith("m") and isinstance(value, str) and _GROUPED.match(value.strip())
    if (number := row.whole_number(column) if is_grouped else row.number(column)) is None:
        return None
    return number / 1000 if (unit or _unit_of_file(row, number)).startswith("m") else number


def _unit_of_file(row: Row, number: float) -> str:
    usual = row.habits.median("latency") or number
    if _SURELY_SECONDS_BELOW <= usual < _SURELY_MILLISECONDS_FROM:
        raise BadCell(
            f"latency: {shown(number)} could be seconds or milliseconds."
            " Call the column latency_s or latency_ms."
        )
    return "s" if usual < _SURELY_SECONDS_BELOW else "ms"
