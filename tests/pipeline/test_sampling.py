"""When the models cannot keep up, a random sample of each hour stands for the rest."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from helpers import store_replies

from reportcard.config import Settings
from reportcard.model import Finding
from reportcard.pipeline import batch
from reportcard.pipeline.scoring import score_pending
from reportcard.reports.changes import compare
from reportcard.reports.summary import summarise, summarise_by
from reportcard.store.selection import Selection

START = datetime(2026, 3, 1, tzinfo=UTC)


@pytest.fixture(autouse=True)
def read(monkeypatch):
    """The replies that a stand-in for the checks gave to its model. Rules alone fail a "broken" answer."""
    replies_read = []

    def relevance(reply, use_models, earlier):
        if reply.answer == "broken":
            return Finding("fail", "Broken.")
        if earlier and earlier.by == "model":
            return earlier
        if not use_models:
            return Finding("unverified", "Not yet.", awaiting="model")
        replies_read.append(reply)
        return Finding("fail" if reply.answer == "bad" else "pass", "Read.", by="model")

    def run_checks(checks, replies, settings, *, use_models, earlier, **_):
        return [
            {
                check.name: relevance(reply, use_models, known.get(check.name))
                if check.name == "relevance"
                else Finding("not_applicable", "Nothing to check.")
                for check in checks
            }
            for reply, known in zip(replies, earlier, strict=True)
        ]

    monkeypatch.setattr(batch, "run_checks", run_checks)
    return replies_read


def hour(number, start=START, **answers):
    moment = start + timedelta(hours=number)
    return [
        {"answer": answer, "timestamp": moment} for answer, count in answers.items() for _ in range(count)
    ]


def test_a_night_sample_takes_its_share_of_each_hour_once_and_the_rest_comes_later(cli, store, read):
    store_replies(store, hour(0, good=180, bad=20) + hour(1, good=90, bad=10) + hour(2, good=3))
    printed = cli("score", "--sample", "0.2").stdout
    cli("score", "--sample", "0.2")
    assert Counter(reply.timestamp.hour for reply in read) == {0: 40, 1: 20, 2: 1}
    assert "about " in printed and "random sample of 61" in printed and "at least" not in printed
    quality = json.loads(cli("summary", "--format", "json").stdout)["families"]["quality"]
    low, high = quality["estimate"]["interval"]
    assert low < 30 / 303 < high < 0.3 and quality["decided"] == 61

    cli("score")
    quality = json.loads(cli("summary", "--format", "json").stdout)["families"]["quality"]
    assert (len(read), quality["fail"], quality["estimate"]) == (303, 30, None)


def test_neither_a_busy_hour_nor_the_failures_that_rules_find_skew_the_estimate(store):
    store_replies(store, hour(0, good=1800, broken=200) + hour(1, bad=100))
    score_pending(store, Settings(), sample=50)
    quality = summarise(store, Settings()).families["quality"]
    assert (quality.failed, quality.decided) == (250, 300)
    assert quality.failed_share == pytest.approx(300 / 2100)


def test_the_interval_holds_the_true_rate_in_nearly_every_hour(store):
    store_replies(store, [row for number in range(40) for row in hour(number, good=80, bad=20)])
    score_pending(store, Settings(), sample=0.3)
    hours = summarise_by(store, Settings(), "hour").values()
    intervals = [summary.families["quality"].estimate.interval for summary in hours]
    assert sum(low <= 0.2 <= high for low, high in intervals) >= 37


def test_with_no_sample_or_one_of_only_some_hours_a_rate_stays_a_lower_bound(store):
    store_replies(store, hour(0, good=50, bad=50) + hour(1, good=90, broken=10))
    score_pending(store, Settings(), rules_only=True)
    assert summarise(store, Settings()).families["quality"].figure == "at least 5%"
    score_pending(store, Settings(), Selection(until=START + timedelta(hours=1)), sample=0.5)
    assert summarise(store, Settings()).families["quality"].figure.startswith("at least")


def test_a_loop_that_is_behind_takes_replies_by_chance_and_gives_half_its_time_to_the_last_hour(store, read):
    now = datetime.now(UTC)
    store_replies(store, hour(0, bad=500, good=500) + hour(0, now, good=100))
    score_pending(store, Settings(), rules_only=True)
    for _ in range(3):
        score_pending(store, Settings(), limit=48)
    old = Counter(reply.answer for reply in read if reply.timestamp != now)
    assert 60 <= old.total() <= 72 and min(old.values()) > 20


def test_samples_are_compared_and_held_to_budgets_with_their_uncertainty(cli, store):
    store_replies(store, hour(0, good=950, bad=50) + hour(1, good=700, bad=300))
    score_pending(store, Settings(), sample=100)
    [worse] = compare(*summarise_by(store, Settings(), "hour").values()).worse
    assert (worse.name, "from a sample of 100" in str(worse)) == ("relevance", True)

    estimate = summarise(store, Settings()).families["quality"].failed_share
    for limit, code in ((0.05, 1), (estimate, 3), (0.4, 0)):
        Path("reportcard.toml").write_text(f"[budgets]\nfail_rate.quality = {limit}")
        cli("score", "--sample", "100", "--report", "night.md", code=code)
