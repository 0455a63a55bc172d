"""Reads texts, yes-or-no answers and lists from cells. A cell that makes no sense raises BadCellError."""

import ast
import json
import math
import re
import warnings
from datetime import date, datetime, time
from typing import Any

from pydantic_core import from_json

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
_NOTHING = frozenset({"-", "–", "—", "n/a", "na", "<na>", "nan", "nat", "none", "null", *_SPREADSHEET_ERRORS})
_YES = frozenset(
    {"true", "t", "yes", "y", "1", "1.0", "x", "✓", "wahr", "ja", "vrai", "oui", "verdadero", "sí"}
)
_NO = frozenset({"false", "f", "no", "n", "0", "0.0", "falsch", "nein", "faux", "non", "falso"})
# A small word, a short number with its unit, or a date and time.
_TELLS_OF_NOBODY = re.compile(
    r"[a-z]{1,12}|[A-Z]{1,4}|\W{0,2}(?:\d[.,]*){1,6} ?[a-z%]{0,8}"
    r"|\d{1,4}[-./]\d\d?[-./]\d\d(?:\d\d)?(?:[ T]\d\d?:[\d:.]+ ?[A-Z]{0,4})?"
)
_MAX_REPR_CHARACTERS = 1_000_000
_STRING_LITERAL = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")


class BadCellError(ValueError):
    """The message is the cause, as a sentence."""


def shown(value: object) -> str:
    """What a team wrote itself, as an error message quotes it: short, and on one line of plain text."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def masked(value: object) -> str:
    """A logged cell as an error message quotes it. Columns slip, so any cell can hold a customer's words."""
    text = str(value)[:41]
    return shown(text if _TELLS_OF_NOBODY.fullmatch(text.strip()) else re.sub(r"\w", "•", text))


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (isinstance(value, float) and math.isnan(value))


def is_nothing(value: object) -> bool:
    """Blank, or a word such as "N/A" that stands for no value where no text is expected."""
    return is_blank(value) or (isinstance(value, str) and value.strip().casefold() in _NOTHING)


def parse_text(value: object) -> str:
    """Text as it is. A spreadsheet stores the id 7 as 7.0, which becomes "7" again."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, dict | list | tuple | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def parse_boolean(value: object) -> bool:
    word = str(value).strip().casefold()
    if word not in _YES and word not in _NO:
        raise BadCellError(f"{masked(value)} is neither yes nor no.")
    return word in _YES


def parse_structure(value: object) -> Any:
    """The list or object that a cell spells as JSON or as Python prints it. Anything else is unchanged."""
    if not isinstance(value, str) or (text := value.strip())[:1] + text[-1:] not in ("[]", "{}"):
        return value
    try:
        return from_json(text)
    except ValueError:
        parsed = _python_literal(text) if len(text) <= _MAX_REPR_CHARACTERS else None
        return parsed if isinstance(parsed, list | dict) else value


def parse_list(value: object, separators: str = "") -> list[Any]:
    """The items of a list. Plain text is one item, unless it holds one of the characters in `separators`."""
    parsed = parse_structure(value)
    if isinstance(parsed, list | tuple):
        return [item for item in parsed if not is_blank(item)]
    if isinstance(parsed, str) and separators:
        items = (item.strip() for item in re.split(f"[{re.escape(separators)}]", parsed))
        return [item for item in items if item]
    return [parsed]


def _python_literal(text: str) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = ast.literal_eval(text)
            # NumPy prints an array with no commas, and Python would join such texts into one.
            if isinstance(parsed, list) and len(parsed) == 1 and isinstance(parsed[0], str):
                parsed = [ast.literal_eval(item) for item in _STRING_LITERAL.findall(text)]
        # Only what JSON can hold: no sets, no tuples for keys, no half of a surrogate pair.
        return from_json(json.dumps(parsed))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
