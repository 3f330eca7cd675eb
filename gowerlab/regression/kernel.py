"""A kernel on a distance: exp(-rate × distance) under learned weights, plus linear terms."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from gowerlab.distances.fitting import FittedDistance, fit_encoded
from gowerlab.distances.gower import Gower
from gowerlab.distances.groups import collapse
from gowerlab.distances.kernels import Rows
from gowerlab.distances.landmarks import fill_means
from gowerlab.errors import check_memory
from gowerlab.lapack import cholesky
from gowerlab.parallel import one_blas_thread
from gowerlab.randomness import Stream, generator
from gowerlab.regression.cells import Cells
from gowerlab.regression.completions import Completer
from gowerlab.regression.likelihood import Block, Parameters, likeliest
from gowerlab.regression.terms import Terms
from gowerlab.variables.encoding import Encoded

LEARNING_ROWS = 2000
BLOCK_ROWS = 200
_MOST_OWN_DISTANCES = 1.2e7
_LEAST_SHIFT = 1e-7
"""Of the similarities' spread. Sums of squares cannot resolve a smaller eigenvalue."""


@dataclass(frozen=True)
class Kernel:
    """Any row as columns: its similarity to each landmark, and then its linear terms.

    Divided by their root, they are coordinates whose products give the kernel (Nyström's method).
    """

    fitted: FittedDistance
    rate: float
    landmarks: Rows
    means: np.ndarray  # of the landmarks' similarities; taking them off keeps the sums accurate
    terms: Terms
    completer: Completer

    def columns(self, cells: Cells) -> np.ndarray:
        """A row with gaps takes its mean distances and terms over likely completions."""
        gaps, size = self.terms.of_gaps(cells), len(self.means)

        def means_of(columns: list[Encoded], copies: int) -> np.ndarray:
            distances = _distances(self.fitted, columns, self.landmarks, copies)
            terms = self.terms.of_values(columns)
            return np.hstack([distances, terms.reshape(len(distances), copies, -1).mean(axis=1)])

        found = self.completer.averaged(
            cells, means_of, size + len(self.terms.groups) - gaps.shape[1]
        )
        similarities = found[:, :size]
        np.exp(np.multiply(similarities, -self.rate, out=similarities), out=similarities)
        similarities -= self.means
        return np.hstack([found, gaps]) if gaps.size else found


@dataclass(frozen=True)
class Learned:
    """A kernel, and what only its fit needs."""

    kernel: Kernel
    root: np.ndarray
    parameters: Parameters
    rows: int
    shares: np.ndarray  # each variable's part of the summed distances among those rows


def learn_kernel(
    fitted: FittedDistance,
    cells: Cells,
    outputs: np.ndarray,
    weights: np.ndarray,
    landmarks: np.ndarray,
    seed: int,
) -> Learned:
    """From the fitted rows' `cells`, and their standardised `outputs` of shape (row, output)."""
    completer, terms = Completer(fitted, landmarks), Terms(cells, fitted.variables, weights)
    parts = _learning_blocks(len(cells), len(cells.columns), seed)
    completed = [completer.complete(cells.take(rows)) for rows in parts]
    own, units = _own_distances(fitted, completed)
    blocks = []
    for rows, columns, distances in zip(parts, completed, own, strict=True):
        linear = np.hstack([terms.of_values(columns), terms.of_gaps(cells.take(rows))])
        blocks.append(Block(distances, linear, outputs[rows], 1 / weights[rows]))
    given = np.array([variable.weight for variable in fitted.variables.values()])
    with one_blas_thread():
        found = likeliest(blocks, given / given.sum(), terms.groups)

    # A variable that never varies has nothing to learn from, and must not dilute the others.
    learned = np.where([column.span > 0 for column in cells.columns], found.weights / units, 0)
    positive = np.maximum(learned / learned.sum(), 1e-12)
    variables = {
        name: variable.with_weight(weight)
        for (name, variable), weight in zip(fitted.variables.items(), positive, strict=True)
    }
    fitted = fit_encoded(fitted.columns, variables, fitted.distance)
    # Under plain Gower the rate is the sum of the weights. Any other distance gets the rate at
    # which its rows are as far apart on average.
    among = np.concatenate([_among(fitted, columns).ravel() for columns in completed])
    exponents = np.concatenate([found.weights @ block.own for block in blocks])
    apart = among[np.isfinite(among)].sum()
    rate = exponents[np.isfinite(among)].sum() / apart if apart else learned.sum()

    distinct = landmarks[collapse(cells.take(landmarks).values).first]
    places = completer.complete(cells.take(distinct))
    similarities = np.exp(-rate * _among(fitted, places))
    root = scipy.linalg.block_diag(
        _root(similarities) / np.sqrt(found.amplitude), np.diag(found.variances**-0.5)
    )
    means = similarities.mean(axis=0)
    kernel = Kernel(fitted, float(rate), fitted.rows_of(places), means, terms, completer)
    shares = found.weights * sum(block.own.sum(axis=1) for block in blocks)
    return Learned(kernel, root, found, sum(map(len, parts)), shares / (shares.sum() or 1))


