"""Labels come back as they were given, and what is not one label a row is named."""

import json
from enum import IntEnum

import numpy as np
import pandas as pd
import pytest

from helpers.data.own import read_labelled
from tests.data.own_samples import LABELS, ROWS, TEXTS, as_csv, refusal, rows_of, written

Mood = IntEnum("Mood", ["SAD", "GLAD"])


def cycled(labels):
    return [labels[i % len(labels)] for i in range(len(TEXTS))]


def assert_given(data, labels):
    found = [data.given_labels[k] for k in data.examples.labels]
    assert json.dumps(found) == json.dumps(labels)  # which tells 1 from 1.0, True and "1"
    assert {type(label) for label in found} <= {bool, int, float, str}


@pytest.mark.parametrize(
    "pair",
    [(0, 10), (False, True), (1.0, 2.5), ("+1", "-1"), ("+", "-"), ("1.0", " 2"), tuple(Mood)],
)
def test_labels_are_kept_as_given(tmp_path, pair):
    labels = cycled(pair)
    frame = pd.DataFrame({"text": TEXTS, "weight": np.linspace(0, 1, 24), "label": labels})
    for held in (labels, np.array(labels), pd.Series(labels), pd.Categorical(labels)):
        assert_given(read_labelled(TEXTS, held), labels)
    frame.to_json(tmp_path / "a.json")
    frame.to_parquet(tmp_path / "a.parquet")
    for source in (frame, tmp_path / "a.json", tmp_path / "a.parquet"):
        assert_given(read_labelled(source), labels)


@pytest.mark.parametrize(("pair", "dtype"), [((3, 4), "Int64"), ((True, False), "boolean")])
def test_nullable_labels(tmp_path, pair, dtype):
    labels = cycled(pair)[:-1]
    frame = pd.DataFrame({"text": TEXTS, "label": pd.array([*labels, None], dtype)})
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    for source in (frame, tmp_path / "a.xlsx"):
        assert_given(read_labelled(source), labels)


def test_a_full_stop_or_wide_letters_make_no_new_class():
    data = read_labelled(TEXTS, cycled(["pos", "pos.", "ｐｏｓ", "neg"]))
    assert data.summary()["labels"] == {"neg": 6, "pos": 18}


def test_text_formats_and_other_types_give_the_class(tmp_path):
    path = written(tmp_path, as_csv(zip(TEXTS, cycled(["+1", "0.0"]), strict=True)))
    assert read_labelled(path).given_labels == ("0", "1")
    days = np.array(cycled(["2020-01-01", "2020-01-02"]), "datetime64[ns]")
    data = read_labelled(TEXTS, days)
    assert data.given_labels == data.classes


@pytest.mark.parametrize("separator", ["#", "|", ";", ",", ", ", "\n"])
def test_several_labels_in_a_cell(separator):
    tags = [["price"], ["build"], ["size"], ["price", "build"], ["price", "size"]]
    message = refusal(TEXTS, cycled([separator.join(row) for row in tags]))
    assert "several labels in 9 rows" in message
    assert "keep the main one" in message


@pytest.mark.parametrize(
    "labels",
    [
        ["a#b", "b#a", "a", "b", "c#d#e"],
        ["('a',)", "('a', 'b')"],
        ["{'a'}", "{'a', 'b'}"],
        ["[5]", "[5, 9]"],
        ["[a]", "[b]", "[c]", "[a, b]", "[a, c]"],
        ["{a}", "{b}", "{c}", "{a,b}", "{a,c}"],
        [["a"], ["a", "b"]],
        [{"a"}, {"a", "b"}],
        ["['a']", "['a', 'b']"],
        ["['a']", "['a' 'b']"],
        ["[1]", "[1 2]"],
        ["a", '{"choices": ["a", "b"]}'],
        list(np.eye(3)),
    ],
)
def test_other_forms_of_several_labels(labels):
    assert "name this column with --label" in refusal(TEXTS, cycled(labels))
    data = read_labelled(TEXTS, cycled(labels), label="label")
    assert (len(data.examples), len(data.classes)) == (len(TEXTS), len(labels))
    assert "may be several labels" in data.warnings[0]


