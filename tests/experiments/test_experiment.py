"""One experiment, from Python, from the command and from a chapter."""

import json
from dataclasses import replace

import numpy as np
import pytest

from helpers.errors import SettingError
from helpers.experiments import Record, experiment, score
from helpers.experiments.beside import cell_of, published_figures, recorded_cells
from helpers.experiments.perform import perform
from helpers.experiments.plans import mrpc_run
from helpers.experiments.result import Outcomes
from helpers.experiments.statistics import within_cell
from helpers.experiments.usual import usual_runs
from helpers.methods import METHODS, FineTune, classification_loss
from helpers.show import start
from tests.support import as_dataset, quick_settings


@pytest.fixture
def tuning(toy_dataset, tiny_bert):
    def run(**options):
        settings = quick_settings("finetune", tiny_bert)
        return experiment(toy_dataset, "finetune", 40, tiny_bert, **settings, **options)

    return run


def test_it_is_the_run_that_the_runner_would_record(tuning, own_home):
    found = tuning()
    assert perform(found.run).outcomes == found.result.outcomes
    assert len(found.splits.train) == 40
    assert tuple(found.method.predict(found.splits.test.texts)) == found.test.predictions
    assert len(set(found.constant.predictions)) == 1
    assert Record().get(found.run) is None


def test_a_readers_own_code_is_what_trains(tuning):
    class Idle(FineTune):
        def fit(self, train, validation, checkpoint=None):
            self.settings = replace(self.settings, rate=0.0)
            return super().fit(train, validation)

    def contrary(model, batch):
        return -classification_loss(model, batch)

    usual = tuning().test.loss
    assert tuning(yours={"objective": lambda *a: classification_loss(*a)}).test.loss == usual
    assert tuning(yours={"objective": contrary}).test.loss > usual
    idle = tuning(yours=Idle)
    assert (idle.test.loss > usual, idle.method.settings.batch_size) == (True, 8)
    with pytest.raises(SettingError, match=r"Unknown field 'loss'.*objective"):
        tuning(yours={"loss": contrary})


def test_the_command_prints_fractions_as_json_and_per_cent_as_text(fewlabels, toy_dataset):
    status, output, _ = fewlabels("experiment", "toy", "tfidf", "--labels", 20, "--json")
    found = json.loads(output)
    assert (status, found["labels"], found["accuracy"], found["f1"]) == (0, 20, 1.0, 1.0)
    assert found["constant"]["accuracy"] == 0.5
    _, text, errors = fewlabels("experiment", "toy", "tfidf", "--labels", 20)
    assert [line.split()[-2] for line in text.splitlines() if "constant" in line] == ["50.0"]
    assert "toy: tfidf, 20 labels" in errors


def test_joined_data_sets_share_one_encoder(
    fewlabels, toy_dataset, toy_pairs, tiny_bert, monkeypatch
):
    as_dataset(monkeypatch, "pairs", toy_pairs)
    options = "--model", tiny_bert, "--set", "epochs=1", "--json"
    found = json.loads(fewlabels("experiment", "toy+pairs", "finetune", *options)[1])
    assert found["toy"]["settings"]["tasks"] == {"toy": 48, "pairs": 48}
    assert found["toy"]["seconds"] == found["pairs"]["seconds"]
    assert ("pearson" in found["pairs"], "min_steps" in found["toy"]["settings"]) == (True, False)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("mrcp finetune", "Choose from: mrpc, sst5"),
        ("toy fine", "frozen"),
        ("toy+toy frozen", "twice"),
        ("toy+trec contrastive", "one set of classes"),
        ("toy frozen --labels 49", "from 1 to 48 labels"),
        ("toy frozen --labels 0", "from 1 to 48 labels"),
        ("toy frozen --seed -1", "seed"),
        ("stsb sg-opt --labels 5", "reads no labels"),
        ("toy finetune --set rate", "NAME=VALUE"),
        ("toy finetune --set seed=1", "argument of its own"),
        ("toy finetune --set rat=1", "Choose from: rate, epochs"),
        ("toy finetune --set rate=fast", "rate must be a number"),
        ("toy finetune --set rate=1,5", "rate must be a number"),
        ("toy finetune --set max_length=long", "max_length must be a number"),
        ("toy finetune --set from_scratch=no", "true or false"),
        ("toy finetune --set objective=mine", "only Python"),
        ("toy finetune --set test_size=all", "test_size must be a number"),
        ("toy finetune --set precision=half", "fp32"),
        ("toy concat/bow --set alphas=1", "a list"),
    ],
)
def test_a_mistake_gets_one_line(arguments, words, fewlabels, toy_dataset, tiny_bert):
    status, output, errors = fewlabels("experiment", *arguments.split(), "--model", tiny_bert)
    assert (status, output) == (2, "")
    assert words in errors.splitlines()[-1]


def test_the_runs_own_cell_comes_first_and_then_one_for_each_other_encoder():
    run = mrpc_run("finetune", "small", 500, seed=9)
    own, *others = cells = recorded_cells(run)
    assert (own, [result.run.seed for result in cells[own]]) == (cell_of(run), [0, 1, 2])
    models = [cell.model for cell in others]
    assert ("bert-base" in models, "small" in models) == (True, False)
    assert cell_of(other := replace(run, settings={"epochs": 1})) not in recorded_cells(other)


@pytest.mark.parametrize(
    ("dataset", "method", "labels", "accuracies"),
    [
        ("mrpc", "finetune", 500, [71.0]),
        ("mrpc", "finetune", 501, []),
        ("mr", "frozen", 200, [77.31]),
        ("yelp", "cca/cnn-s", None, [67.83]),
        ("yelp", "cca/cnn-s", 100, []),
        ("yelp", "stack/cnn-s", None, []),
        ("imdb", "cnn-ns", None, [96.8]),
        ("amazon", "adapter", None, [94.25]),
        ("trec", "finetune", None, [96.4]),
    ],
)
def test_a_published_figure_is_of_the_same_method_and_size(dataset, method, labels, accuracies):
    (run,) = usual_runs(dataset, method, labels)
    assert [figures["accuracy"] for _, figures in published_figures(run)] == accuracies


@pytest.mark.parametrize("method", ["contrastive", "setfit", "tapt", "smart", "vat"])
def test_the_usual_settings_follow_the_row_and_not_the_name(method, monkeypatch):
    monkeypatch.setitem(METHODS, "mine", replace(METHODS[method], name="mine"))
    mine, same, plain = (usual_runs("trec", name, 48)[0] for name in ("mine", method, "finetune"))
    assert mine.settings == same.settings != plain.settings


def test_a_cell_admits_one_more_seed_but_not_a_broken_method():
    def scoring(accuracy):
        return Outcomes((1,) * 1000, tuple((np.arange(1000) < 1000 * accuracy).tolist()), 0.0)

    cell = [scoring(accuracy) for accuracy in (0.79, 0.80, 0.81, 0.80, 0.82, 0.78)]
    assert score(cell[1]) == 0.8
    assert [within_cell(scoring(a), cell) for a in (0.7, 0.77, 0.83, 0.9)] == [0, 1, 1, 0]


def test_a_quick_chapter_needs_its_recorded_cell_unless_the_reader_changed_it(toy_dataset):
    with pytest.raises(AssertionError, match="a recorded cell for toy: tfidf"):
        start("quick", 1, "auto").experiment("toy", "tfidf")
    assert start("quick", 1, "auto", as_written=False).experiment("toy", "tfidf").scores["f1"] == 1
