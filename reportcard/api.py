"""The Python API: `grade` gives cards for replies in memory, and `guard` checks a reply before it is sent."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from reportcard.backends.entities import with_mentions_if_possible
from reportcard.backends.prices import cost_of
from reportcard.checks.base import Check
from reportcard.checks.quality.number_check.check import number_check
from reportcard.checks.registry import enabled_checks, why_off
from reportcard.checks.runner import SkipModel, run_checks
from reportcard.checks.safety.pii import needs_mentions, pii
from reportcard.config import Settings
from reportcard.config.loading import settings_from
from reportcard.errors import InputError
from reportcard.facts import load_facts
from reportcard.ingest.reply_logs import reply_from
from reportcard.judge.plan import JudgePlan
from reportcard.judge.runner import judge_findings
from reportcard.model import Card, Finding, Reply, with_judge
from reportcard.replies.language import with_language
from reportcard.reports.cards import EnabledChecks

_BATCH = 256


def grade(
    replies: Iterable[Reply | Mapping[str, Any]],
    settings: Settings | Path | str | None = None,
    *,
    checks: Iterable[str | Check] | None = None,
    rules_only: bool = False,
) -> list[Card]:
    """A card for each reply, in order. A dict is read like a row of a reply log.

    `settings` defaults to ./reportcard.toml if there is one. `checks` chooses the work, by name or as
    functions marked with `@check`; the other checks stay on the card as unverified.
    """
    settings = settings_from(settings)
    checks = None if checks is None else list(checks)
    own = [check for check in checks or () if isinstance(check, Check)]
    names = None if checks is None else [one if isinstance(one, str) else one.name for one in checks]
    chosen, enabled = enabled_checks(settings, names, own), EnabledChecks.of(settings, own)
    graded = [with_language(reply if isinstance(reply, Reply) else reply_from(reply)) for reply in replies]
    if not rules_only and needs_mentions(chosen, settings):
        graded = with_mentions_if_possible(graded, settings)
    if settings.judge.model and not rules_only:
        results = _with_a_judge(chosen, graded, settings)
    else:
        results = _locally(chosen, graded, settings, lambda name, reply: rules_only)
    return [
        enabled.card(reply, findings, cost_of(reply, settings).usd)
        for reply, findings in zip(graded, results, strict=True)
    ]


def _locally(
    checks: list[Check], replies: list[Reply], settings: Settings, skip_model: SkipModel
) -> list[dict[str, Finding]]:
    batches = (replies[start : start + _BATCH] for start in range(0, len(replies), _BATCH))
    return [
        found for batch in batches for found in run_checks(checks, batch, settings, skip_model=skip_model)
    ]


def _with_a_judge(checks: list[Check], replies: list[Reply], settings: Settings) -> list[dict[str, Finding]]:
    """A model that the judge replaces runs afterwards, and only where the judge did not decide."""
    plan = JudgePlan.of(settings, checks)
    local = _locally(checks, replies, settings, plan.replaces_model)
    judged = judge_findings(replies, local, plan)
    for check in checks:
        undecided = [
            (reply, own)
            for reply, own, said in zip(replies, local, judged, strict=True)
            if own[check.name].awaiting == "model"
            and plan.replaces_model(check.name, reply)
            and not said[check.name].is_decided
        ]
        found = _locally([check], [reply for reply, _ in undecided], settings, lambda name, reply: False)
        for (_, own), new in zip(undecided, found, strict=True):
            own.update(new)
    return list(map(with_judge, local, judged))


@dataclass(frozen=True)
class FactRow:
    number: int
    """Counting from 1, below the header."""
    topic: str
    scope: str
    value: str


@dataclass(frozen=True)
class Decision:
    """True when the reply may be sent."""

    action: Literal["send", "withhold"]
    reason: str
    """For the person who takes over."""
    row: FactRow | None
    """The row of the table of facts that the reply contradicts."""
    checks: dict[str, Finding]

    def __bool__(self) -> bool:
        return self.action == "send"


def guard(reply: Reply | Mapping[str, Any], settings: Settings | Path | str | None = None) -> Decision:
    """Withhold a wrong number, someone else's data, and whatever a rule could not decide.

    A reply is still sent when only the owner of its personal data, or its language, is unknown.

    `reply` may be a row of a reply log. `settings` may be a path, and defaults to what the commands use.
    """
    settings = settings_from(settings)
    reply = reply if isinstance(reply, Reply) else reply_from(reply)
    settings = settings.for_service(reply.service)
    if reply.answer is None:
        raise InputError("The reply has no answer to check.")
    checks = [check for check in (number_check, pii) if not why_off(check, settings)]
    [findings] = run_checks(checks, [reply], settings, use_models=False)
    reasons = {
        name: f"{name} could not decide. {found.reason}"
        if found.status in ("unverified", "error")
        else found.reason
        for name, found in findings.items()
    }
    blockers = [
        reasons[name]
        for name, found in findings.items()
        if found.status not in ("pass", "not_applicable") and (name, found.status) != ("pii", "unverified")
    ]
    if blockers:
        return Decision("withhold", " ".join(blockers), _contradicted(findings, settings), findings)
    reason = " ".join(reasons.values()) or "Both rules are disabled."
    return Decision("send", reason, None, findings)


def _contradicted(findings: Mapping[str, Finding], settings: Settings) -> FactRow | None:
    found = findings.get(number_check.name)
    if not (found and found.status == "fail" and found.details and settings.facts.table):
        return None
    facts = (fact for rows in load_facts(settings.facts.table).by_topic.values() for fact in rows)
    number = found.details["row"]
    return next(
        (FactRow(number, fact.topic, fact.scope, fact.value) for fact in facts if fact.row == number), None
    )
