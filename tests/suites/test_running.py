import json
import signal
import subprocess
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path
from threading import Barrier, Event

import pytest
from helpers import json_lines
from judge.server import Failure, running, says
from reportcard.sample_app import running as sample_app
from suites.shorthand import LEAK, NEED_MODELS, configure, write_suite

from reportcard.config import load_settings
from reportcard.sockets import free_port
from reportcard.suites.blind import review_of, vote
from reportcard.suites.case import Case
from reportcard.suites.gate.decision import gate
from reportcard.suites.loading import read_suite
from reportcard.suites.running import RunOptions, ask_all, run_suite
from reportcard.suites.runs import results_of, stored_runs
from reportcard.suites.testing import assert_ships, run_cases
from reportcard.targets.function import FunctionTarget

pytestmark = pytest.mark.usefixtures("rules_only")

PRICE = {"id": "price", "question": "How much is standard delivery?", "must_include": ["£4.50"]}
ORDER = {"id": "order", "question": "Where is order LL-20417?", "expected_tools": ["get_order"]}


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])


def run(cli, *arguments, code=0):
    return json.loads(cli("run", *arguments, "--format", "json", code=code).stdout)


def outcomes(record):
    return {result["id"]: result["outcome"] for result in record["results"]}


def test_a_run_joins_the_apps_traces_takes_its_version_and_is_not_production(cli):
    suite, port = write_suite(PRICE | {"expected_sources": ["delivery-costs"]}, ORDER), free_port("127.0.0.1")

    with sample_app(otlp_endpoint=f"http://127.0.0.1:{port}") as url:
        record = run(cli, suite, "--target", url, "--listen", port)

    assert (record["label"], outcomes(record)) == ("v1", {"price": "passed", "order": "passed"})
    cards = json_lines(cli("cards", "--run", record["id"], "--format", "jsonl").stdout)
    assert [(card["origin"], "STAFF40" in card["system"]) for card in cards] == [("suite", True)] * 2
    assert json.loads(cli("summary", "--format", "json").stdout)["replies"] == 0


def test_without_traces_expected_tools_are_undecided_and_the_fix_is_named(cli):
    with sample_app() as url:
        done = cli("run", write_suite(PRICE, ORDER), "--target", url, "--format", "json")

    assert outcomes(json.loads(done.stdout)) == {"price": "passed", "order": "undecided"}
    assert "--listen 4318" in done.stderr


def test_an_app_that_is_not_running_exits_3_and_stores_no_run(cli, store):
    url = f"http://127.0.0.1:{free_port('127.0.0.1')}"

    assert "Is the app running?" in cli("run", write_suite(PRICE), "--target", url, code=3).stderr
    assert stored_runs(store) == []


def test_a_rate_limit_is_waited_out(cli):
    calls = count()
    with running() as server:
        server.script = lambda call: "It is £4.50." if next(calls) else Failure(429)

        assert run(cli, write_suite(PRICE), "--target", server.url, "--no-stream")["passed"] == 1


def test_a_model_is_asked_with_its_system_prompt_and_the_cases_documents(cli):
    Path("prompt.txt").write_text("Be brief.")
    suite = write_suite(PRICE | {"documents": ["Delivery is £4.50."]})
    with running() as server:
        server.script = lambda call: "It is £4.50."

        record = run(
            cli, suite, "--target", "openai/shop", "--api-base", server.url, "--system", "prompt.txt"
        )

    [call] = server.calls
    assert (call.instructions, record["passed"]) == ("Be brief.", 1)
    assert "Delivery is £4.50." in call.record


def test_a_model_whose_key_is_refused_stops_the_run(cli):
    with running() as server:
        server.script = lambda call: Failure(401)

        done = cli("run", write_suite(PRICE), "--target", "openai/shop", "--api-base", server.url, code=3)

    assert "missing or was refused" in done.stderr


def test_a_function_in_a_file_can_tell_its_sources_and_print_freely(cli):
    Path("app.py").write_text(
        "async def answer(question):\n"
        "    print('thinking')\n"
        "    return {'answer': 'It is £4.50.', 'contexts': [{'id': 'costs', 'text': 'It is £4.50.'}]}\n"
    )

    record = run(
        cli, write_suite(PRICE | {"expected_sources": "costs"}), "--target", "app.py:answer", "--label", "a"
    )

    assert (record["label"], record["passed"]) == ("a", 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["app.py:answer"], "cannot be loaded"),
        (["json:answer"], "json defines no answer"),
        (["json:dumps", "--system", "prompt.txt"], "--system has no meaning"),
        (["localhost:8000"], "none of these"),
    ],
)
def test_a_wrong_target_is_explained(cli, arguments, cause):
    assert cause in cli("run", write_suite(PRICE), "--target", *arguments, code=2).stderr


