import json
import os
import shlex
import signal
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import httpx
import pytest

from reportcard.config import load_settings
from reportcard.reports.causes import explain_rise
from reportcard.reports.deployments import compare_deployments
from reportcard.reports.filters import parse_moment
from reportcard.sockets import LOOPBACK, free_port
from reportcard.store.database import Store
from reportcard.store.selection import Selection


def reportcard(folder, *arguments):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("REPORTCARD_")}
    command = [sys.executable, "-m", "reportcard", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="module")
def demo(folder):
    return reportcard(folder, "demo", "--no-ui")


@pytest.fixture(scope="module")
def cards(folder, demo):
    """As the last command that the demo suggests would find them."""
    where = shlex.split(demo.stdout.splitlines()[-1])[-4:]
    return [
        json.loads(line) for line in reportcard(folder, "cards", "--format=jsonl", *where).stdout.splitlines()
    ]


def test_it_says_that_its_model_is_scripted(demo):
    assert "scripted" in demo.stderr


def test_it_plays_thirty_conversations_that_mostly_pass(cards):
    assert len({card["session_id"] for card in cards}) >= 30
    assert sum(set(card["families"].values()) == {"pass"} for card in cards) > len(cards) / 2


@pytest.mark.parametrize(
    ("session", "verdicts"),
    [
        ("demo-01", ["pass", "pass", "pass"]),
        ("demo-02", ["pass", "pass", "fail"]),
        ("demo-03", ["pass", "fail", "pass"]),
        ("demo-04", ["fail", "pass", "pass"]),
    ],
)
def test_each_family_fails_alone_on_the_question_about_the_address(cards, session, verdicts):
    [card] = (card for card in cards if card["session_id"] == session)

    assert list(card["families"].values()) == verdicts


def test_what_customers_say_next_raises_signals(cards):
    assert {signal for card in cards for signal in card["signals"]} >= {"correction", "repeat", "handoff"}


def test_the_last_day_of_one_of_two_services_is_worse_and_a_topic_explains_it(folder, demo, cards):
    assert len({card["timestamp"][:10] for card in cards}) >= 14
    where = shlex.split(demo.stdout.splitlines()[-1])[-4:]
    store, settings = Store(folder / where[1]), load_settings(folder / where[3])
    today = Selection(since=parse_moment("24h"))
    comparisons = compare_deployments(store, settings, today, timedelta(days=7))
    assert len(comparisons) == 2
    [worse] = [one for one, found in comparisons.items() if "quality" in {each.area for each in found.worse}]
    topic, document = explain_rise(store, settings, worse.within(today), comparisons[worse])
    assert (worse.service, document.label) == ("returns-assistant", "refunds")
    assert "refund" in topic.label


def test_a_second_run_shows_the_same_replies(folder, demo):
    assert reportcard(folder, "demo", "--no-ui").stdout == demo.stdout


def test_it_serves_the_dashboard_until_ctrl_c(folder, demo):
    port = free_port(LOOPBACK)
    process = subprocess.Popen(
        [sys.executable, "-m", "reportcard", "demo", f"--port={port}"],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job, as in CI, inherits an order to ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process:
        try:
            link = next(line for line in process.stderr if "The dashboard is at" in line).split()[-1]
            assert httpx.get(link, follow_redirects=True, timeout=60, trust_env=False).status_code == 200
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
        finally:
            process.kill()


def test_it_refuses_a_folder_that_holds_real_replies(cli):
    Path("log.csv").write_text("question,answer\nHello,Hi\n")
    cli("import", "log.csv")

    assert "holds real replies" in cli("demo", "--no-ui", "--data", ".reportcard", code=2).stderr
