import math
from dataclasses import replace
from functools import cache

import pytest

from helpers.experiments.claims import CLAIMS, GROUPS
from helpers.experiments.claims.reruns import STAND_INS, deciding
from helpers.experiments.claims.rules import (
    ABOVE,
    LEVEL,
    Claim,
    Departure,
    Evidence,
    as_ratio,
    as_score,
    direction_of,
    measured,
    simulated,
)
from helpers.experiments.claims.simpletran import SHORT_CNN, VECTORS
from helpers.experiments.cs224n import TASK_SIZES
from helpers.experiments.statistics import Estimate
from helpers.experiments.tables import Table
from helpers.show.scoreboard import PAGES
from helpers.theory import bounds
from helpers.theory.verdict import Verdict
from tests.support import ROOT

shipped = cache(Table.of)


def cell(value, reach, seeds=5):
    return Estimate(value / 100, (value - reach) / 100, (value + reach) / 100, seeds)


@pytest.mark.parametrize(
    ("cells", "claimed", "direction"),
    [
        ([cell(2, 1), cell(5, 1)], ABOVE, "for"),
        ([cell(2, 1), cell(1, 2)], ABOVE, "neither"),
        ([cell(2, 1), cell(-3, 1)], ABOVE, "against"),
        ([cell(2, 1, seeds=1)], ABOVE, "neither"),
        ([cell(-1.1, 1)], ABOVE, "against"),
        ([cell(-1.1, 1)] + 6 * [cell(2, 1)], ABOVE, "neither"),  # one of seven may stray
        ([cell(0.5, 1)], LEVEL, "for"),
        ([cell(0.5, 4)], LEVEL, "neither"),
        ([cell(4, 1)], LEVEL, "against"),
    ],
)
def test_the_direction_of_intervals(cells, claimed, direction):
    assert direction_of(cells, claimed) == direction


@pytest.mark.parametrize(
    ("cells", "direction", "reasons"),
    [
        ([cell(2, 1)], "for", []),
        ([cell(1, 2)], "neither", []),
        ([cell(2, 1, seeds=1)], "neither", ["one seed"]),
        ([cell(2, 1, seeds=1), cell(2, 1)], "neither", ["one seed"]),
        ([cell(-1.1, 1)] + 6 * [cell(2, 1)], "neither", ["Bonferroni"]),
        ([cell(-3.1, 1, seeds=1)] + 6 * [cell(2, 1)], "neither", ["one seed", "Bonferroni"]),
        ([cell(-3, 1)] + 6 * [cell(2, 1)], "against", []),
    ],
)
def test_the_evidence_says_why_a_verdict_is_more_cautious_than_its_intervals(
    cells, direction, reasons
):
    found = measured("The lead", {f"on set {i}": c for i, c in enumerate(cells)})
    assert found.direction == direction
    assert [reason for reason in ("one seed", "Bonferroni") if reason in found.text] == reasons


@pytest.mark.parametrize(
    ("direction", "could_explain", "wording"),
    [
        ("for", False, "holds"),
        ("for", True, "holds on our protocol"),
        ("against", False, "fails"),
        ("against", True, "fails on our protocol"),
        ("neither", True, "undecided"),
        ("none", True, "untested"),
    ],
)
def test_a_departure_qualifies_holds_and_fails_alike(direction, could_explain, wording):
    departures = (Departure("", could_explain),)
    claim = Claim("", "", 1, "", "", lambda _: Evidence(direction, ""), departures, section="")
    judged = claim.judge(shipped)
    assert judged.wording == wording
    assert judged.summary()["verdict"] == wording.split()[0]
    assert judged.summary()["provisional"] == wording.endswith("protocol")


@pytest.mark.parametrize(
    "name",
    ["S2a", "S2b", "S2c", "S3a", "S3b", "S3c", "S3d", "S4a", "S4b", "S5a", "S5b", "S5c", "B.3"],
)
def test_a_claim_about_a_merge_reads_unstandardised_runs(name):
    def only_standardised(*which):
        table = shipped(*which)
        kept = [r for r in table.results if r.run.settings.get("standardise", True)]
        return replace(table, results=kept)

    untested = [CLAIMS[name].judge(t).verdict == "untested" for t in (shipped, only_standardised)]
    assert untested == [False, True]


def test_a_log_ratio_is_written_as_the_ratio():
    assert as_ratio(Estimate(math.log(2), 0.0, math.log(4), 5)) == "2.00 (1.00 to 4.00)"


def test_a_score_is_not_written_as_a_gain():
    assert as_score(cell(72, 1)) == "72.0 (71.0 to 73.0)"


def test_a_simulation_alone_can_refute_a_theorem_but_not_establish_it():
    directions = [simulated(Verdict(k, 1000, 0.05), "", proved=False).direction for k in (0, 500)]
    assert directions == ["neither", "against"]


def traded(first, second):
    names = {first: second, second: first}

    def renamed(result):
        method = names.get(result.run.method, result.run.method)
        return replace(result, run=replace(result.run, method=method))

    return lambda *which: replace(t := shipped(*which), results=list(map(renamed, t.results)))


@pytest.mark.parametrize(
    ("name", "first", "second", "verdicts"),
    [
        ("2.3a", "finetune", "scratch", ("holds", "fails")),
        ("S4a", "concat/cnn-ns", "kcca/cnn-ns", ("fails", "holds")),
        ("R-smart-b", "smart", "finetune", ("holds", "fails")),
    ],
)
def test_other_results_change_the_verdict(name, first, second, verdicts):
    assert (
        tuple(CLAIMS[name].judge(t).verdict for t in (shipped, traded(first, second))) == verdicts
    )


