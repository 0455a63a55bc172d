"""The search for the highest rate that an app holds: double until it breaks, then close in."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Self

from reportcard.reports.load.run import Stage

from .schedule import check_rates

MAX_STAGES = 10

_FIRST_SHARE = 1 / 8
_CLOSE_ENOUGH = 1.06
_MOST_HALVINGS = 2


@dataclass(frozen=True)
class Sweep:
    first: float
    highest: float
    duration_s: float
    held: float | None = None
    broke: float | None = None
    tried: int = 0

    @classmethod
    def up_to(cls, rate: float, duration_s: float, from_rate: float | None = None) -> Self:
        check_rates(rate, duration_s, from_rate)
        return cls(from_rate or rate * _FIRST_SHARE, rate, duration_s)

    def next_stage(self) -> Stage | None:
        rate = self._next_rate() if self.tried < MAX_STAGES else None
        return Stage(rate=rate, duration_s=self.duration_s) if rate else None

    def after(self, stage: Stage, *, held: bool) -> Self:
        if held:
            return replace(self, held=stage.rate, tried=self.tried + 1)
        return replace(self, broke=stage.rate, tried=self.tried + 1)

    def most_requests(self) -> int:
        """Whichever way each stage turns out."""
        if not (stage := self.next_stage()):
            return 0
        return stage.requests + max(self.after(stage, held=held).most_requests() for held in (True, False))

    def _next_rate(self) -> float | None:
        if self.held and self.broke:
            between = float(f"{sqrt(self.held * self.broke):.3g}")
            return between if self.broke > self.held * _CLOSE_ENOUGH else None
        if self.held:
            return min(self.held * 2, self.highest) if self.held < self.highest else None
        if self.broke:
            return self.broke / 2 if self.tried <= _MOST_HALVINGS else None
        return self.first
