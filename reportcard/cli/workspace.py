"""Opens what a command works on."""

from pathlib import Path

from reportcard.checks.registry import all_checks
from reportcard.cli.terminal import warn
from reportcard.config import Settings, load_settings
from reportcard.errors import did_you_mean
from reportcard.judge.plan import JudgePlan
from reportcard.pipeline.drain import drain
from reportcard.store.database import Store
from reportcard.store.tag_attributes import remember_tag_attributes


def open_workspace(data: Path | None, config: Path | None) -> tuple[Store, Settings]:
    """Valid settings, and a store that holds everything the receiver has acknowledged so far."""
    settings = load_settings(config)
    all_checks(settings)
    if settings.judge.model:
        JudgePlan.of(settings)
    store = Store(data)
    remember_tag_attributes(store, settings)
    drain(store)
    return store, settings


def warn_if_unknown(service: str | None, settings: Settings) -> None:
    if service and settings.services and service not in settings.services:
        advice = did_you_mean(service, settings.services)
        warn(f"The settings have no [services.{service}], so the general ones hold. {advice}")
