"""Several services, their filters, and the pages that say where it goes wrong."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from browser import browsing, choose, settled, visit
from helpers import store_replies
from playwright.sync_api import expect

from reportcard.config import Settings
from reportcard.pipeline.scoring import score_pending
from reportcard.pipeline.signals import update_signals
from reportcard.store import topics
from reportcard.store.database import Store

HOSTILE = "![x](http://127.0.0.1:9/x)<b>"
FEES = {"question": "What is the late fee?", "contexts": [{"id": "fees", "title": HOSTILE, "text": "£12."}]}
PARCELS = {"question": "Where is my parcel?", "contexts": []}
CHAT = [
    ("My name is Tamsin Okoro. Is the tent in stock?", "It is, guaranteed."),
    ("That is wrong, the page says sold out.", "Sorry, Tamsin. It is sold out."),
    ("I want to speak to a real person.", "I will pass you on."),
]


def rows():
    now = datetime.now(UTC)
    for place in range(400):
        today, billing = place < 120, place % 2
        asked = FEES if billing and place % 4 == 1 else PARCELS
        yield asked | {
            "timestamp": now - timedelta(hours=2 if today else 50, seconds=place),
            "service": "billing" if billing else "shop",
            "environment": "production",
            "version": "v2" if today else "v1",
            "tags": {"brand": HOSTILE if place < 10 else "north"},
            "answer": "Nothing, guaranteed." if today and asked is FEES else "Let me look.",
            "must_not_include": ["guaranteed"],
            "latency_s": 1,
        }
    for turn, (question, answer) in enumerate(CHAT):
        yield {
            "timestamp": now - timedelta(minutes=10 - turn),
            "service": "shop",
            "environment": "staging",
            "session_id": "tamsin@example.org",
            "question": question,
            "answer": answer,
            "must_not_include": ["guaranteed"],
        }


@pytest.fixture(scope="module")
def page(tmp_path_factory, address_of):
    store, stored = Store(tmp_path_factory.mktemp("data")), list(rows())
    store_replies(store, stored)
    score_pending(store, Settings(), rules_only=True)
    update_signals(store, Settings())
    topic_of = {
        f"r{n}": "fee" if "fee" in row["question"] else "parcel" for n, row in enumerate(stored[:400])
    }
    examples = [topics.TopicExample(f"r{n}", topic_of[f"r{n}"], stored[n]["question"]) for n in (0, 1)]
    with store.transaction() as db:
        topics.set_topics(db, topic_of, examples)
    with browsing(address_of(store)) as page:
        yield page


def main(page):
    return settled(page).get_by_test_id("stMain")


def test_the_overview_has_a_row_for_each_and_names_the_regression_and_its_topic(page):
    services = visit(page, "/").get_by_role("region", name="Services")
    expect(services.locator("tbody tr")).to_have_count(3)
    worse = page.locator(".notice.fail")
    expect(worse).to_contain_text("billing (production): Worse: quality")
    worse.get_by_role("link", name=re.compile("topic “late, fee”: 30 of 30 failed")).click()
    expect(page.get_by_role("heading", name="30 replies")).to_be_visible()


def test_filters_hold_from_page_to_page(page):
    choose(visit(page, "/"), "Service", "billing")
    expect(page).to_have_url(re.compile("service=billing"))
    settled(page).get_by_role("link", name="Sources", exact=True).click()
    expect(main(page).get_by_role("heading", name="Sources")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/sources\?service=billing$"))
    expect(main(page)).to_contain_text(HOSTILE)
    page.get_by_role("link", name="Replies", exact=True).click()
    expect(page.get_by_role("heading", name="200 replies")).to_be_visible()
    choose(settled(page), "Tag", "brand")
    choose(settled(page), "Value", HOSTILE)
    expect(page.get_by_role("heading", name="5 replies")).to_be_visible()


def test_a_page_that_the_filters_do_not_apply_to_says_so(page):
    expect(visit(page, "/load?service=shop").get_by_role("status")).to_contain_text("does not apply")


def test_an_unknown_filter_is_an_error_that_lists_the_known_ones(page):
    expect(visit(page, "/replies?servce=shop").get_by_role("status")).to_contain_text("service, environment")


def test_versions_are_compared_within_one_service(page):
    expect(visit(page, "/versions?service=billing").locator(".notice")).to_contain_text("Worse: quality")
    choose(visit(page, "/versions"), "Within", "shop (production)")
    expect(page.locator(".notice")).not_to_contain_text("Worse")


def test_a_conversation_under_an_email_address_reads_as_a_chat_and_turn_by_turn(page):
    visit(page, "/conversations").get_by_role("link", name=re.compile("Is the tent in stock")).click()
    expect(page.get_by_role("region", name="Turn 1")).to_contain_text("quality fail")
    expect(page.get_by_role("region", name="Turn 2")).to_contain_text("It is sold out.")
    assert "tamsin" not in (main(page).inner_text() + page.url).lower()
    page.get_by_role("region", name="Turn 2").get_by_role("link", name="Open the card").click()
    page.get_by_role("link", name="Next turn").click()
    expect(page.get_by_role("link", name="turn 3 of 3")).to_be_visible()
    page.get_by_role("link", name="Previous turn").click()
    expect(page.get_by_role("link", name="turn 2 of 3")).to_be_visible()


def test_topics_rank_by_failures_and_list_the_gaps(page):
    ranking, gaps = visit(page, "/topics").get_by_role("table").all()
    expect(ranking.locator("tbody tr").first).to_contain_text("What is the late fee?")
    gaps.get_by_role("link", name="parcel", exact=True).click()
    expect(page.get_by_role("heading", name="300 replies")).to_be_visible()
