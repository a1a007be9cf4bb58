from collections import defaultdict
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from helpers.data.datasets import BUILT_IN, DATASETS
from helpers.experiments import costs, status
from helpers.experiments.cs224n import EPSILON, SHORT_STEPS, task_runs
from helpers.experiments.plans import PENALTY, PLANS, planned_runs, plans_and_tiers
from helpers.experiments.protocols import method_for, multitask_for
from helpers.experiments.record import SHIPPED, Record, lines_by_run
from helpers.experiments.robustness import untuned_run
from helpers.experiments.simpletran import simpletran_run
from helpers.experiments.statistics import score, within_band, within_cell
from helpers.experiments.tables import Table
from helpers.experiments.tiers import with_settings
from helpers.experiments.usual import capped
from helpers.methods import METHODS
from helpers.models.batch import tokenize
from helpers.models.hardware import Hardware
from helpers.models.names import CHECKPOINTS
from helpers.models.pretrained import Pretrained
from tests.support import real_data

PLANNED = planned_runs()


@pytest.fixture(scope="module")
def shipped():
    runs = [run for path in SHIPPED.iterdir() for run in lines_by_run(path)]
    return Record.as_shipped().results(runs, or_stale=True)


def test_each_data_set_has_one_file_with_a_line_for_each_run_in_order(shipped):
    assert 0 < sum(path.stat().st_size for path in SHIPPED.iterdir()) < 15e6
    for path in SHIPPED.iterdir():
        keys = [result.run.key for result in shipped if f"{result.run.dataset}.jsonl" == path.name]
        assert keys == sorted(set(keys))
        assert len(keys) == path.read_bytes().count(b"\n")


def test_every_shipped_result_belongs_to_a_plan(shipped):
    for result in shipped:
        assert result.run in PLANNED
        model = result.run.model or result.run.settings.get("vectors")
        assert result.model_revision == (CHECKPOINTS[model][1] if model else "")


@pytest.mark.parametrize("name", [spec.name for spec in BUILT_IN])
@pytest.mark.lengthy
def test_the_record_and_the_time_estimate_describe_todays_data(name, shipped):
    splits = real_data(name)
    stored = {(r.run.seed, r.data_checksum) for r in shipped if r.run.dataset == name}
    assert stored == {(seed, real_data(name, seed).checksum()) for seed, _ in stored}
    texts = tokenize(
        Pretrained.find("small").tokenizer(), splits.train.sample_at_most(790, 0).texts
    )
    mean_length = np.mean([len(ids) for ids in texts.token_ids])
    assert DATASETS[name].tokens_per_text == pytest.approx(mean_length, rel=0.1)


def test_every_planned_run_has_valid_settings():
    for run in PLANNED:
        method = (multitask_for if "tasks" in run.settings else method_for)(run, Hardware())
        forgets = run.method.startswith("scratch") or run.variant in ("from scratch", "untrained")
        assert getattr(method, "from_scratch", False) == forgets


def test_the_penalty_weights_are_the_sweeps_choice():
    table = Table.of("mrpc", "small", or_stale=True)
    assert {m: table.best_variant(m).run.settings["penalty"] for m in PENALTY} == PENALTY


def test_smarts_radius_is_the_sweeps_choice():
    best = Table.of("smart", "small", or_stale=True).best_variant("smart")
    assert best.run.settings["epsilon"] == EPSILON["small"]


@pytest.mark.lengthy
def test_smarts_radius_scales_with_the_word_vectors():
    spread = {model: float(Pretrained.find(model).word_table().std()) for model in EPSILON}
    in_proportion = EPSILON["small"] * spread["bert-base"] / spread["small"]
    assert EPSILON["bert-base"] == pytest.approx(in_proportion, rel=0.02)


def test_a_smoke_test_caps_every_network_that_a_run_trains():
    run = simpletran_run("yelp", "concat-ft/cnn-ns", "bert-base")
    assert capped(run, None) in PLANNED
    settings = capped(run, 2).settings
    assert (settings["max_steps"], settings["cnn"]["max_steps"]) == (2, 2)
    frozen = simpletran_run("yelp", "frozen", "bert-base")
    assert capped(frozen, 2) == frozen


