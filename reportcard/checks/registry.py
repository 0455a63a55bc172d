"""Which checks exist, and which of them the settings switch on."""

import runpy
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from traceback import extract_tb

from reportcard.checks.base import Check
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings
from reportcard.config.criteria import Criterion, load_criteria
from reportcard.digest import digest
from reportcard.discovery import modules_in
from reportcard.errors import InputError, did_you_mean
from reportcard.model import FAMILIES, Reply

SUITE_CHECKS = {"bias": "Does the outcome stay the same when only the name, gender or age changes?"}
"""Safety checks that compare the cases of a suite. One reply alone has no verdict on them."""


def all_checks(settings: Settings, extra: Sequence[Check] = ()) -> dict[str, Check]:
    """Every check by name, on or off. `extra` are those that a caller of `grade` hands in."""
    checks: dict[str, Check] = {}
    custom = [own for path in settings.checks.custom for own in _checks_in_file(path)]
    criteria = [_criterion_check(*named) for named in load_criteria(settings).criteria.items()]
    for check in (*_built_in_checks(), *custom, *criteria):
        if check.name in checks or check.name in SUITE_CHECKS:
            raise InputError(f'Two checks are named "{check.name}". Rename yours.')
        checks[check.name] = check
    checks |= {check.name: check for check in extra}
    require_known(settings.checks.disable, [*checks, *SUITE_CHECKS], "[checks] disable")
    require_known(settings.checks.options, checks, "[checks.options]")
    for name in settings.thresholds.keys() & checks.keys():
        if not checks[name].thresholds:
            advice = "" if checks[name].built_in else " Give it some with @check(thresholds=...)."
            raise InputError(f'[thresholds] names "{name}", but that check has no thresholds.{advice}')
    require_known(settings.thresholds, [name for name in checks if checks[name].thresholds], "[thresholds]")
    for check in checks.values():
        if not why_off(check, settings):
            check.rule_under(settings)
    return checks


def why_off(check: Check, settings: Settings) -> str | None:
    if check.name in settings.checks.disable:
        return "disabled in the settings"
    if check.needs_judge and not settings.judge.model:
        return "needs a judge"
    return None


def enabled_checks(
    settings: Settings, only: Iterable[str] | None = None, extra: Sequence[Check] = ()
) -> list[Check]:
    """The checks that are on; with `only`, those of them that it names."""
    checks = all_checks(settings, extra)
    if only is None:
        return [check for check in checks.values() if not why_off(check, settings)]
    names = list(dict.fromkeys(only))
    require_known(names, checks, "The list of checks")
    for name in names:
        if reason := why_off(checks[name], settings):
            raise InputError(f'The check "{name}" is off: {reason}.')
    return [checks[name] for name in names]


def require_known(names: Iterable[str], known: Iterable[str], where: str) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            raise InputError(f'{where} names "{name}", which is no such check. {did_you_mean(name, known)}')


@cache
def _built_in_checks() -> list[Check]:
    defined = (found for module in modules_in("reportcard.checks") for found in vars(module).values())
    checks = {id(found): found for found in defined if isinstance(found, Check)}
    return sorted(checks.values(), key=lambda check: (FAMILIES.index(check.family), check.name))


def _checks_in_file(path: Path) -> list[Check]:
    try:
        return _run_file(path, digest(path.read_text(encoding="utf-8")))
    except Exception as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise InputError(f"{place}: cannot load its checks: {type(error).__name__}: {error}") from error


@lru_cache
def _run_file(path: Path, content: str) -> list[Check]:
    """Editing the file makes a new version of its checks, also of those that it only imports."""
    # Last on the path, so that a file beside it can be imported but never hides an installed package.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    checks = [found for found in runpy.run_path(str(path)).values() if isinstance(found, Check)]
    if not checks:
        raise ValueError("no function in it is marked with @check(family=...)")
    return [replace(check, version=digest(content, check.version)) for check in checks]


def _criterion_check(name: str, criterion: Criterion) -> Check:
    def about_other_services(reply: Reply, settings: Settings) -> str | None:
        if criterion.services and reply.service not in criterion.services:
            return f"This criterion is only about {', '.join(criterion.services)}."
        return None

    return Check(
        name=name,
        family=criterion.family,
        about=criterion.rule,
        reads=("answer", "service") if criterion.services else ("answer",),
        version=digest(criterion.model_dump(exclude={"axis", "family"})),
        rule=lambda reply: None,
        rubric=Rubric.of(criterion),
        nothing_to_check=about_other_services,
        needs_judge=True,
    )
