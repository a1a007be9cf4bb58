"""A built page, whose article can be read and changed as a tree of HTML.

The notebooks' boxes and outputs are raw HTML, which Sphinx passes through unread. So anchors, links
and the search index are made from the finished pages, where all of it has one form.
"""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

import yaml
from bs4 import BeautifulSoup, Tag

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "_build" / "html"
ARTICLE = re.compile(r'<article class="bd-article">.*</article>', re.DOTALL)


@dataclass(eq=False)
class Page:
    """`name` is the page's path without its suffix, such as notebooks/02_finite_classes."""

    name: str
    article: Tag

    @classmethod
    def read(cls, site: Path, name: str) -> "Page":
        """The page as it now stands in the folder `site`."""
        (article,) = ARTICLE.findall((site / f"{name}.html").read_text(encoding="utf-8"))
        return cls(name, element(article))

    def write(self, site: Path) -> None:
        """Put the article back, and leave the rest of the file as it is."""
        path = site / f"{self.name}.html"
        before, after = ARTICLE.split(path.read_text(encoding="utf-8"))
        path.write_text(f"{before}{self.article}{after}", encoding="utf-8")

    @property
    def title(self) -> str:
        """The text of the first heading."""
        return heading_text(self.article.h1)

    @property
    def chapter(self) -> int | None:
        """The chapter's number, if the page is a chapter."""
        found = re.match(r"notebooks/(\d+)", self.name)
        return int(found[1]) if found else None

    def solutions(self) -> list[Tag]:
        """The folds that hold the solutions of the exercises."""
        summaries = self.article.select("details > summary")
        return [summary.parent for summary in summaries if summary.text.strip() == "Solution"]

    def address_of(self, other: "Page", anchor: str) -> str:
        """The relative link from this page to an anchor on another, or on itself."""
        if other is self:
            return f"#{anchor}"
        return f"{posixpath.relpath(other.name, posixpath.dirname(self.name))}.html#{anchor}"


def parts() -> dict[str, list[str]]:
    """The names of the pages in reading order, by part. The opening page's part has no caption."""
    contents = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    listed = {part["caption"]: [c["file"] for c in part["chapters"]] for part in contents["parts"]}
    return {"": [contents["root"]], **listed}


def page_names() -> list[str]:
    """Every page of the book, in reading order."""
    return [name for names in parts().values() for name in names]


def element(markup: str) -> Tag:
    """The one element that `markup` describes."""
    return BeautifulSoup(markup, "html.parser").find().extract()


def heading_text(heading: Tag) -> str:
    """Without the permalink's mark."""
    return heading.get_text().strip().removesuffix("#")


def slug(text: str) -> str:
    """As in a heading's anchor, "Garg, 2020" becomes garg-2020."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))
