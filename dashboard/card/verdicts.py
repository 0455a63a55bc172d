"""The top of a card: three verdicts side by side, and what is to blame."""

from markupsafe import Markup

from reportcard.model import FAMILIES, Card, Family
from reportcard.reports.blame import blame_for

from ..kit import Content, badge, notice, tag, tiles


def verdicts(card: Card) -> Markup:
    blame = blame_for(card)
    return tag(
        "div.stack",
        tiles(_verdict(card, family) for family in FAMILIES),
        notice((tag("b", blame.headline), " ", blame.reason), "fail") if blame else None,
    )


def _verdict(card: Card, family: Family) -> Markup:
    status, findings = card.families[family], card.findings_of(family)
    passed = [name for name, finding in findings.items() if finding.status == "pass"]
    undecided = [name for name, finding in findings.items() if finding.status in ("unverified", "error")]
    lines: list[Content] = [
        tag("p", tag("b", f"{name}: "), finding.reason)
        for name, finding in findings.items()
        if name in card.failures
    ]
    if undecided:
        lines.append(tag("p.muted", f"Undecided: {', '.join(undecided)}."))
    if passed:
        lines.append(tag("p.muted", f"Passed: {', '.join(passed)}."))
    return tag(
        f"section.verdict.{status}",
        tag("div.label", tag("h2", family.capitalize()), badge(status)),
        lines or tag("p.muted", "Nothing to check."),
        aria_label=family.capitalize(),
    )
