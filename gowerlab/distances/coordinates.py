"""Principal coordinates: the points whose squared distances come nearest to given ones."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.linalg

from gowerlab.distances.lanczos import EQUAL, NEGLIGIBLE, block_lanczos, lanczos
from gowerlab.lapack import symmetric_product

BLOCK_VECTORS = 16
ONE_VECTOR_ROWS = 2500
"""Up to here the matrix is cheap to read, and one vector at a time needs the fewest products."""


@dataclass(frozen=True)
class Axes:
    """The leading positive eigenpairs of B = -½ JΔJ, and the column means of Δ."""

    eigenvalues: np.ndarray
    vectors: np.ndarray
    means: np.ndarray

    @property
    def coordinates(self) -> np.ndarray:
        return self.vectors * np.sqrt(self.eigenvalues)

    @property
    def loadings(self) -> np.ndarray:
        """Another row's coordinates are its Δ to these rows, less `means`, times this."""
        return self.vectors / (-2 * np.sqrt(self.eigenvalues))

    def subset(self, which: np.ndarray | slice) -> "Axes":
        return Axes(self.eigenvalues[which], self.vectors[:, which], self.means)


def block_ends(eigenvalues: np.ndarray) -> np.ndarray:
    """How many axes there are up to the end of each block of equal eigenvalues."""
    drops = -np.diff(eigenvalues, append=-np.inf) > EQUAL * eigenvalues.max(initial=0)
    return np.flatnonzero(drops) + 1


def whole_blocks(squared: np.ndarray, count: int) -> Axes:
    """The first `count` axes, and any more that have the same eigenvalue as the last.

    The axes of equal eigenvalues can be rotated at will, so only all of them together are defined.
    """
    axes = principal_axes(squared, asked := count + 1)
    while len(axes.eigenvalues) == asked and not (block_ends(axes.eigenvalues)[:-1] >= count).any():
        axes = principal_axes(squared, asked := 2 * asked)
    ends = block_ends(axes.eigenvalues)
    return axes.subset(slice(ends[ends >= count].min(initial=len(axes.eigenvalues))))


def centred(squared: np.ndarray) -> np.ndarray:
    means = squared.mean(axis=0)
    products = squared - means
    products -= (means - means.mean())[:, None]
    products *= -0.5
    return products


def spectrum(squared: np.ndarray) -> np.ndarray:
    """All the eigenvalues that are not rounding, largest first."""
    values = np.linalg.eigvalsh(centred(squared))[::-1]
    return values[np.abs(values) > NEGLIGIBLE * np.abs(values).max()]


def negative_share(eigenvalues: np.ndarray) -> float:
    """The negative eigenvalues' share of all, by size: 0 if the distances are Euclidean."""
    return float(np.abs(eigenvalues[eigenvalues < 0]).sum() / (np.abs(eigenvalues).sum() or 1))


def principal_axes(squared: np.ndarray, count: int) -> Axes:
    """Up to `count` axes for a square matrix of squared distances."""
    n, means = len(squared), squared.mean(axis=0)
    count = min(count, n - 1)
    if not np.ptp(means) and not np.ptp(squared):
        return Axes(np.empty(0), np.empty((n, 0)), means)
    found, block = None, BLOCK_VECTORS
    if 200 + 4 * count <= n <= ONE_VECTOR_ROWS:
        found = lanczos(partial(symmetric_product, np.ascontiguousarray(squared)), n, count)
    while found is None and n >= 200 + 12 * count + 10 * block:
        found = block_lanczos(squared, count, block)
        # A block of vectors finds no more copies of a repeated eigenvalue than its own size.
        if found is not None:
            positive = found[0][found[0] > NEGLIGIBLE * found[0][-1]][::-1]
            found = (
                found if np.diff(block_ends(positive), prepend=0).max(initial=0) < block else None
            )
        block *= 4
    return as_axes(*(found or _dense(squared, count)), means, count)


def as_axes(values: np.ndarray, vectors: np.ndarray, means: np.ndarray, count: int) -> Axes:
    """From eigenpairs in rising order."""
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    kept = values > max(NEGLIGIBLE * values.max(initial=0), 1e-13 * means.max())
    vectors = vectors[:, kept] - vectors[:, kept].mean(axis=0)
    # An axis has no direction of its own; this one is the same on every machine.
    vectors *= np.where((vectors * vectors * vectors).sum(axis=0) < 0, -1, 1)
    return Axes(values[kept], vectors, means)


def _dense(squared: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    n = len(squared)
    if n < 700 or count > n / 4:
        return np.linalg.eigh(centred(squared))
    return scipy.linalg.eigh(centred(squared), subset_by_index=(n - count, n - 1), driver="evx")
