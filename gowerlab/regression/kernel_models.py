"""Kernel ridge regression on a distance, for a number and for classes."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from gowerlab.distances.catalogue import Distance
from gowerlab.distances.fitting import fit_distance, fit_encoded
from gowerlab.distances.learned import LearnedDistance
from gowerlab.docstrings import documented
from gowerlab.errors import check_memory
from gowerlab.estimators import RandomState
from gowerlab.randomness import sample_rows
from gowerlab.regression.base import Classifier, Regressor
from gowerlab.regression.cells import Cells
from gowerlab.regression.copies import copied_rows
from gowerlab.regression.design import mean_and_deviation
from gowerlab.regression.intervals import prediction_intervals
from gowerlab.regression.kernel import learn_kernel
from gowerlab.regression.logistic import log_probabilities, tuned_logistic
from gowerlab.regression.neighbours import DistanceModel
from gowerlab.regression.ridge import by_blocks, tuned_ridge
from gowerlab.regression.target import check_varied
from gowerlab.regression.terms import Terms
from gowerlab.regression.weights import normalised
from gowerlab.sampling import ALL_ROWS
from gowerlab.variables.types import Variables

LANDMARKS = 1500
PENALTIES = np.geomspace(1 / 16, 256, 13)
"""As multiples of the noise variance that the likelihood found."""

# Near a probability of a half, log odds change 4 times as fast as it does, and faster elsewhere.
_LOG_ODDS = 5
_PULL_TO_HALF = 10


class _KernelModel(DistanceModel):
    learns_weights = True

    def __init__(
        self,
        variables: Variables | None = None,
        distance: Distance | str | None = None,
        random_state: RandomState = 0,
        landmarks: int = LANDMARKS,
    ) -> None:
        self.variables = variables
        self.distance = distance
        self.random_state = random_state
        self.landmarks = landmarks

    def _distinct_rows(self, x: Any, y: Any, sample_weight: Any) -> tuple[Cells, np.ndarray]:
        """The rows to fit and their target. Copies of a row become one, with all their weight."""
        table, variables, target = self._begin_fit(x, y, sample_weight)
        # The kernel learns weights of its own, which have seen no other rows.
        distance = None if isinstance(self.distance, LearnedDistance) else self.distance
        self.distance_ = fitted = fit_distance(table, variables, distance)
        check_varied(fitted.columns.values())
        cells = Cells.of(fitted, table)
        if (copies := copied_rows(np.vstack([cells.values, target]))) is not None:
            self._weights = normalised(np.bincount(copies.of_row, self._weights))
            self._used = self._positions(copies.first)
            cells, target = cells.take(copies.first), target[copies.first]
            columns = dict(zip(fitted.variables, cells.columns, strict=True))
            self.distance_ = fit_encoded(columns, fitted.variables, fitted.distance)
        return cells, target

    def _fit_ridge(self, cells: Cells, outputs: np.ndarray, checked: np.ndarray) -> np.ndarray:
        """Takes standardised outputs, and gives the checked rows' left-out predictions of them."""
        given, landmarks = self.distance_, sample_rows(len(cells), self.landmarks, self.seed_)
        size = len(landmarks)
        check_memory(80 * size**2, f"A kernel of {size:,} rows", "Use fewer landmarks.")
        weights = np.ones(len(cells)) if self._weights is None else self._weights
        learned = learn_kernel(given, cells, outputs, weights, landmarks, self.seed_)
        self._kernel = kernel = learned.kernel
        self._ridge = tuned_ridge(
            lambda rows: kernel.columns(cells.take(rows)),
            learned.root,
            outputs,
            weights,
            learned.parameters.noise * PENALTIES,
            checked,
        )
        self.distance_, self.variables_ = kernel.fitted, given.variables
        names = pd.Index(list(given.variables), name="variable", tupleize_cols=False)
        learned_weights = [variable.weight for variable in kernel.fitted.variables.values()]
        self.weights_ = pd.Series(learned_weights, names, name="weight")
        self.shares_ = pd.Series(learned.shares, names, name="share")
        self.rate_, self.penalty_ = kernel.rate, self._ridge.penalty
        self.amplitude_ = float(learned.parameters.amplitude)
        by_term = pd.Series(learned.parameters.variances, kernel.terms.names, name="variance")
        self.variances_ = by_term[~by_term.index.duplicated()]
        self.landmarks_, self.learning_rows_ = self._positions(landmarks), learned.rows
        return self._ridge.left_out

    def _outputs(self, cells: Cells) -> np.ndarray:
        def of(rows: slice) -> np.ndarray:
            return self._kernel.columns(cells.take(rows)) @ self._ridge.slopes

        return np.vstack(list(by_blocks(of, len(cells)))) + self._ridge.intercept


