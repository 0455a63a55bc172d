"""How much load the application takes, and whether its replies stay good."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import altair as alt
import streamlit as st
from markupsafe import Markup
from reportcard.loadtests import presentation
from reportcard.loadtests.figures import StageFigures
from reportcard.loadtests.load_run import LoadRun
from reportcard.loadtests.presentation import rate
from reportcard.loadtests.report import LoadReport, find_run, list_runs, load_report

from reportcard.config import Settings
from reportcard.model import FAMILIES, Family, Status
from reportcard.store.database import Store
from reportcard.text.formatting import counted

from ..components import (
    GREY,
    RED,
    Content,
    badge,
    choice,
    empty_state,
    footnote,
    heading,
    link,
    notice,
    section,
    show,
    show_chart,
    stack,
    table,
    tag,
    url,
    with_code,
)
from ..page import Page

_Curves = Mapping[str, Callable[[StageFigures], float | None]]

_RUNS = ("This run", "Compared run")

_NO_RUN = "none"


def against_rate(
    reports: Sequence[LoadReport], series: _Curves, unit: str, budget: float | None = None
) -> Any:
    """`unit` is "%" for shares. The knee and the budget are the first run's. None if all is unknown."""
    points = [
        {"run": run, "rate": stage.rate, "series": name, "value": value}
        for run, report in zip(_RUNS, reports, strict=False)
        for stage in report.by_rate
        for name, read in series.items()
        if (value := read(stage.figures)) is not None
    ]
    if not points:
        return None
    is_share = unit == "%"
    highest = max(stage.rate for report in reports for stage in report.stages)
    x = alt.X("rate:Q", title="Requests offered a second", scale=alt.Scale(domain=[0, highest * 1.1]))
    y = alt.Y("value:Q", title=None if is_share else unit, axis=alt.Axis(format="~%" if is_share else ",~f"))
    lines = (
        _chart(points)
        .mark_line(point=True)
        .encode(
            x,
            y,
            color=alt.Color("series:N", scale=alt.Scale(domain=list(series))),
            strokeDash=alt.StrokeDash("run:N", scale=alt.Scale(domain=_RUNS), legend=None),
            tooltip=[
                "run:N",
                "series:N",
                "rate:Q",
                alt.Tooltip("value:Q", format=".1%" if is_share else ".3f"),
            ],
        )
    )
    layers = [lines]
    if budget is not None:
        line = _chart([{"value": budget, "words": "budget"}]).encode(y)
        layers += [
            line.mark_rule(color=GREY, strokeDash=[2, 3]),
            line.mark_text(color=GREY, align="left", x=4, dy=-7).encode(text="words:N"),
        ]
    if knee := reports[0].knee:
        line = _chart([{"rate": knee.rate, "words": f"knee: {rate(knee.rate)}"}]).encode(x)
        layers += [
            line.mark_rule(color=RED),
            line.mark_text(color=RED, align="right", y=0, dx=-4, dy=-7).encode(text="words:N"),
        ]
    return alt.layer(*layers)


def _chart(rows: list[dict[str, Any]]) -> Any:
    return alt.Chart({"values": rows})


def show_load(store: Store, settings: Settings) -> None:
    title = heading("Load", "How much your app can take, and whether its replies stay good.")
    if not (runs := {run.id: _name(run) for run in list_runs(store)}):
        advice = "Send load to your app, or to `reportcard sample-app`."
        command = "reportcard load http://127.0.0.1:8000/v1 --shape sweep --rate 100 --duration 10"
        show(stack(title, empty_state("No load test yet", with_code(advice), command)))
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
    verdicts = _stages(report, presentation.VERDICTS, with_status=True)
    errors = presentation.errors_by_kind(report)
    show(
        stack(
            _comparison(*reports) if len(reports) > 1 else None,
            tag("div", section("Verdicts", _links(report.run)), verdicts),
            tag("div", section("Latency"), _stages(report, presentation.WAITS)),
            tag("div", section("Errors by kind"), _stages(report, errors)) if errors else None,
            tag("div", section("Sources, tokens and cost"), _stages(report, presentation.USAGE)),
            tag(
                "div",
                (footnote(with_code(note)) for note in presentation.notes(report, settings)),
            ),
        )
    )


def _name(run: LoadRun) -> str:
    return f"{run.label or run.shape}, {run.started_at:%Y-%m-%d %H:%M}"


def _answer(report: LoadReport) -> Markup:
    run = report.run
    about = f"{run.id}: {run.shape}, {counted(report.overall.requests, 'request')} to {run.address}"
    status: Status = "fail" if report.knee and run.shape != "sweep" else report.status
    return notice((tag("b", presentation.headline(report)), footnote(about)), status)


def _show_charts(reports: Sequence[LoadReport]) -> None:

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
                show(empty_state("Unknown", "The notes at the bottom of the page say why."))
            else:
                show_chart(chart, f"{name} against the rate offered. The tables hold the same figures.", 280)


def _fail_rate(figures: StageFigures, family: Family) -> float | None:
    """What rules alone found would be read as the rate."""
    found = figures.families[family]
    return None if found.basis == "rules" else found.failed_share


def _comparison(report: LoadReport, other: LoadReport) -> Markup:
    about = f"The dashed lines are {_name(other.run)}. {presentation.headline(other)}"
    rows = table(
        ["", f">{_name(report.run)}", f">{_name(other.run)}"], presentation.comparison(report, other)
    )
    return tag("div", section("Side by side", about), rows)


def _links(run: LoadRun) -> list[Content]:
    failed = (
        link(f"{family} failures", url("replies", run=run.id, family=family, status="fail"))
        for family in FAMILIES
    )
    return ["Read ", link("the replies", url("replies", run=run.id)), [(", ", each) for each in failed], "."]


def _stages(report: LoadReport, shown: presentation.StageColumns, *, with_status: bool = False) -> Markup:
    rows: list[list[Content]] = [
        [*cells, badge(status, presentation.STATUS_WORDS[status]) if status and with_status else None]
        for status, cells in presentation.stage_rows(report, shown)
    ]
    return table([*(f">{name}" for name in presentation.headings(shown)), ""], rows)


PAGE = Page("Load", "load", 60, show_load, ("with",), filtered=False)
