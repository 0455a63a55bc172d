"""How long work tells a user interface how far it has come."""

from collections.abc import Callable

OnProgress = Callable[[str, int, int], None]
"""Called with the name of a stage, the items done, and their total. A total of 0 is unknown."""


def no_progress(stage: str, done: int, total: int) -> None:
    """For a caller that shows none."""
