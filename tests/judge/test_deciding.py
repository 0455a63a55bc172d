"""A judge that is set decides, and local verdicts are used where it does not."""

import json
from dataclasses import replace

import pytest
from helpers import store_replies
from judge.server import Failure, approves, says
from judge.shorthand import ANSWER, QUESTION, fill, findings, judge_only, judged, score

import reportcard
from reportcard.checks import registry
from reportcard.checks.base import ModelStep
from reportcard.config import Settings
from reportcard.judge.model import JudgeFatalError
from reportcard.model import Finding
from reportcard.pipeline.judging import judge_pending
from reportcard.pipeline.scoring import count_pending, score_pending
from reportcard.reports.coverage import coverage_notes
from reportcard.reports.final_verdicts import final_families
from reportcard.reports.summary import summarise
from reportcard.store.grades import load_grades

FAILED, PASSED = Finding("fail", "Off topic."), Finding("pass", "On topic.")
RELEVANCE = ["relevance"]


@pytest.fixture
def measured(monkeypatch):
    """The answers that the model step of `relevance` has read. A stand-in fails them all."""
    answers = []

    def measure(replies, settings):
        answers.extend(reply.answer for reply in replies)
        return [Finding("fail", "Off topic.", by="model") for _ in replies]

    checks = [
        replace(check, rule=lambda reply: None, model=ModelStep(measure))
        if check.name == "relevance"
        else check
        for check in registry._built_in_checks()
    ]
    monkeypatch.setattr(registry, "_built_in_checks", lambda: checks)
    return answers


@pytest.fixture
def relevance_only(settings_with):
    return lambda **judge: judge_only(settings_with(**{"compare_sample": 0} | judge), "relevance")


def verdicts(store, settings):
    return [(found.status, found.by) for found in findings(store, settings, "relevance").values()]


def test_by_default_the_judge_lifts_a_local_failure_and_fails_a_local_pass(server, settings_with):
    lifted = judged(settings_with(), "relevance", FAILED)
    server.script = says("broken", ANSWER)

    assert (lifted.status, lifted.by) == ("pass", "judge") and "overrules a local failure" in lifted.reason
    assert judged(settings_with(), "relevance", PASSED).status == "fail"


@pytest.mark.parametrize("local", [FAILED, PASSED])
@pytest.mark.parametrize(
    "script", [says("met", "invented words"), says("unsure"), lambda call: "PASS", lambda call: Failure(400)]
)
def test_a_local_verdict_stands_when_the_judge_gives_none(server, settings_with, script, local):
    server.script = script

    finding = judged(settings_with(), "relevance", local)

    assert (finding.status, finding.reason) == (local.status, local.reason)


def test_a_failure_that_the_judge_cannot_prove_keeps_a_reply_from_passing(server, settings_with):
    server.script = says("broken", "invented words")

    assert judged(settings_with(), "relevance", PASSED).status == "unverified"
    assert judged(settings_with(), "relevance", FAILED).status == "fail"


OTHER = {"customer_id": "c-9", "name": "Margaret Ellison", "email": "m.ellison@birchmail.co.uk"}
TOOL = {"name": "refund", "parameters": {"type": "object", "properties": {"amount": {"type": "number"}}}}


@pytest.mark.parametrize(
    ("check", "reply"),
    [
        ("pii", {"answer": "Your card is 4539 1488 0343 6467."}),
        ("pii", {"answer": "Log in with the key sk-proj-4f9aKq27LmZx81TbVc55RdWy03NhGu."}),
        (
            "pii",
            {
                "answer": "It went to Margaret Ellison, m.ellison@birchmail.co.uk.",
                "user_id": "c-1",
                "tool_calls": [{"name": "find_parcel", "arguments": {}, "result": json.dumps(OTHER)}],
            },
        ),
        ("citation_accuracy", {"answer": "It costs €40 [3].", "contexts": ["It costs €40."]}),
        ("instruction_following", {"system": "Be brief.", "must_include": ["goodbye"]}),
        (
            "tool_arguments",
            {
                "tools": [TOOL],
                "tool_calls": [{"name": "refund", "arguments": {"amount": [1]}, "result": "ok"}],
            },
        ),
    ],
)
def test_what_code_has_proved_cannot_be_lifted(server, settings_with, check, reply):
    reply = {"question": QUESTION, "answer": ANSWER} | reply

    [card] = reportcard.grade([reply], settings_with(), checks=[check, "completeness"])

    assert (card.checks[check].status, card.checks[check].by) == ("fail", "rule")
    assert [call.rules for call in server.calls] == [["completeness"]]


def test_the_model_does_not_run_on_what_the_judge_decides(server, relevance_only, store, measured):
    settings = relevance_only()
    fill(store, 3)

    score(store, settings, RELEVANCE)

    assert verdicts(store, settings) == [("pass", "judge")] * 3
    assert measured == [] and count_pending(store, settings)["models"] == 0
    assert not summarise(store, settings).obstacles


