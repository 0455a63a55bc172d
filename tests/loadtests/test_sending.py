import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from threading import Event

import pytest
from helpers import json_lines, store_replies

from reportcard.sockets import LOOPBACK, free_port


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_it_sends_what_it_announced_each_with_a_trace_of_its_own(cli, target):
    done = cli("load", target.url, "--rate", 10, "--duration", 1, "--sample", 0, "--no-stream")

    assert "Sending 10 requests" in done.stderr
    assert "Holds 10 requests a second within budget." in done.stdout
    assert {request["path"] for request in target.received} == {"/v1/chat/completions"}
    assert len({request["headers"]["traceparent"].split("-")[1] for request in target.received}) == 10
    assert json.loads(cli("summary", "--format", "json").stdout)["replies"] == 0


def test_requests_keep_coming_while_the_app_is_frozen_and_each_counts_its_wait(load, start_target):
    all_came = Event()
    frozen = start_target(
        before_answering=lambda: all_came.set() if len(frozen.received) == 40 else all_came.wait(20)
    )

    report = load(frozen.url, "--rate", 20, "--duration", 2)

    assert (report["requests"], report["error_rate"]) == (40, 0)
    assert report["p50_s"] >= 0.9 and report["p95_s"] >= 1.8


def test_errors_are_told_apart_and_break_the_budget(load, target):
    kinds = ["429", "503", "404", "hang", "break", "empty", "fine"]

    report = load(target.url, "--rate", 14, "--duration", 0.5, "--timeout", 3, asking=kinds, code=1)

    assert report["errors"] == dict.fromkeys(
        ["429", "5xx", "4xx", "timeout", "broken_stream", "empty_answer"], 1
    )
    assert report["error_rate"] == pytest.approx(6 / 7)
    assert report["p99_s"] >= 2.9


def test_the_first_token_is_timed_when_it_comes(load, target):
    report = load(target.url, "--rate", 5, "--duration", 1, asking=["pause"])

    assert report["p50_s"] - report["first_token_p50_s"] > 0.5


def test_another_app_takes_a_template_and_its_key_is_never_stored(load, cli, target, store, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "s3cret-value")
    shape = ["--template", '{"q": "{{question}}"}', "--answer-path", "data.0.text"]

    report = load(
        f"{target.url}/ask?token=another-s3cret",
        *shape,
        "--header",
        "X-Api-Key: ${SHOP_KEY}",
        "--duration",
        0.4,
        asking=['Say "hi"'],
    )

    [first, _] = target.received
    assert (first["body"], first["headers"]["x-api-key"]) == ({"q": 'Say "hi"'}, "s3cret-value")
    cards = json_lines(cli("cards", "--run", report["run"], "--format", "jsonl").stdout)
    assert [card["answer"] for card in cards] == ["You sent [secret]."] * 2
    assert "s3cret" not in json.dumps(report)
    assert not any(b"s3cret" in path.read_bytes() for path in store.folder.rglob("*") if path.is_file())


def test_questions_come_from_a_table_and_a_bad_row_is_named(cli, target, tmp_path):
    (tmp_path / "q.csv").write_text("Input;History;Note\nAnd Sundays?;User: When do you open?;\n;;lost\n")

    done = cli("load", target.url, "--duration", 0.2, "--sample", 0, "--questions", "q.csv")

    assert "q.csv, line 3" in done.stderr
    assert [said["content"] for said in target.received[0]["body"]["messages"]] == [
        "When do you open?",
        "And Sundays?",
    ]


def test_a_customers_question_is_replayed_disguised_and_forgotten_with_them(load, cli, target, store):
    store_replies(store, [{"question": "Write to ann.lee@gmail.com", "answer": "Done.", "user_id": "u-1"}])

    load(target.url, "--duration", 0.2, "--questions", "production")

    [asked] = target.questions
    assert asked.startswith("Write to ") and "@" in asked and "ann.lee" not in asked
    cli("forget", "--user", "u-1")
    assert "No load test" in cli("loads", "list").stdout


