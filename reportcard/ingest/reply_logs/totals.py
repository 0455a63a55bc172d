"""Tells the row of sums under a spreadsheet's columns from a reply."""

import re
from datetime import time, timedelta

from reportcard.tables import BadCellError, Row, is_nothing, parse_number, parse_text

_LABEL = re.compile(
    r"(?:grand |sub-?)?totals?(?: général| general| geral)?|sum|average|mean|count|totaal|totale|somme|suma"
    r"|soma|summe|gesamt(?:summe|ergebnis)?|ergebnis|mittelwert|moyenne|promedio|razem|итого?|合計|合计|总计"
)
_TEXTS = {"id", "question", "answer"}
_NEVER_ADDED_UP = ("timestamp", "time", "session_id", "user_id")


def is_total(row: Row, rows_above: int) -> bool:
    """One cell says so, and the others are numbers. In a column of texts, that can only be their count."""
    cells = {name: cell for name, cell in (row.others | row.values).items() if not is_nothing(cell)}
    labels = [name for name, cell in cells.items() if _is_label(cell)]
    if len(labels) != 1:
        return False
    del cells[labels[0]]
    return (
        bool(cells)
        and cells.keys().isdisjoint(_NEVER_ADDED_UP)
        and all(map(_is_amount, cells.values()))
        and all(parse_text(cells[name]) == str(rows_above) for name in cells.keys() & _TEXTS)
    )


def _is_label(cell: object) -> bool:
    return isinstance(cell, str) and bool(_LABEL.fullmatch(cell[:30].strip(" :").casefold()))


def _is_amount(cell: object) -> bool:
    try:
        return isinstance(cell, time | timedelta) or parse_number(cell, ".") is not None
    except BadCellError:
        return str(cell).startswith("=")  # A formula that was saved without its result.
