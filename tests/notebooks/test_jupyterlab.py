"""Chapter 2 as a reader meets it: in a real JupyterLab, started as the manual says, in a browser.

The tests share one notebook, which has been through "Run all", and each leaves it usable.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from book._tools.browser import chromium
from tests.notebooks.running import read
from tests.support import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("lab")]  # they share one server

CHAPTER = "notebooks/02_finite_classes.ipynb"
PATIENCE_SECONDS = 300
OFFLINE = [
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
]
PANEL = "jupyterapp.shell.currentWidget"
COUNTING = """
import time
from helpers.progress import progress
for _ in progress(range(15), "counting"):
    time.sleep(0.1)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its address and token. It serves a copy of the book, and keeps its own settings."""
    clone, home = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("jupyter")
    for folder in ("notebooks", "book"):
        shutil.copytree(ROOT / folder, clone / folder)
    notebook = read("02")
    notebook.cells.append(nbformat.v4.new_code_cell(COUNTING))
    nbformat.write(notebook, clone / CHAPTER)
    settings = home / "config" / "lab" / "user-settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)  # draw every cell, and not only those in view
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}', "utf-8")

    manual = (ROOT / "book" / "how-to-run.md").read_text(encoding="utf-8")
    (arguments,) = re.findall(r"^\.venv/bin/jupyter lab(.*)$", manual, re.MULTILINE)
    command = [sys.executable, "-m", "jupyterlab", *arguments.split(), *OFFLINE, "--no-browser"]
    command += ["--ip=127.0.0.1", "--port=0", "--allow-root", "--expose-app-in-browser"]
    folders = {f"JUPYTER_{k.upper()}_DIR": str(home / k) for k in ("config", "data", "runtime")}
    with subprocess.Popen(command, cwd=clone, env=os.environ | folders) as process:
        try:
            while not list((home / "runtime").glob("jpserver-*-open.html")):
                assert process.poll() is None, "JupyterLab did not start"
                time.sleep(0.2)
            (info,) = (home / "runtime").glob("jpserver-*.json")
            yield json.loads(info.read_text(encoding="utf-8"))
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def lab(server):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1300, "height": 900})
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.route(lambda url: not url.startswith(server["url"]), lambda route: route.abort())
        page.goto(f"{server['url']}lab/tree/{CHAPTER}?token={server['token']}")
        wait_for_the_kernel(page)
        command(page, "notebook:run-all-cells")
        yield page


def wait_for_the_kernel(page):
    kernel = f"window.{PANEL.replace('.', '?.')}?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle'")


def command(page, name):
    """Do what a menu item does, and wait until it is done."""
    page.evaluate("async (name) => { await jupyterapp.commands.execute(name) }", name)


def cell_with(page, text):
    return page.locator(".jp-CodeCell").filter(has=page.locator(".jp-InputArea", has_text=text))


def retype_first_line(page, cell, line):
    cell.locator(".cm-line").first.click()
    page.keyboard.press("Home")
    page.keyboard.press("Shift+End")
    page.keyboard.insert_text(line)


def outputs(page):
    return page.locator(".jp-Notebook .jp-OutputArea-output").all_inner_texts()


def test_run_all_leaves_no_error_no_note_and_no_red_strip(lab):
    assert lab.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert "differs from the text" not in "".join(outputs(lab))
    assert lab.locator("img.fl-figure:visible").count() == 4


def test_what_teaches_is_open_and_the_rest_is_folded(lab):
    open_code = "\n".join(lab.locator(".jp-CodeCell .cm-content:visible").all_text_contents())
    for teaching in ("seeds = 1", "def labels_needed", "budget = None"):
        assert teaching in open_code
    for bookkeeping in ("import subprocess", "import numpy", "new_figure", "say(", "hint="):
        assert bookkeeping not in open_code


def test_a_theorem_stands_in_a_box(lab):
    box = lab.locator(".jp-MarkdownCell blockquote", has_text="Theorem 1 (Garg")
    assert box.evaluate("box => getComputedStyle(box).borderTopWidth") == "1px"
    assert box.locator("mjx-container").count() > 5
    assert "What does this say" not in box.inner_text()


def test_a_slider_moves_its_figure(lab):
    picture = lab.locator(".jupyter-widgets img.fl-figure")
    before = picture.get_attribute("src")
    lab.locator(".noUi-handle").nth(1).press("ArrowLeft")
    expect(picture).not_to_have_attribute("src", before, timeout=60_000)


def test_an_exercise_answers_in_words(lab):
    cell = cell_with(lab, "check_budget(budget)")
    for answer, reply in [
        ("299", "Not quite. Use natural logarithms"),
        ("'many'", "it needs numbers"),
        ("300.0", "Correct."),
    ]:
        retype_first_line(lab, cell, f"budget = {answer}")
        lab.keyboard.press("Control+Enter")
        expect(cell.locator(".jp-OutputArea")).to_contain_text(reply, timeout=60_000)
        assert "Traceback" not in cell.inner_text()


def test_a_cell_that_is_run_again_shows_the_same(lab):
    before = outputs(lab)
    cell_with(lab, "def measure").locator(".cm-line").first.click()
    command(lab, "notebook:run-cell-and-select-next")
    command(lab, "notebook:run-cell")
    assert outputs(lab) == before


def test_with_another_delta_the_prose_follows_and_a_failed_check_is_a_note(lab):
    retype_first_line(lab, cell_with(lab, "def labels_needed"), "epsilon, delta = 0.1, 0.01")
    command(lab, "notebook:run-all-cells")
    shown = "\n".join(outputs(lab))
    assert "To win 99% of" in shown
    assert "95%" not in shown
    assert "Found 173 without it, and 87 with it." in shown
    assert "They do not." in shown  # the last result, so the notebook went on
    assert "Traceback" not in shown


def test_a_saved_notebook_reopens_with_its_figures(lab):
    command(lab, "docmanager:save")
    lab.evaluate(f"async () => {{ await {PANEL}.sessionContext.shutdown() }}")
    lab.reload()
    wait_for_the_kernel(lab)
    expect(lab.locator(".fl-saved img")).to_be_visible(timeout=60_000)
    assert lab.locator("img.fl-figure:visible").count() == 4
    assert lab.locator(":text('Error displaying widget'):visible").count() == 0


@pytest.mark.parametrize(
    ("link", "path"),
    [("chapter 1", "notebooks/01_pretext_tasks.ipynb"), ("Garg", "book/bibliography.md")],
)
def test_a_link_opens_its_page(lab, link, path):
    lab.locator(".jp-Notebook:visible").get_by_role("link", name=link, exact=True).first.click()
    lab.wait_for_function(f"{PANEL}?.context?.path === '{path}' && {PANEL}.context.isReady")
    command(lab, "application:close")
