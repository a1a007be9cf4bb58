"""Which words become links, on small pages of our own. No browser is needed."""

import pytest

from book._tools.mentions import link_all
from book._tools.page import Page, element


def page(name, content):
    section = f'<section id="top"><h1>Title</h1>{content}</section>'
    return Page(name, element(f"<article>{section}</article>"))


def box(title):
    heading = f'<p class="admonition-title" style="margin:0"><b>{title}</b></p>'
    return f'<div class="admonition" style="padding:0">{heading}<p>As in Theorem 2.</p></div>'


def formula(tex):
    return rf'<span class="math">\({tex}\)</span>'


def cite(anchor):
    return f'<a href="../book/bibliography.html#{anchor}">The authors</a>'


def row(*cells):
    return "<tr>" + "".join(f"<td><p>{cell}</p></td>" for cell in cells) + "</tr>"


def links(content, name="notebooks/05_e"):
    """(words, address) of each link that a page with this content gains."""
    symbols = row(formula("L_r(h)"), "A loss", "2–5") + row(formula("B"), "A bound", "6")
    entry = "<h2>Empirical risk (ER)</h2><p>A mean. <em>Also: sample loss.</em></p>"
    equation = r'<div class="math">\[x = 1 \tag{3.1}\]</div>'
    pages = [
        page("book/glossary", f'<section id="er">{entry}</section>'),
        page("book/notation", f"<table><tbody>{symbols}</tbody></table>"),
        page("notebooks/02_b", box("Theorem 2 (Garg, 2020)") + box("Lemma (elimination)")),
        page("notebooks/03_c", box("Theorems 3 and 4") + box("Lemma (elimination, again)")),
        page("notebooks/04_d", box("Theorem 5 with every component") + equation),
        subject := page(name, content),
    ]
    words = subject.article.section.get_text()
    link_all(pages)
    assert subject.article.section.get_text() == words
    assert pages[2].article.select("#theorem-2 [data-preview]") == []  # not from its own box
    return [(a.get_text(), a["href"]) for a in subject.article.select("a[data-preview]")]


@pytest.mark.parametrize(
    "sentence",
    [
        "This is Theorem 2 with covering numbers.",
        "The message is Theorem\n2’s.",
        "Use chapter 2’s Theorem 2.",
        "Use Theorem 2 of Chapter 2.",
        f"Theorem 2 is in §2 of {cite('garg-2020')}.",
        f"{cite('sauer-1972')} count labellings. Theorem 2 needs that.",
    ],
)
def test_our_theorem_is_linked(sentence):
    assert [address for _, address in links(f"<p>{sentence}</p>")] == ["02_b.html#theorem-2"]


@pytest.mark.parametrize(
    "sentence",
    [
        f"See Theorem 2 of {cite('ben-david-et-al-2010')}.",
        f"{cite('bai-kim-and-turk')} prove this as Theorem 2.",
        f"{cite('lee-et-al-2021')} go further. Their Theorem 2 is sharper.",
        "Lee et al. (2021, Theorem 2) go further.",
        "Compare Theorem 2 in Vapnik.",
        "Compare Vapnik’s Theorem 2.",
        "Compare Theorem 2 of that paper.",
        "The thesis has another class in Theorem 2.",
        "Report, Equation 3.1",
        "Theorem 2.1, Theorem 21 and Theorem 5 are not stated here.",
        "<code>Theorem 2</code>",
    ],
)
def test_no_other_theorem_is(sentence):
    assert links(f"<p>{sentence}</p>") == []


def test_in_the_errata_a_theorem_is_that_of_its_sections_work():
    sections = [f'<section id="{a}"><p>Theorem 2</p></section>' for a in ("bai", "garg-2020-a")]
    expected = [("Theorem 2", "../notebooks/02_b.html#theorem-2")]
    assert links("".join(sections), "book/errata") == expected


def test_lists_lemmas_and_equations():
    text = "Theorems 3 and 4. The elimination lemma. Chapter 3’s elimination lemma. Equation (3.1)."
    assert links(f"<p>{text}</p>") == [
        ("3", "03_c.html#theorem-3"),
        ("4", "03_c.html#theorem-4"),
        ("elimination lemma", "02_b.html#elimination-lemma"),
        ("elimination lemma", "03_c.html#elimination-lemma"),
        ("Equation (3.1)", "04_d.html#equation-3-1"),
    ]


def test_only_a_terms_first_mention_in_prose_is_linked():
    content = (
        "<h2>Empirical risk</h2><p>Er, HER, <code>ER</code>. Sample\nloss, or ER.</p><p>ER</p>"
    )
    assert links(content) == [("Sample\nloss", "../book/glossary.html#er")]


def test_a_symbol_is_linked_only_in_the_chapters_where_it_has_that_meaning():
    content = "".join(map(formula, ["B", "L_r(h, g)", "L_r(h^*; U) = 0", "L_r(h)"]))
    assert links(content) == [(r"\(L_r(h^*; U) = 0\)", "../book/notation.html#symbol-l-r-h")]
    assert links(content, "notebooks/06_f") == [(r"\(B\)", "../book/notation.html#symbol-b")]
