"""Print the built site as one PDF, with a cover, contents, and the solutions at the back.

python -m book._tools.pdf
"""

import posixpath
import sys
from html import escape
from pathlib import Path
from urllib.parse import urlsplit

import pypdfium2
from bs4 import BeautifulSoup
from playwright.sync_api import Browser

from book._tools.browser import TYPESET, chromium
from book._tools.page import SITE, Page, element, page_names, parts

PDF = SITE.parent / "few-labels.pdf"
# A reader of paper cannot run the notebook, so its set-up and its plotting code are left out.
ONLY_ON_SCREEN = "script, template, .fl-links, .headerlink, details.above-input"
FILL_IN_PAGE_NUMBERS = """(numbers) => document.querySelectorAll(".fl-contents a").forEach(
  (link, i) => link.lastElementChild.textContent = numbers[i])"""


def localise(page: Page) -> None:
    """Make the page's anchors unique in the book, and aim its links within the one document."""
    for tag in page.article.select("[id]"):
        tag["id"] = f"{page.name}/{tag['id']}"
    for link in page.article.select("a[href]"):
        address = urlsplit(link["href"])
        if address.scheme:
            continue
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page.name), address.path))
        name = path.removesuffix(".html") if address.path else page.name
        link["href"] = f"#{name}/{address.fragment}"


def take_solutions(page: Page) -> str:
    """Replace each solution by a link, and return them all, each with a link back."""
    taken = []
    for number, fold in enumerate(page.solutions(), start=1):
        name = f"{page.chapter}.{number}"
        here, there = f"exercise-{name}", f"solution-{name}"
        fold.replace_with(element(f'<p id="{here}"><a href="#{there}">Solution {name}</a></p>'))
        fold.summary.decompose()
        taken.append(f'<h3 id="{there}"><a href="#{here}">Solution {name}</a></h3>')
        taken.append(fold.decode_contents())
    return f"<h2>{escape(page.title)}</h2>{''.join(taken)}" if taken else ""


def sheet(name: str, part: str, content: str) -> str:
    """Something that starts on a new page."""
    return f'<div class="fl-sheet" id="{name}/"><p class="fl-part">{part}</p>{content}</div>'


def contents_line(name: str, title: str) -> str:
    """Its page number is filled in after a first printing."""
    return f'<a href="#{name}/"><span>{escape(title)}</span><span></span></a>'


def whole_book(site: Path) -> str:
    """One HTML document, which takes its styles and MathJax from the site in the folder `site`."""
    pages = {name: Page.read(site, name) for name in page_names()}
    contents, sheets, solutions = [], [], []
    for part, names in parts().items():
        contents.append(f"<p>{escape(part)}</p>")
        for page in map(pages.get, names):
            for tag in page.article.select(ONLY_ON_SCREEN):
                tag.extract()
            for fold in page.article.select("details"):
                fold["open"] = ""
            localise(page)
            solutions.append(take_solutions(page))
            contents.append(contents_line(page.name, page.title))
            sheets.append(sheet(page.name, escape(part), page.article.decode_contents()))
    contents += ["<p></p>", contents_line("solutions", "Solutions")]
    back = f'<section class="mathjax_ignore"><h1>Solutions</h1>{"".join(solutions)}</section>'
    title = pages[page_names()[0]].title
    return f"""<!DOCTYPE html><html lang="en" data-theme="light"><head><meta charset="utf-8">
        <title>{title}</title>{assets(site)}</head><body><main class="bd-main">
        <div class="bd-content"><div class="bd-article-container"><article class="bd-article">
        <div class="fl-cover"><p class="fl-title">{title}</p>
        <p>What helps when labelled examples are scarce</p></div>
        <div class="fl-sheet fl-contents"><h1>Contents</h1>{"".join(contents)}</div>
        {"".join(sheets)}{sheet("solutions", "", back)}
        </article></div></div></main></body></html>"""


def assets(site: Path) -> str:
    """The site's style sheets and MathJax, by their full addresses."""
    head = BeautifulSoup((site / "search.html").read_text(encoding="utf-8"), "html.parser").head
    mathjax = [script for script in head.select("script") if "mathjax" in str(script).lower()]
    tags = "".join(map(str, [*head.select("link[rel=stylesheet]"), *mathjax]))
    tags += '<link rel="stylesheet" href="_static/pdf.css">'
    return tags.replace('"_static/', f'"{site.as_uri()}/_static/')


def first_pages(pdf: bytes) -> list[int]:
    """The page on which each top heading stands, from the bookmarks that Chromium made."""
    marks = pypdfium2.PdfDocument(pdf).get_toc()
    return [mark.get_dest().get_index() + 1 for mark in marks if mark.level == 0]


def write_pdf(browser: Browser, site: Path, path: Path) -> None:
    """Print twice, since only a first printing tells where each chapter starts."""
    source = path.with_suffix(".html")
    source.write_text(whole_book(site), encoding="utf-8")
    options = {"outline": True, "tagged": True, "print_background": True}
    with browser.new_page() as tab:
        tab.emulate_media(media="print")
        tab.goto(source.as_uri(), timeout=0)
        tab.evaluate(TYPESET)
        _, *after_contents = first_pages(tab.pdf(prefer_css_page_size=True, **options))
        tab.evaluate(FILL_IN_PAGE_NUMBERS, after_contents)
        tab.pdf(path=path, prefer_css_page_size=True, **options)
    source.unlink()


if __name__ == "__main__":
    if not (SITE / "index.html").exists():
        sys.exit("There is no site to print. Run `make book` first.")
    with chromium() as browser:
        write_pdf(browser, SITE, PDF)
    print(f"Open {PDF.relative_to(SITE.parents[1])}")
