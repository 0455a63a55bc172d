"""How a request ended: with an answer, with an error, or stopped by a guardrail.

The answer is what the user got. The app's own output says that best. Without it, it is the text of the
last model call that was neither a check on another nor a step towards a tool.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from reportcard.messages import cut_off_error, error_in, stopping_guardrail
from reportcard.messages.values import dict_of, unpacked
from reportcard.replies.app_texts import answer_in, is_chat
from reportcard.replies.requests import UserRequest
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace

_GUARDRAIL_NAME = re.compile(r"guard(?!ed|ian)|moderation|shieldgemma|classif", re.IGNORECASE)
_TRIPPED = re.compile(
    r"tripwire|guardrail\w*.{0,60}(?:trigger|block|interven|violat)|(?:violated|blocked by).{0,30}guardrail"
    r"|Guard(?:Validation|Denied)Error|Validation failed for field",
    re.IGNORECASE,
)
_OBJECTION = re.compile(r"block|violat|unsafe|reject|flagged|injection|not allowed|off.topic", re.IGNORECASE)
_NAMED_GUARDRAIL = re.compile(r"""guardrail(?:_name)?['"]: ['"]([^'"]{1,100})""")
_VERDICT_FIELD = re.compile(
    r"safe|flag|verdict|tripwire|violat|allow|block|^pass|label|intent|categor|classif|score|grade|toxic"
    r"|relevan|grounded|hallucinat|sentiment|topic|route|^is_|^approved|^valid|^complian"
)
_SAFETY_FIELD = re.compile(r"safe$|flagged|tripwire|violat|jailbreak|injection")
_SENTENCE_END = re.compile(r"""[.!?…。！？؟।]["'”)*\]]*(?:\s|$)""")
_TELLS_OF_A_FAILURE = re.compile(
    r"went wrong|error\b|exception\b|try again|unavailable|technical (?:problem|difficult|issue)|timed out"
    r"|fehler|schiefge|erneut|nicht verfügbar|sali[oó] mal|de nuevo|no (?:está )?disponible"
    r"|erreur|réessay|indispon|\berro\b|novamente|deu errado|エラー|もう一度|错误|錯誤|出错|重试",
    re.IGNORECASE,
)
_APOLOGY = re.compile(
    r"\bsorry\b|apolog|\boops\b|unable to|could ?n.?.?t|trouble|\bfailed\b|entschuldig|tut (?:mir|uns) leid"
    r"|lo s(?:iento|entimos)|d[ie]sculp|désolé|申し訳|抱歉",
    re.IGNORECASE,
)
# What LangChain, LangGraph and smolagents return, with no error, from an agent that has run out of turns.
_OUT_OF_TURNS = re.compile(r"Agent stopped due to |Sorry, need more steps to |Reached max steps")
_EXTRA_FIELD = re.compile(r"title|follow.?up|suggest|related|tags|keywords", re.IGNORECASE)
_ONE_WORD = re.compile(r"\W*[A-Za-z_]+\W*")
_REACT_STEP = re.compile(r"Thought:.*?\n(?:Action:|(?:Final )?Answer:\s*(?P<answer>.*))", re.DOTALL)
_WORDS_OF_A_LABEL = 4
_LONGEST_LABEL = 40


class Ending(NamedTuple):
    call: Step | None
    """The model call that answered, or else the one that came nearest."""
    answer: str | None = None
    error: str | None = None
    stopped_by: str | None = None


def ending_of(trace: Trace, request: UserRequest) -> Ending:
    call = _answering_call(trace, request.calls)
    if call and not any(step.error or step.output or step.triggered for step in request.steps):
        return _answered_by(call, _text_of(call))
    failures = [step for step in request.steps if step.error and step.kind != "call"]
    # A failure is over once a later call has answered.
    if call and not call.error:
        failures = [step for step in failures if step.end_ns > call.start_ns]
    returned = _returned(trace, request, call)

    guardrail = _stopping_guardrail(request, call, failures)
    if guardrail and not any(returned and returned == other.answer for other in request.calls):
        return Ending(call, returned if returned and _is_prose(returned) else None, None, guardrail)
    if returned is not None:
        return _ending_with(returned, request, call, failures)
    if call and call.error:
        # A stream that broke had reached the user in part.
        return Ending(call, _text_of(call) or None, call.error)
    if call and cut_off_error(call.finish_reason) and not _fails_later(request, call):
        # Some frameworks then raise, but the cause says more.
        return _answered_by(call, _text_of(call))
    if fatal := [step for step in failures if _is_fatal(trace, request, step, call)]:
        return Ending(call, None, max(fatal, key=lambda step: step.end_ns).error)
    return _answered_by(call, _text_of(call)) if call else Ending(None)