def _learning_blocks(n: int, variables: int, seed: int) -> list[np.ndarray]:
    """Random rows in blocks. A wide table gets fewer, since each variable's distances are held."""
    most = np.clip(_MOST_OWN_DISTANCES // (variables * BLOCK_ROWS), 2 * BLOCK_ROWS, LEARNING_ROWS)
    count = min(n, int(most))
    size = 8 * variables * count * min(count, BLOCK_ROWS)
    check_memory(size, f"Learning {variables:,} weights", "Use fewer predictors.")
    rows = generator(seed, Stream.LEARNING).choice(n, count, replace=False)
    return np.array_split(rows, -(-count // BLOCK_ROWS))


def _own_distances(
    fitted: FittedDistance, blocks: list[list[Encoded]]
) -> tuple[list[np.ndarray], np.ndarray]:
    """By block, each variable's distances in units of their mean; and those units.

    They are Gower's without a window or a condition, which alone make a valid covariance.
    """
    plain = Gower(fitted.distance.scale) if isinstance(fitted.distance, Gower) else Gower()
    own = [np.zeros((len(columns), len(columns[0].values) ** 2)) for columns in blocks]
    for t, (name, column) in enumerate(fitted.columns.items()):
        if column.span:
            alone = fit_encoded({0: column}, {0: fitted.variables[name]}, plain)
            for distances, columns in zip(own, blocks, strict=True):
                distances[t] = _among(alone, [columns[t]]).ravel()
    means = sum(each.sum(axis=1) for each in own) / sum(each.shape[1] for each in own)
    # A rare label must not start out as the most important variable.
    ordered = [variable.is_ordered for variable in fitted.variables.values()]
    units = np.where(np.array(ordered) & (means > 0), means, np.maximum(means, 0.25))
    for distances in own:
        distances /= units[:, None]
    return own, units


def _root(similarities: np.ndarray) -> np.ndarray:
    """The Cholesky root of the landmarks' similarities, with a little added to their diagonal.

    Under a window or a categorical measure they can have negative eigenvalues. The diagonal then
    grows until it is at least twice what makes them all positive.
    """
    shift = _LEAST_SHIFT * len(similarities) * max(1 - similarities.mean(), 1e-4)
    while True:
        try:
            cholesky(similarities, shift / 2)
        except np.linalg.LinAlgError:
            shift *= 4
        else:
            return cholesky(similarities, shift)


def _among(fitted: FittedDistance, columns: list[Encoded]) -> np.ndarray:
    return _distances(fitted, columns, fitted.rows_of(columns), 1)


def _distances(
    fitted: FittedDistance, columns: list[Encoded], others: Rows, copies: int
) -> np.ndarray:
    """Completed rows have no distance only if both lack every trait, which makes them alike."""
    model, rows = fitted.model._replace(either_side=True, undefined=0.0), fitted.rows_of(columns)
    out = np.empty(len(rows.limit) // copies * len(others.limit))
    return fill_means(model, rows, others, copies, out)
