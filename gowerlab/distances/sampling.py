"""Seeded samples of rows and of pairs, for figures that would cost n² on all of them."""

import numpy as np

from gowerlab.distances.matrices import pair_rows
from gowerlab.errors import check_integer


def generator(seed: int, *stream: int) -> np.random.Generator:
    """Random numbers from a checked seed. Each `stream` is independent of the others."""
    check_integer("seed", seed, 0)
    return np.random.default_rng(np.random.SeedSequence(int(seed), spawn_key=stream))


def sample_rows(n: int, size: int | None, seed: int) -> np.ndarray:
    """The positions, in order, of `size` rows out of n; all of them if that is no fewer."""
    if size is not None:
        check_integer("The sample size", size, 2)
    if size is None or size >= n:
        return np.arange(n)
    return np.sort(generator(seed, 1).choice(n, size, replace=False))


def sample_pairs(n: int, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The two rows of each of `size` pairs; of every pair if there are no more."""
    pairs = n * (n - 1) // 2
    if pairs <= size:
        return np.triu_indices(n, 1)
    return pair_rows(n, np.sort(generator(seed, 2).integers(pairs, size=size)))
