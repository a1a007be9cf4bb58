"""Divide the rows for cross-validation, so that no text is answered by a fit that saw its copy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from helpers.data.examples import shuffled_range
from helpers.errors import DataError
from helpers.practice.scores import Array

TENTHS = 10
# Each fold answers two tenths of the data, chooses its settings on a third, and fits on the rest.
# No two of the three are neighbours, so a class of two texts always has one to fit on.
TEST_TENTHS = ((0, 5), (1, 6), (2, 7), (3, 8), (4, 9))
VALIDATION_TENTHS = (2, 8, 4, 0, 6)
FOLDS = len(TEST_TENTHS)
SHUFFLES = 20


@dataclass(frozen=True)
class Fold:
    """Row numbers: 70% to fit on, 10% to choose on, and 20% to answer."""

    train: Array
    validation: Array
    test: Array


def make_folds(labels: Sequence[int] | Array, groups: Array) -> list[Fold]:
    """Every row is tested once. Classes spread evenly, and the rows of a group stay together.

    No part is empty, and every fold has at least two classes to fit on.
    """
    labels, distinct = np.asarray(labels), len(np.unique(groups))
    if distinct >= TENTHS:
        # A group with several labels is dealt with the first of its classes, which can leave
        # another class with nothing to fit on. Only then is a second shuffle needed.
        for seed in range(SHUFFLES):
            order = _groups_by_class(np.arange(len(labels)), labels, groups, seed)
            tenth_of = {group: place % TENTHS for place, group in enumerate(order)}
            folds = _folds(np.array([tenth_of[group] for group in groups]))
            if all(len(np.unique(labels[fold.train])) > 1 for fold in folds):
                return folds
    raise DataError(
        f"There is too little to compare on. It takes {TENTHS} different texts (there are "
        f"{distinct}, with near-copies counted once), and two classes with at least two each."
    )


def thinned(rows: Array, labels: Sequence[int] | Array, groups: Array, step: int) -> Array:
    """Of these rows, those of every `step`-th group of each class, at random.

    Whole groups go, since dropping one copy of a text takes away nothing that a fit could learn.
    """
    kept = _groups_by_class(rows, np.asarray(labels), groups, seed=0)[::step]
    return rows[np.isin(groups[rows], kept)]


def _groups_by_class(rows: Array, labels: Array, groups: Array, seed: int) -> list[int]:
    """The groups of these rows: one class after another, and in a random order within each."""
    shuffled = rows[shuffled_range(len(rows), seed)]
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    return list(dict.fromkeys(groups[by_class].tolist()))


def _folds(tenths: Array) -> list[Fold]:
    folds = []
    for test_tenths, validation_tenth in zip(TEST_TENTHS, VALIDATION_TENTHS, strict=True):
        test, validation = np.isin(tenths, test_tenths), tenths == validation_tenth
        train = ~test & ~validation
        folds.append(Fold(np.flatnonzero(train), np.flatnonzero(validation), np.flatnonzero(test)))
    return folds
