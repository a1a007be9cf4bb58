"""What every method offers, and the simplest method of all."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from helpers.data import Examples, Text

if TYPE_CHECKING:  # reading the record must not have to wait for torch
    from helpers.training.checkpoint import Checkpoint


class Method(ABC):
    """A way from labelled examples to a classifier. As in scikit-learn, what `fit` learns has a
    name that ends in an underscore."""

    revision_ = ""  # of the pre-trained model, if one was loaded

    @abstractmethod
    def fit(
        self, train: Examples, validation: Examples, checkpoint: Checkpoint | None = None
    ) -> Self:
        """Learn from `train`, and make every choice on `validation`."""

    @abstractmethod
    def predict_proba(self, texts: Sequence[Text]) -> NDArray[np.float64]:
        """(texts, classes): each row sums to 1."""

    def predict(self, texts: Sequence[Text]) -> NDArray[np.intp]:
        """(texts,): the likeliest class of each text."""
        likeliest: NDArray[np.intp] = self.predict_proba(texts).argmax(axis=1)
        return likeliest

    def details(self) -> dict[str, Any]:
        """What a result should remember of the fit, such as the learning curve."""
        return {}


class Constant(Method):
    """Answers with the commonest training label, whatever the text. Every table starts here."""

    def fit(
        self, train: Examples, validation: Examples, checkpoint: Checkpoint | None = None
    ) -> Self:
        self.shares_ = np.array(train.class_counts()) / len(train)
        return self

    def predict_proba(self, texts: Sequence[Text]) -> NDArray[np.float64]:
        return np.tile(self.shares_, (len(texts), 1))


def cross_entropy(probabilities: NDArray[np.float64], labels: Sequence[int]) -> float:
    """The mean of -ln p(true label)."""
    of_true_label = probabilities[np.arange(len(labels)), list(labels)]
    return float(-np.log(np.maximum(of_true_label, 1e-15)).mean())
