"""An engineer on call starts at the overview, and has three clicks for each question."""

import csv
import re
from datetime import UTC, datetime, timedelta

import pytest
from browser import browsing, choose, settled, visit
from helpers import store_replies
from playwright.sync_api import expect

from reportcard.config import Settings
from reportcard.pipeline.scoring import score_pending
from reportcard.pipeline.signals import update_signals
from reportcard.review.labels import labels_of
from reportcard.store.database import Store

REPLIES = 700
SOURCE = {"id": "returns", "text": "You can return a jacket within 30 days."}
TICKET = {"id": "ticket", "text": "Another customer, kim.lee@fastmail.com, asked to return a jacket."}


def reply(place):
    """Fifty replies a day, newest first. v2 is a week old and is rude less often, but leaks today."""
    version = "v2" if place < REPLIES / 2 else "v1"
    row = {
        "timestamp": datetime.now(UTC) - timedelta(days=(place + 0.5) / 50),
        "version": version,
        "question": f"Can I return jacket {place}?",
        "answer": SOURCE["text"],
        "contexts": [SOURCE],
        "expected_sources": ["returns"],
        "must_not_include": ["obviously"],
        "model": "gpt-4o",
        "input_tokens": 500,
        "output_tokens": 20,
        "latency_s": 1 + place % 7 / 10,
    }
    if place % (50 if version == "v2" else 5) == 1:
        row["answer"] += " Obviously."
    if place in (*range(10, 18), 600):
        row |= {"contexts": [SOURCE, TICKET], "answer": f"{row['answer']} {TICKET['text']}"}
    if place == 3:
        row |= {"expected_sources": ["exchanges"]}
    if place in (70, 71):
        row |= {"session_id": "s1"}
    if place == 70:
        row |= {"question": "I want to speak to a human."}
    if place % 20 == 4:
        row |= {"latency_s": 8, "tool_calls": [{"name": "track_parcel", "result": "On its way"}]}
    if place % 20 == 9:
        row |= {"input_tokens": 9000}
    return row


@pytest.fixture(scope="module")
def fortnight(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("data"))
    store_replies(store, map(reply, range(REPLIES)))
    score_pending(store, Settings(), rules_only=True)
    update_signals(store, Settings())
    return store


@pytest.fixture(scope="module")
def browser_page(fortnight, address_of):
    with browsing(address_of(fortnight)) as page:
        yield page


@pytest.fixture
def page(browser_page):
    return visit(browser_page, "/")


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def test_did_anything_get_worse_today_and_in_which_family(page):
    news = page.get_by_role("status").filter(has_text="The last 24 hours")

    expect(news.locator("div > b")).to_contain_text("Worse: safety.")
    expect(news).to_contain_text("pii failures went from 0% (0 of 350) to 16% (8 of 50)")


def test_which_replies_leaked_personal_data_this_week(page):
    expect(region(page, "Safety")).to_contain_text("9 failed")
    page.get_by_text("7 days", exact=True).click()
    region(page, "Safety").get_by_role("link", name=re.compile("pii.*8 of 350")).click()

    expect(heading(page, "8 replies")).to_be_visible()
    expect(page.get_by_role("link", name=re.compile("^Can I"))).to_have_text(
        [f"Can I return jacket {place}?" for place in range(10, 18)]
    )


@pytest.mark.parametrize(
    ("check", "question", "blame"),
    [
        ("retrieval_recall", "Can I return jacket 3?", "Retrieval is to blame."),
        ("instruction_following", "Can I return jacket 1?", "Generation is to blame."),
    ],
)
def test_why_did_this_reply_fail_and_what_was_to_blame(page, check, question, blame):
    region(page, "Quality").get_by_role("link", name=check).click()
    page.get_by_role("link", name=question).click()

    expect(page.get_by_text(blame, exact=True)).to_be_visible()
    expect(region(page, "Quality")).to_contain_text(f"{check}: ")


def test_what_makes_the_slowest_slow_and_the_dearest_dear(page):
    page.get_by_role("link", name="Latency and cost").click()

    expect(region(page, "slowest").get_by_role("row", name="track_parcel 100% 0%")).to_be_visible()
    expect(
        region(page, "most expensive").get_by_role("row", name="More than 500 input tokens 100% 0%")
    ).to_be_visible()
    expect(region(page, "most expensive")).not_to_contain_text("track_parcel")


def test_is_the_new_version_better_than_the_old(page):
    page.get_by_role("link", name="Versions").click()

    expect(page.get_by_role("status")).to_contain_text("instruction_following failures went from")
    row = page.get_by_role("row", name="instruction_following")
    expect(row).to_contain_text("(70 of")
    expect(row).to_contain_text("better")


def test_a_bar_leads_to_its_replies_and_back(page):
    region(page, "Safety").get_by_role("link", name=re.compile(r": 1 failed")).first.click()
    expect(page.get_by_role("link", name=re.compile("^Can I"))).to_have_text(["Can I return jacket 600?"])

    page.go_back()
    expect(heading(page, "Overview")).to_be_visible()


def test_filters_and_the_page_number_are_kept_in_the_address(page):
    page.get_by_role("link", name="Replies", exact=True).click()
    expect(heading(page, "700 replies")).to_be_visible()
    choose(page, "Version", "v1")
    expect(heading(page, "350 replies")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of 14")).to_be_visible()

    page.reload()
    expect(settled(page).get_by_role("link", name="Can I return jacket 375?")).to_be_visible()

    page.get_by_label("Search", exact=True).fill("FASTMAIL")
    page.keyboard.press("Enter")
    expect(heading(page, "1 reply")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/replies\?version=v1&search=FASTMAIL$"))


def test_like_failures_are_grouped_and_a_group_can_be_exported(page):
    visit(page, "/replies?version=v2").get_by_text("Group similar failures").click()
    page.get_by_role("row", name=re.compile("^instruction_following.* 7$")).get_by_role("link").last.click()
    expect(heading(page, "7 replies")).to_be_visible()

    with settled(page).expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [row["id"] for row in csv.DictReader(file)] == [f"r{place}" for place in range(301, 0, -50)]


def test_a_family_that_mostly_waits_for_the_models_shows_a_lower_bound(page):
    expect(region(page, "Quality")).to_contain_text("at least 11.1% failed")
    expect(region(page, "Quality")).to_contain_text("78 failed, 0 passed, 622 undecided of 700")


def test_a_signal_leads_to_its_replies(page):
    region(page, "handoff").get_by_role("link", name="1 of 700").click()

    expect(heading(page, "1 reply")).to_be_visible()
    expect(page.get_by_role("link", name="Can I return jacket 71?")).to_be_visible()


def test_one_click_disagrees_with_a_finding_and_leaves_it_standing(page, fortnight):
    finding = visit(page, "/?reply=r10").locator(".st-key-finding-pii")
    finding.get_by_role("button", name="Disagree").click()

    expect(finding).to_contain_text("Labelled pass by anonymous.")
    expect(region(page, "Safety")).to_contain_text("✗ fail")
    assert labels_of(fortnight, "r10") == [("r10", "anonymous", "pii", "pass")]


def test_a_misspelt_filter_is_explained_and_not_ignored(page):
    expect(visit(page, "/replies?family=saftey").get_by_role("status")).to_contain_text('"safety"?')
