import numpy as np
import pytest

from helpers.data import Examples
from helpers.practice.curve import judge_curve
from helpers.practice.scores import Scorer


def outlooks(rows, accuracies, metric="accuracy", draws=40, labels=None):
    """Of a method with these true accuracies, whose fits mostly find the same rows hard."""
    rng = np.random.default_rng(0)
    labels = np.arange(rows) % 2 if labels is None else labels
    scorer = Scorer(Examples((("",),) * rows, tuple(labels), 2), np.arange(rows))
    sizes = [round(0.7 * rows / step) for step in (8, 4, 2, 1)][4 - len(accuracies) :]
    for _ in range(draws):
        hardness, answers = rng.random(rows), {}
        for size, accuracy in zip(sizes, accuracies, strict=True):
            luck = np.where(rng.random(rows) < 0.9, hardness, rng.random(rows))
            answers[size] = np.where(luck < accuracy, labels, 1 - labels)
        yield judge_curve(scorer, metric, "frozen", answers)


def share(verdict, *curve, **options):
    return np.mean([found.verdict == verdict for found in outlooks(*curve, **options)])


@pytest.mark.parametrize("metric", ["accuracy", "macro-f1"])
@pytest.mark.parametrize(
    ("rows", "accuracies", "verdict"),
    [
        (400, [0.55, 0.62, 0.7, 0.8], "helps"),
        (400, [0.66, 0.72, 0.76, 0.8], "helps"),
        (2000, [0.7, 0.85, 0.85, 0.85], "has levelled off"),
        (400, [0.7, 0.9, 0.995, 0.995], "has levelled off"),
        (60, [0.8, 0.8, 0.8, 0.8], "cannot tell"),
        (5000, [0.5, 0.5, 0.5, 0.5], "cannot tell"),
        (5000, [0.55, 0.55, 0.55, 0.55], "cannot tell"),
        (2000, [0.85, 0.85], "cannot tell"),
    ],
)
def test_the_verdict_follows_the_true_curve(rows, accuracies, verdict, metric):
    assert share(verdict, rows, accuracies, metric) >= 0.85


@pytest.mark.parametrize("rows", [30, 60, 150, 400])
def test_a_rising_curve_is_not_called_level_because_the_sample_is_small(rows):
    assert share("has levelled off", rows, [0.7, 0.73, 0.76, 0.79], draws=100) == 0


def test_a_small_sample_is_not_called_level_because_its_curve_fell():
    assert share("has levelled off", 60, [0.95, 0.95, 0.85, 0.75]) == 0


def test_an_early_rise_that_has_ended_is_seldom_called_help():
    assert share("helps", 300, [0.6, 0.85, 0.85, 0.85], draws=100) <= 0.1


def test_the_accuracy_of_a_large_class_is_no_ceiling():
    labels = (np.arange(2000) < 20).astype(int)
    assert share("cannot tell", 2000, [0.99] * 4, labels=labels) == 1


@pytest.mark.parametrize(
    ("accuracies", "words"),
    [
        ([], "too few rows"),
        ([0.9], "too few rows"),
        ([0.5, 0.5], "with 280 labels, frozen is not yet measurably better"),
        ([0.6, 0.9], "likely to help: going from 140 to 280 labels changed the accuracy of frozen"),
        ([1, 1], "levelled off: with 280 labels, frozen already scores 100.0"),
    ],
)
def test_the_sentence_gives_the_evidence(accuracies, words):
    assert words in next(outlooks(400, accuracies)).sentence
