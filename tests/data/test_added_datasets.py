"""A data set that a reader adds from a notebook."""

import re
from dataclasses import replace

import numpy as np
import pytest

from helpers.data import DATASETS, Examples, Splits, add_dataset, load
from helpers.data.datasets import all_texts
from helpers.errors import SettingError
from helpers.experiments.record import Record
from helpers.experiments.run import Run
from helpers.experiments.runner import run_missing
from tests.support import ROOT

THIRTY = Examples(tuple((f"text {i}",) for i in range(30)), (0, 1) * 15, 2)


@pytest.fixture(autouse=True)
def forget_what_a_test_adds():
    known = set(DATASETS)
    yield
    for name in set(DATASETS) - known:
        del DATASETS[name]


def test_the_manuals_example_runs(capsys):
    page = (ROOT / "book" / "reference" / "data.md").read_text(encoding="utf-8")
    exec(re.search(r"## A data set of your own.*?```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out == "1.0\n"


def test_only_the_splits_that_were_not_given_are_cut(toy):
    add_dataset("mine", THIRTY)
    tested = [text for seed in range(10) for text in load("mine", seed).test.texts]
    assert sorted(tested) == sorted(all_texts("mine")) == sorted(THIRTY.texts)
    assert DATASETS["mine"].sizes == (24, 3, 3)

    add_dataset("mine", (THIRTY, toy.test))
    assert load("mine", 0) == load("mine", 1)
    assert (load("mine").test, DATASETS["mine"].sizes) == (toy.test, (27, 3, 16))

    add_dataset("mine", toy)
    assert load("mine", 5) == toy


def test_results_on_earlier_data_of_the_same_name_are_stale(own_home):
    runs = [Run("mine", "constant", "", 20, seed) for seed in (0, 13)]
    add_dataset("mine", THIRTY)
    assert run_missing(runs, Record()) == 2
    add_dataset("mine", THIRTY)
    assert Record().lacking(runs) == []
    add_dataset("mine", THIRTY.with_shuffled_labels(0))
    assert [Record().state(run) for run in runs] == ["stale", "stale"]
    assert run_missing(runs, Record()) == 2


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("mrpc", THIRTY, "has a data set called 'mrpc'"),
        ("a/b", THIRTY, "letters, digits and hyphens"),
        ("mine", [("a text", 0)], "is Examples, a pair"),
        ("mine", (THIRTY.texts, THIRTY.labels), "is Examples, a pair"),
        ("mine", THIRTY.take(range(9)), "at least 10 different texts"),
        ("mine", Splits(THIRTY, THIRTY.take([]), THIRTY), "is empty"),
        ("mine", (THIRTY, replace(THIRTY, classes=3)), "number of classes"),
        ("mine", THIRTY + Examples((("a", "b"),), (0,), 2), "single texts or pairs"),
        ("mine", replace(THIRTY, classes=300), "256 classes at most"),
        ("mine", replace(THIRTY, labels=tuple(np.array(THIRTY.labels))), "tolist"),
    ],
)
def test_a_bad_data_set_is_refused_and_stays_unknown(name, data, cause):
    with pytest.raises(SettingError, match=cause):
        add_dataset(name, data)
    with pytest.raises(SettingError, match="Unknown data set 'mine'"):
        load("mine")
