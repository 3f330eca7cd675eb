"""Fitting a distance to a table, which turns both into plain arrays."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from gowerlab.distances import kernels
from gowerlab.distances.catalogue import (
    Distance,
    Distances,
    left_out,
    resolve_distance,
    resolve_distances,
    usable,
)
from gowerlab.distances.categorical import CategoricalMeasure
from gowerlab.distances.conditional import with_limits
from gowerlab.distances.dummy_coding import DummyCoding
from gowerlab.distances.gower import Gower
from gowerlab.distances.index import build
from gowerlab.distances.kernels import ASYMMETRIC, LOOKUP, Model, Rows
from gowerlab.distances.learned import LearnedDistance
from gowerlab.distances.matrices import condensed, rectangle
from gowerlab.distances.search import list_nearest
from gowerlab.distances.sums import Sums
from gowerlab.distances.terms import Term
from gowerlab.docstrings import documented
from gowerlab.errors import (
    GowerLabError,
    GowerLabWarning,
    check_integer,
    check_memory,
    listing,
    quote,
)
from gowerlab.parallel import Progress
from gowerlab.variables.checks import check_columns, resolve_variables, table_and_variables
from gowerlab.variables.encoding import Encoded, group_codes
from gowerlab.variables.inference import infer_with_codes
from gowerlab.variables.tagged import Table, frame_of, variables_of
from gowerlab.variables.types import Variable, Variables

# Beyond this, the difference of two values can overflow.
_LARGEST = np.finfo(float).max / 4


@dataclass(frozen=True)
class FittedDistance:
    """A distance with its scales, windows and frequencies taken from one table.

    `fit_distance` makes one. Ask it for `pairwise` or `condensed` distances, the `nearest` rows,
    or `sums` of distances.

    Attributes:
        distance: The distance that was fitted.
        variables: The variables that it looks at. A group's members have their shared weights.

    >>> fitted = fit_distance(pd.DataFrame({"x": [0.0, 8.0]}))
    >>> fitted.pairwise(pd.DataFrame({"x": [2.0]})).tolist()
    [[0.25, 0.75]]
    """

    distance: Distance
    variables: dict[Any, Variable]
    columns: dict[Any, Encoded] = field(repr=False)
    terms: list[Term] = field(repr=False)
    model: Model = field(repr=False)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).values)

    @property
    def compared(self) -> dict[Any, Variable]:
        """What each term compares: the variables, and then any predictions made from them."""
        return self.variables | self.predictions

    @property
    def predictions(self) -> dict[Any, Variable]:
        return _predictions_of(self.distance)

    def predicted(self, columns: Sequence[Encoded]) -> list[Encoded]:
        """The predictions among `compared`, for rows with these values of the variables."""
        if not isinstance(self.distance, LearnedDistance):
            return []
        return self.distance.predict(dict(zip(self.variables, columns, strict=True)))

    def pairwise(self, new: Table, progress: Progress = None) -> np.ndarray:
        """The distances from each `new` row to each fitted row, of shape (new, fitted)."""
        queries = with_limits(self.model, self.place(new), self.rows)
        return rectangle(self.model, queries, self.rows, progress)

    def between(self, first: Table, second: Table) -> np.ndarray:
        """The distances from some rows to others, on the fitted scales. No mismatch limit rises."""
        return rectangle(self.model, self.place(first), self.place(second))

    def condensed(
        self, positions: np.ndarray | None = None, progress: Progress = None
    ) -> np.ndarray:
        """The distances among the fitted rows, or those at `positions`, condensed as in SciPy."""
        return condensed(*self.among(positions), progress)

    def nearest(
        self,
        new: Table | None = None,
        k: int = 1,
        progress: Progress = None,
        candidates: np.ndarray | None = None,
        as_donors: bool = False,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each new row's distances to its k nearest fitted rows, and their positions.

        With no `new` rows, the fitted ones ask, and each finds itself too. With `candidates`, only
        the rows at those positions are searched, and the result counts places among them.
        Taken `as_donors`, a fitted row's gap is a full mismatch, so that none is near for its gaps.
        """
        model, offered = self.model, self.rows if candidates is None else self.rows_at(candidates)
        if as_donors:
            model, offered = kernels.as_donors(model, offered, np.arange(len(offered.limit)))
        check_integer("k", k, 1, len(offered.limit))
        queries = with_limits(model, self.rows if new is None else self.place(new), offered)
        n = len(queries.limit)
        check_memory(16 * n * k, f"Listing {k:,} neighbours a row", "Choose a smaller k.")
        index = build(model, offered, queries=n)
        distances, positions = list_nearest(model, queries, index, int(k), progress=progress)
        return np.minimum(distances, 1.0) if self.model.screening else distances, positions

    def sums(
        self,
        labels: Any,
        *,
        positions: np.ndarray | None = None,
        undefined: float = np.nan,
        progress: Progress = None,
    ) -> np.ndarray:
        """Each fitted row's summed distance to the other rows of each group, with no matrix.

        `labels` has each row's group, and the result a column for each group, in sorted order. A
        row with a missing label is in no group. Numbers of shape (row, column) instead give the
        distance matrix times them. A distance that is not finite counts as `undefined`, so that by
        default its two rows get NaN. With `positions`, only those rows take part.
        """
        weights = _as_weights(labels, len(self if positions is None else positions))
        return Sums(*self.among(positions), len(weights)).times(weights, undefined, progress).T

    def among(self, positions: np.ndarray | slice | None = None) -> tuple[Model, Rows]:
        """The symmetric form, for comparing the fitted rows, or some of them, with each other."""
        rows = self.rows if positions is None else self.rows_at(positions)
        return self.model._replace(either_side=True), with_limits(self.model, rows)

    @cached_property
    def rows(self) -> Rows:
        return self.rows_at(slice(None))

    def rows_at(self, positions: np.ndarray | slice) -> Rows:
        """Some of the table's rows, at no cost for the others."""
        return self.rows_of([c.with_values(c.values[positions]) for c in self.columns.values()])

    def place(self, new: Table) -> Rows:
        """Other rows on this table's scales. Columns are matched by name."""
        return self.rows_of(self.encode(new))

    def encode(self, new: Table) -> list[Encoded]:
        """Each variable's values in other rows, with this table's codes for its labels."""
        new = frame_of(new, least_rows=0)
        check_columns(new, self.variables, "the variables")
        return [
            variable.encode(new[name], self.columns[name].labels)
            for name, variable in self.variables.items()
        ]

    def values_at(self, positions: np.ndarray) -> np.ndarray:
        return np.array([column.values[positions] for column in self.columns.values()])

    def rows_of(self, columns: Sequence[Encoded]) -> Rows:
        return _rows(self.terms, [*columns, *self.predicted(columns)], self.distance)


