"""The scoreboard as a list that opens, line by line. A table this wordy would not fit a phone."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from helpers.show.text import escape

if TYPE_CHECKING:
    from helpers.experiments.claims.rules import Claim, Judgement

MARKS = {"holds": "✓", "fails": "✗", "undecided": "?", "untested": "–"}
NOTEBOOKS = (
    "01_pretext_tasks", "02_finite_classes", "03_infinite_classes", "04_nothing_fits",
    "05_other_domains", "06_covering_numbers", "07_masking", "09_mrpc", "10_concatenation",
    "11_cca", "12_simpletran", "13_adapters_and_cost", "14_smart", "15_three_tasks",
    "16_self_guided",
)  # fmt: skip
PAGES = {int(name[:2]): name for name in NOTEBOOKS}  # by the chapter's number
BOX = """<details class="fl-claims"><summary><b>How the published claims fared</b> ({tally})\
</summary>

These are lines of [the scoreboard](18_scoreboard.ipynb#the-rules), which explains the verdicts.
"On our protocol" means that our test differs from the published one in a way that could change the
result. Each claim has its own test, which this chapter's settings do not change. That test may use
other runs or settings than the text above, and its line then names them.
{units}

{lines}

</details>"""
UNITS = "Differences are in points unless the line says otherwise, with 95% intervals."


def judgements_markdown(judgements: Iterable[Judgement]) -> str:
    """Each verdict and statement. Its evidence and a link to its section are folded beneath."""
    return "\n\n".join(
        f'<details class="fl-claim">{_line(judged)}\n\n'
        f"{escape(judged.claim.source)}. See {_link(judged.claim)}.\n\n</details>"
        for judged in judgements
    )


def box_markdown(judgements: Sequence[Judgement]) -> str:
    """The same lines in one folded box, for the section to which they link."""
    in_order = sorted(judgements, key=lambda j: (list(MARKS).index(j.verdict), j.provisional))
    counts = Counter(judged.wording for judged in in_order)
    tally = ", ".join(f"{wording}: {count}" for wording, count in counts.items())
    lines = "\n\n".join(
        f'<details class="fl-claim" open>{_line(judged)}\n\n'
        f"{escape(judged.claim.source)}.\n\n</details>"
        for judged in judgements
    )
    units = UNITS if any(judged.evidence.cells for judged in judgements) else ""
    return BOX.format(tally=tally, units=units, lines=lines)


def _link(claim: Claim) -> str:
    """With the anchor that the site gives a heading. Elsewhere the link opens the chapter."""
    anchor = re.sub(r"[^\w-]", "", claim.section.lower().replace(" ", "-"))
    return f"[chapter {claim.chapter}, “{claim.section}”]({PAGES[claim.chapter]}.ipynb#{anchor})"


def _line(judged: Judgement) -> str:
    claim, found = judged.claim, judged.evidence
    facts = [("Published", f"{claim.published}."), ("Here", found.text)]
    if found.basis:
        facts.append(("Based on", found.basis))
    for departure in found.departures:
        name = "Departure that could change the result" if departure.could_explain else "Departure"
        facts.append((name, departure.text))
    items = "".join(f"<li><em>{name}:</em> {escape(text)}</li>" for name, text in facts)
    return (
        f"<summary><b>{MARKS[judged.verdict]} {judged.wording}.</b> "
        f"{escape(claim.statement)} ({escape(claim.id)})</summary><ul>{items}</ul>"
    )
