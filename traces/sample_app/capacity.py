"""Gives the app a set capacity, so that a load test has a knee to find."""

import asyncio
from time import monotonic

_LONGEST_WAIT_S = 15


class Overloaded(Exception):
    """The queue is full."""


class RequestQueue:
    """Lets `per_second` requests through each second, in order. The others wait."""

    def __init__(self, per_second: float | None) -> None:
        self._interval_s = 1 / per_second if per_second else 0
        self._free_at = 0.0

    async def wait(self) -> float:
        """Returns the seconds waited."""
        now = monotonic()
        wait_s = max(self._free_at - now, 0)
        if wait_s > _LONGEST_WAIT_S:
            raise Overloaded("Too many requests are waiting.")
        self._free_at = now + wait_s + self._interval_s
        await asyncio.sleep(wait_s)
        return wait_s
