"""A page on paper, and the whole book as one PDF."""

import re

import numpy as np
import pypdfium2
import pytest
from bs4 import BeautifulSoup

from book._tools import pdf
from book._tools.page import SITE, Page, page_names
from tests.site.visiting import visit


def squeezed(text):
    """Without the white space, which paper sets differently."""
    return re.sub(r"\W", "", text)


def text_of(sheets):
    return squeezed("".join(sheet.get_textpage().get_text_bounded() for sheet in sheets))


def test_a_dark_page_prints_light_and_whole_and_is_then_as_it_was(browser, address):
    with visit(browser, address, "notebooks/09_mrpc.html", 1400, color_scheme="dark") as page:
        folds, states = page.locator("article details"), "folds => folds.map(fold => fold.open)"
        before = folds.evaluate_all(states)
        assert not all(before)
        sheets = pypdfium2.PdfDocument(page.pdf(format="A4", print_background=True))
        assert page.locator("html").get_attribute("data-theme") == "dark"
        assert folds.evaluate_all(states) == before
        code = "\n".join(page.locator("article pre").all_text_contents()).splitlines()
        last_column = page.locator("article .fl-table td:last-child").all_text_contents()
        assert page.locator("article details pre").count() > 3
    printed = text_of(sheets)
    assert [text for text in code + last_column if squeezed(text) not in printed] == []
    for sheet in sheets:
        assert np.mean(sheet.render(scale=0.2).to_numpy()) > 215


@pytest.fixture(scope="module")
def markup():
    return pdf.whole_book(SITE)


def test_the_book_has_every_page_and_its_solutions_are_at_the_back(markup):
    book = BeautifulSoup(markup, "html.parser")
    pages = [Page.read(SITE, name) for name in page_names()]
    assert [h.text for h in book.select("h1")] == [
        "Contents",
        *(p.title for p in pages),
        "Solutions",
    ]
    solutions = [fold for page in pages for fold in page.solutions()]
    assert len(solutions) >= 2 * sum(page.chapter is not None for page in pages)
    back = squeezed(book.find(id="solutions/").extract().text)
    front = squeezed(book.text)
    for fold in solutions:
        answer = squeezed(fold.text).removeprefix("Solution")
        assert (answer in back, answer in front) == (True, False)


def test_every_link_within_the_book_has_one_target(markup):
    book = BeautifulSoup(markup, "html.parser")
    anchors = [tag["id"] for tag in book.select("[id]")]
    assert len(anchors) == len(set(anchors))
    links = {a["href"] for a in book.select("a[href]") if not a["href"].startswith("http")}
    assert len(links) > len(page_names())
    assert {link.removeprefix("#") for link in links} - set(anchors) == set()


@pytest.mark.slow
def test_the_contents_give_the_pages_on_which_the_chapters_start(browser, tmp_path):
    pdf.write_pdf(browser, SITE, path := tmp_path / "book.pdf")
    sheets = pypdfium2.PdfDocument(path)
    contents = text_of([sheets[1], sheets[2]])
    titles = [*(Page.read(SITE, name).title for name in page_names()), "Solutions"]
    _, *numbers = pdf.first_pages(path.read_bytes())
    for title, number in zip(titles, numbers, strict=True):
        assert f"{squeezed(title)}{number}" in contents
        assert squeezed(title) in text_of([sheets[number - 1]])[:100]
    printed = "".join(sheet.get_textpage().get_text_bounded() for sheet in sheets)
    assert printed.count("\\(") == 0  # which is how a formula starts that was not typeset
