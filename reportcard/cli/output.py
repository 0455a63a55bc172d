"""Where an export goes: to the file that was asked for, else to standard output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO, TextIO

from reportcard.errors import InputError


@contextmanager
def binary_output(path: Path | None, *, for_terminal: bool = True) -> Iterator[BinaryIO]:
    if path is None:
        if sys.stdout.isatty() and not for_terminal:
            raise InputError("This format is not text. Name a file with --output, or redirect it.")
        yield sys.stdout.buffer
        return
    try:
        stream = path.open("wb")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from error
    with stream:
        yield stream


@contextmanager
def text_output(path: Path | None) -> Iterator[TextIO]:
    with binary_output(path) as stream:
        text = TextIOWrapper(stream, encoding="utf-8", newline="")
        yield text
        text.detach()
