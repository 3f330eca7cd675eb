"""Ridge regression on rows that come a block at a time, tuned by leave-one-out error."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gowerlab import lapack
from gowerlab.parallel import THREADS, each_of, one_blas_thread

ROWS_AT_ONCE = 2048
SINGLE_PRECISION_COLUMNS = 500
"""More columns than this are decomposed in single precision, which is twice as fast, unless its
rounding could reach 1% of the least penalty. The sums of squares are always in double."""

_MOST_ROUNDING = 0.01
_BLOCK_WORK = 1e7  # always worth a thread


class Ridge(NamedTuple):
    slopes: np.ndarray  # (column, output)
    intercept: np.ndarray
    penalty: float
    left_out: np.ndarray  # each checked row's prediction from a fit to all the others


def tuned_ridge(
    columns_at: Callable[[np.ndarray], np.ndarray],
    root: np.ndarray,
    outputs: np.ndarray,
    weights: np.ndarray,
    penalties: np.ndarray,
    checked: np.ndarray,
) -> Ridge:
    """Weighted least squares on `columns_at(rows)`, with an intercept.

    A penalty multiplies the squared length of the slopes times `root`, a lower triangle. Every row
    is fitted, and the penalty has the least leave-one-out error over the `checked` rows.
    """
    width, roots = len(root), np.sqrt(weights)[:, None]
    held = np.empty((len(checked), width + outputs.shape[1] + 1))

    def products(rows: np.ndarray, block: np.ndarray) -> np.ndarray:
        """Leaves the rows' columns, outputs and ones in `block`, times the roots of the weights."""
        np.multiply(columns_at(rows), roots[rows], out=block[:, :width])
        block[:, width:-1], block[:, -1:] = outputs[rows] * roots[rows], roots[rows]
        return block.T @ block

    def of_others(at: slice) -> np.ndarray:
        return products(rows := others[at], np.empty((len(rows), held.shape[1])))

    others = np.delete(np.arange(len(outputs)), checked)
    sums = np.asarray(sum(by_blocks(lambda at: products(checked[at], held[at]), len(checked))))
    sums = sum(by_blocks(of_others, len(others)), sums)
    means = sums[-1] / (total := sums[-1, -1])
    centred, middle = sums - np.outer(means, sums[-1]), means[width:-1]
    sizes, turn = _directions(centred[:width, :width], root, penalties.min())
    shrunk = 1 / (np.maximum(sizes, 0)[:, None] + penalties)
    slopes = shrunk[..., None] * (turn.T @ centred[:width, width:-1])[:, None]

    def errors_without(at: slice) -> np.ndarray:
        """By row, penalty and output."""
        rows, kind = checked[at], turn.dtype
        columns = np.empty((len(rows), width), kind)
        np.divide(held[at, :width], roots[rows], out=columns)
        columns -= means[:width].astype(kind)
        scores = columns @ turn
        residuals = (outputs[rows] - middle)[:, None] - np.tensordot(scores, slopes.astype(kind), 1)
        spreads = np.square(scores, out=scores) @ shrunk.astype(kind)
        leverages = weights[rows, None] * (1 / total + spreads)
        return residuals / np.maximum(1 - leverages, 1e-12)[..., None]

    errors = np.concatenate(list(by_blocks(errors_without, len(checked))))
    best = (weights[checked] @ (errors**2).sum(axis=2)).argmin()
    chosen = turn @ slopes[:, best]
    intercept = middle - means[:width] @ chosen
    return Ridge(chosen, intercept, float(penalties[best]), outputs[checked] - errors[:, best])


def by_blocks(task: Callable[[slice], np.ndarray], rows: int) -> Iterator[np.ndarray]:
    """`task` of each block of so many rows, in order. Only a few results are held at a time."""
    blocks = [slice(start, start + ROWS_AT_ONCE) for start in range(0, rows, ROWS_AT_ONCE)]
    for start in range(0, len(blocks), 2 * THREADS):
        some = blocks[start : start + 2 * THREADS]
        with one_blas_thread():
            done = each_of(task, some, _BLOCK_WORK)
        yield from done


def _directions(
    products: np.ndarray, root: np.ndarray, least_penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """The sums of squares of uncorrelated mixtures of the columns, and their slopes of length 1."""
    whitened = lapack.whitened(products, root)
    rounding = np.finfo(np.float32).eps * np.linalg.norm(whitened)
    if len(root) > SINGLE_PRECISION_COLUMNS and rounding < _MOST_ROUNDING * least_penalty:
        whitened = whitened.astype(np.float32)
    sizes, vectors = lapack.eigh(whitened)
    return sizes, lapack.unwhitened(vectors, root)
