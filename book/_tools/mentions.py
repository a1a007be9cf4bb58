"""Turn mentions of statements, terms and symbols into links, each with a preview of its target.

A wrong link misleads, and a missing one only costs a search. So in doubt there is no link.
"""

import copy
import re
from collections.abc import Iterator
from html import escape

from bs4 import NavigableString, Tag

from book._tools import targets
from book._tools.page import Page, element, slug
from book._tools.targets import KINDS, NUMBER, NUMBERS, Target

GLOSSARY, NOTATION, BIBLIOGRAPHY = "book/glossary", "book/notation", "book/bibliography"
BY_PUBLICATION = (BIBLIOGRAPHY, "book/errata")  # each of their sections is about another work
NOT_PROSE = {"a", "code", "pre", "script", "style", "h1", "h2", "h3", "h4", "summary", "label"}
NOT_PROSE_CLASSES = {"math", "admonition-title"}
NOT_TERMS = {"transformers"}  # the library, and not the plural

# What stands before or after a mention that belongs to someone else. ⟦ opens a citation.
WORK = r"(?:thesis|report|paper|article|textbook)"
OWNER_BEFORE = re.compile(
    rf"\b{WORK}\b|(?:\b(?:its|their|his|her|whose|printed|published)|(?<!\d)(?<!book)['’]s)"
    r"(?:\s+own)?\s+$",
    re.IGNORECASE,
)
OWNER_AFTER = re.compile(rf"\s+(?:there\b|(?:of|in|from)\s+(?:\w+\s+(?:{WORK}|book)|[A-Z⟦]))")
OURS_AFTER = re.compile(r"\s+(?:of|in|from)\s+(?:this book|chapter)", re.IGNORECASE)
AUTHOR_YEAR = re.compile(r"([A-Z][\w-]+(?: et al\.| and [A-Z][\w-]+)?),? \(?((?:19|20)\d\d)\b")


def link_all(pages: list[Page]) -> None:
    """Add the anchors to all pages, and then the links."""
    named = {page.name: page for page in pages}
    statements = [target for page in pages for target in targets.statements(page)]
    statements += [target for page in pages for target in targets.equations(page)]
    terms, symbols = list(targets.terms(named[GLOSSARY])), list(targets.symbols(named[NOTATION]))
    for page in pages:
        links = Links(page)
        links.to_statements(statements)
        if page.name not in (GLOSSARY, BIBLIOGRAPHY):
            links.to_terms(terms)
        links.to_symbols(symbols)
        links.add_previews()


