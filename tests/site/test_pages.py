"""The built site in a real browser, with every request beyond the loopback server refused."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from playwright.sync_api import sync_playwright

from tests.support import ROOT

SITE = ROOT / "_build" / "html"
CONTENTS = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
PAGES = [CONTENTS["root"], *(c["file"] for part in CONTENTS["parts"] for c in part["chapters"])]
PROSE = """() => {
  const article = document.querySelector("article.bd-article").cloneNode(true);
  article.querySelectorAll("pre, code, script, mjx-container").forEach((node) => node.remove());
  return article.textContent;
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def address():
    assert (SITE / "index.html").exists(), "run `make book` first"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, "Install Chromium (apt-get install chromium), or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-quic"])


@pytest.fixture(scope="module", params=PAGES)
def page(request, browser, address):
    page = browser.new_page(viewport={"width": 390, "height": 844})
    page.name, page.problems = request.param, []

    def refuse(route):
        page.problems.append(f"asked for {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(address), refuse)
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on("console", lambda m: m.type in ("error", "warning") and page.problems.append(m.text))
    page.goto(f"{address}{request.param}.html")
    page.evaluate("async () => { await window.MathJax?.startup?.promise }")
    page.evaluate("document.querySelectorAll('article details').forEach((d) => d.open = true)")
    yield page
    page.close()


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
    clipped = """() => [...document.querySelectorAll("article.bd-article *")].filter((node) => {
      if (node.getBoundingClientRect().right <= 390.5) return false;
      if (node.closest("mjx-assistive-mml")) return false;  // the copy for screen readers
      for (let box = node.parentElement; !box.matches("article"); box = box.parentElement)
        if (["auto", "scroll"].includes(getComputedStyle(box).overflowX)) return false;
      return true;
    }).map((node) => node.outerHTML.slice(0, 80))"""
    assert page.evaluate(clipped) == []


def test_no_link_is_broken(page, address):
    links = set(page.eval_on_selector_all("a[href]", "links => links.map((a) => a.href)"))
    internal = [urlsplit(link) for link in links if link.startswith(address)]
    assert len(internal) >= len(PAGES)
    for link in internal:
        target = SITE / unquote(link.path).lstrip("/")
        assert target.is_file(), link.path
        if link.fragment:
            assert f'id="{unquote(link.fragment)}"' in target.read_text(encoding="utf-8"), link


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
