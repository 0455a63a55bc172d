"""The figures that tables of a load test show, by heading, and the comparison of two runs."""

from collections.abc import Callable, Iterator
from math import log

from reportcard.reports.load import wording
from reportcard.reports.load.figures import Figures
from reportcard.reports.load.report import LoadReport, StageReport
from reportcard.text.figures import dollars, percent, seconds

Columns = dict[str, Callable[[Figures], str]]

OFFERED: Columns = {"Offered/s": lambda figures: wording.rate(figures.offered_rate)}
VERDICTS: Columns = {
    "Achieved/s": lambda figures: wording.rate(figures.achieved_rate),
    "p95": lambda figures: seconds(figures.p95_s),
    "Errors": wording.errors,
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


def comparison(base: LoadReport, candidate: LoadReport) -> Iterator[tuple[str, str, str]]:
    """Rows of a name and both runs' figures, at the highest rate that both were tried at, or the nearest."""
    yield "Holds, a second", _rate_of(base.held), _rate_of(candidate.held)
    yield "Breaks at", _rate_of(base.knee), _rate_of(candidate.knee)
    pairs = ((one, other) for one in base.by_rate for other in candidate.by_rate)
    one, other = min(pairs, key=lambda pair: (round(abs(log(pair[0].rate / pair[1].rate)), 2), -pair[0].rate))
    for name, write in (OFFERED | VERDICTS | WAITS | USAGE).items():
        yield name, write(one.figures), write(other.figures)


def _rate_of(stage: StageReport | None) -> str:
    return wording.rate(stage.rate) if stage else "no rate tried"
