"""A reply's report card: three verdicts, and the finding of each check behind them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, get_args

from reportcard.model.reply import Reply

Family = Literal["quality", "safety", "operational"]
Status = Literal["pass", "fail", "not_applicable", "unverified", "error"]
Decider = Literal["rule", "model", "judge"]

FAMILIES: tuple[Family, ...] = get_args(Family)
STATUSES: tuple[Status, ...] = get_args(Status)
STATUS_LABELS: dict[Status, tuple[str, str]] = {
    "pass": ("✓", "pass"),
    "fail": ("✗", "fail"),
    "unverified": ("?", "unverified"),
    "error": ("!", "error"),
    "not_applicable": ("–", "n/a"),
}
"""A sign and a word for each, since colour alone tells some readers nothing."""

_OVERRULES = " It overrules a local failure."


@dataclass(frozen=True, slots=True)
class Evidence:
    """A place in the answer, in a source, or in both. Offsets count code points; the end is exclusive."""

    start: int | None = None
    end: int | None = None
    supported: bool | None = None
    """For a claim: true only with the place that supports it, and None while undecided."""
    source: str | None = None
    """The id of one of `Reply.sources()`."""
    source_start: int | None = None
    source_end: int | None = None
    label: str | None = None
    """A few words on what stands here, such as "contradicted" or "e-mail address"."""
    score: float | None = None


@dataclass(slots=True)
class Finding:
    status: Status
    reason: str
    """One sentence that a person can act on. Text taken from the reply stands in “curly quotes”."""
    evidence: list[Evidence] = field(default_factory=list)
    score: float | None = None
    """From 0 to 1; higher is better."""
    value: float | None = None
    unit: str | None = None
    by: Decider = "rule"
    details: dict[str, Any] | None = None
    """Figures particular to the check, as JSON values. Never text from the reply."""
    awaiting: Literal["model", "judge"] | None = None
    """What the finding lacked. It is redone once that exists."""
    final: bool = False
    """Code has settled it, so the judge is not asked and cannot overrule it."""
    fingerprint: str = ""
    """The check's version, parameters and models when it ran."""
    inputs: str = ""
    """A hash of what the check read."""

    @classmethod
    def scored(cls, score: float, reason: str, evidence: Iterable[Evidence] = ()) -> Self:
        """A finding whose status is left to the check's thresholds."""
        return cls("unverified", reason, list(evidence), score)

    @classmethod
    def not_scored(cls) -> Self:
        return cls("unverified", "Not scored yet.")

    @property
    def is_decided(self) -> bool:
        return self.status not in ("unverified", "error")


def with_judge(local: Mapping[str, Finding], judged: Mapping[str, Finding]) -> dict[str, Finding]:
    """The findings that go on a card: the judge's where it decides, and otherwise the local ones."""
    return {
        **local,
        **{name: _one_of(local[name], found) if name in local else found for name, found in judged.items()},
    }


def _one_of(local: Finding, judged: Finding) -> Finding:
    if local.final or (judged.awaiting == "judge" and local.awaiting != "judge"):
        return local
    if local.status == "fail" and judged.is_decided:
        overrules = judged.status != "fail" and not judged.reason.endswith(_OVERRULES)
        return replace(judged, reason=judged.reason + _OVERRULES) if overrules else judged
    # A failure that the judge could not prove is still too much doubt for a pass.
    doubted = local.status != "fail" and "would_fail" in (judged.details or {})
    if local.is_decided and not judged.is_decided and not doubted:
        return replace(local, details=(local.details or {}) | {"judge": judged.status})
    return judged if judged.evidence or judged.status == "fail" else replace(judged, evidence=local.evidence)


def family_status(statuses: Iterable[Status]) -> Status:
    """One failure fails the family, and one unknown keeps it from passing."""
    seen = set(statuses)
    if "fail" in seen:
        return "fail"
    if "unverified" in seen or "error" in seen:
        return "unverified"
    return "pass" if "pass" in seen else "not_applicable"


@dataclass(frozen=True)
class Card:
    reply: Reply
    checks: dict[str, Finding]
    """A finding for every check that is on."""
    family_of: dict[str, Family]
    cost_usd: float | None = None
    not_checked: dict[str, str] = field(default_factory=dict)
    """The checks that are off, each with the reason."""
    signals: tuple[str, ...] = ()

    @property
    def families(self) -> dict[Family, Status]:
        return {
            family: family_status(finding.status for finding in self.findings_of(family).values())
            for family in FAMILIES
        }

    @property
    def failures(self) -> dict[str, Finding]:
        return {name: finding for name, finding in self.checks.items() if finding.status == "fail"}

    def findings_of(self, family: Family) -> dict[str, Finding]:
        return {name: finding for name, finding in self.checks.items() if self.family_of[name] == family}
