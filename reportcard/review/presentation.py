"""The agreement report as tables, the same for the terminal and the dashboard."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from reportcard.reports.signals import SignalCounts
from reportcard.review.accuracy import Accuracy, Share, Standing
from reportcard.review.agreement import AgreementReport
from reportcard.review.headlines import rate_range
from reportcard.review.questions import QUESTIONS
from reportcard.signals import SIGNALS
from reportcard.text.figures import percent

_WEEKS_SHOWN = 5
_NOTHING = "–"


class Table(NamedTuple):
    title: str
    about: str
    headings: list[str]
    """One that starts with ">" is for numbers."""
    rows: list[list[str]]


def tables(report: AgreementReport) -> list[Table]:
    every = [
        _rounds(report),
        _standings(report, "reviews", "Finding errors", f"Against the question “{QUESTIONS['false_claim']}”"),
        _standings(report, "labels", "Each check against its own labels", "From reviewers, cards and logs."),
        _drift(report.standings),
        _thresholds(report),
        _reviewers(report),
    ]
    return [table for table in every if table.rows]


def signal_table(trend: Mapping[datetime, SignalCounts]) -> Table:
    weeks = dict(list(trend.items())[-_WEEKS_SHOWN:])
    rows = [
        [name, *(_share(Share(week.raised[name], week.replies)) for week in weeks.values())]
        for name in SIGNALS
        if any(week.raised[name] for week in weeks.values())
    ]
    about = "Of all replies, in the week from each Monday. A signal is a reason to look, never a verdict."
    return Table("Signals", about, ["Signal", *(f">{start:%Y-%m-%d}" for start in weeks)], rows)


def _rounds(report: AgreementReport) -> Table:
    headings = [
        "Round",
        "Period",
        ">Replies",
        ">Reviewed",
        ">Random: wrong",
        ">95% interval",
        ">Flagged: wrong",
    ]
    rows = [
        [
            str(result.drawn.number),
            f"{result.drawn.first:%Y-%m-%d} to {result.drawn.last:%Y-%m-%d}",
            f"{result.drawn.replies:,}",
            f"{len(result.random + result.flagged):,} of {len(result.drawn.random + result.drawn.flagged):,}",
            _share(Share(sum(result.random), len(result.random))),
            rate_range(result.rate) if result.rate else _NOTHING,
            _share(Share(sum(result.flagged), len(result.flagged))),
        ]
        for result in report.rounds
    ]
    return Table("Rounds", "The flagged sample never enters the error rate.", headings, rows)


def _standings(report: AgreementReport, against: str, title: str, about: str) -> Table:
    rows = [
        [
            _name(one),
            _share(one.overall.precision),
            _share(one.overall.recall),
            _kappa(one.overall),
            f"{one.overall.undecided:,}",
        ]
        for one in report.standings
        if one.against == against
    ]
    about += " The flagged sample counts for precision alone; kappa leaves out the undecided."
    return Table(title, about, ["Check or signal", ">Precision", ">Recall", ">Kappa", ">Undecided"], rows)


def _drift(standings: Sequence[Standing]) -> Table:
    weeks = sorted({week for one in standings for week in one.weeks})[-_WEEKS_SHOWN:]
    rows = [
        [
            _name(one),
            one.against,
            *(_kappa(one.weeks[week]) if week in one.weeks else _NOTHING for week in weeks),
            " and ".join(one.drifted) or _NOTHING,
        ]
        for one in standings
        if one.drifted or sum(week.kappa is not None for week in one.weeks.values()) > 1
    ]
    about = (
        "Kappa in the week from each Monday. Drift is a change in the latest week that is more than chance."
    )
    return Table(
        "Week by week", about, ["Check or signal", "Against", *(f">{week}" for week in weeks), "Drift"], rows
    )


def _thresholds(report: AgreementReport) -> Table:
    rows = [
        [
            check,
            f"{found.current:g}",
            f"{found.suggested:g}",
            f"{found.current_kappa:.2f} → {found.suggested_kappa:.2f} (of {found.labels:,})",
            "keep it" if found.suggested == found.current else f"set fail_below in [thresholds.{check}]",
        ]
        for check, found in report.thresholds.items()
        if found
    ]
    about = (
        "Nothing is changed for you. A gain is measured on the labels that chose it, so expect a little less."
    )
    return Table("Thresholds", about, ["Check", ">Fails below", ">Suggested", ">Kappa", "To do"], rows)


def _reviewers(report: AgreementReport) -> Table:
    rows = [
        [
            " and ".join(pair.reviewers),
            QUESTIONS.get(pair.about, "Labels for checks"),
            _share(pair.agreed),
            _NOTHING if pair.kappa is None else f"{pair.kappa:.2f}",
        ]
        for pair in report.reviewers
    ]
    about = "On the replies that both have seen. Kappa is 0 for guessing, and 1 for full agreement."
    return Table("Between reviewers", about, ["Reviewers", "About", ">Agreed", ">Kappa"], rows)


def _name(one: Standing) -> str:
    mixed = f" ({one.versions} versions mixed)" if one.versions > 1 else ""
    return f"signal: {one.name}" if one.kind == "signal" else one.name + mixed


def _share(share: Share) -> str:
    return f"{percent(share.value)} ({share.part:,} of {share.of:,})" if share.of else _NOTHING


def _kappa(accuracy: Accuracy) -> str:
    return _NOTHING if accuracy.kappa is None else f"{accuracy.kappa:.2f} (of {accuracy.compared:,})"
