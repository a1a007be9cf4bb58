import hashlib
import shutil
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, strategies as st

from helpers.data import DATASETS, Examples, datasets, download, load
from helpers.data.download import RemoteFile, fetch
from helpers.data.examples import assign_folds
from helpers.data.parsing import counted, tab_separated
from helpers.errors import DataError, DataUnreachableError, SettingError
from tests.support import python, real_data

ROTATED = ("amazon", "yelp", "imdb", "mr", "mpqa", "subj")


def test_marks_quotes_and_control_characters_survive(tmp_path, monkeypatch):
    content = '\ufeff1\tHe said "no\r\n0\t“curly” \x85 text\n'.encode()
    (tmp_path / "a.tsv").write_bytes(content)
    monkeypatch.setenv("FEWLABELS_DATA", str(tmp_path))
    file = RemoteFile("a.tsv", hashlib.sha256(content).hexdigest(), ())
    assert tab_separated(file) == [["1", 'He said "no'], ["0", "“curly” \x85 text"]]


def test_a_wrong_count_is_an_error():
    with pytest.raises(DataError, match=r"should have \(1, 1\).*\(1, 0\)"):
        counted("toy", [(("a",), 0)], (1, 1))


@pytest.mark.parametrize("spec", datasets.BUILT_IN, ids=lambda spec: spec.name)
def test_a_row_gives_its_sets_sizes_and_every_file_that_it_reads(spec, tmp_path, monkeypatch):
    splits = real_data(spec.name)
    assert spec.sizes[1:] == (len(splits.validation), len(splits.test))
    assert spec.name in ROTATED or spec.sizes.train == len(splits.train)
    if spec.name in ("mrpc", "sst5", "cfimdb", "trec"):
        assert not set(splits.train.texts) & set(splits.validation.texts)

    for file in spec.files:
        (tmp_path / file.name).parent.mkdir(exist_ok=True)
        shutil.copy(fetch(file), tmp_path / file.name)
    monkeypatch.setenv("FEWLABELS_DATA", str(tmp_path))
    monkeypatch.setattr(download, "download", lambda url, *_: pytest.fail(f"{url} is not listed"))
    monkeypatch.setenv("FEWLABELS_HOME", str(tmp_path / "empty"))
    assert load(spec.name) == splits


@pytest.mark.parametrize("name", ROTATED)
def test_ten_seeds_test_each_sentence_once_and_leak_none(name):
    tested, sizes = Counter(), []
    for seed in range(10):
        splits = real_data(name, seed)
        parts = [set(part.texts) for part in (splits.train, splits.validation, splits.test)]
        assert sum(map(len, parts)) == len(set.union(*parts))
        tested.update(splits.test.texts)
        sizes.append(len(splits.train))
    assert tested == Counter(datasets.all_texts(name))
    assert min(sizes) == DATASETS[name].sizes.train


@given(st.lists(st.tuples(st.text("aAb ", max_size=3), st.integers(0, 1)), min_size=1))
def test_copies_of_a_text_share_a_fold(rows):
    examples = Examples(tuple((t,) for t, _ in rows), tuple(label for _, label in rows), 2)
    folds = zip((" ".join(t.lower().split()) for t, _ in rows), assign_folds(examples), strict=True)
    assert max(Counter(text for text, _ in set(folds)).values()) == 1


def test_samples_are_nested_and_keep_their_labels(toy):
    small, large = toy.train.sample(10, seed=3), toy.train.sample(30, seed=3)
    assert small.texts == large.texts[:10] != toy.train.sample(10, seed=4).texts
    assert large.labels == tuple(int("good" in text) for (text,) in large.texts)
    shuffled = large.with_shuffled_labels(0)
    assert shuffled.labels != large.labels
    assert (shuffled.texts, shuffled.class_counts()) == (large.texts, large.class_counts())
    with pytest.raises(SettingError, match="Cannot draw 49 examples from 48"):
        toy.train.sample(49, seed=0)


@pytest.mark.parametrize(("asked", "drawn"), [(10, 10), (48, 48), (49, 48)])
def test_a_sample_of_at_most_some_size_stops_at_all_there_is(toy, asked, drawn):
    assert toy.train.sample_at_most(asked, seed=3) == toy.train.sample(drawn, seed=3)


@pytest.mark.parametrize("name", ["mrpc", "sst5"])
def test_the_sample_stands_in_only_when_allowed(name, monkeypatch):
    def unreachable():
        raise DataUnreachableError("offline")

    monkeypatch.setitem(DATASETS, name, replace(DATASETS[name], read=unreachable))
    monkeypatch.delenv("FEWLABELS_REQUIRE_DATA", raising=False)
    assert load(name, allow_sample=True).built_in
    with pytest.raises(DataUnreachableError):
        load(name)
    monkeypatch.setenv("FEWLABELS_REQUIRE_DATA", "1")
    with pytest.raises(DataUnreachableError):
        load(name, allow_sample=True)


@pytest.mark.parametrize(
    ("learned", "scored"),
    [("quora", "quora"), ("stsb-course", "stsb-course"), ("stsb", "stsb"), ("stsb", "stsb-course")],
)
def test_no_sentence_that_is_scored_served_to_train_or_to_choose(learned, scored):
    def sentences(examples):
        return {sentence.lower() for text in examples.texts for sentence in text}

    splits, test = real_data(learned), real_data(scored).test
    assert not sentences(splits.train + splits.validation) & sentences(test)
    assert len(test) == {"quora": 20212, "stsb": 1379, "stsb-course": 863}[scored]


def test_no_loader_depends_on_the_locale():
    real_data("mrpc")
    strict = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning"]
    done = python(*strict, "-c", "from helpers.data import DATASETS, load; [*map(load, DATASETS)]")
    assert done.returncode == 0, done.stderr
