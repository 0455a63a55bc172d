"""The daily spending cap. The most that a call can cost is set aside before it is made."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from threading import Condition

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from reportcard.backends.prices import call_cost, price_of
from reportcard.config import Settings
from reportcard.files import write_whole
from reportcard.judge.model import JudgeFatalError
from reportcard.model import Usage
from reportcard.text.formatting import dollars


class CapReachedError(Exception):
    """The next call could take today's spending over the cap."""


class DailySpend(BaseModel):
    day: str
    usd: float = 0
    unpriced_tokens: int = 0


@dataclass
class Charge:
    usage: Usage


class SpendLimit:
    """Given a data folder, it is shared by every process that uses it, and outlasts a kill."""

    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        self._settings = settings
        self._path = folder / "judge-spending.json" if folder else None
        self._spent = DailySpend(day="")
        self._changed = Condition()
        self._calls_under_way = 0

    def cost_usd(self, usage: Usage) -> float | None:
        price = price_of(self._settings.judge.model or "", self._settings, usage.input_tokens or 0)
        return call_cost(usage, price) if price else None

    def __str__(self) -> str:
        judge, spent = self._settings.judge, self._today()
        if self.cost_usd(Usage()) is None:
            return (
                f"{spent.unpriced_tokens:,} of today's {judge.daily_cap_tokens:,} tokens are spent"
                " ([judge] daily_cap_tokens, as the model has no price)"
            )
        return (
            f"{dollars(spent.usd)} of today's {dollars(judge.daily_cap_usd)} is spent ([judge] daily_cap_usd)"
        )

    @contextmanager
    def reserve(self, most: Usage) -> Iterator[Charge]:
        """The caller puts what was really used in the charge. After a kill, the most stays spent."""
        with self._changed:
            # Calls under way will hand back most of what they set aside.
            while not (day := self._take(most)):
                if not self._calls_under_way:
                    raise CapReachedError(
                        f"Stopped at the spending cap: {self}, and the next call could exceed it."
                    )
                self._changed.wait()
            self._calls_under_way += 1
        charge = Charge(Usage())
        try:
            yield charge
        finally:
            with self._changed:
                self._calls_under_way -= 1
                self._changed.notify_all()
                with self._ledger() as spent:
                    if spent.day == day:
                        self._add(spent, most, -1)
                    self._add(spent, charge.usage, +1)

    def _take(self, most: Usage) -> str | None:
        """The day on which it was set aside, if there was room."""
        judge = self._settings.judge
        with self._ledger() as spent:
            if (usd := self.cost_usd(most)) is None:
                fits = spent.unpriced_tokens + _tokens(most) <= judge.daily_cap_tokens
            else:
                fits = spent.usd + usd <= judge.daily_cap_usd
            if not fits:
                return None
            self._add(spent, most, +1)
            return spent.day

    def _add(self, spent: DailySpend, usage: Usage, sign: int) -> None:
        if (usd := self.cost_usd(usage)) is None:
            spent.unpriced_tokens += sign * _tokens(usage)
        else:
            spent.usd = round(spent.usd + sign * usd, 12)

    @contextmanager
    def _ledger(self) -> Iterator[DailySpend]:
        if not self._path:
            self._spent = self._today()
            yield self._spent
            return
        with FileLock(self._path.with_suffix(".lock"), mode=0o600):
            spent = self._today()
            yield spent
            write_whole(self._path, spent.model_dump_json().encode())

    def _today(self) -> DailySpend:
        spent, today = self._spent, datetime.now(UTC).date().isoformat()
        if self._path and self._path.exists():
            try:
                spent = DailySpend.model_validate_json(self._path.read_bytes())
            except ValidationError as error:
                raise JudgeFatalError(
                    f"{self._path} is damaged. Delete it to count today from zero."
                ) from error
        return spent if spent.day == today else DailySpend(day=today)


def _tokens(usage: Usage) -> int:
    return (usage.input_tokens or 0) + (usage.output_tokens or 0)
