"""What is kept about a load test besides its requests. Never a header or a key."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from reportcard.config import Budgets, Settings
from reportcard.config.section import Positive
from reportcard.model import Family

Shape = Literal["steady", "ramp", "spike", "sweep"]

CUT_OFF = "cut_off"
"""In place of an error kind: the request was still open when the run was stopped."""


class Stage(BaseModel, frozen=True):
    rate: Positive
    duration_s: Positive

    @property
    def requests(self) -> int:
        return max(round(self.rate * self.duration_s), 1)


class LoadRun(BaseModel):
    id: str
    started_at: datetime
    address: str
    shape: Shape
    stages: list[Stage]
    timeout_s: Positive
    seed: int
    label: str | None = None
    service: str | None = None
    budgets: Budgets = Budgets()
    """Those that it ran under, so that its verdict reads the same later."""
    stopped: bool = False
    sample: int = 0
    """How many answers of each stage went to the local models."""
    checks: dict[str, Family] = {}
    """Those that were on when it was graded."""

    def hold_to_budgets(self, settings: Settings, service: str | None) -> None:
        self.service, self.budgets = service, settings.for_service(service).budgets

    @property
    def in_time_s(self) -> float:
        """A reply's own budget, or the p95's where only that is set."""
        return self.budgets.p95_s if self.budgets.is_default("latency_s") else self.budgets.latency_s