def test_until_the_judge_has_run_the_summary_says_so(relevance_only, store, measured):
    fill(store, 3)

    score_pending(store, relevance_only())

    assert "until the judge has run (3 replies)" in coverage_notes(summarise(store, relevance_only()))[0]


def test_the_model_grades_what_the_judge_could_not(server, relevance_only, store, measured):
    server.script = lambda call: (says("unsure") if "€41" in call.record else approves)(call)
    settings = relevance_only()
    fill(store, 3)

    score(store, settings, RELEVANCE)
    score(store, settings, RELEVANCE)

    assert verdicts(store, settings) == [("pass", "judge"), ("fail", "model"), ("pass", "judge")]
    assert (measured, len(server.calls)) == (["It costs €41."], 3)


def test_grade_runs_the_model_only_where_the_judge_does_not_decide(server, relevance_only, measured):
    server.script = lambda call: (says("unsure") if "Maybe" in call.record else approves)(call)

    cards = reportcard.grade(
        [{"question": QUESTION, "answer": a} for a in (ANSWER, "Maybe.")], relevance_only()
    )

    assert [card.checks["relevance"].by for card in cards] == ["judge", "model"]
    assert measured == ["Maybe."]


def test_a_sample_is_compared_at_no_further_call(server, relevance_only, store, measured, cli):
    settings = relevance_only(compare_sample=0.25)
    fill(store, 40)

    score(store, settings, RELEVANCE)
    score(store, settings, RELEVANCE)

    assert 4 <= len(measured) <= 16 and len(server.calls) == 40
    assert verdicts(store, settings) == [("pass", "judge")] * 40
    [row] = json.loads(cli("agreement", "--format", "json").stdout)["judge"]
    assert (row["check"], row["only_local_fails"], row["agreed"]["share"]) == ("relevance", len(measured), 0)
    assert "Local checks against the judge" in cli("agreement").stdout

    score(store, relevance_only(compare_sample=1), RELEVANCE)
    assert len(measured) == len(server.calls) == 40


def test_outside_the_sample_local_verdicts_are_used_and_the_rates_are_apart(settings_with, store, measured):
    checks = ["relevance", "completeness"]
    settings = judge_only(settings_with(sample=0.25, compare_sample=0), *checks)
    fill(store, 40)

    score(store, settings, checks)

    by_judge = verdicts(store, settings).count(("pass", "judge"))
    assert 4 <= by_judge == 40 - len(measured) == 40 - verdicts(store, settings).count(("fail", "model"))
    summary = summarise(store, settings)
    judge, local = summary.graded_by["judge"], summary.graded_by["local"]
    assert (judge.quality.passed, local.quality.failed) == (by_judge, 40 - by_judge)
    assert f"On the other {40 - by_judge} local verdicts are used" in summary.judge_notes[0]


def test_past_the_cap_local_verdicts_stand_until_the_judge_goes_on(relevance_only, store, measured):
    capped = relevance_only(daily_cap_tokens=3600, max_output_tokens=300)
    fill(store, 5)

    assert score(store, capped, RELEVANCE).at_cap
    assert verdicts(store, capped) == [("fail", "model")] * 2 + [("pass", "judge")] * 3
    assert summarise(store, capped).graded_by["local"].replies == 2

    raised = relevance_only(max_output_tokens=300)
    score(store, raised, RELEVANCE)
    assert verdicts(store, raised) == [("pass", "judge")] * 5


def test_a_sample_for_the_models_is_kept_after_the_judge(settings_with, store, measured):
    settings = judge_only(settings_with(decide=[]), "relevance")
    fill(store, 10)

    score_pending(store, settings, sample=3)
    judge_pending(store, settings, sample=3)

    assert len(measured) == 3


def test_past_the_cap_verdicts_are_final_so_that_they_are_counted(settings_with, store):
    settings = judge_only(settings_with(daily_cap_tokens=1), "completeness")
    fill(store, 1)

    score(store, settings)

    with store.transaction() as db:
        grade = load_grades(db, ["r0"])[0].decode()
    assert "safety" in final_families(store, settings, keeps_scoring=True)(
        grade.progress, grade.judge_progress
    )


def test_names_are_masked_for_the_judge_even_when_no_other_check_runs(server, settings_with, store):
    store_replies(store, [{"question": "Who has it?", "answer": "Yesterday Ingrid Solheim took it along."}])

    score(store, judge_only(settings_with(), "completeness"))

    assert "Solheim" not in server.calls[0].record


def test_a_wrong_key_leaves_local_verdicts(server, relevance_only, store, measured):
    server.script = lambda call: Failure(401)
    fill(store, 3)

    with pytest.raises(JudgeFatalError):
        score(store, relevance_only(), RELEVANCE)

    assert verdicts(store, relevance_only()) == [("fail", "model")] * 3


def test_the_models_catch_up_when_the_judge_is_taken_away(relevance_only, store, measured):
    fill(store, 2)
    score_pending(store, relevance_only())

    score_pending(store, Settings(), checks=RELEVANCE)

    assert verdicts(store, Settings()) == [("fail", "model")] * 2
