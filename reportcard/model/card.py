"""A reply's report card: three verdicts, and the findings behind them."""

from dataclasses import dataclass, field

from reportcard.model.finding import FAMILIES, Family, Finding, Status, family_status
from reportcard.model.reply import Reply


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
