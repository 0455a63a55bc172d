"""A user's own checks: plain functions of one reply."""

import runpy
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from inspect import getdoc
from pathlib import Path

from reportcard.checks.base import Check, each
from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.errors import InputError, did_you_mean
from reportcard.model import FAMILIES, STATUSES, Family, Finding, Reply


def check(*, family: Family, name: str | None = None) -> Callable[[Callable[[Reply], Finding]], Check]:
    """Make a check of a function that takes a `Reply` and returns a `Finding`."""
    if family not in FAMILIES:
        raise InputError(f'There is no family "{family}". {did_you_mean(family, FAMILIES)}')

    def make_check(function: Callable[[Reply], Finding]) -> Check:
        def rule(reply: Reply, _: Settings) -> Finding:
            finding = function(reply)
            if not isinstance(finding, Finding) or finding.status not in STATUSES:
                raise TypeError(f"expected a Finding with one of the statuses {', '.join(STATUSES)}")
            digest(finding)  # What cannot be stored must fail here, for this reply alone.
            return finding

        return Check(
            name=name or function.__name__,
            family=family,
            about=getdoc(function) or "A check of your own.",
            reads=tuple(Reply.model_fields),
            rules=each(rule),
        )

    return make_check


def checks_in(path: Path) -> list[Check]:
    """The checks that a Python file defines. Editing the file makes a new version of them."""
    try:
        return _run(path, digest(path.read_text(encoding="utf-8")))
    except Exception as error:
        raise InputError(f"{path}: cannot load its checks: {type(error).__name__}: {error}") from error


@lru_cache
def _run(path: Path, version: str) -> list[Check]:
    defined = runpy.run_path(str(path)).values()
    checks = [replace(found, version=version) for found in defined if isinstance(found, Check)]
    if not checks:
        raise ValueError("no function in it is marked with @check(family=...)")
    return checks