@documented
class KernelRegressor(_KernelModel, Regressor):
    """Kernel ridge regression on a distance, which tunes itself on the training rows.

    Two rows' similarity is exp(-rate × distance), and a linear term for each predictor lets the
    model follow a trend. The variables' weights and the rate maximise the marginal likelihood on
    up to 2,000 rows. The penalty has the least leave-one-out error on up to 10,000. A row with gaps
    is compared through likely values for them. Rows that are copies of each other, beyond what
    chance explains, become one row with all their weight. A `LearnedDistance` counts as plain
    Gower, since the model learns weights of its own.

    Args:
        $variables
        $distance
        $random_state
        landmarks: With more rows than this, similarities are to this many, drawn with
            `random_state`. Every row is used in the fit.

    Attributes:
        weights_: Each variable's learned weight. They add up to 1.
        shares_: Its part of the distances, which also depends on how much it varies.
        distance_: The `FittedDistance` of the training rows, with those weights.
        rate_, amplitude_: The kernel is amplitude × exp(-rate × distance), plus its linear part.
        variances_: What multiplies the products of each variable's linear terms in that part.
        penalty_: The ridge penalty.
        landmarks_: The positions of the landmark rows.
        learning_rows_: How many rows the weights were learned on.

    >>> x = pd.DataFrame({"age": np.arange(60.0), "noise": np.arange(60) * 7 % 11})
    >>> model = KernelRegressor().fit(x, abs(x["age"] - 30))
    >>> model.weights_.idxmax(), model.predict(x.iloc[[10, 45]]).round().tolist()
    ('age', [20.0, 15.0])
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`sample_weight` is by default a Dataset's survey weight; 0 leaves a row out."""
        cells, target = self._distinct_rows(X, y, sample_weight)
        self._mean, self._deviation = mean_and_deviation(target, self._weights)
        checked = sample_rows(len(cells), ALL_ROWS, self.seed_)
        standard = (target[:, None] - self._mean) / self._deviation
        left_out = self._mean + self._deviation * self._fit_ridge(cells, standard, checked)[:, 0]
        weights = None if self._weights is None else self._weights[checked]
        self._held_out = left_out, target[checked], weights
        return self

    def predict_interval(self, X: Any, level: float = 0.9) -> np.ndarray:
        """Each row's low and high end, from the leave-one-out errors of similar predictions."""
        return prediction_intervals(self.predict(X), *self._held_out, level)

    def _predict(self, table: pd.DataFrame) -> np.ndarray:
        return self._mean + self._deviation * self._outputs(Cells.of(self.distance_, table))[:, 0]


@documented
class KernelClassifier(_KernelModel, Classifier):
    """`KernelRegressor` for two or more classes, with calibrated probabilities.

    Kernel ridge regression scores each class's indicator, and a logistic regression on the linear
    terms gives log probabilities. The two are blended into probabilities with the least log loss
    on training rows that neither had seen.

    Args:
        $variables
        $distance
        $random_state
        landmarks: As in `KernelRegressor`.

    Attributes:
        classes_: The classes, sorted.
        blend_: What multiplies the `kernel` scores and the `logistic` log probabilities.
        weights_, shares_, distance_, landmarks_, learning_rows_: As in `KernelRegressor`.
        rate_, amplitude_, variances_, penalty_: Likewise.

    >>> x = pd.DataFrame({"age": np.arange(60.0)})
    >>> model = KernelClassifier().fit(x, np.where(abs(x["age"] - 30) < 15, "middle", "end"))
    >>> model.predict(pd.DataFrame({"age": [3, 30, 57]})).tolist()
    ['end', 'middle', 'end']
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`sample_weight` is by default a Dataset's survey weight; 0 leaves a row out."""
        cells, codes = self._distinct_rows(X, y, sample_weight)
        self._terms = Terms(cells, self.distance_.variables, self._weights)
        logistic = tuned_logistic(self._terms.of(cells), codes, self._weights, self.seed_)
        self._logistic, rows = logistic.model, logistic.rows
        indicators = self._indicators(codes)
        shares = np.average(indicators, 0, self._weights)
        self._deviation = np.sqrt((shares * (1 - shares)).mean())
        left_out = self._fit_ridge(cells, (indicators - shares) / self._deviation, rows)
        scores = np.array([self._scores(left_out), logistic.held_out])
        weights = np.ones(len(rows)) if self._weights is None else self._weights[rows]
        blend, self._offsets = _best_blend(scores, codes[rows], weights)
        self.blend_ = pd.Series(blend, ["kernel", "logistic"], name="factor")
        return self

    def _scores(self, outputs: np.ndarray) -> np.ndarray:
        """A column for each class, roughly in units of log odds."""
        scores = outputs * (_LOG_ODDS * self._deviation)
        return np.hstack([-scores, scores]) if len(self.classes_) == 2 else scores

    def _predict(self, table: pd.DataFrame) -> np.ndarray:
        cells = Cells.of(self.distance_, table)
        linear = log_probabilities(self._logistic, self._terms.of(cells))
        scores = [self._scores(self._outputs(cells)), linear]
        return softmax(np.tensordot(self.blend_, scores, 1) + self._offsets, axis=1)


def _best_blend(
    scores: np.ndarray, codes: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """From scores of shape (model, row, class), each model's factor and each class's offset.

    A normal prior draws the factors towards a half and the offsets towards 0, so that they stay
    finite where no held-out row is wrong.
    """
    models, _, classes = scores.shape
    truth = codes[:, None] == np.arange(classes)
    start = np.append(np.full(models, 1 / models), np.zeros(classes))
    precision = np.append(np.full(models, _PULL_TO_HALF), np.ones(classes))

    def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.tensordot(x[:models], scores, 1) + x[models:], axis=1)
        excess, pull = (np.exp(logs) - truth) * weights[:, None], precision * (x - start)
        slopes = np.append(np.tensordot(scores, excess, 2), excess.sum(axis=0))
        return pull @ (x - start) / 2 - logs[truth] @ weights, slopes + pull

    bounds = [(0, None)] * models + [(None, None)] * classes
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return found[:models], found[models:]
