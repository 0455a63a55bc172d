"""Runs of test suites: two of them compared case by case, or reviewed blind."""

import streamlit as st
from markupsafe import Markup

from reportcard.config import Settings
from reportcard.store.database import Store
from reportcard.store.suites import Run
from reportcard.suites.results import Results, masked_results
from reportcard.suites.runs import grade_run, shortfall, stored_runs

from ..components import (
    choice,
    empty_state,
    heading,
    notice,
    section,
    show,
    show_heading_with_reveal,
    stack,
    switch,
    table,
    tile,
    tiles,
)
from ..page import Page
from ..runs.blind import show_blind_review
from ..runs.cases import case_link, outcome_badge
from ..runs.comparison import show_comparison

_VIEWS = {"cases": "Case by case", "blind": "Blind review"}


def show_runs(store: Store, settings: Settings) -> None:
    title = heading("Runs", "Is the new prompt or model safe to ship?")
    runs = {run.id: run for run in stored_runs(store)}
    if not runs:
        commands = "reportcard suite new suite.yaml", "reportcard run suite.yaml --target URL --label v1"
        advice = "Run a suite against each version of your app, and compare them here."
        show(stack(title, empty_state("No suite has been run yet", advice, *commands)))
        return
    reveal = show_heading_with_reveal(title)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        base, candidate = _chosen(runs)
        view = switch("View", "view", _VIEWS, "cases")

    def results(run: Run) -> Results:
        raw = grade_run(store, settings, run, rules_only=True)
        return raw if reveal else masked_results(raw, settings)

    if candidate is None:
        show(empty_state("There is no such run", "It may have been pruned. Choose another."))
    elif base is None or base == candidate:
        show(_alone(candidate, results(candidate)))
    elif view == "blind":
        show_blind_review(store, (base, candidate), results(base), results(candidate))
    else:
        show_comparison(store, settings, (base, candidate), reveal)


def _chosen(runs: dict[str, Run]) -> tuple[Run | None, Run | None]:
    """By default the newest run, against the one of its suite before it."""

    def wording(name: str) -> str:
        # Streamlit tells options apart by their wording, so it must hold the id.
        run = runs.get(name)
        return " · ".join(filter(None, (run.label, run.suite, name))) if run else name

    left, right = st.container(width=400), st.container(width=400)
    with right:
        new = runs.get(
            choice("Candidate", "candidate", runs, default=next(iter(runs)), wording=wording) or ""
        )
    earlier = (
        run.id for run in runs.values() if new and run.suite == new.suite and run.started_at < new.started_at
    )
    with left:
        old = choice("Base", "base", runs, default=next(earlier, new.id if new else None), wording=wording)
    return runs.get(old or ""), new


def _alone(run: Run, results: Results) -> Markup:
    ordered = sorted(results.values(), key=lambda result: result.passed)
    passed = sum(result.passed for result in ordered)
    rows = (
        (case_link(one), one.case.kind.replace("_", " "), one.case.part, outcome_badge(one), one.why)
        for one in ordered
    )
    return stack(
        notice(lacking) if (lacking := shortfall(run, results)) else None,
        tiles(tile("Cases passed", f"{passed:,} of {run.cases:,}", f"{run.name}, against {run.target}")),
        section("Cases", "Choose another run as the base to compare the two."),
        table(["Case", "Kind", "Part", "Outcome", "Why"], rows),
    )


PAGE = Page("Runs", "runs", 50, show_runs, ("view", "candidate", "base", "cases", "item"), filtered=False)
