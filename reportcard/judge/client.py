"""Calls the judge within the rate limit and the spending limit, and retries calls that fail."""

from dataclasses import dataclass
from threading import Event, Lock
from time import monotonic
from typing import Self

from reportcard.backends.provider_errors import CallFailedError, TimedOutError, UnreachableError
from reportcard.backends.retry import LONGEST_WAIT_S, RateLimitError, Retries, RetryableError
from reportcard.config.settings import JudgeSettings
from reportcard.judge.model import JudgeFatalError, JudgeModel, JudgeResponse, Messages
from reportcard.judge.prompt import estimated_tokens, prompt_tokens
from reportcard.judge.spending import SpendLimit
from reportcard.judge.verdicts import SCHEMA
from reportcard.model import Usage
from reportcard.text.formatting import counted, dollars

# Digits and some scripts take far more tokens than prose does.
_PROMPT_MARGIN = 2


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


class CallCancelledError(Exception):
    """The run ended before this call was made."""


@dataclass(frozen=True)
class JudgeUsage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0

    def __add__(self, other: Self) -> "JudgeUsage":
        return JudgeUsage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd,
        )

    def __str__(self) -> str:
        tokens = f"{self.input_tokens:,} + {self.output_tokens:,} tokens"
        cost = "price unknown" if self.cost_usd is None else dollars(self.cost_usd)
        return f"{counted(self.calls, 'call')}, {tokens}, {cost}"


class JudgeClient:
    def __init__(self, settings: JudgeSettings, spend_limit: SpendLimit) -> None:
        self.judge_usage = JudgeUsage()
        self._settings, self._spend_limit = settings, spend_limit
        self._model = JudgeModel(settings, SCHEMA)
        self._rate_limit = RateLimit(settings.requests_per_minute)
        self._lock = Lock()

    def call(self, messages: Messages) -> tuple[JudgeResponse, JudgeUsage]:
        retries = Retries()
        while True:
            try:
                return self._call_once(messages)
            except RetryableError as error:
                if (wait_s := retries.wait_after(error)) is None:
                    raise self._given_up(error) from error
                self._rate_limit.hold(wait_s)

    def _given_up(self, error: RetryableError) -> Exception:
        judge = f'The judge "{self._settings.model}"'
        if isinstance(error, UnreachableError):
            return JudgeFatalError(f"{judge} cannot be reached. Check the network and [judge] api_base.")
        if error.wait_s and error.wait_s > LONGEST_WAIT_S:
            return JudgeFatalError(f"{judge} asks for a pause of {error.wait_s:,.0f} s.")
        if isinstance(error, RateLimitError):
            return JudgeFatalError(f"{judge} stays over its rate limit. Lower [judge] requests_per_minute.")
        return CallFailedError(str(error))

    def close(self) -> None:
        self._rate_limit.close()

    def _call_once(self, messages: Messages) -> tuple[JudgeResponse, JudgeUsage]:
        expected = prompt_tokens(messages)
        most_input, most_output = expected * _PROMPT_MARGIN, self._settings.max_output_tokens
        most = Usage(input_tokens=most_input, output_tokens=most_output)
        with self._spend_limit.reserve(most) as charge:
            if not self._rate_limit.wait_for_turn():
                raise CallCancelledError
            try:
                completion = self._model.complete(messages, most_input + most_output)
            except TimedOutError:
                charge.usage = most
                raise
            input_tokens = completion.usage.input_tokens or expected
            output_tokens = completion.usage.output_tokens or estimated_tokens(completion.text)
            counts = {"input_tokens": input_tokens, "output_tokens": output_tokens}
            charge.usage = completion.usage.model_copy(update=counts)
        judge_usage = JudgeUsage(1, input_tokens, output_tokens, self._spend_limit.cost_usd(charge.usage))
        with self._lock:
            self.judge_usage += judge_usage
        return completion, judge_usage
