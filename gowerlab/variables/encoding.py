"""A column of any pandas dtype as float64, with NaN for gaps."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gowerlab.errors import GowerLabError, quote, row_name


@dataclass(frozen=True)
class Encoded:
    """Numbers as they are, dates and durations in seconds, labels as positions in `labels`.

    An asymmetric variable is 1 where present and 0 where absent, and has no labels. Where labels
    differ by degrees, `coordinates` has a row for each: a cosine and a sine, or a flag per answer.
    """

    values: np.ndarray
    labels: Sequence[Hashable] = ()
    coordinates: pd.DataFrame = None

    def with_values(self, values: np.ndarray) -> "Encoded":
        """Other rows, in the same codes."""
        return Encoded(values, self.labels, self.coordinates)

    @cached_property
    def largest(self) -> float:
        """The largest absolute value; NaN if there is none."""
        return max(abs(end) for end in self.ends)

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest value; NaN if there is none."""
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    @property
    def span(self) -> float:
        """The range of the values, or 0 if there are none."""
        least, greatest = self.ends
        return greatest - least if greatest > least else 0.0

    @cached_property
    def ordered(self) -> np.ndarray:
        """The values without the gaps, sorted."""
        return np.sort(self.values[~np.isnan(self.values)])

    @cached_property
    def deviation(self) -> float:
        """The standard deviation of values that vary, taken on a unit scale to avoid overflow."""
        centred = (self.ordered - self.ordered[0]) / self.span
        centred -= centred.sum() / len(centred)
        return self.span * float((centred * centred).sum() / (len(centred) - 1)) ** 0.5


def factorize(column: pd.Series) -> tuple[np.ndarray, list[Hashable]]:
    """Codes (-1 for a gap) and the observed labels, in order of first appearance."""
    try:
        codes, labels = pd.factorize(column.array)
    except (TypeError, NotImplementedError) as error:
        raise GowerLabError(
            f"Column {quote(column.name)} holds lists or other compound cells. "
            "Give each cell one value, or leave the column out."
        ) from error
    return codes, labels.tolist()


def group_codes(labels: Any, rows: int) -> tuple[np.ndarray, pd.Index]:
    """From a label for each row, its code (-1 for a gap) among the sorted labels, and those."""
    if (
        not pd.api.types.is_list_like(labels)
        or getattr(labels, "ndim", 1) != 1
        or len(labels) != rows
    ):
        got = f"{len(labels):,}" if pd.api.types.is_list_like(labels) else repr(labels)
        raise GowerLabError(f"labels must have one label for each of the {rows:,} rows; got {got}.")
    return pd.factorize(pd.Series(labels), sort=True)


def is_time(column: pd.Series) -> bool:
    """Whether the column holds dates or durations, which are encoded in seconds."""
    if column.dtype == object:
        return pd.api.types.infer_dtype(column) in ("date", "datetime", "datetime64", "timedelta")
    return column.dtype.kind in "mM" or isinstance(column.dtype, pd.PeriodDtype)


def is_date(column: pd.Series) -> bool:
    return is_time(column) and column.dropna().iloc[:1].infer_objects().dtype.kind != "m"


def unpacked(column: pd.Series) -> pd.Series:
    """A sparse or dictionary-encoded column as a plain one, which supports every operation."""
    if isinstance(column.dtype, pd.SparseDtype):
        return column.sparse.to_dense()
    if isinstance(stored := getattr(column.dtype, "pyarrow_dtype", None), pa.DictionaryType):
        return column.astype(pd.ArrowDtype(stored.value_type))
    return column


def sorted_order(values: np.ndarray) -> np.ndarray:
    """`argsort` with the gaps last. NumPy's own is several times as slow if there is a NaN."""
    return np.argsort(np.fmin(values, np.inf))


def unit_of(values: np.ndarray) -> float:
    """A power of two near the values' range. Dividing by it is exact, and lets them be squared."""
    half_range = (
        np.fmax.reduce(values, initial=-np.inf) / 2 - np.fmin.reduce(values, initial=np.inf) / 2
    )
    return math.ldexp(1.0, math.frexp(half_range)[1]) if 0 < half_range < np.inf else 1.0


def numbers(column: pd.Series) -> np.ndarray:
    """A numeric column's values, all finite or NaN."""
    column = unpacked(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object).infer_objects()
    if column.dtype.kind in "biuf":
        values = column.to_numpy(dtype=float, na_value=np.nan)
    elif is_time(column):
        values = _seconds(column)
    else:
        values = _parse(column)
    if np.isinf(values).any():
        raise GowerLabError(
            f"Column {quote(column.name)} is infinite in"
            f" {row_name(np.isinf(values).argmax().item())}. Correct the value or make it missing."
        )
    return values


def _seconds(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind != "m" and pd.api.types.infer_dtype(column) != "timedelta":
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return (pd.to_timedelta(column) / pd.Timedelta(1, "s")).to_numpy(dtype=float, na_value=np.nan)


def _parse(column: pd.Series) -> np.ndarray:
    codes, labels = factorize(column)
    cells = pd.Series([str(cell) if isinstance(cell, complex) else cell for cell in labels])
    parsed = pd.to_numeric(cells.astype(object), errors="coerce").to_numpy(dtype=float)
    if np.isnan(parsed).any():
        code = np.isnan(parsed).argmax()
        raise GowerLabError(
            f"Column {quote(column.name)} is tagged numeric, but "
            f"{row_name((codes == code).argmax().item())} holds {quote(labels[code])}. "
            "Correct the cell, make it missing, or tag the column nominal."
        )
    return np.append(parsed, np.nan)[codes]
