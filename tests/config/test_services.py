"""Budgets, rules, facts and criteria that differ by service."""

from pathlib import Path

import pytest
from helpers import json_lines, store_replies

import reportcard
from reportcard.config import load_settings

SETTINGS = """
[budgets]
latency_s = 5.0
fail_rate.safety = 0.01
[rules]
max_words = 50
[services.billing]
budgets = { latency_s = 1.0, fail_rate.quality = 0.1 }
rules.must_include = ["invoice"]
facts.table = "billing.csv"
"""
REPLY = {"question": "What is the late fee?", "answer": "The late fee is £9.", "latency_s": 2}


@pytest.fixture(autouse=True)
def settings_file():
    Path("reportcard.toml").write_text(SETTINGS)
    Path("billing.csv").write_text("topic,topic_words,scope,scope_words,value\nlate_fee,late fee,,,£12\n")


def statuses(cli):
    cli("score", "--rules-only")
    names = ("latency", "instruction_following", "number_check")
    cards = json_lines(cli("cards", "--format", "jsonl").stdout)
    return {card["service"]: [card["checks"][name]["status"] for name in names] for card in cards}


def test_a_service_keeps_the_general_value_of_what_it_does_not_set():
    billing = load_settings().for_service("billing")
    assert (billing.budgets.latency_s, billing.rules.max_words) == (1, 50)
    assert (billing.budgets.fail_rate.quality, billing.budgets.fail_rate.safety) == (0.1, 0.01)
    assert billing.budgets.is_default("cost_usd")


def test_the_same_reply_is_graded_under_its_services_settings_and_again_when_they_change(cli, store):
    store_replies(store, [REPLY | {"service": name} for name in ("billing", "shop", None)])
    general = ["pass", "pass", "not_applicable"]
    assert statuses(cli) == {"billing": ["fail", "fail", "fail"], "shop": general, None: general}

    Path("reportcard.toml").write_text(SETTINGS.replace("latency_s = 1.0", "latency_s = 3.0"))
    assert statuses(cli) == {"billing": ["pass", "fail", "fail"], "shop": general, None: general}


def test_the_guard_reads_the_services_facts():
    assert reportcard.guard(reportcard.Reply(**REPLY, service="billing")).row.value == "£12"
    assert reportcard.guard(reportcard.Reply(**REPLY, service="shop"))


def test_a_criterion_does_not_apply_to_other_services():
    Path("reportcard.toml").write_text('[judge]\nmodel = "openai/none"\ncriteria = "criteria.toml"')
    Path("criteria.toml").write_text('[criteria.due]\nrule = "Names the due date."\nservices = ["billing"]')
    replies = [reportcard.Reply(**REPLY, service=name) for name in ("billing", "shop")]
    cards = reportcard.grade(replies, rules_only=True)
    assert [card.checks["due"].status for card in cards] == ["unverified", "not_applicable"]


def test_a_misspelt_key_under_a_service_is_an_error(cli):
    Path("reportcard.toml").write_text("[services.billing.budget]\nlatency_s = 1")
    assert 'Did you mean "budgets"?' in cli("summary", code=2).stderr


@pytest.mark.parametrize("command", [("summary",), ("score", "--rules-only")])
def test_a_service_that_no_reply_has_is_named_with_the_nearest_one(cli, store, command):
    store_replies(store, [REPLY | {"service": "billing"}])
    assert "matches no reply" not in cli(*command).stderr

    Path("reportcard.toml").write_text(SETTINGS.replace("services.billing", "services.biling"))

    said = '[services.biling] matches no reply, so it has no effect. Did you mean "billing"?'
    assert said in " ".join(cli(*command).stderr.split())


def test_a_suite_is_graded_as_the_service_that_is_named(cli):
    Path("app.py").write_text("def answer(question):\n    return 'We open at nine.'")
    Path("suite.yaml").write_text("- question: When do you open?")

    def run(*options):
        return cli("run", "suite.yaml", "--target", "app.py:answer", "--rules-only", *options)

    assert "invoice" in run("--service", "billing").stdout
    misspelt = run("--service", "biling")
    assert "invoice" not in misspelt.stdout and 'Did you mean "billing"?' in " ".join(misspelt.stderr.split())
