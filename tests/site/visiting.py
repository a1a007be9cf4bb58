"""Open a page of the built site, with every request beyond the loopback server refused."""

from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe

from book._tools.browser import TYPESET

PAPER_WIDTH = 680  # pixels between the margins of A4, which is narrower than US Letter
OPEN_FOLDS = "document.querySelectorAll('article details').forEach((d) => d.open = true)"


@contextmanager
def visit(browser, address, path, width=390, **options):
    """The page, once it is typeset. `page.problems` collects errors and refused requests."""
    viewport = {"width": width, "height": 844}
    with browser.new_context(viewport=viewport, reduced_motion="reduce", **options) as context:
        page = context.new_page()
        page.problems = problems = []

        def refuse(route):
            problems.append(f"asked for {route.request.url}")
            route.abort()

        page.route(lambda url: not url.startswith(address), refuse)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda m: m.type in ("error", "warning") and problems.append(m.text))
        page.goto(address + path)
        page.evaluate(TYPESET)
        yield page


def serious_faults(page, options=None):
    """What axe rates serious or critical."""
    options = {"resultTypes": ["violations"], "preload": False, **(options or {})}
    found = Axe().run(page, options=options).response
    return [
        f"{fault['id']}: {node['html'][:120]} {node['failureSummary']}"
        for fault in found["violations"]
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]
