"""Whether one version of the application does better than another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from markupsafe import Markup

from reportcard.config import Settings
from reportcard.reports.changes import compare
from reportcard.reports.comparison import Comparison, RateChange
from reportcard.reports.coverage import coverage_notes
from reportcard.reports.deployments import versions_by_deployment
from reportcard.reports.filters import filter_for
from reportcard.reports.summary import Summary
from reportcard.store.database import Store

from ..components import (
    choice,
    empty_state,
    footnote,
    heading,
    link,
    section,
    short_names,
    show,
    stack,
    table,
    tag,
    tile,
    tiles,
    url,
    with_code,
)
from ..components.rates import comparison_notice, rate_figure, trend_badge
from ..filters import Filters, filters_of, show_filter_bar
from ..page import Page

_TRAFFIC: dict[str, Callable[[Summary], str]] = {
    "replies": lambda summary: f"{summary.replies:,}",
    "first seen (UTC)": lambda summary: f"{summary.first:%Y-%m-%d %H:%M}",
    "last seen (UTC)": lambda summary: f"{summary.last:%Y-%m-%d %H:%M}",
}


def show_versions(store: Store, settings: Settings) -> None:
    title = heading("Versions", "Two versions of your app, each on the production traffic that it got.")
    show(title)
    show_filter_bar(store, settings)
    selection = Filters.in_address().selection(settings)
    # A filter on the version would leave nothing to compare.
    selection = replace(selection, where=tuple(one for one in selection.where if one[0] != "version"))
    versions = versions_by_deployment(store, settings, selection)
    if not (comparable := {str(one): one for one, own in versions.items() if len(own) > 1}):
        advice = "Record the app's version as service.version on its spans, or as version in a log."
        show(empty_state("A comparison needs two versions of one service", advice))
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        deployment = next(iter(comparable.values()))
        if len(versions) > 1:
            with st.container(width=300):
                deployment = comparable.get(
                    choice("Within", "within", comparable, default=str(deployment)) or "", deployment
                )
        summaries = versions[deployment]
        names = list(summaries)
        _forget_other_versions(names)
        with st.container(width=200):
            old = choice("Old", "old", names, default=names[-2])
        with st.container(width=200):
            new = choice("New", "new", names, default=names[-1])
    replies_url = partial(url, "replies", **filters_of(deployment) if len(versions) > 1 else {})
    if old == new or old not in summaries or new not in summaries:
        show(empty_state("Nothing to compare", "Choose two different versions that have replies."))
        return
    comparison = compare(summaries[old], summaries[new])
    labels = short_names(old, new)
    show(
        stack(
            comparison_notice(
                comparison,
                f"Version {new}, against version {old}.",
                lambda change: replies_url(version=new, **filter_for(change)),
            ),
            tiles(_family_tile(change, labels[0]) for change in comparison.rates if change.kind == "family"),
            tag("div", section("Traffic, latency, cost and errors"), _measure_table(comparison, labels)),
            tag("div", section("Checks that failed"), _check_table(old, new, comparison.rates, replies_url)),
            tag("div", (footnote(with_code(gap)) for gap in coverage_notes(summaries[new]))),
        )
    )


def _forget_other_versions(names: Sequence[str]) -> None:
    """Those of the service that was chosen before."""
    for side in ("old", "new") if "within" in st.query_params else ():
        if st.query_params.get(side, names[0]) not in names:
            del st.query_params[side]


def _family_tile(change: RateChange, old: str) -> Markup:
    note = tag("p", change.after.breakdown), tag("p", f"{old}: {change.before}")
    return tile(change.name.capitalize(), rate_figure(change.after), note, trend_badge(change))


def _measure_table(comparison: Comparison, labels: Sequence[str]) -> Markup:
    traffic = (
        (name, write(comparison.before), write(comparison.after), None) for name, write in _TRAFFIC.items()
    )
    measures = (
        (change.name, change.write(change.before), change.write(change.after), trend_badge(change))
        for change in comparison.measures
    )
    return table(["", *(f">{label}" for label in labels), ">Change"], [*traffic, *measures])


def _check_table(
    old: str, new: str, changes: Sequence[RateChange], replies_url: Callable[..., str]
) -> Markup:
    checks = [one for one in changes if one.kind == "check" and (one.before.failed or one.after.failed)]
    if not checks:
        return tag("p.muted", "No check has failed in either version.")
    checks.sort(key=lambda change: (change.trend != "worse", change.trend != "better"))
    rows = (
        (
            tag("b.whole", change.name),
            link(str(change.before), replies_url(version=old, check=change.name)),
            link(str(change.after), replies_url(version=new, check=change.name)),
            change.interval and "{:+.1f} to {:+.1f} points".format(*(100 * end for end in change.interval)),
            trend_badge(change),
        )
        for change in checks
    )
    return table(
        ["Check", *(f">{label}" for label in short_names(old, new)), ">95% interval", ">Change"], rows
    )


PAGE = Page("Versions", "versions", 35, show_versions, ("within", "old", "new"))
