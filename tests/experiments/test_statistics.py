import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score

from helpers.errors import SettingError
from helpers.experiments import statistics
from helpers.experiments.result import Outcomes, Result
from helpers.experiments.run import Run
from helpers.experiments.statistics import (
    accuracy,
    average,
    estimate,
    estimate_over_folds,
    score,
    within_band,
)
from helpers.experiments.tables import Table


def right_where(correct):
    return Outcomes((1,) * len(correct), tuple(map(int, correct)), 0.0)


def right_on_first(count, of=1000):
    return right_where(np.arange(of) < count)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=1))
def test_scores_match_scikit_learn(rows):
    labels, predictions = zip(*rows, strict=True)
    outcomes = Outcomes(labels, predictions, 0.0)
    assert score(outcomes) == pytest.approx(accuracy_score(labels, predictions))
    assert score(outcomes, "f1") == pytest.approx(f1_score(labels, predictions, zero_division=0))


def test_one_seed_gives_the_binomial_interval():
    found = estimate([right_on_first(800)])
    assert found.high - found.value == pytest.approx(1.96 * (0.16 / 1000) ** 0.5, rel=0.05)


def test_pairing_resolves_a_gap_that_separate_intervals_cannot():
    better, worse = [right_on_first(810)], [right_on_first(800)]
    assert estimate(better).low < estimate(worse).value
    assert (estimate(better, worse).finding, estimate(worse, better).finding) == ("above", "below")
    assert estimate(better, better).finding == "not measurably different from"


def test_seeds_that_disagree_widen_the_interval():
    found = estimate([right_on_first(n) for n in (760, 810, 860)], [right_on_first(800)])
    assert found.value == pytest.approx(0.01)
    assert found.high - found.value == pytest.approx(4.303 * 0.05 / 3**0.5, rel=0.05)


def test_intervals_cover_the_truth():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(100):
        difficulty = rng.random(100)
        seeds = [right_where(difficulty < rng.normal(0.7, 0.05)) for _ in range(3)]
        found = estimate(seeds)
        covered += found.low < 0.7 < found.high
    assert covered >= 90


def test_different_examples_cannot_be_paired():
    with pytest.raises(SettingError, match="same examples"):
        estimate([right_on_first(5, of=10)], [right_on_first(5, of=11)])


def test_a_missing_rival_is_an_error_and_not_a_score_of_zero():
    with pytest.raises(SettingError, match="no outcomes"):
        estimate([right_on_first(800)], minus=[])


def test_the_band_admits_another_seed_but_not_a_failed_run():
    assert within_band(right_on_first(820), right_on_first(840), labels=3668)
    assert not within_band(right_on_first(665), right_on_first(840), labels=3668)


def test_the_band_allows_for_seed_variance_only_where_labels_are_few():
    unlucky, lucky = right_on_first(600), right_on_first(740)  # each 7 points from their mean
    assert within_band(unlucky, lucky, labels=100)
    assert within_band(unlucky, lucky, labels=200)
    assert not within_band(unlucky, lucky, labels=2000)


def fold(rng, chance, size=100):
    return Outcomes((1,) * size, tuple((rng.random(size) < chance).astype(int).tolist()), 0.0)


@pytest.mark.parametrize("seed_spread", [0.0, 0.05])
def test_intervals_over_folds_and_their_average_cover_the_truth(seed_spread):
    rng = np.random.default_rng(0)

    def one_data_set():
        return estimate_over_folds([fold(rng, rng.normal(0.8, seed_spread)) for _ in range(4)])

    singles = [one_data_set() for _ in range(900)]
    averages = [average(singles[i : i + 3]) for i in range(0, 900, 3)]
    for found in (singles, averages):
        assert 0.93 < np.mean([e.low < 0.8 < e.high for e in found]) < 0.995
    widths = [np.mean([e.high - e.low for e in found]) for found in (singles, averages)]
    assert widths[1] < widths[0] / np.sqrt(3)