def test_a_few_rows_with_several_labels_are_left_out():
    data = read_labelled([*TEXTS, "Both"], [*([y] for y in LABELS), ["pos", "neg"]])
    assert rows_of(data) == ROWS
    assert data.warnings[0].startswith("Left out, with several labels: 1 row (position 24).")


@pytest.mark.parametrize(
    "labels",
    [
        ["pos", "neg", "pos/neg"],
        ["Fiction", "Science", "Crime", "Science Fiction", "Crime Fiction"],
        ["Home", "Garden", "Health", "Beauty", "Home & Garden", "Health & Beauty", "Toys & Games"],
        ["Home", "Garden", "Health", "Beauty", "Home, Garden", "Health, Beauty"],
        ["billing", "account", "shipping", "billing/account", "shipping/billing", "billing/refund"],
        ["billing", "account", "shipping", "billing|account", "shipping|billing", "billing|refund"],
        ["EUR/USD", "USD/EUR", "GBP/USD"],
        ["a", "b", "c", "a+b", "a+c"],
        ["a#b", "b#a", "c"],
        ["a;b", "a;c", "b;c", "a;b;c"],
        ["[a]", "[a, b]"],
        ["{a,b}", "{c}"],
    ],
)
@pytest.mark.parametrize("common", [0, 60])
def test_what_may_be_several_labels_is_a_class_with_a_warning(labels, common):
    labels = labels * 5 + ["other"] * common * 5
    data = read_labelled([f"Note {i}" for i in range(len(labels))], labels)
    assert [label for _, label in rows_of(data)] == labels
    assert "may be several labels" in data.warnings[0]


def test_a_rare_combination_is_not_left_out_on_a_guess():
    labels = ["a", "b", "c"] * 20 + ["a;b", "a;c"]
    data = read_labelled([f"Note {i}" for i in range(len(labels))], labels)
    assert [label for _, label in rows_of(data)] == labels
    assert "may be several labels ('a;b', 'a;c'): 2 rows" in data.warnings[0]


@pytest.mark.parametrize(
    "labels",
    [
        ["Sci/Tech", "World", "Home, Garden"],
        ["good", "very good", "bad", "very bad"],
        ["sport", "sport/golf", "sport/tennis"],
        ["C", "C#", "C++", "F#"],
        ["1", "1,5", "2,5", "5"],
        ["[spam]", "[ham]"],
        ["(0, 2]", "(2, 5]", "[5, 9]"],
        ["[0, 4]", "[5, 9]"],
        ["1/5", "2/5", "5/5"],
        ["food#price", "food#taste", "drink#price"],
        ["['very good']", "['5 10 stars']"],
        ["-1", "1"],
        ["+", "-", "0"],
        ["-2", "-1", "0", "1"],
    ],
)
def test_what_only_looks_odd_is_ordinary(labels):
    data = read_labelled(TEXTS, cycled(labels))
    assert (len(data.classes), data.warnings) == (len(labels), ())


@pytest.mark.parametrize("pair", [(0, 1), (False, True), ("No", "Yes"), (0.0, 1.0)])
def test_columns_of_yes_and_no(pair):
    no, yes = pair
    frame = pd.DataFrame({"text": TEXTS, "price": cycled(pair), "quality": cycled([no, no, yes])})
    assert "several labels" in refusal(frame)
    assert read_labelled(frame, label="price").examples.class_counts() == (12, 12)
    frame.columns = ["text", "target", "verified"]
    assert read_labelled(frame).label_column == "target"


@pytest.mark.parametrize(
    "cell", ['[{"start": 0, "labels": ["a"]}]', "{'a': 1}", '{"a": true}', [[0, 3, "a"]], {"a": 1}]
)
def test_json_is_no_label(cell):
    assert "holds JSON" in refusal(TEXTS, cycled([cell, []]))


@pytest.mark.parametrize("mark", [-1, -1.0, -100, "?", "N/A", "UNLABELED", "not_labelled", "-"])
def test_a_placeholder_is_kept_with_a_warning(mark):
    data = read_labelled(TEXTS, cycled([0, 1, mark]))
    (warning,) = data.warnings
    assert len(data.classes) == 3
    assert "'not labelled': 8 rows" in warning
    assert "empty those cells" in warning
