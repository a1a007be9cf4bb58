"""The scoreboard as a list that opens, line by line. A table this wordy would not fit a phone."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from helpers.show.text import escape

if TYPE_CHECKING:
    from helpers.experiments.claims.rules import Judgement

MARKS = {"holds": "✓", "fails": "✗", "undecided": "?", "untested": "–"}
PAGES = {
    **{1: "01_pretext_tasks", 2: "02_finite_classes", 3: "03_infinite_classes"},
    **{4: "04_nothing_fits", 5: "05_other_domains", 6: "06_covering_numbers", 7: "07_masking"},
    **{9: "09_mrpc", 10: "10_concatenation", 11: "11_cca", 12: "12_simpletran"},
    **{13: "13_adapters_and_cost", 14: "14_smart", 15: "15_three_tasks", 16: "16_self_guided"},
}


def judgements_markdown(judgements: Iterable[Judgement]) -> str:
    """Each verdict and statement, with its evidence and its departures folded beneath."""
    return "\n\n".join(map(_line, judgements))


def _line(judged: Judgement) -> str:
    claim, found = judged.claim, judged.evidence
    verdict = judged.verdict + ", leans against" * (
        (judged.verdict, found.lean) == ("undecided", "against")
    )
    facts = [("Published", f"{claim.published}."), ("Here", found.text)]
    facts += [
        ("Departure" + ", which could explain a gap" * d.could_explain, d.text)
        for d in found.departures
    ]
    items = "".join(f"<li><em>{name}:</em> {escape(text)}</li>" for name, text in facts)
    return (
        f'<details class="fl-claim"><summary><b>{MARKS[judged.verdict]} {verdict}.</b> '
        f"{escape(claim.statement)} ({escape(claim.id)})</summary><ul>{items}</ul>\n\n"
        f"{escape(claim.source)}. See [chapter {claim.chapter}]({PAGES[claim.chapter]}.ipynb).\n\n"
        "</details>"
    )
