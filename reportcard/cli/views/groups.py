"""Groups of replies, causes and gaps in the terminal."""

from collections.abc import Mapping, Sequence

from rich.table import Column, Table
from rich.text import Text

from reportcard.cli.terminal import one_line, out, plain, say, table
from reportcard.model import FAMILIES
from reportcard.reports.causes import Cause
from reportcard.reports.deployments import Deployment
from reportcard.reports.groups import TROUBLE, Group, Grouping
from reportcard.reports.summary import Summary
from reportcard.reports.topics import RetrievalGap
from reportcard.text.formatting import counted, dollars, percent, seconds

_QUESTIONS_SHOWN = 5


def print_groups(by: str, grouping: Grouping) -> None:
    groups, title = grouping.groups, by.capitalize() if by.isalpha() else by
    if not groups:
        say("No replies match.")
    elif by == "session":
        out.print(_conversations(groups))
    elif by in ("topic", "source"):
        out.print(_rates(title, groups))
    else:
        # One table would not fit in 80 columns.
        out.print(_rates(title, groups), "", _figures(title, groups), sep="\n")
    if grouping.total > len(groups):
        say(f"\nThe first {len(groups):,} of {grouping.total:,}. --limit shows more.")
    if groups and groups[0].failed is not None:
        say(f"\n`reportcard cards --where {by}=KEY` lists the replies of one.", "dim")


def print_deployments(summaries: Mapping[Deployment, Summary]) -> None:
    groups = [Group(None, str(deployment), summary) for deployment, summary in summaries.items()]
    out.print(_rates("Service", groups), "", _figures("Service", groups), sep="\n")


def _name(group: Group) -> Text:
    lines = [one_line(group.label)]
    if group.about:
        lines.append(one_line(group.about, "dim"))
    if group.key not in (None, group.label):
        lines.append(one_line(f"key {group.key}", "dim"))
    return Text("\n").join(lines)


def _rates(title: str, groups: Sequence[Group]) -> Table:
    ranked = groups[0].failed is not None
    failed = (f">{family.capitalize()} failed" for family in FAMILIES)
    rows = table(Column(plain(title), overflow="fold"), *[">Replies", ">Failed"] * ranked, *failed)
    for group in groups:
        counts = [f"{group.summary.replies:,}", f"{group.failed or 0:,}"] * ranked
        rows.add_row(_name(group), *counts, *(str(group.summary.families[family]) for family in FAMILIES))
    return rows


def _figures(title: str, groups: Sequence[Group]) -> Table:
    headings = ">Replies", ">p50", ">p95", ">p99", ">Cost per request", ">Errors"
    rows = table(Column(plain(title), overflow="fold"), *headings)
    for group in groups:
        summary = group.summary
        rows.add_row(
            _name(group),
            f"{summary.replies:,}",
            *map(seconds, (summary.latency.p50_s, summary.latency.p95_s, summary.latency.p99_s)),
            dollars(summary.cost.per_request_usd),
            percent(summary.error_rate),
        )
    return rows


def _conversations(groups: Sequence[Group]) -> Table:
    signals = (f">{name}" for name in TROUBLE.values())
    rows = table(Column("Session", overflow="fold"), "Started (UTC)", ">Turns", ">Failed", *signals)
    for group in groups:
        counts = (group.summary.replies, group.failed or 0, *group.signals.values())
        rows.add_row(
            _name(group), f"{group.summary.first:%Y-%m-%d %H:%M}", *(f"{count:,}" for count in counts)
        )
    return rows


def print_gaps(gaps: Sequence[RetrievalGap]) -> None:
    if gaps:
        say("\nGaps in the documents: retrieval found nothing about these questions", "bold")
        for gap in gaps:
            say(f"{gap.label} ({counted(gap.replies, 'reply')})")
            for one in gap.questions[:_QUESTIONS_SHOWN]:
                say(f"  {one.question}", "dim")
        say("`reportcard cards --gaps` lists them all.", "dim")


def cause_table(causes: Sequence[Cause]) -> Table:
    rows = table(">Replies", "Check", "Commonest causes, each with an example")
    for cause in causes:
        example = cause.examples[0] if cause.examples else None
        lines = [one_line((example or cause).reason)]
        if example and example.question:
            lines.append(one_line(f"Asked: {example.question}", "dim"))
        if cause.shared:
            lines.append(one_line(f"Of these, {' and '.join(map(str, cause.shared))}.", "dim"))
        rows.add_row(f"{cause.replies:,}", plain(cause.check), Text("\n").join(lines))
    return rows
