"""What other programs export, and what Python programs hold, reads as the same rows."""

import json
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from helpers.data.examples import SCORES, Examples
from helpers.data.own import read_labelled, read_texts
from tests.data.own_samples import (
    LABELS,
    ROWS,
    TEXTS,
    as_csv,
    as_json_lines,
    refusal,
    rows_of,
    texts_of,
    written,
)

FRAME = pd.DataFrame({"text": TEXTS, "label": LABELS})
RECORDS = FRAME.to_dict("records")
ORIENTS = ["columns", "index", "records", "split", "table", "values"]


def studio_task(text, label):
    result = [{"type": "choices", "value": {"choices": [label]}}]
    return {"id": 1, "annotations": [{"result": result}], "data": {"text": text}, "project": 3}


EXPORTS = {
    **{f"{orient}.json": FRAME.to_json(orient=orient) for orient in ORIENTS},
    "named-rows.json": FRAME.rename(index="row {}".format).to_json(orient="index"),
    "indented.json": json.dumps(RECORDS, indent=2),
    "array.jsonl": json.dumps(RECORDS),
    "array.txt": json.dumps(RECORDS, indent=1),
    "long-line.json": json.dumps([record | {"id": "x" * 50_000} for record in RECORDS]),
    "wrapped.json": json.dumps({"version": "1", "data": RECORDS}),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "nested.jsonl": as_json_lines({"text": t, "meta": {"label": y}} for t, y in ROWS),
    "doccano.jsonl": as_json_lines({"text": t, "label": [y], "Comments": []} for t, y in ROWS),
    "studio.json": json.dumps([studio_task(*row) for row in ROWS]),
    "studio-min.json": json.dumps(
        [{"text": t, "choice": y, "annotator": i % 3} for i, (t, y) in enumerate(ROWS)]
    ),
    "prodigy.jsonl": as_json_lines(
        {"text": t, "options": [{"id": "pos"}], "accept": [y], "answer": "accept"} for t, y in ROWS
    ),
    "python-lists.csv": FRAME.assign(label=[[y] for y in LABELS]).to_csv(),
    "fasttext.txt": "\n".join(f"__label__{y} {t}" for t, y in ROWS),
    "fasttext.csv": "\n".join(f"__label__{y} , {t}" for t, y in ROWS),
    "fasttext.train": "\n".join(f"{t}\t__label__{y}" for t, y in ROWS),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports(tmp_path, name):
    data = read_labelled(path := written(tmp_path, EXPORTS[name], name))
    assert (rows_of(data), data.warnings) == (ROWS, ())
    assert texts_of(path)[1] == TEXTS


def test_a_label_that_prodigy_rejected_is_no_label(tmp_path):
    wrong = [{"text": "It is fine.", "label": "neg", "answer": a} for a in ("reject", "ignore")]
    records = [record | {"answer": "accept"} for record in RECORDS] + wrong
    records = [record | {"_task_hash": i} for i, record in enumerate(records)]
    data = read_labelled(written(tmp_path, as_json_lines(records), "a.jsonl"))
    assert rows_of(data) == ROWS
    assert "2 rows (lines 25, 26)" in data.warnings[0]
    answers = {"pos": "accept", "neg": "reject"}
    records = [{"text": t, "label": "GOOD", "answer": answers[y], "_view_id": "a"} for t, y in ROWS]
    assert rows_of(read_labelled(records)) == [(t, answers[y]) for t, y in ROWS]


def test_a_column_called_answer_makes_no_export_of_prodigy(tmp_path):
    rows = [(t, "accept" if i % 3 else "reject", y) for i, (t, y) in enumerate(ROWS)]
    data = read_labelled(written(tmp_path, as_csv(rows, "text,answer,label")))
    assert (rows_of(data), data.warnings) == (ROWS, ())


def test_examples_are_a_source():
    numbers = tuple(int(y == "pos") for y in LABELS)
    for texts in (tuple(zip(TEXTS)), tuple(zip(TEXTS, reversed(TEXTS), strict=True))):
        data = read_labelled(examples := Examples(texts, numbers, 2))
        assert (data.examples, data.given_labels, data.warnings) == (examples, (0, 1), ())
        scored = Examples(texts, numbers, SCORES)
        assert tuple(text for _, text in read_texts(scored)[2]) == texts
        assert "scores, not classes" in refusal(scored)
        assert "their own labels" in refusal(examples, LABELS)


def test_several_arrays_are_named(tmp_path):
    path = written(tmp_path, json.dumps({"train": RECORDS, "test": RECORDS}), "a.json")
    assert "'train', 'test'" in refusal(path)


def test_a_key_that_appears_late(tmp_path):
    early = [{"text": f"Unread note {i}", "source": "ab"[i % 2]} for i in range(9000)]
    data = read_labelled(written(tmp_path, as_json_lines(early + RECORDS), "a.jsonl"))
    assert rows_of(data) == ROWS
    assert "no label: 9,000 rows" in data.warnings[0]
    records = [{"source": f"web shop {i}"} for i in range(2100)] + [{"review": "It is fine."}]
    path = written(tmp_path, as_json_lines(records), "b.jsonl")
    for options in ({}, {"usual": ["review"]}, {"text": "review"}):
        assert texts_of(path, **options)[:2] == (["review"], [""] * 2100 + ["It is fine."])


def test_parquet(tmp_path, monkeypatch):
    FRAME.set_axis(range(100, 52, -2)).sample(frac=1).sort_index(ascending=False).to_parquet(
        path := tmp_path / "train"
    )
    assert rows_of(read_labelled(path)) == ROWS
    assert "no whole Parquet" in refusal(written(tmp_path, path.read_bytes()[:-20], "cut.parquet"))
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "fewlabels[parquet]" in refusal(path)


def workbook(folder, sheets, states=()):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in [("text", "label"), *rows]:
            sheet.append(row)
        sheet.sheet_state = dict(states).get(title, "visible")
    book.remove(book.active)
    book.active = len(sheets) - 1
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_never_read(tmp_path, state):
    path = workbook(tmp_path, {"old": ROWS * 2, "new": ROWS}, {"old": state})
    assert rows_of(read_labelled(path)) == rows_of(read_labelled(path, sheet=1)) == ROWS
    assert "no visible sheet 'old'" in refusal(path, sheet="old")


def test_of_several_sheets_the_fullest_is_read_and_that_is_said(tmp_path):
    path = workbook(tmp_path, {"pilot": ROWS[:22], "final": ROWS, "1": ROWS[:20]})
    data = read_labelled(path)
    assert rows_of(data) == ROWS
    assert all(word in data.warnings[0] for word in ("'final'", "'pilot'", "--sheet"))
    for sheet, count in {"Pilot": 22, 1: 22, "2": 24, "1": 20}.items():
        data = read_labelled(path, sheet=sheet)
        assert (rows_of(data), data.warnings) == (ROWS[:count], ())
    assert texts_of(path, sheet="pilot")[1] == TEXTS[:22]
    assert "'pilot', 'final', '1'" in refusal(path, sheet=0)
    assert "--sheet" in refusal(path, label="mood")
    assert "--sheet is for" in refusal(written(tmp_path, as_csv(ROWS)), sheet=1)


@pytest.mark.parametrize(
    "holder",
    [
        list,
        tuple,
        np.array,
        iter,
        pd.Index,
        pd.Categorical,
        pd.DataFrame,
        lambda values: np.array(values).reshape(-1, 1),
        lambda values: pd.Series(values, index=[7] * len(values), dtype="string"),
        lambda values: pd.Series(values, index=range(len(values), 0, -1)),
        lambda values: pd.Series(values, pd.MultiIndex.from_arrays([values, values])),
    ],
)
def test_the_same_rows_in_any_holder(holder):
    texts, labels = ["text", *TEXTS], ["pos", *LABELS]
    assert rows_of(read_labelled(holder(texts), holder(labels))) == [("text", "pos"), *ROWS]
    assert texts_of(holder(texts))[1] == texts


def test_missing_and_numeric_texts_keep_their_places():
    assert texts_of(pd.DataFrame({"id": ["12", None, "14"]}))[1] == ["12", "", "14"]
    assert texts_of(pd.Series([pd.NA, np.float32("nan")]))[1] == ["", ""]


def test_a_frame_with_no_columns_is_empty():
    assert "is empty" in refusal(pd.DataFrame(index=[1, 2]))


def test_series_in_different_orders_are_refused():
    shuffled = FRAME.label.sample(frac=1, random_state=0)
    assert "different orders" in refusal(FRAME.text, shuffled)
    assert "different orders" in refusal(FRAME[["text"]], shuffled)
    assert rows_of(read_labelled(FRAME.text, shuffled.loc[FRAME.index])) == ROWS
    assert "same order" in refusal(set(TEXTS), LABELS)
