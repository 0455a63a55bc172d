"""Previews of criteria, and audits of the judge, in the terminal."""

from typing import Any

from rich.table import Column, Table
from rich.text import Text

from reportcard.cli.terminal import one_line, out, say, status_text, table
from reportcard.judge.audit import Agreement, Audit
from reportcard.model import Card
from reportcard.stats import Proportion
from reportcard.text.formatting import counted, percent, share_of


def print_preview(card: Card) -> None:
    """A reply with the verdict, score, reason and quotes of each criterion."""
    reply = card.reply
    say(f"Reply {reply.id or reply.key}", "bold")
    out.print(one_line(f"Q: {reply.question or '(not recorded)'}", "dim"))
    out.print(one_line(f"A: {reply.answer or '(not recorded)'}"))
    rows = Table.grid(Column(width=12), Column(width=4), Column(overflow="fold"), Column(), padding=(0, 2))
    for name, finding in card.checks.items():
        quotes = ((reply.answer or "")[item.start : item.end] for item in finding.evidence if item.end)
        lines = [one_line(finding.reason), *(one_line(f"→ {quote}", "dim") for quote in quotes)]
        score = "" if finding.score is None else f"{finding.score:g}"
        rows.add_row(status_text(finding.status), score, one_line(name), Text("\n").join(lines))
    out.print(rows, "", sep="\n")


def print_audit(audit: Audit) -> None:
    rows = table("Check", ">Agrees, of those decided", ">Faults missed", ">False alarms", ">Undecided")
    for name, own in (*audit.checks.items(), ("All", audit.overall)):
        share = share_of(Proportion(own.agreed, own.decided), "none")
        others = (str(count) for count in (own.missed, own.false_alarms, own.undecided))
        rows.add_row(one_line(name), share, *others, style="bold" if own is audit.overall else "")
    out.print(rows, "", sep="\n")
    spread, padding, kappa = audit.spread, audit.padding, audit.overall.kappa
    if interval := audit.overall.interval:
        beyond_chance = "" if kappa is None else f"; Cohen's kappa {kappa:.2f}"
        say(f"Agreement: 95% interval {' to '.join(map(percent, interval))}{beyond_chance}.")
    if spread.runs > 1:
        width = spread.mean_score_range
        moved = "" if width is None else f"; scores ranged over {width:.2f} on average"
        say(f"Spread: {spread.changed} of {spread.verdicts} verdicts changed in {spread.runs} runs{moved}.")
    scores = counted(padding.compared, "score")
    say(f"Length: of {scores}, padding raised {padding.rose} and lowered {padding.fell}.")
    say(f"Spent: {audit.judge_usage}.")
    for warning in warnings_in(audit):
        say(f"! {warning}", "yellow")


def warnings_in(audit: Audit) -> list[str]:
    overall = audit.overall
    related = ", ".join(audit.same_family)
    warnings = {
        "The judge left most labels undecided: its output was broken or its quotes were not found.": (
            overall.undecided > overall.decided
        ),
        "The judge agrees with the labels too little to be relied on (kappa under 0.6).": (
            overall.kappa is not None and overall.kappa < 0.6
        ),
        "The judge prefers longer answers.": audit.padding.prefers_longer,
        f"The judge is in the same model family as {related}, and may favour its replies.": bool(related),
    }
    return [warning for warning, applies in warnings.items() if applies]


def audit_json(audit: Audit) -> dict[str, Any]:
    return {
        "agreement": _agreement_json(audit.overall),
        "checks": {name: _agreement_json(own) for name, own in audit.checks.items()},
        "spread": audit.spread._asdict(),
        "length": audit.padding._asdict() | {"prefers_longer": audit.padding.prefers_longer},
        "same_family": audit.same_family,
        "spent": audit.judge_usage,
        "warnings": warnings_in(audit),
    }


def _agreement_json(agreement: Agreement) -> dict[str, Any]:
    names = ("agreed", "missed", "false_alarms", "decided", "undecided", "interval", "kappa")
    return {name: getattr(agreement, name) for name in names}
