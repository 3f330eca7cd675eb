"""What a column's values show of how they came about: measured, counted or handed out."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

_HEAD = 20_000


class Values:
    """How a column's values fall over its rows. Each fact is worked out only if a rule asks."""

    def __init__(self, column: pd.Series, labels: list[Any] | None) -> None:
        self.column, self.labels = column, labels

    @cached_property
    def cells(self) -> np.ndarray:
        """The whole numbers, or codes for the labels, without the gaps."""
        known = self.column.dropna()
        if self.labels is not None:
            return pd.factorize(known.array)[0]
        return known.to_numpy(dtype=np.int64 if known.dtype.kind == "i" else float)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(pd.factorize(self.cells)[0])

    @cached_property
    def distinct(self) -> int:
        if self.is_sorted:
            return 1 + int(np.count_nonzero(np.diff(self.cells)))
        return len(self.counts if self.labels is None else self.labels)

    @property
    def is_unique(self) -> bool:
        return self.distinct == self.column.count()

    @property
    def is_balanced(self) -> bool:
        """Whether most values have the same number of rows and none more, as in a planned study."""
        return bool(np.median(self.counts) == self.counts.max())

    @property
    def is_even(self) -> bool:
        """Whether it lacks the heap of common values that a count or a measurement has."""
        return bool(self.counts.max() <= 6 * np.median(self.counts))

    @property
    def is_spread(self) -> bool:
        """Whether its numbers lie evenly from 0 to the highest, where amounts would thin out."""
        shares = np.percentile(np.unique(self.cells), [25, 50, 75]) / self.cells.max()
        return bool(np.allclose(shares, [0.25, 0.5, 0.75], atol=0.1))

    @property
    def is_bunched(self) -> bool:
        """Whether its numbers crowd the middle of a narrow range, as a parent's heights do."""
        low, first, third, high = np.percentile(self.cells, [0, 25, 75, 100])
        return self.labels is None and high < 2 * low and third - first < (high - low) / 3

    @property
    def is_grouped(self) -> bool:
        """Whether each value's rows stand together, with an exception or two in a hundred."""
        return bool(
            np.count_nonzero(self.cells[1:] != self.cells[:-1]) < self.distinct * 102 // 100
        )

    @property
    def is_panel(self) -> bool:
        return self.may_be_panel and (self.is_grouped or self.is_balanced)

    def has(self, in_panel: int, otherwise: float = np.inf) -> bool:
        """Whether it has so many different values. A panel needs fewer to be convincing."""
        return self.distinct >= otherwise or (self.distinct >= in_panel and self.is_panel)

    @cached_property
    def may_be_panel(self) -> bool:
        """False if the first rows rule it out, which saves counting a long column's values."""
        if len(self.column) <= _HEAD:
            return True
        codes = pd.factorize(self.column.iloc[:_HEAD].array)[0]
        codes = codes[codes >= 0]
        runs = np.bincount(codes[np.diff(codes, prepend=-1) != 0])
        return not len(runs) or bool(np.ptp(runs) <= 1)

    @cached_property
    def is_sorted(self) -> bool:
        return self.labels is None and bool((self.cells[1:] >= self.cells[:-1]).all())

    @property
    def is_numbering(self) -> bool:
        """Whether it counts up from 0 or 1, with few numbers skipped."""
        return self.cells.min() in (0, 1) and self.distinct >= 0.9 * self.cells.max()

    @property
    def may_be_codes(self) -> bool:
        """Whether none of its numbers is negative or infinite."""
        return bool(self.cells.min() >= 0 and self.cells.max() < np.inf)

    @property
    def are_years(self) -> bool:
        return self.labels is None and self.cells.min() >= 1500 and self.cells.max() <= 2100

    @property
    def is_count(self) -> bool:
        """Whether it starts at 0, as a count of children does and few numberings do."""
        return self.labels is None and self.cells.min() == 0

    @property
    def is_words(self) -> bool:
        """Whether the labels are words, and not codes such as S01."""
        some = (self.labels or [])[:100]
        return 2 * sum(not re.fullmatch(r"\S*\d\S*", str(label)) for label in some) > len(some)
