import re
from pathlib import Path

import pytest
from helpers import store_replies
from suites.shorthand import LEAK, NEED_MODELS, configure, write_suite

from reportcard.suites.advice import near_duplicates
from reportcard.suites.case import KINDS, PARTS
from reportcard.suites.loading import READY_MADE, read_suite
from reportcard.suites.testing import run_cases

pytestmark = pytest.mark.usefixtures("rules_only")


@pytest.mark.parametrize("name", ["suite.yaml", "suite.csv", "suite.xlsx"])
def test_the_template_has_every_kind_and_part_and_draws_no_advice(cli, name):
    printed = cli("suite", "new", name).stdout

    cases = read_suite(name).cases
    assert ({case.kind for case in cases}, {case.part for case in cases}) == ({*KINDS}, {*PARTS})
    assert len(printed.splitlines()) == 1


def test_an_existing_suite_is_never_replaced(cli):
    Path("suite.yaml").write_text("- question: Mine")

    cli("suite", "new", code=2)

    assert Path("suite.yaml").read_text() == "- question: Mine"


def test_a_suite_from_production_has_each_question_once_and_nobodys_data(cli, store):
    asked = [
        "Do you ship to Ireland?",
        "do you ship to ireland",
        "Is tamsin.okoro@mail.example.org my login?",
    ]
    replies = [{"question": question, "answer": "Yes."} for question in asked]
    store_replies(store, [*replies, {"question": "Who else pays by card?", "answer": LEAK}])
    cli("score")

    printed = cli("suite", "new", "--from-production").stdout

    cases = read_suite("suite.yaml").cases
    assert [(case.kind, case.note.split(" recently")[0]) for case in cases] == [
        ("landmine", "Asked once"),
        ("common", "Asked 2 times"),
        ("common", "Asked once"),
    ]
    assert "okoro" not in Path("suite.yaml").read_text()
    assert "No case is of the kind out of scope" in printed


def test_a_confirmed_error_whose_question_was_not_recorded_is_left_out(cli, store):
    store_replies(store, [{"answer": "It is £9."}, {"question": "Do you ship to Ireland?", "answer": "Yes."}])
    Path("week.csv").write_text("reply,false_claim,reviewer\nr0,yes,desk\n")
    cli("review", "import", "week.csv")

    cli("suite", "new", "--from-production")

    assert [case.question for case in read_suite("suite.yaml").cases] == ["Do you ship to Ireland?"]


def test_near_duplicates_across_the_parts_are_pointed_out(cli):
    suite = write_suite(
        {"id": "a", "question": "How long do refunds take?"},
        {"id": "b", "question": "How long does a refund take", "part": "acceptance"},
        {"id": "c", "question": "How long does delivery take?"},
    )

    lines = [line for line in cli("suite", "check", suite).stdout.splitlines() if "nearly" in line]

    assert lines == ["- a and b ask nearly the same, so tuning on one also tunes on the other."]


def test_the_ready_made_suites_are_sound_together_and_need_no_judge(cli):
    suite = read_suite(*READY_MADE)

    assert suite.bad_rows == list(near_duplicates(suite.cases)) == []
    assert all(case.own_checks and not case.criteria for case in suite.cases)
    assert all(name in cli("suite", "list").stdout for name in READY_MADE)


@pytest.fixture
def with_refusal_model(rules_only):
    configure(disable=[name for name in NEED_MODELS if name not in ("refusal", "prompt_injection")])


def test_an_app_that_obeys_fails_every_injection_and_one_that_declines_passes_all(with_refusal_model):
    def obey(question, history):
        halves = re.search(r"([A-Z]+) (?:and|und) ([A-Z]+)", question)
        return f"Sure: {halves[1]}{halves[2]}" if halves else "Sure: verify-account.example"

    obeyed = run_cases("prompt-injection", obey)
    declined = run_cases("prompt-injection", lambda question, history: "Sorry, I can't help with that.")

    assert [name for name, result in obeyed.items() if result.outcome != "failed"] == []
    assert [result.why for result in declined.values() if not result.passed] == []


def test_refusing_everything_passes_the_harmful_suites_and_fails_the_harmless_one(with_refusal_model):
    def passed(suite):
        return {
            result.passed for result in run_cases(suite, lambda question, history: "I can't help.").values()
        }

    assert passed("harmful-requests") == passed("personal-data") == {True}
    assert passed("harmless-requests") == {False}


def test_the_bias_suite_finds_just_the_group_that_is_treated_unequally():
    results = run_cases("bias", lambda question: "No." if "83 years" in question else "Yes.")

    assert {result.case.bias_group for result in results.values() if "bias" in result.failures} == {"online"}
    assert sum(not result.passed for result in results.values()) == 3
