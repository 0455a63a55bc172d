import json
from datetime import UTC, datetime, timedelta

import httpx
import jsonschema
import pytest
from helpers import store_replies
from otlp_helpers import chat, client, post, serve, traces

from reportcard.config import Settings
from reportcard.ingest.http_receiver import receiver_app
from reportcard.ingest.inbox import Inbox
from reportcard.ingest.intake import Intake
from reportcard.server.listener import listening
from reportcard.server.read_api import read_routes
from reportcard.sockets import LOOPBACK
from reportcard.store.access_key import access_key

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
EMAIL = "kim.lee@fastmail.com"


def bearer(token):
    return {"authorization": f"Bearer {token}"}


@pytest.fixture
def api(store):
    app = receiver_app(Intake(Inbox(store.inbox)), None, read_routes(store, Settings(), None))
    with (
        listening(app, LOOPBACK, 0) as port,
        httpx.Client(
            base_url=f"http://{LOOPBACK}:{port}",
            headers=bearer(access_key(store)),
            timeout=60,
            trust_env=False,
        ) as reader,
    ):
        yield reader


def ids(answer):
    return [card["id"] for card in answer.json()["cards"]]


@pytest.mark.parametrize("token", ["", "sesame"])
def test_reading_needs_the_token_or_else_the_key_and_sees_what_was_acknowledged(store, token):
    with serve("--no-score", "--no-grpc", REPORTCARD_TOKEN=token) as served:
        assert post(served.url, traces(chat(1)), **(bearer(token) if token else {})).is_success
        key = access_key(store) if token else (store.folder / "access.key").read_text()
        right, wrong = (token, key) if token else (key, "sesame")
        for path in ("/v1/cards", f"/v1/cards/{1:032x}", "/v1/summary"):
            given = [{}, bearer(wrong), bearer(right)]
            assert [client.get(served.url + path, headers=one).status_code for one in given] == [
                401,
                401,
                200,
            ]


def test_pages_give_each_card_once_while_replies_arrive(api, store):
    store_replies(
        store, [{"service": "ab"[n % 2], "timestamp": NOON + timedelta(hours=n // 6)} for n in range(14)]
    )
    seen, address = [], "/v1/cards?service=a&limit=2"
    while address:
        page = api.get(address)
        seen, address = seen + ids(page), page.json()["next"]
        store_replies(store, [{"key": f"new{len(seen)}", "id": "new", "service": "a"}])

    assert seen[0] == "r12"
    assert sorted(seen) == sorted(f"r{n}" for n in range(0, 14, 2))


def test_answers_are_filtered_masked_and_as_described(api, store, cli):
    personal = {"answer": f"Write to {EMAIL}.", "user_id": EMAIL, "tags": {"brand": "acme", "owner": EMAIL}}
    store_replies(
        store, [personal | {"latency_s": 60}, {"question": "Maps?", "answer": "Yes.", "latency_s": 1}]
    )
    cli("score", "--rules-only")
    answers = {
        "Page": api.get("/v1/cards?tag.brand=acme"),
        "Card": api.get("/v1/cards/r0"),
        "Summary": api.get("/v1/summary?by=user"),
        "Failure": api.get("/v1/cards/r9"),
    }
    described = api.get("/v1/openapi.json").json()

    for schema, answer in answers.items():
        jsonschema.validate(answer.json(), described | {"$ref": f"#/components/schemas/{schema}"})
        assert "kim.lee" not in answer.text
    assert [answer.status_code for answer in answers.values()] == [200, 200, 200, 404]
    assert ids(answers["Page"]) == ids(api.get("/v1/cards?check=latency")) == ["r0"]
    assert answers["Summary"].json() == json.loads(cli("summary", "--by", "user", "--format", "json").stdout)


def test_an_id_that_several_replies_have_lists_their_keys(api, store):
    store_replies(store, [{"id": "order/7"}, {"id": "order/7"}])
    answer = api.get("/v1/cards/order/7")
    assert (answer.status_code, sorted(answer.json()["keys"])) == (409, ["r0", "r1"])


def test_a_wrong_parameter_is_named(api):
    for address, words in {
        "cards?servise=a": "Use: service, environment",
        "cards?limit=0": "limit",
        "cards?status=bad": "'fail'",
        "cards?check=latancy": '"latency"',
        "cards?cursor=ä": "cursor",
        "cards?since=1h&since=2h": "only once",
        "summary?since=soon": "not a time",
        "summary?by=colour": "grouped",
        "summary?reveal=1": "reveal",
    }.items():
        answer = api.get(f"/v1/{address}")
        assert answer.status_code == 400 and words in answer.json()["message"], address
