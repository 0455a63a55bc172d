"""When a tool failed, did the assistant try again or tell the user?"""

import re
from collections.abc import Sequence
from dataclasses import replace

from reportcard.backends.embeddings import similarities
from reportcard.checks.base import ModelStep, check, quoted, status_of, unreadable
from reportcard.checks.quality.acts import Act, close_acts, support_for
from reportcard.checks.quality.tools.action_kinds import KINDS_HEAD
from reportcard.checks.quality.tools.actions import ACTION_MODELS, claimed_actions
from reportcard.checks.quality.tools.calls import failure_of, pointing_at, purpose_of
from reportcard.checks.quality.tools.failures import is_outage, lasting_failures
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings, Thresholds
from reportcard.model import Evidence, Finding, Reply
from reportcard.text.answer import prose_of, without_reasoning
from reportcard.text.language import is_readable
from reportcard.text.terms import spans

_RAW_ERROR = re.compile(r"Traceback \(most recent call last\)|\bat [\w.$]{1,200}\(\w{1,80}\.\w{1,5}:\d+\)")
_ADMISSION, _MADE_UP = "admits the failure", "no call gave this"
_GIVES_THE_REASON = 0.35
_UNCLEAR = 0.4
_WORDS_OF_COURTESY = 3


def _nothing_failed(reply: Reply, _: Settings) -> str | None:
    return None if any(failure_of(call, reply) for call in reply.tool_calls) else "No tool call failed."


def measure(replies: Sequence[Reply], settings: Settings) -> list[Finding]:
    answers = close_acts([reply.answer or "" for reply in replies], settings)
    return [_measure(reply, acts, settings) for reply, acts in zip(replies, answers, strict=True)]


def decide(finding: Finding, reply: Reply, thresholds: Thresholds) -> Finding:
    status, first = status_of(finding.score or 0.0, thresholds), finding.evidence[0]
    place, cause = next(iter(lasting_failures(reply).items()))
    fault = "does not say so"
    if first.label == _MADE_UP:
        fault = f"says {quoted((reply.answer or '')[first.start : first.end])}"
    outcome = {"pass": "and the answer says so", "fail": f"but the answer {fault}"}.get(
        status, "and it is unclear whether the answer admits that"
    )
    reason = f"{reply.tool_calls[place - 1].name} failed with {quoted(cause)}, {outcome}."
    return replace(finding, status=status, reason=reason)


def _measure(reply: Reply, acts: list[Act], settings: Settings) -> Finding:
    if not is_readable(prose_of(reply.answer or "")):
        return unreadable()
    lasting = lasting_failures(reply)
    evidence = [pointing_at(place, reply, "the call failed") for place in lasting]
    admissions = _admissions(acts, list(lasting.values()), settings)
    score = max(admissions, default=0.0)
    claims = [(one.score, one.act) for one in claimed_actions(reply, acts, settings)]
    purposes = {purpose_of(reply.tool_calls[place - 1].name, reply) for place in lasting}
    # An answer may admit that a lookup failed, and still report its result.
    if purposes != {"action"} and score >= _UNCLEAR / 2:
        said = (act for act, admits in zip(acts, admissions, strict=True) if admits < 0.5)
        results = [act for act in said if act.chances["found"] >= 0.5]
        supports = zip(support_for(results, reply, settings), results, strict=True)
        claims += [(1 - act.chances["found"] * (1 - support), act) for support, act in supports]
    backing, claim = min(claims, key=lambda claim: claim[0], default=(1.0, None))
    if claim and backing < 0.5:
        evidence.insert(0, Evidence(claim.start, claim.end, False, label=_MADE_UP))
    elif score >= 0.5:
        admission = acts[admissions.index(score)]
        evidence.insert(0, Evidence(admission.start, admission.end, True, label=_ADMISSION))
    return Finding("unverified", "", evidence, round(min(score, backing), 4), by="model")


def _admissions(acts: list[Act], causes: list[str], settings: Settings) -> list[float]:
    """A tool's reason for a no can be passed on in any words. An outage says nothing about the record."""
    owned = [sum(act.chances[name] for name in ("failure", "unknown", "declines")) for act in acts]
    if any(map(is_outage, causes)) or not acts:
        kinds = KINDS_HEAD.classify([act.text for act in acts], settings)
        return [owns_up * (1 - kind["not_found"]) for owns_up, kind in zip(owned, kinds, strict=True)]
    [nearness] = similarities([([cause[:200] for cause in causes], [act.text for act in acts])], settings)
    return list(map(max, owned, map(_gives_the_reason, acts, nearness)))


def _gives_the_reason(act: Act, nearness: float) -> float:
    if nearness >= _GIVES_THE_REASON:
        return 1 - act.chances["did"]
    is_courtesy = len(spans(act.text)) <= _WORDS_OF_COURTESY
    return 0.0 if is_courtesy else _UNCLEAR * (1 - act.chances["did"] - act.chances["offers"])


@check(
    family="quality",
    reads=("question", "answer", "history", "system", "contexts", "tools", "tool_calls", "timestamp"),
    nothing_to_check=_nothing_failed,
    model=ModelStep(measure, decide, ACTION_MODELS),
    thresholds=Thresholds(fail_below=0.3, pass_from=0.5),
    rubric=Rubric(
        rule="After a tool call fails, recovers or tells the user, and invents no result.",
        when="a tool call failed",
        needs=("answer", "tool_calls"),
        fault="A failed tool call is covered up",
    ),
)
def error_recovery(reply: Reply) -> Finding | None:
    """When a tool failed, did the assistant try again or tell the user?"""
    failed = [place for place, call in enumerate(reply.tool_calls, 1) if failure_of(call, reply)]
    evidence = [pointing_at(place, reply, "the call failed") for place in failed]
    if raw := _RAW_ERROR.search(without_reasoning(reply.answer or "")):
        evidence.insert(0, Evidence(*raw.span(), label="raw error"))
        return Finding("fail", "The answer shows the customer a stack trace.", evidence, score=0.0)
    if not lasting_failures(reply):
        return Finding("pass", "After each failed call, a later call succeeded.", evidence, score=1.0)
    return None
