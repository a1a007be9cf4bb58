import numpy as np
import pytest
from sklearn.metrics import f1_score

from helpers.data import Examples
from helpers.practice.scores import Scorer


def numbered(labels, copies=1):
    texts = tuple((f"text {i}",) for i in range(len(labels)))
    return Examples(texts * copies, tuple(map(int, labels)) * copies, int(max(labels)) + 1)


@pytest.mark.parametrize("metric", ["accuracy", "macro-f1"])
def test_intervals_cover_the_truth_as_often_as_they_say(metric):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1, 2], [200, 70, 30])
    scorer = Scorer(numbered(labels))

    def answers(right):
        return np.where(rng.random(300) < right, labels, rng.integers(3, size=300))

    draws = [(answers(0.7), answers(0.6)) for _ in range(500)]
    for found in (
        [scorer.score(a, metric) for a, _ in draws],
        [scorer.difference(a, b, metric) for a, b in draws],
    ):
        truth = np.mean([f.value for f in found])
        assert 0.92 < np.mean([f.low <= truth <= f.high for f in found]) < 0.985
    expected = f1_score(labels, draws[0][0], average="macro")
    assert scorer.score(draws[0][0], "macro-f1").value == pytest.approx(expected)


def test_copies_of_a_text_do_not_narrow_an_interval():
    labels, answers = np.arange(100) % 2, (np.arange(100) % 10 > 2) == np.arange(100) % 2
    once = Scorer(numbered(labels)).score(answers.astype(int), "accuracy")
    thrice = Scorer(numbered(labels, 3)).score(np.tile(answers, 3).astype(int), "accuracy")
    assert vars(thrice) == pytest.approx(vars(once))


@pytest.mark.parametrize("metric", ["accuracy", "macro-f1"])
@pytest.mark.parametrize("sizes", [(50, 50), (170, 30)])
def test_the_best_of_nine_blind_guessers_is_seldom_believed(metric, sizes):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], sizes)
    scorer = Scorer(numbered(labels))
    believed = [
        any(scorer.beats_constant(rng.permutation(labels), metric, 9) for _ in range(9))
        for _ in range(200)
    ]
    assert np.mean(believed) <= 0.05
    assert scorer.beats_constant(labels, metric, 9)
