"""A user's own checks: plain functions of one reply."""

import runpy
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from inspect import getdoc
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from reportcard.checks.base import Check, each
from reportcard.config import Settings
from reportcard.config.loading import describe_faults
from reportcard.digest import digest
from reportcard.errors import InputError, did_you_mean
from reportcard.model import FAMILIES, Family, Finding, Reply

_FINDING = TypeAdapter(Finding)


def check(*, family: Family, name: str | None = None) -> Callable[[Callable[[Reply], Finding]], Check]:
    """Make a check of a function that takes a `Reply` and returns a `Finding`."""
    if family not in FAMILIES:
        raise InputError(f'There is no family "{family}". {did_you_mean(family, FAMILIES)}')

    def make_check(function: Callable[[Reply], Finding]) -> Check:
        def rule(reply: Reply, _: Settings) -> Finding:
            return _sound(function(reply))

        return Check(
            name=name or function.__name__,
            family=family,
            about=getdoc(function) or "A check of your own.",
            reads=tuple(Reply.model_fields),
            rules=each(rule),
        )

    return make_check


def _sound(finding: object) -> Finding:
    """What could not be stored and read back must fail here, for this reply alone."""
    if not isinstance(finding, Finding):
        raise TypeError(f"it returned {type(finding).__name__}, not a Finding")
    if finding.score is not None and not 0 <= finding.score <= 1:
        raise ValueError(f"a score is from 0 to 1, not {finding.score}")
    try:
        return _FINDING.validate_json(_FINDING.dump_json(finding, warnings=False))
    except ValidationError as error:
        raise ValueError("; ".join(describe_faults(error))) from error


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
