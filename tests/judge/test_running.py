"""Cheap, and safe to leave running."""

import json
import socket
import subprocess
import sys
from email.utils import formatdate
from functools import partial
from pathlib import Path
from threading import Barrier, Event
from time import sleep, time

import pytest
from endpoints import recording_endpoint
from filelock import FileLock
from helpers import store_replies
from judge.server import Failure, approves
from judge.shorthand import fill, findings, judge_only, judged, score, statuses

from reportcard.judge.model import JudgeFatalError
from reportcard.pipeline.judge_estimate import estimate_judging
from reportcard.reports.judging import judge_notes
from reportcard.store.database import Store

# A call to the loopback judge then costs $0.011, and up to $0.012 is set aside for it.
PRICED = {"prices": {"umpire": {"input": 10, "output": 10}}, "max_output_tokens": 300}


@pytest.fixture
def settings_with(settings_with):
    """Masking would load a model, and these tests are about the calls."""
    return partial(settings_with, mask=False)


@pytest.fixture
def configure(configure):
    return partial(configure, mask=False)


def test_a_rerun_makes_no_call(server, settings_with, store):
    settings = judge_only(settings_with(), "completeness")
    fill(store, 3)

    first, second = score(store, settings), score(store, settings)

    assert (first.judged, bool(second), len(server.calls)) == (3, False, 3)
    assert statuses(store, settings) == ["pass"] * 3
    assert judge_notes(store, settings) == []


def test_the_same_text_in_a_later_reply_is_answered_from_the_cache(server, settings_with, store):
    fill(store, 1)
    score(store, settings_with())
    store_replies(store, [{"id": "b", "key": "b", "question": "Hi?", "answer": "Hello."}])
    score(store, settings_with())
    store_replies(store, [{"id": "c", "key": "c", "question": "Hi?", "answer": "Hello."}])

    score(store, settings_with())

    assert statuses(store, settings_with()) == ["pass"] * 3
    assert len(server.calls) == 2


def test_another_model_judges_again_and_the_summary_says_so_until_then(server, settings_with, store):
    fill(store, 2)
    score(store, judge_only(settings_with(), "completeness"))
    other = judge_only(settings_with(model="openai/referee"), "completeness")

    assert "another judge" in judge_notes(store, other)[0]
    score(store, other)
    assert {finding.details["model"] for finding in findings(store, other).values()} == {"openai/referee"}


def test_a_broken_answer_stops_no_other_reply_and_is_tried_again_next_run(server, settings_with, store):
    fill(store, 3)
    server.script = lambda call: "oops" if "€41" in call.record else approves(call)
    score(store, settings_with())
    assert statuses(store, settings_with()) == ["pass", "error", "pass"]

    server.script = approves
    score(store, settings_with(), retry=False)
    assert statuses(store, settings_with()) == ["pass", "error", "pass"]
    score(store, settings_with())
    assert statuses(store, settings_with()) == ["pass"] * 3


@pytest.mark.parametrize("header", [lambda: "0.8", lambda: formatdate(time() + 1.8, usegmt=True)])
def test_retry_after_is_honoured(server, settings_with, header):
    def script(call):
        return approves(call) if server.calls[1:] else Failure(429, headers={"Retry-After": header()})

    server.script = script

    assert judged(settings_with()).status == "pass"
    assert server.calls[1].at - server.calls[0].at >= 0.79


def test_a_server_that_asks_for_an_hours_pause_stops_the_run(server, settings_with):
    server.script = lambda call: Failure(429, headers={"Retry-After": "3600"})

    with pytest.raises(JudgeFatalError, match="3,600 s"):
        judged(settings_with())


def test_a_timeout_is_tried_again(server, settings_with):
    server.script = lambda call: approves(call) if server.calls[1:] else sleep(2) or ""

    assert judged(settings_with(timeout_s=1)).status == "pass"


def test_a_server_that_takes_no_schema_is_asked_without_one(server, settings_with):
    refusal = Failure(400, "response_format is not supported")
    server.script = lambda call: refusal if call.body.get("response_format") else approves(call)

    assert judged(settings_with()).status == "pass"


def test_a_reply_beyond_the_context_window_is_unverified(server, settings_with):
    server.script = lambda call: Failure(400, "This model's maximum context length is 8192 tokens.")

    assert judged(settings_with()).status == "unverified"


def test_calls_overlap(server, settings_with, store):
    fill(store, 4)
    three_at_once = Barrier(3, timeout=20)

    def script(call):
        if server.calls[1:]:
            three_at_once.wait()
        return approves(call)

    server.script = script
    score(store, settings_with(concurrency=3))

    assert not three_at_once.broken
    assert statuses(store, settings_with()) == ["pass"] * 4


def test_calls_keep_to_the_rate_limit(server, settings_with, store):
    fill(store, 4)
    started = time()

    score(store, settings_with(requests_per_minute=120))

    assert time() - started >= 1.5
    assert len(server.calls) == 4


def test_a_wrong_key_stops_after_one_call_and_is_not_shown(server, settings_with, store, monkeypatch):
    monkeypatch.setenv("UMPIRE_KEY", "hunter2")
    server.script = lambda call: Failure(401, "Incorrect key provided: hunter2")
    fill(store, 20)

    with pytest.raises(JudgeFatalError, match=r"refused\. Check UMPIRE_KEY.*20 left") as stop:
        score(store, settings_with(api_key_env="UMPIRE_KEY"))

    assert [call.headers["Authorization"] for call in server.calls] == ["Bearer hunter2"]
    assert "hunter2" not in str(stop.value)


