"""The largest eigenpairs of B = -½ JΔJ, from products with Δ. Both are in rising order."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg

from gowerlab.errors import check_memory

NEGLIGIBLE = 1e-10
"""An eigenvalue below this share of the largest is rounding."""

EQUAL = 1e-9
"""Eigenvalues that differ by less than this share of the largest are equal."""

SINGLE_PRECISION_ROWS = 3000
"""A larger matrix is searched in single precision, which is twice as fast. Its eigenvectors then
have four to six digits, and a last step in double precision gives the eigenvalues twice as many."""

Eigenpairs = tuple[np.ndarray, np.ndarray]
Product = Callable[[np.ndarray], np.ndarray]

_RESIDUAL = 1e-12
_FIRST_BASIS = 64
_LEAST_STEPS = 8


class Leading(NamedTuple):
    """
    Attributes:
        values, vectors: Eigenpairs with a positive eigenvalue, in rising order.
        tied: Whether the next eigenvalue equals the least of these.
        least: B has an eigenvalue that is no greater than this.
    """

    values: np.ndarray
    vectors: np.ndarray
    tied: bool
    least: float


def lanczos(times: Product, n: int, count: int) -> Eigenpairs:
    """A vector at a time, for a few eigenpairs of a matrix that is not held."""
    return leading(times, n, count, lambda: np.arange(n))[:2]


def leading(times: Product, n: int, count: int, ranks: Callable[[], np.ndarray]) -> Leading:
    """Up to `count` eigenpairs, with every copy of a repeated eigenvalue.

    The eigenvectors of equal eigenvalues can be rotated at will. Here each is the projection of a
    fixed random vector, whose entries go to the rows by their `ranks`. So if those ranks do not
    depend on the order of the rows, neither does the result. ARPACK offers no such control.
    """
    rng, none = np.random.default_rng(0), np.empty((0, n))
    values, vectors, least = _iterate(times, rng.normal(size=n), count, none)
    if values[0] <= 0:
        return Leading(np.empty(0), none.T, False, least)
    size, equal = values[0], EQUAL * values[0]
    values, vectors = values[kept := values > NEGLIGIBLE * size], vectors[kept]
    # One start finds one copy of each eigenvalue, so a second start looks for one that was missed.
    floor = values[-1] - equal if len(values) == count else NEGLIGIBLE * size
    missed = _iterate(times, rng.normal(size=n), 1, vectors, size, floor)[0][0] > floor
    if missed or (-np.diff(values) <= equal).any():
        order, values, vectors = ranks(), np.empty(0), none
        while len(values) <= count:
            start = np.random.default_rng([1, len(values)]).normal(size=n)[order]
            value, vector, _ = _iterate(times, start, 1, vectors, size)
            if value[0] <= NEGLIGIBLE * size:
                break
            values, vectors = np.append(values, value), np.vstack([vectors, vector])
    tied = len(values) > count and values[-2] - values[-1] <= equal
    return Leading(values[:count][::-1], vectors[:count][::-1].T, bool(tied), least)


def _iterate(
    times: Product,
    start: np.ndarray,
    count: int,
    known: np.ndarray,
    size: float = 0.0,
    floor: float = -np.inf,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Lanczos iteration at right angles to the `known` eigenvectors, whose largest value is `size`.

    Gives the largest values and their vectors in falling order, and the least Ritz value. It stops
    early once the largest value is clearly under `floor`.
    """
    n, first = len(start), len(known)
    if first >= n - 1:
        return np.zeros(1), np.zeros((1, n)), 0.0
    basis, vector = np.empty((first + _FIRST_BASIS, n)), start - start.mean()
    basis[:first] = known
    vector -= known @ vector @ known
    diagonal: list[float] = []
    beside: list[float] = []
    length = float(np.linalg.norm(vector))
    for at in range(first, n - 1):
        if at == len(basis):
            check_memory(2 * basis.nbytes, f"Finding {count} axes of {n:,} rows", "Ask for fewer.")
            basis.resize((at * 3 // 2, n), refcheck=False)
        basis[at] = vector / length
        product = times(basis[at])
        vector = (product.mean() - product) / 2
        diagonal.append(basis[at] @ vector)
        # Only the last two vectors matter in theory. The pass over them all removes rounding.
        for earlier in max(at - 1, 0), 0:
            vector -= basis[earlier : at + 1] @ vector @ basis[earlier : at + 1]
        vector -= vector.mean()
        length, size = float(np.linalg.norm(vector)), max(size, abs(diagonal[-1]))
        exhausted = length <= _RESIDUAL * size or at == n - 2
        # A test takes as long as many steps, and none passes in under two steps for each value.
        if exhausted or (len(diagonal) >= 2 * count and len(diagonal) % (1 + count // 4) == 0):
            values, turn = scipy.linalg.eigh_tridiagonal(diagonal, beside)
            turn, size = turn[:, ::-1][:, :count], max(size, values[-1])
            residual = length * np.abs(turn[-1]).max()
            under = len(diagonal) >= _LEAST_STEPS and values[-1] + 100 * residual < floor
            if exhausted or under or residual <= _RESIDUAL * size:
                break
        beside.append(length)
    return values[::-1][:count], turn.T @ basis[first : at + 1], float(values[0])


def block_lanczos(squared: np.ndarray, count: int, block: int) -> Eigenpairs | None:
    """A `block` of vectors at a time, so that the matrix is read less often.

    None if they crowd so closely that a dense solver is quicker.
    """
    single = len(squared) > SINGLE_PRECISION_ROWS and _search(
        squared, count, block, np.float32, 2e-7
    )
    return single or _search(squared, count, block, np.float64, 1e-13)


def _search(
    squared: np.ndarray, count: int, block: int, kind: Any, tolerance: float
) -> Eigenpairs | None:
    n, rng = len(squared), np.random.default_rng(0)
    matrix, most = squared.astype(kind, copy=False), min(n // 2, 12 * count + 30 * block)
    basis, images = np.empty((2, most, n), kind)
    vectors, due = rng.normal(size=(block, n)).astype(kind), 3 * count + 6 * block
    for size in range(block, most + 1, block):
        basis[size - block : size] = vectors = _orthonormal(vectors, basis[: size - block], rng)
        images[size - block : size] = vectors = _centred_times(vectors, matrix)
        if size >= due:
            values, turn = np.linalg.eigh((basis[:size] @ images[:size].T).astype(float))
            values, turn = values[-count:], turn[:, -count:].T.astype(kind)
            # Only the last block's image leaves the basis, so it alone gives the residuals.
            beyond = vectors - vectors @ basis[:size].T @ basis[:size]
            if np.linalg.norm(turn[:, -block:] @ beyond, axis=1).max() <= tolerance * values[-1]:
                return _refined(turn @ basis[:size], squared, 50 * tolerance)
            due = size + max(block, count // 2)
    return None


def _centred_times(vectors: np.ndarray, squared: np.ndarray) -> np.ndarray:
    products = vectors @ squared
    return (products.mean(axis=1, keepdims=True) - products) / 2


def _orthonormal(vectors: np.ndarray, basis: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Centred, and at right angles to the basis. Noise at the level of rounding gives them a
    direction where the matrix has no more."""
    noise = np.finfo(vectors.dtype).eps * (np.abs(vectors).mean() or 1)
    vectors = vectors + noise * rng.random(vectors.shape, vectors.dtype)
    for _ in range(2):
        vectors = vectors - vectors @ basis.T @ basis
        vectors -= vectors.mean(axis=1, keepdims=True)
        vectors = np.linalg.qr(vectors.T)[0].T
    return vectors


def _refined(vectors: np.ndarray, squared: np.ndarray, tolerance: float) -> Eigenpairs | None:
    """In double precision. None if rounding misled the search, as it can where the rank is low."""
    vectors = vectors - vectors.mean(axis=1, keepdims=True, dtype=float)
    images = _centred_times(vectors, squared)
    values, turn = scipy.linalg.eigh(vectors @ images.T, vectors @ vectors.T)
    vectors = turn.T @ vectors
    residuals = np.linalg.norm(turn.T @ images - values[:, None] * vectors, axis=1)
    return (values, vectors.T) if residuals.max() <= tolerance * values[-1] else None
