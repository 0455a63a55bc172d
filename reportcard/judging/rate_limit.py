"""Spaces out the calls of all threads."""

from threading import Event, Lock
from time import monotonic


class RateLimit:
    def __init__(self, requests_per_minute: float) -> None:
        self._gap_s = 60 / requests_per_minute
        self._next_at = 0.0
        self._lock = Lock()
        self._closed = Event()

    def wait_for_turn(self) -> bool:
        """False once it is closed."""
        while not self._closed.is_set():
            with self._lock:
                wait_s = self._next_at - monotonic()
                if wait_s <= 0:
                    self._next_at = monotonic() + self._gap_s
                    return True
            self._closed.wait(wait_s)
        return False

    def hold(self, seconds: float) -> None:
        """A server that asks one caller to wait means all of them."""
        with self._lock:
            self._next_at = max(self._next_at, monotonic() + seconds)

    def close(self) -> None:
        self._closed.set()
