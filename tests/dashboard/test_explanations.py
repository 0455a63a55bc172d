"""What the pages say about blame, tails, traces and trends, without a browser."""

import re
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from helpers import store_replies
from hypothesis import given
from hypothesis import strategies as st
from reportcard.dashboard.components import tag
from reportcard.dashboard.filters import Filters
from reportcard.dashboard.trends import Trends

from reportcard.config import Settings
from reportcard.model import Card, Finding, Reply, Span
from reportcard.pipeline.scoring import score_pending
from reportcard.reports.blame import blame_for
from reportcard.reports.summary import summarise
from reportcard.reports.tails import explain_tail
from reportcard.reports.traces import in_call_order
from reportcard.store.selection import PRODUCTION, Selection
from reportcard.store.spans import add_spans


def card_with(contexts=("A source.",), blame=None, **statuses):
    details = {"correctness": {"blame": blame}}
    checks = {name: Finding(status, "", details=details.get(name)) for name, status in statuses.items()}
    return Card(Reply(contexts=contexts), checks, dict.fromkeys(checks, "quality"))


@pytest.mark.parametrize(
    ("card", "culprit"),
    [
        (card_with(correctness="fail", blame="retrieval", context_relevance="pass"), "retrieval"),
        (card_with(correctness="fail", blame="generation"), "generation"),
        (card_with(correctness="fail", context_relevance="unverified"), "unknown"),
        (card_with(correctness="fail", contexts=None), "generation"),
        (card_with(correctness="fail", blame="generation", contexts=()), "retrieval"),
        (card_with(groundedness="fail", contexts=()), "both"),
        (card_with(relevance="fail", retrieval_recall="fail"), "retrieval"),
        (card_with(groundedness="fail", context_relevance="fail"), "both"),
        (card_with(groundedness="fail", context_relevance="pass"), "generation"),
    ],
)
def test_blame_follows_the_checks_that_failed(card, culprit):
    assert blame_for(card).culprit == culprit


def test_noisy_sources_are_not_said_to_lack_the_answer():
    noise = Finding("fail", "Retrieval is mostly noise.")
    card = Card(Reply(), {"context_relevance": noise}, {"context_relevance": "quality"})

    assert blame_for(card) == ("retrieval", noise.reason)


def test_nothing_is_blamed_for_a_reply_that_did_not_fail():
    assert blame_for(card_with(groundedness="unverified")) is None


def test_a_tail_that_differs_only_by_chance_has_no_traits(store):
    random = Random(0)
    rows = (
        {"latency_s": random.random(), "input_tokens": random.randrange(900), "model": random.choice("ab")}
        for _ in range(2000)
    )
    store_replies(store, rows)

    report = explain_tail(store, PRODUCTION, "latency_s")

    assert (report.tail.replies, report.rest.replies, report.traits) == (100, 1900, [])


def test_time_is_put_down_to_the_span_that_spent_it_and_not_to_its_parent(store):
    waits = [9] + [1] * 19
    store_replies(store, ({"trace_id": f"t{n}", "latency_s": wait + 1} for n, wait in enumerate(waits)))
    with store.transaction() as db:
        for n, wait in enumerate(waits):
            root = Span(f"t{n}", "a", "", "request", 0, (wait + 1) * 10**9)
            add_spans(db, [root, Span(f"t{n}", "b", "a", "search", 0, wait * 10**9)])

    assert explain_tail(store, PRODUCTION, "latency_s").steps == [("search", 9, 1), ("request", 1, 1)]


def test_unknown_costs_have_no_tail(store):
    store_replies(store, [{"latency_s": 1}] * 30)

    assert explain_tail(store, PRODUCTION, "cost_usd") is None


@given(st.lists(st.integers(0, 9), max_size=8))
def test_a_waterfall_holds_every_span_once_whatever_their_parents(parents):
    spans = [Span("t", str(place), str(parent), start_ns=place) for place, parent in enumerate(parents)]

    assert sorted(step.span.start_ns for step in in_call_order(spans)) == list(range(len(spans)))


def test_a_trend_sets_apart_the_days_that_other_settings_graded(store):
    now = datetime.now(UTC)
    store_replies(store, ({"timestamp": now - timedelta(days=age), "latency_s": 30} for age in range(5)))
    score_pending(store, Settings(), checks=["latency"])
    stricter = Settings.model_validate({"budgets": {"latency_s": 2}})
    score_pending(store, stricter, Selection(keys=("r0", "r1")), checks=["latency"])

    chart = Trends.of(store, stricter, Filters(), summarise(store, stricter)).failures("operational")

    assert (chart.count('class="apart"'), chart.count('class="plain"')) == (3, 2)


def test_a_reply_with_a_stray_date_leaves_the_other_bars_their_width(store):
    now = datetime.now(UTC)
    ages = [*range(14), -400, 9000]
    store_replies(store, ({"timestamp": now - timedelta(days=age), "latency_s": 30} for age in ages))

    trends = Trends.of(store, Settings(), Filters(), summarise(store, Settings()))

    assert re.findall(r"width: ([\d.]+)%", trends.failures("operational")) == ["3.571"] * 15
    assert "1 reply" in trends.left_out()


@given(st.text("<>&\"' a=", min_size=1))
def test_no_text_can_open_an_element_or_end_an_attribute(text):
    html = str(tag("p", [text, [text]], title=text))

    assert (html.count("<"), html.count(">"), html.count('"')) == (2, 2, 2)


def test_the_spans_of_replies_from_many_days_are_all_found(store):
    starts = [datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(40)]
    waits = [900] * 2 + list(range(1, 39))
    store_replies(
        store, ({"trace_id": f"t{n}", "timestamp": starts[n], "latency_s": waits[n]} for n in range(40))
    )
    with store.transaction() as db:
        for n, wait in enumerate(waits):
            end_ns = (int(starts[n].timestamp()) + wait) * 10**9
            add_spans(db, [Span(f"t{n}", "a", "", "search", end_ns - wait * 10**9 // 2, end_ns)])

    assert explain_tail(store, PRODUCTION, "latency_s").steps == [("search", 450, 9.75)]
