"""A load test's report as sentences and table columns, the same in a terminal and on a page."""

from collections.abc import Callable, Iterator
from math import inf, log

from reportcard.config import Settings
from reportcard.model import Reply, Status
from reportcard.privacy import Masker
from reportcard.reports.budgets import BudgetResult
from reportcard.stats import Proportion, difference_interval
from reportcard.targets import ERROR_KINDS, ErrorKind
from reportcard.text.formatting import UNKNOWN, counted, dollars, percent, seconds

from .figures import StageFigures
from .report import LoadReport, StageReport
from .schedule import FEWEST_REQUESTS

_LEAST_CHANGE = 0.05
_MOST_CHECKS_NAMED = 3

StageColumns = dict[str, Callable[[StageFigures], str]]

STATUS_WORDS: dict[Status, str] = {"pass": "holds", "fail": "breaks", "unverified": "unknown"}


def rate(per_second: float | None) -> str:
    if per_second is None:
        return UNKNOWN
    return f"{per_second:,.0f}" if per_second >= 100 else f"{per_second:.3g}"


def good_in_time(figures: StageFigures) -> str:
    """A range, where some answers are undecided."""
    least, most = (f"{share:.0%}" for share in (figures.good_in_time, figures.good_in_time_at_most))
    return most if least == most else f"{least[:-1]}–{most}"


VERDICTS: StageColumns = {
    "Achieved/s": lambda figures: rate(figures.achieved_rate),
    "p95": lambda figures: seconds(figures.p95_s),
    "Errors": lambda figures: percent(figures.error_rate),
    "Quality fails": lambda figures: str(figures.families["quality"]),
    "Safety fails": lambda figures: str(figures.families["safety"]),
    "Good and in time": good_in_time,
}
WAITS: StageColumns = {
    "Requests": lambda figures: f"{figures.requests:,}",
    "p50": lambda figures: seconds(figures.p50_s),
    "p95": VERDICTS["p95"],
    "p99": lambda figures: seconds(figures.p99_s),
    "First token p50": lambda figures: seconds(figures.first_token_p50_s),
    "First token p95": lambda figures: seconds(figures.first_token_p95_s),
}
USAGE: StageColumns = {
    "With sources": lambda figures: percent(
        figures.with_sources / figures.traced if figures.traced else None
    ),
    "Tokens/s": lambda figures: rate(figures.tokens_per_s),
    "Tokens/s a stream": lambda figures: rate(figures.stream_tokens_per_s),
    "Cost per request": lambda figures: dollars(figures.cost_per_request_usd),
    "Cost per hour": lambda figures: dollars(figures.cost_per_hour_usd),
}


def headline(report: LoadReport) -> str:
    return " ".join([*_capacity(report), *_beyond(report)])


def notes(report: LoadReport, settings: Settings) -> list[str]:
    """What a reader must know before trusting the figures."""
    return [*_about_sending(report, settings), *_about_traces(report), *_about_grading(report)]


def _capacity(report: LoadReport) -> Iterator[str]:
    held, knee, lowest = report.held, report.knee, report.by_rate[0]
    if held:
        highest = ", the highest rate tried" if len(report.stages) > 1 and not knee else ""
        yield f"Holds {rate(held.rate)} requests a second within budget{highest}."
    if knee:
        yield f"At {rate(knee.rate)}{'' if held else ' requests a second'}, {_why(knee)}."
    if not (held or knee):
        unchecked = [str(budget) for budget in lowest.budgets if budget.status == "unverified"]
        yield f"No verdict: {unchecked[0] if lowest.is_whole else 'the run was stopped early'}."
    if (fewest := min((one.figures.requests for one in (held, knee) if one), default=inf)) < FEWEST_REQUESTS:
        yield f"A stage had only {counted(int(fewest), 'request')}, so confirm this with a longer run."
    elif knee and report.run.shape == "sweep" and not _was_repeated(knee, report):
        yield f"{rate(knee.rate)} was tried only once."
    if knee and knee.figures.generator_behind:
        yield "The generator fell behind there, so the app may hold more."
    elif any(stage.figures.generator_behind for stage in report.stages):
        yield "The generator fell behind at times, which adds to the latency."


def _was_repeated(stage: StageReport, report: LoadReport) -> bool:
    return stage.is_whole and sum(other.rate == stage.rate for other in report.stages) > 1


def _beyond(report: LoadReport) -> Iterator[str]:
    """Where the replies first get worse, where a budget first breaks, and whether the app recovers."""
    lowest, *higher = report.by_rate
    for stage in higher:
        if declines := list(_declines(lowest.figures, stage.figures, report)):
            where = "There" if stage is report.knee else f"At {rate(stage.rate)},"
            yield f"{where} the replies get worse: {'; '.join(declines)}."
            break
    broken = next((stage for stage in report.by_rate if stage.broken), None)
    if broken and broken is not report.knee:
        passing = ", but a higher rate held" if report.held and report.held.rate > broken.rate else ""
        yield f"At {rate(broken.rate)}, {_why(broken)}{passing}."
    if report.run.shape == "spike" and (last := report.stages[-1]).number == len(report.run.stages):
        outcome = {"pass": "it is within budget", "fail": _why(last)}.get(last.status, "there is no verdict")
        yield f"After the spike, back at {rate(last.rate)}, {outcome}."


