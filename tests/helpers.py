"""Shorthand that many tests share."""

from reportcard.checks.registry import enabled_checks
from reportcard.checks.runner import run_checks
from reportcard.config import Settings
from reportcard.model import Reply


def finding_of(check, settings=None, **reply):
    """What one check says about the reply with these fields."""
    settings = Settings.model_validate(settings or {})
    [findings] = run_checks(enabled_checks(settings, [check]), [Reply(**reply)], settings)
    return findings[check]
