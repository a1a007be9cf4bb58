"""The machine's own Chromium, which prints the PDF and runs the site's tests."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

TYPESET = "async () => { await MathJax.startup.promise; await document.fonts.ready }"


@contextmanager
def chromium() -> Iterator[Browser]:
    """The one that `CHROMIUM` names, or else the first of the usual names."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        raise SystemExit("Install Chromium (apt-get install chromium), or set CHROMIUM to it.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-quic"])
