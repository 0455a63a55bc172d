"""Scoring does exactly the work that is needed."""

from pathlib import Path

import pytest
from helpers import store_replies

from reportcard import Reply, Settings
from reportcard.model import new_trace_id
from reportcard.pipeline.scoring import score_pending
from reportcard.reports.cards import find_cards
from reportcard.reports.coverage import coverage_notes
from reportcard.reports.summary import summarise
from reportcard.store.replies import replace_traced, save_observed

PLAIN = {"question": "Are you open?", "answer": "Yes, we are open.", "latency_s": 4}
NO_MODELS_HERE = {"models": {"folder": "no-models"}}
OWN_CHECK = """
from pathlib import Path
from reportcard import Finding, check

@check(family="quality")
def own(reply):
    return Finding("{status}", Path("reason.txt").read_text())
"""


def settings_of(**sections):
    return Settings.model_validate(sections)


def card_of(store, settings, name="r0"):
    [card] = find_cards(store, settings, name)
    return card


def test_an_unchanged_rerun_does_no_work(store):
    store_replies(store, [PLAIN] * 3)
    assert [score_pending(store, Settings()) for _ in range(2)] == [3, 0]


def test_a_new_budget_rescores(store):
    store_replies(store, [PLAIN])
    score_pending(store, Settings(), rules_only=True)
    strict = settings_of(budgets={"latency_s": 3})
    assert score_pending(store, strict, rules_only=True) == 1
    assert card_of(store, strict).checks["latency"].status == "fail"


def test_a_new_threshold_needs_no_model(store):
    store_replies(store, [PLAIN])
    score_pending(store, Settings(), checks=["toxicity"])
    assert card_of(store, Settings()).checks["toxicity"].status == "pass"

    strict = settings_of(thresholds={"toxicity": {"fail_below": 1, "pass_from": 1}}, **NO_MODELS_HERE)
    score_pending(store, strict, checks=["toxicity"])
    assert card_of(store, strict).checks["toxicity"].status == "fail"


def test_what_lacked_a_model_is_redone_once_there_is_one(store):
    store_replies(store, [PLAIN])
    without = settings_of(**NO_MODELS_HERE)
    score_pending(store, without, checks=["toxicity"])
    assert card_of(store, without).checks["toxicity"].status == "unverified"
    assert any("could not be loaded (toxicity" in gap for gap in coverage_notes(summarise(store, without)))

    score_pending(store, Settings(), checks=["toxicity"])
    assert card_of(store, Settings()).checks["toxicity"].status == "pass"


def test_what_lacked_a_price_is_redone_once_there_is_one(store):
    store_replies(store, [PLAIN | {"model": "mine", "input_tokens": 1000, "output_tokens": 0}])
    score_pending(store, Settings(), rules_only=True)
    assert summarise(store, Settings()).cost.per_request_usd is None

    priced = settings_of(prices={"mine": {"input": 3, "output": 15}})
    score_pending(store, priced, rules_only=True)
    assert summarise(store, priced).cost.per_request_usd == 0.003


@pytest.mark.parametrize("rules_only", [True, False])
def test_an_error_is_tried_again_by_the_next_run_but_not_by_a_loop(store, rules_only):
    Path("own.py").write_text(OWN_CHECK.format(status="pass"))
    settings = settings_of(checks={"custom": ["own.py"]})
    store_replies(store, [PLAIN])

    def status_after(**options):
        score_pending(store, settings, checks=["own"], rules_only=rules_only, **options)
        return card_of(store, settings).checks["own"].status

    assert status_after() == "error"
    Path("reason.txt").write_text("Fine.")
    assert status_after(retry=False) == "error"
    assert status_after() == "pass"


def test_editing_an_own_check_rescores(store):
    Path("reason.txt").write_text("Because.")
    store_replies(store, [PLAIN])
    settings = settings_of(checks={"custom": ["own.py"]})
    for status in ("pass", "fail"):
        Path("own.py").write_text(OWN_CHECK.format(status=status))
        score_pending(store, settings, checks=["own"])
        assert card_of(store, settings).checks["own"].status == status


def test_a_reply_that_changes_loses_its_verdicts_until_it_is_scored_again(store):
    def rebuild(**fields):
        with store.transaction() as db:
            replace_traced(db, ["t"], [Reply(id="r0", key="r0", trace_id="t", **PLAIN | fields)])

    rebuild()
    score_pending(store, Settings(), checks=["latency", "errors"])
    rebuild(latency_s=30)
    assert card_of(store, Settings()).checks["latency"].status == "unverified"
    assert summarise(store, Settings()).checks["latency"].decided == 0

    score_pending(store, Settings(), checks=["errors"])
    assert card_of(store, Settings()).checks["latency"].status == "unverified"
    score_pending(store, Settings(), checks=["latency"])
    assert card_of(store, Settings()).checks["latency"].status == "fail"


def test_rates_that_mix_versions_of_a_check_say_so(store):
    store_replies(store, [PLAIN, PLAIN])
    score_pending(store, Settings(), rules_only=True)
    score_pending(store, settings_of(budgets={"latency_s": 3}), rules_only=True, limit=1)
    assert any(
        "mix different versions or settings of latency" in gap
        for gap in coverage_notes(summarise(store, Settings()))
    )


@pytest.mark.parametrize("trace_first", [True, False])
def test_a_request_and_its_trace_are_one_reply_whichever_comes_first(store, trace_first):
    trace_id = new_trace_id("load")
    seen = Reply(key="seen", origin="load", run="sale", trace_id=trace_id, **PLAIN)
    traced = Reply(key="traced", origin="load", trace_id=trace_id, contexts=["Always open."], latency_s=1)
    steps = [lambda db: replace_traced(db, [trace_id], [traced]), lambda db: save_observed(db, [seen])]
    with store.transaction() as db:
        for step in steps if trace_first else reversed(steps):
            step(db)

    reply = card_of(store, Settings(), trace_id).reply
    assert (reply.run, reply.latency_s, reply.contexts[0].text) == ("sale", 4, "Always open.")
    assert summarise(store, Settings()).replies == 0
