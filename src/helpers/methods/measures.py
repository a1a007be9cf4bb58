"""How far a method's outputs are from the labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from helpers.methods.base import Array


def cross_entropy(probabilities: Array, labels: Sequence[float]) -> float:
    """The mean of -ln p(true label)."""
    of_true_label = probabilities[np.arange(len(labels)), np.array(labels)]
    return float(-np.log(np.maximum(of_true_label, 1e-15)).mean())


def mean_loss(outputs: Array, labels: Sequence[float]) -> float:
    """Cross-entropy for probabilities (n, classes), and the mean squared error for scores (n,)."""
    if outputs.ndim == 1:
        return float(np.mean((outputs - np.array(labels)) ** 2))
    return cross_entropy(outputs, labels)


def correlation(first: ArrayLike, second: ArrayLike) -> float:
    """Pearson's r. A constant answer says nothing of which pair is closer, so it gets 0."""
    constant = np.ptp(first) == 0 or np.ptp(second) == 0
    return 0.0 if constant else float(np.corrcoef(np.array([first, second]))[0, 1])