def _why(stage: StageReport) -> str:
    queue = f"a queue grows, as only {rate(stage.figures.achieved_rate)} a second are answered"
    return " and ".join(map(_breach, stage.broken)) or queue


def _breach(budget: BudgetResult) -> str:
    write, default = seconds if budget.in_seconds else percent, "" if budget.asked_for else "default "
    measured = write(budget.measured) + " of the decided replies" * budget.of_decided
    return f"the {budget.name} is {measured} ({default}budget {write(budget.limit)})"


def _declines(calm: StageFigures, busy: StageFigures, report: LoadReport) -> Iterator[str]:
    before, after = (Proportion(side.traced - side.with_sources, side.traced) for side in (calm, busy))
    if _has_risen(before, after):
        yield f"{percent(after.share)} have no sources, up from {percent(before.share)}"
    risen = []
    for name, family in report.run.checks.items():
        pair = calm.checks[name], busy.checks[name]
        before, after = (Proportion(side.failed, side.applicable) for side in pair)
        if family != "operational" and _has_risen(before, after):
            risen.append((after.share, f"{name} fails {pair[1]}, up from {percent(before.share)}"))
    yield from (words for _, words in sorted(risen, reverse=True)[:_MOST_CHECKS_NAMED])


def _has_risen(before: Proportion, after: Proportion) -> bool:
    interval = difference_interval(before, after)
    return bool(interval and interval[0] > 0 and (after.share or 0) - (before.share or 0) >= _LEAST_CHANGE)


def _about_sending(report: LoadReport, settings: Settings) -> Iterator[str]:
    overall = report.overall
    if report.run.stopped:
        planned = sum(stage.requests for stage in report.run.stages)
        yield f"The run stopped early, after {overall.requests:,} of {counted(planned, 'request')}."
    for stage in report.by_rate if report.run.shape == "sweep" else ():
        if stage.status == "pass" and _was_repeated(stage, report):
            yield f"At {rate(stage.rate)} a second, a stage failed once, and passed when it was sent again."
    if overall.cut_off:
        yield f"{overall.cut_off:,} had no answer yet. Their wait counts as latency, not as an error."
    if behind := [stage for stage in report.stages if stage.figures.generator_behind]:
        rates = ", ".join(rate(stage.rate) for stage in behind)
        lag = seconds(max(stage.figures.generator_lag_p99_s for stage in behind))
        yield (
            f"The generator fell behind at {rates} a second: its p99 delay in sending was {lag}, which counts"
            " as latency. Use a quieter machine, or more `--workers`."
        )
    if error := report.commonest_error:
        yield f"The commonest error: “{Masker(Reply(error=error), settings).text(error)}”"


def _about_traces(report: LoadReport) -> Iterator[str]:
    overall = report.overall
    if report.claimed_strays:
        yield (
            f"The app ignores `traceparent`. {counted(report.claimed_strays, 'trace')} of its own matched"
            " this run's requests, and no longer count as production."
        )
    if not overall.traced and report.production_meanwhile:
        yield (
            f"Production has {counted(report.production_meanwhile, 'reply')} from the time of"
            " this run. If they are the test's, make the app continue the `traceparent` header."
        )
    if overall.traced < overall.answered:
        yield (
            f"The app's spans joined {overall.traced:,} of {counted(overall.answered, 'answer')}. Sources and"
            " tool calls are graded only where its traces reach `reportcard serve`."
        )


def _about_grading(report: LoadReport) -> Iterator[str]:
    overall, run = report.overall, report.run
    if not overall.answered:
        return
    if any(overall.families[family].basis == "rules" for family in ("quality", "safety")):
        yield (
            "The local models have not graded a whole sample, so a fail rate is unknown or a lower bound (≥)."
            f" Run `reportcard loads grade {run.id}`."
        )
    elif any(found.basis == "sample" for found in overall.families.values()):
        yield f"Rules graded every answer, and local models {run.sample:,} of each stage (seed {run.seed})."
    if run.checks and overall.priced < overall.answered:
        yield (
            f"Cost is known for {overall.priced:,} of {counted(overall.answered, 'answer')}: it needs token"
            " counts, and a price for the model."
        )


def errors_by_kind(report: LoadReport) -> StageColumns:
    """Only the kinds that occurred."""

    def count_of(kind: ErrorKind) -> Callable[[StageFigures], str]:
        return lambda figures: f"{figures.errors.get(kind, 0):,}"

    return {ERROR_KINDS[kind]: count_of(kind) for kind in report.overall.errors}


def stage_rows(report: LoadReport, shown: StageColumns) -> Iterator[tuple[Status | None, list[str]]]:
    """Each stage's status, and its cells under `headings`. Several stages get a last row of them all."""
    for stage in report.in_reading_order:
        yield stage.status, [_rate_of(stage), *(write(stage.figures) for write in shown.values())]
    if len(report.stages) > 1:
        yield None, ["All", *(write(report.overall) for write in shown.values())]


def headings(shown: StageColumns) -> list[str]:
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
    return rate(stage.rate) if stage else "no rate tried"
