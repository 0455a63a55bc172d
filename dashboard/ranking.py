"""Groups of replies as a table, those with the most failures first."""

from collections.abc import Callable

from markupsafe import Markup

from reportcard.model import FAMILIES
from reportcard.reports.groups import Group, Grouping
from reportcard.reports.tally import Tally
from reportcard.text.formatting import percent, shortened

from .components import Content, footnote, link, meter, table, tag
from .filters import Filters

MOST_ROWS = 50


def ranking_table(by: str, title: str, grouping: Grouping, filters: Filters) -> Markup:
    """Each figure leads to its replies."""
    most = max(group.failed or 0 for group in grouping.groups) or 1

    def row(group: Group) -> list[Content]:
        def address(**changes: str) -> str:
            return filters.replies_url(**{by: group.filter_value}, **changes)

        return [
            (
                link(shortened(group.label, 90), address()),
                group.about and tag("div.muted.small", group.about),
            ),
            f"{group.summary.replies:,}",
            meter((group.failed or 0) / most) if group.failed else None,
            link(f"{group.failed:,}", address(status="fail")) if group.failed else "0",
            *(rate_cell(group.summary.families[family], family, address) for family in FAMILIES),
        ]

    headings = [title, ">Replies", "", ">Failed", *(f">{family.capitalize()} failed" for family in FAMILIES)]
    return tag("div.groups", table(headings, map(row, grouping.groups)), first_of(grouping))


def rate_cell(tally: Tally, family: str, address: Callable[..., str]) -> Content:
    figure = link(tally.figure, address(family=family)) if tally.failed else tally.figure
    basis = f"{tally.failed:,} of {tally.applicable:,}" if tally.decided else None
    if tally.estimate:
        basis = " to ".join(map(percent, tally.estimate.interval))
    return tag("span", figure, title=tally.breakdown), tag("div.muted.small", basis)


def first_of(grouping: Grouping) -> Content:
    shown = len(grouping.groups)
    return footnote(f"The first {shown:,} of {grouping.total:,}.") if grouping.total > shown else None
