"""An exact index of candidate rows, so that a search can pass over most of them.

Identical rows collapse into one group. The groups are ordered into a tree, each node of which
is a run of groups with every variable's interval; `search` turns that into a lower bound.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gowerlab.distances.kernels import (
    ASYMMETRIC,
    LOOKUP,
    MISMATCH,
    PODANI,
    Model,
    Rows,
    scaled,
    take,
)
from gowerlab.parallel import inner_kernel, kernel

LEAF = 128
FEW_QUERIES = 50
FEW_GROUPS = 1000
_SAMPLE = 31
_LABEL_BONUS = 4


class Groups(NamedTuple):
    """Sets of identical rows. Group g is members[starts[g]:starts[g + 1]], in row order."""

    of_row: np.ndarray
    members: np.ndarray
    starts: np.ndarray

    @property
    def first(self) -> np.ndarray:
        return self.members[self.starts[:-1]]


class Index(NamedTuple):
    rows: Rows  # one per group, in tree order
    group: np.ndarray  # the group at each place in that order
    members: np.ndarray
    starts: np.ndarray
    nodes: np.ndarray  # (node, 3): first place, end, and first of two children or 0
    low: np.ndarray  # (node, variable)
    high: np.ndarray
    uniform: np.ndarray  # whether a node's bound settles the conditional step for all its rows
    leaf: int  # a node this small is scanned whole


def group_by(codes: np.ndarray) -> Groups:
    """Rows by their code, which counts from 0 without holes."""
    starts = np.append(0, np.cumsum(np.bincount(codes)))
    return Groups(codes, np.argsort(codes, kind="stable"), starts)


def singletons(n: int) -> Groups:
    rows = np.arange(n + 1)
    return Groups(rows[:-1], rows[:-1], rows)


def collapse(values: np.ndarray) -> Groups:
    """Group the columns of `values` that are identical, numbered by first appearance."""
    bits = values.view(np.uint64)
    hashes = np.zeros(values.shape[1], np.uint64)
    for column in bits:
        hashes = (hashes ^ column) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    groups = group_by(pd.factorize(hashes)[0])
    first = groups.first[groups.of_row]
    merged = np.flatnonzero(first != np.arange(len(first)))
    # Two different rows can share a hash by chance.
    if (bits.take(merged, 1) != bits.take(first[merged], 1)).any():
        exact = np.unique(bits, axis=1, return_inverse=True)[1]
        return group_by(pd.factorize(exact)[0])
    return groups


def build(model: Model, rows: Rows, groups: Groups | None = None, queries: float = np.inf) -> Index:
    """Index `rows`. For a few `queries`, or where no bound holds, it is one leaf: a plain scan."""
    groups = collapse(rows.values) if groups is None else groups
    order = groups.first
    bounded = LOOKUP not in model.rule and model.stretch == 1 and not model.root
    if bounded and queries > FEW_QUERIES and len(order) > FEW_GROUPS:
        nodes = split(model, rows, order)
    else:
        nodes = np.array([[0, len(order), 0]])
    rows = take(rows, order)
    low, high = np.empty((2, len(nodes), len(model.rule)))
    uniform = np.zeros(len(nodes), bool)
    if len(nodes) > 1:
        _measure(model, rows, nodes, low, high)
        if model.screening and ASYMMETRIC not in model.rule:
            uniform = _uniform_nodes(rows.values[model.screens], nodes)
    group = groups.of_row[order]
    return Index(rows, group, groups.members, groups.starts, nodes, low, high, uniform, LEAF)


def _uniform_nodes(labels: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Which nodes have the same labels in all their rows. A skipped gap equals nothing."""
    changes = np.append(0, np.cumsum((labels[:, 1:] != labels[:, :-1]).any(axis=0)))
    first, last = nodes[:, 0], nodes[:, 1] - 1
    return (changes[first] == changes[last]) & ~np.isnan(labels[:, first]).any(axis=0)


def split(model: Model, rows: Rows, order: np.ndarray) -> np.ndarray:
    """Rearrange `order`, which lists rows, into a tree, and return its nodes."""
    nodes = np.empty((2 * len(order) + 1, 3), np.int64)
    return nodes[: _split(model, rows.values, order, nodes, LEAF, np.empty(_SAMPLE))].copy()


@kernel
def _split(
    model: Model,
    values: np.ndarray,
    order: np.ndarray,
    nodes: np.ndarray,
    leaf: int,
    sample: np.ndarray,
) -> int:
    """Returns the number of nodes."""
    nodes[0, 0], nodes[0, 1] = 0, len(order)
    node, count = 0, 1
    while node < count:
        start, stop = nodes[node, 0], nodes[node, 1]
        nodes[node, 2] = 0
        if stop - start > leaf:
            run = order[start:stop]
            t = _widest(model, values, run)
            middle = start + (len(run) // 2 if t < 0 else _partition(values[t], run, sample))
            nodes[node, 2] = count
            nodes[count, 0], nodes[count, 1] = start, middle
            nodes[count + 1, 0], nodes[count + 1, 1] = middle, stop
            count += 2
        node += 1
    return count


@inner_kernel
def _widest(model: Model, values: np.ndarray, run: np.ndarray) -> int:
    """The variable that adds most to the distances in a sample of the run, or -1."""
    best, widest = 0.0, -1
    for t in range(len(model.rule)):
        total, previous = 0.0, values[t, run[0]]
        for s in range(1, _SAMPLE):
            value = values[t, run[s * len(run) // _SAMPLE]]
            total += scaled(abs(value - previous), 0.0, model.slope[t])
            previous = value
        # Parting labels gives a whole mismatch to the bound; parting numbers, nothing near the cut.
        total *= model.weight[t] * (_LABEL_BONUS if model.rule[t] == MISMATCH else 1)
        if total > best:
            best, widest = total, t
    return widest


@inner_kernel
def _partition(column: np.ndarray, run: np.ndarray, sample: np.ndarray) -> int:
    """Put the lower half first, without parting equal values. Gaps go last."""
    size = 0
    for s in range(_SAMPLE):
        value = column[run[s * len(run) // _SAMPLE]]
        if not np.isnan(value):
            place = size
            while place > 0 and sample[place - 1] > value:
                sample[place] = sample[place - 1]
                place -= 1
            sample[place] = value
            size += 1
    cut = 0
    for s in range(1, size):
        if sample[s] > sample[s - 1] and abs(2 * s - size) < abs(2 * cut - size):
            cut = s
    lower = 0
    for j in range(len(run)):
        row = run[j]
        run[j], run[lower] = run[lower], row
        lower += column[row] < sample[cut]
    return lower


@kernel
def _measure(
    model: Model, rows: Rows, nodes: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        child = nodes[node, 2]
        for t in range(len(model.rule)):
            least, most = np.inf, -np.inf
            if child:
                least = min(low[child, t], low[child + 1, t])
                most = max(high[child, t], high[child + 1, t])
            else:
                for j in range(nodes[node, 0], nodes[node, 1]):
                    value = rows.values[t, j]
                    if np.isnan(value):  # a skipped variable can add nothing, as a match does
                        least, most = -np.inf, np.inf
                    elif value < np.inf:  # a donor's gap is no nearer than any value
                        margin = rows.extra[t, j] if model.rule[t] == PODANI else 0.0
                        least, most = min(least, value - margin), max(most, value + margin)
            low[node, t], high[node, t] = least, most