def test_results_are_paired_by_seed_and_a_shared_test_set_counts_once():
    def results(outcomes, checksums):
        return [
            Result(Run("toy", "frozen", "", 1, seed), 1, checksum, "", {"test": o}, {}, {}, {})
            for seed, (o, checksum) in enumerate(zip(outcomes, checksums, strict=True))
        ]

    rng = np.random.default_rng(0)
    same = [fold(rng, 0.8)] * 4
    shared, rotated = (accuracy(results(same, checksums)) for checksums in ("aaaa", "abcd"))
    assert shared.high - shared.low == pytest.approx(2 * (rotated.high - rotated.low), rel=0.1)

    ours = results([fold(rng, 0.8) for _ in range(4)], "abcd")
    difference = accuracy(ours, minus=ours[:0:-1])
    assert (difference.value, difference.high, difference.seeds) == (0, 0, 3)
    with pytest.raises(SettingError, match="more than once"):
        accuracy(ours + ours)
    with pytest.raises(SettingError, match="no outcomes"):
        accuracy(ours, minus=results(same, "wxyz"))


def test_a_table_keeps_variants_out_of_its_headline_and_counts_a_shared_run_once():
    def result(method, right, variant=""):
        run = Run("toy", method, "", 1, variant=variant)
        return Result(run, 1, "", "", {"test": right_on_first(right)}, {}, {}, {})

    honest = Table([result("frozen", 800), result("cnn-r", 700)], ("accuracy",))
    table = honest + Table([result("frozen", 800), result("cnn-r", 950, "leaky")], ("accuracy",))
    assert table.gain("cnn-r", over="frozen").value == pytest.approx(-0.1)
    assert table.gain("cnn-r", over="frozen", variant="leaky").value == pytest.approx(0.15)
    assert table.cell_with_margin("frozen") == "80.0 ± 2.5"  # 1.96 sqrt(0.8 * 0.2 / 1000)
    assert table.cell_with_margin("adapter") == "–"


def test_correlations_match_scipy_and_a_constant_scores_zero():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 6, 200).astype(float)
    found = Outcomes(tuple(labels.tolist()), tuple(np.exp(labels + rng.normal(size=200))), 0.0)
    for metric, theirs in (("pearson", stats.pearsonr), ("spearman", stats.spearmanr)):
        assert score(found, metric) == pytest.approx(theirs(labels, found.predictions)[0])
        assert score(Outcomes(found.labels, (2.7,) * 200, 0.0), metric) == 0
    with pytest.raises(SettingError, match="are scores: they have no accuracy"):
        score(found)


def test_a_correlations_interval_has_the_textbook_width():
    x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    found = estimate([Outcomes(tuple(x.tolist()), tuple(x + noise), 0.0)], metric="pearson")
    assert found.high - found.value == pytest.approx(1.96 * (1 - 0.5) / 2000**0.5, rel=0.1)


def test_the_mean_of_three_tasks_is_surer_than_one_and_large_sets_skip_the_bootstrap(monkeypatch):
    answers = np.random.default_rng(0).random((3, 900)) < 0.8
    tasks = [[Outcomes((1,) * 900, tuple(row.astype(int).tolist()), 0.0)] for row in answers]
    one, three = estimate(tasks[0]), statistics.estimate_over_tasks(tasks, None, ["accuracy"] * 3)
    assert three.value == pytest.approx(answers.mean())
    assert three.high - three.low == pytest.approx((one.high - one.low) / 3**0.5, rel=0.1)
    resampled = estimate(tasks[0], minus=tasks[1])
    monkeypatch.setattr(statistics, "MOST_TO_RESAMPLE", 0)
    monkeypatch.delattr(statistics, "_resamples")
    assert estimate(tasks[0], minus=tasks[1]).low == pytest.approx(resampled.low, abs=0.002)
