"""Exact Euclidean neighbours among points of a few dimensions, for an index that is used once.

Building costs more than searching there, so the cuts are the medians of a sample, and every point
is then moved only once. The tree is complete: node 1 is the root, and i has children 2i and 2i + 1.
"""

from typing import NamedTuple

import numpy as np

from gowerlab.distances.kernels import least_of
from gowerlab.parallel import inner_kernel, kernel, over_rows

LEAF = 200
_SAMPLE_PER_LEAF = 4
_BLOCK = 256
_STRETCH = 256
_LANES = 32  # a loop of a multiple of this has no slow remainder
_DEEPEST = 64
_INFINITY, _SIGN = np.array([np.inf, -0.0]).view(np.int64)
_ONE = np.uint64(1)  # unsigned indices need no check for counting from the end


class _Cuts(NamedTuple):
    axis: np.ndarray  # by inner node
    value: np.ndarray


class _Leaves(NamedTuple):
    """Points in the order of their leaves."""

    points: np.ndarray  # (dimension, place), padded so that any stretch can be read whole
    position: np.ndarray  # by place
    starts: np.ndarray  # by leaf
    low: np.ndarray  # (node, dimension)
    high: np.ndarray


class _Scratch(NamedTuple):
    query: np.ndarray
    squares: np.ndarray
    best: np.ndarray  # the least squared distances so far, in order
    places: np.ndarray
    stack: np.ndarray  # nodes to visit
    bounds: np.ndarray


