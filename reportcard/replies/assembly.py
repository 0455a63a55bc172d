"""Puts one exchange together as a Reply."""

from datetime import UTC, datetime

from reportcard.digest import digest
from reportcard.model import Message, Reply, origin_of
from reportcard.replies.app_texts import answer_in, question_in
from reportcard.replies.contexts import contexts_of
from reportcard.replies.exchanges import Exchange
from reportcard.replies.identity import identity_of
from reportcard.replies.prompt_material import find_material
from reportcard.replies.step import Step
from reportcard.replies.tools import tool_calls_of, tools_of
from reportcard.replies.trace import Trace
from reportcard.replies.usage import usage_of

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
    twin_steps = (step for call in calls for step in call.twin_steps)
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
        content_hint=_content_hint(first, question, last, answer),
        model=answering.model or answering.requested_model,
        latency_s=latency_s,
        error=last.error,
        **usage_of(calls),
        **identity_of([*reversed(trace.ancestors(first)), *exchange.steps, *twin_steps]),
    )


def _question(first: Step, around: list[Step]) -> str | None:
    """What the app was asked. What it then sent to the model may be a template or a rewrite."""
    sent = first.question
    for step in around:
        if step.input and (question := question_in(step.input, sent)):
            return question
    return sent


def _answer(calls: list[Step], around: list[Step]) -> tuple[Step, str | None]:
    """The last call's text, unless the app returned an earlier one's, as when a guard checks it."""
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


def _content_hint(first: Step, question: str | None, last: Step, answer: str | None) -> str | None:
    """A failed call has no answer to record, and nor has one that only asked for a tool."""
    has_outcome = answer is not None or (last.completion and last.completion.tool_calls)
    if last.error or (question is not None and has_outcome):
        return None
    call = first if question is None else last
    if call.lost_attributes:
        return _DROPPED_HINT
    return _CUT_HINT if call.question or call.answer else call.content_hint or _CUT_HINT
