import numpy as np
import pytest
from hypothesis import given, strategies as st

from helpers.data import Examples
from helpers.data.examples import assign_folds
from helpers.errors import DataError
from helpers.practice.folds import make_folds, thinned


@given(st.lists(st.integers(2, 40), min_size=2, max_size=5), st.integers(1, 3))
def test_folds_test_each_row_once_spread_the_classes_and_keep_groups_together(sizes, copies):
    sizes = [*sizes, 6]
    labels = np.tile(np.repeat(range(len(sizes)), sizes), copies)
    groups = np.tile(np.arange(sum(sizes)), copies)
    folds = make_folds(labels, groups)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(labels)))
    for fold in folds:
        parts = [set(groups[rows]) for rows in vars(fold).values()]
        assert all(parts)
        assert sum(map(len, parts)) == len(set.union(*parts)) == sum(sizes)
        assert set(labels[fold.train]) == set(labels)
    tested = np.array([np.bincount(labels[fold.test], minlength=len(sizes)) for fold in folds])
    assert np.ptp(tested, axis=0).max() <= copies


def test_exact_copies_are_dealt_as_in_the_books_experiments():
    rng = np.random.default_rng(0)
    groups, labels = rng.integers(80, size=200), rng.integers(3, size=200).tolist()
    texts = tuple((f"text {group}",) for group in groups)
    tenths = np.array(assign_folds(Examples(texts, tuple(labels), 3)))
    folds = make_folds(labels, groups)
    assert [set(tenths[fold.test]) for fold in folds] == [{k, k + 5} for k in range(5)]
    assert [set(tenths[fold.validation]) for fold in folds] == [{2}, {8}, {4}, {0}, {6}]


def test_a_class_that_lives_in_another_classes_groups_is_still_fitted_on():
    for second in range(1, 12):
        labels, groups = np.array([0] * 12 + [1, 1]), np.array([*range(12), 0, second])
        for fold in make_folds(labels, groups):
            assert min(len(fold.validation), len(fold.test)) > 0
            assert set(labels[fold.train]) == {0, 1}


@pytest.mark.parametrize(
    ("labels", "groups"),
    [([0, 1] * 18, [*range(9)] * 4), ([0] * 20 + [1] * 5, [*range(20)] + [20] * 5)],
)
def test_too_few_groups_are_refused(labels, groups):
    with pytest.raises(DataError, match="near-copies counted once"):
        make_folds(labels, np.array(groups))


@pytest.mark.parametrize("step", [1, 2, 4, 8])
def test_thinning_keeps_whole_groups_of_every_class(step):
    labels, groups = np.tile(np.repeat([0, 1], [40, 24]), 3), np.tile(np.arange(64), 3)
    rows = np.flatnonzero(groups >= 8)
    kept = thinned(rows, labels, groups, step)
    assert set(kept) <= set(rows)
    assert set(np.unique(groups[kept], return_counts=True)[1]) == {3}
    assert np.bincount(labels[kept]).tolist() == [3 * 32 // step, 3 * 24 // step]
