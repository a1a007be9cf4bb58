"""The simplest method of all. Every table starts here."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from helpers.data import Examples, Text
from helpers.data.examples import SCORES
from helpers.methods.base import Array, Arrays, Method, Saved


class Constant(Method):
    """Answers with the commonest label, or the mean score."""

    def fit(self, train: Examples, validation: Examples, checkpoint: object = None) -> Self:
        shares = np.array(train.class_counts()) / len(train)
        self.shares_ = np.array(np.mean(train.labels)) if train.classes == SCORES else shares
        return self

    def predict_proba(self, texts: Sequence[Text]) -> Array:
        return np.repeat(self.shares_[None], len(texts), axis=0)

    def export(self, folder: Path) -> Arrays:
        return {"shares": self.shares_}

    def restore(self, saved: Saved) -> Self:
        self.shares_ = saved.arrays["shares"]
        return self