@documented
def fit_distance(
    table: Table, variables: Variables | None = None, distance: Distance | str | None = None
) -> FittedDistance:
    """Take a distance's scales, windows and frequencies from a table, to use them many times.

    Args:
        $table
        $variables
        $distance

    Returns:
        A `FittedDistance`.

    >>> fitted = fit_distance(pd.DataFrame({"x": [1, 5, 9]}))
    >>> fitted.nearest(pd.DataFrame({"x": [8]}), k=2)[1].tolist()
    [[2, 1]]
    """
    table, given = frame_of(table, least_rows=1), variables_of(table, variables)
    given, encoded = infer_with_codes(table) if given is None else (given, {})
    variables, distance = resolve_variables(table, given), resolve_distance(distance)
    used = usable(variables, distance)
    if used and (message := left_out(variables, distance)):
        warnings.warn(message, GowerLabWarning, stacklevel=3)
    rest = {name: variable for name, variable in used.items() if name not in encoded}
    return fit_encoded(encoded | encode_all(table, rest), variables, distance)


def fit_each(
    table: Table, variables: Variables | None, distances: Distances | None
) -> tuple[dict[str, FittedDistance], dict[str, str]]:
    """Fit several distances to columns encoded once. One that does not apply gives its reason."""
    table, variables = table_and_variables(table, variables)
    chosen = resolve_distances(distances)
    columns = encode_all(
        table, {n: v for d in chosen.values() for n, v in usable(variables, d).items()}
    )
    fits, refused = {}, {}
    for label, distance in chosen.items():
        try:
            fits[label] = fit_encoded(columns, variables, distance)
        except GowerLabError as refusal:
            refused[label] = str(refusal)
    if not fits:
        raise GowerLabError(next(iter(refused.values())))
    return fits, refused


def encode_all(table: pd.DataFrame, variables: Variables) -> dict[Any, Encoded]:
    return {name: variable.encode(table[name]) for name, variable in variables.items()}


