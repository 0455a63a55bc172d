"""What every command prints with. Logged text passes through `plain`, and so can never steer the terminal."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from time import monotonic
from typing import BinaryIO, TextIO

import orjson
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from reportcard.errors import InputError
from reportcard.files import whole_file
from reportcard.model.card import STATUS_LABELS, Status
from reportcard.progress import OnProgress
from reportcard.terminal_escapes import with_controls_escaped, without_controls

_DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")
_STATUS_STYLES: dict[Status, str] = {
    "pass": "green",
    "fail": "bold red",
    "unverified": "yellow",
    "error": "magenta",
    "not_applicable": "dim",
}
_PIPE_WIDTH = 140
_LOG_EVERY_S = 10


def _console(*, stderr: bool) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPE_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


out, err = _console(stderr=False), _console(stderr=True)


def plain(text: object, style: str = "") -> Text:
    return Text(_DIRECTION_OVERRIDES.sub("�", without_controls(str(text)).replace("\r\n", "\n")), style)


def one_line(text: object, style: str = "") -> Text:
    return plain(" ".join(str(text).split()), style)


def status_text(status: Status) -> Text:
    return Text(" ".join(STATUS_LABELS[status]), _STATUS_STYLES[status])


def table(*columns: str | Column, title: str | None = None) -> Table:
    """A table whose headings that start with ">" are for numbers."""
    made = (
        Column(column[1:], justify="right") if isinstance(column, str) and column.startswith(">") else column
        for column in columns
    )
    heading = plain(title, "bold") if title else None
    return Table(
        *made, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, title=heading, title_justify="left"
    )


def say(message: object, style: str = "") -> None:
    """A line of the result, never wrapped, so that it can be copied."""
    out.print(plain(message, style), soft_wrap=True)


def warn(message: object) -> None:
    err.print(plain(message), soft_wrap=True)


def print_json(value: object) -> None:
    json = orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    sys.stdout.buffer.write(with_controls_escaped(json))


@contextmanager
def progress() -> Iterator[OnProgress]:
    """Shows bars in a terminal, and now and then a line in a log."""
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    tasks: dict[str, TaskID] = {}
    logged_at = monotonic()
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as bars:

        def update(stage: str, done: int, total: int) -> None:
            nonlocal logged_at
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total or None)
            if bars.disable and monotonic() - logged_at > _LOG_EVERY_S:
                warn(f"{stage}: {done:,} of {total:,}" if total else f"{stage}: {done:,}")
                logged_at = monotonic()

        yield update


@contextmanager
def binary_output(path: Path | None, *, private: bool, for_terminal: bool = True) -> Iterator[BinaryIO]:
    """`private` is for a file whose texts are not masked."""
    if path is not None:
        with whole_file(path, private=private) as stream:
            yield stream
    elif sys.stdout.isatty() and not for_terminal:
        raise InputError("This format is not text. Name a file with --output, or redirect it.")
    else:
        yield sys.stdout.buffer


@contextmanager
def text_output(path: Path | None, *, private: bool = False) -> Iterator[TextIO]:
    with binary_output(path, private=private) as stream:
        text = TextIOWrapper(stream, encoding="utf-8", newline="")
        yield text
        text.detach()
