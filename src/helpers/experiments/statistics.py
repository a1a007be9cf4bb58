"""Scores, and how far to trust them.

A score is uncertain for two reasons: another seed would train another model, and another test set
would ask other questions. Every interval here counts both.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit
from scipy.stats import rankdata

from helpers.errors import require, require_known, require_recorded
from helpers.experiments.result import Outcomes, Result

Array = NDArray[np.float64]

CORRELATIONS = ("pearson", "spearman")  # for scores; the others are for classes
METRICS = ("accuracy", "f1", *CORRELATIONS)
CONFIDENCE = 0.95
RESAMPLES = 2000
MOST_TO_RESAMPLE = 5000  # beyond this many examples, accuracy's bootstrap gives way to its limit


def metrics_for(outcomes: Outcomes, metrics: Sequence[str]) -> list[str]:
    """Those of `metrics` that suit this kind of label."""
    return [metric for metric in metrics if (metric in CORRELATIONS) == outcomes.scored]


def _weighted_score(outcomes: Outcomes, metric: str, weights: Array) -> Array:
    """The metric once per row of `weights`, which says how often each example counts."""
    require_known("metric", metric, METRICS)
    kind = "scores" if outcomes.scored else "classes"
    require(
        bool(metrics_for(outcomes, [metric])), f"These labels are {kind}: they have no {metric}."
    )
    labels, predictions = np.array(outcomes.labels), np.array(outcomes.predictions)
    if metric == "spearman":  # a resample keeps the whole sample's ranks
        labels, predictions = rankdata(labels), rankdata(predictions)
    if metric in CORRELATIONS:
        return _correlation(labels, predictions, weights / weights.sum(axis=1, keepdims=True))
    if metric == "accuracy":
        return np.asarray(weights @ (labels == predictions) / weights.sum(axis=1))
    true, answered = labels == 1, predictions == 1
    total = weights @ true + weights @ answered
    return np.asarray(2 * (weights @ (true & answered)) / np.maximum(total, 1))


def _correlation(x: Array, y: Array, shares: Array) -> Array:
    """Pearson's r under each row of `shares`, and 0 for a constant answer."""
    x, y = x - x[0], y - y[0]  # a constant becomes exactly 0
    mean_x, mean_y = shares @ x, shares @ y
    variances = (shares @ x**2 - mean_x**2) * (shares @ y**2 - mean_y**2)
    covariance = shares @ (x * y) - mean_x * mean_y
    return np.asarray(covariance / np.sqrt(np.where(variances > 1e-24, variances, np.inf)))


@lru_cache(maxsize=3)
def _resamples(n: int) -> Array:
    """(RESAMPLES, n): how often each example is drawn, in n draws with replacement."""
    return np.random.RandomState(0).multinomial(n, np.full(n, 1 / n), RESAMPLES).astype(float)


def score(outcomes: Outcomes, metric: str = "accuracy") -> float:
    """Accuracy, a correlation, or class 1's F1: 2 TP / (true + answered positives). A fraction."""
    return float(_weighted_score(outcomes, metric, np.ones((1, len(outcomes.labels))))[0])


@dataclass(frozen=True)
class Estimate:
    """A mean over seeds with its 95% interval, which with one seed counts the examples only."""

    value: float
    low: float
    high: float
    seeds: int
    freedom: float = math.inf  # of the Student's t that gave the interval its width

    def written(self, scale: float = 1) -> str:
        """As in "+1.2 (+0.3 to +2.1)", with each figure multiplied by `scale`."""
        value, low, high = (scale * x for x in (self.value, self.low, self.high))
        return f"{value:+.1f} ({low:+.1f} to {high:+.1f})".replace("-", "−")

    def in_points(self) -> str:
        """Written in hundredths."""
        return self.written(100)

    @property
    def finding(self) -> str:
        """For a difference: "above", "below" or "not measurably different from"."""
        if self.low > 0:
            return "above"
        return "below" if self.high < 0 else "not measurably different from"


