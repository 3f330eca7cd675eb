"""The means and covariances of columns with gaps, by the EM algorithm for a normal model.

The columns are standardised and follow a column of ones, so one matrix of mean products holds the
means and the covariances, and its inverse regresses any columns on all the others.
"""

from typing import NamedTuple

import numpy as np

from gowerlab.distances.groups import collapse
from gowerlab.parallel import inner_kernel, kernel, summing_kernel

MOST_ITERATIONS = 200
_ROWS_AT_ONCE = 2048


class Gaps(NamedTuple):
    """The rows with gaps, in order of pattern. rows[i] lacks columns[starts[i]:starts[i + 1]]."""

    rows: np.ndarray
    starts: np.ndarray
    columns: np.ndarray
    new_pattern: np.ndarray


class Expected(NamedTuple):
    """What the known cells say of the gaps."""

    means: np.ndarray  # by gap, in the order of `Gaps.columns`
    variances: np.ndarray
    products: np.ndarray  # with its transpose, what the gaps add to the summed products
    covariance: np.ndarray  # the sum of the rows' conditional covariances


class GappyMatrix:
    """Standardised columns, with NaN at the gaps. `known` has the ones first, and 0 at the gaps."""

    def __init__(self, standard: np.ndarray) -> None:
        self.known = np.column_stack([np.ones(len(standard)), standard])
        missing = np.isnan(self.known)
        self.known[missing] = 0
        rows = np.flatnonzero(missing.any(axis=1))
        patterns = collapse(np.packbits(missing[rows], axis=1).T.astype(float, order="C"))
        rows = rows[patterns.members]
        owner, columns = np.nonzero(missing[rows])
        starts = np.searchsorted(owner, np.arange(len(rows) + 1))
        first = np.isin(np.arange(len(rows)), patterns.starts)
        self.gaps = Gaps(rows, starts, np.ascontiguousarray(columns), first)
        self._cells = rows[owner], columns
        self._most_gaps = int(np.diff(starts).max(initial=0))

    def moments(
        self, counts: np.ndarray | None = None, start: np.ndarray | None = None, error: float = 1e-3
    ) -> np.ndarray:
        """The mean products, with each row taken `counts` times.

        The iterations run from `start` until a step is below `error` standard errors.
        """
        n = len(self.known)
        counts = np.ones(n) if counts is None else counts.astype(float)
        of_known = counted_products(self.known, counts)
        if not len(self.gaps.rows):
            return of_known / n
        moments = np.eye(len(of_known)) if start is None else start
        for _ in range(MOST_ITERATIONS):
            added = self.expect(precision_of(moments, n), counts)
            last, moments = (
                moments,
                (of_known + added.products + added.products.T + added.covariance) / n,
            )
            if np.abs(moments - last).max() < error / np.sqrt(n):
                break
        return moments

    def expect(self, precision: np.ndarray, counts: np.ndarray | None = None) -> Expected:
        counts = np.ones(len(self.known)) if counts is None else counts
        size, most = len(self.gaps.columns), self._most_gaps
        expected = Expected(*np.zeros((2, size)), *np.zeros((2, *precision.shape)))
        _expect(self.known, self.gaps, precision, counts, np.empty((most + 1, most)), expected)
        return expected

    def filled(self, expected: Expected) -> np.ndarray:
        """`known` with each gap at its expected value."""
        values = self.known.copy()
        values[self._cells] = expected.means
        return values

    def deviations(self, expected: Expected) -> np.ndarray:
        """Each cell's standard deviation around `filled`."""
        values = np.zeros(self.known.shape)
        values[self._cells] = np.sqrt(np.maximum(expected.variances, 0))
        return values


def counted_products(rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """X'X with each row taken `counts` times. A block at a time stays in the cache."""
    used, sums = np.flatnonzero(counts), np.zeros((rows.shape[1], rows.shape[1]))
    for start in range(0, len(used), _ROWS_AT_ONCE):
        some = used[start : start + _ROWS_AT_ONCE]
        block = rows[some] * np.sqrt(counts[some, None])
        sums += block.T @ block
    return sums


def precision_of(moments: np.ndarray, rows: int) -> np.ndarray:
    """The inverse of the mean products, under a ridge prior.

    The prior keeps a short or collinear table solvable, and fades as rows outnumber columns.
    """
    prior = (len(moments) / rows) ** 2
    return np.linalg.inv((moments + prior * np.eye(len(moments))) / (1 + prior))


@summing_kernel
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@inner_kernel
def _invert_block(matrix: np.ndarray, which: np.ndarray, out: np.ndarray) -> None:
    """Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix."""
    size = len(which)
    for a in range(size):
        for b in range(size):
            out[a, b] = matrix[which[a], which[b]]
    for k in range(size):
        scale, out[k, k] = 1 / out[k, k], 1.0
        for b in range(size):
            out[k, b] *= scale
        for a in range(size):
            if a != k:
                factor, out[a, k] = out[a, k], 0.0
                for b in range(size):
                    out[a, b] -= factor * out[k, b]


@kernel
def _expect(
    known: np.ndarray,
    gaps: Gaps,
    precision: np.ndarray,
    counts: np.ndarray,
    scratch: np.ndarray,
    out: Expected,
) -> None:
    covariance, pull, outdated = scratch[1:], scratch[0], True
    for at in range(len(gaps.rows)):
        row, count = known[gaps.rows[at]], counts[gaps.rows[at]]
        outdated |= gaps.new_pattern[at]
        if count == 0:
            continue
        first, end = gaps.starts[at], gaps.starts[at + 1]
        columns, means = gaps.columns[first:end], out.means[first:end]
        if outdated:
            _invert_block(precision, columns, covariance)
            outdated = False
        for a in range(len(columns)):
            pull[a] = _dot(precision[columns[a]], row)
        for a in range(len(columns)):
            means[a] = -_dot(pull[: len(columns)], covariance[a])
            out.variances[first + a] = covariance[a, a]
        for a in range(len(columns)):
            products, amount = out.products[columns[a]], count * means[a]
            for j in range(len(row)):
                products[j] += amount * row[j]
            for b in range(len(columns)):
                products[columns[b]] += amount * means[b] / 2
                out.covariance[columns[a], columns[b]] += count * covariance[a, b]