def test_every_headline_training_with_many_labels_beats_any_one_answer(shipped):
    """An untrained head scores like the constant answer, which can pass for a result."""
    for result in shipped:
        run = result.run
        spec = METHODS[run.method]
        trained = spec.trains_encoder and spec.compared  # which leaves out training from scratch
        if trained and not run.variant and run.train_size >= 500:
            test = result.outcomes["test"]
            if (run.dataset, run.model, run.train_size, run.seed) == ("mrpc", "tiny", 500, 2):
                # This one did train, but validation liked no epoch better than an early one that
                # always answers "paraphrase". Chapter 9 says so.
                losses, held_out = result.details["train_loss"], result.outcomes["validation"]
                assert np.mean(losses[-10:]) < np.mean(losses[:10]) / 2
                assert set(held_out.predictions) == set(test.predictions) == {1}
                continue
            assert len(set(test.predictions)) > 1, run
            if not test.scored:
                assert score(test) > np.bincount(test.labels).max() / len(test.labels), run


def test_the_band_admits_every_recorded_seed(shipped):
    """A rerun is in effect another seed, so the band must be as wide as the seeds' spread."""
    cells = defaultdict(list)
    for result in shipped:
        if "test" in result.outcomes:
            cells[replace(result.run, seed=0), result.data_checksum].append(result.outcomes["test"])
    repeated = {run: seeds for (run, _), seeds in cells.items() if len(seeds) > 1}
    assert {"mrpc", "sst5", "quora", "stsb-course", "trec"} <= {run.dataset for run in repeated}
    for run, seeds in repeated.items():
        may_collapse = (run.method, run.model, run.variant) == ("vat", "tiny", "")
        kept_other_epochs = (run.dataset, run.method, run.model) == ("quora", "smart", "tiny")
        if run.settings.get("label_noise") or may_collapse or kept_other_epochs:
            # Wrong labels spread the seeds further than the band assumes. So does VAT with no
            # balance term, and so do SMART's seeds on all of Quora, which keep different epochs.
            # Such a cell needs enough seeds for a chapter to judge by their own spread, and never
            # by the band.
            assert len(seeds) >= 3, run
            assert all(within_cell(s, seeds[:i] + seeds[i + 1 :]) for i, s in enumerate(seeds)), run
        else:
            assert all(within_band(*pair, run.train_size) for pair in permutations(seeds, 2)), run


def test_smart_is_compared_with_the_very_runs_of_the_mrpc_table():
    plain = {run for run in PLANS["smart"].runs("base") if run.method == "finetune"}
    assert len(plain) == 3
    assert plain < set(PLANS["mrpc"].runs("base"))


def test_the_record_holds_every_run_of_every_tier_but_paper(shipped):
    recorded = {result.run for result in shipped}
    for plan, tier in plans_and_tiers():
        is_whole = recorded.issuperset(PLANS[plan].runs(tier)) and not PLANS[plan].waiting(tier)
        assert is_whole == (tier != "paper"), (plan, tier)


@pytest.mark.parametrize(
    "model", ["tiny", "small", pytest.param("e5-small", marks=pytest.mark.slow)]
)
def test_the_price_knows_each_encoders_size(model):
    weights = sum(p.numel() for p in Pretrained.find(model).encoder().layers.parameters())
    assert status.LAYER_WEIGHTS[model] == pytest.approx(weights, rel=0.02)


def test_a_tiny_encoders_price_is_mostly_its_steps_and_bert_bases_its_tokens(monkeypatch):
    def dearer_by(model):
        run = simpletran_run("mpqa", "finetune", model)
        prices = [status.estimated_seconds([with_settings(run, batch_size=n)]) for n in (16, 32)]
        return prices[0] / prices[1]

    monkeypatch.setattr(status, "best_hardware", Hardware)
    monkeypatch.setattr(costs, "operations_per_second", lambda hardware: 75e9)
    assert dearer_by("bert-base") < 1.3 < 1.7 < dearer_by("tiny")


def test_perturbed_tests_cost_about_five_more_readings_of_the_test_set():
    def price_of_testing(**changes):
        run = with_settings(untuned_run("finetune", "bert-base", seed=0), **changes)
        untested = replace(run, tested=False)
        return status.estimated_seconds([run]) - status.estimated_seconds([untested])

    assert 5 < price_of_testing(perturbed=True) / price_of_testing() < 6


def test_tasks_that_share_an_encoder_share_its_capped_steps_in_the_price():
    def price(**changes):
        return status.estimated_seconds(task_runs("smart", "bert-base", None, **changes))

    reading = price(max_steps=1)
    assert (price(max_steps=SHORT_STEPS) - reading) / (price() - reading) == pytest.approx(
        0.2, 0.02
    )
