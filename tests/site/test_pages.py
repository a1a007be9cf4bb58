"""Every page of the built site, in a real browser at the width of a phone."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest

from book._tools.page import SITE, page_names
from tests.site.visiting import OPEN_FOLDS, PAPER_WIDTH, serious_faults, visit

PAGES = page_names()
PROSE = """() => {
  const article = document.querySelector("article.bd-article").cloneNode(true);
  article.querySelectorAll("pre, code, script, mjx-container").forEach((node) => node.remove());
  return article.textContent;
}"""
# Whatever reaches past the right edge, unless a box around it can be scrolled on a screen.
CUT_OFF = """(canScroll) => [...document.querySelectorAll("article *")].filter((node) => {
  if (node.closest("mjx-assistive-mml")) return false;  // the copy for screen readers
  const clips = getComputedStyle(node).overflowX !== "visible" && !node.closest("mjx-container");
  if (!canScroll && clips && node.scrollWidth > node.clientWidth + 1) return true;
  if (node.getBoundingClientRect().right <= innerWidth + 0.5) return false;
  for (let box = node.parentElement; canScroll && !box.matches("article"); box = box.parentElement)
    if (["auto", "scroll"].includes(getComputedStyle(box).overflowX)) return false;
  return true;
}).map((node) => node.outerHTML.slice(0, 120))"""
SCROLL_TABLES = """async () => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  return [...document.querySelectorAll("article table")].map((table) => {
    const [box, label] = [table.parentElement, table.tBodies[0].rows[0].cells[0]];
    const start = label.getBoundingClientRect().left;
    box.scrollLeft = box.scrollWidth;
    return {
      heading: table.rows[0].textContent,
      scrolled: box.scrollLeft,
      hint: box.nextElementSibling.checkVisibility(),
      focusable: box.tabIndex === 0,
      label_moved: Math.abs(label.getBoundingClientRect().left - start),
      label_share: label.offsetWidth / box.clientWidth,
    };
  });
}"""


@pytest.fixture(scope="module", params=PAGES)
def page(request, browser, address):
    with visit(browser, address, f"{request.param}.html") as page:
        page.name = request.param
        page.evaluate(OPEN_FOLDS)
        yield page


@cache
def markup(path):
    return path.read_text(encoding="utf-8")


def test_it_loads_cleanly_and_is_light(page):
    assert page.problems == []
    assert (SITE / f"{page.name}.html").stat().st_size < 3e6
    assert page.locator(".output.stderr, .output.traceback").count() == 0


def test_its_mathematics_is_typeset(page):
    assert page.locator(".math:not(:has(mjx-container))").count() == 0
    # An unknown macro makes no error element: it is only printed in red.
    assert page.locator("mjx-merror, mjx-container [style*='red']").count() == 0
    prose = page.evaluate(PROSE)
    assert [mark for mark in ("$", "\\", "**", "](") if mark in prose] == []


def test_nothing_overflows_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(CUT_OFF, True) == []


def test_a_wide_table_says_so_and_keeps_its_row_labels(page):
    for table in page.evaluate(SCROLL_TABLES):
        assert table["hint"] == table["focusable"] == (table["scrolled"] > 1), table
        assert table["label_moved"] < 2, table
        assert table["scrolled"] <= 1 or table["label_share"] < 0.6, table


def test_every_statement_and_equation_has_an_anchor_and_no_two_share_one(page):
    titles = page.locator(".admonition:not([id]) > .admonition-title").all_text_contents()
    statement = r"(Theorem|Definition|Lemma)s? ([\d.]+( and \d+)?)?( ?\(|:)"
    assert [title for title in titles if re.match(statement, title.strip())] == []
    assert page.locator(":not([id]) > div.math").count() == 0
    anchors = page.eval_on_selector_all("[id]", "all => all.map((node) => node.id)")
    assert len(anchors) == len(set(anchors))


def test_no_link_is_broken(page, address):
    links = set(page.eval_on_selector_all("a[href]", "links => links.map((a) => a.href)"))
    internal = [urlsplit(link) for link in links if link.startswith(address)]
    assert len(internal) >= len(PAGES)
    for link in internal:
        target = SITE / unquote(link.path).lstrip("/")
        assert target.is_file(), link.path
        if link.fragment:
            assert f'id="{unquote(link.fragment)}"' in markup(target), link


def test_chapters_have_described_figures_and_sliders_that_move_them(page):
    is_chapter = page.name.startswith("notebooks/")
    figures = page.eval_on_selector_all(
        "img.fl-figure", "all => all.map((i) => [i.alt, i.naturalWidth])"
    )
    assert (len(figures) >= 3) == (page.locator(".fl-explore").count() > 0) == is_chapter
    assert all(len(alt) > 20 and width > 0 for alt, width in figures)
    for figure in page.locator(".fl-explore").all():
        for slider in figure.locator("input").all():
            frames = set()
            slider.press("Home")
            for _ in range(positions := int(slider.get_attribute("max")) + 1):
                frames.add(figure.locator("img").get_attribute("src"))
                slider.press("ArrowRight")
            assert len(frames) == positions
            assert all(frame.startswith("data:image/webp") for frame in frames)
    assert page.problems == []


def test_axe_finds_no_serious_fault(page):
    # Contrast takes most of axe's time. test_contrast.py has it, for both modes.
    assert serious_faults(page, {"rules": {"color-contrast": {"enabled": False}}}) == []


def test_nothing_is_cut_on_paper(page):
    phone = page.viewport_size
    page.emulate_media(media="print")
    page.set_viewport_size({"width": PAPER_WIDTH, "height": 1000})
    cut_off = page.evaluate(CUT_OFF, False)
    page.emulate_media(media="screen")
    page.set_viewport_size(phone)
    assert cut_off == []
