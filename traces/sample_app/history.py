"""Two weeks of two services, played in seconds: the spans are real, and their clocks are set back."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from random import Random
from time import time_ns
from typing import Any, NamedTuple, cast

from opentelemetry.context import Context
from opentelemetry.trace import Span, Tracer, use_span

from .assistant import Assistant
from .chat import ChatMessage, ModelError
from .scripted import Line, ScriptedModel, conversations
from .telemetry import SHOP, as_json, tracer_provider

RETURNS = "returns-assistant"

_SCRIPTS = {SHOP: "script.yaml", RETURNS: "returns.yaml"}
_DAYS = 14
_CONVERSATIONS_A_DAY = 10
_ROUNDS_SINCE_THE_RELEASE = 4
_AT_ONCE = 12
_DAY_NS = 86_400 * 10**9


class _Talk(NamedTuple):
    service: str
    version: int
    days_ago: float
    lines: list[Line]


class _BackdatedTracer:
    """The one method of a tracer that the assistant calls."""

    def __init__(self, tracer: Tracer, days: float, channel: str) -> None:
        self._tracer, self._shift_ns, self._channel = tracer, int(days * _DAY_NS), channel

    @contextmanager
    def start_as_current_span(self, *arguments: Any, **options: Any) -> Iterator[Span]:
        options["start_time"] = time_ns() - self._shift_ns
        span = self._tracer.start_span(*arguments, **options)
        span.set_attribute("metadata", as_json({"channel": self._channel}))
        try:
            with use_span(span):
                yield span
        finally:
            span.end(time_ns() - self._shift_ns)


def play_history(otlp_endpoint: str) -> None:
    """The shop's last day is left to the conversations that are played live."""
    talks = list(_talks(Random(0)))
    with ExitStack() as stack:
        tracers = {}
        for service, version in {talk[:2] for talk in talks}:
            provider = tracer_provider(otlp_endpoint, version, service)
            stack.callback(provider.shutdown)
            tracers[service, version] = provider.get_tracer(service)
        asyncio.run(_play_all(talks, tracers))


def _talks(random: Random) -> Iterator[_Talk]:
    for service, script in _SCRIPTS.items():
        # Taking the script round and round keeps each kind of failure as common as it is live.
        scripted = conversations(script)
        rounds = [lines for _ in range(_DAYS) for lines in random.sample(scripted, len(scripted))]
        for place, lines in enumerate(rounds[: (_DAYS - 1) * _CONVERSATIONS_A_DAY]):
            yield _Talk(service, 1, 1.01 + (place + random.random()) / _CONVERSATIONS_A_DAY * 0.99, lines)
    for lines in conversations(_SCRIPTS[RETURNS]) * _ROUNDS_SINCE_THE_RELEASE:
        yield _Talk(RETURNS, 2, random.uniform(0.01, 0.6), lines)


async def _play_all(talks: list[_Talk], tracers: dict[tuple[str, int], Tracer]) -> None:
    slots = asyncio.Semaphore(_AT_ONCE)

    async def play(number: int, talk: _Talk) -> None:
        tracer = _BackdatedTracer(tracers[talk[:2]], talk.days_ago, "web" if number % 3 else "app")
        model = ScriptedModel(talk.version, _SCRIPTS[talk.service])
        assistant, messages = Assistant(model, cast(Tracer, tracer), 1, None), []
        async with slots:
            for line in talk.lines:
                messages.append(ChatMessage("user", line.ask))
                with suppress(ModelError):
                    said = await assistant.reply(messages, f"past-{number:03}", Context(), lambda _: None)
                    messages.append(said.message)

    # In the order of their dates, a moment when this machine is busy would look like a slow release.
    await asyncio.gather(*(play(*one) for one in Random(0).sample(list(enumerate(talks, 1)), len(talks))))