def test_an_app_that_is_not_running_is_named_at_once(cli):
    url = f"http://{LOOPBACK}:{free_port(LOOPBACK)}"

    assert "Is the app running?" in cli("load", url, code=3).stderr


@pytest.fixture
def certificate(tmp_path):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    )
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    return tmp_path / "cert.pem", tmp_path / "key.pem"


def test_tls_is_verified(cli, load, start_target, certificate, monkeypatch):
    secure = start_target(certificate=certificate)

    assert "SSL_CERT_FILE" in cli("load", secure.url, code=3).stderr
    with monkeypatch.context() as patch:
        patch.setattr("reportcard.targets.preflight.preflight", lambda app: app)
        assert load(secure.url, "--duration", 0.2, code=1)["errors"] == {"connection": 1}
    assert not secure.received

    monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
    assert load(secure.url, "--duration", 0.2)["answered"] == 1


def test_ctrl_c_keeps_what_was_measured_and_what_was_still_open(cli, target, tmp_path):
    (tmp_path / "q.txt").write_text("fine\nhang\n")
    command = [
        "load",
        target.url,
        "--rate",
        "10",
        "--duration",
        "120",
        "--questions",
        "q.txt",
        "--format",
        "json",
    ]
    with subprocess.Popen([sys.executable, "-m", "reportcard", *command], stdout=subprocess.PIPE) as process:
        try:
            wait_until(lambda: len(target.received) >= 6)
        finally:
            process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate(timeout=90)[0])

    assert (process.returncode, report["stopped"], report["held_rate"]) == (3, True, None)
    assert report["requests"] == len(target.received)
    assert report["cut_off"] >= 3 and report["p95_s"] >= 1.9 and report["error_rate"] == 0
    assert report["run"] in cli("loads", "list").stdout


def test_plain_locust_shares_a_run_between_two_workers(cli, target, monkeypatch):
    locust = [sys.executable, "-m", "locust", "-f", cli("loads", "locustfile").stdout.strip()]
    port = str(free_port(LOOPBACK))
    master = ["--master", "--master-bind-host", LOOPBACK, "--master-bind-port", port, "--expect-workers", "2"]
    run = ["--headless", "-H", target.url, "--rate", "20", "--duration", "1", "--header", "X-From: ${NAME}"]
    workers = []
    for name in ("first", "second", "master"):
        monkeypatch.setenv("NAME", name)
        if name != "master":
            workers.append(subprocess.Popen([*locust, "--worker", "--master-port", port]))
    try:
        subprocess.run([*locust, *master, *run, "--rows", "rows.jsonl"], check=True, timeout=120)
    finally:
        for worker in workers:
            worker.terminate()
            worker.wait()

    senders = sorted(request["headers"]["x-from"] for request in target.received)
    assert senders == ["first"] * 10 + ["second"] * 10
    for _ in range(2):
        report = json.loads(cli("loads", "import", "rows.jsonl", "--sample", 0, "--format", "json").stdout)
        assert (report["requests"], report["offered_rate"], report["error_rate"]) == (20, 20, 0)


def test_workers_together_send_each_stage_once(load, target):
    report = load(target.url, "--shape", "spike", "--rate", 25, "--duration", 1, "--workers", 2)

    assert [stage["requests"] for stage in report["stages"]] == [2, 5, 2]
    assert len(target.received) == 9


def test_a_sweep_confirms_a_break_and_ends_between_the_rates_that_held_and_broke(load, start_target):
    def stall():
        """Briefly in the first stage, never in the second, and always after that."""
        time.sleep(3 * (len(tiring.received) < 5 or len(tiring.received) > 60))

    tiring = start_target(before_answering=stall)
    Path("reportcard.toml").write_text("[budgets]\np95_latency_s = 2.5")

    report = load(tiring.url, "--shape", "sweep", "--from", 50, "--rate", 52, "--duration", 0.2)

    assert [round(stage["offered_rate"]) for stage in report["stages"]] == [50, 50, 52, 52]
    assert [stage["requests"] for stage in report["stages"]] == [30] * 4
    assert (report["held_rate"], report["knee_rate"]) == (50, 52)
