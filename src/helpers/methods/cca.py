"""Canonical correlation analysis, linear and with a kernel, in closed form with a ridge.

Both are two steps. Put each view on its principal axes, where its covariance is diagonal. Then
one SVD finds the pairs of directions. Only the first step knows about kernels.

Shapes: n rows; views of width d_1 and d_2, with r_1 and r_2 axes; k components.
"""

import copy
import math
from typing import Self

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import euclidean_distances

from helpers.errors import ResourceError, require, require_known

Matrix = NDArray[np.float64]
KERNEL_COPIES = 8  # n x n matrices alive at once: kernels, eigenvectors, and the SVD's workspace


def canonical_pairs(
    cross: Matrix, variances_1: Matrix, variances_2: Matrix, ridge: float
) -> tuple[Matrix, Matrix, Matrix]:
    """Maximise a' C_12 b subject to a' (C_11 + ridge I) a = b' (C_22 + ridge I) b = 1.

    cross: (r_1, r_2), the covariance C_12 between the views, each on its principal axes.
    Returns the a's as columns (r_1, k), the b's (r_2, k), and the maxima (k,), largest first.
    """
    whiten_1 = 1 / np.sqrt(variances_1 + ridge)[:, None]
    whiten_2 = 1 / np.sqrt(variances_2 + ridge)[:, None]
    left, correlations, right = np.linalg.svd(whiten_1 * cross * whiten_2.T, full_matrices=False)
    return whiten_1 * left, whiten_2 * right.T, correlations


class LinearAxes:
    """A view's principal axes. Those along which it does not vary are dropped."""

    def __init__(self, view: Matrix) -> None:
        self.mean = view.mean(axis=0)
        _, lengths, axes = np.linalg.svd(view - self.mean, full_matrices=False)
        live = lengths > 1e-10 * np.linalg.norm(view)  # the rest is rounding error
        self.variances, self.axes = lengths[live] ** 2 / len(view), axes[live].T  # (r,), (d, r)

    def centred(self, view: Matrix) -> Matrix:
        """(rows, d): what `axes` multiplies."""
        return np.asarray(view - self.mean)


