from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn import cross_decomposition
from sklearn.base import clone
from sklearn.decomposition import KernelPCA

from helpers.errors import ResourceError, SettingError
from helpers.methods import cca as module
from helpers.methods.cca import CCA, KernelCCA, residuals

BOTH = pytest.mark.parametrize("kind", [CCA, KernelCCA])
PLANTED = np.array([0.9, 0.6, 0.3, 0.0])


def planted(n, seed=0):
    """Views with known canonical correlations, each mixed and shifted."""
    rng = np.random.default_rng(seed)
    x, other = rng.standard_normal((2, n, 4))
    y = np.column_stack([PLANTED * x + np.sqrt(1 - PLANTED**2) * other, rng.standard_normal(n)])
    return x @ rng.standard_normal((4, 4)) + 3, y @ rng.standard_normal((5, 5)) - 7


def correlations(a, b):
    return np.corrcoef(a.T, b.T).diagonal(a.shape[1])


def test_planted_correlations_are_recovered_in_order():
    x, y = planted(40_000)
    cca = CCA(ridge=0).fit(x, y)
    assert cca.correlations_ == pytest.approx(PLANTED, abs=0.02)
    a, b = cca.transform(x, y)
    assert a.T @ a / len(x) == pytest.approx(np.eye(4))
    assert a.T @ b / len(x) == pytest.approx(np.diag(cca.correlations_))


def test_it_matches_scikit_learn():
    x, y = planted(500)
    theirs = cross_decomposition.CCA(3, tol=1e-14, max_iter=5000).fit(x, y).transform(x, y)
    for ours, other in zip(CCA(3, ridge=0).fit(x, y).transform(x, y), theirs, strict=True):
        assert np.abs(correlations(ours, other)) == pytest.approx(1, abs=1e-8)


def test_the_ridge_enters_the_constraint():
    x, y = planted(200)
    for view, w in zip((x, y), CCA(ridge=0.5).fit(x, y).weights_, strict=True):
        regularised = np.cov(view.T, bias=True) + 0.5 * np.eye(view.shape[1])
        assert w.T @ regularised @ w == pytest.approx(np.eye(4))


@BOTH
def test_wide_independent_views_are_uncorrelated_on_new_rows(kind):
    x, y = np.random.default_rng(0).standard_normal((2, 2040, 100))
    cca = kind(5).fit(x[:40], y[:40])
    assert correlations(*cca.transform(x[:40], y[:40])).min() > 0.95
    assert np.abs(correlations(*cca.transform(x[40:], y[40:]))).max() < 0.1


@BOTH
@given(st.integers(3, 12), st.integers(1, 30), st.sampled_from([0.0, 1e-3, 10.0]))
def test_constant_columns_and_repeated_rows_change_nothing(kind, rows, width, ridge):
    x, y = np.random.default_rng(rows).standard_normal((2, rows, width))
    plain = kind(width, ridge).fit(x, y)
    padded = np.column_stack([x, np.full(rows, 1e3 / 3)])
    awkward = kind(width, ridge).fit(np.vstack([padded, padded]), np.vstack([y, y]))
    assert awkward.correlations_ == pytest.approx(plain.correlations_, abs=1e-5)
    assert awkward.correlations_.max() <= 1 + 1e-5
    assert np.isfinite(awkward.combine(padded, y)).all()


def test_a_linear_kernel_gives_cca():
    (x, y), new = planted(100), planted(7, seed=1)
    ours, kernel = CCA(ridge=1e-4).fit(x, y), KernelCCA(ridge=1e-4, kernel="linear").fit(x, y)
    assert np.abs(kernel.combine(*new)) == pytest.approx(np.abs(ours.combine(*new)), abs=1e-6)


def test_kernel_axes_are_scikit_learns_kernel_pca():
    (x, _), (new, _) = planted(60), planted(5, seed=1)
    axes = module.KernelAxes(x, "gaussian", width=0.7, rank=6)
    theirs = KernelPCA(6, kernel="rbf", gamma=1 / (2 * axes.squared_width)).fit(x).transform(new)
    assert np.abs(axes.centred(new) @ axes.axes) == pytest.approx(np.abs(theirs))


def test_only_the_kernel_finds_a_curved_relation():
    x = np.random.default_rng(0).uniform(-1, 1, (600, 1))
    fitted = [kind(1).fit(x[:200], x[:200] ** 2) for kind in (CCA, KernelCCA)]
    linear, kernel = (correlations(*f.transform(x[200:], x[200:] ** 2))[0] for f in fitted)
    assert abs(linear) < 0.3 < 0.95 < kernel


@BOTH
def test_one_row_transforms_as_it_does_in_a_batch(kind):
    cca, (x, y) = kind().fit(*planted(50)), planted(9, seed=1)
    assert cca.combine(x[3:4], y[3:4]) == pytest.approx(cca.combine(x, y)[3:4])


@BOTH
def test_a_ridge_sweep_reuses_the_axes_and_equals_a_fresh_fit(kind):
    x, y = planted(50)
    first = kind(ridge=1e-3).fit(x, y)
    swept, fresh = first.with_ridge(0.5), clone(first).set_params(ridge=0.5).fit(x, y)
    assert swept.axes_ is first.axes_
    assert swept.combine(x, y) == pytest.approx(fresh.combine(x, y))
    assert first.ridge == 1e-3
    assert first.correlations_[0] > swept.correlations_[0]


def test_true_residuals_hold_nothing_that_the_projections_keep():
    x, y = planted(200)
    cca = CCA().fit(x, y)
    left = residuals(cca, x, y)
    assert np.abs(left[:, :4]).max() < 1e-9 < np.abs(left[:, 4:]).max()
    assert np.abs(left[:, 4:].T @ cca.transform(x, y)[1]).max() < 1e-9
    assert np.linalg.matrix_rank(residuals(cca, x, y, as_printed=True)[:, :4]) == 4


def test_a_kernel_that_would_not_fit_is_refused(monkeypatch):
    monkeypatch.setattr(module.psutil, "virtual_memory", lambda: SimpleNamespace(available=8e9))
    with pytest.raises(ResourceError, match=r"50,000 rows, which needs about 160.0 GB; 8.0"):
        KernelCCA().fit(*planted(50_000))


X, Y = planted(10)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: CCA().fit(X, Y[:9]), "equally many rows"),
        (lambda: CCA().fit(X[:, 0], Y), "is a matrix"),
        (lambda: CCA().fit(X[:1], Y[:1]), "at least two rows"),
        (lambda: CCA().fit(X * np.nan, Y), "NaN"),
        (lambda: CCA().fit(X * 0 + 0.1, Y), "same in every row"),
        (lambda: KernelCCA().fit(X * 0 + 0.1, Y), "same in every row"),
        (lambda: CCA(0).fit(X, Y), "n_components"),
        (lambda: CCA(ridge=-1).fit(X, Y), "ridge cannot be -1"),
        (lambda: KernelCCA(width=0).fit(X, Y), "width"),
        (lambda: KernelCCA(kernel="rbf").fit(X, Y), "Unknown kernel"),
        (lambda: CCA().transform(X, Y), "Call fit"),
        (lambda: CCA().fit(X, Y).transform(Y, X), r"widths \(4, 5\)"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(SettingError, match=message):
        attempt()
