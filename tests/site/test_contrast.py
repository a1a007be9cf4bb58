"""All of axe's rules, contrast among them, in light and in dark mode."""

import pytest
from playwright.sync_api import expect

from book._tools.page import page_names
from tests.site.visiting import OPEN_FOLDS, serious_faults, visit

# Between them, these have every kind of content: boxes, code, tables, controls and verdicts.
SAMPLE = ["notebooks/04_nothing_fits", "notebooks/18_scoreboard", "book/reference/api"]
OTHERS = [pytest.param(name, marks=pytest.mark.slow) for name in page_names() if name not in SAMPLE]
each_mode = pytest.mark.parametrize("mode", ["light", "dark"])


@each_mode
@pytest.mark.parametrize("name", [*SAMPLE, *OTHERS])
def test_a_page(browser, address, name, mode):
    with visit(browser, address, f"{name}.html", width=1400, color_scheme=mode) as page:
        expect(page.locator("html")).to_have_attribute("data-theme", mode)
        page.evaluate(OPEN_FOLDS)
        assert serious_faults(page) == []


@each_mode
def test_search_results_a_drawer_and_a_preview(browser, address, mode):
    with visit(browser, address, "search.html?q=save", color_scheme=mode) as page:
        page.wait_for_selector("#fl-results mark")
        assert serious_faults(page) == []
        page.get_by_role("button", name="Chapters").click()
        assert serious_faults(page) == []
        page.goto(f"{address}book/welcome.html")
        page.locator("a.fl-statement").first.hover()
        page.wait_for_selector("#fl-preview mjx-container")
        assert serious_faults(page) == []


def test_a_reader_who_asks_for_less_motion_gets_folds_that_do_not_fade_in(browser, address):
    with visit(browser, address, "notebooks/14_smart.html") as page:
        page.evaluate(OPEN_FOLDS)
        folded = page.locator("article details > summary ~ *")
        names = folded.evaluate_all("all => all.map((e) => getComputedStyle(e).animationName)")
        assert set(names) == {"none"}
