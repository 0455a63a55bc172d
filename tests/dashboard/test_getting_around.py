import csv
import re

import pytest
from browser import settled, visit
from helpers import store_replies
from playwright.sync_api import expect

from reportcard.config import Settings
from reportcard.model import Evidence, Finding
from reportcard.pipeline.scoring import score_pending
from reportcard.store.grades import grade_row, load_grades, save_grades

ADDRESS = "kim.lee@fastmail.com"
ANSWER = """## Returns

1. Pack the jacket
2. Take a **voucher** from [the shop](http://shop.example/v) ![map](http://shop.example/m.png)

| Item | Days |
|---|---|
| Jacket | 30 |

```sh
track --order 7
```"""


@pytest.fixture
def page(shared_page, store, address_of):
    address_of(store)
    return shared_page


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def test_a_card_draws_markdown_and_shows_a_tools_error_and_an_empty_retrieval(page, store):
    call = {"name": "track", "result": "Half of the parcels", "error": "The depot timed out"}
    fields = {"answer": ANSWER, "must_not_include": ["voucher"], "tool_calls": [call], "contexts": []}
    store_replies(store, [{"question": "How do I return it?"} | fields])
    score_pending(store, Settings(), rules_only=True)

    answer = visit(page, "/?reply=r0").locator(".answer .markdown")

    expect(answer.locator("h3, li > p > b mark.bad, td, pre")).to_have_text(
        ["Returns", "voucher", "Jacket", "30", "track --order 7"]
    )
    expect(answer).to_contain_text("the shop (http://shop.example/v)")
    expect(answer.locator("a, img")).to_have_count(0)
    expect(page.locator(".turn.tool")).to_contain_text(re.compile("Half of the parcels.*The depot timed out"))
    expect(page.get_by_text("Retrieval and generation are both to blame.")).to_be_visible()


def test_a_long_source_is_scrolled_to_its_marked_passage(page, store):
    passage = "A jacket can be returned within 30 days."
    source = "Our shops are bright and friendly.\n" * 80 + passage
    store_replies(store, [{"question": "Returns?", "answer": passage, "contexts": [source]}])
    with store.transaction() as db:
        grade = load_grades(db, ["r0"])[0].decode()
        place = {"source": "1", "source_start": source.index(passage), "source_end": len(source)}
        grade.local["groundedness"] = Finding(
            "pass", "Supported.", [Evidence(0, 40, supported=True, **place)]
        )
        save_grades(db, [grade_row(grade, [])])

    expect(visit(page, "/?reply=r0").locator(".source mark")).to_be_in_viewport()


def test_an_export_straight_after_typing_holds_the_new_list(page, store):
    store_replies(store, [{"question": "Can I return a jacket?"}] * 20 + [{"question": "A jacket?"}] * 62)

    visit(page, "/replies").get_by_label("Search", exact=True).fill("jacket return")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()

    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert len(list(csv.DictReader(file))) == 20


def test_a_card_leads_back_to_its_list_and_the_next_one_is_masked_again(page, store):
    asked = ({"question": f"Mail {word}", "answer": f"To {ADDRESS}."} for word in ("one", "two"))
    store_replies(store, [*asked, {"question": "Other"}])

    visit(page, "/replies?search=mail").get_by_role("link", name="Mail one").click()
    expect(heading(page, "Reply r0")).to_be_visible()
    settled(page).get_by_text("Show personal data").click()
    expect(page.locator(".answer")).to_contain_text(ADDRESS)
    page.get_by_role("link", name="Back to the list").click()
    expect(heading(page, "2 replies")).to_be_visible()
    page.get_by_role("link", name="Mail two").click()
    expect(page.locator(".answer")).to_contain_text("•")
    page.get_by_role("link", name="Replies", exact=True).click()
    expect(heading(page, "3 replies")).to_be_visible()


def test_an_open_page_says_how_fresh_it_is_and_refreshes_around_what_is_being_typed(page, store):
    expect(visit(page, "/replies").locator(".empty")).to_contain_text('two columns, "question" and "answer"')
    expect(page.get_by_text(re.compile(r"Updated [\d :-]+ UTC"))).to_be_visible()
    page.get_by_label("Search", exact=True).fill("half a wo")

    store_replies(store, [{"question": "Anyone there?"}])

    expect(heading(page, "1 reply")).to_be_visible()
    expect(settled(page).get_by_label("Search", exact=True)).to_have_value("half a wo")