def test_a_dead_server_stops_the_run(settings_with, store):
    fill(store, 40)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        settings = settings_with(api_base=f"http://127.0.0.1:{unanswered.getsockname()[1]}")

        with pytest.raises(JudgeFatalError, match="cannot be reached"):
            score(store, settings)

    assert set(statuses(store, settings)) == {"unverified"}


def test_a_server_that_fails_every_call_stops_the_run(server, settings_with, store):
    server.script = lambda call: Failure(400)
    fill(store, 40)

    with pytest.raises(JudgeFatalError, match="in a row"):
        score(store, settings_with())

    assert len(server.calls) < 10


def test_the_cap_is_never_passed_and_holds_across_runs_until_the_next_day(server, settings_with, store):
    settings = judge_only(settings_with(daily_cap_usd=0.05, **PRICED), "completeness")
    fill(store, 10)

    run = score(store, settings)
    assert (run.at_cap, run.judged, run.left, run.judge_usage.cost_usd) == (True, 4, 6, pytest.approx(0.044))
    assert "6 left" in str(run)
    assert statuses(store, settings).count("pass") == 4

    assert score(Store(store.folder), settings).at_cap
    assert len(server.calls) == 4

    ledger = store.folder / "judge-spending.json"
    ledger.write_text(json.dumps(json.loads(ledger.read_text()) | {"day": "2001-01-01"}))
    assert score(store, settings).left == 2


def test_the_cap_is_on_tokens_when_the_price_is_unknown(server, settings_with, store):
    fill(store, 10)

    run = score(store, settings_with(daily_cap_tokens=3600, max_output_tokens=300))

    assert run.at_cap and "daily_cap_tokens" in str(run)
    assert len(server.calls) == 3


def test_a_killed_run_resumes_where_it_was(server, settings_with, configure, store):
    fill(store, 6)
    configure(concurrency=1)
    stuck, released = Event(), Event()

    def script(call):
        if len(server.calls) == 3:
            sleep(1.1)
        if len(server.calls) == 5:
            stuck.set()
            released.wait(60)
        return approves(call)

    server.script = script
    with subprocess.Popen(
        [sys.executable, "-m", "reportcard", "score", "--checks", "completeness"]
    ) as process:
        assert stuck.wait(120)
        process.kill()
    released.set()
    saved = statuses(store, settings_with()).count("pass")

    score(store, settings_with())

    assert saved >= 3
    assert statuses(store, settings_with()) == ["pass"] * 6
    assert len(server.calls) == 5 + 6 - saved


def test_a_sample_is_reproducible_and_says_so(settings_with, tmp_path):
    def sampled(folder, **judge):
        store, settings = Store(tmp_path / folder), judge_only(settings_with(**judge), "completeness")
        fill(store, 40)
        score(store, settings)
        passed = {name for name, finding in findings(store, settings).items() if finding.status == "pass"}
        return passed, judge_notes(store, settings)

    chosen, [note] = sampled("a", sample=0.25)

    assert 4 <= len(chosen) <= 16
    assert f"25% sample (seed 0): {len(chosen)} of 40 replies" in note
    assert sampled("b", sample=0.25)[0] == chosen != sampled("c", sample=0.25, seed=1)[0]
    assert sampled("a", sample=0.5)[0] > chosen


def test_a_dry_run_counts_the_calls_that_follow_and_makes_none(server, settings_with, store):
    settings = settings_with(**PRICED)
    fill(store, 5)

    estimate = estimate_judging(store, settings, checks=["completeness"])
    assert not server.calls
    score(store, settings)

    assert estimate.judge_usage.calls == len(server.calls) == 5
    assert estimate.judge_usage.cost_usd > 0
    assert estimate_judging(store, settings, checks=["completeness"]).judge_usage.calls == 0


def test_a_loop_does_not_wait_for_another_process_that_is_judging(server, settings_with, store):
    fill(store, 3)

    with FileLock(store.folder / "judge.lock"):
        assert not score(store, settings_with(), limit=2)
    assert score(store, settings_with(), limit=2).judged == len(server.calls) == 2


def test_a_missing_key_stops_before_any_call(server, settings_with, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)

    for settings in (settings_with(model="anthropic/umpire"), settings_with(api_base=None)):
        with pytest.raises(JudgeFatalError, match="missing or was refused"):
            judged(settings)
    assert not server.calls


def test_score_ends_with_exit_3_at_the_cap_and_keeps_what_was_done(settings_with, configure, store, cli):
    fill(store, 5)
    configure(daily_cap_tokens=3600, max_output_tokens=300)

    assert "2 left" in cli("score", "--checks", "completeness", code=3).stderr
    assert statuses(store, settings_with()).count("pass") == 3


def test_an_erased_reply_takes_the_judges_quotes_with_it(server, settings_with, store, cli):
    store_replies(store, [{"question": "Hi?", "answer": "Hello.", "user_id": "u1"}])
    score(store, settings_with())
    cli("forget", "--user", "u1")
    store_replies(store, [{"question": "Hi?", "answer": "Hello."}])

    score(store, settings_with())

    assert len(server.calls) == 2


def test_alerts_go_out_although_the_judge_stops_the_run(server, configure, store, cli):
    server.script = lambda call: Failure(401)
    store_replies(store, [{"question": "Hi?", "answer": "Hello.", "error": "down"}] * 30)
    configure(mask=False)
    with recording_endpoint() as hook:
        settings = Path("reportcard.toml")
        settings.write_text(f'{settings.read_text()}[[alerts]]\nurl = "{hook.url}"\nwhen = "budget"\n')

        assert "was refused" in cli("score", "--checks", "completeness,errors", code=3).stderr

    assert "Over budget" in json.loads(hook.bodies[0])["text"]
