"""Waits and rates from a row for each request, worked out so that failures never flatter them."""

import polars as pl

from reportcard.reports.load.run import CUT_OFF

ANSWERED = pl.col("error_kind").is_null()

_STILL_WAITING = pl.col("error_kind").is_in(["timeout", CUT_OFF])
_FEWEST_TO_SEE_GROWTH = 24
_LEAST_GROWTH = 0.05


def wait_at(requests: pl.DataFrame, share: float, column: str = "latency_s") -> float | None:
    """The wait that this share of requests stayed within.

    Leaving failures out hides the slowest requests, and counting them all lets instant refusals hide slow
    answers. So a failure counts if it took longer than the answers' own percentile.
    """
    of_answers = _nearest_rank(requests.filter(ANSWERED)[column].drop_nulls(), share)
    waited = pl.coalesce(column, "latency_s")
    if of_answers is None:
        counted = _STILL_WAITING & (column == "latency_s")
    else:
        counted = pl.when(ANSWERED).then(pl.col(column).is_not_null()).otherwise(waited > of_answers)
    return _nearest_rank(requests.filter(counted).select(waited).to_series(), share)


def wait_growth(requests: pl.DataFrame) -> float:
    """The seconds that each second of a stage adds to the wait, or 0 if that is within noise.

    An app that is offered 1 + g times what it can take builds a queue, and its wait grows by g. That shows
    at once, whereas a latency budget would break only in a long enough test.
    """
    waits = requests.filter(ANSWERED | _STILL_WAITING).sort("planned_s")
    if len(waits) < _FEWEST_TO_SEE_GROWTH:
        return 0
    early, late = waits.head(len(waits) // 3), waits.tail(len(waits) // 3)

    def rise(column: str, early_share: float, late_share: float) -> float:
        return (_nearest_rank(late[column], late_share) or 0) - (
            _nearest_rank(early[column], early_share) or 0
        )

    if rise("latency_s", 0.75, 0.25) <= 0 or not (elapsed_s := rise("planned_s", 0.5, 0.5)):
        return 0
    growth = rise("latency_s", 0.5, 0.5) / elapsed_s
    return growth if growth >= _LEAST_GROWTH else 0


def _nearest_rank(values: pl.Series, share: float) -> float | None:
    found = values.quantile(share, "equiprobable")
    return None if found is None else float(found)
