"""Finding personal data, and hiding it."""

from reportcard.privacy.entity import Entity
from reportcard.privacy.finder import find
from reportcard.privacy.masker import Masker

__all__ = ["Entity", "Masker", "find"]
