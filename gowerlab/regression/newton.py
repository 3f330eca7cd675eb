"""Newton's method within bounds, for a negative log likelihood."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_MOST_TRIALS = 25
_LONGEST_STEP = 2.0
_LEAST_GAIN = 2.5e-4
"""In log likelihood for each row. On 2,000 rows, a step of one standard error gains this."""

_DAMPING = 1.5e-3
"""Added to each row's curvature, so that a parameter that hardly matters stays near its start."""


class Quadratic(NamedTuple):
    """A function near a point. The curvature has no negative eigenvalue."""

    value: float
    slopes: np.ndarray
    curvature: np.ndarray


def minimise(
    function: Callable[[np.ndarray], Quadratic],
    start: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    rows: int,
) -> np.ndarray:
    """The best point that was tried. A step that gains nothing is tried again, shorter."""
    point, here, reach = start, function(start), _LONGEST_STEP
    for _ in range(_MOST_TRIALS):
        free = np.where(here.slopes > 0, point > low, point < high)
        step = np.zeros(len(point))
        damped = here.curvature + _DAMPING * rows * np.eye(len(point))
        step[free] = -np.linalg.solve(damped[np.ix_(free, free)], here.slopes[free])
        if -here.slopes @ step / 2 < _LEAST_GAIN * rows:
            break
        reach = min(reach, longest := np.abs(step).max())
        there = function(tried := np.clip(point + step * (reach / longest), low, high))
        if there.value < here.value:
            point, here, reach = tried, there, _LONGEST_STEP
        else:
            reach /= 3
    return point
