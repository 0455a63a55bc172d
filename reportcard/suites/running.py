"""Runs a suite against a target, several cases at once, and stores the answers."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from time import monotonic, perf_counter, sleep

from reportcard.backends.retry import RateLimitError, Retries
from reportcard.errors import ReportcardError
from reportcard.model import Message, Reply, new_trace_id
from reportcard.pipeline.drain import drain
from reportcard.progress import OnProgress, no_progress
from reportcard.store.database import Store
from reportcard.store.replies import save_observed
from reportcard.store.suites import Run, StoredAnswer, count_traced, label_by_traces, save_run
from reportcard.suites.case import Case, Suite
from reportcard.suites.results import CaseExchange
from reportcard.suites.runs import find_run
from reportcard.targets.target import Ask, Prompt, Target

_LONGEST_ERROR = 300

TRACE_WAIT_S = 12
"""Exporters send a batch every 5 s by default."""

_POLL_S = 0.25


@dataclass(frozen=True)
class RunOptions:
    repeat: int = 1
    concurrency: int = 4
    timeout_s: float = 60


def ask_all(
    cases: Sequence[Case],
    target: Target,
    options: RunOptions,
    on_answer: Callable[[int, CaseExchange], None] = lambda place, exchange: None,
) -> list[CaseExchange]:
    """Every case in order, `options.repeat` times over. A call that fails becomes a reply with an error."""
    slots = asyncio.Semaphore(options.concurrency)

    async def play(place: int, case: Case, customer: _Customer) -> CaseExchange:
        async with slots:
            exchange = await customer.converse(case)
        on_answer(place, exchange)
        return exchange

    async def play_all() -> list[CaseExchange]:
        async with target.connect() as ask:
            customer = _Customer(ask, options.timeout_s)
            return await asyncio.gather(
                *(play(place, case, customer) for place, case in enumerate([*cases] * options.repeat))
            )

    return asyncio.run(play_all())


@dataclass
class _Customer:
    ask: Ask
    timeout_s: float
    waits_for_rate_limits: bool = True

    async def converse(self, case: Case) -> CaseExchange:
        session = f"suite-{secrets.token_hex(8)}"
        script = [*case.history, Message(role="user", content=case.question)]
        said: list[Message] = []
        replies: list[Reply] = []
        for turn, following in zip(script, [*script[1:], None], strict=True):
            if turn.role != "user" or (following and following.role == "assistant"):
                said.append(turn)
                continue
            documents = () if following else case.documents
            reply = await self._with_retries(Prompt(turn.content, tuple(said), documents, session))
            replies.append(reply.model_copy(update={"id": case.id}))
            if reply.error:
                break
            said += [turn, Message(role="assistant", content=reply.answer or "")]
        return CaseExchange(case, tuple(replies)).with_expectations()

    async def _with_retries(self, prompt: Prompt) -> Reply:
        """A rate limit says how fast we asked, and nothing about the release, so it is waited out."""
        retries = Retries()
        while True:
            reply, limit = await self._once(prompt)
            if not (limit and self.waits_for_rate_limits):
                return reply
            if (wait_s := retries.wait_after(limit)) is None:
                # A limit that outlasts every try is a spent quota, and each further case would wait too.
                self.waits_for_rate_limits = False
                return reply
            await asyncio.sleep(wait_s)

    async def _once(self, prompt: Prompt) -> tuple[Reply, RateLimitError | None]:
        prompt = replace(prompt, trace_id=new_trace_id("suite"))
        timestamp, started, limit = datetime.now(UTC), perf_counter(), None
        try:
            async with asyncio.timeout(self.timeout_s) as deadline:
                told = await self.ask(prompt)
        except ReportcardError:
            raise
        except Exception as error:
            limit = error if isinstance(error, RateLimitError) else None
            cause = (str(error) if limit else f"{type(error).__name__}: {error}")[:_LONGEST_ERROR]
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
        return Reply(**seen | told), limit


def run_suite(
    store: Store,
    suite: Suite,
    target: Target,
    options: RunOptions,
    *,
    label: str | None = None,
    service: str | None = None,
    trace_wait_s: float = 0,
    on_progress: OnProgress = no_progress,
) -> Run:
    """The run, not yet graded. Traces that come after `trace_wait_s` still join their replies.

    Answers are saved as they come, since they were paid for and the run may be interrupted.
    """
    store.create_folder()
    now = datetime.now(UTC)
    name = f"run-{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    run = Run(name, suite.name, label, target.name, now, len(suite.cases), options.repeat)
    answered: list[tuple[int, CaseExchange]] = []
    saved = 0

    def save_new() -> None:
        nonlocal saved
        if new := answered[saved:]:
            _save(store, run, service, dict(new))
            saved += len(new)

    def keep(place: int, exchange: CaseExchange) -> None:
        answered.append((place, exchange))
        # On another thread, or a wait for the store would count in the latency of the open requests.
        saver.submit(save_new)
        on_progress("Asking", len(answered), run.cases * run.repeats)

    try:
        with ThreadPoolExecutor(1) as saver:
            exchanges = ask_all(suite.cases, target, options, keep)
    finally:
        save_new()  # Whatever the thread could not save is tried again here, where an error is seen.
    traces = [reply.trace_id or "" for one in exchanges for reply in one.replies if not reply.error]
    _await_traces(store, traces, trace_wait_s, on_progress)
    with store.transaction() as db:
        label_by_traces(db, run.id)
    return find_run(store, run.id)


def _save(store: Store, run: Run, service: str | None, by_place: dict[int, CaseExchange]) -> None:
    stamp = {"run": run.id, "version": run.label} | ({"service": service} if service else {})
    answers = [
        StoredAnswer(reply.key, attempt, turns_left, exchange.case.model_dump_json(exclude_defaults=True))
        for attempt, exchange in by_place.items()
        for turns_left, reply in enumerate(reversed(exchange.replies))
    ]
    with store.transaction() as db:
        save_observed(
            db, [reply.model_copy(update=stamp) for one in by_place.values() for reply in one.replies]
        )
        save_run(db, run, answers)


def _await_traces(store: Store, traces: Sequence[str], wait_s: float, on_progress: OnProgress) -> None:
    deadline = monotonic() + wait_s
    while True:
        drain(store)
        with store.transaction() as db:
            arrived = count_traced(db, traces)
        if arrived == len(traces) or monotonic() >= deadline:
            return
        on_progress("Traces", arrived, len(traces))
        sleep(_POLL_S)