def neighbour_at(points: np.ndarray, queries: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """For each query, the position of its neighbour of that rank, where 0 is the nearest.

    Both arrays of finite coordinates have the shape (dimension, point).
    """
    dimensions, n = points.shape
    leaves = 1 << (n // LEAF).bit_length()
    size = leaves * _SAMPLE_PER_LEAF
    cuts = _Cuts(np.zeros(leaves, np.uint32), np.zeros(leaves))
    _choose_cuts(points.take(np.arange(size) * n // size, axis=1), cuts)
    # Neighbouring queries visit the same leaves, which are then still in the cache.
    offered, asked = _in_leaves(points, cuts), _in_leaves(queries, cuts)
    found, most = np.empty(len(ranks), np.intp), int(ranks.max(initial=0)) + 1

    def search(first: int, end: int) -> None:
        lists = np.empty(most), np.empty(most, np.intp)
        stacks = np.empty(_DEEPEST, np.uint64), np.empty(_DEEPEST)
        scratch = _Scratch(np.empty(dimensions), np.empty(_STRETCH), *lists, *stacks)
        _search(cuts, offered, asked, ranks, first, end, scratch, found)

    over_rows(search, leaves, len(ranks) / leaves * LEAF * dimensions**2)
    return found


def _in_leaves(points: np.ndarray, cuts: _Cuts) -> _Leaves:
    (dimensions, n), leaves = points.shape, len(cuts.axis)
    boxes = np.empty((2, 2 * leaves, dimensions))
    ordered = np.zeros((dimensions, n + _LANES))
    into = _Leaves(ordered, np.empty(n, np.uint32), np.zeros(leaves + 2, int), *boxes)
    _distribute(points, cuts, np.empty(n, np.uint32), into)
    return into


@kernel
def _choose_cuts(sample: np.ndarray, cuts: _Cuts) -> None:
    """Halve each node's run of the sample along its widest dimension."""
    size, start = sample.shape[1], 0
    for node in range(1, len(cuts.axis)):
        widest = -1.0
        for axis in range(len(sample)):
            low, high = _interval(sample[axis][start : start + size])
            if high - low > widest:
                widest, cuts.axis[node] = high - low, axis
        cuts.value[node] = _halve(sample, cuts.axis[node], start, start + size)
        start += size
        if start == sample.shape[1]:
            size, start = size // 2, 0


@inner_kernel
def _interval(values: np.ndarray) -> tuple[float, float]:
    """The least and greatest value. It compares them as integers, since those loops vectorise."""
    bits, low, high = values.view(np.int64), _INFINITY, _in_order(_INFINITY | _SIGN)
    for j in range(len(bits)):
        low, high = min(low, _in_order(bits[j])), max(high, _in_order(bits[j]))
    return np.int64(_in_order(low)).view(np.float64), np.int64(_in_order(high)).view(np.float64)


@inner_kernel
def _in_order(bits: np.int64) -> np.int64:
    """From a number's bits to an integer in the same order as the numbers, and back."""
    return bits ^ ((bits >> 63) & ~_SIGN)


@inner_kernel
def _halve(sample: np.ndarray, axis: int, start: int, stop: int) -> float:
    """Put the lower half of a run first, by Hoare's selection, and return the median."""
    keys, middle, last = sample[axis], (start + stop) // 2, stop - 1
    while start < last:
        pivot, left, right = keys[middle], start, last
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                for d in range(len(sample)):
                    sample[d, left], sample[d, right] = sample[d, right], sample[d, left]
                left, right = left + 1, right - 1
        start, last = left if right < middle else start, right if middle < left else last
    return keys[middle]


@kernel
def _distribute(points: np.ndarray, cuts: _Cuts, leaf: np.ndarray, into: _Leaves) -> None:
    """Sort the points by leaf, and measure each node's box."""
    leaves, starts = len(cuts.axis), into.starts
    # A block descends a level at a time, so that no point waits for its own last comparison.
    for first in range(0, len(leaf), _BLOCK):
        nodes = leaf[first : first + _BLOCK]
        for j in range(len(nodes)):
            nodes[j] = 1
        while nodes[0] < leaves:
            for j in range(len(nodes)):
                node = nodes[j]
                above = points[cuts.axis[node], np.uint64(first + j)] >= cuts.value[node]
                nodes[j] = 2 * node + above
        for j in range(len(nodes)):
            nodes[j] -= leaves
            starts[nodes[j] + 2] += 1
    for at in range(leaves):
        starts[at + 2] += starts[at + 1]
    for j in range(len(leaf)):
        place = starts[leaf[j] + 1]
        starts[leaf[j] + 1], leaf[j] = place + 1, place
    for j in range(len(leaf)):
        into.position[leaf[j]] = j
    for d in range(len(points)):
        values, ordered = points[d], into.points[d]
        for j in range(len(leaf)):
            ordered[leaf[j]] = values[j]
        for node in range(2 * leaves - 1, 0, -1):
            if node >= leaves:
                low, high = _interval(ordered[starts[node - leaves] : starts[node - leaves + 1]])
            else:
                low = min(into.low[2 * node, d], into.low[2 * node + 1, d])
                high = max(into.high[2 * node, d], into.high[2 * node + 1, d])
            into.low[node, d], into.high[node, d] = low, high


@kernel
def _search(
    cuts: _Cuts,
    offered: _Leaves,
    asked: _Leaves,
    ranks: np.ndarray,
    first: int,
    end: int,
    scratch: _Scratch,
    found: np.ndarray,
) -> None:
    """Answer the queries in a range of leaves."""
    query, squares, best, places, stack, bounds = scratch
    leaves, dimensions = np.uint64(len(cuts.axis)), len(query)
    for i in range(asked.starts[first], asked.starts[end]):
        rank = ranks[asked.position[i]]
        for d in range(dimensions):
            query[d] = asked.points[d, i]
        for at in range(rank + 1):
            best[at] = np.inf
        stack[0], bounds[0], depth, reach = 1, 0.0, _ONE, np.inf
        while depth:
            depth -= _ONE
            if bounds[depth] >= reach:
                continue
            node, bound = stack[depth], 0.0
            for d in range(dimensions):
                below, above = offered.low[node, d] - query[d], query[d] - offered.high[node, d]
                gap = below if below > above else above
                bound += gap * gap if gap > 0 else 0.0
            if bound >= reach:
                continue
            while node < leaves:
                gap = query[cuts.axis[node]] - cuts.value[node]
                node += node + np.uint64(gap >= 0)
                stack[depth], bounds[depth] = node ^ _ONE, gap * gap
                depth += _ONE
            start, stop = offered.starts[node - leaves], offered.starts[node - leaves + _ONE]
            for at in range(start, stop, _STRETCH):
                some = squares[: min(_STRETCH, (stop - at + _LANES - 1) & -_LANES)]
                least = _squares(offered.points, at, stop - at, query, some)
                while least < reach:
                    j = _place_in(least)
                    reach, some[j] = _insert(best, places, rank, least, at + j), np.inf
                    least = least_of(some)
        found[asked.position[i]] = offered.position[places[rank]]


@inner_kernel
def _squares(
    points: np.ndarray, start: int, size: int, query: np.ndarray, out: np.ndarray
) -> float:
    """Squared distances to `size` points, and the least. Their last bits say which is which.

    Each pass takes two dimensions, and the last pass one or two.
    """
    last = len(query) - 1
    for d in range(0, last - 1, 2):
        x, y, xs, ys = query[d], query[d + 1], points[d][start:], points[d + 1][start:]
        for j in range(len(out)):
            out[j] = (out[j] if d else 0.0) + (xs[j] - x) ** 2 + (ys[j] - y) ** 2
    d = last & -2
    x, y, xs, ys = query[d], query[last], points[d][start:], points[last][start:]
    bits, least, share = out.view(np.uint64), ~np.uint64(0), float(last - d)
    for j in range(len(out)):
        square = (out[j] if d else 0.0) + (xs[j] - x) ** 2 + share * (ys[j] - y) ** 2
        marked = (np.float64(square).view(np.uint64) & ~np.uint64(_STRETCH - 1)) | np.uint64(j)
        bits[j] = marked = marked if j < size else ~np.uint64(0)
        least = min(least, marked)
    return np.uint64(least).view(np.float64)


@inner_kernel
def _place_in(square: float) -> np.int64:
    return np.float64(square).view(np.int64) & (_STRETCH - 1)


@inner_kernel
def _insert(best: np.ndarray, places: np.ndarray, last: int, square: float, place: int) -> float:
    """Insert into the list that ends at `last`, and return its new last distance."""
    at = np.uint64(last)
    while at and best[at - _ONE] > square:
        best[at], places[at] = best[at - _ONE], places[at - _ONE]
        at -= _ONE
    best[at], places[at] = square, place
    return best[last]
