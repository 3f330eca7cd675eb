"""Multiple imputation by chained equations, with predictive mean matching for every type.

Each step draws a bootstrap sample of the rows that have a variable, regresses it (or its
dummies) on the others there, and gives each gap the value of one of the sampled rows with the
nearest prediction. The bootstrap carries the uncertainty of both the model and the donors, which
makes the imputations proper.
"""

import threading
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from gowerlab.errors import check_memory
from gowerlab.imputation.bootstrap import cross_products, predictions, with_noise
from gowerlab.imputation.features import LEAST_FOR_BENDS, Features
from gowerlab.imputation.group_effects import group_effects
from gowerlab.imputation.incomplete import Incomplete
from gowerlab.imputation.kd_tree import neighbour_at
from gowerlab.imputation.line import neighbour_on_a_line
from gowerlab.imputation.random_donor import impute_random
from gowerlab.parallel import THREADS, Progress, each_of, part_of

ITERATIONS = 5
DONORS = 5
MOST_LABELS = 20
MOST_PREDICTORS = 40
MOST_DIMENSIONS = 6
MOST_SHIFT = 0.1
"""How far, in standard deviations, a donor's prediction may be from its recipient's. Where donors
are few, as in a tail, their values would pull slopes towards 0. So the gap gets the observed value
that is nearest to its own prediction plus that donor's residual."""

FEW_ROWS = 20_000
"""Up to here SciPy's k-d tree is quick enough, and spares compiling ours. Beyond, reading the
design is much of a step's time, so it is kept in single precision."""


