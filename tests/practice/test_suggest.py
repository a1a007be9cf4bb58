"""Choosing rows to label, and the rounds of `compare` that follow."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers.errors import FewLabelsError, FewLabelsWarning
from helpers.methods.embedder import Embedder, Remembered
from helpers.models.hardware import best_hardware
from helpers.models.pretrained import Pretrained
from helpers.practice import (
    load,
    margins,
    report,
    suggest,
    suggestion,
    uncertain_and_varied,
    varied,
)

STORED = Path(__file__).parent / "format-1"
pytestmark = pytest.mark.filterwarnings("ignore::helpers.errors.FewLabelsWarning")


def blobs(sizes):
    """Tight clusters in different directions, and the cluster of each row."""
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(0, 0.01, (len(cluster), 8))
    return np.eye(8)[cluster] + noise, cluster


def test_a_varied_batch_has_a_row_of_each_kind_that_has_no_label():
    vectors, cluster = blobs([5, 200, 20, 40])
    assert cluster[varied(vectors, 4)].tolist() == [1, 3, 2, 0]
    with_one_labelled = np.vstack([vectors, np.eye(8)[1]])
    assert cluster[varied(with_one_labelled, 3, labelled=1)].tolist() == [3, 2, 0]
    assert len(set(varied(np.ones((30, 8)), 7))) == 7


def test_the_chosen_rows_are_uncertain_and_not_all_alike():
    vectors, cluster = blobs([20, 5, 5, 100])
    first = np.array([0.5, 0.55, 0.6, 0.99])[cluster]
    probabilities = np.column_stack([first, 1 - first])
    assert cluster[uncertain_and_varied(probabilities, vectors.__getitem__, 3)].tolist() == [
        0,
        1,
        2,
    ]
    assert margins(np.array([[0.2, 0.5, 0.3]])) == pytest.approx([0.2])


@pytest.fixture
def read_by_encoder(monkeypatch):
    texts, call = [], Embedder.__call__
    monkeypatch.setattr(Embedder, "__call__", lambda self, t: texts.extend(t) or call(self, t))
    return texts


@pytest.mark.lengthy
def test_the_whole_loop_offers_and_encodes_no_row_twice(
    fewlabels, reviews, tiny_bert, tmp_path, monkeypatch, read_by_encoder
):
    monkeypatch.chdir(tmp_path)
    truth = dict(zip(*reviews, strict=True))
    pd.DataFrame({"id": range(60), "said": reviews[0]}).to_csv("sheet.csv", index=False)
    files, offered, options = ["sheet.csv"], [], ["--model", tiny_bert]
    for name, start in [("1.csv", options), ("2.csv", ["m"]), ("3.csv", ["m"])]:
        read_by_encoder.clear()
        assert fewlabels("suggest", *start, *files, "--count", 14, "--output", name)[0] == 0
        assert len(read_by_encoder) == {"1.csv": 60, "2.csv": 46, "3.csv": 0}[name]
        batch = pd.read_csv(name)
        assert list(batch) == ["line", "said", "suggested", "label"]
        assert batch["said"].tolist() == [reviews[0][line - 2] for line in batch["line"]]
        assert batch["label"].isna().all()
        if start == ["m"]:
            assert batch["suggested"].tolist() == load("m").predict(name)["label"].tolist()
        batch.assign(label=batch["said"].map(truth)).to_csv(name, index=False, sep=";")
        files.append(name)
        offered += batch["said"].tolist()
        read_by_encoder.clear()
        saving = ["--method", "frozen", "--save", "m", "--force", "--json"]
        found = json.loads(fewlabels("compare", *files, *options, *saving)[1])
        assert found["rows"] == found["suggested_rows"] == len(set(offered)) == len(offered)
        assert "no random sample" in found["warnings"][-1]
        assert not read_by_encoder
    code, _, err = fewlabels("suggest", "m", "sheet.csv", "--output", "1.csv", "--force")
    assert (code, "has labels in it" in err) == (2, True)
    _, out, err = fewlabels("suggest", "m", "sheet.csv", "--count", 60)
    assert set(pd.read_csv(io.StringIO(out))["said"]) == set(truth) - set(offered)
    assert "Name every batch after the sheet" in err


@pytest.mark.parametrize("method", ["", "constant", "tfidf", "concat", "sg-frozen", "finetune"])
def test_no_labelled_row_and_no_near_copy_is_offered(method, tiny_bert, monkeypatch):
    monkeypatch.setattr(suggestion, "DEFAULT_MODEL", tiny_bert)
    texts = ["good film", "bad film", "a film", "Good film!", "BAD film #12", "A film (ref 1003)"]
    texts += ["new one", "New one.", "", "in a batch", "two labels"]
    labels = ["good", "bad", *[None] * 8, ["good", "bad"]]
    frame = pd.DataFrame({"text": texts, "label": labels}, index=range(50, 61))
    batch = pd.DataFrame({"text": ["In a batch", "a film"], "suggested": "bad", "label": ["a", ""]})
    options = {"batches": batch, "label": "label", "saved": method and STORED / method}
    with pytest.warns(FewLabelsWarning, match="Only 2 of the 25 rows"):
        found = suggest(frame, **options)
    assert found["text"].sort_index().to_dict() == {52: "a film", 56: "new one"}
    assert found["suggested"].isna().all() == (method in ("", "constant"))


def test_pairs_and_formulas_come_back_as_they_went(fewlabels, quickly, reviews, tmp_path):
    pairs = [(f"={text}", "a film") for text in reviews[0]]
    quickly(pairs[:30], reviews[1][:30], methods="frozen").save(tmp_path / "m")
    rows = [[*pair, reviews[1][i] if i < 30 else ""] for i, pair in enumerate(pairs)]
    pd.DataFrame(rows, columns=["line", "b", "label"]).to_csv(sheet := tmp_path / "s.csv")
    names = ["--text", "line", "--text", "b"]
    header, *rows = csv.reader(io.StringIO(fewlabels("suggest", tmp_path / "m", sheet, *names)[1]))
    assert header == ["line", "line (text)", "b", "suggested", "label"]
    assert {row[1][:2] for row in rows} == {"'="}
    pd.DataFrame(rows, columns=header).assign(label="bad").to_csv(tmp_path / "b.csv", index=False)
    out = fewlabels("suggest", tmp_path / "m", sheet, tmp_path / "b.csv", *names)[1]
    assert len(out.splitlines()) == 1 + 5
    assert "reads pairs of texts" in fewlabels("suggest", tmp_path / "m", sheet, *names[:2])[2]


def test_a_large_sheet_is_sampled_and_the_next_round_reads_little_more(
    tiny_bert, reviews, monkeypatch, read_by_encoder
):
    monkeypatch.setattr(suggestion, "MOST_READ", 20)
    batch = suggest(reviews[0], count=4, model=tiny_bert).assign(label="good")
    assert len(read_by_encoder) == 20
    suggest(reviews[0][::-1], batches=batch, count=4, model=tiny_bert)
    assert len(read_by_encoder) == 24


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["s.csv", "--count", "0"], "a row or more"),
        (["s.csv", "--seed", "-1"], "seed"),
        (["m"], "name the sheet"),
        (["missing", "s.csv"], "Cannot read missing"),
        ([".", "s.csv"], "holds no saved model"),
        (["m", "s.csv", "--model", "small"], "its own encoder"),
        (["m", "s.csv", "--output", "s.csv", "--force"], "is being read"),
        (["m", "s.csv", "--output", "batch.xlsx"], "name it batch.csv"),
        (["m", "s.csv", "done.csv"], "no row left to label"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, fewlabels, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED / "tfidf", "m")
    Path("s.csv").write_text("text,label\ngood film,\nbad film,\n", encoding="utf-8")
    Path("done.csv").write_text("text,label\ngood film,good\nbad film,bad\n", encoding="utf-8")
    code, out, err = fewlabels("suggest", *arguments)
    assert (code, out, cause in err.splitlines()[-1]) == (2, "", True)


def test_rows_with_no_label_serve_as_unlabelled_text(quickly, reviews):
    more = [f"film {i}" for i in range(100)]

    def tried(rows, **options):
        found = quickly(reviews[0] + more[:rows], reviews[1] + [None] * rows, budget=0, **options)
        return {skipped.name for skipped in found.skipped}, found.validation.builder.unlabelled

    assert ("sg/frozen" in tried(100)[0], "sg/frozen" in tried(99)[0]) == (True, False)
    assert tried(5, methods="sg/frozen") == ({"sg/frozen"}, more[:5])


def test_the_budget_is_charged_only_for_texts_that_are_new(quickly, reviews):
    def seconds(rows, **options):
        found = quickly(*(side[:rows] for side in reviews), methods="frozen", budget=0, **options)
        return found.validation.builder.seconds_to_prepare(suggestion.candidate_named("frozen"))

    quickly(*(side[:45] for side in reviews), methods="frozen")
    assert seconds(60) == pytest.approx(seconds(60, resume=False) / 4)


def test_word_counts_alone_load_no_encoder(quickly, reviews, tmp_path, monkeypatch):
    found, find = [], Pretrained.find
    monkeypatch.setattr(Pretrained, "find", lambda model: found.append(model) or find(model))
    monkeypatch.delattr(Pretrained, "load")
    quickly(*reviews, methods="tfidf").save(tmp_path / "m")
    assert (len(found), len(suggest(["good", "bad"], saved=tmp_path / "m", count=1))) == (1, 1)


def test_the_vectors_of_other_texts_stay_on_the_disk(tiny_bert, own_home):
    def remembered():
        return Remembered(Embedder(tiny_bert, 16, best_hardware()), own_home)

    remembered()([("good",), ("bad",)])
    remembered()([("film",)])
    embed = remembered()
    assert list(embed.unknown([("film",), ("new",)]).values()) == [("new",)]
    assert len(embed.known) == 1


def test_a_batch_is_no_larger_than_a_person_would_label(reviews, monkeypatch):
    monkeypatch.setattr(suggestion, "LARGEST_BATCH", 10)
    with pytest.raises(FewLabelsError, match="at most 10 rows"):
        suggest(reviews[0], count=11, model="no such model")


def test_hard_rows_do_not_turn_the_model_into_the_constant_answer(quickly, reviews):
    labels = np.random.default_rng(0).permutation(reviews[1])
    rows = pd.DataFrame({"text": reviews[0], "label": labels})
    plain = quickly(rows[:20], batches=rows[20:], methods=["tfidf", "constant"])
    batch = rows[20:].assign(suggested="good")
    found = quickly(rows[:20], batches=batch, methods=["tfidf", "constant"])
    assert (plain.method_to_save, found.method_to_save) == ("constant", "tfidf")
    assert re.search("not measurably better .* suggested rows may be too hard", found.advice())
    assert {row["file"] for row in found.suspects(60)} == {"The DataFrame", "Batch 1"}
    assert " of Batch 1<" in report.suspects(found)


@pytest.mark.parametrize(
    "filled",
    [
        "line,text,label\n2,good film,good\n3,bad film,bad\n",
        "line,text,suggested,label\n2,good film,bad,good\n3,bad, dull film,bad,bad\n",
        'line,text,suggested,label\n2,good film,bad,"[""good"", ""bad""]"\n3,bad film,bad,\n',
    ],
    ids=["a column deleted", "a cell too many", "two labels"],
)
def test_force_replaces_an_untouched_batch_but_no_labels(filled, fewlabels, tmp_path):
    (sheet := tmp_path / "s.csv").write_text("text\ngood film\nbad film\n", encoding="utf-8")
    batch = tmp_path / "batch.csv"
    command = ["suggest", STORED / "tfidf", sheet, "--output", batch, "--force"]
    assert [fewlabels(*command)[0] for _ in range(2)] == [0, 0]
    batch.write_text(filled, encoding="utf-8")
    assert (fewlabels(*command)[0], batch.read_text(encoding="utf-8")) == (2, filled)
