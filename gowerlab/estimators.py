"""What the scikit-learn estimators share: taking a DataFrame, or an array as numbered columns."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from gowerlab.errors import GowerLabError
from gowerlab.variables.checks import check_table


def as_table(estimator: BaseEstimator, x: Any, fitting: bool) -> pd.DataFrame:
    """A DataFrame's columns are later matched by name, and an array's by position."""
    if isinstance(x, pd.DataFrame):
        check_table(x, least_rows=2 * fitting)
        if fitting:
            validate_data(
                estimator,
                x.rename(columns=str) if x.columns.inferred_type.startswith("mixed") else x,
                skip_check_array=True,
            )
        return x
    try:
        array = check_array(
            x, dtype=None, ensure_all_finite="allow-nan", ensure_min_samples=1 + fitting
        )
        validate_data(estimator, array, reset=fitting, skip_check_array=True)
    except ValueError as error:
        raise GowerLabError(str(error)) from error
    names = getattr(estimator, "feature_names_in_", None)
    return pd.DataFrame(np.array(array), columns=names).infer_objects()
