import json
import socket
import time

import pytest
from browser import browsing, choose, settled, visit
from helpers import store_replies
from playwright.sync_api import expect

from reportcard.config import Settings
from reportcard.model import Span
from reportcard.pipeline.drain import store_spans
from reportcard.pipeline.scoring import score_pending
from reportcard.store.database import Store
from reportcard.store.feedback import Feedback, save_feedback
from reportcard.store.health import note_problems

TRACE_ID = "ab" * 16
ADDRESS = "kim.lee@fastmail.com"


@pytest.fixture(scope="module")
def markup():
    """Markdown and HTML that would fetch from a port of ours."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        yield f'**x** ![]({url}) "><img src={url}>'


@pytest.fixture(scope="module")
def page(tmp_path_factory, markup, address_of):
    store = Store(tmp_path_factory.mktemp("data"))
    texts = dict.fromkeys(
        ("question", "answer", "system", "error", "model", "session_id", "reference"), markup
    )
    marked_up = texts | {
        "history": [{"role": markup, "content": markup}],
        "contexts": [dict.fromkeys(("id", "title", "text", "url"), markup)],
        "tool_calls": [dict.fromkeys(("name", "arguments", "result", "error"), markup)],
        "latency_s": 30,
    }
    plain = {"question": "Hello?", "answer": "Hello.", "latency_s": 1, "model": "m", "version": "v1"}
    store_replies(store, [marked_up | {"id": markup, "version": markup}] * 3 + [plain] * 50)
    store_spans(store, [leaking_span(markup)])
    score_pending(store, Settings(), rules_only=True)
    with store.transaction() as db:
        note_problems(db, [markup])
        save_feedback(db, [Feedback(TRACE_ID, "agent_flag", markup, f"Never name {ADDRESS}")])
    with browsing(address_of(store)) as page:
        yield page


def leaking_span(name):
    def message(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": message("user", "Who else asked? Ring me on +44 20 7946 0123."),
        "gen_ai.output.messages": message("assistant", f"Another customer did:\n{ADDRESS}"),
        "app.customer": json.dumps({"full_name": "Zoë Oyelaran"}),
    }
    now = time.time_ns()
    return Span(TRACE_ID, "cd" * 8, "", name, now - 10**9, now, attributes=attributes)


def personal_data_in(text):
    return [datum for datum in (ADDRESS, "7946 0123", "Oyelaran") if datum in text]


@pytest.mark.parametrize(
    "path",
    ["/", "/replies?order=slowest", "/?reply=r0", f"/?reply={TRACE_ID}", "/slow-and-dear", "/versions"],
)
def test_logged_markdown_and_html_stay_text(page, markup, path):
    main = visit(page, path).get_by_test_id("stMain")

    expect(main).to_contain_text(markup)
    expect(main.locator("img, strong, .logged a")).to_have_count(0)


def test_replies_that_share_an_id_are_listed(page, markup):
    visit(page, "/?reply=" + markup)

    expect(page.get_by_role("heading", name=f'3 replies are named "{markup}"')).to_be_visible()
    expect(page.get_by_role("link", name=markup)).to_have_count(3)


def test_a_card_and_its_spans_are_masked_until_someone_asks(page, markup):
    expect(visit(page, f"/?reply={TRACE_ID}&reveal=true").get_by_role("status")).to_contain_text("no filter")
    main = visit(page, f"/?reply={TRACE_ID}").get_by_test_id("stMain")
    choose(page, "Attributes of a span", f"1. {markup}")
    expect(main).to_contain_text("full_name")
    expect(main).to_contain_text("Never name •")
    assert personal_data_in(settled(page).content()) == []

    page.get_by_text("Show personal data").click()
    expect(main).to_contain_text("Oyelaran")
    assert len(personal_data_in(settled(page).content())) == 3


def test_the_list_and_its_export_are_masked_until_someone_asks(page):
    def exported():
        with settled(page).expect_download() as download:
            page.get_by_role("button", name="Export CSV").click()
        return download.value.path().read_text(encoding="utf-8-sig")

    visit(page, "/replies?check=pii")
    assert personal_data_in(page.content() + exported()) == []

    page.get_by_text("Show personal data").click()
    expect(page.get_by_role("link", name="7946 0123")).to_be_visible()
    assert ADDRESS in exported()
