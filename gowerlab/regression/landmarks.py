"""Placing any number of rows on the axes of a few landmark rows (Gower's adding of a point)."""

from collections.abc import Callable

import numpy as np

from gowerlab.distances.kernels import Model, Rows, take
from gowerlab.distances.matrices import rectangle
from gowerlab.parallel import Progress, one_blas_thread, over_rows

_BLOCK_TERMS = 2_000_000


def squared_distances(model: Model, rows: Rows, landmarks: Rows) -> np.ndarray:
    """Gower's distance counts as squared already. One symmetric function serves every row."""
    return rectangle(model._replace(either_side=True, root=False), rows, landmarks)


def project(
    model: Model,
    rows: Rows,
    landmarks: Rows,
    means: np.ndarray,
    loadings: np.ndarray,
    mend: Callable[[np.ndarray], None],
    progress: Progress = None,
) -> np.ndarray:
    """Each row's squared distances to the landmarks, less their `means`, times `loadings`.

    `mend` replaces, in a block of distances, those that are not finite.
    """
    work = len(means) * len(model.rule)
    step, out = max(_BLOCK_TERMS // work, 32), np.empty((len(rows.limit), loadings.shape[1]))

    def task(first: int, end: int) -> None:
        for start in range(first, end, step):
            some = np.arange(start, min(start + step, end))
            squared = squared_distances(model, take(rows, some), landmarks)
            with np.errstate(invalid="ignore"):
                block = squared @ loadings
            if not np.isfinite(block).all():
                mend(squared)
                block = squared @ loadings
            out[some] = block

    with one_blas_thread():
        over_rows(task, len(out), work, progress)
    out -= means @ loadings
    return out
