"""A kernel's parameters, by the marginal likelihood of a Gaussian process.

The covariance of two rows is amplitude × exp(-Σ weight × own distance), plus a linear part with a
variance for each group of terms, plus noise. The rows come in small blocks that count as
independent, so the cost grows with their number and not with its cube. A normal prior on the
logarithms draws the weights towards each other, and the variances too.
"""

import threading
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from xxhash import xxh3_128_digest

from gowerlab.lapack import cholesky, inverse_from_root
from gowerlab.regression.newton import Quadratic, minimise

LEAST_NOISE = 1e-4
_SPREAD, _SHIFT = 1.0, 5.0  # the prior's deviations: around the others, and from the start


class Block(NamedTuple):
    own: np.ndarray  # (variable, pair of rows): each variable's distance, with a mean near 1
    terms: np.ndarray  # (row, column)
    outputs: np.ndarray  # (row, output), with a variance near 1
    noise: np.ndarray  # what multiplies each row's noise


class Parameters(NamedTuple):
    weights: np.ndarray
    variances: np.ndarray
    amplitude: float
    noise: float


def _digest(blocks: Sequence[Block], *others: np.ndarray) -> tuple[Any, ...]:
    arrays = map(np.ascontiguousarray, chain(*blocks, others))
    return tuple((array.shape, xxh3_128_digest(array.data)) for array in arrays)


@cached(LRUCache(64), _digest, threading.Lock(), info=True)
def likeliest(blocks: Sequence[Block], shares: np.ndarray, groups: np.ndarray) -> Parameters:
    """`shares` are the variables' weights before any learning, and `groups` those of `Terms`.

    The latest results are remembered, since all the distances of one scale give the same blocks.
    """
    p, count = len(shares), groups.max(initial=-1) + 1
    start = np.log([*(0.5 * shares), *np.full(count, 0.1 / max(count, 1)), 1.0, 0.3])
    prior = np.eye(len(start)) / _SHIFT**2
    for part, size in (slice(p), p), (slice(p, -2), count):
        prior[part, part] += (np.eye(size) - 1 / max(size, 1)) / _SPREAD**2

    def parameters(logs: np.ndarray) -> Parameters:
        values = np.exp(logs)
        return Parameters(values[:p], values[p:-2][groups], values[-2], values[-1] + LEAST_NOISE)

    def objective(logs: np.ndarray) -> Quadratic:
        moved, tried, sizes = logs - start, parameters(logs), np.exp(logs)
        found = [negative_log_likelihood(block, tried, groups) for block in blocks]
        value, slopes, information = (np.sum(each, axis=0) for each in zip(*found, strict=True))
        slopes *= sizes
        # The logarithm adds each slope to its curvature. Half of that took the fewest steps.
        curvature = information * np.outer(sizes, sizes) + np.diag(np.maximum(slopes, 0) / 2)
        pull = prior @ moved
        return Quadratic(value + moved @ pull / 2, slopes + pull, curvature + prior)

    rows = sum(len(block.outputs) for block in blocks)
    return parameters(minimise(objective, start, start - 8, start + 6, rows))


def negative_log_likelihood(block: Block, at: Parameters, groups: np.ndarray) -> Quadratic:
    """Up to a constant, by the weights, each group's variance, the amplitude and the noise.

    The curvature is the average of the observed and the expected information, which needs no
    product of two covariances.
    """
    own, terms, outputs, noise = block
    n, count = outputs.shape
    similarity = np.exp(-at.weights @ own).reshape(n, n)
    covariance = (terms * at.variances) @ terms.T
    covariance += at.amplitude * similarity + 1  # the 1 lets a block have its own mean
    root = cholesky(covariance, at.noise * noise)
    inverse = inverse_from_root(root)
    solved = inverse @ outputs
    value = (solved * outputs).sum() / 2 + count * np.log(root.diagonal()).sum()

    # The covariance's derivative by each parameter, times `solved`, and its trace with `inverse`.
    factors = np.empty((n, count + 1, n))
    np.multiply(similarity[:, None], solved.T, out=factors[:, :-1])
    np.multiply(similarity, inverse, out=factors[:, -1])
    by_weight = -at.amplitude * (own.reshape(-1, n, n).swapaxes(0, 1) @ factors.mT)
    members = groups == np.arange(groups.max(initial=-1) + 1)[:, None]
    images = np.concatenate(
        [
            by_weight[..., :-1].swapaxes(0, 1),
            terms @ (members[..., None] * (terms.T @ solved)),
            [similarity @ solved, noise[:, None] * solved],
        ]
    )
    traces = np.concatenate(
        [
            by_weight[..., -1].sum(axis=0),
            members @ ((inverse @ terms) * terms).sum(axis=0),
            [factors[:, -1].sum(), inverse.diagonal() @ noise],
        ]
    )
    images = images.mT.reshape(len(images), -1)
    slopes = (count * traces - images @ solved.T.ravel()) / 2
    information = (images.reshape(-1, n) @ inverse).reshape(images.shape) @ images.T / 2
    return Quadratic(value, slopes, information)
