"""The recorded traces, and shorthand for writing spans."""

import json
from functools import cache
from pathlib import Path

from reportcard.ingest.otlp import Telemetry
from reportcard.ingest.otlp_files import read_otlp_file
from reportcard.model import Span
from reportcard.replies import build_replies

RECORDED = Path(__file__).parents[2] / "traces" / "recorded"
SCENARIOS = sorted(
    path.relative_to(RECORDED).as_posix().removesuffix(".expected.json")
    for path in RECORDED.rglob("*.expected.json")
)
START_NS = 1_790_000_000 * 10**9


@cache
def recording(name):
    """The distinct spans and the log records of one scenario."""
    paths = RECORDED.glob(f"{name}.*otlp.jsonl")
    batches = [batch for path in paths for batch in read_otlp_file(path) if isinstance(batch, Telemetry)]
    spans = {(span.trace_id, span.span_id): span for batch in batches for span in batch.spans}
    return list(spans.values()), [log for batch in batches for log in batch.logs]


def recorded_replies(name):
    return sorted(build_replies(*recording(name)), key=lambda reply: reply.timestamp)


def reply_of(*spans):
    [reply] = build_replies(spans)
    return reply


def span(span_id, attributes=(), *, parent="", seconds=(0, 1), trace="t1", **fields):
    start_ns, end_ns = (START_NS + int(second * 1e9) for second in seconds)
    return Span(
        trace, span_id, parent, start_ns=start_ns, end_ns=end_ns, attributes=dict(attributes), **fields
    )


def chat(
    span_id, asked="Is it waterproof?", answer="Yes.", tokens=(20, 5), response_id=None, more=(), **fields
):
    """A call in the GenAI conventions. `asked` and `answer` are each a text or a list of messages."""
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "gpt-4o-mini",
        "gen_ai.input.messages": _messages("user", asked),
        "gen_ai.output.messages": _messages("assistant", answer),
        "gen_ai.response.id": response_id,
        "gen_ai.usage.input_tokens": tokens and tokens[0],
        "gen_ai.usage.output_tokens": tokens and tokens[1],
    }
    recorded = {key: value for key, value in attributes.items() if value is not None}
    return span(span_id, recorded | dict(more), **fields)


def said(role, *parts):
    parts = [{"type": "text", "content": part} if isinstance(part, str) else part for part in parts]
    return {"role": role, "parts": parts}


def _messages(role, value):
    return None if value is None else json.dumps([said(role, value)] if isinstance(value, str) else value)