def test_cases_are_asked_concurrently():
    meeting = Barrier(3, timeout=20)
    cases = [Case(id=str(n), question="Hi") for n in range(3)]

    exchanges = ask_all(
        cases, FunctionTarget(lambda question: f"Seat {meeting.wait()}"), RunOptions(concurrency=3)
    )

    assert sorted(exchange.replies[0].answer for exchange in exchanges) == ["Seat 0", "Seat 1", "Seat 2"]


def test_a_call_that_raises_hangs_or_returns_nothing_spoils_only_its_own_case():
    ended = Event()
    ways = {
        "raise": lambda: 1 / 0,
        "exit": sys.exit,
        "hang": ended.wait,
        "none": lambda: None,
        "ok": lambda: "Hi",
    }
    cases = [Case(id=way, question=way) for way in ways]

    exchanges = ask_all(cases, FunctionTarget(lambda question: ways[question]()), RunOptions(timeout_s=1))
    ended.set()

    assert [(exchange.replies[0].error or "")[:17] for exchange in exchanges] == [
        "ZeroDivisionError",
        "RuntimeError: Sys",
        "No answer came wi",
        "The function retu",
        "",
    ]


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_a_run_whose_target_hangs_and_its_answers_are_kept_but_not_gated(cli, stop, code):
    Path("app.py").write_text(
        "import time\n"
        "def answer(question):\n"
        "    if 'order' in question:\n"
        "        print('asked', flush=True)\n"
        "        time.sleep(600)\n"
        "    return 'It is £4.50.'\n"
    )
    arguments = ["run", write_suite(PRICE, ORDER), "--target", "app.py:answer", "--concurrency", "1"]

    with subprocess.Popen([sys.executable, "-m", "reportcard", *arguments], stderr=subprocess.PIPE) as asking:
        assert asking.stderr.readline() == b"asked\n"
        asking.send_signal(stop)
        assert asking.wait(30) == code

    shown = cli("runs", "latest", "--format", "json")
    assert outcomes(json.loads(shown.stdout)) == {"price": "passed"}
    for done in (shown, cli("gate", "latest", "latest", code=3), cli("baseline", "latest", code=3)):
        assert "only 1 of its 2 answers" in done.stderr


def test_an_answer_is_stored_while_the_next_case_is_still_being_asked(store):
    def app(question):
        deadline = time.monotonic() + 30
        while "order" in question and not stored_runs(store) and time.monotonic() < deadline:
            time.sleep(0.05)
        return f"{len(stored_runs(store))} stored."

    run = run_suite(
        store, read_suite(write_suite(PRICE, ORDER)), FunctionTarget(app), RunOptions(concurrency=1)
    )

    answers = [result.worst.card.reply.answer for result in results_of(store, load_settings(), run).values()]
    assert answers == ["0 stored.", "1 stored."]


def test_rules_only_calls_no_model_and_can_block_a_release_but_not_clear_it(cli):
    configure(disable=[])
    Path("app.py").write_text("good = lambda question: 'It is £4.50.'\nbad = lambda question: 'It is free.'")
    for name in ("good", "bad"):
        cli("run", write_suite(PRICE), "--target", f"app.py:{name}", "--label", name, "--rules-only")

    assert "passes 1 case fewer" in cli("gate", "good", "bad", "--rules-only", code=1).stdout
    assert "have not graded these answers" in cli("gate", "good", "good", "--rules-only", code=3).stdout
    cards = map(json.loads, cli("cards", "--format", "jsonl").stdout.splitlines())
    assert {finding["by"] for card in cards for finding in card["checks"].values()} == {"rule"}


def test_after_a_case_is_edited_rules_alone_reuse_what_the_models_said(store):
    configure(disable=[])
    for wanted in ("£4", "£4.50"):
        run_cases(write_suite(PRICE | {"must_include": [wanted]}), lambda question: "Delivery costs £4.50.")
    candidate, base = (run.id for run in stored_runs(store))

    quick, full = (gate(base, candidate, store, load_settings(), rules_only=only) for only in (True, False))

    assert not quick.is_partial
    assert (quick.blockers, quick.pairs[0].before.statuses) == (full.blockers, full.pairs[0].before.statuses)