def test_the_cnn_is_judged_after_fifty_epochs_and_nothing_stands_in_for_it():
    def as_if_leaky(plan, tier):
        leaky = shipped(plan, tier).select("cnn-r", variant="leaky")
        return Table([replace(r, run=replace(r.run, variant="")) for r in leaky], ("accuracy",))

    judged = CLAIMS["3.2"].judge(shipped)
    runs = shipped("simpletran-small", judged.evidence.tier).select("cnn-r")
    assert {result.run.settings["cnn"]["epochs"] for result in runs} == {50}
    assert STAND_INS["tiny"] not in judged.evidence.departures
    assert (judged.verdict, CLAIMS["3.2"].judge(as_if_leaky).verdict) == ("fails", "holds")


def test_a_wrong_bound_makes_its_theorem_fail(monkeypatch):
    assert CLAIMS["T1"].judge(shipped).verdict == "holds"
    monkeypatch.setattr(bounds, "elimination_size", lambda n, e, d: math.ceil(math.log(1 / d) / e))
    assert CLAIMS["T1"].judge(shipped).verdict == "fails"


def test_minilm_stands_in_under_its_own_name():
    def without_base(plan, tier):
        return shipped(plan, tier) if tier == "small" else Table([], ("accuracy",))

    assert STAND_INS["small"] not in CLAIMS["R-clsg-a"].judge(shipped).evidence.departures
    assert STAND_INS["small"] in CLAIMS["R-clsg-a"].judge(without_base).evidence.departures


UNSURE, SURE = cell(1, 2), cell(9, 1)
UNSURE_ONCE, SURE_ONCE = cell(1, 2, seeds=1), cell(9, 1, seeds=1)


@pytest.mark.parametrize(
    ("base", "small", "tiny", "tier"),
    [
        (SURE_ONCE, UNSURE, UNSURE, "base"),
        (UNSURE, SURE, SURE, "base"),
        (UNSURE_ONCE, UNSURE, SURE, "small"),
        (UNSURE_ONCE, SURE_ONCE, UNSURE, "tiny"),
        (UNSURE_ONCE, SURE_ONCE, SURE_ONCE, "base"),
    ],
)
def test_only_one_undecided_seed_gives_way_and_only_to_several(base, small, tiny, tier):
    cells = {"base": base, "small": small, "tiny": tiny}
    found = deciding(replace(measured(name, {"": c}), tier=name) for name, c in cells.items())
    assert (found.tier, found.cells[""]) == (tier, cells[tier])
    assert ("BERT-base leaves the claim undecided. base: +1.0" in found.basis) == (tier != "base")


def test_tier_tiny_trains_the_encoder_for_long_enough_but_keeps_our_other_departures():
    found = CLAIMS["S1c"].judge(shipped).evidence
    assert found.departures == (SHORT_CNN, VECTORS, STAND_INS["tiny"])


def test_in_tier_paper_our_economies_qualify_nothing():
    def as_if_faithful(plan, tier):
        return shipped(plan, "small")

    assert [CLAIMS["3.4"].judge(t).wording for t in (shipped, as_if_faithful)] == [
        "fails on our protocol",
        "fails",
    ]


@pytest.mark.parametrize("group", ["MRPC", "SimpleTran", "the report"])
def test_a_rerun_is_untested_exactly_when_its_runs_are_missing(group):
    never = {"B.2", "S6", "R-errors"}
    for claim in GROUPS[group]:
        found, empty = claim.judge(shipped), claim.judge(lambda *_: Table([], ("accuracy",)))
        assert (found.verdict == "untested") == (claim.id in never), claim.id
        if found.evidence.cells:
            assert "fewlabels run" in empty.evidence.text, claim.id


def test_ids_are_distinct_and_each_claim_links_to_its_chapter():
    assert len(CLAIMS) == sum(map(len, GROUPS.values()))
    for claim in CLAIMS.values():
        assert PAGES[claim.chapter].startswith(f"{claim.chapter:02}_")
        assert (ROOT / "notebooks" / f"{PAGES[claim.chapter]}.ipynb").exists()


def judged_in(only_tier, claim):
    def tables(plan, tier):
        return shipped(plan, tier) if tier == only_tier else Table([], ("accuracy",))

    return CLAIMS[claim].judge(tables).evidence


def test_smarts_lead_counts_the_runs_that_overfit_but_not_those_with_wrong_labels():
    on_base, on_tiny = (judged_in(tier, "R-smart-c").cells for tier in ("base", "tiny"))
    assert set(on_base) == {
        "on MRPC with 1,000 labels",
        "on SST-5 with 200 labels",
        "on SST-5 with 1,000 labels",
    }
    longer = shipped("robustness", "tiny")
    assert on_tiny == {
        f"on SST-5 with {size:,} labels": longer.gain("smart", "finetune", train_size=size)
        for size in (200, 1000)
    }


def test_smarts_short_run_is_set_against_the_plain_run_of_the_same_length():
    found = judged_in("base", "R-smart-a")
    sides = ({"method": method, "variant": "short"} for method in ("smart", "finetune"))
    assert found.tier == "base"
    assert found.cells[""] == shipped("multitask", "base").mean(list(TASK_SIZES), *sides)