class MeanMatching:
    """How each step finds its donors: among the few with the nearest prediction."""

    rounds = ITERATIONS

    def __init__(self, data: Incomplete) -> None:
        self.data, self._ordered = data, dict[int, tuple[np.ndarray, np.ndarray]]()
        self.features = each_of(self._prepare, range(len(data.rows)), 100 * len(data.table))

    def _prepare(self, t: int) -> Features:
        features, (gaps, known) = self.data.features(t, MOST_LABELS), self.data.rows[t]
        is_numeric = list(self.data.variables.values())[t].is_numeric
        if is_numeric and len(gaps) and len(known) >= LEAST_FOR_BENDS:
            values, rows = self.data.distinct_values(t)
            values = features.of(values)[:, 0]
            self._ordered[t] = (values[:-1] + values[1:]) / 2, rows
        return features

    def resample(self, t: int, rng: np.random.Generator) -> np.ndarray:
        """A bootstrap sample of the rows that have variable t, in order."""
        known = self.data.rows[t][1]
        return known.take(np.sort(rng.integers(len(known), size=len(known), dtype=np.int32)))

    def donors(
        self,
        t: int,
        completed: np.ndarray,
        predicted: np.ndarray,
        pool: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """A row of the `pool` for each gap in variable t."""
        recipients = self.data.rows[t][0]
        offered, wanted = (with_noise(predicted, rows, rng) for rows in (pool, recipients))
        k = min(DONORS, max(len(pool) // 4, 1))
        donors = pool[_nearest(offered, wanted, rng.integers(k, size=len(recipients)))]
        if t in self._ordered:
            shifts = predicted[0, recipients] - predicted[0, donors]
            far, (edges, rows) = np.abs(shifts) > MOST_SHIFT, self._ordered[t]
            own = self.features[t].of(completed[t, donors[far]])[:, 0] + shifts[far]
            donors[far] = rows[edges.searchsorted(own)]
        return donors


def impute_chained(
    matching: MeanMatching, m: int, rng: np.random.Generator, progress: Progress = None
) -> list[pd.DataFrame]:
    data = matching.data
    columns = sum(f.width + len(f.knots) for f in matching.features)
    check_memory(
        24 * THREADS * columns * data.values.shape[1], "Chained equations", "Use fewer variables."
    )
    # With gaps in one variable only, no step depends on an earlier one.
    rounds = matching.rounds if data.gaps.any(axis=1).sum() > 1 else 1
    # The chains of a batch take turns at the threads, so that none is left to run alone.
    batches, streams, tables = np.array_split(range(m), max(m // THREADS, 1)), rng.spawn(m), []
    for step, batch in enumerate(batches):
        chains = [_Chain(matching, streams[at]) for at in batch]
        report = part_of(progress, step, len(batches))
        each_of(_Chain.advance, chains * rounds, 500 * data.values.size / rounds, report)
        completed = [chain.completed for chain in chains]
        del chains  # their designs make room for the tables
        tables += each_of(data.table_with, completed, 20 * data.values.size)
    return tables


class _Chain:
    """One imputation. Any thread may run its next round."""

    def __init__(self, matching: MeanMatching, rng: np.random.Generator) -> None:
        self._rounds, self._lock = _rounds(matching, rng), threading.Lock()

    def advance(self) -> None:
        with self._lock:
            self.completed = next(self._rounds)


def _rounds(matching: MeanMatching, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The completed values after each round."""
    data, features = matching.data, matching.features
    completed = impute_random(data, rng)
    edges, n = np.cumsum([0] + [f.width + len(f.knots) for f in features]), completed.shape[1]
    design = np.empty((edges[-1] + 1, n), np.float32 if n > FEW_ROWS else float)
    design[-1] = 1
    for t, column in enumerate(completed):
        features[t].write_with_bends(column, design[edges[t] : edges[t + 1]])
    gappy = np.flatnonzero(data.gaps.any(axis=1)).tolist()
    own = {t: np.arange(edges[t], edges[t + 1]) for t in gappy}
    predictors = _predictors(design, own)
    own = {t: columns[: features[t].width] for t, columns in own.items()}
    while True:
        for t in gappy:
            recipients, pool = data.rows[t][0], matching.resample(t, rng)
            slopes, axes = _regression(design, pool, predictors[t], own[t])
            predicted = predictions(design, predictors[t], slopes)
            for groups in data.groups:
                predicted += group_effects(axes.T @ design[own[t]] - predicted, groups, pool)
            donors = matching.donors(t, completed, predicted, pool, rng)
            for column in completed[t], *design[edges[t] : edges[t + 1]]:
                column[recipients] = column[donors]
        yield completed


def _predictors(design: np.ndarray, own: dict[int, np.ndarray]) -> dict[int, np.ndarray]:
    """For each variable, the other columns that correlate most with it, and the intercept."""
    strengths = np.abs(design @ design.T)
    strengths[-1] = np.inf
    chosen = {}
    for t, columns in own.items():
        ranked = np.argsort(-strengths[:, columns].max(axis=1), kind="stable")
        chosen[t] = ranked[~np.isin(ranked, columns)][: MOST_PREDICTORS + 1]
    return chosen


def _regression(
    design: np.ndarray, pool: np.ndarray, x: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes for the main axes of the columns y, and those axes."""
    products = cross_products(design, np.concatenate([x, y]), pool)
    gram, moments = products[: len(x), : len(x)], products[: len(x), len(x) :]
    # A ridge of one row's worth, or of the rounding, keeps small and collinear samples solvable.
    ridge = max(1.0, len(x) * len(pool) * float(np.finfo(design.dtype).eps))
    slopes = np.linalg.solve(gram + ridge * np.eye(len(x)), moments)
    if len(y) <= MOST_DIMENSIONS:
        return slopes, np.eye(len(y))
    axes = np.linalg.eigh(moments.T @ slopes)[1][:, -MOST_DIMENSIONS:]
    return slopes @ axes, axes


def _nearest(offered: np.ndarray, wanted: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """For each wanted prediction, the place of the offered one of that rank; 0 is the nearest."""
    if len(offered) == 1:
        return neighbour_on_a_line(offered[0], wanted[0], ranks)
    if offered.shape[1] > FEW_ROWS:
        return neighbour_at(offered, wanted, ranks)
    tree = KDTree(offered.T, leafsize=32, balanced_tree=False, compact_nodes=False)
    return tree.query(wanted.T, range(1, ranks.max() + 2))[1][np.arange(len(ranks)), ranks]
