"""Seeded traffic of a shop assistant, as OTLP requests. Four spans make one reply.

Every reply has its own ids, numbers, question and answer. Its sources come from 2,000 help articles, and
stand twice in its trace, as in real ones: in the retrieval span, and in the prompt.
"""

import json
import time
from collections.abc import Iterator
from random import Random

from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span, TracesData

SPANS_A_REPLY = 4
SPANS_A_REQUEST = 512  # the SDKs' default batch

_SYSTEM = "You are the assistant of an outdoor shop. Answer briefly, and only from the help articles below."
_SLOTS = {
    "item": "tent stove jacket rucksack lantern kayak helmet compass flask hammock boot map rope sled paddle",
    "kind": "alpine folding insulated ultralight waterproof refurbished padded coastal compact heavy thermal",
    "place": "Norway Portugal Ireland Austria Denmark Finland Greece Poland Spain Belgium Croatia Estonia",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday",
    "way": "courier post freight locker bicycle van",
}
_WORDS = {slot: words.split() for slot, words in _SLOTS.items()}
_FACTS = [
    "A {kind} {item} can be returned within {n} days if it is unused.",
    "Delivery of a {item} to {place} by {way} takes {n} working days.",
    "The {kind} {item} has a warranty of {n} months against faults.",
    "Orders for {place} leave our warehouse every {day} by {way}.",
    "Repairs to a {kind} {item} cost {n} euros, parts included.",
    "Members in {place} get {n} percent off any {item} on {day}.",
    "You can change the address of a {way} delivery until {day} evening.",
    "Our shop in {place} rents out the {kind} {item} for {n} euros a week.",
]
_QUESTIONS = [
    "Hello, I bought a {kind} {item} {n} days ago. What are my options?",
    "Can you tell me about getting a {item} to {place} before {day}?",
    "My {kind} {item} came by {way} on {day}. What should I know?",
]


def requests(spans: int, seed: int = 0, days: float = 0) -> Iterator[bytes]:
    """Protobuf bodies with `spans` spans in all, spread over the past `days`."""
    articles_random, random = Random(0), Random(seed + 1)
    articles = [[_fill(articles_random, _FACTS) for _ in range(6)] for _ in range(2000)]
    replies, a_request = spans // SPANS_A_REPLY, SPANS_A_REQUEST // SPANS_A_REPLY
    now = time.time()
    for first in range(0, replies, a_request):
        request = TracesData()
        group = request.resource_spans.add(resource={"attributes": _pairs({"service.name": "shop"})})
        batch = group.scope_spans.add(scope={"name": "shop.assistant"}).spans
        for place in range(first, min(first + a_request, replies)):
            batch.extend(_trace(random, articles, now - 10 - days * 86_400 * (1 - place / replies)))
        yield request.SerializeToString()


def paced(bodies: list[bytes], spans_a_second: int) -> Iterator[bytes]:
    started = time.perf_counter()
    for number, body in enumerate(bodies):
        time.sleep(max(started + number * SPANS_A_REQUEST / spans_a_second - time.perf_counter(), 0))
        yield body


def _trace(random: Random, articles: list[list[str]], start_s: float) -> list[Span]:
    found = {f"kb-{number}": articles[number] for number in random.sample(range(len(articles)), 3)}
    documents = [{"id": name, "content": " ".join(sentences)} for name, sentences in found.items()]
    order = {"order_id": f"A{random.randrange(10**7)}", "status": random.choice(["packed", "dispatched"])}
    claims = [random.choice(sentences) for sentences in found.values()]
    if random.random() < 0.1:
        claims[1] = _fill(random, _FACTS)
    answer = f"Your order {order['order_id']} is {order['status']}. {' '.join(claims)}"
    sources = "\n".join(f"[{document['id']}] {document['content']}" for document in documents)

    customer = random.randrange(50_000)
    root = {"session.id": f"s-{customer}-{random.randrange(3)}", "user.id": f"u-{customer}"}
    retrieval = {"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": json.dumps(documents)}
    tool = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "latest_order",
        "gen_ai.tool.call.arguments": "{}",
        "gen_ai.tool.call.result": json.dumps(order),
    }
    chat = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "gpt-4o-mini",
        "gen_ai.response.id": f"chatcmpl-{random.randbytes(12).hex()}",
        "gen_ai.input.messages": _messages(system=f"{_SYSTEM}\n\n{sources}", user=_fill(random, _QUESTIONS)),
        "gen_ai.output.messages": _messages(assistant=answer),
        "gen_ai.usage.input_tokens": random.randrange(200, 900),
        "gen_ai.usage.output_tokens": random.randrange(30, 90),
    }
    trace_id, root_id, took_s = random.randbytes(16), random.randbytes(8), random.lognormvariate(0.3, 0.6)

    def span(name: str, attributes: dict[str, str | int], begins: float, ends: float) -> Span:
        is_root = attributes is root
        return Span(
            trace_id=trace_id,
            span_id=root_id if is_root else random.randbytes(8),
            parent_span_id=b"" if is_root else root_id,
            name=name,
            start_time_unix_nano=int((start_s + begins * took_s) * 1e9),
            end_time_unix_nano=int((start_s + ends * took_s) * 1e9),
            attributes=_pairs(attributes),
        )

    return [
        span("retrieval help", retrieval, 0.01, 0.1),
        span("execute_tool latest_order", tool, 0.1, 0.2),
        span("chat gpt-4o-mini", chat, 0.2, 0.99),
        span("POST /chat", root, 0, 1),
    ]


def _fill(random: Random, patterns: list[str]) -> str:
    words = {slot: random.choice(choices) for slot, choices in _WORDS.items()}
    return random.choice(patterns).format(n=random.randrange(2, 90), **words)


def _messages(**by_role: str) -> str:
    return json.dumps(
        [{"role": role, "parts": [{"type": "text", "content": text}]} for role, text in by_role.items()]
    )


def _pairs(attributes: dict[str, str | int]) -> list[KeyValue]:
    return [
        KeyValue(
            key=key,
            value=AnyValue(string_value=value) if isinstance(value, str) else AnyValue(int_value=value),
        )
        for key, value in attributes.items()
    ]
