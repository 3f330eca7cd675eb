"""Blocks of distances, and the pairs of rows that they belong to."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from gowerlab.distances.complete_rows import complete_distances, summing_order
from gowerlab.distances.kernels import (
    BLOCK,
    LINE,
    PACKED,
    Model,
    Rows,
    aligned_empty,
    block_distances,
    for_scanning,
    scratch_rows,
    take,
)
from gowerlab.distances.packing import NO_WORDS, Words, packed, packed_distances
from gowerlab.errors import check_memory
from gowerlab.parallel import Progress, kernel, one_blas_thread, over_rows
from gowerlab.randomness import Stream, generator

T = TypeVar("T")

SINGLE_PAIR = 100
"""How many pairs in a block cost as much as one pair on its own."""

_BLOCK_CELLS, _HUGE_PAGE = 2**19, 2**18
# Rows that share one pass over each block of candidates, while that block is in the cache.
TILE = 16


def condensed(model: Model, rows: Rows, progress: Progress = None) -> np.ndarray:
    n = len(rows.limit)
    out = _allocate(n * (n - 1) // 2, f"The matrix of {n:,} rows")
    model, others, words = _for_many_pairs(model, rows, rows)
    order = summing_order(model, rows, rows)

    def task(start: int, stop: int) -> None:
        _fill(model, rows, start, stop, others, words, order, True, scratch_rows(), out)

    over_rows(task, n, n * _loops(model, words) / 2, progress)
    return out


def rectangle(model: Model, a: Rows, b: Rows, progress: Progress = None) -> np.ndarray:
    m, n = len(a.limit), len(b.limit)
    out = _allocate(m * n, f"A matrix of {m:,} by {n:,} rows")
    model, b, words = _for_many_pairs(model, a, b)
    order = summing_order(model, a, b)

    def task(start: int, stop: int) -> None:
        _fill(model, a, start, stop, b, words, order, False, scratch_rows(), out)

    over_rows(task, m, n * _loops(model, words), progress)
    return out.reshape(m, n)


def block_rows(n: int) -> int:
    """How many rows to measure against n others at a time."""
    return max(_BLOCK_CELLS // n, TILE // 2)


def fill_block(
    model: Model, a: Rows, b: Rows, out: np.ndarray, words: Words = NO_WORDS
) -> np.ndarray:
    """`rectangle` on this thread, in the start of `out`."""
    m, n = len(a.limit), len(b.limit)
    order = summing_order(model, a, b)
    _fill(model, a, 0, m, b, words, order, False, scratch_rows(), out)
    return out[: m * n].reshape(m, n)


def by_blocks(
    reduce: Callable[[slice, np.ndarray], T],
    model: Model,
    a: Rows,
    b: Rows,
    progress: Progress = None,
) -> list[T]:
    """`reduce` of each few rows of a, and their distances to b, which it may overwrite."""
    m, n = len(a.limit), len(b.limit)
    step = block_rows(n)
    model, b, words = _for_many_pairs(model, a, b)

    def task(start: int, stop: int) -> list[T]:
        out, results = np.empty(step * n), []
        for first in range(start * step, stop * step, step):
            some = slice(first, min(first + step, m))
            own = take(a, np.arange(first, some.stop))
            results.append(reduce(some, fill_block(model, own, b, out, words.of(some))))
        return results

    with one_blas_thread():
        parts = over_rows(task, -(-m // step), step * n * len(model.rule), progress)
    return [result for part in parts for result in part]


def pair_distances(model: Model, rows: Rows, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The distances between the rows first[0] and second[0], first[1] and second[1], and so on."""
    out = np.empty(len(first))

    def task(start: int, stop: int) -> None:
        some = slice(start, stop)
        _fill_pairs(
            model, take(rows, first[some]), take(rows, second[some]), scratch_rows(), out[some]
        )

    over_rows(task, len(out), SINGLE_PAIR * len(model.rule))
    return out


def pair_rows(n: int, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two rows of each position in a condensed matrix."""
    rows = np.arange(n)
    starts = rows * (2 * n - rows - 1) // 2
    first = np.searchsorted(starts, pairs, side="right") - 1
    return first, pairs - starts[first] + first + 1


def sample_pairs(n: int, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The two rows of each of `size` pairs; of every pair if there are no more."""
    pairs = n * (n - 1) // 2
    if pairs <= size:
        return np.triu_indices(n, 1)
    return pair_rows(n, np.sort(generator(seed, Stream.PAIR_SAMPLE).integers(pairs, size=size)))


def _for_many_pairs(model: Model, a: Rows, b: Rows) -> tuple[Model, Rows, Words]:
    """Forms that give the same distances sooner, if there are enough rows to repay making them."""
    model, words = packed(model, a, b)
    return model, for_scanning(b) if len(a.limit) > 4 * TILE else b, words


def _loops(model: Model, words: Words) -> int:
    """How many comparisons a pair takes, with a word's variables as one."""
    return int((model.rule != PACKED).sum()) + len(words.weight)


def _allocate(size: int, what: str) -> np.ndarray:
    check_memory(8 * size, what, "Use nearest(), which holds no matrix, or a sample of the rows.")
    # Only whole huge pages are used as such, and hundreds of small ones are slower to fault in.
    return aligned_empty(size, _HUGE_PAGE) if size > 8 * _HUGE_PAGE else np.empty(size)


@kernel
def _fill(
    model: Model,
    a: Rows,
    first: int,
    end: int,
    b: Rows,
    words: Words,
    order: np.ndarray,
    triangle: bool,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    n = len(b.limit)
    for tile in range(first, end, TILE):
        # In a triangle, the first block only leads up to the start of a cache line.
        lead = (tile + TILE + LINE) // LINE * LINE - BLOCK if triangle else 0
        for block in range(lead, n, BLOCK):
            stop = min(block + BLOCK, n)
            for i in range(tile, min(tile + TILE, end)):
                start = max(block, i + 1) if triangle else block
                row = i * (2 * n - i - 1) // 2 - i - 1 if triangle else i * n
                if start >= stop:
                    continue
                some = out[row + start : row + stop]
                if len(order):
                    complete_distances(model, words, order, a, i, b, start, work, some)
                else:
                    packed_distances(model, words, a, i, b, start, work, some)


@kernel
def _fill_pairs(model: Model, a: Rows, b: Rows, work: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        block_distances(model, a, i, b, i, work, out[i : i + 1])
