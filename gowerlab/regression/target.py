"""What both regressions ask of their predictors and target."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import column_or_1d

from gowerlab.errors import GowerLabError, counted, quote, row_name
from gowerlab.estimators import as_table
from gowerlab.variables.encoding import numbers

LEAST_ROWS = 4


def training_data(estimator: BaseEstimator, x: Any, y: Any) -> tuple[pd.DataFrame, np.ndarray]:
    table = as_table(estimator, x, fitting=True)
    if y is None:
        raise GowerLabError("Regression requires y to be passed, but the target y is None.")
    if not isinstance(y, pd.Series):
        try:
            y = pd.Series(column_or_1d(y, warn=True), name="y")
        except ValueError as error:
            raise GowerLabError(str(error)) from error
    if len(y) != len(table):
        raise GowerLabError(
            f"There are {len(table):,} rows of predictors and {len(y):,} target values."
        )
    values = target_values(y)
    if np.isnan(values).any():
        raise GowerLabError(
            f"The target {quote(y.name)} is missing (NaN) in"
            f" {row_name(np.isnan(values).argmax().item())}. Fit on the rows that have it;"
            " predict() then gives the others a value."
        )
    return table, values


def target_values(target: pd.Series) -> np.ndarray:
    """A target as numbers, NaN at its gaps, once it is known to suit a regression."""
    first = pd.to_numeric(target.dropna().iloc[:20].astype(object), errors="coerce")
    if target.dtype.kind in "mM" or (len(first) and first.isna().all()):
        raise GowerLabError(
            f"The target {quote(target.name)} is not numeric. Regression predicts a number; choose"
            " another column."
        )
    values = numbers(target)
    known = values[~np.isnan(values)]
    if len(known) < LEAST_ROWS:
        raise GowerLabError(
            f"Regression needs at least {LEAST_ROWS} rows with a target, and {quote(target.name)}"
            f" has {counted(len(known), 'value')}."
        )
    if not np.ptp(known):
        raise GowerLabError(
            f"The target {quote(target.name)} is the same in every row, so there is nothing to"
            " predict."
        )
    return values
