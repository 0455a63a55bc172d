from browser import browsing, choose, settled, visit
from load_runs import queueing, store_run
from playwright.sync_api import expect


def test_the_load_page_marks_the_knee_and_compares_two_runs(store, address_of):
    hostile = "![x](http://127.0.0.1:9/x.png)"
    with browsing(address_of(store)) as page:
        visit(page, "/load")
        expect(page.get_by_text("reportcard load http")).to_be_visible()

        old = store_run(store, *((rate, queueing(rate, 10, 4)) for rate in (10, 20)), label=hostile)
        store_run(store, *((rate, queueing(rate, 30, 4)) for rate in (10, 20, 40)), label="cached")
        visit(page, "/load")
        expect(page.get_by_text("Holds 20 requests a second within budget.")).to_be_visible()
        expect(page.get_by_text("knee: 40")).to_have_count(2)
        expect(page.get_by_role("heading", name="Unknown")).to_be_visible()

        choose(page, "Compare with", f"{hostile}, {old.started_at:%Y-%m-%d %H:%M}")
        expect(page.get_by_role("row", name="Breaks at")).to_have_text("Breaks at4020")
        settled(page)
