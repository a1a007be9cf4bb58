import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from helpers.errors import NotRecordedError, SettingError
from helpers.experiments import Option, best_buy, by_sample, options_at, pareto_front, tie_tolerance
from helpers.experiments.guide import GUIDE_SETS, PER_CLASS, RATES
from helpers.experiments.perform import perform
from helpers.experiments.plans import PLANS
from helpers.experiments.protocols import draw
from helpers.experiments.run import Run
from helpers.experiments.statistics import score
from helpers.experiments.tables import Table
from helpers.experiments.tiers import with_settings
from helpers.methods.shared import Shared
from tests.support import real_data

FOUR = [Option("a", 0.70, 2), Option("b", 0.77, 10), Option("c", 0.76, 20), Option("d", 0.80, 90)]


@pytest.fixture(scope="module")
def table():
    return Table.of("guide", "small", or_stale=True) + Table.of("few-shot", "small", or_stale=True)


def without(table, **run):
    kept = [r for r in table.results if any(getattr(r.run, k) != v for k, v in run.items())]
    return replace(table, results=kept)


def test_the_front_is_the_options_that_none_dominates():
    rng = np.random.default_rng(0)
    for _ in range(200):  # on a coarse grid, so that many are equal in cost or in accuracy
        among = {Option("", *pair) for pair in rng.integers(5, size=(6, 2)).tolist()}
        undominated = [
            o
            for o in among
            if not any(p.accuracy >= o.accuracy and p.seconds <= o.seconds for p in among - {o})
        ]
        assert pareto_front(among) == sorted(undominated, key=lambda o: o.seconds)


@pytest.mark.parametrize(
    ("budget", "tolerance", "chosen"),
    [(math.inf, 0, "d"), (math.inf, 0.05, "b"), (math.inf, 0.2, "a"), (20, 0, "b"), (2, 0, "a")],
)
def test_the_best_buy_is_the_cheapest_that_ties_within_the_budget(budget, tolerance, chosen):
    assert best_buy(FOUR, budget, tolerance).method == chosen


def test_too_small_a_budget_buys_nothing_and_a_negative_tolerance_is_refused():
    assert best_buy(FOUR, 1) is None
    with pytest.raises(SettingError, match="tolerance cannot be"):
        best_buy(FOUR, 100, -0.1)


def test_the_tolerance_ignores_the_luck_that_methods_share():
    together = [[0.5, 0.7, 0.6], [0.6, 0.8, 0.7]]
    assert tie_tolerance(together) == pytest.approx(0)
    assert tie_tolerance([*together, [0.6, 0.6, 0.6]]) == pytest.approx(0.2)
    with pytest.raises(NotRecordedError, match="second sample"):
        tie_tolerance([[0.5], [0.6]])


def test_a_method_is_charged_for_the_work_that_it_reused(table):
    def own(method, variant=""):
        (result,) = table.select(method, variant=variant, dataset="trec", train_size=48, seed=0)
        return result.cost["cpu_seconds"]

    charged = {option.method: option.seconds for option in options_at(table, 8, ["trec"])}
    probe = own("frozen", "afresh")
    assert charged["frozen"] == charged["frozen-names"] == probe
    assert charged["cca/cnn-ns"] == pytest.approx(probe + own("cnn-ns") + own("cca/cnn-ns"))
    for method in ("contrastive", "self-training", "concat-ft/cnn-ns"):  # they reused nothing
        assert charged[method] == own(method)


def test_a_method_that_lacks_a_data_set_or_part_of_its_cost_is_left_out(table):
    def lost(**run):
        whole, cut = (options_at(t, 32) for t in (table, without(table, **run)))
        return {option.method for option in set(whole) - set(cut)}

    merges = {f"{merge}/cnn-ns" for merge in ("concat", "cca", "kcca", "stack")}
    assert lost(method="finetune", dataset="trec") == {"finetune"}
    assert lost(method="cnn-ns", dataset="trec") == {"cnn-ns", *merges}
    assert lost(variant="afresh", dataset="trec") == {"frozen", "frozen-names", *merges}


def test_the_samples_are_paired_and_the_first_is_that_of_the_options(table):
    samples = by_sample(table)
    first = {option.method: option.accuracy for option in options_at(table, 8)}
    assert all(accuracies[0] == first[method] for method, accuracies in samples.items())
    cut = by_sample(without(table, method="contrastive", dataset="trec", seed=1))
    assert cut == {method: found[:1] + found[2:] for method, found in samples.items()}


def test_the_rates_are_the_sweeps_choice(table):
    assert {method: table.best_variant(method).run.settings["rate"] for method in RATES} == RATES


@pytest.mark.parametrize("dataset", GUIDE_SETS)
def test_every_method_gets_the_same_labels_and_chooses_nothing_on_validation(dataset, table):
    runs = PLANS["guide"].runs("small") + PLANS["few-shot"].runs("small")
    splits, samples = real_data(dataset), defaultdict(set)
    for run in (run for run in runs if (run.dataset, run.seed) == (dataset, 0)):
        drawn = draw(run, splits)
        samples[drawn.train.class_counts()[0]].add((drawn.train, drawn.test))
        assert all(len(grid) == 1 for grid in run.settings.values() if isinstance(grid, list))
    assert {n: len(found) for n, found in samples.items()} == dict.fromkeys(PER_CLASS, 1)
    curves = [r.details["validation_loss"] for r in table.results if "training" in r.details]
    assert {len(curve) for curve in curves} == {1}


def test_the_probe_that_is_timed_is_the_probe_that_is_scored(table):
    for timed in table.select("frozen", variant="afresh"):
        where = {"dataset": timed.run.dataset, "train_size": timed.run.train_size, "seed": 0}
        (scored,) = table.outcomes("frozen", **where)
        assert score(timed.outcomes["test"]) == pytest.approx(score(scored), abs=0.005)


def test_a_run_afresh_shares_no_work(tiny_bert, toy, tmp_path):
    run, shared = Run("toy", "frozen", tiny_bert, 16), Shared(tmp_path / "vectors")
    perform(with_settings(run, afresh=True), toy, shared=shared)
    assert not list(shared.folder.rglob("*.npz"))
    perform(run, toy, shared=shared)
    assert list(shared.folder.rglob("*.npz"))
