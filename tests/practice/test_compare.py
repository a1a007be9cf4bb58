import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.data import Examples
from helpers.data.examples import same_text
from helpers.errors import FewLabelsError
from helpers.practice import compare
from helpers.practice.names import CANDIDATES, MULTILINGUAL_MODEL
from helpers.practice.trials import Trials, make_folds
from helpers.practice.workshop import Workshop


def numbered(labels, copies=1):
    texts = tuple((f"text {i}",) for i in range(len(labels)))
    return Examples(texts * copies, tuple(map(int, labels)) * copies, int(max(labels)) + 1)


@given(st.lists(st.integers(2, 40), min_size=2, max_size=5), st.integers(1, 3))
def test_folds_test_each_row_once_spread_the_classes_and_keep_copies_together(sizes, copies):
    examples = numbered(np.repeat(range(len(sizes)), sizes), copies)
    folds, labels = make_folds(examples), np.array(examples.labels)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(examples)))
    for fold in folds:
        parts = [{same_text(examples.texts[i]) for i in rows} for rows in vars(fold).values()]
        assert sum(map(len, parts)) == len(set.union(*parts)) == sum(sizes)
        assert set(labels[fold.train]) == set(labels)
    tested = np.array([np.bincount(labels[fold.test], minlength=len(sizes)) for fold in folds])
    assert np.ptp(tested, axis=0).max() <= copies


def test_a_signal_is_found_and_a_wrong_label_is_the_first_suspect(quickly, reviews):
    texts, labels = reviews
    found = quickly(texts, ["good", *labels[1:]], methods=["tfidf", "frozen"])
    assert {entry.name for entry in found.methods} == {"constant", "tfidf", "frozen"}
    assert (found.recommended, found.metric) == (found.methods[0].name, "accuracy")
    assert [(row["line"], row["answer"]) for row in found.suspects(1)] == [(0, "bad")]
    right = sum(count for (label, answer), count in found.confusions().items() if label == answer)
    assert right / 60 == found.methods[0].score > 0.9
    assert list(found.learning_curve()) == [5, 10, 21, 42]


def test_random_labels_get_the_constant_answer_and_a_plain_word(quickly, reviews):
    labels = np.random.default_rng(0).permutation(reviews[1]).tolist()
    found = quickly(reviews[0], labels, methods=["tfidf", "frozen"])
    assert (found.recommended, found.cheaper, found.suspects()) == ("constant", [], [])
    assert "None of the 2 other methods" in repr(found)


def test_imbalanced_classes_are_ranked_by_macro_f1(quickly, reviews):
    kept = [(t, y) for i, (t, y) in enumerate(zip(*reviews, strict=True)) if i % 2 or i < 20]
    found = quickly(*map(list, zip(*kept, strict=True)), methods="tfidf")
    assert found.metric == "macro-f1"
    assert [entry.score for entry in found.methods] == pytest.approx([1, 3 / 7])


def test_what_does_not_fit_is_priced_and_a_later_call_carries_on(quickly, reviews, monkeypatch):
    fits, fit = [], Trials._fit
    monkeypatch.setattr(Trials, "_fit", lambda s, *a: fits.append(a[0]) or fit(s, *a))
    nothing = quickly(*reviews, budget=0)
    assert [skipped.name for skipped in nothing.skipped] == list(CANDIDATES[1:])
    assert all(skipped.estimated_seconds > 0 for skipped in nothing.skipped)
    assert "A larger budget" in repr(nothing)
    assert not fits

    first = quickly(*reviews, methods="tfidf")
    assert quickly(*reviews, budget=0).methods == first.methods
    fits.clear()
    for damaged in first.trials.folder.glob("tfidf*-fold2-of1.npz"):
        damaged.write_bytes(b"cut short")
    quickly(*reviews, methods=["tfidf", "frozen"])
    assert fits.count("tfidf") == 1


def test_users_text_stays_text_in_the_report(quickly, reviews, tmp_path):
    names = {"good": "<script>$x$</script>", "bad": r"$\undefined$ & =1"}
    texts, labels = reviews[0].copy(), [names[label] for label in reviews[1]]
    texts[0], labels[0] = "bad <img src=x>", names["good"]
    found = quickly(texts, labels, methods="tfidf")
    found.write_report(path := tmp_path / "report.html")
    for page in (path.read_text(encoding="utf-8"), found._repr_html_()):
        assert "&lt;script&gt;" in page
        assert "&lt;img src=x&gt;" in page
        assert not re.search(r"<script|<img src=x|\$x\$|https?:", page)
    with pytest.raises(FewLabelsError, match="--force"):
        found.write_report(path)
    assert found.write_report() == found.write_report() == found.trials.folder / "report.html"


@pytest.mark.parametrize(
    ("sentence", "warned"),
    [
        ("The delivery was late, and nobody answered my messages.", False),
        ("Die Lieferung kam zu spät, und niemand hat mir geantwortet.", True),
        ("配送が遅れて、誰も返事をくれませんでした。", True),
    ],
)
def test_another_language_is_pointed_to_a_multilingual_encoder(sentence, warned, tmp_path):
    shop = Workshop(Examples(((sentence,),) * 2, (0, 1), 2), "small", tmp_path, hardware=None)
    assert (MULTILINGUAL_MODEL in shop.coverage_warning()) == warned


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": "svm"}, "svm"),
        ({"methods": "sg/frozen"}, "--unlabelled"),
        ({"budget": -1}, "minutes"),
        ({"metric": "auc"}, "auc"),
        ({"unlabelled": ["Only one."]}, "fewer than two"),
    ],
)
def test_a_bad_option_is_refused_before_any_model_is_fetched(reviews, options, cause):
    with pytest.raises(FewLabelsError, match=cause):
        compare(*reviews, model="no such model", **options)


def test_too_few_rows_are_refused(reviews):
    with pytest.raises(FewLabelsError, match="too little to compare"):
        compare(reviews[0][:9], reviews[1][:9])
