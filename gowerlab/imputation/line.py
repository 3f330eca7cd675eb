"""Exact neighbours among points on a line.

Sorting values is three times as fast as sorting their positions. So the search finds each
neighbour's value, and one pass over the points then looks those values up in a hash table.
"""

import numpy as np

from gowerlab.parallel import inner_kernel, kernel

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio
_SPARE_SLOTS = 4
_BLOCK = 1024


def neighbour_on_a_line(points: np.ndarray, queries: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """For each query, the position of its neighbour of that rank, where 0 is the nearest.

    Of equal points it gives the last.
    """
    n, turns = len(queries), np.argsort(queries)
    values, (places, found) = np.empty(n), np.empty((2, n), np.intp)
    _values_at(np.sort(points), queries[turns], ranks[turns], values)
    table = np.zeros(_SPARE_SLOTS << n.bit_length(), np.uint32)
    _find(points, values, table, np.empty(_BLOCK, np.intp), places)
    found[turns] = places
    return found


@kernel
def _values_at(
    ordered: np.ndarray, queries: np.ndarray, ranks: np.ndarray, out: np.ndarray
) -> None:
    """For sorted queries. The r + 1 nearest values are a run, and rank r is at its further end."""
    below = 0
    for i in range(len(queries)):
        x, rank = queries[i], ranks[i]
        while below < len(ordered) and ordered[below] < x:
            below += 1
        first = max(below - rank - 1, 0)
        while (
            first + rank + 1 < len(ordered) and ordered[first + rank + 1] - x < x - ordered[first]
        ):
            first += 1
        low, high = ordered[first], ordered[first + rank]
        out[i] = high if high - x >= x - low else low


@kernel
def _find(
    points: np.ndarray, values: np.ndarray, table: np.ndarray, hits: np.ndarray, out: np.ndarray
) -> None:
    """A place of each value among the points. The table holds 1 + the first index of each value."""
    for i in range(len(values) - 1, -1, -1):
        table[_slot(table, values, values[i])] = i + 1
    for start in range(0, len(points), _BLOCK):
        # Most points meet an empty slot, and are passed over without a branch.
        count = 0
        for j in range(start, min(start + _BLOCK, len(points))):
            hits[count] = j
            count += table[_first_slot(table, points[j])] > 0
        for at in range(count):
            entry = table[_slot(table, values, points[hits[at]])]
            if entry:
                out[entry - 1] = hits[at]
    for i in range(len(values)):
        out[i] = out[table[_slot(table, values, values[i])] - 1]


@inner_kernel
def _first_slot(table: np.ndarray, value: float) -> np.uint64:
    bits = np.float64(value + 0.0).view(np.uint64)  # the sum makes -0 the same as 0
    return (bits * _SCRAMBLE >> np.uint64(32)) * np.uint64(len(table)) >> np.uint64(32)


@inner_kernel
def _slot(table: np.ndarray, values: np.ndarray, value: float) -> np.uint64:
    """Where the value is in the table, or else would go."""
    slot = _first_slot(table, value)
    while table[slot] and values[table[slot] - 1] != value:
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    return slot
