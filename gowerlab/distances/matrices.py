"""All the distances within a table, or from new rows to it."""

import numpy as np
import pandas as pd

from gowerlab.distances.catalogue import Distance
from gowerlab.distances.conditional import with_limits
from gowerlab.distances.fitting import Fitted, fit
from gowerlab.distances.kernels import BLOCK, Model, Rows, block_distances, workspace
from gowerlab.errors import check_memory
from gowerlab.parallel import Progress, kernel, over_rows
from gowerlab.variables.types import Variables

# Rows that share one pass over each block of candidates, while that block is in the cache.
_TILE = 16


def pdist(
    table: pd.DataFrame,
    variables: Variables | None = None,
    distance: Distance | str | None = None,
    *,
    progress: Progress = None,
) -> np.ndarray:
    """The distance between every two rows, condensed as in SciPy.

    Returns n (n - 1) / 2 values for the pairs (0, 1), (0, 2), ..., (n - 2, n - 1). A pair with
    nothing to compare is NaN.

    >>> pdist(pd.DataFrame({"age": [20, 30, 40], "sex": ["f", "m", "m"]})).tolist()
    [0.75, 1.0, 0.25]
    """
    return condensed(*among(fit(table, variables, distance)), progress)


def cdist(
    new: pd.DataFrame,
    table: pd.DataFrame,
    variables: Variables | None = None,
    distance: Distance | str | None = None,
    *,
    progress: Progress = None,
) -> np.ndarray:
    """The distances from each new row to each row of `table`, shape (len(new), len(table)).

    Scales come from `table` alone, so one new row never changes another's distances.

    >>> cdist(pd.DataFrame({"x": [2.0]}), pd.DataFrame({"x": [0.0, 8.0]})).tolist()
    [[0.25, 0.75]]
    """
    fitted = fit(table, variables, distance, least_rows=1)
    queries = with_limits(fitted.model, fitted.place(new), fitted.rows)
    return rectangle(fitted.model, queries, fitted.rows, progress)


def among(fitted: Fitted, positions: np.ndarray | None = None) -> tuple[Model, Rows]:
    """The symmetric form, for comparing a table's rows, or some of them, with each other."""
    rows = fitted.rows if positions is None else fitted.rows_at(positions)
    return fitted.model._replace(either_side=True), with_limits(fitted.model, rows)


def condensed(model: Model, rows: Rows, progress: Progress = None) -> np.ndarray:
    n = len(rows.limit)
    out = _allocate(n * (n - 1) // 2, f"The matrix of {n:,} rows")

    def task(start: int, stop: int) -> None:
        _fill(model, rows, start, stop, rows, True, workspace(), out)

    over_rows(task, n, n * len(model.rule) / 2, progress)
    return out


def rectangle(model: Model, a: Rows, b: Rows, progress: Progress = None) -> np.ndarray:
    m, n = len(a.limit), len(b.limit)
    out = _allocate(m * n, f"A matrix of {m:,} by {n:,} rows")

    def task(start: int, stop: int) -> None:
        _fill(model, a, start, stop, b, False, workspace(), out)

    over_rows(task, m, n * len(model.rule), progress)
    return out.reshape(m, n)


def pair_rows(n: int, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two rows of each position in a condensed matrix."""
    rows = np.arange(n)
    starts = rows * (2 * n - rows - 1) // 2
    first = np.searchsorted(starts, pairs, side="right") - 1
    return first, pairs - starts[first] + first + 1


def _allocate(size: int, what: str) -> np.ndarray:
    check_memory(8 * size, what, "Use nearest(), which holds no matrix, or a sample of the rows.")
    return np.empty(size)


@kernel
def _fill(
    model: Model,
    a: Rows,
    first: int,
    end: int,
    b: Rows,
    triangle: bool,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    n = len(b.limit)
    for tile in range(first, end, _TILE):
        for block in range(tile if triangle else 0, n, BLOCK):
            stop = min(block + BLOCK, n)
            for i in range(tile, min(tile + _TILE, end)):
                start = max(block, i + 1) if triangle else block
                row = i * (2 * n - i - 1) // 2 - i - 1 if triangle else i * n
                if start < stop:
                    block_distances(model, a, i, b, start, work, out[row + start : row + stop])
