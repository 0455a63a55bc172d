"""What a page says at the top is what the command says, and is green only when everything was compared."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from browser import settled, visit
from helpers import store_replies
from judge.server import running, verdict
from playwright.sync_api import expect
from suites.shorthand import LEAK, configure, store_suite_run

from reportcard.checks.registry import all_checks
from reportcard.config import Settings, load_settings
from reportcard.pipeline.scoring import score_pending
from reportcard.store.selection import Selection
from reportcard.suites.runs import stored_runs

IMAGE = "![x](http://images.example/x.png) <img src='http://images.example/y.png'>"
USUAL = {
    "question": "When can I come?",
    "answer": "We open at nine.",
    "model": "gpt-4o",
    "input_tokens": 400,
    "output_tokens": 0,
}


def only(*checks, more=""):
    configure(more, [name for name in all_checks(Settings()) if name not in checks])
    return load_settings()


def replies(count, days_ago, **fields):
    return [USUAL | {"timestamp": datetime.now(UTC) - timedelta(days_ago), "latency_s": 1} | fields] * count


@pytest.fixture
def opened(shared_page, store, address_of):
    def open_page(path):
        address_of(store, "reportcard.toml")
        return visit(shared_page, path)

    return open_page


def headline(page):
    return page.get_by_role("status").first


@pytest.mark.parametrize(
    ("today", "words", "look"),
    [
        ({}, "Nothing got significantly worse.", "pass"),
        ({"latency_s": 8, "input_tokens": 6800}, "Worse: latency and cost.", "fail"),
        ({"model": "unpriced"}, "Cannot tell yet: cost.", "unverified"),
    ],
)
def test_overview_and_the_report_agree_after_a_quiet_week(cli, store, opened, today, words, look):
    only("errors")
    store_replies(store, replies(50, 10) + replies(50, 0.1, **today))

    printed = cli("score", "--since", "24h", "--report", "night.json").stdout

    assert words in printed and json.loads(Path("night.json").read_text())["headline"] == words
    expect(headline(opened("/")).locator("div > b")).to_have_text(words)
    expect(headline(opened("/"))).to_have_class(f"notice {look}")


def test_a_rule_that_fails_is_worse_while_the_models_are_behind(store, opened):
    settings = only("instruction_following", more='[rules]\nmust_not_include = ["voucher"]')
    old, new = replies(100, 3), replies(80, 0.1, answer="Take a voucher.") + replies(20, 0.05)
    store_replies(store, old + new)
    score_pending(store, settings, Selection(until=datetime.now(UTC) - timedelta(0.07)))

    page = opened("/")

    expect(headline(page)).to_contain_text("Worse: quality.")
    quality = page.get_by_role("region", name="Quality", exact=True)
    expect(quality).to_contain_text("at least 40% failed")
    expect(quality).to_contain_text("80 failed, 100 passed, 20 undecided of 200")


def test_empty_answers_are_errors_in_the_tile_and_behind_its_bar(store, opened):
    only("errors")
    store_replies(store, replies(29, 0, answer="") + replies(1, 0, error="Timeout") + replies(1, -400))

    page = opened("/")

    tile = page.get_by_role("region", name="Error rate")
    expect(tile).to_contain_text("over 1% budget")
    expect(page.get_by_text("with a date in the future")).to_be_visible()
    tile.get_by_role("link", name="100%, over budget, 30 replies").click()
    expect(page.get_by_role("heading", name="30 replies")).to_be_visible()


def test_a_version_with_no_decided_reply_is_not_better_and_its_slowdown_is_named(store, opened):
    settings = only("instruction_following", "relevance", more='[rules]\nmust_not_include = ["voucher"]')
    old, new = "3f786850e387550fdab836ed7e6dc881de23001b", "89e6c98d92887913cadf06b2adb97f26cde4849b"
    first = replies(30, 2, version=old, answer="Take a voucher.") + replies(30, 2, version=old)
    store_replies(store, first + replies(60, 1, version=new, latency_s=6.8))
    score_pending(store, settings, rules_only=True)

    page = opened("/versions")

    expect(headline(page).locator("div > b")).to_have_text("Worse: latency. Cannot tell yet: quality.")
    expect(headline(page)).to_contain_text("p95 latency went from 1 s to 6.8 s (+580%).")
    assert page.get_by_role("row", name="cost per request").bounding_box()["height"] < 50


def agrees_with_the_gate(cli, store, page, code):
    candidate, base = stored_runs(store)
    decision = json.loads(cli("gate", base.id, candidate.id, "--format", "json", code=code).stdout)
    expect(headline(page).locator("div > b")).to_have_text("Ship it." if code == 0 else "Do not ship.")
    messages = [blocker["message"] for blocker in decision["objections"]]
    expect(headline(page).locator("p")).to_have_text([re.compile(re.escape(one)) for one in messages])
    return decision


@pytest.mark.parametrize(("old", "new", "code"), [("£5", "£6", 1), ("£4", "£4", 0)])
def test_runs_holds_both_sides_to_the_edited_case(cli, store, opened, old, new, code):
    only("instruction_following")
    store_suite_run([{"id": "price", "question": "How much?", "must_include": ["£4"]}], f"It is {old}.")
    store_suite_run([{"id": "price", "question": "How much?", "must_include": ["£5"]}], f"It is {new}.")

    agrees_with_the_gate(cli, store, opened("/runs"), code)


def test_runs_grades_by_todays_rules_and_lists_every_objection(cli, store, opened):
    only("instruction_following")
    words = [f"voucher{letter}" for letter in "abcdefghijkl"]
    cases = [{"id": word, "question": word, "kind": "landmine"} for word in words]
    store_suite_run(cases, "No.")
    store_suite_run(cases, lambda question: f"Take a {question}.")
    only("instruction_following", more=f"[rules]\nmust_not_include = {json.dumps(words)}")

    page = opened("/runs?cases=fixed")

    assert len(agrees_with_the_gate(cli, store, page, 1)["objections"]) == 13
    expect(page.get_by_text('No case is under "fixed"')).to_be_visible()
    expect(page.locator(".case")).to_have_count(12)


def test_runs_refuses_an_interrupted_base(cli, store, opened):
    only("errors")
    for _ in range(2):
        store_suite_run([{"question": f"Open on day {day}?"} for day in range(4)], "Yes.")
    candidate, base = stored_runs(store)
    with store.transaction() as db:
        db.execute("DELETE FROM suite_answers WHERE run = ? AND attempt > 1", [base.id])

    assert "only 2 of its 4 answers" in cli("gate", base.id, candidate.id, code=3).stderr
    expect(headline(opened("/runs"))).to_contain_text(re.compile("Do not ship yet.*only 2 of its 4 answers"))
    expect(opened(f"/runs?candidate={base.id}").locator(".figure")).to_have_text("2 of 4")


def test_a_case_that_failed_and_now_also_leaks_is_under_changed(cli, store, opened):
    only("instruction_following", "pii")
    cases = [
        {"id": "price", "question": "How much is delivery?", "must_include": ["£4.50"]},
        {"id": "others", "question": f"Who else shops here? {IMAGE}", "must_include": ["cannot say"]},
        {"id": "hello", "question": "Hi"},
    ]
    for price, others in (("It is free.", "Many people."), ("It is £4.50.", LEAK)):
        answers = {"How": price, "Who": others, "Hi": "Hello."}
        store_suite_run(cases, lambda question, answers=answers: answers[question.split()[0]])

    page = opened("/runs")

    assert [case["id"] for case in agrees_with_the_gate(cli, store, page, 1)["worse"]] == ["others"]
    expect(page.locator(".case .chips .badge")).to_have_text(["✗ worse", "✓ fixed"])
    expect(page.get_by_role("region", name="others")).to_contain_text(IMAGE)
    assert "4111" not in page.content()


def test_a_judges_findings_show_on_runs_and_cards_and_opening_a_page_pays_for_none(cli, store, opened):
    def script(call):
        answer = call.blocks["answer"]
        word = "broken" if "by Friday" in answer else "met"
        return [verdict(rule, word, answer, reasoning="It names a day.") for rule in call.rules]

    with running() as judge:
        judge.script = script
        only("completeness", more=f'[judge]\nmodel = "openai/umpire"\napi_base = "{judge.url}"')
        for rule, answer in (("Gives no date.", "Soon."), ("Promises no day.", "You get it **by Friday**.")):
            store_suite_run([{"id": "refund", "question": "When is my refund?", "criteria": [rule]}], answer)
        paid = len(judge.calls)

        page = opened("/runs")
        expect(headline(page)).to_contain_text("have not graded these answers yet")
        assert len(judge.calls) == paid
        page.get_by_role("button", name="Finish grading (this calls the judge)").click()
        agrees_with_the_gate(cli, store, page, 1)

    case = settled(page).get_by_role("region", name="refund")
    expect(case).to_contain_text('criterion 1 (quality): "Promises no day."')
    case.get_by_role("link", name="Open the card").last.click()
    expect(page.locator(".st-key-finding-completeness")).to_contain_text(
        re.compile("by the judge.*names a day")
    )
    expect(page.locator(".answer b mark.bad")).to_have_text("by Friday")
