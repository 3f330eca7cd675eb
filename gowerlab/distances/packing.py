"""Several variables' labels as the bits of one word, so that one loop compares them all."""

from typing import NamedTuple

import numpy as np

from gowerlab.distances.kernels import (
    BLOCK,
    MISMATCH,
    PACKED,
    Model,
    Rows,
    add_terms,
    count_bits,
    from_sums,
)
from gowerlab.parallel import inner_kernel, kernel, kernel_part

_BITS = 64
# A word takes about as long to compare as two variables do.
_LEAST_VARIABLES = 3
# Sums of multiples of this are exact, so packing changes no distance by even a rounding.
_WEIGHT_STEP = 2.0**-32

FEW_ROWS = BLOCK // 4
"""With no more rows than this on either side, packing costs more than it saves."""


class Words(NamedTuple):
    """Labels for the distances from rows a to rows b. Each label has a bit, and a gap has none."""

    weight: np.ndarray  # by word, that of each of its variables
    unlike: np.ndarray  # (row of a, word): the other labels of the variables that it has
    counted: np.ndarray  # likewise, all the labels of those that have no `common_weight`
    labels: np.ndarray  # (word, row of b)

    def of(self, some: slice) -> "Words":
        """For some rows of a."""
        return self._replace(unlike=self.unlike[some], counted=self.counted[some])


NO_WORDS = Words(np.empty(0), *np.empty((3, 0, 0), np.uint64))


def packed(model: Model, a: Rows, b: Rows) -> tuple[Model, Words]:
    """The words, and a model that leaves their variables to them."""
    m, n = len(a.limit), len(b.limit)
    if min(m, n) <= FEW_ROWS or not (plan := _plan(model, a, b)):
        return model, NO_WORDS
    words = Words(
        model.weight[[min(word) for word in plan]],
        np.empty((m, len(plan)), np.uint64),
        np.empty((m, len(plan)), np.uint64),
        np.empty((len(plan), n), np.uint64),
    )
    rule = model.rule.copy()
    for at, word in enumerate(plan):
        labels, known = _bits(a, word)
        words.unlike[:, at] = known & ~labels
        words.counted[:, at] = known & np.uint64(sum(_mask(word[t]) for t in word if b.gappy[t]))
        words.labels[at] = labels if b is a else _bits(b, word)[0]
        rule[list(word)] = PACKED
    return model._replace(rule=rule), words


def _plan(model: Model, a: Rows, b: Rows) -> list[dict[int, range]]:
    """For each word, the bits of each of its variables. They share a weight."""
    if (model.weight % _WEIGHT_STEP).any():
        return []
    words: dict[float, list[dict[int, range]]] = {}
    for t in np.flatnonzero((model.rule == MISMATCH) & ~model.screens).tolist():
        labels = 1 + max(np.fmax.reduce(rows.values[t], initial=0) for rows in (a, b))
        if labels <= _BITS // 2:  # which also leaves out a variable where a donor's gap is infinity
            alike = words.setdefault(model.weight[t], [{}])
            used = sum(map(len, alike[-1].values()))
            if used + labels > _BITS:
                alike.append({})
                used = 0
            alike[-1][t] = range(used, used + int(labels))
    return [word for alike in words.values() for word in alike if len(word) >= _LEAST_VARIABLES]


def _mask(bits: range) -> int:
    return 2**bits.stop - 2**bits.start


def _bits(rows: Rows, word: dict[int, range]) -> tuple[np.ndarray, np.ndarray]:
    """By row, the bits of its own labels, and of all the labels of the variables that it has."""
    labels, known = np.zeros((2, rows.values.shape[1]), np.uint64)
    for t, bits in word.items():
        _set_bits(rows.values[t], bits.start, np.uint64(_mask(bits)), labels, known)
    return labels, known


@kernel
def _set_bits(
    codes: np.ndarray, first: int, mask: np.uint64, labels: np.ndarray, known: np.ndarray
) -> None:
    for row in range(len(codes)):
        if codes[row] >= 0:
            labels[row] |= np.uint64(1) << np.uint64(first + codes[row])
            known[row] |= mask


@kernel_part
def packed_distances(
    model: Model,
    words: Words,
    a: Rows,
    i: int,
    b: Rows,
    start: int,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    """`block_distances` under a model from `packed`."""
    size, screen = len(out), model.screening > 0
    add_bits(words, words.unlike, i, start, work[0][:size], False)
    add_terms(model, a, i, b, start, size, work, screen)
    add_bits(words, words.counted, i, start, work[1][:size], True)
    from_sums(model, a, i, b, start, work, out, screen)


@inner_kernel
def add_bits(
    words: Words, masks: np.ndarray, i: int, start: int, sums: np.ndarray, onto: bool
) -> None:
    """Sum the weights of the labels in row i's masks, onto `sums` or else in their place."""
    for at in range(len(words.weight)):
        weight, mask, labels = words.weight[at], masks[i, at], words.labels[at][start:]
        if mask or not onto:
            for j in range(len(sums)):
                own = weight * np.int64(count_bits(mask & labels[j]))
                sums[j] = sums[j] + own if onto else own
        onto = True
