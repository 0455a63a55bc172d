"""Finds the modules of a package, so that a new check, dialect, command or page is one new file."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any


def discover(package: str, attribute: str) -> list[Any]:
    """The value of `attribute` in each module of `package` that defines it, in order of module name."""
    names = sorted(found.name for found in iter_modules(import_module(package).__path__))
    modules = (import_module(f"{package}.{name}") for name in names)
    return [getattr(module, attribute) for module in modules if hasattr(module, attribute)]
