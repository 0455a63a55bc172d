"""Stable short hashes, for keys and fingerprints."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from hashlib import blake2b
from inspect import unwrap
from pathlib import Path

import orjson
from pydantic_core import to_jsonable_python

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^ *from reportcard\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)
_ANY_IMPORT = re.compile(r"^ *(?:from|import) (\w+)", re.MULTILINE)


def digest(*parts: object, size: int = 8) -> str:
    """Hash JSON-like values and pydantic models to `size` bytes of hex, the same in every process."""
    encoded = orjson.dumps(parts, default=to_jsonable_python, option=orjson.OPT_SORT_KEYS)
    return blake2b(encoded, digest_size=size).hexdigest()


def code_digest(functions: Iterable[Callable[..., object]], packages: tuple[str, ...]) -> str:
    """Hash the files of these functions, and all that they import from these packages of ours.

    For a user's function, the files that it imports from its own folder count too.
    """
    codes = (getattr(unwrap(function), "__code__", None) for function in functions)
    waiting = [path for code in codes if code and (path := Path(code.co_filename)).is_file()]
    hashes: dict[Path, str] = {}
    while waiting:
        if (path := waiting.pop()) not in hashes:
            # A user's file may be edited while the process runs.
            read = _read_once if path.is_relative_to(_PACKAGE) else _read
            hashes[path], imported = read(path, packages)
            waiting += imported
    return digest(sorted(hashes.values()))


def _read(path: Path, packages: tuple[str, ...]) -> tuple[str, list[Path]]:
    source = path.read_text(encoding="utf-8", errors="replace")
    modules = [
        _PACKAGE.joinpath(*module.split("."), name)
        for module, names in _IMPORT.findall(source)
        if module.partition(".")[0] in packages
        for name in ("", *re.findall(r"\w+", names))
    ]
    if not path.is_relative_to(_PACKAGE):
        modules += [path.with_name(name) for name in _ANY_IMPORT.findall(source) if name != _PACKAGE.name]
    files = (file for module in modules for file in (module.with_suffix(".py"), module / "__init__.py"))
    return digest(source), [file for file in files if file.is_file()]


_read_once = cache(_read)
