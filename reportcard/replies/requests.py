"""Divides a trace into the requests of users. Nearly every trace holds just one, or none."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from reportcard.messages import dimensions_in
from reportcard.messages.values import name_of
from reportcard.replies.app_texts import answer_in, is_chat, question_in
from reportcard.replies.dimensions import attributes_for, metadata_of
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace

# Pydantic AI gives each run of an agent a conversation id of this form, unless the app has one.
_INVENTED_SESSION = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}")


@dataclass(slots=True)
class UserRequest:
    calls: list[Step]
    """Its model calls, in order of their end. A request can fail, or be answered, without any."""
    steps: list[Step]
    """Everything that was done for this request and no other, in order of start."""
    asker: dict[str, str] = field(default_factory=dict)
    """The user and the session, where they tell this request from others in its trace."""


class _Sender(NamedTuple):
    web_request: Step | None
    user_id: str | None
    session_id: str | None


def split_requests(trace: Trace, calls: list[Step]) -> list[UserRequest]:
    unanswered = _failures_without_calls(trace, calls)
    if not calls and not unanswered:
        return [UserRequest([], trace.steps)] if _is_answered_without_a_model(trace) else []
    if len(calls) + len(unanswered) == 1:
        return [UserRequest(calls, trace.steps)]

    groups = [
        (sender, group)
        for sender, steps in _by_sender(trace, calls, unanswered).items()
        for group in ([steps] if sender.web_request else _by_question(trace, steps))
    ]
    if len(groups) == 1:
        return [UserRequest(calls, trace.steps)]
    groups.sort(key=lambda group: group[1][0].start_ns)
    steps = _share_steps(trace, [group for _, group in groups])
    return [
        UserRequest(
            [step for step in group if step.kind == "call"],
            own,
            {name: value for name in ("user_id", "session_id") if (value := getattr(sender, name))},
        )
        for (sender, group), own in zip(groups, steps, strict=True)
    ]


def _failures_without_calls(trace: Trace, calls: list[Step]) -> list[Step]:
    """The steps of an LLM framework that failed, or lie in a span that did, and that hold no model call."""
    if not any(step.error or step.triggered for step in trace.steps):
        return []
    around_calls = {step for call in calls for step in trace.ancestors(call)}
    found = []
    for step in trace.steps:
        if step.kind not in (None, "call") and step not in around_calls:
            path = trace.path_to(step)
            # Outside a web request, an embedding is more likely part of an indexing job.
            is_asked = step.kind != "embedding" or any(above.serves_a_web_request for above in path)
            if is_asked and (step.triggered or any(above.error for above in path)):
                found.append(step)
    return found


def _is_answered_without_a_model(trace: Trace) -> bool:
    """As by a cache or a rule. A helper function also takes and returns text, so there must be more to it."""
    outer = next((step for step in trace.steps if step.kind == "other" and step.input and step.output), None)
    if not outer or not question_in(outer.input, None) or not answer_in(outer.output):
        return False
    if outer.is_request:
        return True
    signs = (step.kind == "guardrail" or step.serves_a_web_request for step in trace.steps)
    return (is_chat(outer.output) and not outer.span.parent_id) or (
        not trace.steps[0].span.parent_id and any(signs)
    )


def _by_sender(trace: Trace, calls: list[Step], failures: list[Step]) -> dict[_Sender, list[Step]]:
    """A step that names no user or session belongs to the request that it fits, if only one does."""
    around = {above for step in (*calls, *failures) for above in trace.path_to(step)}
    in_metadata = {step: dimensions_in(found) for step in around if (found := metadata_of([step]))}
    users, sessions = (_varying(trace, field, in_metadata) for field in ("user_id", "session_id"))
    senders = {step: _sender_of(trace.path_to(step), users, sessions) for step in (*calls, *failures)}
    fuller: dict[_Sender, list[_Sender]] = defaultdict(list)
    for sender in set(senders.values()):
        partial = [sender._replace(user_id=None), sender._replace(session_id=None)]
        for vague in {*partial, _Sender(sender.web_request, None, None)} - {sender}:
            fuller[vague].append(sender)
    fitting = {vague: [one for one in found if one not in fuller] for vague, found in fuller.items()}
    groups: dict[_Sender, list[Step]] = defaultdict(list)
    for step, sender in senders.items():
        groups[fitting[sender][0] if len(fitting.get(sender, ())) == 1 else sender].append(step)
    # A failure beside other users' requests is a request of its own only if something says whose it is.
    return {
        sender: steps
        for sender, steps in groups.items()
        if steps[0].kind == "call" or any(sender) or len(groups) == 1
    }


def _varying(trace: Trace, field: str, in_metadata: dict[Step, dict[str, str]]) -> dict[Step, str]:
    """Each step's value of the first attribute for this field that has several, or else of its metadata.

    Two attributes can give one session two names, so values are compared only within one attribute.
    """
    for key in attributes_for(field):
        named = {
            step: value
            for step in trace.steps
            if (value := name_of(step.span.attributes.get(key)))
            and not (step.span.scope == "pydantic-ai" and _INVENTED_SESSION.fullmatch(value))
        }
        if len(set(named.values())) > 1:
            return named
    # A tool's metadata can be about someone whom it looked up.
    named = {step: told[field] for step, told in in_metadata.items() if field in told and step.kind != "tool"}
    return named if len(set(named.values())) > 1 else {}


def _sender_of(path: list[Step], users: dict[Step, str], sessions: dict[Step, str]) -> _Sender:
    web_request = user = session = None
    for step in path:
        web_request = web_request or (step if step.serves_a_web_request else None)
        user, session = users.get(step, user), sessions.get(step, session)
        if step.kind in ("tool", "guardrail"):
            break  # An agent that works for another can have a session of its own.
    return _Sender(web_request, user, session)


def _by_question(trace: Trace, steps: list[Step]) -> list[list[Step]]:
    """Outside a web request, each turn of a conversation is a request, and so is each question of a batch."""
    calls = [step for step in steps if step.kind == "call"]
    if not calls:
        return [steps]
    turns = [calls[:1]]
    for earlier, call in pairwise(calls):
        if _is_next_turn(trace, earlier, call):
            turns.append([])
        turns[-1].append(call)
    return turns if len(turns) > 1 else _batch_of(trace, calls) or turns


def _is_next_turn(trace: Trace, earlier: Step, call: Step) -> bool:
    if len(call.prompt) < 3 or not earlier.answer:
        return False
    answer, question = call.prompt[-2:]
    follows = (answer.role, answer.text, question.role) == ("assistant", earlier.answer, "user")
    # Within a step that was given one question, it is the app that asks the model to try again.
    return follows and not _share_a_question(trace, earlier, call)


def _batch_of(trace: Trace, calls: list[Step]) -> list[list[Step]] | None:
    """Different questions, each put to the same instructions, of which none builds on the one before."""
    by_question: dict[str, list[Step]] = defaultdict(list)
    for call in calls:
        if not call.question or any(step.kind == "tool" for step in trace.ancestors(call)):
            return None
        by_question[call.question].append(call)
    groups = list(by_question.values())
    # Retrieved material follows the first line, and differs from question to question.
    instructions = {frozenset((call.system or "").partition("\n")[0] for call in group) for group in groups}
    if len(instructions) > 1 or instructions == {frozenset([""])}:
        return None
    for (*_, earlier), (call, *_) in pairwise(groups):
        texts = [text for text in (earlier.question, earlier.answer) if text]
        builds_on_it = any(text in (turn.text or "") for turn in call.prompt for text in texts)
        if builds_on_it or _share_a_question(trace, earlier, call):
            return None
    return groups


def _share_a_question(trace: Trace, one: Step, other: Step) -> bool:
    shared = set(trace.ancestors(one)).intersection(trace.ancestors(other))
    return any(question_in(step.input, None) or step.output for step in shared)


def _share_steps(trace: Trace, groups: list[list[Step]]) -> list[list[Step]]:
    """A step goes with the group whose span it lies in, else with the one that was under way."""
    claims = [{above for step in group for above in trace.path_to(step)} for group in groups]
    claimed = Counter(step for claim in claims for step in claim)
    owners = {step: place for place, claim in enumerate(claims) for step in claim if claimed[step] == 1}
    owners |= {step: place for place, group in enumerate(groups) for step in group}
    steps: list[list[Step]] = [[] for _ in groups]
    current = 0
    for step in trace.steps:
        while current < len(groups) - 1 and step.start_ns >= groups[current][-1].end_ns:
            current += 1
        if step in owners or step not in claimed:
            owned = (owners[above] for above in (step, *trace.ancestors(step)) if above in owners)
            steps[next(owned, current)].append(step)
    return steps
