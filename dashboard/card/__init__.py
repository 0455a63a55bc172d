"""One report card on screen."""

from .conversation import conversation
from .verdicts import verdicts

__all__ = ["conversation", "verdicts"]
