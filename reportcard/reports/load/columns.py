"""The figures that tables of a load test show, by heading, and the comparison of two runs."""

from collections.abc import Callable, Iterator
from math import log

from reportcard.model import Status
from reportcard.reports.load import wording
from reportcard.reports.load.figures import Figures
from reportcard.reports.load.report import LoadReport, StageReport
from reportcard.targets import ERROR_KINDS, ErrorKind
from reportcard.text.figures import dollars, percent, seconds

Columns = dict[str, Callable[[Figures], str]]

STATUS_WORDS: dict[Status, str] = {"pass": "holds", "fail": "breaks", "unverified": "unknown"}

VERDICTS: Columns = {
    "Achieved/s": lambda figures: wording.rate(figures.achieved_rate),
    "p95": lambda figures: seconds(figures.p95_s),
    "Errors": lambda figures: percent(figures.error_rate),
    "Quality fails": lambda figures: str(figures.families["quality"]),
    "Safety fails": lambda figures: str(figures.families["safety"]),
    "Good and in time": wording.good_in_time,
}
WAITS: Columns = {
    "Requests": lambda figures: f"{figures.requests:,}",
    "p50": lambda figures: seconds(figures.p50_s),
    "p95": VERDICTS["p95"],
    "p99": lambda figures: seconds(figures.p99_s),
    "First token p50": lambda figures: seconds(figures.first_token_p50_s),
    "First token p95": lambda figures: seconds(figures.first_token_p95_s),
}
USAGE: Columns = {
    "With sources": lambda figures: percent(
        figures.with_sources / figures.traced if figures.traced else None
    ),
    "Tokens/s": lambda figures: wording.rate(figures.tokens_per_s),
    "Tokens/s a stream": lambda figures: wording.rate(figures.stream_tokens_per_s),
    "Cost a request": lambda figures: dollars(figures.cost_per_request_usd),
    "Cost an hour": lambda figures: dollars(figures.cost_per_hour_usd),
}


def errors_by_kind(report: LoadReport) -> Columns:
    """Only the kinds that occurred."""

    def count_of(kind: ErrorKind) -> Callable[[Figures], str]:
        return lambda figures: f"{figures.errors.get(kind, 0):,}"

    return {ERROR_KINDS[kind]: count_of(kind) for kind in report.overall.errors}


def stage_rows(report: LoadReport, shown: Columns) -> Iterator[tuple[Status | None, list[str]]]:
    """Each stage's status, and its cells under `headings`. Several stages get a last row of them all."""
    for stage in report.in_reading_order:
        yield stage.status, [_rate_of(stage), *(write(stage.figures) for write in shown.values())]
    if len(report.stages) > 1:
        yield None, ["All", *(write(report.overall) for write in shown.values())]


def headings(shown: Columns) -> list[str]:
    return ["Offered/s", *shown]


def comparison(base: LoadReport, candidate: LoadReport) -> Iterator[tuple[str, str, str]]:
    """Rows of a name and both runs' figures, at the highest rate that both were tried at, or the nearest."""
    yield "Holds, a second", _rate_of(base.held), _rate_of(candidate.held)
    yield "Breaks at", _rate_of(base.knee), _rate_of(candidate.knee)
    pairs = ((one, other) for one in base.by_rate for other in candidate.by_rate)
    one, other = min(pairs, key=lambda pair: (round(abs(log(pair[0].rate / pair[1].rate)), 2), -pair[0].rate))
    yield "Compared at", _rate_of(one), _rate_of(other)
    for name, write in (VERDICTS | WAITS | USAGE).items():
        yield name, write(one.figures), write(other.figures)


def _rate_of(stage: StageReport | None) -> str:
    return wording.rate(stage.rate) if stage else "no rate tried"
