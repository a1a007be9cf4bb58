"""What `compare` and `predict` print and write, when all goes well and when it does not."""

import errno
import json
import os
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from helpers.practice import load, model
from tests.support import python

STORED = Path(__file__).parent / "format-1"


@pytest.fixture
def compare(fewlabels, reviews, tiny_bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = {"said": [*reviews[0], "unread"], "label": [*reviews[1], ""]}
    pd.DataFrame(rows).to_csv("data.csv", index=False)
    common = ["compare", "data.csv", "--method", "tfidf", "--model", tiny_bert]
    return lambda *more: fewlabels(*common, *more)


def test_every_output_has_the_warnings_and_the_columns(compare):
    _, out, err = compare("--report", "r.html")
    for shown in (out, err, Path("r.html").read_text(encoding="utf-8").replace("&#x27;", "'")):
        assert "The text is in 'said', and the label in 'label'." in shown
        assert "Warning: Left out, with no label" in shown
    summary = json.loads(compare("--json")[1])
    assert (summary["text_columns"], summary["label_column"]) == (["said"], "label")
    assert "no label" in summary["warnings"][0]


@pytest.mark.parametrize("target", ["m/model.json", "m/encoder/config.json", "data.csv", "link"])
def test_no_input_and_no_part_of_a_model_is_written_over(target, compare, fewlabels):
    shutil.copytree(STORED / "frozen", "m")
    os.link("data.csv", "link")
    before = Path(target).read_bytes()
    assert fewlabels("predict", "m", "data.csv", "--output", target, "--force")[0] == 2
    assert compare("--report", target, "--force")[0] == 2
    assert Path(target).read_bytes() == before


def test_the_encoder_that_is_read_is_not_replaced(compare):
    shutil.copytree(STORED / "frozen", "m")
    code, _, err = compare("--model", "m/encoder", "--save", "m", "--force")
    assert (code, load("m").method) == (2, "frozen")
    assert "is being read" in err


def refuse(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_disk_that_takes_nothing_costs_no_ranking(compare, monkeypatch):
    monkeypatch.setattr(os, "fsync", refuse)
    monkeypatch.setattr(model, "save_file", refuse)
    code, out, err = compare("--report", "r.html", "--save", "m")
    assert code == 2
    assert "Recommended: tfidf" in out
    assert err.splitlines()[-1].count("No space left on device. Free some space") == 2


def test_a_report_that_cannot_be_written_costs_no_model(compare, monkeypatch):
    replace = Path.replace
    monkeypatch.setattr(
        Path, "replace", lambda old, new: refuse() if new.name == "r.html" else replace(old, new)
    )
    code, out, _ = compare("--report", "r.html", "--save", "m", "--json")
    assert (code, json.loads(out)["report"], load("m").method) == (2, None, "tfidf")


@pytest.mark.lengthy
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output_gets_one_line(tmp_path):
    (tmp_path / "new.txt").write_text("good film\n", encoding="utf-8")
    full = "import os; os.dup2(os.open('/dev/full', os.O_WRONLY), 1)"
    arguments = ["predict", STORED / "tfidf", tmp_path / "new.txt"]
    done = python("-c", f"{full}; from helpers.cli import main; main()", *arguments)
    assert done.returncode == 2
    assert done.stderr.splitlines()[1:] == [
        "fewlabels: Cannot write the output: No space left on device."
    ]


def test_no_escape_code_reaches_a_terminal(compare, fewlabels, reviews, monkeypatch):
    red = [f"\x1b[31m{label}\x9b" for label in reviews[1]]
    rows = {"\x1b]0;text\x07": [f"{text} \x1b[2J" for text in reviews[0]], "label": red}
    Path("data.csv").write_text(pd.DataFrame(rows).to_json(orient="records", lines=True), "utf-8")
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True, raising=False)
    results = [compare("--save", "m"), fewlabels("inspect", "data.csv")]
    results += [fewlabels("predict", "m", "data.csv"), fewlabels("inspect", "\x1b[2J.csv")]
    assert [code for code, _, _ in results] == [0, 0, 0, 2]
    assert not set("\x1b\x07\x9b") & set("".join(out + err for _, out, err in results))
    assert "\\x1b[31mgood\\x9b" in results[2][1]
