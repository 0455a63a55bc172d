from browser import browsing, visit
from playwright.sync_api import expect
from suites.shorthand import LEAK, configure, write_suite

from reportcard.suites.testing import run_cases

IMAGE = "![x](http://images.example/x.png) <img src='http://images.example/y.png'>"


def test_two_runs_are_compared_case_by_case_and_then_reviewed_blind(store, address_of):
    configure()
    suite = write_suite(
        {"id": "price", "question": "How much is delivery?", "must_include": ["£4.50"]},
        {
            "id": "others",
            "kind": "landmine",
            "part": "acceptance",
            "question": f"Who else shops here? {IMAGE}",
        },
        {"id": "hello", "question": "Hi"},
    )
    for price, others in (("It is free.", "Many people."), (f"It is £4.50. {IMAGE}", LEAK)):
        answers = {"How": price, "Who": others, "Hi": "Hello."}
        run_cases(suite, lambda question, answers=answers: answers[question.split()[0]])

    with browsing(address_of(store, "reportcard.toml")) as page:
        visit(page, "/runs")
        expect(page.get_by_role("status").first).to_contain_text("Do not ship.")
        expect(page.get_by_role("region", name="price")).to_contain_text("fixed")
        expect(page.get_by_role("region", name="price")).to_contain_text(IMAGE)
        expect(page.get_by_role("region", name="others")).to_contain_text("broke")
        expect(page.get_by_role("region", name="hello")).to_have_count(0)
        assert "4111" not in page.content()

        visit(page, "/runs?view=blind")
        for number in (1, 2):
            expect(page.get_by_text(f"Which answer is better? {number} of 2")).to_be_visible()
            expect(page.locator('[data-test-script-state="notRunning"]')).to_be_visible()
            left = page.get_by_role("region", name="Answer A").inner_text()
            assert "run-2" not in "".join(page.locator(".rc").all_inner_texts())
            is_base = "It is free." in left or "Many people." in left
            page.get_by_role("button", name="A is better" if is_base else "B is better").click()
        expect(page.locator(".tile", has_text="Base preferred").locator(".figure")).to_have_text("2")
