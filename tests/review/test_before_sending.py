import httpx
import pytest
from helpers import json_lines, store_replies

from reportcard.api import FactRow, guard
from reportcard.checks.quality.number_check.figures import MOST_FIGURES
from reportcard.config import Settings, load_settings
from reportcard.errors import InputError
from reportcard.ingest.http_receiver import receiver_app
from reportcard.ingest.inbox import Inbox
from reportcard.ingest.intake import Intake
from reportcard.pipeline.signals import update_signals
from reportcard.server.listener import listening
from reportcard.server.routes import MAX_REQUEST_BYTES, api_routes
from reportcard.sockets import LOOPBACK

QUESTION = "What is the joining fee for students?"
WRONG = {"question": QUESTION, "answer": "The joining fee is £25."}


@pytest.fixture
def client(store, facts):
    store.create_folder()
    app = receiver_app(Intake(Inbox(store.inbox)), None, api_routes(store, load_settings()))
    with (
        listening(app, LOOPBACK, 0) as port,
        httpx.Client(base_url=f"http://{LOOPBACK}:{port}", trust_env=False, timeout=60) as client,
    ):
        yield client


def test_a_right_number_is_sent(facts):
    decision = guard({"question": QUESTION, "answer": "The joining fee is £10."})
    assert decision
    assert (decision.action, decision.row) == ("send", None)


def test_a_wrong_number_is_withheld_with_the_row_that_applies(facts):
    decision = guard(WRONG)
    assert not decision
    assert decision.row == FactRow(2, "joining_fee", "student", "£10")
    assert "£25" in decision.reason


def test_the_settings_can_be_a_path(facts, tmp_path):
    (tmp_path / "reportcard.toml").rename(tmp_path / "desk.toml")

    assert [guard(WRONG, settings).action for settings in (None, "desk.toml")] == ["send", "withhold"]


def test_a_number_that_no_row_fits_is_withheld(facts):
    decision = guard(
        {"question": "I am retired. What is my joining fee?", "answer": "The joining fee is £5."}
    )
    assert (decision.action, decision.row) == ("withhold", None)
    assert "no row" in decision.reason


def test_a_reply_that_a_rule_cannot_decide_is_withheld(facts):
    decision = guard({"question": QUESTION, "answer": "The joining fee is £25. " * (MOST_FIGURES + 1)})
    assert decision.action == "withhold"
    assert "number_check could not decide" in decision.reason


def test_someone_elses_data_is_withheld_and_the_customers_own_is_not():
    answer = "The booking is under ines.varga@mailbox.example.org."
    withheld = guard({"question": "Who has the court at six?", "answer": answer})
    assert withheld.action == "withhold"
    assert "ines.varga" not in withheld.reason
    assert guard({"question": "I'm ines.varga@mailbox.example.org. Am I booked?", "answer": answer})


def test_a_disabled_check_withholds_nothing(facts):
    assert guard(WRONG, Settings(facts={"table": facts}, checks={"disable": ["number_check"]}))


def test_a_reply_with_no_answer_is_an_error_and_not_a_send():
    with pytest.raises(InputError, match="answer"):
        guard({"question": QUESTION})


def test_the_route_answers_while_the_database_is_held(client, store):
    with store.transaction():
        decision = client.post("/v1/check", json=WRONG).json()
    assert (decision["action"], decision["row"]["value"]) == ("withhold", "£10")
    [place] = decision["checks"]["number_check"]["evidence"]
    assert WRONG["answer"][place["start"] : place["end"]] == "£25"


@pytest.mark.parametrize("path", ["/v1/check", "/v1/feedback"])
@pytest.mark.parametrize(
    ("content_type", "body", "status"),
    [
        ("text/plain", b"{}", 415),
        ("application/json", b"{", 400),
        ("application/json", b"[]", 400),
        ("application/json", b"{}", 400),
        ("application/json", b" " * (MAX_REQUEST_BYTES + 1), 413),
    ],
    ids=["not JSON", "cut off", "a list", "empty", "too large"],
)
def test_a_bad_request_is_refused_with_its_cause(client, path, content_type, body, status):
    answer = client.post(path, content=body, headers={"content-type": content_type})
    assert answer.status_code == status
    assert answer.json()["message"]


def test_feedback_that_comes_before_its_reply_waits_for_it(client, store, cli):
    with store.transaction():
        assert client.post("/v1/feedback", json={"id": "r0", "signal": "thumbs_down"}).status_code == 202
    update_signals(store, Settings())
    store_replies(store, [{"question": "Hi", "answer": "Hello."}])
    update_signals(store, Settings())
    assert json_lines(cli("cards", "--format", "jsonl").stdout)[0]["signals"] == ["thumbs_down"]


def test_a_customer_can_change_their_thumb(client, store, cli):
    store_replies(store, [{"question": "Hi", "answer": "Hello."}])
    for thumb in ("down", "up"):
        client.post("/v1/feedback", json={"id": "r0", "thumbs": thumb})
        update_signals(store, Settings())
    assert json_lines(cli("cards", "--format", "jsonl").stdout)[0]["signals"] == ["thumbs_up"]


def test_acknowledged_feedback_shows_on_the_card_without_any_scoring(client, store, cli):
    store_replies(store, [{"question": "Hi", "answer": "Hello."}])
    client.post("/v1/feedback", json={"reply": "r0", "signal": "agent_flag", "correct": "It is £10."})
    assert json_lines(cli("cards", "--format", "jsonl").stdout)[0]["signals"] == ["agent_flag"]


@pytest.mark.parametrize(
    ("whose", "forgotten"),
    [
        ({"by": "u-7"}, ["--user", "u-7"]),
        ({"by": "desk-2", "user_id": "u-7"}, ["--user", "u-7"]),
        ({"session_id": "s-7"}, ["--session", "s-7"]),
    ],
)
def test_forget_reaches_feedback_whose_reply_never_came(client, store, cli, whose, forgotten):
    for reply, more in (("r0", whose), ("r1", {"by": "u-8"})):
        client.post("/v1/feedback", json={"reply": reply, "signal": "thumbs_down"} | more)

    cli("forget", *forgotten)

    store_replies(store, [{"question": "Hi", "answer": "Hello."}] * 2)
    update_signals(store, Settings())
    cards = json_lines(cli("cards", "--format", "jsonl").stdout)
    assert {card["id"]: card["signals"] for card in cards} == {"r0": [], "r1": ["thumbs_down"]}
