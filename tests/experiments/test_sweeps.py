"""Sweeps, the choices that they pin, and the runs that wait for them."""

import json
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from helpers.errors import SettingError
from helpers.experiments import robustness
from helpers.experiments.choices import CHOSEN, is_waiting, tuned
from helpers.experiments.perform import perform, perform_all
from helpers.experiments.pinning import choice_of, choices_in, pin_choices
from helpers.experiments.plans import PLANS, plans_and_tiers
from helpers.experiments.protocols import method_for, multitask_for
from helpers.experiments.record import Record
from helpers.experiments.result import Outcomes, Result
from helpers.experiments.run import Run
from helpers.experiments.sweeps import Sweep, all_sweeps, grid
from helpers.experiments.tiers import with_settings
from helpers.experiments.usual import capped
from helpers.methods.shared import Shared
from helpers.models.hardware import Hardware
from helpers.models.pretrained import Pretrained
from tests.support import real_data

NEW_ON_BERT_BASE = ("sweeps", "robustness", "mrpc-recipe", "simpletran-variants")


@pytest.fixture
def nothing_chosen():
    pinned = dict(CHOSEN)
    CHOSEN.clear()
    yield
    CHOSEN.clear()
    CHOSEN.update(pinned)


@pytest.fixture
def all_chosen(nothing_chosen):
    CHOSEN.update({sweep.name: sweep.candidates[-1] for sweep in all_sweeps()})


def sweep_named(name):
    return next(sweep for sweep in all_sweeps() if sweep.name == name)


def result_with(run, right, loss):
    """Of ten validation examples, that many are answered rightly."""
    outcomes = Outcomes((1,) * 10, (1,) * right + (0,) * (10 - right), loss)
    return Result(run, 1, "", "", {"validation": outcomes}, {}, {}, {})


def test_the_pinned_choices_are_the_records():
    assert choices_in(Record.as_shipped()) == CHOSEN


def test_a_sweep_chooses_by_mean_score_then_by_loss_and_only_when_whole(tmp_path):
    cells = [Run("mrpc", "finetune", "tiny", 10, seed) for seed in (0, 1)]
    sweep, record = Sweep("trial", cells, grid(rate=(1, 2, 3))), Record(tmp_path)
    figures = {1: ([10, 2], 0.1), 2: ([7, 7], 0.9), 3: ([8, 6], 0.8)}
    for rate, (rights, loss) in figures.items():
        for run, right in zip(sweep.runs_of({"rate": rate}), rights, strict=True):
            assert choice_of(sweep, record) is None
            record.add(result_with(run, right, loss))
    assert choice_of(sweep, record) == {"rate": 3}


def test_pinning_a_choice_lets_in_the_runs_that_waited_for_it_alone(nothing_chosen, tmp_path):
    def methods(runs):
        return {run.method for run in runs}

    plan, sweep = PLANS["mrpc"], sweep_named("mrpc scratch")
    record = Record(tmp_path / "own", shipped=tmp_path / "none")
    assert methods(plan.runs("tiny")) == {"constant", "frozen"}
    for candidate in sweep.candidates:
        for run in sweep.runs_of(candidate):
            record.add(result_with(run, 9 if candidate["rate"] == 1e-4 else 5, 1.0))
    new = pin_choices(record, path := tmp_path / "chosen.json")
    assert new == json.loads(path.read_text(encoding="utf-8")) == {"mrpc scratch": {"rate": 1e-4}}
    assert {run.settings["rate"] for run in plan.runs("tiny") if run.method == "scratch"} == {1e-4}
    assert methods(plan.waiting("tiny")) == {"finetune", "scratch-l1", "scratch-l2"}
    assert "scratch-l1" in methods(PLANS["sweeps"].runs("tiny"))
    assert pin_choices(record, path) == {}


def test_a_waiting_run_cannot_be_performed(toy_dataset, tiny_bert):
    with pytest.raises(SettingError, match="awaits"):
        perform(tuned(Run("toy", "finetune", tiny_bert, 48), "a sweep that has not been run"))


def test_each_sweep_follows_those_that_it_needs_and_then_nothing_waits(nothing_chosen):
    for name in [sweep.name for sweep in all_sweeps()]:
        assert name not in CHOSEN
        assert not any(map(is_waiting, sweep_named(name).cells)), name
        CHOSEN[name] = sweep_named(name).candidates[0]
    assert not any(PLANS[plan].waiting(tier) for plan, tier in plans_and_tiers())


