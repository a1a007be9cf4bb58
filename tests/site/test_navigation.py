"""The site's controls, worked as a reader works them."""

import re

import pytest
from playwright.sync_api import expect

from tests.site.visiting import visit

CHAPTER = "notebooks/06_covering_numbers.html"


def tap(page, control):
    control.tap()


def reach_and_enter(page, control):
    """Use the keyboard alone: Tab until the control has the focus, and then Enter."""
    handle = control.element_handle()
    for _ in range(250):
        if handle.evaluate("(node) => node === document.activeElement"):
            page.keyboard.press("Enter")
            return
        page.keyboard.press("Tab")
    pytest.fail("Tab never reaches the control.")


each_way = pytest.mark.parametrize("use", [tap, reach_and_enter])


@pytest.fixture(params=[390, 900, 1400])
def width(request):
    return request.param


@pytest.fixture
def page(browser, address, width):
    with visit(browser, address, "book/notation.html", width, has_touch=True) as page:
        yield page
        assert page.problems == []


@each_way
def test_the_menu_leads_to_another_page(page, width, use):
    menu = page.get_by_role("button", name="Chapters")
    chapters = page.get_by_role("navigation", name="Main")
    if width == 1400:  # here the menu starts open, and the button puts it away
        use(page, menu)
    expect(chapters).to_be_hidden()
    use(page, menu)
    expect(chapters).to_be_in_viewport()
    use(page, chapters.get_by_role("link", name="How to run"))
    expect(page.locator("article h1")).to_contain_text("How to run")


@each_way
def test_the_contents_lead_to_a_section_and_leave_it_uncovered(page, width, use):
    link = page.locator("#pst-page-toc-nav").get_by_role("link", name="Experiments")
    if width < 1400:
        expect(link).to_be_hidden()
        use(page, page.get_by_role("button", name="On this page"))
    use(page, link)
    expect(page.locator("#experiments h2")).to_be_in_viewport()
    expect(page.locator("dialog[open]")).to_have_count(0)


@each_way
def test_the_one_search_button_leads_to_results(page, use):
    button = page.get_by_role("button", name="Search")
    expect(button).to_have_count(1)
    use(page, button)
    page.keyboard.type("union bound\n")
    expect(page.locator("#fl-results li").first).to_contain_text("union bound", ignore_case=True)


def test_escape_or_a_tap_outside_shuts_a_drawer(browser, address):
    with visit(browser, address, "book/notation.html", has_touch=True) as page:
        for name, outside in [("Chapters", 385), ("On this page", 5)]:
            button, drawer = (page.get_by_role(role, name=name) for role in ("button", "dialog"))
            button.press("Enter")
            expect(drawer).to_be_visible()
            page.keyboard.press("Escape")
            expect(button).to_be_focused()
            button.tap()
            expect(drawer).to_be_in_viewport(ratio=0.99)
            page.touchscreen.tap(outside, 400)
            expect(drawer).to_be_hidden()


def test_a_mention_shows_its_theorem_to_mouse_keyboard_and_finger(browser, address):
    with visit(browser, address, CHAPTER, has_touch=True) as page:
        mention = page.get_by_role("link", name="Theorem 1", exact=True).first
        card = page.get_by_role("tooltip")
        page.keyboard.press("Tab")  # so that the focus counts as the keyboard's
        mention.scroll_into_view_if_needed()
        for point in (mention.focus, mention.hover, mention.tap):
            point()
            expect(card).to_contain_text("Theorem 1 (Garg, 2020)")
            expect(card.locator(".math:not(:has(mjx-container))")).to_have_count(0)
            expect(card).to_be_in_viewport(ratio=0.99)
            page.keyboard.press("Escape")
            expect(card).to_be_hidden()
        mention.tap()
        mention.tap()
        expect(page).to_have_url(re.compile("02_finite_classes.html#theorem-1"))
        expect(page.locator("#theorem-1 .admonition-title")).to_be_in_viewport()
        assert page.problems == []


def test_a_term_and_a_symbol_show_their_meanings_and_lead_to_them(browser, address):
    with visit(browser, address, CHAPTER, width=1400) as page:
        page.locator("a.fl-term", has_text="VC dimension").hover()
        expect(page.get_by_role("tooltip")).to_contain_text("shatter")
        symbol = page.locator("a.fl-symbol[aria-label='L']").first
        symbol.hover()
        expect(page.get_by_role("tooltip")).to_contain_text("Lipschitz constant")
        symbol.click()
        expect(page.locator("tr:target")).to_contain_text("Lipschitz constant")
        expect(page.locator("tr:target")).to_be_in_viewport()


def test_a_row_that_is_labelled_by_two_columns_keeps_both(browser, address):
    with visit(browser, address, "notebooks/09_mrpc.html") as page:
        box = page.locator(".fl-wide", has=page.get_by_role("columnheader", name="whose")).first
        second = box.get_by_role("columnheader", name="whose")
        before = second.bounding_box()["x"]
        box.press("ArrowRight")
        page.wait_for_function("document.activeElement.scrollLeft > 20")
        assert second.bounding_box()["x"] == pytest.approx(before, abs=1)
