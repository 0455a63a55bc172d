"""Reads the rows of Markdown tables as sentences."""

import re

from reportcard.text.sentences import Sentence

_ROW = re.compile(r"^[ \t]{0,8}(\|[^\r\n]*\|)", re.MULTILINE)
_RULE = re.compile(r"[|:\s-]+")


def table_rows(text: str) -> dict[int, Sentence]:
    """By where each starts. A row's text pairs its cells with their headings; a row of headings has none."""
    if "|" not in text:
        return {}
    rows: dict[int, Sentence] = {}
    headings: list[str] = []
    above = None
    for row in _ROW.finditer(text):
        if above and text[above.end() : row.start()].strip():
            headings, above = [], None
        if above and _RULE.fullmatch(row[1]):
            headings = _cells(above[1])
            rows[above.start(1)] = Sentence(*above.span(1), "")
        else:
            rows[row.start(1)] = Sentence(*row.span(1), _as_sentence(_cells(row[1]), headings))
        above = row
    return rows


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip("|").split("|")]


def _as_sentence(cells: list[str], headings: list[str]) -> str:
    if len(headings) == len(cells):
        cells = (
            cells[:1]
            + [f"{heading.lower()} {cell}" for heading, cell in zip(headings, cells, strict=True)][1:]
        )
    return f"{cells[0]}: {', '.join(cells[1:])}".strip(": ")