def fit_encoded(
    columns: Mapping[Any, Encoded], variables: Variables, distance: Distance
) -> FittedDistance:
    """`fit_distance` for callers that try many distances or subsets on columns encoded once."""
    if not any(variable.weight for variable in variables.values()):
        raise GowerLabError("Every variable has weight 0. Give at least one a positive weight.")
    used = usable(variables, distance)
    if not used and isinstance(distance, LearnedDistance):
        raise GowerLabError(
            f"None of the variables that {quote(distance.label)} has is in use:"
            f" {listing(distance.variables)}."
        )
    if not used:
        raise GowerLabError(
            f"{quote(distance.label)} compares labels, and no variable in use is categorical. "
            "Choose a Gower distance, or use a categorical variable."
        )
    sizes = [columns[name].largest for name in used]
    if all(map(math.isnan, sizes)):
        raise GowerLabError(f"Every variable in use is empty: {listing(used)}. Tag another column.")
    if any(size > _LARGEST for size in sizes):
        name = list(used)[np.nanargmax(sizes)]
        raise GowerLabError(f"Column {quote(name)} has values too large to subtract. Rescale it.")
    terms = [distance.term(variable, columns[name]) for name, variable in used.items()]
    if all(term.screens for term in terms):
        raise GowerLabError(
            f"{quote(distance.label)} needs a numeric or ordinal variable for its second step, "
            "and none is in use. Choose a distance that is not conditional."
        )
    predictions = _predictions_of(distance)
    terms += [Term()] * len(predictions)
    model = _model(terms, [v.weight for v in (used | predictions).values()], distance)
    kept = {name: columns[name] for name in used}
    return FittedDistance(distance, used, kept, terms, model)


def _predictions_of(distance: Distance) -> dict[Any, Variable]:
    return distance.predictions if isinstance(distance, LearnedDistance) else {}


def _as_weights(labels: Any, n: int) -> np.ndarray:
    """The argument of `sums` as an array of shape (column, row)."""
    if getattr(labels, "ndim", 1) != 2:
        codes, groups = group_codes(labels, n)
        check_memory(
            16 * n * len(groups), f"Summing to {len(groups):,} groups", "Use fewer groups."
        )
        return (codes == np.arange(len(groups))[:, None]).astype(float)
    weights = np.asarray(labels).T
    if weights.shape[1] != n or weights.dtype.kind not in "biuf" or not np.isfinite(weights).all():
        raise GowerLabError(f"labels in two dimensions must be finite numbers in {n:,} rows.")
    return np.ascontiguousarray(weights, float)


def _model(terms: Sequence[Term], weights: Sequence[float], distance: Distance) -> Model:
    screens = np.array([term.screens for term in terms])
    weight = np.array([w * term.multiplier for w, term in zip(weights, terms, strict=True)])
    # Scaling by a power of two is exact, and keeps any weights clear of overflow.
    exponent = math.frexp(np.array(weights)[~screens].max())[1]
    tables = [term.table for term in terms if term.table is not None] or [np.empty((2, 0, 0))]
    scores = np.concatenate([table.reshape(2, -1) for table in tables], axis=1)
    return Model(
        rule=np.array([term.rule for term in terms]),
        # The conditional distance's first step counts mismatches, so it is unweighted.
        weight=np.ldexp(np.where(screens, 1.0, weight), np.where(screens, 0, -exponent)),
        slope=np.array([term.slope for term in terms]),
        window=np.array([term.window for term in terms], dtype=float),
        screens=screens,
        table_start=np.array([0, *accumulate(table[0].size for table in tables)]),
        table_width=np.array([table.shape[2] for table in tables]),
        table_top=np.ascontiguousarray(scores[0]),
        table_bottom=np.ascontiguousarray(scores[1]),
        word_start=_word_starts(terms),
        screening=sum(term.screens for term in terms),
        ceiling=np.inf if isinstance(distance, CategoricalMeasure) else 1.0,
        stretch=float(weight.sum()) if isinstance(distance, DummyCoding) else 1.0,
        root=isinstance(distance, DummyCoding) and distance.metric == "euclidean",
    )


def _rows(terms: Sequence[Term], columns: Sequence[Encoded], distance: Distance) -> Rows:
    placed = [term.place(column) for term, column in zip(terms, columns, strict=True)]
    values = np.array([column for column, _ in placed])
    needs_extra = any(extra is not None for _, extra in placed)
    words = _word_starts(terms)
    extras = np.zeros((words[-1] * needs_extra, values.shape[1]))
    for t, (_, extra) in enumerate(placed):
        if extra is not None:
            extras[[t, *range(words[t], words[t + 1])]] = extra
    limit = distance.max_mismatches if isinstance(distance, Gower) else None
    gappy = np.isnan(values).any(axis=1) | [term.rule in (ASYMMETRIC, LOOKUP) for term in terms]
    return Rows(values, extras, np.full(values.shape[1], float(limit or 0)), gappy)


def _word_starts(terms: Sequence[Term]) -> np.ndarray:
    return np.cumsum([len(terms), *(term.words for term in terms)])
