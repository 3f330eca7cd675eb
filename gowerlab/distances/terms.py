"""One variable's share of a fitted distance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gowerlab.distances.kernels import SCALED

Placed = tuple[np.ndarray, np.ndarray | None]


def unchanged(values: np.ndarray) -> Placed:
    return values, None


@dataclass(frozen=True)
class Term:
    """
    Attributes:
        rule: Which loop of the kernel compares it.
        scale: The difference that counts as 1. At 0, any difference does.
        window: The difference up to which two values are equal.
        neighbours: The k of a neighbour window.
        place: From encoded values to those the rule compares, and the extra number it needs.
        screens: Whether it belongs to the conditional distance's first step.
        multiplier: A factor on the variable's weight.
        table: For a lookup, the top and bottom scores.
    """

    rule: int = SCALED
    scale: float = 1.0
    window: float = 0.0
    neighbours: int = 0
    place: Callable[[np.ndarray], Placed] = unchanged
    screens: bool = False
    multiplier: float = 1.0
    table: np.ndarray | None = None

    @property
    def slope(self) -> float:
        if self.scale == 0:
            return np.inf
        slope = 1 / self.scale
        # The kernel multiplies, and a difference of one scale must still give exactly 1.
        return slope if slope * self.scale >= 1 else float(np.nextafter(slope, np.inf))


def observed(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def by_code(table: np.ndarray, codes: np.ndarray, for_gap: float = np.nan) -> np.ndarray:
    """Each code's entry in `table`. Codes past its end, which are unseen labels, get the last."""
    positions = np.nan_to_num(np.minimum(codes, len(table) - 1), nan=-1).astype(np.intp)
    return np.append(table, for_gap)[positions]
