"""A claim's line on the scoreboard, and its copy in the box of a chapter."""

import re
from dataclasses import replace

import pytest

from helpers.errors import FewLabelsError
from helpers.experiments.claims import CLAIMS
from helpers.experiments.tables import Table
from helpers.show import Chapter, judgements_markdown
from helpers.show.scoreboard import box_markdown
from tests.support import python

CHAPTER = Chapter(full=False, seeds=(7,), model="", max_steps=None)


def test_a_box_repeats_the_scoreboards_lines_whatever_the_chapters_seeds(monkeypatch):
    shown = []
    monkeypatch.setattr("helpers.show.text.display", shown.append)
    CHAPTER.show_claims("T3", "T3-class")
    board = judgements_markdown(CLAIMS[name].judge(Table.of) for name in ("T3", "T3-class"))
    lines = re.findall(r"<summary>.*</ul>", board)
    assert len(lines) == 2
    assert all(line in shown[0].data for line in lines)
    assert "(holds: 1, fails: 1)</summary>" in shown[0].data


def test_a_box_counts_a_provisional_verdict_apart():
    box = box_markdown([CLAIMS[name].judge(Table.of) for name in ("S2b", "3.2", "S3c")])
    assert "(holds on our protocol: 1, fails: 1, fails on our protocol: 1)</summary>" in box
    assert "<b>✗ fails on our protocol.</b>" in box


@pytest.mark.parametrize(
    ("name", "basis"),
    [
        ("2.3a", "runs of the encoder small (MiniLM), with 1 seed for"),
        ("2.3c", "runs of the encoder tiny, with 3 seeds for"),
        ("S1a", "runs of the encoder tiny, with 3 to 5 seeds for"),
        ("3.2", "runs of the CNN, with 5 seeds for"),
        ("B.3", "runs of BERT-base, with 10 seeds for"),
        ("T1", "20,000 trials from seed 0"),
    ],
)
def test_a_line_says_which_runs_it_rests_on(name, basis):
    assert basis in judgements_markdown([CLAIMS[name].judge(Table.of)])


def test_a_link_has_the_anchor_that_the_site_gives_the_heading():
    claim = replace(CLAIMS["T1"], section="The thesis's Table 2.1: 2ε, on BERT-base?")
    link = "(02_finite_classes.ipynb#the-thesiss-table-21-2ε-on-bert-base)"
    assert link in judgements_markdown([claim.judge(Table.of)])


def test_an_unknown_claim_is_refused_by_name():
    with pytest.raises(FewLabelsError, match="T99"):
        CHAPTER.show_claims("T99")


@pytest.mark.lengthy
def test_judging_the_theory_does_not_wait_for_torch():
    judge = "[claim.judge(None) for claim in GROUPS['theory']]"
    program = f"import sys; from helpers.experiments.claims import GROUPS; {judge}"
    done = python("-c", f"{program}; print('torch' in sys.modules)")
    assert done.stdout.strip() == "False", done.stderr
