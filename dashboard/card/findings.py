"""Every check's finding."""

import streamlit as st

from reportcard.model import FAMILIES, Card, Finding
from reportcard.reports.gaps import not_checked_sentences
from reportcard.store.database import Store

from ..kit import badge, section, show, tag

_MOST_URGENT_FIRST = ("fail", "error", "unverified", "pass")
_DECIDERS = {"rule": "by a rule", "model": "by a local model", "judge": "by the judge"}


def show_findings(store: Store, card: Card) -> None:
    show(section("Checks", "Your verdict is stored beside the finding, and never replaces it."))
    with st.container(gap=None, key="findings"):
        for status in _MOST_URGENT_FIRST:
            for family in FAMILIES:
                for name, finding in card.findings_of(family).items():
                    if finding.status == status:
                        _show_finding(card, name, finding)
    idle = [name for name, finding in card.checks.items() if finding.status == "not_applicable"]
    notes = [f"Nothing to check: {', '.join(idle)}."] if idle else []
    show(tag("p.muted.small", note) for note in notes + not_checked_sentences(card.not_checked))


def _show_finding(card: Card, name: str, finding: Finding) -> None:
    about: list[str] = [card.family_of[name]]
    if finding.status in ("pass", "fail"):
        about.append(_DECIDERS[finding.by])
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key=f"finding-{name}"):
        show(
            tag(
                "div.finding",
                tag("div", badge(finding.status)),
                tag("div", tag("b", name), tag("div.muted.small", ", ".join(about))),
                tag("div", finding.reason),
            )
        )
