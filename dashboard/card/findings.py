"""A card's three verdicts, and every check's finding with one click to agree or disagree."""

from collections.abc import Mapping
from typing import Literal

import streamlit as st
from markupsafe import Markup

from reportcard.model import FAMILIES, Card, Family, Finding
from reportcard.reports.blame import blame_for
from reportcard.reports.cards import by_urgency
from reportcard.reports.coverage import not_checked_sentences
from reportcard.review.labels import NAMELESS, label_finding, labels_of
from reportcard.store.database import Store

from ..components import Content, badge, footnote, notice, section, show, stack, table, tag, tiles
from ..reviewer import ask_reviewer

_DECIDERS = {"rule": "by a rule", "model": "by a local model", "judge": "by the judge"}


def verdicts(card: Card) -> Markup:
    blame = blame_for(card)
    return stack(
        tiles(_verdict(card, family) for family in FAMILIES),
        notice((tag("b", blame.headline), " ", blame.reason), "fail") if blame else None,
    )


def _verdict(card: Card, family: Family) -> Markup:
    status, findings = card.families[family], card.findings_of(family)
    passed = [name for name, finding in findings.items() if finding.status == "pass"]
    undecided = [name for name, finding in findings.items() if not finding.is_decided]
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


def show_findings(store: Store, card: Card) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        show(section("Checks", "Your verdict is stored beside the finding, and never replaces it."))
        reviewer = ask_reviewer(optional=True) or NAMELESS
    labels = labels_of(store, card.reply.key)
    listed = [name for name, found in by_urgency(card.checks).items() if found.status != "not_applicable"]
    with st.container(gap=None):
        for name in listed:
            given = {label.reviewer: label.label for label in labels if label.check_name == name}
            with st.container(
                horizontal=True, wrap=False, vertical_alignment="center", key=f"finding-{name}"
            ):
                show(_finding(card, name, given))
                own = given.get(reviewer)
                answers = [*([("Take back", None)] if own else []), *_answers_to(card.checks[name]).items()]
                for words, label in answers:
                    if st.button(
                        words,
                        key=f"{words}-{card.reply.key}-{name}",
                        type="primary" if own == label else "secondary" if label else "tertiary",
                        width=90,
                        size="small",
                    ):
                        label_finding(store, card.reply.key, name, label, reviewer)
                        st.rerun()
    show(_idle(card), (footnote(note) for note in not_checked_sentences(card.not_checked)))


def _idle(card: Card) -> Content:
    idle = {name: found.reason for name, found in card.checks.items() if found.status == "not_applicable"}
    title = tag("summary", f"Nothing to check: {', '.join(idle)}")
    return tag("details.small", title, table(["Check", "Why"], idle.items())) if idle else None


def _finding(card: Card, name: str, labels: Mapping[str, str]) -> Markup:
    finding, family = card.checks[name], card.family_of[name]
    about = f"{family}, {_DECIDERS[finding.by]}" if finding.status in ("pass", "fail") else family
    said = " ".join(f"Labelled {label} by {reviewer}." for reviewer, label in labels.items())
    return tag(
        "div.finding",
        tag("div", badge(finding.status)),
        tag("div", tag("b", name), tag("div.muted.small", about)),
        tag("div", finding.reason, tag("div.muted.small", said)),
    )


def _answers_to(finding: Finding) -> dict[str, Literal["pass", "fail"]]:
    """Each button's words, and the label that it gives."""
    match finding.status:
        case "pass":
            return {"Agree": "pass", "Disagree": "fail"}
        case "fail":
            return {"Agree": "fail", "Disagree": "pass"}
        case _:
            return {"Pass": "pass", "Fail": "fail"}