class Links:
    """The links that one page gains."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.mentioned: dict[Target, str] = {}  # with the name of each one's preview

    def to_statements(self, statements: list[Target]) -> None:
        """Link every mention of a theorem, a definition, a lemma or a tagged equation."""
        names = [t.names[0] for t in statements if not t.names[0][-1].isdigit()]
        numbered = rf"(?P<kind>{KINDS}|Equation)(?:s\s+{NUMBERS}|\s+{NUMBER}|\s+\({NUMBER}\))"
        pattern = re.compile(
            rf"\b(?:{'|'.join([numbered, *map(as_pattern, names)])})(?!\w|,\d)", re.IGNORECASE
        )
        for text in self.prose():
            found = []
            for mention in pattern.finditer(text):
                before, after = rest_of_sentence(text, *mention.span())
                for start, end, name in each_name(mention):
                    matching = [t for t in statements if t.anchor == slug(name)]
                    target = self.nearest(matching, before + after)
                    if target and self.is_meant(target, text, before, after):
                        found.append((start, end, target))
            self.link_spans(text, found, "statement")

    def nearest(self, matching: list[Target], sentence: str) -> Target | None:
        """Of statements with one name: that of a chapter which is named, our own, or the first."""
        named = [int(number) for number in re.findall(r"[Cc]hapter\s+(\d+)", sentence)]
        in_named = [target for target in matching if target.page.chapter in named]
        own = [target for target in matching if target.page is self.page]
        return next(iter(in_named + own + matching), None)

    def is_meant(self, target: Target, text: NavigableString, before: str, after: str) -> bool:
        """Whether the words mean our statement, and not one of that name in another publication."""
        if any(parent is target.shown for parent in text.parents):
            return False
        if self.page.name in BY_PUBLICATION:
            section = text.find_parent("section")["id"]
            return bool(target.source) and section.startswith(target.source)
        if OURS_AFTER.match(after):
            return True
        sentence = f"{before} {after}"
        cited = re.findall("⟦(.*?)⟧", sentence)
        cited += [slug(f"{who} {year}") for who, year in AUTHOR_YEAR.findall(sentence)]
        has_owner = OWNER_BEFORE.search(before) or OWNER_AFTER.match(after)
        return not has_owner and set(cited) <= {target.source}

    def to_terms(self, terms: list[Target]) -> None:
        """Link the first mention of each of the glossary's terms."""
        names = sorted((name for term in terms for name in term.names), key=len, reverse=True)
        by_name = {slug(name): term for term in terms for name in term.names}
        pattern = re.compile(rf"(?<![\w-])({'|'.join(map(as_pattern, names))})s?(?![\w-])")
        for text in self.prose():
            first: dict[Target, tuple[int, int, Target]] = {}
            for mention in pattern.finditer(text):
                term = by_name[slug(mention[1])]
                if term not in self.mentioned and mention[0] not in NOT_TERMS:
                    first.setdefault(term, (*mention.span(), term))
            self.link_spans(text, list(first.values()), "term")

    def to_symbols(self, symbols: list[Target]) -> None:
        """Link a symbol's first mention in each section, in the chapters that its row lists."""
        known = {key: s for s in symbols if self.page.chapter in s.chapters for key in s.names}
        linked = set()
        for formula in self.page.article.select("span.math"):
            symbol = known.get(targets.symbol_key(formula.get_text()))
            place = (symbol, formula.find_parent("section")["id"])
            if symbol and place not in linked and is_prose(formula):
                linked.add(place)
                link = formula.wrap(self.link(symbol, "symbol"))
                link["aria-label"] = re.sub(r"\\math\w+|\\[()]|[\\{}]", "", formula.get_text())

    def add_previews(self) -> None:
        """Store on the page what its links show, so that pointing at one fetches nothing."""
        for target, name in self.mentioned.items():
            shown = copy.copy(target.shown)
            for mark in shown.select(".headerlink"):
                mark.decompose()
            for link in shown.select("a"):
                link.unwrap()
            for tag in (shown, *shown.select("[id]")):
                del tag["id"]
            place = f'data-name="{name}" data-page="{escape(target.page.title)}"'
            self.page.article.append(element(f"<template {place}>{shown}</template>"))

    def prose(self) -> list[NavigableString]:
        """The pieces of text in which a link may stand."""
        pieces = self.page.article.find_all(string=re.compile(r"\w"))
        return [text for text in pieces if type(text) is NavigableString and is_prose(text)]

    def link(self, target: Target, kind: str) -> Tag:
        """An empty link to the target."""
        name = self.mentioned.setdefault(target, str(len(self.mentioned)))
        address = self.page.address_of(target.page, target.anchor)
        return element(f'<a class="fl-{kind}" href="{address}" data-preview="{name}"></a>')

    def link_spans(
        self, text: NavigableString, spans: list[tuple[int, int, Target]], kind: str
    ) -> None:
        """Replace a piece of text by the same text, with a link around each span."""
        pieces: list[str | Tag] = []
        done = 0
        for start, end, target in spans:
            link = self.link(target, kind)
            link.string = text[start:end]
            pieces += [text[done:start], link]
            done = end
        if pieces:
            text.replace_with(*pieces, text[done:])


def is_prose(node: NavigableString | Tag) -> bool:
    """Whether a link may stand here: not in code, a heading, a control or another link."""
    return not any(
        parent.name in NOT_PROSE or NOT_PROSE_CLASSES.intersection(parent.get("class", ()))
        for parent in node.parents
    )


def as_pattern(name: str) -> str:
    """Matches across a line break, and with or without a first capital. "PAC" keeps its case."""
    rest = re.escape(name[1:]).replace(r"\ ", r"\s+").replace("'", "['’]")
    first = name[0] if name[:2].isupper() else f"[{name[0].upper()}{name[0].lower()}]"
    return first + rest


def each_name(mention: re.Match[str]) -> Iterator[tuple[int, int, str]]:
    """The span and the name of each statement in a mention. "Theorems 4 and 5" has two."""
    numbers = list(re.finditer(NUMBER, mention[0]))
    if len(numbers) < 2:
        yield *mention.span(), mention[0]
        return
    for number in numbers:
        start, end = (mention.start() + offset for offset in number.span())
        yield start, end, f"{mention['kind']} {number[0]}"


def rest_of_sentence(text: NavigableString, start: int, end: int) -> tuple[str, str]:
    """The words before and after text[start:end]. A citation reads as ⟦its-anchor⟧."""
    words = []
    for piece in (text.find_parent(["p", "li", "td", "th"]) or text.parent).strings:
        citation = piece.find_parent("a", href=re.compile(r"bibliography\.html#"))
        if piece is text:
            words.append(f"{text[:start]}\0{text[end:]}")
        else:
            words.append(f"⟦{citation['href'].partition('#')[2]}⟧" if citation else piece)
    sentences = re.split(r"(?<=[.!?])(?<!et al\.)\s+(?=[A-Z⟦\0])", "".join(words))
    before, after = next(s for s in sentences if "\0" in s).split("\0")
    return before, after
