"""Nearest rows, without a matrix."""

import numpy as np
import pandas as pd

from gowerlab.distances.catalogue import Distance
from gowerlab.distances.conditional import with_limits
from gowerlab.distances.fitting import fit
from gowerlab.distances.index import build
from gowerlab.distances.search import list_nearest
from gowerlab.errors import check_integer, check_memory
from gowerlab.parallel import Progress
from gowerlab.variables.types import Variables


def nearest(
    new: pd.DataFrame,
    table: pd.DataFrame,
    variables: Variables | None = None,
    distance: Distance | str | None = None,
    k: int = 1,
    *,
    progress: Progress = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The k rows of `table` nearest to each new row, as `cdist` measures them.

    Returns distances and positions, each of shape (len(new), k), nearest first and ties in row
    order. Where fewer than k distances are defined, the rest are NaN and -1.

    >>> nearest(pd.DataFrame({"x": [0, 10]}), pd.DataFrame({"x": [1, 5, 9]}))[1].tolist()
    [[0], [2]]
    """
    fitted = fit(table, variables, distance, least_rows=1)
    check_integer("k", k, 1, len(table))
    model = fitted.model
    queries = with_limits(model, fitted.place(new), fitted.rows)
    check_memory(16 * len(new) * k, f"Listing {k:,} neighbours a row", "Choose a smaller k.")
    distances, positions = list_nearest(
        model, queries, build(model, fitted.rows, queries=len(new)), int(k), progress=progress
    )
    return np.minimum(distances, 1.0) if model.screening else distances, positions
