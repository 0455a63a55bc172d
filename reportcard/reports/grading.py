"""Report cards for replies in memory, with no store."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportcard.backends.prices import bill_for
from reportcard.checks.base import Check
from reportcard.checks.registry import enabled_checks
from reportcard.checks.runner import run_checks
from reportcard.config import Settings, load_settings
from reportcard.ingest.reply_logs import reply_from
from reportcard.judging.in_memory import judge_findings
from reportcard.model import Card, Reply
from reportcard.reports.cards import Syllabus

_BATCH = 256


def grade(
    replies: Iterable[Reply | Mapping[str, Any]],
    settings: Settings | Path | str | None = None,
    *,
    checks: Iterable[str | Check] | None = None,
    rules_only: bool = False,
) -> list[Card]:
    """A card for each reply, in order. A dict is read like a row of a reply log.

    `settings` defaults to ./reportcard.toml if there is one. `checks` chooses the work, by name or as
    functions marked with `@check`; the other checks stay on the card as unverified.
    """
    settings = settings if isinstance(settings, Settings) else load_settings(settings)
    chosen = _resolve(checks, settings)
    syllabus = Syllabus.of(settings)
    syllabus = replace(
        syllabus, family_of=syllabus.family_of | {check.name: check.family for check in chosen}
    )
    graded = [reply if isinstance(reply, Reply) else reply_from(reply) for reply in replies]
    batches = (graded[start : start + _BATCH] for start in range(0, len(graded), _BATCH))
    results = [
        found for batch in batches for found in run_checks(chosen, batch, settings, use_models=not rules_only)
    ]
    if settings.judge.model and not rules_only:
        results = judge_findings(graded, results, settings)
    return [
        syllabus.card(reply, findings, bill_for(reply, settings).usd)
        for reply, findings in zip(graded, results, strict=True)
    ]


def _resolve(checks: Iterable[str | Check] | None, settings: Settings) -> list[Check]:
    if checks is None:
        return enabled_checks(settings)
    checks = list(checks)
    named = enabled_checks(settings, [check for check in checks if isinstance(check, str)])
    return named + [check for check in checks if isinstance(check, Check)]
