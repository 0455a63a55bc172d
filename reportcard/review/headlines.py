"""The error rate in words, and what to do next: the same for the terminal and the dashboard."""

from collections.abc import Iterator
from typing import NamedTuple

from reportcard.reports.tally import Tally
from reportcard.review.accuracy import FEWEST_OF_EACH_LABEL
from reportcard.review.agreement import AgreementReport
from reportcard.review.rates import FEWEST_LABELS, Rate
from reportcard.text.figures import UNKNOWN, counted, percent


class Figure(NamedTuple):
    label: str
    value: str
    note: str


def figures(report: AgreementReport) -> Iterator[Figure]:
    rate = report.error_rate
    if not rate.from_labels:
        yield Figure("Error rate", UNKNOWN, "No reply of a random sample has been reviewed.")
        return
    counts = f"{rate.wrong:,} of {rate.labelled:,} random replies were wrong"
    weighted = sum(bool(result.random) for result in report.rounds) > 1
    counts += ", each round weighted by its traffic" if weighted else ""
    yield Figure("Error rate", percent(rate.from_labels.share), f"{_interval(rate.from_labels)}; {counts}.")
    if rate.corrected and rate.narrower_by is not None:
        gain = f"{rate.narrower_by:.0%} narrower" if rate.narrower_by >= 0.01 else "no narrower"
        note = f"{_interval(rate.corrected)}, {gain} than from labels alone."
        yield Figure("Corrected rate", percent(rate.corrected.share), note)
    else:
        yield Figure("Corrected rate", UNKNOWN, f"It takes {FEWEST_LABELS} labels of random replies.")
    yield _by_checks(rate.by_checks)


def advice(report: AgreementReport) -> Iterator[str]:
    rate = report.error_rate
    if rate.more_labels_needed:
        more = counted(rate.more_labels_needed, "more random reply", "more random replies")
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


def _by_checks(tally: Tally) -> Figure:
    share = percent(tally.failed / tally.applicable if tally.decided else None)
    note = f"Checks on claims failed {tally.failed:,} of {tally.applicable:,} replies"
    if tally.decided and tally.undecided:
        share += " or more"
    return Figure("The checks alone", share, f"{note}, and left {tally.undecided:,} undecided.")


def _interval(rate: Rate) -> str:
    return f"95% interval {rate_range(rate)}"


def rate_range(rate: Rate) -> str:
    return f"{percent(rate.low)} to {percent(rate.high)}"
