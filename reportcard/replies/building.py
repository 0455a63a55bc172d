"""From the spans and log records of many traces to their replies."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import count, filterfalse
from typing import NamedTuple

from reportcard.digest import digest
from reportcard.messages import dimensions_in, history_of
from reportcard.model import LogRecord, Reply, Span, origin_of
from reportcard.replies.app_texts import question_in
from reportcard.replies.contexts import contexts_of, find_material
from reportcard.replies.dimensions import attributes_of, dimensions_of, metadata_of, tags_among
from reportcard.replies.duplicates import distinct_calls, join_duplicates, may_have_duplicate
from reportcard.replies.ending import Ending, ending_of, is_a_check
from reportcard.replies.language import language_of_exchange
from reportcard.replies.requests import UserRequest, split_requests
from reportcard.replies.step import Step
from reportcard.replies.tools import tool_calls_of, tools_of
from reportcard.replies.trace import Trace
from reportcard.replies.usage import token_fields

_log = logging.getLogger(__name__)
# The spans stay stored, so a fault in a reader costs one trace's replies only until it is mended.
_UNREADABLE = "Trace %s could not be read, which is a fault in reportcard. The other traces are unaffected."
_DROPPED_HINT = (
    "The span had too many attributes and lost some. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT in the app."
)
_CUT_HINT = (
    "The messages were not recorded, or were cut short. "
    "Turn on content capture in the app, and raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT if it is set."
)


ERASED = "reportcard.erased"
"""The attribute of a blank span that stands for an erased one."""
ERASED_PLACES = "reportcard.erased_places"


class BuiltReply(NamedTuple):
    place: int
    request: UserRequest
    reply: Reply


OnFault = Callable[[str, Exception], None]
"""Called with the id of a trace that breaks a reader, and the error."""


def _log_fault(trace_id: str, error: Exception) -> None:
    _log.error(_UNREADABLE, trace_id, exc_info=error)


def build_replies(
    spans: Iterable[Span],
    logs: Iterable[LogRecord] = (),
    tag_attributes: Sequence[str] = (),
    on_fault: OnFault = _log_fault,
) -> list[Reply]:
    """A reply for each request of a user in these records, which may come in any order."""
    replies: list[Reply] = []
    held = {}

    def add_replies_of(trace: Trace, calls: list[Step]) -> None:
        try:
            replies.extend([one.reply for one in _answered(trace, calls, tag_attributes)])
        except Exception as error:
            on_fault(trace.id, error)

    # Reading all of them first keeps the code of each stage in the CPU's cache.
    for trace, calls in list(_read_traces(spans, logs, on_fault)):
        if calls and may_have_duplicate(trace):
            held[trace] = calls
        else:
            add_replies_of(trace, calls)
    copies = join_duplicates(held)
    for trace, calls in held.items():
        if trace not in copies:
            add_replies_of(trace, calls)
    return replies


def answered_in(spans: Iterable[Span], logs: Iterable[LogRecord]) -> tuple[Trace, list[BuiltReply]]:
    """The requests of one trace, each with its reply."""
    [(trace, calls)] = _read_traces(spans, logs, _log_fault)
    return trace, _answered(trace, calls, ())


def _read_traces(
    spans: Iterable[Span], logs: Iterable[LogRecord], on_fault: OnFault
) -> Iterator[tuple[Trace, list[Step]]]:
    spans_by_trace = defaultdict(list)
    for span in spans:
        spans_by_trace[span.trace_id].append(span)
    logs_by_trace: dict[str, dict[str, list[LogRecord]]] = defaultdict(dict)
    for log in logs:
        logs_by_trace[log.trace_id].setdefault(log.span_id, []).append(log)

    for trace_id in sorted(spans_by_trace):
        try:
            trace = Trace(spans_by_trace[trace_id], logs_by_trace.get(trace_id, {}))
            yield trace, distinct_calls(trace)
        except Exception as error:
            on_fault(trace_id, error)


def _answered(trace: Trace, calls: list[Step], tag_attributes: Sequence[str]) -> list[BuiltReply]:
    requests = split_requests(trace, calls)
    places: Iterator[int] = count(1)
    if blanks := [step.span.attributes for step in trace.steps if ERASED in step.span.attributes]:
        taken = {place for blank in blanks for place in blank.get(ERASED_PLACES, ())}
        places = filterfalse(taken.__contains__, places)
        for request in requests:
            request.steps = [step for step in request.steps if ERASED not in step.span.attributes]
    return [
        BuiltReply(place, request, _reply_to(trace, request, place, tag_attributes))
        for request, place in zip(requests, places, strict=False)
    ]


def _reply_to(trace: Trace, request: UserRequest, place: int, tag_attributes: Sequence[str]) -> Reply:
    """`place` counts the requests of the trace from 1."""
    calls, own = request.calls, set(request.steps)
    ending = ending_of(trace, request)
    working = [call for call in calls if not is_a_check(trace, call, ending)]
    first = _first_step(working or calls, request)
    answering = ending.call or Step(first.span)
    around = [step for step in trace.path_to(first) if step in own]
    question = _question(first, around if calls else request.steps)
    system = find_material(answering.system or "")

    ends = calls or [step for step in request.steps if step.kind not in (None, "tool")] or [first]
    paths = dict.fromkeys(step for end in ends for step in trace.path_to(end))
    start_ns, latency_s = _timing([step for step in paths if step in own])
    duplicate_steps = [step for call in calls for step in call.duplicate_steps]
    steps = list(dict.fromkeys((*trace.path_to(first), *request.steps, *duplicate_steps)))
    # A step that other requests share gives way to the request's own.
    metadata = metadata_of([*sorted(paths, key=own.__contains__, reverse=True), *duplicate_steps])
    tags = tags_among(metadata)
    dimensions = (metadata and dimensions_in(metadata)) | dimensions_of(steps) | request.asker
    if tag_attributes:
        # These come first, so that the limit on the number of tags never drops them.
        named = attributes_of([*request.steps, *steps], tag_attributes)
        tags = named | tags | named
    return Reply(
        key=digest(trace.id, place),
        origin=origin_of(trace.id),
        trace_id=trace.id,
        span_id=answering.span.span_id,
        timestamp=datetime.fromtimestamp(start_ns / 1e9, UTC) if start_ns else None,
        language=language_of_exchange(question, ending.answer),
        tags=tags,
        question=question,
        answer=ending.answer,
        other_outputs=_other_outputs(calls, ending.answer),
        system=system.rest or None,
        history=history_of(first.prompt) or history_of(answering.prompt),
        contexts=contexts_of(request.steps, answering, system, question),
        tools=tools_of(working),
        tool_calls=tool_calls_of(trace, request.steps, working),
        content_hint=_content_hint(first, question, ending),
        model=answering.model or answering.requested_model,
        latency_s=latency_s,
        error=ending.error,
        stopped_by=ending.stopped_by,
        **token_fields(calls),
        **{"id": trace.id if place == 1 else f"{trace.id}-{place}"} | dimensions,
    )


def _first_step(calls: list[Step], request: UserRequest) -> Step:
    if not calls:
        return next(step for step in request.steps if step.kind)
    # A failed attempt may have recorded nothing.
    return min(calls, key=lambda call: (bool(call.error and not call.prompt), call.start_ns))


def _question(first: Step, around: list[Step]) -> str | None:
    """What the app was asked. What it then sent to the model may be a template or a rewrite."""
    sent = first.question
    for step in around:
        if step.input and (question := question_in(step.input, sent)):
            return question
    return sent


def _other_outputs(calls: list[Step], answer: str | None) -> tuple[str, ...]:
    said = (call.completion for call in calls if call.completion)
    texts = dict.fromkeys(text for turn in said for text in (*turn.other_texts, turn.text))
    return tuple(text for text in texts if text and text.strip() not in (answer or ""))


def _timing(steps: list[Step]) -> tuple[int, float | None]:
    """The start, and how long the user waited. A stream can outlast the span that started it."""
    start_ns = min((step.start_ns for step in steps if step.start_ns > 0), default=0)
    ends = [step.span.end_ns for step in steps if 0 < step.start_ns <= step.span.end_ns]
    return start_ns, (max(ends) - start_ns) / 1e9 if ends else None


def _content_hint(first: Step, question: str | None, ending: Ending) -> str | None:
    """A request that failed or was stopped has no answer to record, nor has one that ends on a tool call."""
    last = ending.call or first
    has_outcome = ending.answer is not None or (last.completion and last.completion.tool_calls)
    if ending.error or ending.stopped_by or (question is not None and has_outcome):
        return None
    call = first if question is None else last
    if call.lost_attributes:
        return _DROPPED_HINT
    return _CUT_HINT if call.question or call.answer else call.content_hint or _CUT_HINT
