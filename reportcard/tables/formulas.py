"""Keeps a spreadsheet from running a CSV cell as a formula, in a way that can be undone."""

import re

_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@])")


def defuse(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def restore(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
