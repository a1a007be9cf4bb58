"""Prose, tables and source code that come from running code, and so cannot fall out of date."""

import html
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from IPython import get_ipython
from IPython.display import HTML, Markdown, display

from helpers.progress import in_live_notebook
from helpers.show.boxes import with_frames
from helpers.show.links import with_absolute_links
from helpers.theory.verifier import COLUMNS, Finding

Name = TypeVar("Name")

# A row's label stays in view, and covers what scrolls beneath it with the colour of the page: the
# site's, JupyterLab's, Colab's or the browser's.
GROUND = "var(--fl-row,var(--jp-layout-color0,var(--colab-primary-surface-color,Canvas)))"
ROW_LABEL = f"position:sticky;left:0;background:{GROUND};"


def say(text: str) -> None:
    """Display Markdown. Pass an f-string, and the figures in the prose are the measured ones."""
    markdown = inspect.cleandoc(text)
    if in_live_notebook():
        markdown = with_frames(markdown)
    if shell := get_ipython():  # a notebook that stands alone has the book's address in SOURCE
        markdown = with_absolute_links(markdown, str(shell.user_ns.get("SOURCE", "")))
    display(Markdown(markdown))


def show_source(*definitions: Callable[..., object]) -> None:
    """Print functions or classes from the package: the very code that the chapter runs."""
    for definition in definitions:
        source = textwrap.dedent(inspect.getsource(definition))
        path = definition.__module__.replace(".", "/")
        display(Markdown(f"```python\n# {path}.py: {definition.__qualname__}\n{source}```"))


def escape(value: object) -> str:
    """As HTML text. A dollar or a backslash in an element of its own cannot start mathematics."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(str(value)))


def table_html(header: Sequence[object], rows: Iterable[Sequence[object]], caption: str) -> str:
    """A table that scrolls sideways beside its first column. Cells are text, never markup."""

    def cell(tag: str, value: object, style: str = "", scope: str = "") -> str:
        if len(str(value)) > 24:  # sentences wrap, and figures do not
            style += "white-space:normal;min-width:8em"
        given = {"scope": scope, "style": style}
        attributes = "".join(f' {name}="{text}"' for name, text in given.items() if text)
        return f"<{tag}{attributes}>{escape(value)}</{tag}>"

    def line(tag: str, values: Sequence[object], scope: str) -> str:
        label, *rest = values
        cells = [cell("th", label, ROW_LABEL, scope), *(cell(tag, value) for value in rest)]
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(line("td", row, scope="row") for row in rows)
    table = f"<table><thead>{line('th', header, scope='col')}</thead><tbody>{body}</tbody></table>"
    return (
        f'<p class="fl-caption"><em>{escape(caption)}</em></p>'
        f'<div class="fl-table" style="overflow-x:auto" tabindex="0">{table}</div>'
    )


def show_table(header: Sequence[object], rows: Iterable[Sequence[object]], caption: str) -> None:
    """Display a table under its caption. Cells are text, never markup."""
    display(HTML(table_html(header, rows, caption)))


def show_findings(findings: Mapping[Name, Finding], caption: str, first: str = "claim") -> None:
    """A row for each promise that `verify` has tested."""
    show_table([first, *COLUMNS], [(name, *f.cells()) for name, f in findings.items()], caption)
