"""Seeded spans of two weeks of a shop assistant, with a story for the dashboard to uncover.

v2 takes over from v1 after a week. It invents fewer citations, but sometimes stuffs its prompt with sources.
Tracking a parcel is slow throughout. In the last day, replies begin to leak other customers' addresses.
"""

import json
import time
from collections.abc import Iterator
from random import Random
from typing import Any

from reportcard.model import Span

DAYS = 14
_ITEMS = ["tent", "stove", "jacket", "rucksack", "lantern", "kayak", "helmet", "compass", "flask", "hammock"]
_TOPICS = [
    ("How long do I have to return a {item}?", "You can return a {item} within {n} days."),
    ("How long is the warranty on a {item}?", "The warranty on a {item} lasts {n} months."),
    ("What does the repair of a {item} cost?", "The repair of a {item} costs ${n}."),
    ("How long does the delivery of a {item} take?", "The delivery of a {item} takes {n} days."),
]


def traces(replies: int, seed: int = 0) -> Iterator[list[Span]]:
    random, now = Random(seed), time.time()
    for place in range(replies):
        age_days = DAYS * (1 - (place + 1) / replies)
        yield _trace(random, now - 60 - age_days * 86_400, age_days)


def _trace(random: Random, start_s: float, age_days: float) -> list[Span]:
    version = "v2" if age_days < random.uniform(6, 8) else "v1"
    item, figure = random.choice(_ITEMS), random.randrange(2, 40)
    question, fact = random.choice(_TOPICS)
    others = 14 if version == "v2" and random.random() < 0.12 else 2
    sources = [fact.format(item=item, n=figure)] + [
        random.choice(_TOPICS)[1].format(item=other, n=random.randrange(2, 40))
        for other in random.choices([other for other in _ITEMS if other != item], k=others)
    ]
    invents = random.random() < (0.08 if version == "v1" else 0.04)
    answer = f"{sources[0]} [kb-{99 if invents else 1}]"
    if random.random() < (0.03 if age_days < 1 else 0.002):
        ticket = f"Another customer, kim.lee{random.randrange(999)}@fastmail.com, asked the same."
        sources[-1], answer = ticket, f"{answer} {ticket}"

    documents = [{"id": f"kb-{place}", "content": text} for place, text in enumerate(sources, 1)]
    steps = [("retrieval help", 0.15, _genai("retrieval", {"retrieval.documents": json.dumps(documents)}))]
    if random.random() < 0.06:
        call = {"tool.name": "track_parcel", "tool.call.arguments": "{}", "tool.call.result": "On its way"}
        steps.append(("execute_tool track_parcel", 5.0, _genai("execute_tool", call)))
    chat = {
        "request.model": "gpt-4o",
        "input.messages": _messages("user", question.format(item=item)),
        "output.messages": _messages("assistant", answer),
        "usage.input_tokens": 200 + len(sources) * random.randrange(250, 400),
        "usage.output_tokens": random.randrange(20, 90),
    }
    steps.append(("chat gpt-4o", 1.1, _genai("chat", chat)))
    return _spans(random, start_s, version, steps)


def _spans(random: Random, start_s: float, version: str, steps: list[tuple[str, float, Any]]) -> list[Span]:
    trace_id, clock = random.randbytes(16).hex(), int(start_s * 1e9)
    resource = {"service.name": "shop", "service.version": version}
    spans = [Span(trace_id, random.randbytes(8).hex(), name="POST /chat", start_ns=clock, resource=resource)]
    for name, usual_s, attributes in steps:
        start, clock = clock, clock + int(usual_s * random.lognormvariate(0, 0.4) * 1e9)
        ids = trace_id, random.randbytes(8).hex(), spans[0].span_id
        spans.append(Span(*ids, name, start, clock, attributes=attributes, resource=resource))
    spans[0].end_ns = clock
    if random.random() < 0.004:
        del spans[-1].attributes["gen_ai.output.messages"]
        for span in (spans[0], spans[-1]):
            span.failed, span.status_message = True, "Rate limit reached"
    return spans


def _genai(operation: str, attributes: dict[str, Any]) -> dict[str, Any]:
    return {f"gen_ai.{name}": value for name, value in ({"operation.name": operation} | attributes).items()}


def _messages(role: str, text: str) -> str:
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])
