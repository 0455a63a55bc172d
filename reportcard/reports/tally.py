"""Counts of statuses, and the rate that they give."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from reportcard.model import STATUSES, Status
from reportcard.text.figures import percent


@dataclass
class Tally:
    counts: Counter[Status] = field(default_factory=Counter)

    @property
    def failed(self) -> int:
        return self.counts["fail"]

    @property
    def decided(self) -> int:
        return self.counts["pass"] + self.counts["fail"]

    @property
    def undecided(self) -> int:
        return self.counts["unverified"] + self.counts["error"]

    @property
    def applicable(self) -> int:
        return self.decided + self.undecided

    @property
    def fail_rate(self) -> float | None:
        """Of the decided replies alone: counting the undecided would treat them as passes."""
        return self.failed / self.decided if self.decided else None

    def __str__(self) -> str:
        return (
            f"{percent(self.fail_rate)} ({self.failed:,} of {self.decided:,})"
            if self.decided
            else "none decided"
        )

    def as_json(self) -> dict[str, Any]:
        counts: dict[str, int] = {status: self.counts[status] for status in STATUSES}
        return {**counts, "decided": self.decided, "fail_rate": self.fail_rate}
