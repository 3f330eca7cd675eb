"""A first guess at each column's type."""

from typing import Any

import pandas as pd

from gowerlab.variables.encoding import factorize, is_time
from gowerlab.variables.types import Binary, Nominal, Numeric, Ordinal, Variable


def infer_type(column: pd.Series) -> Variable:
    """The likeliest type of a column, whether or not it suits a distance."""
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return Ordinal(column.dtype.categories)
    if column.dtype.kind in "iuf" or is_time(column):
        return Numeric()
    return Binary() if len(factorize(column)[1]) == 2 else Nominal()


def infer_variables(table: pd.DataFrame) -> dict[Any, Variable]:
    """Each usable column's likeliest type."""
    return {name: infer_type(table[name]) for name in table if table[name].notna().any()}
