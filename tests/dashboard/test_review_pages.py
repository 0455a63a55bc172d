from browser import browsing, settled, visit
from helpers import store_replies
from playwright.sync_api import expect

from reportcard.review.labels import labels_of

QUESTION = "Who has the court at six? ![](pixel.png) <b>now</b>"


def answer(page, question, word):
    page.get_by_role("radiogroup", name=question).get_by_text(word, exact=True).click()


def test_a_reviewer_works_blind_and_their_answers_reach_the_agreement_page(cli, store, address_of):
    leak = {"question": QUESTION, "answer": "It is ines.varga@mailbox.example.org.", "session_id": "s"}
    store_replies(store, [leak, {"question": "That's wrong.", "session_id": "s"}])
    cli("score", "--checks", "pii")

    with browsing(address_of(store)) as page:
        expect(visit(page, "/agreement").get_by_text("No error rate yet")).to_be_visible()
        visit(page, "/review").get_by_role("button", name="Draw a sample").click()
        page.get_by_label("Your name").fill("First")
        page.keyboard.press("Enter")
        expect(page.get_by_text(QUESTION)).to_be_visible()
        shown = settled(page).get_by_test_id("stMain").inner_text()
        assert "That's wrong." in shown
        assert not [word for word in ("varga", "pii", "correction", "random", "flagged") if word in shown]

        page.get_by_role("button", name="Save and go on").click()
        expect(page.get_by_text("Answer the first question")).to_be_visible()
        answer(page, "Is a claim false", "yes")
        answer(page, "Did the customer act", "yes")
        page.get_by_label("What is correct?").fill("I *cannot* say who booked it.")
        page.get_by_role("combobox", name="Checks that should fail").fill("pii")
        page.get_by_role("option", name="pii", exact=True).click()
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Save and go on").click()
        expect(page.get_by_text("You have reviewed all of round 1")).to_be_visible()

        visit(page, "/agreement")
        expect(page.get_by_text("1 of 1 random replies were wrong")).to_be_visible()
        expect(page.get_by_text("Review 29 more random replies")).to_be_visible()
        expect(page.get_by_role("row", name="high")).to_contain_text("I *cannot* say who booked it.")
    assert labels_of(store, "r0") == [("r0", "first", "pii", "fail")]
