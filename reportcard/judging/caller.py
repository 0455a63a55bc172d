"""Makes calls within the rate limit and the cap, and repeats those that are worth it."""

from dataclasses import dataclass
from threading import Lock
from typing import Self

from reportcard.backends.judge import Completion, JudgeModel, JudgeStopped, Messages, TryLater, Unreachable
from reportcard.config.judge import JudgeSettings
from reportcard.judging.prompt import estimated_tokens, prompt_tokens
from reportcard.judging.rate_limit import RateLimit
from reportcard.judging.spending import Allowance
from reportcard.judging.verdicts import SCHEMA
from reportcard.model import Usage
from reportcard.text.figures import counted, dollars

_BACKOFF_S = (0.5, 1, 2)
_TIMES_TOLD_TO_WAIT = 10
_LONGEST_WAIT_S = 300
# Digits and some scripts take far more tokens than prose does.
_PROMPT_MARGIN = 2


class Cancelled(Exception):
    """The run ended before this call was made."""


@dataclass(frozen=True)
class Tab:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0

    def __add__(self, other: Self) -> "Tab":
        return Tab(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd,
        )

    def __str__(self) -> str:
        tokens = f"{self.input_tokens:,} + {self.output_tokens:,} tokens"
        cost = "price unknown" if self.cost_usd is None else dollars(self.cost_usd)
        return f"{counted(self.calls, 'call')}, {tokens}, {cost}"


class Caller:
    def __init__(self, settings: JudgeSettings, allowance: Allowance) -> None:
        self.tab = Tab()
        self._settings, self._allowance = settings, allowance
        self._model = JudgeModel(settings, SCHEMA)
        self._rate_limit = RateLimit(settings.requests_per_minute)
        self._lock = Lock()

    def call(self, messages: Messages) -> tuple[Completion, Tab]:
        backoffs, waits = iter(_BACKOFF_S), 0
        while True:
            try:
                return self._call_once(messages)
            except TryLater as setback:
                waits += 1
                wait_s = next(backoffs, None) if setback.wait_s is None else setback.wait_s
                if wait_s is None or waits > _TIMES_TOLD_TO_WAIT:
                    if isinstance(setback, Unreachable):
                        raise JudgeStopped(str(setback)) from setback
                    raise
                if wait_s > _LONGEST_WAIT_S:
                    raise JudgeStopped(
                        f"The judge's server asks for a pause of {wait_s:,.0f} s."
                    ) from setback
                self._rate_limit.hold(wait_s)

    def close(self) -> None:
        self._rate_limit.close()

    def _call_once(self, messages: Messages) -> tuple[Completion, Tab]:
        expected = prompt_tokens(messages)
        most = Usage(input_tokens=expected * _PROMPT_MARGIN, output_tokens=self._settings.max_output_tokens)
        with self._allowance.reserve(most) as charge:
            if not self._rate_limit.wait_for_turn():
                raise Cancelled
            try:
                completion = self._model.complete(messages)
            except TryLater as setback:
                if setback.billed:
                    charge.usage = most
                raise
            input_tokens = completion.usage.input_tokens or expected
            output_tokens = completion.usage.output_tokens or estimated_tokens(completion.text)
            counts = {"input_tokens": input_tokens, "output_tokens": output_tokens}
            charge.usage = completion.usage.model_copy(update=counts)
        tab = Tab(1, input_tokens, output_tokens, self._allowance.cost_usd(charge.usage))
        with self._lock:
            self.tab += tab
        return completion, tab
