"""The rival in Haron et al.: linear regression, with inference by the bootstrap."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gowerlab.distances.sampling import generator
from gowerlab.distances.scales import in_units
from gowerlab.errors import GowerLabError, check_integer, check_memory, quote
from gowerlab.estimators import as_table
from gowerlab.regression.ranks import criteria
from gowerlab.regression.target import training_data
from gowerlab.variables.checks import check_columns, resolve_variables
from gowerlab.variables.encoding import encode, factorize
from gowerlab.variables.scales import natural_order
from gowerlab.variables.types import Nominal, Numeric, Ordinal, Variable, Variables

MOST_TERMS = 500


class BootstrapRegressor(RegressorMixin, BaseEstimator):
    """Least squares on numbers and dummies, with intervals from resampled rows.

    The estimates are the ordinary ones, as from R's `lm`. A predictor's gaps get a dummy of their
    own, and an unseen label gets the mean effect. Weights play no part, except that 0 leaves a
    predictor out.

    Attributes:
        rank_, r2_, adj_r2_, aic_, bic_, mse_, gcv_, fitted_values_: As in `DistanceRegressor`.
        coefficients_: By term, the `estimate`, its 95% percentile interval from `low` to `high`,
            and the `resamples` that could estimate it; one that loses a category cannot.
        p_value_: For no relationship, from targets resampled apart from their rows. This and
            `coefficients_` are computed when first read.
    """

    def __init__(
        self, variables: Variables | None = None, resamples: int = 999, random_state: int = 0
    ) -> None:
        self.variables = variables
        self.resamples = resamples
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        table, self._target = training_data(self, X, y)
        check_integer("resamples", self.resamples, 1)
        for lazy in "p_value_", "coefficients_":
            self.__dict__.pop(lazy, None)
        self.variables_ = {
            n: v for n, v in resolve_variables(table, self.variables).items() if v.weight
        }
        self._codings = [
            _Coding(table[name], variable) for name, variable in self.variables_.items()
        ]
        self.terms_ = [term for coding in self._codings for term in coding.terms]
        if len(self.terms_) > MOST_TERMS:
            widest = max(self._codings, key=lambda coding: len(coding.terms))
            raise GowerLabError(
                f"The linear model would have {len(self.terms_):,} terms, and takes {MOST_TERMS}."
                f" Leave out {quote(widest.name)}, which has the most labels."
            )
        check_memory(
            32 * len(table) * len(self.terms_), "The linear model", "Use fewer rows or predictors."
        )
        design = self._design(table)
        self._mean, self._deviation = design.mean(axis=0), design.std(axis=0)
        self._deviation[np.ptp(design, axis=0) == 0] = np.inf
        self._standard = (design - self._mean) / self._deviation
        basis, sizes, directions = np.linalg.svd(self._standard, full_matrices=False)
        kept = sizes > 1e-8 * sizes.max(initial=0)
        self._basis, self.rank_ = basis[:, kept], int(kept.sum())
        centred = self._target - self._target.mean()
        along = centred @ self._basis
        self.coef_ = (along / sizes[kept]) @ directions[kept] / self._deviation
        self.intercept_ = float(self._target.mean() - self._mean @ self.coef_)
        self.fitted_values_ = self._target.mean() + self._basis @ along
        rss = ((self._target - self.fitted_values_) ** 2).sum()
        measures = criteria(rss, centred @ centred, np.array(self.rank_), len(table))
        for name, value in measures.items():
            setattr(self, f"{name}_", float(value))
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "rank_")
        design = self._design(as_table(self, X, fitting=False))
        return self.intercept_ + np.where(np.isnan(design), self._mean, design) @ self.coef_

    @cached_property
    def p_value_(self) -> float:
        check_is_fitted(self, "rank_")
        rng, n = generator(self.random_state, 9), len(self._target)
        batch, as_good = max(1, 5_000_000 // n), 0
        for done in range(0, self.resamples, batch):
            targets = rng.choice(self._target, (min(batch, self.resamples - done), n))
            targets -= targets.mean(axis=1, keepdims=True)
            explained = ((targets @ self._basis) ** 2).sum(axis=1)
            as_good += (explained >= (self.r2_ - 1e-10) * (targets**2).sum(axis=1)).sum()
        return float((as_good + 1) / (self.resamples + 1))

    @cached_property
    def coefficients_(self) -> pd.DataFrame:
        check_is_fitted(self, "rank_")
        rng, n = generator(self.random_state, 10), len(self._target)
        design = np.column_stack([np.ones(n), self._standard])
        # Each reported coefficient is one combination of the standardised ones.
        reported = np.diag(np.append(1, 1 / self._deviation))
        reported[0, 1:] = -self._mean / self._deviation
        draws = np.empty((self.resamples, len(reported)))
        for draw in draws:
            weighted = design.T * np.bincount(rng.integers(n, size=n), minlength=n)
            sizes, directions = np.linalg.eigh(weighted @ design)
            kept = sizes > 1e-10 * sizes[-1]
            along = reported @ directions
            draw[:] = along[:, kept] @ (weighted @ self._target @ directions[:, kept] / sizes[kept])
            draw[(along[:, ~kept] ** 2).sum(axis=1) >= 1e-12 * (along**2).sum(axis=1)] = np.nan
        frame = pd.DataFrame(draws, columns=["(intercept)", *self.terms_])
        columns = {
            "estimate": [self.intercept_, *self.coef_],
            "low": frame.quantile(0.025),
            "high": frame.quantile(0.975),
            "resamples": frame.count(),
        }
        return pd.DataFrame(columns, frame.columns).rename_axis("term")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _design(self, table: pd.DataFrame) -> np.ndarray:
        check_columns(table, self.variables_, "the predictors")
        columns = (coding.columns(table[coding.name]) for coding in self._codings)
        return np.hstack([np.empty((len(table), 0)), *columns])


class _Coding:
    """A predictor as columns. NaN marks what the training rows cannot say."""

    def __init__(self, column: pd.Series, variable: Variable) -> None:
        self.name, self.has_gaps = column.name, column.hasnans
        self.labels: list[Any] | None = None
        if isinstance(variable, Numeric):
            self.fill = np.nanmean(in_units(column)) if column.count() else 0.0
            self.terms = [str(self.name)]
        else:
            encode(column, variable)
            seen = factorize(column)[1]
            if isinstance(variable, Ordinal):
                self.labels = [level for level in variable.levels if level in seen]
            else:
                self.labels = natural_order(seen)
            self.terms = [f"{self.name}: {label}" for label in self.labels[1:]]
        self.terms += [f"{self.name}: (missing)"] if self.has_gaps else []

    def columns(self, column: pd.Series) -> np.ndarray:
        gaps = column.isna().to_numpy()
        if self.labels is None:
            values = np.where(gaps, self.fill, in_units(column))[:, None]
        else:
            codes = encode(column, Nominal(), self.labels).values
            values = (codes[:, None] == np.arange(1, len(self.labels))).astype(float)
            values[(codes >= len(self.labels)) | (gaps & (not self.has_gaps))] = np.nan
        return np.column_stack([values, gaps]) if self.has_gaps else values
