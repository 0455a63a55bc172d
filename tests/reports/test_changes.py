"""Did it get worse? The one comparison behind the report, the pages and the alerts."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random
from statistics import fmean, stdev

import pytest
from helpers import store_replies
from hypothesis import given
from hypothesis import strategies as st

from reportcard import Settings
from reportcard.model import FAMILIES
from reportcard.pipeline.scoring import score_pending
from reportcard.reports.cards import EnabledChecks
from reportcard.reports.changes import compare, compare_with_earlier
from reportcard.reports.filters import verdict_filter
from reportcard.reports.summary import CostSummary, Latency, Retrieval, Summary, summarise
from reportcard.reports.tally import Tally
from reportcard.stats import percentile
from reportcard.store.figures import LATENCY_SHARES
from reportcard.store.selection import Selection, count_replies

ENABLED = EnabledChecks({"groundedness": "quality", "pii": "safety", "errors": "operational"}, {})


def side(replies=100, *, failed=5, undecided=0, waiting=False, errors=0, waits=(1,), costs=(0.001,)):
    """The summary of some replies. Only groundedness fails, or is undecided."""
    waits, costs = ([*values] * (replies // len(values)) if values else [] for values in (waits, costs))
    curve = {share: percentile(waits, share) for share in LATENCY_SHARES if waits}
    checks = {name: Tally(Counter({"pass": replies})) for name in ENABLED.family_of}
    checks["groundedness"] = Tally(
        Counter({"fail": failed, "unverified": undecided, "pass": replies - failed - undecided})
    )
    return Summary(
        replies=replies,
        first=None,
        last=None,
        errors=errors,
        stopped=0,
        latency=Latency(len(waits), *map(curve.get, (0.5, 0.95, 0.99))),
        latency_curve=curve,
        cost=CostSummary(len(costs), sum(costs), fmean(costs) if costs else None, None),
        cost_deviation_usd=stdev(costs) if costs[1:] else None,
        retrieval=Retrieval(0, None, None),
        mean_input_tokens=None,
        mean_output_tokens=None,
        enabled=ENABLED,
        families=dict(zip(FAMILIES, checks.values(), strict=True)),
        checks=checks,
        obstacles=defaultdict(Counter, model_not_run=Counter(groundedness=undecided * waiting)),
    )


BEHIND = {"waiting": True}
CALM = "Nothing got significantly worse."


@pytest.mark.parametrize(
    ("before", "after", "headline"),
    [
        (side(), side(failed=7), CALM),
        (side(undecided=15), side(undecided=18), CALM),
        (side(failed=40), side(), f"{CALM} Better: quality."),
        (side(), side(waits=[8], costs=[0.017]), "Worse: latency and cost."),
        (side(), side(waits=[1] * 17 + [7] * 3), "Worse: latency."),
        (side(waits=[1] * 9 + [9]), side(waits=[5] * 9 + [9]), "Worse: latency."),
        (side(10**4), side(10**4, waits=[1.1], costs=[0.0011]), CALM),
        (side(), side(errors=30), "Worse: errors."),
        (side(), side(failed=80, undecided=20, **BEHIND), "Worse: quality."),
        (side(undecided=95, **BEHIND), side(failed=80, undecided=20, **BEHIND), "Worse: quality."),
        (side(undecided=95, **BEHIND), side(undecided=95, **BEHIND), "Cannot tell yet: quality."),
        (side(undecided=95, **BEHIND), side(failed=40), "Cannot tell yet: quality."),
        (side(failed=40), side(undecided=35), "Cannot tell yet: quality."),
        (side(failed=80), side(undecided=10, **BEHIND), f"{CALM} Better: quality."),
        (
            side(failed=30, undecided=70, **BEHIND),
            side(failed=0, undecided=100, waits=[6.8], **BEHIND),
            "Worse: latency. Cannot tell yet: quality.",
        ),
        (side(), side(costs=()), "Cannot tell yet: cost."),
        (side(), side(costs=[0.0001] * 51), "Cannot tell yet: cost."),
        (
            side(),
            side(3, failed=0),
            "Cannot tell yet: quality, safety, operational, latency, cost and errors.",
        ),
        (side(0, failed=0), side(), "Cannot tell yet: there are no earlier replies."),
    ],
)
def test_the_headline_is_green_only_when_everything_was_compared(before, after, headline):
    comparison = compare(before, after)

    assert comparison.headline == headline
    assert comparison.status == {"N": "pass", "W": "fail", "C": "unverified"}[headline[0]]


@given(*[st.integers(0, 50)] * 4, st.booleans())
def test_better_never_rests_on_more_undecided_replies(old_failed, old_open, failed, undecided, waiting):
    before = side(failed=old_failed, undecided=old_open, waiting=waiting)
    if compare(before, side(failed=failed, undecided=undecided, waiting=waiting)).better:
        assert failed < old_failed
        assert failed + undecided < old_failed + old_open


def test_different_gradings_are_not_compared():
    versions = (defaultdict(Counter, groundedness=Counter([version])) for version in "ab")
    sides = (replace(one, versions=next(versions)) for one in (side(), side(failed=60)))

    assert compare(*sides).unknown == {"quality": "graded differently"}


@pytest.mark.parametrize("replies", [40, 400])
def test_unchanged_traffic_seldom_seems_to_move(replies):
    chance = Random(7)

    def night():
        failed, errors = (sum(chance.random() < share for _ in range(replies)) for share in (0.1, 0.02))
        waits, costs = ([chance.lognormvariate(0, 0.8) for _ in range(replies)] for _ in range(2))
        return side(replies, failed=failed, errors=errors, waits=waits, costs=costs)

    nights = [compare(night(), night()) for _ in range(100)]
    assert sum(bool(one.worse or one.better) for one in nights) <= 8


def test_after_a_quiet_week_the_last_days_with_traffic_are_the_base(store):
    now = datetime.now(UTC)
    waits = {40: 20, 12: 1, 0.1: 8}
    rows = ({"timestamp": now - timedelta(age), "latency_s": wait} for age, wait in waits.items())
    store_replies(store, [*[*rows] * 30, {"timestamp": now - timedelta(3), "latency_s": 1}])

    comparison = compare_with_earlier(store, Settings(), Selection(since=now - timedelta(1)), timedelta(7))

    assert comparison.before.replies == 31
    assert "p95 latency went from 1 s to 8 s (+700%)." in comparison.sentences()


def test_the_error_rate_the_check_and_the_filter_count_the_same_replies(store):
    errored = [{"answer": ""}, {"answer": " \n"}, {"error": "Timeout"}]
    fine = [
        {"answer": "Yes."},
        {},
        {"answer": "", "tool_calls": [{"name": "t"}]},
        {"answer": "", "stopped_by": "g"},
    ]
    store_replies(store, errored + fine)
    score_pending(store, Settings(), checks=["errors"])

    with store.transaction() as db:
        filters = Selection(errored=True), Selection(verdict=verdict_filter(Settings(), check="errors"))
        listed = [count_replies(db, selection) for selection in filters]
    assert [summarise(store, Settings()).errors, *listed] == [3, 3, 3]
