"""The random hot deck: each gap takes an observed value of its column."""

import numpy as np

from gowerlab.imputation.incomplete import Incomplete


def impute_random(data: Incomplete, rng: np.random.Generator) -> np.ndarray:
    completed = data.values.copy()
    for column, gaps in zip(completed, data.gaps, strict=True):
        column[gaps] = rng.choice(column[~gaps], gaps.sum())
    return completed
