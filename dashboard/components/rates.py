"""How failures, and a change in them, look on a page."""

from collections.abc import Callable

from markupsafe import Markup

from reportcard.model import Status
from reportcard.reports.comparison import Change, Comparison
from reportcard.reports.tally import Tally
from reportcard.text.formatting import percent

from . import Content, badge, link, notice, tag
from .parts import footnote

_STATUS_OF_TREND: dict[str, Status] = {
    "worse": "fail",
    "better": "pass",
    "within noise": "not_applicable",
    "nothing to check": "not_applicable",
}


def rate_figure(tally: Tally) -> Content:
    if tally.estimate:
        about = tag("small", "about "), percent(tally.failed_share), tag("small", " failed")
        return about, footnote(str(tally.estimate))
    if tally.failed or (tally.decided and not tally.is_lower_bound):
        bound = tag("small", "at least ") if tally.is_lower_bound else None
        return bound, percent(tally.failed_share), tag("small", " failed")
    return "no failure found" if tally.decided else tally.figure


def trend_badge(change: Change) -> Markup:
    return badge(_STATUS_OF_TREND.get(change.trend, "unverified"), change.trend)


def comparison_notice(
    comparison: Comparison, about: str, address: Callable[[Change], str], name: str = "", more: Content = None
) -> Markup:
    """`address` leads from a change to the replies behind it. `name` says whose they are."""

    def line(change: Change) -> Markup:
        return tag("p", link(change.name, address(change)), str(change).removeprefix(change.name))

    lines = (
        tag("b", name and f"{name}: ", comparison.headline),
        map(line, comparison.worse),
        more,
        (tag("p", caveat) for caveat in comparison.caveats),
        map(line, comparison.better),
        footnote(about),
    )
    return notice(lines, comparison.status)