def estimate(
    seeds: Sequence[Outcomes], minus: Sequence[Outcomes] | None = None, metric: str = "accuracy"
) -> Estimate:
    """The mean score of `seeds`, or its paired difference from the mean score of `minus`.

    The variance is a sum. The examples' part comes from a bootstrap that draws the same examples
    for every model. Each side adds s^2 / n over its n seeds, and since n is tiny, the interval
    uses Student's t with the Welch-Satterthwaite degrees of freedom.
    """
    return estimate_over_tasks([seeds], None if minus is None else [minus], [metric])


def estimate_over_tasks(
    tasks: Sequence[Sequence[Outcomes]],
    minus: Sequence[Sequence[Outcomes]] | None,
    metrics: Sequence[str],
) -> Estimate:
    """The same for a mean over tasks, each with its own metric and examples, and the same seeds."""
    sides = [(1, tasks)] if minus is None else [(1, tasks), (-1, minus)]
    require_recorded(all(all(side) for _, side in sides))
    value, parts = 0.0, []
    for sign, side in sides:
        require(len(set(map(len, side))) == 1, "Every task needs the same seeds.")
        by_task = [[score(o, m) for o in seeds] for seeds, m in zip(side, metrics, strict=True)]
        scores = np.mean(by_task, axis=0)  # one per seed
        value += sign * float(scores.mean())
        if len(scores) > 1:
            parts.append((float(scores.var(ddof=1)) / len(scores), len(scores) - 1))
    for task, metric in enumerate(metrics):
        variance = _variance_from_examples([(sign, side[task]) for sign, side in sides], metric)
        parts.append((variance / len(tasks) ** 2, max(len(tasks[task][0].labels) - 1, 1)))
    return _from_variances(value, parts, len(tasks[0]))


def _variance_from_examples(sides: Sequence[tuple[int, Sequence[Outcomes]]], metric: str) -> float:
    labels = sides[0][1][0].labels
    same = all(outcomes.labels == labels for _, side in sides for outcomes in side)
    require(same, "A paired interval needs the same examples throughout.")
    signed = [(sign / len(side), outcomes) for sign, side in sides for outcomes in side]
    if metric == "accuracy" and len(labels) > MOST_TO_RESAMPLE:
        per_example = np.sum([w * np.equal(labels, o.predictions) for w, o in signed], axis=0)
        return float(per_example.var()) / len(labels)
    weights = _resamples(len(labels))
    return float(
        np.sum([w * _weighted_score(o, metric, weights) for w, o in signed], axis=0).var(ddof=1)
    )


def _from_variances(value: float, parts: Sequence[tuple[float, float]], seeds: int) -> Estimate:
    """From independent (variance, degrees of freedom) parts, by Welch and Satterthwaite's rule."""
    variance = sum(part for part, _ in parts)
    if variance == 0:
        return Estimate(value, value, value, seeds)
    freedom = variance**2 / max(sum(part**2 / degrees for part, degrees in parts), 1e-300)
    reach = _errors_to_each_end(freedom) * math.sqrt(variance)
    return Estimate(value, value - reach, value + reach, seeds, freedom)


def _errors_to_each_end(freedom: float) -> float:
    """How many standard errors an interval reaches: 1.96 in the limit."""
    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2))