def test_no_sweep_sees_a_test_split_or_a_fold_that_its_tables_test_on(all_chosen):
    swept = [run for tier in ("tiny", "base") for run in PLANS["sweeps"].runs(tier)]
    assert swept
    assert not any(run.tested for run in swept)
    (seed,) = {run.seed for run in swept if run.dataset == "mr"}  # whose test folds rotate
    choosing = set(real_data("mr", seed).validation.texts)
    assert all(choosing.isdisjoint(real_data("mr", other).test.texts) for other in range(3))


@pytest.mark.parametrize(
    "names",
    [
        ("smart", "smart's baseline"),
        ("mrpc finetune", "mrpc scratch"),
        ("simpletran finetune", "simpletran adapter", "simpletran concat-ft"),
        ("bert-base finetune", "bert-base adapter"),
    ],
)
def test_rivals_get_as_many_trials_on_the_same_samples(names):
    def budget(sweep):
        return len(sweep.candidates), *((c.dataset, c.train_size, c.seed) for c in sweep.cells)

    assert len({budget(sweep_named(name)) for name in names}) == 1


def test_bert_base_gets_smarts_weight_and_a_radius_in_proportion(all_chosen):
    CHOSEN["smart"] = {"epsilon": 0.01, "smoothness_weight": 3.0}
    runs = [run for run in PLANS["robustness"].runs("base") if run.method == "smart"]
    found = {(run.settings["epsilon"], run.settings["smoothness_weight"]) for run in runs}
    assert found == {(0.0073, 3.0)}


@pytest.mark.lengthy
def test_that_proportion_is_the_word_vectors():
    base, tiny = (float(Pretrained.find(m).word_table().std()) for m in ("bert-base", "tiny"))
    assert base / tiny == pytest.approx(robustness.SPREAD_RATIO, abs=0.005)


def test_a_sweep_that_confirms_the_usual_rate_asks_for_no_new_run(all_chosen):
    CHOSEN.update({"bert-base adapter": {"rate": 1e-3}, "bert-base finetune": {"rate": 2e-5}})
    new = set(PLANS["simpletran-variants"].runs("base")) - set(
        PLANS["simpletran-small"].runs("base")
    )
    assert {run.method for run in new if "rate" in run.settings} == {"finetune"}


def test_a_cell_of_a_table_has_one_run_for_each_seed(all_chosen):
    for plan, tier in plans_and_tiers():
        runs = PLANS[plan].runs(tier)
        cells = Counter((r.dataset, r.method, r.variant, r.train_size, r.seed) for r in runs)
        assert max(cells.values()) == 1, (plan, tier)


def new_trainings():
    """The runs of tier `tiny`, and those that `base` gains from the later plans, by training."""
    runs = [run for plan in PLANS.values() for run in plan.runs("tiny")]
    runs += [run for plan in NEW_ON_BERT_BASE for run in PLANS[plan].runs("base")]
    trainings = defaultdict(list)
    for run in dict.fromkeys(runs):
        trainings[run.training].append(run)
    return list(trainings.values())


def test_every_run_has_valid_settings_once_the_sweeps_have_chosen(all_chosen):
    for run, *_ in new_trainings():
        (multitask_for if "tasks" in run.settings else method_for)(run, Hardware())


def cut_short(run):
    """Two steps on 24 labels, or two a class, with the tiny encoder in the place of any other."""
    run = with_settings(capped(run, 2), validation_size=12, test_size=12)
    smaller = {"tasks": dict.fromkeys(run.task_sizes, 24), "trials": 1, "sentences": 32}
    smaller["vectors"] = "tiny"
    smaller = {name: value for name, value in smaller.items() if name in run.settings}
    if run.method.startswith("sg"):
        smaller["head_width"] = 32
    run = with_settings(run, **smaller)
    most = 2 * real_data(run.dataset).train.classes if run.settings.get("balanced") else 24
    return replace(run, model=run.model and "tiny", train_size=min(run.train_size, most))


@pytest.mark.slow
def test_every_kind_of_planned_run_takes_two_steps_and_makes_a_result(all_chosen, tmp_path):
    """Runs are of one kind if they differ only in their seed, their size or a swept number."""
    kinds, shared = {}, Shared(tmp_path)
    for runs in new_trainings():
        run = runs[0]
        variant = run.variant if run.tested else run.variant.partition(":")[0]
        kinds[run.dataset, run.method, variant, *sorted(run.settings)] = runs
    for runs in kinds.values():
        data = {name: real_data(name) for name in runs[0].task_sizes}
        short = [replace(cut_short(run), seed=0) for run in runs]
        for result in perform_all(short, data, shared=shared):
            assert ("test" in result.outcomes) == result.run.tested
            assert json.loads(result.to_json())["run"]["method"] == runs[0].method
    print(len(kinds), "kinds")
