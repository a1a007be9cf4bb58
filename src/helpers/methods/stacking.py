"""Stacking (Wolpert, 1992): weigh two classifiers by how they do on labels they have not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from helpers.data import Examples, Text
from helpers.data.examples import FOLDS, SCORES, assign_folds
from helpers.errors import require
from helpers.methods.base import Array, Arrays, Method, Saved
from helpers.methods.cnn import cnn_arrays
from helpers.methods.frozen import Frozen
from helpers.methods.measures import cross_entropy
from helpers.methods.small_encoders import WithSmallEncoder
from helpers.methods.with_encoder import arrays_of, tensors_of

Fit = Callable[[Examples, Examples], Method]  # (train, validation) -> a fitted method
FLOOR = 1e-4  # no part may rule a class out altogether
RIDGE = 1e-3  # keeps the weights finite when the parts make no mistakes


def out_of_fold(fit: Fit, train: Examples, validation: Examples, folds: int) -> Array:
    """(n, classes): each training row's probabilities, from a fit that left that row out."""
    fold_of = np.array(assign_folds(train)) % folds
    probabilities = np.zeros((len(train), train.classes))
    for fold in np.unique(fold_of):
        seen, unseen = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        method = fit(train.take(seen), validation)
        probabilities[unseen] = method.predict_proba(train.take(unseen).texts)
    return probabilities


def pool(opinions: Sequence[Array], weights: Array, offsets: Array) -> Array:
    """softmax(w_1 ln p_1 + w_2 ln p_2 + b): (n, classes), like each of the opinions p_i."""
    scores = sum(w * np.log(p + FLOOR) for w, p in zip(weights, opinions, strict=True))
    return np.asarray(softmax(scores + offsets, axis=1))


def fit_pool(opinions: Sequence[Array], labels: Sequence[int]) -> tuple[Array, Array]:
    """The weights, none negative, and the offsets that minimise the pool's cross-entropy."""
    parts, classes = len(opinions), opinions[0].shape[1]
    truth = np.eye(classes)[list(labels)]
    logs = [np.log(p + FLOOR) for p in opinions]

    def loss_and_slope(theta: Array) -> tuple[float, Array]:
        """With the slope given, a step costs one pass, and not one for each class."""
        pooled = pool(opinions, theta[:parts], theta[parts:])
        error = (pooled - truth) / len(labels)  # the slope in each logit
        slope = np.array([*(np.sum(error * log) for log in logs), *error.sum(axis=0)])
        loss = cross_entropy(pooled, labels) + RIDGE * float(theta @ theta)
        return loss, slope + 2 * RIDGE * theta

    start = np.array([1 / parts] * parts + [0.0] * classes)
    bounds = [(0, None)] * parts + [(None, None)] * classes
    theta = minimize(loss_and_slope, start, jac=True, bounds=bounds).x
    return theta[:parts], theta[parts:]


@dataclass(kw_only=True)
class Stack(WithSmallEncoder, Frozen):
    """Pool the two encoders' own predictions, with weights that were learned out of fold.

    The large encoder's are those of `Frozen`, from which this inherits.
    """

    folds: int = 3

    def fit_large(self, train: Examples, validation: Examples) -> Frozen:
        """A head on the large encoder alone."""
        large = Frozen(embedder=self.embed, inverse_penalties=self.inverse_penalties)
        return large.fit(train, validation)

    def fit(self, train: Examples, validation: Examples, checkpoint: object = None) -> Self:
        require(train.classes != SCORES, "A stack predicts classes. For scores, use concat or cca.")
        require(self.folds in range(2, FOLDS + 1), f"folds runs from 2 to 10, not {self.folds}.")
        super().fit(train, validation)
        self.small_ = self.fit_small(train, validation)
        fits: list[Fit] = [self.fit_large, self.fit_small]
        opinions = [out_of_fold(fit, train, validation, self.folds) for fit in fits]
        self.weights_, self.offsets_ = fit_pool(opinions, train.labels)
        return self

    def predict_proba(self, texts: Sequence[Text]) -> Array:
        opinions = [super().predict_proba(texts), self.small_.predict_proba(texts)]
        return pool(opinions, self.weights_, self.offsets_)

    def details(self) -> dict[str, object]:
        return {"weights": self.weights_.round(4).tolist()}

    def export(self, folder: Path) -> Arrays:
        small = self.savable(self.small_)
        own = {"pool.weight": self.weights_, "pool.bias": self.offsets_}
        of_small = cnn_arrays(small.cnn_) | arrays_of(small.classifier_.head, "head.")
        return {**super().export(folder), **of_small, **own}

    def restore(self, saved: Saved) -> Self:
        self.small_ = self.restore_small(saved)
        self.small_.classifier_.head.load_state_dict(tensors_of(saved.arrays, "head."))
        self.weights_, self.offsets_ = saved.arrays["pool.weight"], saved.arrays["pool.bias"]
        return super().restore(saved)
