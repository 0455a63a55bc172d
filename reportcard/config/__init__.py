"""Validated settings, from reportcard.toml."""

from reportcard.config.loading import load_settings
from reportcard.config.settings import Budgets, Price, Settings, Thresholds

__all__ = ["Budgets", "Price", "Settings", "Thresholds", "load_settings"]
