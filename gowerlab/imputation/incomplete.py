"""A table with gaps as numbers that an imputation model can work on, and back."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gowerlab.distances.fitting import encode_all
from gowerlab.imputation.features import Features
from gowerlab.variables.not_applicable import imputable
from gowerlab.variables.types import Variable


class Incomplete:
    """The encoded columns, of shape (variable, row), and where their gaps are.

    A model fills every gap, so that it can use every row. Those marked as not applicable are
    left out again in `table_with`. `groups` has the codes of a survey's strata and clusters.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        variables: dict[Any, Variable],
        not_applicable: pd.DataFrame | None,
        groups: Sequence[np.ndarray] = (),
    ) -> None:
        self.table, self.groups = table, groups
        self.wanted = imputable(table[list(variables)], not_applicable)
        self.variables = variables
        self.columns = list(encode_all(table, self.variables).values())
        self.values = np.array([column.values for column in self.columns])
        self.gaps = np.isnan(self.values)
        self._distinct: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def rows(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each variable, the rows that lack it and those that have it."""
        return [(np.flatnonzero(gaps), np.flatnonzero(~gaps)) for gaps in self.gaps]

    def first_by_label(self, t: int, codes: np.ndarray) -> int:
        """Of some codes, the one to take in a tie, whatever the order of the rows."""
        labels, variable = self.columns[t].labels, list(self.variables.values())[t]
        by_text = len(labels) and not variable.is_ordered  # these codes follow the row order
        return min(codes, key=lambda code: str(labels[code]) if by_text else code)

    def features(self, t: int, most_labels: int) -> Features:
        return Features(self.columns[t], list(self.variables.values())[t], most_labels)

    def table_with(self, completed: np.ndarray) -> pd.DataFrame:
        """The table with its gaps filled.

        All but float columns take their nearest observed value.
        """
        table = self.table.copy(deep=False)
        for t, (name, variable) in enumerate(self.variables.items()):
            gaps = np.flatnonzero(self.wanted[name])
            if not len(gaps):
                continue
            column, imputed = table[name], completed[t, gaps]
            if variable.is_numeric and column.dtype.kind == "f":
                cells = self.values[t].copy()
                cells[gaps] = imputed
                table[name] = pd.Series(cells, table.index).astype(column.dtype)
            else:
                distinct, first = self.distinct_values(t)
                nearest = np.searchsorted((distinct[:-1] + distinct[1:]) / 2, imputed)
                origin = np.arange(len(table))
                origin[gaps] = first[nearest]
                table[name] = column.take(origin).set_axis(table.index)
        return table

    def distinct_values(self, t: int) -> tuple[np.ndarray, np.ndarray]:
        """A variable's observed values in order, and the first row with each."""
        if t not in self._distinct:
            values, known = self.values[t], self.rows[t][1]
            rows = known[np.argsort(values[known])]
            starts = np.flatnonzero(np.diff(values[rows], prepend=-np.inf))
            firsts = np.minimum.reduceat(rows, starts)
            self._distinct[t] = values[firsts], firsts
        return self._distinct[t]
