"""The Sphinx extension that puts papermill's outputs on the pages, and then links and indexes them.

Jupyter Book's own execution is off. Its cache looks at a notebook's code alone, so it would go on
showing old outputs after the package or the record had changed.
"""

import shutil
from pathlib import Path
from typing import Any

import nbformat

from book._tools import downloads, mentions, search
from book._tools.execute import execute_chosen, executed
from book._tools.page import Page, page_names
from book._tools.tidy import TITLE

NOT_EXECUTED = """<div class="admonition warning"><p class="admonition-title">Not executed</p>
<p>This build left the chapter out, so it has no figures or results. Run <code>make book</code>.</p>
</div>"""


def add_outputs(app: Any, docname: str, source: list[str]) -> None:
    """Copy outputs by cell id, so the prose is today's and papermill's own cell stays out."""
    if not docname.startswith("notebooks/"):
        return
    path = Path(app.env.doc2path(docname))
    notebook, run = nbformat.reads(source[0], 4), executed(path)
    outputs = {cell.id: cell.get("outputs", []) for cell in (run.cells if run else [])}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = outputs.get(cell.id, [])
            if cell.source.startswith(TITLE):  # it is for Colab; the site labels its own folds
                cell.source = cell.source.partition("\n")[2]
    title, _, rest = notebook.cells[0].source.partition("\n")
    notice = "" if run else NOT_EXECUTED
    notebook.cells[0].source = "\n\n".join([title, downloads.links(path.name), notice, rest])
    source[0] = nbformat.writes(notebook)


def drop_thebe(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """The book does not use Thebe, whose set-up script is added twice and then raises an error."""
    scripts = context.get("script_files", [])
    scripts[:] = [s for s in scripts if "thebe" not in f"{s.filename}{s.attributes}".lower()]


def add_downloads(app: Any, failure: Exception | None) -> None:
    """Put the notebooks and the wheel where the pages' links point."""
    if failure is None and app.builder.format == "html":
        downloads.write_notebooks(Path(app.outdir))
        shutil.copy(downloads.wheel(), app.outdir)


def link_and_index(app: Any, failure: Exception | None) -> None:
    """Add the anchors, the links to them and the search index to the finished pages."""
    if failure is None and app.builder.name == "html":
        site = Path(app.outdir)
        pages = [Page.read(site, name) for name in page_names()]
        for page in pages:  # myst-nb calls every fold "Toggle hidden content" to a screen reader
            for summary in page.article.select("summary[aria-label]"):
                del summary["aria-label"]
        mentions.link_all(pages)
        search.write_index(pages, site)
        for page in pages:
            page.write(site)


def setup(app: Any) -> dict[str, bool]:
    """Called by Sphinx."""
    app.connect("builder-inited", lambda app: execute_chosen(quiet=True))
    # Sphinx cannot see that outputs changed, nor that a page shows part of another, so it makes
    # every page again at every build.
    app.connect("env-get-outdated", lambda *_: page_names())
    app.connect("source-read", add_outputs)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("build-finished", add_downloads)
    app.connect("build-finished", link_and_index)
    app.set_html_assets_policy("always")  # any page may have to typeset a preview
    return {"parallel_read_safe": True}
