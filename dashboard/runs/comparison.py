"""Two runs, case by case."""

from collections.abc import Iterator
from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from reportcard.config import Settings
from reportcard.digest import digest
from reportcard.errors import ReportcardError
from reportcard.model import Status
from reportcard.store.database import Store
from reportcard.store.suites import Run
from reportcard.suites.case import KINDS
from reportcard.suites.gate.decision import GateDecision, GateVerdict, gate
from reportcard.suites.gate.pairs import CaseChange, Pair, PairedDelta, by_family

from ..components import (
    badge,
    footnote,
    notice,
    section,
    short_names,
    show,
    stack,
    switch,
    table,
    tag,
    tile,
    tiles,
)
from .cases import answer_tile, asked

_VERDICTS: dict[GateVerdict, Status] = {"ship": "pass", "blocked": "fail"}
_CHANGES: dict[CaseChange, Status] = {
    "broke": "fail",
    "worse": "fail",
    "missing": "fail",
    "fixed": "pass",
    "new": "not_applicable",
    "still failing": "unverified",
    "still passing": "not_applicable",
}
_MOST_CASES = 200


def show_comparison(store: Store, settings: Settings, runs: tuple[Run, Run], reveal: bool) -> None:
    base, candidate = runs
    try:
        decision = _decision(store, settings, runs, reveal)
    except ReportcardError as error:
        show(notice((tag("b", "Do not ship yet: the runs cannot be compared."), tag("p", str(error)))))
        return
    old, new = short_names(base.label or "Base", candidate.label or "Candidate")
    names = (old, new) if old != new else ("Base", "Candidate")
    decision = replace(decision, base=names[0], candidate=names[1])
    show(_verdict(decision))
    if decision.is_partial:
        label = "Finish grading" + (" (this calls the judge)" if settings.judge.model else "")
        st.button(label, key="finish", type="primary")
    show(stack(tiles(_totals(decision)), _breakdown(decision), section("Cases")))

    groups = {change: decision.changed(change) for change in _CHANGES}
    shown: dict[str, list[Pair]] = {change: pairs for change, pairs in groups.items() if pairs}
    changed = [pair for change, pairs in shown.items() if not change.startswith("still") for pair in pairs]
    shown = {"changed": changed} | shown if changed else shown
    labels = {name: f"{name.capitalize()} ({len(pairs):,})" for name, pairs in shown.items()}
    if (wanted := switch("Which cases", "cases", labels, next(iter(shown)))) not in shown:
        show(
            notice(
                f'No case is under "{wanted}" for these two runs, so all cases are shown.', "not_applicable"
            )
        )
    pairs = shown.get(wanted, decision.pairs)
    pairs = sorted(pairs, key=lambda pair: (list(_CHANGES).index(pair.change), -KINDS.index(pair.case.kind)))
    rest = f"And {len(pairs) - _MOST_CASES:,} more. The gate's JSON lists every change."
    show(
        stack(
            (_case(pair, names) for pair in pairs[:_MOST_CASES]),
            tag("p.muted", rest) if pairs[_MOST_CASES:] else None,
        )
    )


def _decision(store: Store, settings: Settings, runs: tuple[Run, Run], reveal: bool) -> GateDecision:
    """Opening a page runs rules alone. The models and the judge wait for a click, and their work is kept."""
    base, candidate = (run.id for run in runs)
    decision = gate(base, candidate, store, settings, rules_only=True, reveal=reveal)
    finished = st.session_state.setdefault("finished_gates", {})
    key = digest(base, candidate, reveal, settings.model_dump(mode="json"))
    if st.session_state.get("finish"):
        with st.spinner("Grading"):
            finished[key] = gate(base, candidate, store, settings, reveal=reveal)
    return finished.get(key, decision) if decision.is_partial else decision


def _verdict(decision: GateDecision) -> Markup:
    blockers = (tag("p", tag("b", f"{blocker.rule}: "), str(blocker)) for blocker in decision.blockers)
    return notice(
        (tag("b", f"{decision.in_words}."), blockers), _VERDICTS.get(decision.verdict, "unverified")
    )


def _totals(decision: GateDecision) -> Iterator[Markup]:
    parts = decision.by_part if len(decision.by_part) > 1 else {}
    for name, delta in {"Cases passed": decision.total, **parts}.items():
        note = f"{delta.before:,} for {decision.base}; {delta.in_points}"
        yield tile(name.capitalize(), f"{delta.after:,} of {delta.cases:,}", note, _trend(delta))


def _trend(delta: PairedDelta) -> Markup:
    if delta.within_noise:
        return badge("not_applicable", "within noise")
    return badge("pass", "better") if delta.difference > 0 else badge("fail", "worse")


def _breakdown(decision: GateDecision) -> Markup:
    kinds = (
        (
            kind.replace("_", " "),
            *map(str, (delta.cases, delta.before, delta.after, delta.fixed, delta.broke)),
        )
        for kind, delta in decision.by_kind.items()
    )
    families = ((family, *map(str, counts)) for family, counts in by_family(decision.pairs).items())
    return stack(
        tag(
            "div.halves.wide-first",
            tag(
                "div",
                table(
                    ["Kind", ">Cases", f">{decision.base}", f">{decision.candidate}", ">Fixed", ">Broke"],
                    kinds,
                ),
            ),
            tag("div", table(["Family", ">Fixed", ">Broke"], families)),
        ),
        tag("div", (footnote(note) for note in decision.notes)),
    )


def _case(pair: Pair, names: tuple[str, str]) -> Markup:
    case = pair.case
    return tag(
        "section.stack.case",
        tag(
            "div",
            tag(
                "div.chips",
                badge(_CHANGES[pair.change], pair.change),
                tag("span.muted", f"{case.id} · {case.kind.replace('_', ' ')} · {case.part}"),
            ),
            asked(pair.telling.worst.card.reply),
        ),
        tiles(answer_tile(names[0], pair.before), answer_tile(names[1], pair.after)),
        aria_label=case.id,
    )