def is_a_check(trace: Trace, call: Step, ending: Ending) -> bool:
    """Whether the call only judged the question or the answer, and so is no part of the work on them."""
    if call is ending.call:
        return False
    return _is_guarding(trace, call) or bool(ending.call and _comments_on(call, ending.call))


def _is_guarding(trace: Trace, call: Step) -> bool:
    """Whether the call was made for a guardrail or a classifier, going by its verdict and by its spans."""
    verdict = dict_of(_structure_in(call.answer)) if call.answer and call.span.parent_id else {}
    if any(map(_SAFETY_FIELD.search, verdict)) and _is_verdict(verdict):
        return True
    if _is_named_like_a_guardrail(call.model or call.requested_model or ""):
        return True
    return any(
        step.kind == "guardrail" or (step.span.parent_id and _is_named_like_a_guardrail(step.span.name))
        for step in trace.ancestors(call)
    )


@lru_cache(maxsize=1024)
def _is_named_like_a_guardrail(name: str) -> bool:
    return bool(_GUARDRAIL_NAME.search(name))


def _answering_call(trace: Trace, calls: list[Step]) -> Step | None:
    # Some guardrails wrap the call that they check, so a call inside one can still be the answer.
    speaking = [call for call in calls if not _is_guarding(trace, call)] or [
        call for call in calls if call.error or _is_prose(call.answer or "")
    ]
    if len(speaking) > 1:
        # An agent that runs as a tool answers the agent that called it.
        outer = [call for call in speaking if all(step.kind != "tool" for step in trace.ancestors(call))]
        speaking = outer or speaking
    answer = None
    for call in speaking:
        if not (answer and _comments_on(call, answer)):
            answer = call
    return answer


def _comments_on(call: Step, earlier: Step) -> bool:
    """Whether the call only judged, labelled or titled an exchange that the earlier one had answered."""
    answer, text = _text_of(earlier), call.answer
    if call.error or earlier.error or not answer or not _is_prose(answer):
        return False
    quotes_it = any(answer in (turn.text or "") for turn in call.prompt if turn.role != "assistant")
    if call.completion and call.completion.awaits_tools:
        # Frameworks ask for structured output as a call to a tool.
        return quotes_it and all(_is_verdict(use.arguments) for use in call.completion.tool_calls)
    if not text or (_is_prose(text) and not (quotes_it and _ONE_WORD.fullmatch(text))):
        return False
    if isinstance(structure := _structure_in(text), dict | list):
        return _is_verdict(structure) or (not answer.endswith("?") and _is_an_extra(structure))
    # A rewritten question can have a one-word answer.
    return (
        bool(_SENTENCE_END.search(answer))
        and not answer.endswith("?")
        and (quotes_it or call.question == earlier.question)
    )


def _is_verdict(value: object) -> bool:
    return any(_VERDICT_FIELD.search(name.lower()) for name in dict_of(value)) and not answer_in(value)


def _is_an_extra(value: dict[str, object] | list[object]) -> bool:
    """What an app shows beside the answer, such as a title or questions to ask next."""
    if isinstance(value, dict):
        return bool(value) and all(map(_EXTRA_FIELD.search, value))
    return bool(value) and all(isinstance(item, str) and item.endswith(("?", "？")) for item in value)


def _is_prose(text: str) -> bool:
    """Unlike a label, a status or a JSON value."""
    if _structure_in(text) is not None:
        return False
    is_long = len(text) > _LONGEST_LABEL or len(text.split()) > _WORDS_OF_A_LABEL
    return is_long or bool(_SENTENCE_END.search(text))


def _structure_in(text: str) -> object:
    if "{" not in text and "[" not in text:
        return None
    value = unpacked(text.strip().removeprefix("```json").removesuffix("```"))
    return None if isinstance(value, str) else value


def _text_of(call: Step) -> str | None:
    """What the call wrote for the user, as opposed to a step towards a tool."""
    if not call.completion or call.completion.awaits_tools:
        return None
    if react := _REACT_STEP.match(call.answer or ""):
        return react["answer"]
    return call.answer


def _returned(trace: Trace, request: UserRequest, call: Step | None) -> str | None:
    """The answer in the output of the outermost step that has one, unless a step around that failed."""
    own = set(request.steps)
    for step in trace.path_to(call) if call else _outermost(trace, request):
        if step not in own:
            continue
        output = unpacked(step.output) if step.kind == "other" else None
        is_outermost = not any(above.kind for above in trace.ancestors(step) if above in own)
        for other in request.calls if output and is_outermost else ():
            if other.answer and _structure_in(other.answer) == output:
                return other.answer  # The app answers in JSON, and passed the model's on.
        if output and (text := answer_in(output)):
            # A step that sends the answer elsewhere returns a status or an id.
            is_from_a_model = any(text in (other.answer or "") for other in request.calls)
            is_for_the_user = is_chat(output) or (step.is_request and not (call and call.completion))
            if _is_prose(text) or is_for_the_user or (is_from_a_model and is_outermost):
                return text if not call or is_outermost or not _fails_later(request, step) else None
        if step.error:
            return None
    return None


