import gc
import json
import os
import pickle
import signal
import subprocess
import sys
import weakref
from dataclasses import replace

import pytest

from helpers.errors import DivergedError, RecordError
from helpers.experiments.record import Record
from helpers.experiments.result import read_result
from helpers.experiments.run import Run
from helpers.experiments.runner import run_missing
from helpers.files import lock
from helpers.training.loop import Loop
from tests.support import set_recipe

# Runs the pickled runs, and kills itself without warning in the middle of the second one.
DOOMED = """
import os, pickle, signal, sys
from helpers.data import add_dataset
from helpers.experiments.record import Record
from helpers.experiments.runner import run_missing
from helpers.training.loop import Loop

toy, runs = pickle.load(sys.stdin.buffer)
add_dataset("toy", toy)
take_step = Loop.take_step

def take_step_or_die(self, state, *arguments):
    if self.seed == 1 and state.steps_done == 8:
        os.kill(os.getpid(), signal.SIGKILL)
    return take_step(self, state, *arguments)

Loop.take_step = take_step_or_die
run_missing(runs, Record(), checkpoint_seconds=0)
"""


@pytest.fixture
def runs(toy_dataset, tiny_bert, own_home):
    settings = {"rate": 1e-2, "epochs": 2, "batch_size": 8}
    return [Run("toy", "finetune", tiny_bert, 48, seed, settings) for seed in range(2)]


@pytest.fixture
def stored(toy_dataset, own_home):
    run = Run("toy", "constant", "", 47)
    run_missing([run], Record())
    return run, own_home / "results" / f"{run.key}.json"


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.lengthy
def test_after_a_kill_the_run_resumes_to_the_same_result(runs, toy, own_home, tmp_path):
    killed = subprocess.run([sys.executable, "-c", DOOMED], input=pickle.dumps((toy, runs)))
    assert killed.returncode == -signal.SIGKILL
    record, lines = Record(), []
    assert [record.state(run) for run in runs] == ["done", "missing"]

    assert run_missing(runs, record, report=lines.append) == 1
    assert lines[0].endswith("(resumed)")
    assert not list((own_home / "checkpoints").iterdir())

    undisturbed = Record(tmp_path / "again")
    run_missing(runs, undisturbed)
    for resumed, expected in zip(record.results(runs), undisturbed.results(runs), strict=True):
        assert (resumed.outcomes, resumed.details) == (expected.outcomes, expected.details)


def test_a_run_that_another_runner_holds_is_left_to_it(runs):
    with lock(runs[0].key):
        run_missing(runs, Record())
    assert [Record().state(run) for run in runs] == ["missing", "done"]


def test_a_spent_budget_starts_nothing(runs):
    assert run_missing(runs, Record(), budget_minutes=0) == 0
    assert Record().results(runs) == []


def test_a_diverged_run_has_no_score_and_the_others_go_on(runs):
    runs[0] = replace(runs[0], settings={"rate": 1e30})
    with pytest.raises(DivergedError, match=r"Not recorded: toy: finetune.*seed 0"):
        run_missing(runs, Record())
    assert [Record().state(run) for run in runs] == ["missing", "done"]


def test_a_sweep_never_sees_the_test_split(runs):
    run_missing([swept := replace(runs[0], tested=False)], Record())
    assert list(Record().get(swept).outcomes) == ["validation"]


def test_a_result_keeps_outcomes_and_provenance_but_no_text(stored, toy):
    run, path = stored
    result = read_result(path)
    assert (result.run, result.data_checksum) == (run, toy.checksum())
    assert result.outcomes["test"].labels == toy.test.labels
    assert result.cost["peak_memory_mb"] > 0
    assert result.to_json() == path.read_text(encoding="utf-8")
    assert "film" not in result.to_json()


def test_a_new_recipe_makes_a_result_stale_until_it_is_run_again(stored, monkeypatch):
    run, _ = stored
    set_recipe(monkeypatch, "constant", 2)
    assert (Record().state(run), Record().get(run)) == ("stale", None)
    run_missing([run], Record())
    assert Record().get(run).recipe == 2


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: text.replace('"loss": 0.', '"loss": 1.'), "checksum does not match"),
        (lambda text: json.dumps(json.loads(text) | {"format": 2}), "later release"),
    ],
)
def test_a_damaged_result_is_named_and_left_alone(stored, damage, message):
    run, path = stored
    path.write_text(damaged := damage(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(RecordError, match=message) as caught:
        run_missing([run], Record())
    assert str(path) in str(caught.value)
    assert path.read_text(encoding="utf-8") == damaged


def test_shipping_copies_only_what_the_package_lacks(stored, tmp_path):
    run, path = stored
    record = Record(shipped=tmp_path / "package")
    assert [record.ship([run, run, replace(run, seed=1)]) for _ in range(2)] == [1, 0]
    assert json.loads((record.shipped / "toy.jsonl").read_bytes()) == json.loads(path.read_bytes())


def test_every_field_of_a_run_is_in_its_key():
    run = Run("toy", "finetune", "a/b", 48, 0, {"rate": 1, "epochs": 2})
    changes = {"model": "a-b", "settings": {"rate": 2}, "variant": "x", "tested": False}
    assert len({run.key, *(replace(run, **{k: v}).key for k, v in changes.items())}) == 5
    assert run.key == replace(run, settings={"epochs": 2, "rate": 1}).key


def test_no_model_outlives_its_run(runs, monkeypatch):
    models, alive = [], []

    def count_the_living():
        gc.collect()
        alive.append(sum(model() is not None for model in models))

    def train(loop, model, *arguments, original=Loop.train):
        count_the_living()
        models.append(weakref.ref(model))
        return original(loop, model, *arguments)

    monkeypatch.setattr(Loop, "train", train)
    run_missing([replace(runs[0], method="smart"), runs[1]], Record())
    count_the_living()
    assert alive == [0, 0, 0]
