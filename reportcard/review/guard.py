"""Before a reply is sent: the rules that are safe to block on. The reply is never rewritten."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from reportcard.checks.facts.table import load_facts
from reportcard.checks.quality.number_check import CHECK as NUMBER_CHECK
from reportcard.checks.registry import why_off
from reportcard.checks.runner import run_checks
from reportcard.checks.safety.pii import CHECK as PII_CHECK
from reportcard.config import Settings, load_settings
from reportcard.errors import InputError
from reportcard.ingest.reply_logs import reply_from
from reportcard.model import Finding, Reply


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


def guard(reply: Reply | Mapping[str, Any], settings: Settings | None = None) -> Decision:
    """Withhold a wrong number, someone else's data, and whatever a rule could not decide.

    `reply` may be a row of a reply log. The settings default to those that the commands would use.
    """
    settings = settings or load_settings()
    reply = reply if isinstance(reply, Reply) else reply_from(reply)
    if reply.answer is None:
        raise InputError("The reply has no answer to check.")
    checks = [check for check in (NUMBER_CHECK, PII_CHECK) if not why_off(check, settings)]
    [findings] = run_checks(checks, [reply], settings, use_models=False)
    objections = [
        found.reason if found.status == "fail" else f"{name} could not decide. {found.reason}"
        for name, found in findings.items()
        if found.status not in ("pass", "not_applicable")
    ]
    if objections:
        return Decision("withhold", " ".join(objections), _contradicted(findings, settings), findings)
    reason = " ".join(found.reason for found in findings.values()) or "Both rules are disabled."
    return Decision("send", reason, None, findings)


def _contradicted(findings: Mapping[str, Finding], settings: Settings) -> FactRow | None:
    found = findings.get(NUMBER_CHECK.name)
    if not (found and found.status == "fail" and found.details and settings.facts.table):
        return None
    facts = (fact for rows in load_facts(settings.facts.table).by_topic.values() for fact in rows)
    number = found.details["row"]
    return next(
        (FactRow(number, fact.topic, fact.scope, fact.value) for fact in facts if fact.row == number), None
    )
