"""How a fail rate is put to the reader, always with what it is a share of."""

from dataclasses import dataclass
from typing import Self

from reportcard.reports.tally import Tally
from reportcard.text.figures import percent

from .kit import Content, tag


@dataclass(frozen=True)
class FailRate:
    tally: Tally
    is_floor: bool
    """Rules can fail a reply that only a model can pass. So while most are undecided, the share of the
    decided runs near 100%, and the share of all, a lower bound, says more."""

    @classmethod
    def of(cls, tally: Tally) -> Self:
        return cls(tally, tally.undecided > tally.decided)

    @property
    def share(self) -> float | None:
        if self.is_floor:
            return self.tally.failed / self._out_of if self.tally.failed else None
        return self.tally.fail_rate

    @property
    def figure(self) -> Content:
        if self.share is None:
            return "undecided" if self.tally.undecided else "nothing to check"
        return tag("small", "at least " * self.is_floor), percent(self.share), tag("small", " failed")

    @property
    def counts(self) -> str:
        return f"{self.tally.failed:,} of {self._out_of:,}" + ("" if self.is_floor else " decided")

    def __str__(self) -> str:
        if not self.is_floor:
            return str(self.tally)
        return f"at least {percent(self.share)} ({self.counts})" if self.share else "undecided"

    @property
    def _out_of(self) -> int:
        return self.tally.applicable if self.is_floor else self.tally.decided
