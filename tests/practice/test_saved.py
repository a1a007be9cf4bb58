import csv
import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from helpers.errors import FewLabelsError
from helpers.practice import load, predict, saved
from helpers.practice.names import CANDIDATES, SELF_GUIDED
from helpers.practice.outputs import write_csv
from helpers.practice.saving import save
from tests.support import python

UNSEEN = ["good film z", "bad q", "film"]


@pytest.mark.parametrize(
    ("name", "form"),
    [(name, "two classes") for name in CANDIDATES[1:] + SELF_GUIDED]
    + [(name, "pairs in three") for name in ("tfidf", "frozen", "cca/cnn-ns", "stack/cnn-ns")],
)
@pytest.mark.lengthy
def test_a_saved_model_answers_as_the_method_did(name, form, quickly, reviews, tmp_path):
    texts, labels, unseen = reviews[0][:20], reviews[1][:20], [(text,) for text in UNSEEN]
    if form == "pairs in three":
        texts, unseen = [(t, t[::-1]) for t in texts], [(t, "a film") for t in UNSEEN]
        labels = ["other" if i % 3 == 0 else label for i, label in enumerate(labels)]
    found = quickly(texts, labels, budget=0, unlabelled=texts)
    method = save(found, name, tmp_path / "first", force=False)
    shutil.rmtree(found.trials.folder)
    model = load((tmp_path / "first").rename(tmp_path / "moved"))
    expected = method.predict_proba(unseen)
    assert np.ptp(expected[:, 0]) > 1e-4
    np.testing.assert_allclose(model.probabilities(unseen), expected, atol=2e-5)
    assert {f.suffix for f in model.folder.rglob("*.*")} <= {".json", ".safetensors", ".txt"}


@pytest.fixture
def folder(quickly, reviews, tmp_path):
    quickly(*reviews, methods="tfidf").save(tmp_path / "model")
    return tmp_path / "model"


def test_a_frame_keeps_its_index_and_an_empty_text_its_place(folder):
    frame = pd.DataFrame({"text": ["good z", None, "bad z"]}, index=[7, 5, 9])
    with pytest.warns(UserWarning, match=r"no text: 1 row \(position 1\)"):
        answers = predict(folder, frame)["label"]
    assert answers.dropna().to_dict() == {7: "good", 9: "bad"}
    with pytest.raises(FewLabelsError, match="single texts"):
        predict(folder, [("good", "bad")])


def test_predict_answers_before_it_has_read_the_whole_file(folder, tmp_path):
    lines = '{"text": "good"}\n' * 5000 + "not JSON"
    (tmp_path / "long.jsonl").write_text(lines, encoding="utf-8")
    rows = load(folder).stream(tmp_path / "long.jsonl")
    assert [next(rows)[2] for _ in range(3000)][-1] == "good"
    with pytest.raises(FewLabelsError, match="line 5001"):
        list(rows)


def test_nothing_is_overwritten_without_force_and_never_other_files(folder, quickly, reviews):
    found = quickly(*reviews, methods="tfidf")
    (folder / "notes.txt").write_text("mine", encoding="utf-8")
    with pytest.raises(FewLabelsError, match="--force"):
        found.save(folder, "constant")
    with pytest.raises(FewLabelsError, match="holds other files"):
        found.save(folder.parent, force=True)
    assert load(folder).method == "tfidf"
    found.save(folder, "constant", force=True)
    assert load(folder).probabilities([("good",)]).tolist() == [[0.5, 0.5]]
    assert (folder / "notes.txt").read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        (saved.WEIGHTS, lambda content: content[:-8], "weights.safetensors is missing or was"),
        (saved.MANIFEST, lambda content: content.replace(b"good", b"fine"), "was changed"),
        (saved.MANIFEST, lambda content: content[:40], "damaged"),
        (saved.MANIFEST, lambda _: b'{"format": 2}', "Upgrade"),
    ],
)
def test_a_damaged_or_later_model_is_refused(folder, file, change, cause):
    (folder / file).write_bytes(change((folder / file).read_bytes()))
    with pytest.raises(FewLabelsError, match=cause):
        load(folder)


def test_no_cell_becomes_a_formula():
    write_csv([["=1+1", " @x", "+a", "-a", "-1", "a;=b", 0.25]], stream := io.StringIO())
    assert stream.getvalue() == """"'=1+1","' @x","'+a","'-a","-1","a;=b",0.25\n"""


@pytest.mark.lengthy
def test_a_new_users_path_through_the_command(tiny_bert, reviews, tmp_path):
    def fewlabels(*arguments, cwd=tmp_path):
        return python("-c", "from helpers.cli import main; main()", *arguments, cwd=cwd)

    rows = "".join(f"{i};{t};{y}\r\n" for i, (t, y) in enumerate(zip(*reviews, strict=True)))
    (tmp_path / "export.csv").write_bytes(f"March;;\r\nNr;Text;Urteil\r\n{rows}".encode("utf-16"))
    inspected = json.loads(fewlabels("inspect", "export.csv", "--json").stdout)
    assert inspected["labels"] == {"bad": 30, "good": 30}

    options = ["--model", tiny_bert, "--method", "tfidf", "--method", "frozen", "--save", "m"]
    done = fewlabels("compare", "export.csv", *options, "--report", "r.html", "--json")
    assert json.loads(done.stdout)["recommended"] in ("tfidf", "frozen"), done.stderr
    assert "Which method?" in (tmp_path / "r.html").read_text(encoding="utf-8")
    again = fewlabels("compare", "export.csv", *options)
    assert (again.returncode, again.stderr.count("\n")) == (2, 1)

    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "new.txt").write_text("=good, z\nbad z\n", encoding="utf-8")
    table = list(
        csv.reader(io.StringIO(fewlabels("predict", "../m", "new.txt", cwd=elsewhere).stdout))
    )
    assert [row[:3] for row in table[1:]] == [["1", "'=good, z", "good"], ["2", "bad z", "bad"]]
    fewlabels("predict", "../m", "new.txt", "--output", "out.csv", cwd=elsewhere)
    assert (elsewhere / "out.csv").read_bytes().startswith('"line",'.encode("utf-8-sig"))
    refused = fewlabels("predict", "m", "export.csv", "--output", "export.csv", "--force")
    assert "is being read" in refused.stderr
