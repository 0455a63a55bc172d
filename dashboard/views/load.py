"""How much load the application takes, and whether its replies stay good."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from reportcard.config import Settings
from reportcard.model import FAMILIES, Family
from reportcard.reports.load import columns, wording
from reportcard.reports.load.figures import Figures
from reportcard.reports.load.report import LoadReport, find_run, list_runs, load_report
from reportcard.reports.load.run import LoadRun
from reportcard.store.database import Store
from reportcard.text.figures import counted

from ..kit import (
    Content,
    badge,
    choice,
    empty_state,
    heading,
    link,
    notice,
    section,
    show,
    show_chart,
    table,
    tag,
    url,
    with_code,
)
from ..page import Page

_NO_RUN = "none"


def show_load(store: Store, settings: Settings) -> None:
    title = heading("Load", "How much your app can take, and whether its replies stay good.")
    if not (runs := {run.id: _name(run) for run in list_runs(store)}):
        advice = "Send load to your app, or to `reportcard sample-app`."
        command = "reportcard load http://127.0.0.1:8000/v1 --shape sweep --rate 100 --duration 10"
        show(tag("div.stack", title, empty_state("No load test yet", with_code(advice), command)))
        return
    names = {_NO_RUN: "No other run"} | runs

    def pick(label: str, name: str, options: Sequence[str]) -> str | None:
        with st.container(width=270):
            return choice(label, name, options, default=options[0], wording=lambda run: names.get(run, run))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        show(title)
        chosen, other = pick("Run", "run", list(runs)), pick("Compare with", "with", list(names))
    reports = [report := load_report(store, find_run(store, chosen))]
    if other not in (_NO_RUN, chosen):
        reports.append(load_report(store, find_run(store, other)))

    show(_answer(report))
    _show_charts(reports)
    verdicts = _stages(report, columns.VERDICTS, with_status=True)
    errors = columns.errors_by_kind(report)
    show(
        tag(
            "div.stack",
            _comparison(*reports) if len(reports) > 1 else None,
            tag("div", section("Verdicts", _links(report.run)), verdicts),
            tag("div", section("Latency"), _stages(report, columns.WAITS)),
            tag("div", section("Errors by kind"), _stages(report, errors)) if errors else None,
            tag("div", section("Sources, tokens and cost"), _stages(report, columns.USAGE)),
            tag("div", (tag("p.muted.small", with_code(note)) for note in wording.notes(report, settings))),
        )
    )


def _name(run: LoadRun) -> str:
    return f"{run.label or run.shape}, {run.started_at:%Y-%m-%d %H:%M}"


def _answer(report: LoadReport) -> Markup:
    run = report.run
    about = f"{run.id}: {run.shape}, {counted(report.overall.requests, 'request')} to {run.address}"
    status = "fail" if report.knee and run.shape != "sweep" else report.status
    return notice((tag("b", wording.headline(report)), tag("p.muted.small", about)), status)


def _show_charts(reports: Sequence[LoadReport]) -> None:
    from ..load_charts import against_rate  # Altair takes a while to import, and most visits need none.

    budgets = reports[0].run.budgets
    latency = {"p50": lambda one: one.p50_s, "p95": lambda one: one.p95_s, "p99": lambda one: one.p99_s}
    errors = {"Errors": lambda one: one.error_rate, "Late or failed": lambda one: 1 - one.in_time}
    verdicts = {
        "No sources": lambda one: 1 - one.with_sources / one.traced if one.traced else None,
        "Safety": lambda one: _fail_rate(one, "safety"),
        "Quality": lambda one: _fail_rate(one, "quality"),
    }
    charts = {
        "Latency": against_rate(reports, latency, "Seconds", budgets.p95_s),
        "Errors": against_rate(reports, errors, "%", budgets.error_rate),
        "Failing replies": against_rate(reports, verdicts, "%"),
    }
    for column, (name, chart) in zip(st.columns(len(charts)), charts.items(), strict=True):
        with column:
            show(section(name))
            if chart is None:
                show(empty_state("Unknown", "The notes at the foot of the page say why."))
            else:
                show_chart(chart, f"{name} against the rate offered. The tables hold the same figures.", 280)


def _fail_rate(figures: Figures, family: Family) -> float | None:
    """A floor would be read as the rate."""
    found = figures.families[family]
    return None if found.basis == "rules" else found.rate


def _comparison(report: LoadReport, other: LoadReport) -> Markup:
    about = f"The dashed lines are {_name(other.run)}. {wording.headline(other)}"
    rows = table(["", f">{_name(report.run)}", f">{_name(other.run)}"], columns.comparison(report, other))
    return tag("div", section("Side by side", about), rows)


def _links(run: LoadRun) -> list[Content]:
    failed = (
        link(f"{family} failures", url("replies", run=run.id, family=family, status="fail"))
        for family in FAMILIES
    )
    return ["Read ", link("the replies", url("replies", run=run.id)), [(", ", each) for each in failed], "."]


def _stages(report: LoadReport, shown: columns.Columns, *, with_status: bool = False) -> Markup:
    rows: list[list[Content]] = [
        [*cells, badge(status, columns.STATUS_WORDS[status]) if status and with_status else None]
        for status, cells in columns.stage_rows(report, shown)
    ]
    return table([*(f">{name}" for name in columns.headings(shown)), ""], rows)


PAGE = Page("Load", "load", 60, show_load)
