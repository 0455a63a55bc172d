"""Reads the fields of a tool's result, whether it is JSON, a printed dict, CSV, XML or `key=value` text."""

import csv
import re
from typing import Any

import orjson

from reportcard.text import records

_LONGEST_TEXT = 2_000
_KEY = r"[A-Za-z][\w-]{0,40}(?: [\w-]{1,20})?"
_HEADER = re.compile(rf"{_KEY}(?:([,;|\t]) ?{_KEY})+")
_ELEMENT = re.compile(r"<([\w-]+)>([^<]*)</\1>")
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_ASSIGNMENT = re.compile(r"(?<![\w-])([\w-]+)=(.*?)(?=[,;&|\n]| [\w-]+=|$)")
_LABELLED = re.compile(rf"(?:^|[,;.|] )[ -]*({_KEY}): ([^,;.|\n]+)", re.MULTILINE)
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None, "no": False, "-": None}


def parsed(value: Any) -> Any:
    """The value that a JSON text spells; anything else as it is."""
    try:
        return orjson.loads(value) if isinstance(value, str) else value
    except orjson.JSONDecodeError:
        return value


def fields_of(result: str | None, unwrap: bool = False) -> dict[str, Any]:
    """Nothing for prose, or for several rows. `unwrap` looks inside {"booking": {...}} and [{...}]."""
    value = parsed(result)
    if isinstance(value, str) and len(value) <= _LONGEST_TEXT:
        value = _of_node(records.parse(value)) if records.is_record(value) else _of_text(value.strip())
    while unwrap and isinstance(value, dict | list) and len(value) == 1:
        [inner] = value.values() if isinstance(value, dict) else value
        if not isinstance(inner, dict | list):
            break
        value = inner
    return value if isinstance(value, dict) else {}


def _of_text(text: str) -> dict[str, Any]:
    first, *rows = text.splitlines() or [""]
    if rows and (header := _HEADER.fullmatch(first)):
        names, *cells = csv.reader([first, *rows], delimiter=header[1])
        pairs = list(zip(names, cells[0], strict=False)) if len(cells) == 1 else []
    elif text.startswith("<"):
        pairs = [*_ATTRIBUTE.findall(text), *_ELEMENT.findall(text)]
    else:
        pairs = _ASSIGNMENT.findall(text) or _LABELLED.findall(text)
    fields = {key.strip().lower(): _typed(value) for key, value in pairs}
    return fields if len(fields) == len(pairs) else {}


def _of_node(node: records.Node) -> Any:
    if node.text is not None:
        return _typed(node.text)
    if all(child.key for child in node.children):
        return {child.key.replace(" ", "_"): _of_node(child) for child in node.children}
    return list(map(_of_node, node.children))


def _typed(text: str) -> Any:
    text = text.strip(" '\"")
    return _CONSTANTS.get(text.lower(), int(text) if text.isdecimal() and len(text) < 10 else text)
