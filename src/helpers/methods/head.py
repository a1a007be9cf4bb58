"""A linear model on fixed vectors: the last step of every method that trains no encoder."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression, Ridge

from helpers.data import Examples
from helpers.data.examples import SCORES
from helpers.errors import require
from helpers.methods.base import Array, Arrays
from helpers.methods.measures import mean_loss

INVERSE_PENALTIES = (1e-4, 1e-3, 1e-2, 1e-1, 1.0)  # for standardised vectors


def logistic_regression(inverse_penalty: float, max_iter: int = 1000) -> Any:
    """Unfitted. It minimises the summed cross-entropy + |w|^2 / (2 inverse_penalty)."""
    model = LogisticRegression(max_iter=max_iter)
    if "alpha" in model.get_params():  # scikit-learn 1.10 and later name the penalty itself
        return model.set_params(alpha=1 / inverse_penalty)
    return model.set_params(C=inverse_penalty)


@dataclass(frozen=True)
class Head:
    """softmax(x W + b) for classes, and x w + b for scores."""

    weight: Array  # (d, classes), or (d,)
    bias: Array  # (classes,), or a number
    inverse_penalty: float = np.nan  # the larger, the weaker the ridge that it was fitted with
    validation_loss: float = np.inf

    def predict_proba(self, vectors: Array | csr_matrix) -> Array:
        """(n, d) -> (n, classes), or (n,) for scores."""
        outputs = np.asarray(vectors @ self.weight + self.bias)
        return outputs if outputs.ndim == 1 else np.asarray(softmax(outputs, axis=1))

    def after(self, features: Callable[[Array], Array], width: int) -> "Head":
        """One head that does the work of an affine map from `width` inputs, and then of this one.

        An affine map is known from its values at 0 and at each unit vector.
        """
        outputs = features(np.vstack([np.zeros(width), np.eye(width)])) @ self.weight
        return replace(self, weight=outputs[1:] - outputs[0], bias=outputs[0] + self.bias)

    def export(self) -> Arrays:
        """W and b, under their names in a saved model."""
        return {"linear.weight": self.weight, "linear.bias": self.bias}

    @staticmethod
    def restore(arrays: Arrays) -> "Head":
        """The head that was exported into these arrays."""
        return Head(arrays["linear.weight"], arrays["linear.bias"])


def fit_linear(vectors: Array | csr_matrix, train: Examples, inverse_penalty: float) -> Head:
    """A logistic regression or, for scores, a ridge regression."""
    if train.classes == SCORES:
        ridge = Ridge(1 / inverse_penalty).fit(vectors, train.labels)
        return Head(ridge.coef_, ridge.intercept_, inverse_penalty)
    with warnings.catch_warnings():
        # scikit-learn suspects that classes of few rows are scores, and objects to a fit that has
        # not settled. The first is our subject, and validation is the judge of the second.
        warnings.simplefilter("ignore", UserWarning)
        fitted = logistic_regression(inverse_penalty).fit(vectors, train.labels)
    weight = np.zeros((vectors.shape[1], train.classes))
    bias = np.full(train.classes, -np.inf)  # a class that the sample lacks gets probability 0
    bias[fitted.classes_] = 0.0
    # With two classes scikit-learn has one logit, the second's, and the first's stays at 0.
    with_logit = fitted.classes_[-len(fitted.coef_) :]
    weight[:, with_logit], bias[with_logit] = fitted.coef_.T, fitted.intercept_
    return Head(weight, bias, inverse_penalty)


def fit_head(
    vectors: Array | csr_matrix,
    train: Examples,
    held_out: Array | csr_matrix,
    validation: Examples,
    inverse_penalties: Sequence[float] = INVERSE_PENALTIES,
) -> Head:
    """Fit on `vectors`, and weaken the ridge for as long as the loss on `held_out` falls.

    Loss, unlike accuracy, has no ties for a rounding error to break.
    """
    require(len(set(train.labels)) > 1, "The training examples all have the same label.")

    def judged(inverse_penalty: float) -> Head:
        head = fit_linear(vectors, train, inverse_penalty)
        loss = mean_loss(head.predict_proba(held_out), validation.labels)
        return replace(head, validation_loss=loss)

    best = judged(inverse_penalties[0])
    for head in map(judged, inverse_penalties[1:]):
        if head.validation_loss > best.validation_loss:
            break
        best = head
    return best