def estimate_over_folds(
    folds: Sequence[Outcomes], minus: Sequence[Outcomes] | None = None
) -> Estimate:
    """Accuracy, or its paired difference, where each seed is tested on a fold of its own.

    The spread between folds counts both seeds and examples, but a few folds can agree by luck.
    The spread between examples is well measured, but misses what a seed does to a whole fold.
    So the interval is the wider of the two.
    """
    require_recorded(len(folds) > 0)
    right = [np.equal(fold.labels, fold.predictions).astype(float) for fold in folds]
    if minus is not None:
        same = [fold.labels for fold in folds] == [fold.labels for fold in minus]
        require(same, "A paired interval needs the same folds on both sides.")
        right = [r - np.equal(o.labels, o.predictions) for r, o in zip(right, minus, strict=True)]
    means = np.array([fold.mean() for fold in right])
    spreads = [
        (x.var(ddof=1) / len(x), len(x) - 1) for x in (means, np.hstack(right)) if len(x) > 1
    ]
    both = (_from_variances(float(means.mean()), [s], len(folds)) for s in spreads)
    return max(both, key=lambda found: found.high)


def accuracy(results: Sequence[Result], minus: Sequence[Result] | None = None) -> Estimate:
    """Test accuracy on one data set, or a paired difference on the seeds that both sides have.

    The results' checksums say whether their seeds share a test set, or each have their own.
    """
    if minus is not None:
        other = {(r.run.seed, r.data_checksum): r for r in minus}
        results = [r for r in results if (r.run.seed, r.data_checksum) in other]
        minus = [other[r.run.seed, r.data_checksum] for r in results]
    require(len({r.run.seed for r in results}) == len(results), "A seed occurs more than once.")
    ours = [result.outcomes["test"] for result in results]
    theirs = None if minus is None else [result.outcomes["test"] for result in minus]
    folds_rotate = len({result.data_checksum for result in results}) > 1
    return estimate_over_folds(ours, theirs) if folds_rotate else estimate(ours, theirs)


def estimate_mean(runs: ArrayLike) -> Estimate:
    """The mean of a figure that each of several independent runs gives once."""
    values = np.asarray(runs, dtype=float)
    require_recorded(len(values) > 1, "a second seed")
    spread = float(values.var(ddof=1)) / len(values), len(values) - 1
    return _from_variances(float(values.mean()), [spread], len(values))


def average(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of independent estimates, such as one per data set."""
    n = len(estimates)
    errors = [(e.high - e.value) / _errors_to_each_end(e.freedom) for e in estimates]
    parts = [((error / n) ** 2, e.freedom) for error, e in zip(errors, estimates, strict=True)]
    value = sum(e.value for e in estimates) / n
    return _from_variances(value, parts, min(e.seeds for e in estimates))


def within_cell(live: Outcomes, recorded: Sequence[Outcomes]) -> bool:
    """Whether a live score could be one more seed of a recorded cell, which has several.

    It must lie within four standard deviations of their mean. A few seeds may agree by chance, so
    the variance counts the size of the test set as well as the seeds' own spread.
    """
    metric = "pearson" if live.scored else "accuracy"
    scores = np.array([score(seed, metric) for seed in recorded])
    mean = scores.mean()
    per_example = (1 - mean**2) ** 2 if live.scored else mean * (1 - mean)
    variance = scores.var(ddof=1) * (1 + 1 / len(scores)) + per_example / len(live.labels)
    return bool(abs(score(live, metric) - mean) <= 4 * math.sqrt(variance))


def within_band(live: Outcomes, recorded: Outcomes, labels: int) -> bool:
    """Whether a rerun's accuracy, or correlation, is where the recorded one says it should be.

    Other hardware draws other dropout masks, so a rerun is in effect another seed. The band is
    four standard errors of the difference between two such scores. It counts the size of the test
    set, and the seed variance of a training on this many `labels`: a standard deviation of
    7 points up to 200 labels, and in inverse proportion beyond.
    """
    metric = "pearson" if recorded.scored else "accuracy"
    expected = score(recorded, metric)
    variance = (1 - expected**2) ** 2 if recorded.scored else expected * (1 - expected)
    between_seeds = 0.07 * 200 / max(labels, 200)
    standard_error = math.sqrt(2 * (variance / len(recorded.labels) + between_seeds**2))
    return abs(score(live, metric) - expected) <= 4 * standard_error
