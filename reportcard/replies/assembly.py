"""Puts one exchange together as a Reply."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from reportcard.digest import digest
from reportcard.model import Message, Reply, Usage, origin_of
from reportcard.replies.app_texts import answer_in, question_in
from reportcard.replies.contexts import contexts_of
from reportcard.replies.exchanges import Exchange
from reportcard.replies.prompt_material import find_material
from reportcard.replies.reading import dialects
from reportcard.replies.step import Step, Tokens
from reportcard.replies.tools import tool_calls_of, tools_of
from reportcard.replies.trace import Trace
from reportcard.replies.values import name_of

_DROPPED_HINT = (
    "The span had too many attributes and lost some. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT in the app."
)
_CUT_HINT = (
    "The messages were not recorded, or were cut short. "
    "Turn on content capture in the app, and raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT if it is set."
)


def assemble(trace: Trace, exchange: Exchange, place: int) -> Reply:
    """`place` counts the exchanges of the trace from 1."""
    calls, own = exchange.calls, set(exchange.steps)
    last = calls[-1]
    # A failed attempt may have recorded nothing.
    first = min(calls, key=lambda call: (bool(call.error and not call.prompt), call.start_ns))
    around_first, around_last = (
        [step for step in (*reversed(trace.ancestors(call)), call) if step in own] for call in (first, last)
    )
    question = _question(first, around_first)
    answering, answer = (last, None) if last.error else _answer(calls, around_last)
    system = find_material(answering.system or "")
    start_ns, latency_s = _timing([*around_first, *around_last, *calls])
    is_whole = question is not None and (answer is not None or last.completion and last.completion.tool_calls)
    return Reply(
        id=trace.id if place == 1 else f"{trace.id}-{place}",
        key=digest(trace.id, place),
        origin=origin_of(trace.id),
        trace_id=trace.id,
        span_id=answering.span.span_id,
        timestamp=datetime.fromtimestamp(start_ns / 1e9, UTC) if start_ns else None,
        question=question,
        answer=answer,
        system=system.rest or None,
        history=_history(first) or _history(answering),
        contexts=contexts_of(exchange.steps, answering, system.contexts, question),
        tools=tools_of(calls),
        tool_calls=tool_calls_of(trace, exchange.steps, calls),
        content_hint=None if is_whole or last.error else _content_hint(first if question is None else last),
        model=answering.model or answering.requested_model,
        latency_s=latency_s,
        error=last.error,
        **_usage(calls),
        **_identity([*reversed(trace.ancestors(first)), *exchange.steps]),
    )


def _question(first: Step, around: list[Step]) -> str | None:
    """What the app was asked. What it then sent to the model may be a template or a rewrite."""
    sent = first.question
    for step in around:
        if step.input and (question := question_in(step.input, sent)):
            return question
    return sent


def _answer(calls: list[Step], around: list[Step]) -> tuple[Step, str | None]:
    """The last call's text, unless the app returned an earlier call's: a later one may be a guard or a title."""
    last = calls[-1]
    text = last.answer if last.completion and (last.answer or not last.completion.tool_calls) else None
    if text and len(calls) == 1:
        return last, text
    returned = next((answer for step in around if step.output and (answer := answer_in(step.output))), None)
    if returned is None:
        return last, text
    return next(
        ((call, returned) for call in calls[::-1] if call.answer == returned), (last, text or returned)
    )


def _history(call: Step) -> tuple[Message, ...]:
    asked_at = max((place for place, turn in enumerate(call.prompt) if turn.role == "user"), default=0)
    messages = []
    for turn in call.prompt[:asked_at]:
        if turn.role in ("user", "assistant") and turn.text:
            messages.append(Message(role=turn.role, content=turn.text))
        messages += [Message(role="tool", content=use.result) for use in turn.tool_results if use.result]
    return tuple(messages)


def _timing(steps: list[Step]) -> tuple[int, float | None]:
    """The start, and how long the user waited. A stream can outlast the span that started it."""
    start_ns = min((step.start_ns for step in steps if step.start_ns > 0), default=0)
    ends = [step.span.end_ns for step in steps if 0 < step.start_ns <= step.span.end_ns]
    return start_ns, (max(ends) - start_ns) / 1e9 if ends else None


def _usage(calls: list[Step]) -> dict[str, Any]:
    """A total is unknown if any call's part is, except that a failed call with no counts used nothing."""
    counted = [(call, call.tokens or Tokens()) for call in calls if call.tokens or not call.error]
    given, output, cached = ([tokens[column] for _, tokens in counted] for column in range(3))
    input_tokens = _total(given)
    # Libraries leave out a cache count of zero.
    cache_reads = [count for count in cached if count is not None]
    return {
        "input_tokens": input_tokens,
        "output_tokens": _total(output),
        "cached_input_tokens": sum(cache_reads) if cache_reads and input_tokens else None,
        "calls": tuple(
            Usage(
                model=call.model or call.requested_model,
                input_tokens=tokens.input,
                output_tokens=tokens.output,
                cached_input_tokens=tokens.cached,
                cache_write_tokens=tokens.cache_write,
                reasoning_tokens=tokens.reasoning,
            )
            for call, tokens in counted
        ),
    }


def _total(counts: list[int | None]) -> int | None:
    return sum(filter(None, counts)) if counts and None not in counts else None


def _content_hint(call: Step) -> str:
    if call.span.dropped_attributes:
        return _DROPPED_HINT
    has_some_text = call.question or call.answer
    return _CUT_HINT if has_some_text else call.content_hint or _CUT_HINT


def _identity(steps: list[Step]) -> dict[str, Any]:
    """The session, the user and the app's version, each from the outermost span that names it."""
    fields = _identity_fields()
    found: dict[str, str] = {}
    for attributes in (*(step.span.attributes for step in steps), steps[0].span.resource):
        if not fields.keys().isdisjoint(attributes):
            for key, field in fields.items():
                if key in attributes and field not in found and (value := name_of(attributes[key])):
                    found[field] = value
    return found


@cache
def _identity_fields() -> dict[str, str]:
    fields = {"session.id": "session_id", "user.id": "user_id", "enduser.id": "user_id"}
    fields |= dict.fromkeys(("service.version", "app.version"), "version")
    for dialect in dialects():
        fields |= dict.fromkeys(dialect.session_keys, "session_id")
        fields |= dict.fromkeys(dialect.user_keys, "user_id")
        fields |= dict.fromkeys(dialect.version_keys, "version")
    return fields
