"""Give an anchor to everything that can be referred to, and learn what a mention calls it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bs4 import Tag

from book._tools.page import Page, element, heading_text, slug

KINDS = "Theorem|Definition|Lemma|Proposition|Corollary"
NUMBER = r"\d+(?:\.\d+)?"
NUMBERS = rf"{NUMBER}(?:(?:,\s+|,?\s+and\s+){NUMBER})*"


@dataclass(frozen=True, eq=False)
class Target:
    """A place that mentions lead to. `shown` is what a reader sees who points at a mention."""

    page: Page
    anchor: str
    names: tuple[str, ...]
    shown: Tag
    source: str = ""  # the bibliography's anchor for the work that a statement is credited to
    chapters: frozenset[int] = frozenset()  # those in which a symbol has this meaning


def statement_names(title: str) -> list[str]:
    """What the prose calls the statements in a box. A remark's box, like "Theorem 7 with every
    component", has none.

    Theorems 3 and 4 (Garg, 2020)    Theorem 3, Theorem 4
    The concatenation theorem (…)    concatenation theorem
    Lemma (elimination)              elimination lemma
    Lemma (Sauer, 1972)              Sauer's lemma
    """
    if found := re.match(rf"({KINDS})s? ({NUMBERS})(?:$|[:.,]| \()", title):
        return [f"{found[1]} {number}" for number in re.findall(NUMBER, found[2])]
    if found := re.match(rf"The ([\w -]+ (?:{KINDS.lower()})) \(", title):
        return [found[1]]
    if found := re.match(rf"({KINDS}) \(([^,)]+)(, \d{{4}})?", title):
        kind, name, year = found.groups()
        return [f"{name}'s {kind.lower()}" if year else f"{name} {kind.lower()}"]
    return []


def statements(page: Page) -> Iterator[Target]:
    """Theorems, definitions and lemmas, which are known by the titles of their boxes."""
    for title in page.article.select(".admonition > .admonition-title"):
        box, text = title.parent, title.get_text().strip()
        credit = re.search(r"\(([^()]+?, \d{4})", text)
        names = statement_names(text)
        for name in names:
            if name == names[0]:
                box["id"], box["data-names"] = slug(name), "; ".join(names)
                title.append(permalink(box["id"], name))
            else:
                title.insert(0, element(f'<span id="{slug(name)}"></span>'))
            yield Target(page, slug(name), (name,), box, source=slug(credit[1]) if credit else "")


def equations(page: Page) -> Iterator[Target]:
    """Each displayed equation gets an anchor. One with a \\tag{2.1} has a name to mention, too."""
    for place, equation in enumerate(page.article.select("div.math"), start=1):
        tag = re.search(r"\\tag\{(\d+\.\d+)\}", equation.get_text())
        name = f"Equation {tag[1] if tag else place}"
        frame = equation.wrap(element(f'<div class="fl-equation" id="{slug(name)}"></div>'))
        frame.append(permalink(slug(name), "this equation"))
        if tag:
            yield Target(page, slug(name), (name,), equation)


def symbols(notation: Page) -> Iterator[Target]:
    """The rows of the tables whose columns are the symbol, its meaning and its chapters."""
    taken: set[str] = set()
    for row in notation.article.select("tbody tr:has(> td:nth-child(3))"):
        written, meaning, chapters = row.find_all("td")
        formulas = [formula.get_text() for formula in written.select(".math")]
        numbers = chapter_numbers(chapters.get_text())
        anchor = "symbol-" + slug(re.sub(r"\\math\w+", "", formulas[0]).replace("*", " star"))
        while anchor in taken:  # a letter can have another meaning in other chapters
            anchor += f"-{min(numbers)}"
        taken.add(anchor)
        row["id"] = anchor
        shown = element(f"<p>{written.p.decode_contents()}: {meaning.p.decode_contents()}</p>")
        sides = [side for formula in formulas for side in formula.split(r"\in")]
        yield Target(notation, anchor, tuple(map(symbol_key, sides)), shown, chapters=numbers)


def symbol_key(formula: str) -> str:
    """What a formula is about: its left side, with any arguments reduced to their number.

    So $L_r(h^*; U) = 0$ and $L_r(h)$ have one key, and $L_r(h, g)$ has another.
    """
    bare = formula.strip().removeprefix(r"\(").removesuffix(r"\)")
    left = re.split(r"[=<>]|\\(?:le|ge|in|approx)\b", bare)[0].replace(" ", "")
    return re.sub(r"\(([^();]*)[^()]*\)$", lambda found: f"/{found[1].count(',') + 1}", left)


def chapter_numbers(text: str) -> frozenset[int]:
    """From a list of numbers and ranges."""
    spans = re.findall(r"(\d+)(?:–(\d+))?", text)
    return frozenset(n for first, last in spans for n in range(int(first), int(last or first) + 1))


def terms(glossary: Page) -> Iterator[Target]:
    """An entry's names are its heading, the short form in brackets, and those after "Also:"."""
    for heading in glossary.article.select("h2"):
        entry, title = heading.parent, heading_text(heading)
        names = title.removesuffix(")").split(" (")
        if also := entry.find("em", string=re.compile("^Also:")):
            names += re.split(r",\s+", also.get_text().removeprefix("Also:").strip(" .\n"))
        shown = element(f"<p><b>{title}.</b> {entry.p.decode_contents()}</p>")
        yield Target(glossary, entry["id"], tuple(names), shown)


def permalink(anchor: str, name: str) -> Tag:
    """The mark that the theme shows beside a heading."""
    return element(f'<a class="headerlink" href="#{anchor}" title="Link to {name}">#</a>')
