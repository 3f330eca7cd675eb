"""Whether multiple imputation is proper: a mean's bias, and Rubin's intervals' coverage."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

import gowerlab as gl

ROWS, M = 300, 5


def mar_sample(seed: int) -> pd.DataFrame:
    """y has mean 0, and about 30% of it is missing, more often where x is high."""
    rng = np.random.default_rng(seed)
    x, group = rng.normal(size=ROWS), rng.integers(3, size=ROWS)
    y = 0.8 * x + 0.5 * (group - 1) + 0.7 * rng.normal(size=ROWS)
    y[rng.random(ROWS) < 1 / (1 + np.exp(1 - x))] = np.nan
    return pd.DataFrame({"x": x, "group": np.array(["a", "b", "c"])[group], "y": y})


def pooled(means: np.ndarray, variances: np.ndarray) -> tuple[float, float]:
    """The bias and coverage, from each sample's (row) means and their variances by imputation."""
    between = (1 + 1 / M) * means.var(axis=1, ddof=1)
    total = variances.mean(axis=1) + between
    margin = stdtrit((M - 1) * (total / between) ** 2, 0.975) * np.sqrt(total)
    return float(means.mean()), float((np.abs(means.mean(axis=1)) <= margin).mean())


def rubin_intervals(method: str, samples: int) -> tuple[float, float, float]:
    """The bias, the coverage, and the complete cases' bias."""
    tables = [mar_sample(seed) for seed in range(samples)]
    ys = np.array(
        [
            [t["y"] for t in gl.impute(table, None, method, M, seed)]
            for seed, table in enumerate(tables)
        ]
    )
    return *pooled(ys.mean(axis=2), ys.var(axis=2, ddof=1) / ROWS), float(
        np.mean([t["y"].mean() for t in tables])
    )
