from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.metrics import f1_score

from helpers.data import Examples
from helpers.practice.scores import Scorer


def numbered(labels, copies=1):
    texts = tuple((f"text {i}",) for i in range(len(labels)))
    return Examples(texts * copies, tuple(map(int, labels)) * copies, int(max(labels)) + 1)


class Guesser:
    """Right with a given chance in each class. Otherwise it names the next class."""

    def __init__(self, shares, recalls):
        self.recalls = np.resize(recalls, len(shares))
        hits, misses = shares * self.recalls, shares * (1 - self.recalls)
        f1 = 2 * hits / (2 * hits + misses + np.roll(misses, 1))
        self.truth = {"accuracy": hits.sum(), "macro-f1": f1.mean()}

    def answers(self, labels, luck):
        return np.where(luck < self.recalls[labels], labels, (labels + 1) % len(self.recalls))


@pytest.mark.parametrize("drawn", [False, True], ids=["fixed sizes", "random sizes"])
@pytest.mark.parametrize(
    ("sizes", "first", "second", "most_copies"),
    [
        ([261, 39], [1, 0.93], [0.99, 0.99], 1),
        ([95, 5], [0.99, 0.7], [1, 0.4], 1),
        ([297, 3], [0.997, 0.6], [1, 0.2], 1),
        ([150, 150], [0.9995], [0.993], 1),
        ([8, 8], [0.9], [0.7, 0.95], 1),
        ([40, 20], [0.95, 0.5], [1, 0], 6),
        ([2] * 400, [0.5], [0.9], 1),
    ],
)
def test_intervals_cover_the_populations_score(sizes, first, second, most_copies, drawn):
    rng, rows, shares = np.random.default_rng(0), sum(sizes), np.divide(sizes, sum(sizes))
    a, b, covered = Guesser(shares, first), Guesser(shares, second), []
    for _ in range(300):
        labels = np.repeat(range(len(sizes)), rng.multinomial(rows, shares) if drawn else sizes)
        luck = rng.random(rows)
        groups = np.repeat(range(rows), rng.integers(most_copies, size=rows) + 1)
        ours = a.answers(labels, luck)[groups]
        theirs = b.answers(labels, np.where(rng.random(rows) < 0.7, luck, rng.random(rows)))[groups]
        scorer = Scorer(SimpleNamespace(labels=labels[groups], classes=len(sizes)), groups)
        for metric in ("accuracy", "macro-f1"):
            score, gap = scorer.score(ours, metric), scorer.difference(ours, theirs, metric)
            covered.append(score.low <= a.truth[metric] <= score.high)
            covered.append(gap.low <= a.truth[metric] - b.truth[metric] <= gap.high)
    assert np.reshape(covered, (300, 4)).mean(axis=0).min() >= 0.93


@pytest.mark.parametrize("rows", [16, 30, 60, 300])
def test_the_exact_coverage_of_accuracy_holds_at_every_true_score(rows):
    labels, rights = np.arange(rows) % 2, np.arange(rows + 1)
    scorer, truths = Scorer(numbered(labels)), np.linspace(0, 1, 2001)[:, None]
    found = [
        scorer.score(np.where(np.arange(rows) < k, labels, 1 - labels), "accuracy") for k in rights
    ]
    covers = ([f.low for f in found] <= truths) & (truths <= [f.high for f in found])
    assert (binom.pmf(rights, rows, truths) * covers).sum(axis=1).min() >= 0.93


def test_a_perfect_score_is_as_uncertain_as_its_rare_class_demands():
    labels = np.repeat([0, 1], [261, 39])
    scorer = Scorer(numbered(labels))
    assert 0.96 < scorer.score(labels, "macro-f1").low < 0.967
    assert 0.985 < scorer.score(labels, "accuracy").low < 0.992


def test_an_ordinary_interval_is_about_as_wide_as_the_textbooks():
    labels = np.arange(300) % 2
    answers = np.where(np.arange(300) < 240, labels, 1 - labels)
    for metric in ("accuracy", "macro-f1"):
        found = Scorer(numbered(labels)).score(answers, metric)
        assert found.high - found.low == pytest.approx(2 * 1.96 * (0.16 / 300) ** 0.5, rel=0.1)


def test_near_copies_count_as_one_text_by_default():
    texts = tuple((f"The review {i % 50} #{i}",) for i in range(150))
    labels = np.arange(150) % 2
    found = Scorer(Examples(texts, tuple(labels), 2)).score(labels, "accuracy")
    assert found == Scorer(numbered(labels[:50])).score(labels[:50], "accuracy")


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


@pytest.mark.parametrize("metric", ["accuracy", "macro-f1"])
def test_copies_of_a_text_do_not_narrow_an_interval(metric):
    labels, answers = np.arange(100) % 2, (np.arange(100) % 10 > 2) == np.arange(100) % 2
    once = Scorer(numbered(labels)).score(answers.astype(int), metric)
    thrice = Scorer(numbered(labels, 3)).score(np.tile(answers, 3).astype(int), metric)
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
