"""A user's results folder, as release 0.1.0 wrote it. It must never be made anew."""

import json
import shutil
from pathlib import Path

import pytest

from helpers.experiments.plans import planned_runs
from helpers.experiments.record import Record
from helpers.experiments.run import Run

STORED = Path(__file__).parent / "format-1"
FEW = {"validation_size": 20, "test_size": 24, "precision": "fp32"}
TUNED = FEW | {"rate": 0.01, "epochs": 2, "batch_size": 8}
SHARED = TUNED | {"tasks": {"sst5": 20, "stsb-course": 16}}
# For each split of each run: the sum of its labels, and the sum of its predictions.
SUMS = {
    Run("yelp", "finetune", "tiny-bert", 32, 1, TUNED): {"validation": (14, 0), "test": (13, 0)},
    Run("mrpc", "frozen", "tiny-bert", 32, 0, FEW, "sweep", tested=False): {"validation": (14, 20)},
    Run("stsb", "untuned", "tiny-bert", 0, 0, FEW): {
        "validation": (55.1, 19.800313),
        "test": (67.967, 23.686976),
    },
    Run("sst5", "smart", "tiny-bert", 20, 0, SHARED): {"validation": (41, 20), "test": (46, 24)},
    Run("stsb-course", "smart", "tiny-bert", 16, 0, SHARED): {
        "validation": (58.167, 61.204489),
        "test": (68.55, 73.448601),
    },
}


def test_results_stored_in_format_1_open_whole(own_home):
    shutil.copytree(STORED, own_home / "results")
    results = Record().results(SUMS, or_stale=True)
    assert [result.run for result in results] == list(SUMS)
    assert len(results) == len(list(STORED.iterdir()))
    for result in results:
        stored = json.loads((STORED / f"{result.run.key}.json").read_text(encoding="utf-8"))
        for field in stored.keys() - {"format", "run", "outcomes", "checksum"}:
            assert getattr(result, field) == stored[field]
        assert result.outcomes.keys() == SUMS[result.run].keys()
        for split, found in result.outcomes.items():
            assert len(found.labels) == len(found.predictions) == FEW[f"{split}_size"]
            sums = sum(found.labels), sum(found.predictions)
            assert sums == pytest.approx(SUMS[result.run][split])
            assert found.loss == stored["outcomes"][split]["loss"]


def test_those_of_no_plan_open_as_superseded(own_home, fewlabels):
    shutil.copytree(STORED, own_home / "results")
    assert {result.run for result in Record().superseded(planned_runs())} == set(SUMS)
    code, out, _ = fewlabels("results", "superseded")
    assert code == 0
    assert all(run.dataset in out for run in SUMS)
