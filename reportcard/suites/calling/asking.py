"""Plays the cases of a suite against a target, several at a time."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from time import perf_counter

from reportcard.errors import ReportcardError
from reportcard.model import Message, Reply, new_trace_id
from reportcard.suites.calling.target import Ask, Busy, Prompt, Target
from reportcard.suites.case import Case
from reportcard.suites.results import Exchange

_WAITS_WHEN_BUSY_S = (1, 4, 15, 40)
_LONGEST_ERROR = 300


@dataclass(frozen=True)
class Pace:
    repeat: int = 1
    concurrency: int = 4
    timeout_s: float = 60


def ask_all(
    cases: Sequence[Case], target: Target, pace: Pace, on_answer: Callable[[Exchange], None] = lambda _: None
) -> list[Exchange]:
    """Every case in order, `pace.repeat` times over. A call that fails becomes a reply with an error."""
    seats = asyncio.Semaphore(pace.concurrency)

    async def play(case: Case, customer: _Customer) -> Exchange:
        async with seats:
            exchange = await customer.converse(case)
        on_answer(exchange)
        return exchange

    async def play_all() -> list[Exchange]:
        async with target.connect() as ask:
            customer = _Customer(ask, pace.timeout_s)
            return await asyncio.gather(*(play(case, customer) for case in [*cases] * pace.repeat))

    return asyncio.run(play_all())


@dataclass
class _Customer:
    ask: Ask
    timeout_s: float
    waits_s: tuple[int, ...] = _WAITS_WHEN_BUSY_S

    async def converse(self, case: Case) -> Exchange:
        session = f"suite-{secrets.token_hex(8)}"
        script = [*case.history, Message(role="user", content=case.question)]
        said: list[Message] = []
        replies: list[Reply] = []
        for turn, following in zip(script, [*script[1:], None], strict=True):
            if turn.role != "user" or (following and following.role == "assistant"):
                said.append(turn)
                continue
            documents = () if following else case.documents
            reply = await self._patiently(Prompt(turn.content, tuple(said), documents, session))
            replies.append(reply.model_copy(update={"id": case.id}))
            if reply.error:
                break
            said += [turn, Message(role="assistant", content=reply.answer or "")]
        return Exchange(case, tuple(replies)).with_expectations()

    async def _patiently(self, prompt: Prompt) -> Reply:
        """A rate limit says how fast we asked, and nothing about the release, so it is waited out."""
        reply, busy = await self._once(prompt)
        for wait_s in self.waits_s:
            if busy:
                await asyncio.sleep(wait_s)
                reply, busy = await self._once(prompt)
        if busy:
            # A limit that outlasts all that is a spent quota, and each further case would wait as long.
            self.waits_s = ()
        return reply

    async def _once(self, prompt: Prompt) -> tuple[Reply, bool]:
        prompt = replace(prompt, trace_id=new_trace_id("suite"))
        timestamp, started, busy = datetime.now(UTC), perf_counter(), False
        try:
            async with asyncio.timeout(self.timeout_s) as deadline:
                told = await self.ask(prompt)
        except ReportcardError:
            raise
        except Exception as error:
            busy = isinstance(error, Busy)
            cause = (str(error) if busy else f"{type(error).__name__}: {error}")[:_LONGEST_ERROR]
            told = {"error": f"No answer came within {self.timeout_s:g} s." if deadline.expired() else cause}
        seen = {
            "key": prompt.trace_id[-16:],
            "origin": "suite",
            "trace_id": prompt.trace_id,
            "timestamp": timestamp,
            "session_id": prompt.session,
            "question": prompt.text,
            "history": prompt.history,
            "latency_s": round(perf_counter() - started, 4),
        }
        return Reply(**seen | told), busy