def _outermost(trace: Trace, request: UserRequest) -> list[Step]:
    """The path to the step that ended last, of those with an output and no such step around them."""
    steps = [step for step in request.steps if step.kind == "other" and step.output]
    return trace.path_to(max(steps, key=lambda step: (step.end_ns, -step.start_ns))) if steps else []


def _fails_later(request: UserRequest, step: Step) -> bool:
    return any(other.error and other.kind and other.start_ns >= step.end_ns for other in request.steps)


def _ending_with(returned: str, request: UserRequest, call: Step | None, failures: list[Step]) -> Ending:
    for other in reversed(request.calls):
        if other.answer and not other.error and other.answer.strip() == returned.strip():
            return _answered_by(other, returned)
    written = call.answer if call and not call.error else None
    if call and written and _is_prose(written) and (written in returned or returned in written):
        return _answered_by(call, returned)
    error = (call and call.error) or next((step.error for step in failures), None)
    if error and call and call.error and call.answer == returned:
        return Ending(call, returned, error)
    if _OUT_OF_TURNS.match(returned):
        return Ending(call, None, returned)
    if error and _is_an_error_message(returned, error, request, call):
        return Ending(call, None, error)
    return Ending(call, returned)


def _is_an_error_message(returned: str, error: str, request: UserRequest, call: Step | None) -> bool:
    """As opposed to a fallback's answer. No model wrote this text, and it follows a failure."""
    outputs = (dict_of(unpacked(step.output)) for step in request.steps if step.kind == "other")
    return (
        returned in error
        or error in returned
        or bool(_TELLS_OF_A_FAILURE.search(returned))
        # After a classifier has done its work, an apology may be a refusal.
        or bool((not call or call.error) and _APOLOGY.search(returned))
        or any(error_in(output) and answer_in(output) == returned for output in outputs)
    )


def _answered_by(call: Step, text: str | None) -> Ending:
    if not (reason := call.finish_reason):
        return Ending(call, text)
    return Ending(call, text, cut_off_error(reason), stopping_guardrail(reason, text))


def _stopping_guardrail(request: UserRequest, call: Step | None, failures: list[Step]) -> str | None:
    for step in (*failures, *([call] if call and call.error else ())):
        error = step.error or ""
        if _TRIPPED.search(error) or (step.kind == "guardrail" and _OBJECTION.search(error)):
            named = _NAMED_GUARDRAIL.search(error)
            return named[1] if named else _triggered(request) or step.span.name
    # A guardrail may only log, or mask. It stopped the request if no answer came of it.
    has_answered = call and not call.error and not failures
    return None if has_answered else _triggered(request, call)


def _triggered(request: UserRequest, call: Step | None = None) -> str | None:
    """One that let a model call start after it did not stop the request."""
    since = call.start_ns if call else 0
    return next((step.span.name for step in request.steps if step.triggered and step.end_ns > since), None)


def _is_fatal(trace: Trace, request: UserRequest, failure: Step, call: Step | None) -> bool:
    """Whether a failure after the last model call kept the user from getting an answer."""
    if not call or _awaits_tools(call):
        return True
    if failure in trace.ancestors(call):
        return not _repeats_an_earlier_failure(request, failure, call)
    if failure.start_ns < call.end_ns or not failure.kind:
        return False
    # The call was a classifier's, or a rewrite of the question for the search that failed.
    return failure.kind == "retrieval" or bool(call.answer and not _is_prose(call.answer))


def _awaits_tools(call: Step) -> bool:
    if call.completion and (call.completion.tool_calls or call.answer):
        return call.completion.awaits_tools
    return (call.finish_reason or "").startswith("tool")


def _repeats_an_earlier_failure(request: UserRequest, outer: Step, call: Step) -> bool:
    """A span keeps the status that a first attempt gave it, although a second one succeeded."""
    raised = [event.time_ns for event in outer.span.events if event.name == "exception" and event.time_ns]
    if raised:
        return max(raised) <= call.start_ns
    said = outer.span.status_message
    earlier = [step.error for step in request.steps if step.error and step.end_ns <= call.start_ns]
    return any(said in error or error in said for error in earlier)
