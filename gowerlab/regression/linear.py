"""The rival in Haron et al.: linear regression, with inference by the bootstrap."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from gowerlab.datasets.dataset import Dataset
from gowerlab.docstrings import documented
from gowerlab.errors import check_integer
from gowerlab.estimation.survey import SurveyDesign
from gowerlab.estimators import RandomState
from gowerlab.parallel import Progress, each_of, one_blas_thread
from gowerlab.randomness import Stream, generator
from gowerlab.regression.base import Regressor
from gowerlab.regression.design import Design, mean_and_deviation
from gowerlab.regression.moments import GappyMatrix, counted_products, precision_of
from gowerlab.regression.ranks import criteria, rescaled
from gowerlab.variables.checks import resolve_variables
from gowerlab.variables.types import Variables


@documented
class BootstrapRegressor(Regressor):
    """Least squares on numbers and dummies, with intervals from resampled rows.

    Without gaps the estimates are the ordinary ones, as from R's `lm`. With gaps every row still
    counts, by full-information maximum likelihood, which assumes that values are missing at
    random. In a prediction, a gap or an unseen label takes its expected value given the row's
    other predictors. A variable's weight plays no part, except that 0 leaves it out.

    With survey weights the estimates are those of R's `svyglm`. If it is fitted on a Dataset with
    strata or clusters, the intervals resample the clusters within each stratum.

    Args:
        $variables
        resamples: How many resamples the intervals and the p-value rest on.
        $random_state

    Attributes:
        rank_, r2_, adj_r2_, aic_, bic_, mse_, gcv_, fitted_values_: As in `DistanceRegressor`.
        coefficients_: By term, the `estimate`, its 95% percentile interval from `low` to `high`,
            and the `resamples` that could estimate it; one that loses a category cannot.
        p_value_: For no relationship, from targets resampled apart from their rows, without
            weights. This and `coefficients_` are computed when first read.

    >>> BootstrapRegressor().fit(pd.DataFrame({"x": [1, 2, 3, 4]}), [2, 4, 6, 8]).coef_.round(6)
    array([2.])
    """

    def __init__(
        self,
        variables: Variables | None = None,
        resamples: int = 999,
        random_state: RandomState = 0,
    ) -> None:
        self.variables = variables
        self.resamples = resamples
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`sample_weight` is by default a Dataset's survey weight; 0 leaves a row out."""
        table, variables, target = self._begin_fit(X, y, sample_weight)
        weights = self._weights
        # The design is checked only when intervals are asked for, since a fit does not need it.
        self._survey = (X.table, X.strata, X.clusters) if has_design(X) else None
        check_integer("resamples", self.resamples, 1)
        self.variables_ = {n: v for n, v in resolve_variables(table, variables).items() if v.weight}
        self._design = design = Design(table, self.variables_, weights)
        self._mean, self._deviation = mean_and_deviation(target, weights)
        standard, n = (target - self._mean) / self._deviation, len(table)
        self._matrix = GappyMatrix(np.column_stack([design.standard, standard]))
        self._moments = self._matrix.moments(weights)
        self._slopes, self.rank_ = self._least_squares()
        estimates = self._deviation * (self._reported() @ self._slopes)
        self.terms_, self.coef_ = design.terms, estimates[1:]
        self.intercept_ = float(self._mean + estimates[0])
        fitted = self._standard_predictions(design.standard)
        self.fitted_values_ = self._mean + self._deviation * fitted
        squares = (standard - fitted) ** 2 * (1 if weights is None else weights)
        measures = criteria(squares.sum(), n, np.array(self.rank_), n)
        self._set_measures(rescaled(measures, self._deviation, n))
        return self

    @cached_property
    def p_value_(self) -> float:
        check_is_fitted(self, "rank_")
        # The gaps stay at the mean here, because their expected values have seen the target.
        predictors, target = self._matrix.known[:, 1:-1], self._matrix.known[:, -1]
        if self._weights is not None:
            predictors = predictors - predictors.mean(axis=0)
            target = (target - target.mean()) / target.std()
        basis, sizes, _ = np.linalg.svd(predictors, full_matrices=False)
        basis = basis[:, sizes > 1e-8 * sizes.max(initial=0)]
        rng, n = generator(self.seed_, Stream.BOOTSTRAP_TEST), len(target)
        r2, batch, as_good = ((target @ basis) ** 2).sum() / n, max(1, 5_000_000 // n), 0
        for done in range(0, self.resamples, batch):
            targets = rng.choice(target, (min(batch, self.resamples - done), n))
            targets -= targets.mean(axis=1, keepdims=True)
            explained = ((targets @ basis) ** 2).sum(axis=1)
            as_good += (explained >= (r2 - 1e-10) * (targets**2).sum(axis=1)).sum()
        return float((as_good + 1) / (self.resamples + 1))

    @cached_property
    def coefficients_(self) -> pd.DataFrame:
        return self.bootstrap()

    def bootstrap(
        self,
        progress: Progress = None,
        *,
        draw: Callable[[np.random.Generator], np.ndarray] | None = None,
    ) -> pd.DataFrame:
        """`coefficients_`, computed afresh.

        `draw` gives how often each row that `fit` was given counts in one resample.
        """
        check_is_fitted(self, "rank_")
        if draw is None and self._survey is not None:
            draw = SurveyDesign(*self._survey).resample
        matrix, reported = self._matrix, self._reported()
        columns = matrix.known.shape[1]
        # Only known cells can estimate a term, so a dummy for each pattern of gaps joins the check.
        gaps = np.isnan(self._design.standard)
        observed = np.hstack([matrix.known[:, :-1], np.unique(gaps[:, gaps.any(axis=0)], axis=1)])
        directions = reported / np.maximum(np.abs(reported).max(axis=1, keepdims=True), 1e-300)

        def resample(rng: np.random.Generator) -> np.ndarray:
            counts = self._counts(draw, rng)
            if not counts.any():
                return np.full(len(reported), np.nan)
            moments = matrix.moments(counts, self._moments, error=0.02)
            sizes, axes, flat = _spectrum(moments[:-1, :-1])
            found = reported @ (axes @ (moments[-1, :-1] @ axes / sizes))
            if observed.shape[1] >= columns:
                flat = _spectrum(counted_products(observed, counts))[2][: columns - 1]
            estimable = (np.abs(directions @ flat) < 1e-6).all(axis=1) & reported.any(axis=1)
            return np.where(estimable, found * self._deviation, np.nan)

        streams = generator(self.seed_, Stream.BOOTSTRAP).spawn(self.resamples)
        with one_blas_thread():
            draws = np.array(each_of(resample, streams, matrix.known.size * columns, progress))
        draws[:, 0] += self._mean
        frame = pd.DataFrame(draws, columns=["(intercept)", *self.terms_])
        found = {
            "estimate": [self.intercept_, *self.coef_],
            "low": frame.quantile(0.025),
            "high": frame.quantile(0.975),
            "resamples": frame.count(),
        }
        return pd.DataFrame(found, frame.columns).rename_axis("term")

    def _counts(
        self, draw: Callable[[np.random.Generator], np.ndarray] | None, rng: np.random.Generator
    ) -> np.ndarray:
        """What each row weighs in one resample. They add up to the number of rows, or to 0."""
        n = len(self._matrix.known)
        if draw is None:
            counts = np.bincount(rng.integers(n, size=n), minlength=n)
            if self._weights is None:
                return counts
        else:
            counts = draw(rng)[self._used]
        counts = counts * (1 if self._weights is None else self._weights)
        return counts / (counts.mean() or 1)

    def _predict(self, table: pd.DataFrame) -> np.ndarray:
        return self._mean + self._deviation * self._standard_predictions(self._design.of(table))

    def _standard_predictions(self, standard: np.ndarray) -> np.ndarray:
        matrix = GappyMatrix(standard)
        precision = precision_of(self._moments[:-1, :-1], len(self._matrix.known))
        return matrix.filled(matrix.expect(precision)) @ self._slopes

    def _least_squares(self) -> tuple[np.ndarray, int]:
        """The intercept and slopes for the standardised columns, and the number of free slopes.

        Solving from the moments would lose half the digits. So the rows are used, with extra
        ones that carry the variance of the gaps around their expected values.
        """
        matrix = self._matrix
        expected = matrix.expect(precision_of(self._moments, len(matrix.known)), self._weights)
        sizes, axes, _ = _spectrum(expected.covariance)
        rows = np.vstack([matrix.filled(expected), (axes * np.sqrt(sizes)).T])
        if self._weights is not None:
            rows[: len(self._weights)] *= np.sqrt(self._weights)[:, None]
        slopes, _, rank, _ = np.linalg.lstsq(rows[:, :-1], rows[:, -1], rcond=1e-8)
        return slopes, int(rank) - 1

    def _reported(self) -> np.ndarray:
        """Each reported coefficient as a combination of the standardised ones."""
        reported = np.diag(np.append(1, 1 / self._design.deviation))
        reported[0, 1:] = -self._design.mean / self._design.deviation
        return reported


def has_design(table: Any) -> bool:
    return isinstance(table, Dataset) and (table.strata, table.clusters) != (None, None)


def _spectrum(products: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The eigenvalues above rounding, their vectors, and the vectors of the others."""
    sizes, axes = np.linalg.eigh(products)
    kept = sizes > 1e-10 * sizes[-1]
    return sizes[kept], axes[:, kept], axes[:, ~kept]
