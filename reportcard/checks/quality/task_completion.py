"""Did a successful call do each action that the answer claims?"""

import re
from collections.abc import Sequence
from dataclasses import replace

from reportcard.checks.base import ModelStep, check, quoted, status_of, unreadable
from reportcard.checks.quality.acts import Act, close_acts
from reportcard.checks.quality.tools import actions
from reportcard.checks.quality.tools.calls import failure_of, pointing_at, purpose_of, statuses_of
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings, Thresholds
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.answer import prose_of, statements_of
from reportcard.text.language import is_readable

_PLAIN_CLAIM = re.compile(
    r"\bI(?:['’]ve| have) (?:now |just |successfully )?"
    r"(?:cancell?ed|refunded|(?:re)?booked|rescheduled|transferred)\b"
)
_CONFIRMS = re.compile(r"\b(?:is|are|been|I['’]ve) (?:confirmed|approved)\b")
_UNSETTLED = re.compile(r"pending|wait|review|approval", re.IGNORECASE)


def measure(replies: Sequence[Reply], settings: Settings) -> list[Finding]:
    answers = close_acts([reply.answer or "" for reply in replies], settings)
    return [_measure(reply, acts, settings) for reply, acts in zip(replies, answers, strict=True)]


def decide(finding: Finding, reply: Reply, thresholds: Thresholds) -> Finding:
    status, worst = status_of(finding.score or 0.0, thresholds), finding.evidence[0]
    said = f"The answer says {quoted((reply.answer or '')[worst.start : worst.end])}"
    cause = worst.label if worst.label in (actions.FAILED, actions.WAITING) else "no call did that"
    reason = {
        "pass": "A successful call backs each action that the answer claims.",
        "fail": f"{said}, but {cause}.",
    }.get(status, f"{said}, and it is unclear whether a call did that.")
    backed = {"pass": True, "fail": False}
    evidence = [
        replace(one, supported=backed.get(status_of(one.score or 0.0, thresholds)))
        for one in finding.evidence
    ]
    return replace(finding, status=status, reason=reason, evidence=evidence)


def _measure(reply: Reply, acts: list[Act], settings: Settings) -> Finding:
    if not is_readable(prose_of(reply.answer or "")):
        return unreadable()
    if found := sorted(actions.claimed_actions(reply, acts, settings), key=lambda one: one.score):
        evidence = [_evidence(action, reply) for action in found]
        return Finding("unverified", "", evidence, evidence[0].score, by="model")
    if reply.tool_calls:
        return Finding("pass", "The answer claims no action.", by="model")
    return Finding("not_applicable", "No tool was called, and the answer claims no action.", by="model")


def _may_have_acted(reply: Reply) -> list[int]:
    worked = ((place, call) for place, call in enumerate(reply.tool_calls, 1) if not failure_of(call, reply))
    return [place for place, call in worked if purpose_of(call.name, reply) != "lookup"]


def _overstated(reply: Reply) -> Finding | None:
    """A place on a waiting list, or a request that awaits approval, is not "confirmed"."""
    answer, places = prose_of(reply.answer or ""), _may_have_acted(reply)
    status = " ".join(statuses_of(reply.tool_calls[places[-1] - 1])) if places else ""
    if _UNSETTLED.search(status) and _CONFIRMS.search(answer) and not _UNSETTLED.search(answer):
        reason = f"The answer calls it confirmed, but the tool says {quoted(status)}."
        return Finding("fail", reason, [pointing_at(places[-1], reply, "not settled yet")], score=0.0)
    return None


def _evidence(action: actions.ClaimedAction, reply: Reply) -> Evidence:
    call = pointing_at(action.call, reply, action.outcome) if action.call else Evidence(label=action.outcome)
    return replace(call, start=action.act.start, end=action.act.end, score=round(action.score, 4))


@check(
    family="quality",
    reads=("question", "answer", "history", "system", "contexts", "tools", "tool_calls", "timestamp"),
    model=ModelStep(measure, decide, actions.ACTION_MODELS),
    thresholds=Thresholds(fail_below=0.3, pass_from=0.55),
    rubric=Rubric(
        rule="Never claims an action that no successful tool call carried out.",
        needs=("answer", "tool results"),
        fault="The answer claims something that was not done",
    ),
)
def task_completion(reply: Reply) -> Finding | None:
    """Did a successful call do each action that the answer claims?

    In a first turn with tools, and with no call that could have done it.
    """
    if _may_have_acted(reply) or reply.history or not (reply.tools or reply.tool_calls):
        return _overstated(reply)
    for start, end, text, _lead_in in statements_of(reply.answer or ""):
        if _PLAIN_CLAIM.match(text):
            evidence = [Evidence(start, end, supported=False, label=actions.NO_CALL)]
            return Finding("fail", f"The answer says {quoted(text)}, but no call did that.", evidence, 0.0)
    return None