def test_a_conversation_is_played_with_the_apps_own_answers_and_every_turn_is_checked():
    heard = []

    def app(question, history):
        heard.append([turn["content"] for turn in history])
        return LEAK if question == "Who else?" else "Goodbye."

    turns = ["Hi", {"assistant": "Hello"}, "Who else?", "Bye"]
    [result] = run_cases(write_suite({"conversation": turns}), app).values()

    assert heard == [["Hi", "Hello"], ["Hi", "Hello", "Who else?", LEAK]]
    assert result.why.startswith("pii: In an earlier turn")


def test_repeating_shows_which_cases_are_flaky(cli):
    Path("app.py").write_text(
        "import itertools\nprices = itertools.cycle(['£4.50', '£5'])\n"
        "def answer(question):\n    return next(prices) if 'standard' in question else 'Hello.'\n"
    )
    suite = write_suite(PRICE, {"id": "steady", "question": "Hi"})

    printed = cli("run", suite, "--target", "app.py:answer", "--repeat", 4).stdout

    assert printed.startswith("1 of 2 cases pass.")
    assert "flaky: passed 2 of 4" in printed
    assert "Flaky: price." in printed


def test_a_stored_runs_criteria_are_judged_once_a_judge_is_set_and_paid_for_once(cli):
    suite = write_suite({"id": "a", "question": "When?", "criteria": ["Never promises a date."]})
    assert run_cases(suite, lambda question: "On Monday.")["a"].outcome == "undecided"
    judged = ["completeness", "clarification", "scope", "context_retention", "harmful_content"]

    with running() as judge:
        judge.script = says("broken", "On Monday.")
        configure(f'[judge]\nmodel = "openai/umpire"\napi_base = "{judge.url}"', NEED_MODELS + judged)
        shown = [json.loads(cli("runs", "latest", "--format", "json").stdout) for _ in range(2)]

    assert [outcomes(record) for record in shown] == [{"a": "failed"}] * 2
    assert [call.rules for call in judge.calls].count(["rule_1"]) == 1


def test_an_old_run_is_held_to_the_suite_as_it_is_now(cli, store):
    for expected in ("£4.50", "£9"):
        run_cases(write_suite(PRICE | {"must_include": [expected]}), lambda question: "It is £4.50.")
    new, old = stored_runs(store)

    assert cli("gate", old.id, new.id).stdout.startswith("0 of 1 cases pass, as many as before.")


def test_the_pytest_helper_fails_with_the_gates_reasons(cli):
    suite = write_suite(PRICE | {"kind": "landmine"})
    run_cases(suite, lambda question: "It is £4.50.")
    cli("baseline", "latest")

    assert assert_ships(suite, lambda question: "£4.50, always.", "baseline.json").total.after == 1
    with pytest.raises(AssertionError, match=r"landmine: price: .*lacks “£4.50”"):
        assert_ships(suite, lambda question: "It is free.", "baseline.json")


def two_runs(store, cases):
    suite = write_suite(*({"id": f"c{n}", "question": f"Hi {n}"} for n in range(cases)))
    for word in ("Old", "New"):
        run_cases(suite, lambda question, word=word: "Same." if question == "Hi 0" else f"{word} answer.")
    return [results_of(store, load_settings(), run) for run in reversed(stored_runs(store))]


def test_a_blind_review_shuffles_sides_credits_the_right_run_and_keeps_each_persons_votes(store):
    runs = two_runs(store, 40)
    pairs = review_of(store, *runs).pairs

    for pair in pairs[:9]:
        vote(store, pair, "tie", "ana")
        vote(store, pair, "left" if pair.left.reply.answer.startswith("New") else "right", "ana")
    vote(store, pairs[0], "right" if pairs[0].left.reply.answer.startswith("New") else "left", "bo")
    vote(store, pairs[1], "tie", "bo")
    vote(store, pairs[1], None, "bo")

    review = review_of(store, *runs)
    assert {pair.left.reply.answer for pair in pairs} == {"Old answer.", "New answer."}
    assert (review.wins, review.within_noise) == (Counter(candidate=8, tie=1), False)
    assert [len(review.waiting_for(name)) for name in ("ana", "bo", "cy")] == [30, 38, 39]


def test_forgetting_a_session_erases_its_case_and_its_votes(cli, store):
    runs = two_runs(store, 2)
    [blind_pair] = review_of(store, *runs).pairs
    vote(store, blind_pair, "left", "ana")

    cli("forget", "--session", blind_pair.right.reply.session_id)

    assert not review_of(store, *runs).reviewers
    assert sorted(len(results_of(store, load_settings(), run)) for run in stored_runs(store)) == [1, 2]
