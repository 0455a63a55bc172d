"""The agreement report as sentences, tables and JSON, the same in a terminal and on a page."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from reportcard.reports.signals import SignalCounts
from reportcard.reports.tally import Tally
from reportcard.review.accuracy import FEWEST_OF_EACH_LABEL, Accuracy, CheckAccuracy
from reportcard.review.agreement import AgreementReport
from reportcard.review.error_rate import FEWEST_LABELS, RateEstimate
from reportcard.review.judge_agreement import MOST_REPLIES
from reportcard.review.labels import QUESTIONS
from reportcard.signals import SIGNALS
from reportcard.stats import Proportion
from reportcard.text.formatting import UNKNOWN, counted, percent, share_of

_WEEKS_SHOWN = 5
_NOTHING = "–"


class HeadlineFigure(NamedTuple):
    label: str
    value: str
    note: str


def figures(report: AgreementReport) -> Iterator[HeadlineFigure]:
    rate = report.error_rate
    if not rate.from_labels:
        yield HeadlineFigure("Error rate", UNKNOWN, "No reply of a random sample has been reviewed.")
        return
    counts = f"{rate.wrong:,} of {rate.labelled:,} random replies were wrong"
    weighted = sum(bool(result.random) for result in report.rounds) > 1
    counts += ", each round weighted by its traffic" if weighted else ""
    yield HeadlineFigure(
        "Error rate", percent(rate.from_labels.share), f"{_interval(rate.from_labels)}; {counts}."
    )
    if rate.corrected and rate.narrower_by is not None:
        gain = f"{rate.narrower_by:.0%} narrower" if rate.narrower_by >= 0.01 else "no narrower"
        note = f"{_interval(rate.corrected)}, {gain} than from labels alone."
        yield HeadlineFigure("Corrected rate", percent(rate.corrected.share), note)
    else:
        yield HeadlineFigure("Corrected rate", UNKNOWN, f"It needs {FEWEST_LABELS} labels of random replies.")
    yield _by_checks(rate.by_checks)


def advice(report: AgreementReport) -> Iterator[str]:
    rate = report.error_rate
    if rate.more_labels_needed:
        more = counted(rate.more_labels_needed, "more random reply")
        goal = (
            f"an interval of ±{rate.wanted_margin * 100:g} points" if rate.corrected else "a corrected rate"
        )
        yield f"Review {'about ' * bool(rate.corrected)}{more} for {goal}."
    if 0 < rate.replies < report.production_replies:
        yield (
            f"The rates cover {rate.replies:,} of the {report.production_replies:,} production replies."
            " The rest have no answer, or are in no reviewed round."
        )
    if waiting := [check for check, found in report.thresholds.items() if not found]:
        yield (
            f"No threshold is suggested for {', '.join(waiting)}. That takes {FEWEST_OF_EACH_LABEL} bad and"
            " as many good replies that the check's local model has scored."
        )
    for one in report.standings:
        if one.drifted:
            yield f"The {' and '.join(one.drifted)} of {one.name} drifted in the week of {max(one.weeks)}."


def _by_checks(tally: Tally) -> HeadlineFigure:
    return HeadlineFigure("The checks alone", tally.figure, f"The checks on claims: {tally.breakdown}.")


def _interval(rate: RateEstimate) -> str:
    return f"95% interval {rate_range(rate)}"


def rate_range(rate: RateEstimate) -> str:
    return f"{percent(rate.low)} to {percent(rate.high)}"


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
        _judge(report),
    ]
    return [table for table in every if table.rows]


def signal_table(trend: Mapping[datetime, SignalCounts]) -> Table:
    weeks = dict(list(trend.items())[-_WEEKS_SHOWN:])
    rows = [
        [name, *(_share(Proportion(week.raised[name], week.replies)) for week in weeks.values())]
        for name in SIGNALS
        if any(week.raised[name] for week in weeks.values())
    ]
    about = "Of all replies, in the week from each Monday. A signal is only a hint, not a verdict."
    return Table("Signals", about, ["Signal", *(f">{start:%Y-%m-%d}" for start in weeks)], rows)


def _rounds(report: AgreementReport) -> Table:
    headings = [
        "Round",
        "Period",
        ">Replies",
        ">Reviewed",
        ">Unsure",
        ">Random: wrong",
        ">95% interval",
        ">Flagged: wrong",
    ]
    rows = [
        [
            str(result.drawn.number),
            f"{result.drawn.first:%Y-%m-%d} to {result.drawn.last:%Y-%m-%d}",
            f"{result.drawn.replies:,}",
            f"{len(result.reviewed):,} of {len(result.drawn.random + result.drawn.flagged):,}",
            f"{len(result.reviewed) - len(result.random + result.flagged):,}",
            _share(Proportion(sum(result.random), len(result.random))),
            rate_range(result.rate) if result.rate else _NOTHING,
            _share(Proportion(sum(result.flagged), len(result.flagged))),
        ]
        for result in report.rounds
    ]
    return Table(
        "Rounds",
        "The error rate leaves out the flagged sample, and replies that nobody was sure about.",
        headings,
        rows,
    )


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


def _drift(standings: Sequence[CheckAccuracy]) -> Table:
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
    about = "Your settings do not change. Expect a smaller gain on new labels."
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


def _judge(report: AgreementReport) -> Table:
    headings = ["Check", "By", ">Agreed", ">Only local fails", ">Only judge fails", ">Kappa", ">Undecided"]
    rows = [
        [
            one.check,
            one.local,
            _share(one.agreed),
            f"{one.only_local_fails:,}",
            f"{one.only_judge_fails:,}",
            _NOTHING if one.kappa is None else f"{one.kappa:.2f}",
            f"{one.local_undecided:,}",
        ]
        for one in report.judge
    ]
    about = (
        f"Where both gave a verdict, among the newest {MOST_REPLIES:,} judged replies."
        " Undecided counts the replies that only the judge could decide. Either of them can be wrong."
    )
    return Table("Local checks against the judge", about, headings, rows)


def _name(one: CheckAccuracy) -> str:
    mixed = f" ({one.versions} versions mixed)" if one.versions > 1 else ""
    return f"signal: {one.name}" if one.kind == "signal" else one.name + mixed


def _share(share: Proportion) -> str:
    return share_of(share, _NOTHING)


def _kappa(accuracy: Accuracy) -> str:
    return _NOTHING if accuracy.kappa is None else f"{accuracy.kappa:.2f} (of {accuracy.compared:,})"


def agreement_json(report: AgreementReport) -> dict[str, Any]:
    rate = report.error_rate
    return {
        "error_rate": vars(rate) | {"by_checks": rate.by_checks.as_json(), "narrower_by": rate.narrower_by},
        "production_replies": report.production_replies,
        "rounds": [
            {
                "round": result.drawn.number,
                "replies": result.drawn.replies,
                "random": _sample(result.drawn.random, result.random, result.reviewed),
                "flagged": _sample(result.drawn.flagged, result.flagged, result.reviewed),
                "error_rate": result.rate,
            }
            for result in report.rounds
        ],
        "standings": [
            {"name": one.name, "kind": one.kind, "against": one.against, **_accuracy(one.overall)}
            | {"weeks": {str(week): _accuracy(found) for week, found in one.weeks.items()}}
            | {"drifted": one.drifted, "versions": one.versions}
            for one in report.standings
        ],
        "thresholds": {check: found and found._asdict() for check, found in report.thresholds.items()},
        "reviewers": [pair._asdict() | {"agreed": _share_json(pair.agreed)} for pair in report.reviewers],
        "judge": [
            one._asdict() | {"agreed": _share_json(one.agreed), "kappa": one.kappa} for one in report.judge
        ],
    }


def _sample(drawn: list[str], wrong: list[bool], reviewed: set[str]) -> dict[str, int]:
    seen = len(reviewed.intersection(drawn))
    return {"drawn": len(drawn), "reviewed": seen, "unsure": seen - len(wrong), "wrong": sum(wrong)}


def _accuracy(found: Accuracy) -> dict[str, Any]:
    return found._asdict() | {"precision": _share_json(found.precision), "recall": _share_json(found.recall)}


def _share_json(share: Proportion) -> dict[str, Any]:
    return {"share": share.share, **share._asdict()}
