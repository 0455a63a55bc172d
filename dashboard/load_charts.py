"""A load test's figures against its rate. A second run is drawn dashed."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import altair as alt

from reportcard.reports.load.figures import Figures
from reportcard.reports.load.report import LoadReport
from reportcard.reports.load.wording import rate

from .kit import GREY, RED

Series = Mapping[str, Callable[[Figures], float | None]]

_RUNS = ("This run", "Compared run")


def against_rate(
    reports: Sequence[LoadReport], series: Series, unit: str, budget: float | None = None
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
