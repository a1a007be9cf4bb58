"""The scoreboard as a list that opens, line by line. A table this wordy would not fit a phone."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from helpers.show.text import escape

if TYPE_CHECKING:
    from helpers.experiments.claims.rules import Judgement

MARKS = {"holds": "✓", "fails": "✗", "undecided": "?", "untested": "–"}
NOTEBOOKS = (
    "01_pretext_tasks", "02_finite_classes", "03_infinite_classes", "04_nothing_fits",
    "05_other_domains", "06_covering_numbers", "07_masking", "09_mrpc", "10_concatenation",
    "11_cca", "12_simpletran", "13_adapters_and_cost", "14_smart", "15_three_tasks",
    "16_self_guided",
)  # fmt: skip
PAGES = {int(name[:2]): name for name in NOTEBOOKS}  # by the chapter's number


def judgements_markdown(judgements: Iterable[Judgement]) -> str:
    """Each verdict and statement, with its evidence and its departures folded beneath."""
    return "\n\n".join(map(_line, judgements))


def _line(judged: Judgement) -> str:
    claim, found, verdict = judged.claim, judged.evidence, judged.verdict
    if verdict == "undecided" and found.direction == "against":
        verdict += ", leans against"
    facts = [("Published", f"{claim.published}."), ("Here", found.text)]
    for departure in found.departures:
        name = "Departure, which could explain a gap" if departure.could_explain else "Departure"
        facts.append((name, departure.text))
    items = "".join(f"<li><em>{name}:</em> {escape(text)}</li>" for name, text in facts)
    return (
        f'<details class="fl-claim"><summary><b>{MARKS[judged.verdict]} {verdict}.</b> '
        f"{escape(claim.statement)} ({escape(claim.id)})</summary><ul>{items}</ul>\n\n"
        f"{escape(claim.source)}. See [chapter {claim.chapter}]({PAGES[claim.chapter]}.ipynb).\n\n"
        "</details>"
    )
