"""Finding personal data, and hiding it."""

from reportcard.privacy.finder import find
from reportcard.privacy.found import Found
from reportcard.privacy.masker import Masker

__all__ = ["Found", "Masker", "find"]