class KernelAxes:
    """Principal axes in a kernel's feature space, each a weighted sum of the training rows."""

    def __init__(self, view: Matrix, kernel: str, width: float, rank: int | None) -> None:
        self.origin, self.kernel = view.mean(axis=0), kernel
        self.rows = view - self.origin  # distances from huge coordinates would lose their digits
        _, distinct = np.unique(view, axis=0, return_index=True)
        squared = euclidean_distances(self.rows[distinct[:: len(view) // 500 + 1]], squared=True)
        self.squared_width = width**2 * (np.median(squared[squared > 0]) if squared.any() else 1)

        similarities = self._similarities(view)
        self.means = similarities.mean(axis=0)
        values, vectors = np.linalg.eigh(self._centre(similarities))
        live = np.flatnonzero(values > 1e-10 * similarities.trace() + 1e-20)[::-1][:rank]
        self.variances = values[live] / len(view)  # (r,)
        self.axes = vectors[:, live] / np.sqrt(values[live])  # (n, r), unit length in feature space

    def _similarities(self, view: Matrix) -> Matrix:
        if self.kernel == "linear":
            return np.asarray((view - self.origin) @ self.rows.T)
        squared = euclidean_distances(view - self.origin, self.rows, squared=True)
        return np.asarray(np.exp(-squared / (2 * self.squared_width)))

    def _centre(self, similarities: Matrix) -> Matrix:
        """<phi(x) - mu, phi(x_i) - mu>, where mu is the mean of phi over the *training* rows."""
        own_means = similarities.mean(axis=1, keepdims=True)
        return np.asarray(similarities - own_means - self.means + self.means.mean())

    def centred(self, view: Matrix) -> Matrix:
        """(rows, n): what `axes` multiplies."""
        return self._centre(self._similarities(view))


class CCA(BaseEstimator):  # type: ignore[misc]
    """Pairs of linear features, one from each view, that are as correlated as can be.

    `ridge` is added to each view's covariance, so it is in the squared units of the data.
    By default there are min(d_1, d_2) components; there are never more than either view's rank.

    After `fit`: `correlations_` (k,), which a ridge shrinks, and `weights_`, a matrix per view.
    """

    def __init__(self, n_components: int | None = None, ridge: float = 1e-3) -> None:
        self.n_components, self.ridge = n_components, ridge

    def _axes(self, view: Matrix) -> LinearAxes | KernelAxes:
        return LinearAxes(view)

    def fit(self, first: ArrayLike, second: ArrayLike) -> Self:
        """first: (n, d_1) and second: (n, d_2), two views of the same n things."""
        views = _checked(first, second)
        require(len(views[0]) > 1, "CCA needs at least two rows.")
        self.widths_ = tuple(view.shape[1] for view in views)
        self.axes_ = [self._axes(view) for view in views]
        require(all(len(a.variances) for a in self.axes_), "One view is the same in every row.")
        one, two = (a.centred(view) @ a.axes for a, view in zip(self.axes_, views, strict=True))
        self.cross_ = one.T @ two / len(one)
        return self._solve()

    def _solve(self) -> Self:
        k = min(self.widths_) if self.n_components is None else self.n_components
        require(k >= 1, f"n_components must be at least 1, not {k}.")
        require(0 <= self.ridge < math.inf, f"ridge cannot be {self.ridge}.")
        one, two = self.axes_
        a, b, correlations = canonical_pairs(self.cross_, one.variances, two.variances, self.ridge)
        a, b = one.axes @ a[:, :k], two.axes @ b[:, :k]
        # An SVD may return (-a, -b) for (a, b). Making a's largest entry positive settles it.
        signs = np.sign(a[np.abs(a).argmax(axis=0), range(a.shape[1])])
        self.weights_, self.correlations_ = (a * signs, b * signs), correlations[:k]
        return self

    def with_ridge(self, ridge: float) -> Self:
        """A fitted copy with another ridge. It reuses the axes, which are most of the work."""
        other = copy.copy(self)
        other.ridge = ridge
        return other._solve()

    def _centred(self, first: ArrayLike, second: ArrayLike) -> list[Matrix]:
        require(hasattr(self, "axes_"), "Call fit before transforming.")
        views = _checked(first, second)
        widths = tuple(view.shape[1] for view in views)
        require(widths == self.widths_, f"Fitted on widths {self.widths_}, but given {widths}.")
        return [axes.centred(view) for axes, view in zip(self.axes_, views, strict=True)]

    def transform(self, first: ArrayLike, second: ArrayLike) -> tuple[Matrix, Matrix]:
        """Each view's components: two arrays of shape (rows, k)."""
        one, two = self._centred(first, second)
        return one @ self.weights_[0], two @ self.weights_[1]

    def combine(self, first: ArrayLike, second: ArrayLike) -> Matrix:
        """(rows, k): SimpleTran's merge, the average of the two views' components."""
        one, two = self.transform(first, second)
        return (one + two) / 2


class KernelCCA(CCA):
    """CCA between phi(first) and phi(second), where <phi(x), phi(x')> is a kernel.

    The Gaussian kernel is exp(-|x - x'|^2 / 2 s^2), with s = `width` times the view's median
    distance between rows. `rank` keeps only that many axes of each view, to save time.
    """

    def __init__(
        self,
        n_components: int | None = None,
        ridge: float = 1e-3,
        width: float = 1.0,
        kernel: str = "gaussian",
        rank: int | None = None,
    ) -> None:
        super().__init__(n_components, ridge)
        self.width, self.kernel, self.rank = width, kernel, rank

    def _axes(self, view: Matrix) -> KernelAxes:
        require_known("kernel", self.kernel, ("gaussian", "linear"))
        require(0 < self.width < math.inf, f"width must be above 0, not {self.width}.")
        require(self.rank is None or self.rank > 0, f"rank must be above 0, not {self.rank}.")
        needed, free = KERNEL_COPIES * 8 * len(view) ** 2, psutil.virtual_memory().available
        if needed > free:
            raise ResourceError(
                f"Kernel CCA compares every pair of its {len(view):,} rows, which needs about "
                f"{needed / 1e9:.1f} GB; {free / 1e9:.1f} GB is free. Use fewer rows, or CCA."
            )
        return KernelAxes(view, self.kernel, self.width, self.rank)


def residuals(cca: CCA, first: ArrayLike, second: ArrayLike, as_printed: bool = False) -> Matrix:
    """(rows, d_1 + d_2): each view v, less its least-squares guess from its components Phi v.

    That is v - C Phi' (Phi C Phi')^-1 Phi v, which is uncorrelated with every component.
    `as_printed` gives Garg's (2020) v - Phi' Phi v, which is the same only if C = I.
    """
    require(not isinstance(cca, KernelCCA), "Only a linear CCA has residuals.")
    parts = []
    for view, axes, w in zip(cca._centred(first, second), cca.axes_, cca.weights_, strict=True):
        root = np.sqrt(axes.variances)[:, None] * axes.axes.T  # (r, d), with C = root' root
        back = w.T if as_printed else np.linalg.lstsq(root @ w, root)[0]
        parts.append(view - view @ w @ back)
    return np.hstack(parts)


def _checked(*views: ArrayLike) -> list[Matrix]:
    arrays = [np.asarray(view, dtype=np.float64) for view in views]
    shapes = [array.shape for array in arrays]
    require(all(len(shape) == 2 for shape in shapes), f"Each view is a matrix, unlike {shapes}.")
    require(shapes[0][0] == shapes[1][0], f"The views need equally many rows, unlike {shapes}.")
    require(all(np.isfinite(array).all() for array in arrays), "A view holds NaN or infinity.")
    return arrays
