"""The search index: a record for each section and each theorem. `_static/search.js` ranks them.

Sphinx's own index knows only whole pages, drops numbers, and quotes the raw page in its results.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from bs4 import NavigableString, Tag

from book._tools.page import Page, heading_text

UNREAD = "section, h1, h2, h3, h4, script, style, template, summary, label, .headerlink, .fl-links"
BLOCKS = {"p", "div", "li", "td", "th", "br"}
# A term is set in bold where it is defined. A bold sentence is only stressed.
TERM = re.compile(r"\S+(\s+\S+){0,3}(?<![.?!:])")


def write_index(pages: list[Page], site: Path) -> None:
    """As a script, since a page that is opened from a disk may not fetch a file of data."""
    index = json.dumps([record for page in pages for record in records(page)], ensure_ascii=False)
    (site / "_static" / "sections.js").write_text(f"const SECTIONS = {index};", encoding="utf-8")


def records(page: Page) -> Iterator[dict[str, object]]:
    """A section's record leaves out the sections inside it, which have their own."""
    solutions = page.solutions()  # a snippet should give none away
    for part in page.article.select("section, .admonition[data-names]"):
        heading = part.select_one("h1, h2, h3, h4, .admonition-title")
        unread = {id(tag) for tag in (heading, *part.select(UNREAD), *solutions)}
        code = [tag for tag in part.select("pre") if unread.isdisjoint(map(id, tag.parents))]
        bold = [tag for tag in part.select("strong") if tag.find_parent("section") is part]
        unread.update(map(id, code))
        yield {
            "address": f"{page.name}.html#{part['id']}",
            "page": page.title,
            "teaches": page.chapter is not None,
            "heading": heading_text(heading),
            "names": part.get("data-names", ""),
            "defines": "; ".join(t.text for t in bold if TERM.fullmatch(t.text)),
            "text": " ".join("".join(words(part, unread)).split()),
            "code": " ".join(" ".join(tag.get_text() for tag in code).split()),
        }


def words(tag: Tag, unread: set[int]) -> Iterator[str]:
    """The text as it is read aloud. Formulas stay TeX, for the results page to typeset."""
    for child in tag.children:
        if type(child) is NavigableString:
            yield child
        elif isinstance(child, Tag) and id(child) not in unread:
            if child.name == "div" and "math" in child.get("class", ()):
                formula = child.get_text().strip()[2:-2]
                yield " … " if re.search(r"\\begin|\\tag", formula) else rf" \({formula}\) "
            else:
                yield from words(child, unread)
                if child.name in BLOCKS:
                    yield " · " if child.name in ("td", "th") else " "
