"""Writes a file so that it gets its name only once it is whole."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from reportcard.errors import InputError, ReportcardError


@contextmanager
def whole_file(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A failure leaves the old file as it was. Only its owner can ever read a private file."""
    is_open = False
    try:
        is_device_or_pipe = path.exists() and not path.is_file()
        with path.open("wb") if is_device_or_pipe else _replacing(path.resolve(), private) as stream:
            is_open = True
            yield stream
    except OSError as error:
        kind = ReportcardError if is_open else InputError
        raise kind(f"{path}: cannot be written: {error.strerror}.") from error


def write_whole(path: Path, content: bytes, *, private: bool = False) -> None:
    with whole_file(path, private=private) as stream:
        stream.write(content)


@contextmanager
def _replacing(target: Path, private: bool) -> Iterator[BinaryIO]:
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.unfinished")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            if target.exists() and not private:
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Waits until a file, or the names in a folder, are on disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
