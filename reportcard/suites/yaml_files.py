"""Reads a suite in YAML. Every value stays text, and every case knows its line."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from reportcard.errors import InputError

MAX_BYTES = 20 * 10**6
MAX_NESTING = 20
_NOTHING = ("", "~", "null")


class Entry(dict[str, Any]):
    """A mapping that knows where it starts. YAML itself would let a repeated key replace the first."""

    def __init__(self, mark: Any) -> None:
        self.line, self.column = mark.line + 1, mark.column
        self.repeated: list[str] = []


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a YAML suite is limited to {MAX_BYTES // 10**6} MB. Save it as CSV.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8. Save the file as UTF-8.") from error


def entries_in(text: str, path: Path) -> list[Any]:
    """The items of the list that is the whole file, or that stands under `cases`."""
    events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    try:
        documents = [_value(event, events, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        place = f", line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{path}{place}: not valid YAML: {problem}. Put a text with a colon or a * in double quotes."
        ) from error
    entries = []
    for document in documents:
        listed = document.get("cases", ()) if isinstance(document, Entry) else document
        if not isinstance(listed, list | None) or getattr(document, "repeated", None):
            raise InputError(f'{path}: a suite is one list of cases, each starting with "- question: …".')
        entries += listed or []
    return entries


def _refusal(problem: str, event: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


def _value(event: Any, rest: Iterator[Any], depth: int) -> Any:
    if isinstance(event, yaml.ScalarEvent):
        return None if not event.style and event.value in _NOTHING else event.value
    if isinstance(event, yaml.AliasEvent):
        raise _refusal("a suite has no aliases", event)
    if depth > MAX_NESTING:
        raise _refusal(f"nested over {MAX_NESTING} deep", event)
    items = []
    while not isinstance(inner := next(rest), yaml.CollectionEndEvent):
        items.append(_value(inner, rest, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    entry = Entry(event.start_mark)
    for key, value in zip(map(str, items[::2]), items[1::2], strict=True):
        if key in entry:
            entry.repeated.append(key)
        entry[key] = value
    return entry
