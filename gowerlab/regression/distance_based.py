"""Cuadras's distance-based regression: least squares on the rows' principal coordinates."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.linalg
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gowerlab.distances.catalogue import Distance
from gowerlab.distances.fitting import fit
from gowerlab.distances.kernels import Rows
from gowerlab.distances.sampling import sample_rows
from gowerlab.errors import (
    GowerLabError,
    check_choice,
    check_integer,
    check_memory,
    check_number,
    quote,
)
from gowerlab.estimators import as_table
from gowerlab.regression.coordinates import negative_share, principal_axes, spectrum
from gowerlab.regression.landmarks import project, squared_distances
from gowerlab.regression.ranks import CRITERIA, NestedFits, rank_cap
from gowerlab.regression.target import training_data
from gowerlab.variables.encoding import encode
from gowerlab.variables.types import Numeric, Ordinal, Variables

LANDMARKS = 3000


class DistanceRegressor(RegressorMixin, BaseEstimator):
    """Regression on the largest principal coordinates of the predictors' distances.

    Gower's distance is taken as a squared distance. Predictors may have gaps, and new rows are
    matched by column name and measured on the training scales.

    Args:
        rank: The number of axes. By default the best by `criterion`, up to n / 4 and 100.
        explained: Instead, the fewest axes that hold this share of the positive eigenvalues.
        criterion: "loocv" (leave-one-out error), "gcv", "aic" or "bic".
        landmarks: With more rows than this, the axes come from this many, drawn with
            `random_state`. Every row is projected on them and used in the fit.
        permutations: How many shuffles of the target the p-value rests on.

    Attributes:
        rank_, r2_, adj_r2_, aic_, bic_, mse_, gcv_, loocv_: Of the chosen fit.
        path_: The same for every rank that was tried.
        fitted_values_: Equal to `predict` on the training rows.
        landmarks_: The positions of the rows that define the axes.
        undefined_pairs_: How many pairs of them have no distance, and got the mean one.
        p_value_, eigenvalues_, negative_share_: Computed when first read.

    >>> x = pd.DataFrame({"age": np.arange(40.0)})
    >>> model = DistanceRegressor().fit(x, abs(x["age"] - 20))
    >>> bool(model.r2_ > 0.99)
    True
    """

    def __init__(
        self,
        variables: Variables | None = None,
        distance: Distance | str | None = None,
        rank: int | None = None,
        explained: float | None = None,
        random_state: int = 0,
        criterion: str = "loocv",
        landmarks: int = LANDMARKS,
        permutations: int = 999,
    ) -> None:
        self.variables = variables
        self.distance = distance
        self.rank = rank
        self.explained = explained
        self.random_state = random_state
        self.criterion = criterion
        self.landmarks = landmarks
        self.permutations = permutations

    def fit(self, X: Any, y: Any) -> Self:
        table, target = training_data(self, X, y)
        self._check_arguments(len(table))
        for lazy in "p_value_", "eigenvalues_":
            self.__dict__.pop(lazy, None)
        self._fitted = fit(table, self.variables, self.distance)
        self.variables_ = self._fitted.variables
        self.landmarks_ = sample_rows(len(table), self.landmarks, self.random_state)
        self._rows = self._fitted.rows_at(self.landmarks_)
        size = len(self.landmarks_)
        check_memory(32 * size**2, f"Finding the axes of {size:,} rows", "Use fewer landmarks.")
        squared = self._own_distances()
        fixed = self.rank or self._rank_explaining()
        count = fixed or rank_cap(len(table))
        check_memory(40 * len(table) * count, f"Regression on {count} axes", "Choose a lower rank.")
        self._axes = principal_axes(squared, count)
        available = len(self._axes.eigenvalues)
        if not available:
            raise GowerLabError("The predictors do not tell any two rows apart. Choose others.")
        if fixed and fixed > available:
            raise GowerLabError(
                f"The distances have only {available} axes, so the rank cannot be {fixed}. Choose a"
                " lower one."
            )
        centre, basis, triangle = self._orthonormal_axes(len(table))
        self._fits = NestedFits(basis, target - target.mean())
        self._searched = None if fixed else self.criterion
        self.path_ = self._fits.path()
        self.rank_ = int(fixed or self.path_[self.criterion].idxmin())
        for name, value in self.path_.loc[self.rank_].items():
            setattr(self, f"{name}_", float(value))
        along = basis[: self.rank_] @ self._fits.target
        self.coef_ = scipy.linalg.solve_triangular(triangle[: self.rank_, : self.rank_], along)
        self.intercept_ = float(target.mean() - centre[: self.rank_] @ self.coef_)
        self.fitted_values_ = target.mean() + along @ basis[: self.rank_]
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "rank_")
        rows = self._fitted.place(as_table(self, X, fitting=False))
        # A prediction is linear in the distances, so one vector stands for all the axes.
        loadings = self._axes.loadings[:, : self.rank_] @ self.coef_
        return self.intercept_ + self._project(rows, loadings[:, None])[:, 0]

    def outside_range(self, X: Any) -> pd.DataFrame:
        """By predictor, True where a value is beyond the training range or is an unseen label."""
        check_is_fitted(self, "rank_")
        table = as_table(self, X, fitting=False)
        self._fitted.place(table)
        flags = {}
        for name, variable in self.variables_.items():
            trained = self._fitted.columns[name]
            values = encode(table[name], variable, trained.labels).values
            if isinstance(variable, Numeric | Ordinal):
                least, greatest = trained.ends
                flags[name] = (values < least) | (values > greatest)
            else:
                flags[name] = ~np.isnan(values) & ~np.isin(values, trained.values)
        return pd.DataFrame(flags, table.index)

    @cached_property
    def p_value_(self) -> float:
        """For no relationship at all. Each shuffle of the target chooses its own rank."""
        check_is_fitted(self, "rank_")
        return float(self._fits.p_value(self._searched, self.permutations, self.random_state))

    @cached_property
    def eigenvalues_(self) -> np.ndarray:
        """All of them, largest first. Negative ones are left out of the fit."""
        check_is_fitted(self, "landmarks_")
        return spectrum(self._own_distances())

    @property
    def negative_share_(self) -> float:
        return negative_share(self.eigenvalues_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _check_arguments(self, n: int) -> None:
        check_choice("criterion", self.criterion, CRITERIA)
        check_integer("permutations", self.permutations, 1)
        if self.rank is not None and self.explained is not None:
            raise GowerLabError("Give rank or explained, not both.")
        if self.rank is not None:
            check_integer("rank", self.rank, 1, n - 1)
        if self.explained is not None:
            check_number("explained", self.explained, 0, 1)

    def _rank_explaining(self) -> int | None:
        if self.explained is None:
            return None
        held = np.cumsum(self.eigenvalues_[self.eigenvalues_ > 0])
        if not len(held):
            return None
        return int(np.searchsorted(held, self.explained * held[-1] * (1 - 1e-12))) + 1

    def _own_distances(self) -> np.ndarray:
        squared = squared_distances(self._fitted.model, self._rows, self._rows)
        n, total = len(squared), squared.sum()
        self.undefined_pairs_, self._mean_distance = 0, (total - squared.trace()) / (n * (n - 1))
        if not np.isfinite(total):
            undefined = np.isnan(squared)
            self.undefined_pairs_ = int(undefined.sum() - undefined.trace()) // 2
            pairs = n * (n - 1) - 2 * self.undefined_pairs_
            total = np.nansum(squared) - np.nansum(squared.diagonal())
            self._mean_distance = total / max(pairs, 1)
            self._mend(squared)
        return squared

    def _mend(self, squared: np.ndarray) -> None:
        if np.isinf(squared).any():
            raise GowerLabError(
                f"Under {quote(self._fitted.distance.label)} some distances are infinite. Choose"
                " another distance, or use more predictors."
            )
        squared[np.isnan(squared)] = self._mean_distance

    def _project(self, rows: Rows, loadings: np.ndarray) -> np.ndarray:
        model, means = self._fitted.model, self._axes.means
        return project(model, rows, self._rows, means, loadings, self._mend)

    def _orthonormal_axes(self, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All rows' coordinates as their mean, an orthonormal basis, and the triangle between."""
        axes = self._axes
        if len(self.landmarks_) == n:
            lengths = np.sqrt(axes.eigenvalues)
            return np.zeros(len(lengths)), axes.vectors.T, np.diag(lengths)
        coordinates = self._project(self._fitted.rows, axes.loadings)
        centre = coordinates.mean(axis=0)
        coordinates -= centre
        # The axes are nearly orthogonal already, so Cholesky is as exact as QR, and faster.
        triangle = scipy.linalg.cholesky(coordinates.T @ coordinates)
        inverse = scipy.linalg.solve_triangular(triangle, np.eye(len(triangle)))
        return centre, inverse.T @ coordinates.T, triangle
