"""Divides a trace into exchanges, each one question and its answer. Nearly every trace holds just one."""

from collections import Counter
from dataclasses import dataclass

from reportcard.replies.app_texts import question_in
from reportcard.replies.step import Step
from reportcard.replies.trace import Trace


@dataclass(slots=True)
class Exchange:
    calls: list[Step]
    """In order of their end."""
    steps: list[Step]
    """Everything that was done for this exchange and no other, in order of start."""


def split_exchanges(trace: Trace, calls: list[Step]) -> list[Exchange]:
    groups = _group_calls(trace, calls) if len(calls) > 1 else [calls]
    if len(groups) == 1:
        return [Exchange(calls, trace.steps)]

    exchanges = [Exchange(group, []) for group in sorted(groups, key=lambda group: group[0].start_ns)]
    claims = [
        {step for call in exchange.calls for step in (call, *trace.ancestors(call))} for exchange in exchanges
    ]
    claimed = Counter(step for claim in claims for step in claim)
    owners = {
        step: exchange
        for exchange, claim in zip(exchanges, claims, strict=True)
        for step in claim
        if claimed[step] == 1
    }
    owners |= {call: exchange for exchange in exchanges for call in exchange.calls}
    current = 0
    for step in trace.steps:
        while current < len(exchanges) - 1 and step.start_ns >= exchanges[current].calls[-1].end_ns:
            current += 1
        if step in owners or step not in claimed:
            owned = (owners[above] for above in (step, *trace.ancestors(step)) if above in owners)
            next(owned, exchanges[current]).steps.append(step)
    return exchanges


def _group_calls(trace: Trace, calls: list[Step]) -> list[list[Step]]:
    """Each web request is an exchange. Outside one, so is each new turn of a conversation."""
    by_request: dict[Step, list[Step]] = {}
    turns: list[list[Step]] = []
    for call in calls:
        requests = [step for step in (call, *trace.ancestors(call)) if _serves_a_request(step)]
        if requests:
            by_request.setdefault(requests[-1], []).append(call)
        elif not turns or _is_next_turn(trace, turns[-1][-1], call):
            turns.append([call])
        else:
            turns[-1].append(call)
    return [*by_request.values(), *turns]


def _serves_a_request(step: Step) -> bool:
    """A client's span may name a route too, but only a client names the whole address."""
    return "http.route" in step.span.attributes and "url.full" not in step.span.attributes


def _is_next_turn(trace: Trace, earlier: Step, call: Step) -> bool:
    if len(call.prompt) < 3 or not earlier.answer:
        return False
    answer, question = call.prompt[-2:]
    if (answer.role, answer.text, question.role) != ("assistant", earlier.answer, "user"):
        return False
    # Within a step that was given one question, it is the app that asks the model to try again.
    shared = set(trace.ancestors(earlier)).intersection(trace.ancestors(call))
    return not any(question_in(step.input, None) or step.output for step in shared)
