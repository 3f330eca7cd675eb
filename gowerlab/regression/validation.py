"""Held-out error: each model is fitted afresh, rank and scales included, inside every fold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn.base import clone

from gowerlab.distances.sampling import generator, sample_rows
from gowerlab.distances.scales import in_units
from gowerlab.errors import GowerLabError, check_integer, counted, quote
from gowerlab.parallel import Progress
from gowerlab.regression.target import target_values
from gowerlab.variables.checks import check_columns, check_table
from gowerlab.variables.types import Numeric, Ordinal, Variable

LEAST_ROWS = 8


@dataclass(eq=False)
class Validation:
    """
    Attributes:
        summary: By model, the held-out `rmse` and `r2`, and the mean squared error less the best
            model's (`behind`) with the half-width of its paired 95% interval (`margin`).
        predictions: Each model's held-out predictions, by row position.
        observed: The target at those positions.
        without_target: How many rows of the table lack it.
        failures: By model, why it has no result.
    """

    summary: pd.DataFrame
    predictions: pd.DataFrame
    observed: pd.Series
    without_target: int
    failures: dict[str, str]
    rows: pd.DataFrame = field(repr=False)
    fold: np.ndarray = field(repr=False)
    fits: dict[str, list[Any]] = field(repr=False)

    def refit(self) -> dict[str, Any]:
        """Each model, fitted on all the rows that took part."""
        return {
            name: clone(fits[0]).fit(self.rows, self.observed) for name, fits in self.fits.items()
        }


def cross_validate(
    table: pd.DataFrame,
    target: Any,
    models: Mapping[str, Any],
    folds: int = 5,
    seed: int = 0,
    *,
    sample: int | None = None,
    progress: Progress = None,
) -> Validation:
    """Predict every row that has a target from the other folds, with the same folds for all models.

    Args:
        models: Unfitted estimators by name.
        sample: Use this many of the rows with a target, drawn with `seed`.
    """
    check_table(table)
    check_columns(table, [target], "the target")
    values = target_values(table[target])
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < LEAST_ROWS:
        raise GowerLabError(
            f"Cross-validation needs at least {LEAST_ROWS} rows with a target, and {quote(target)}"
            f" has {counted(len(known), 'value')}."
        )
    positions = known[sample_rows(len(known), sample, seed)]
    check_integer("folds", folds, 2, len(positions))
    rows, y = (
        table.drop(columns=[target]).iloc[positions],
        pd.Series(values[positions], positions, name=target),
    )
    fold = generator(seed, 11).permutation(len(rows)) % folds
    predictions, fits, failures = {}, {}, {}
    for step, (name, model) in enumerate(models.items()):
        predicted, fitted = np.empty(len(rows)), []
        try:
            for at in range(folds):
                fitted.append(clone(model).fit(rows[fold != at], y[fold != at]))
                predicted[fold == at] = fitted[-1].predict(rows[fold == at])
                if progress:
                    progress((step + (at + 1) / folds) / len(models))
            predictions[name], fits[name] = predicted, fitted
        except GowerLabError as refusal:
            failures[name] = str(refusal)
    if not predictions:
        raise GowerLabError(next(iter(failures.values()), "Give at least one model."))
    held_out = pd.DataFrame(predictions, positions)
    errors = held_out.sub(y, axis=0) ** 2
    behind = errors.sub(errors[errors.mean().idxmin()], axis=0)
    summary = pd.DataFrame(
        {
            "rmse": errors.mean() ** 0.5,
            "r2": 1 - errors.mean() / y.var(ddof=0),
            "behind": behind.mean(),
            "margin": stdtrit(len(y) - 1, 0.975) * behind.sem(),
        }
    )
    return Validation(summary, held_out, y, len(table) - len(known), failures, rows, fold, fits)


def permutation_importance(
    validation: Validation, repeats: int = 3, seed: int = 0, progress: Progress = None
) -> pd.DataFrame:
    """By predictor and model, how much the held-out RMSE rises when the predictor is shuffled."""
    rows, y = validation.rows, validation.observed.to_numpy()
    names = list(
        dict.fromkeys(name for fits in validation.fits.values() for name in fits[0].variables_)
    )
    rng, tiled = generator(seed, 12), np.tile(np.arange(len(rows)), repeats)
    rises = {}
    for step, name in enumerate(names):
        order = np.concatenate([rng.permutation(len(rows)) for _ in range(repeats)])
        shuffled = rows[names].iloc[tiled]
        shuffled[name] = rows[name].array.take(order)
        held = [validation.fold[tiled] == at for at in range(validation.fold.max() + 1)]
        rises[name] = {
            model: np.sqrt(
                sum(
                    ((fit.predict(shuffled[own]) - y[tiled][own]) ** 2).sum()
                    for fit, own in zip(fits, held, strict=True)
                )
                / len(tiled)
            )
            for model, fits in validation.fits.items()
        }
        if progress:
            progress((step + 1) / len(names))
    return pd.DataFrame.from_dict(rises, "index") - validation.summary["rmse"]


def effect_curve(
    models: Mapping[str, Any], rows: pd.DataFrame, name: Any, variable: Variable, points: int = 25
) -> pd.DataFrame:
    """Partial dependence: each model's mean prediction for `rows` with one predictor set to each
    value.
    """
    column = rows[name].dropna()
    if isinstance(variable, Numeric):
        order = np.argsort(in_units(column))
        grid = column.iloc[
            order[np.linspace(0, len(column) - 1, points).astype(int)] if len(column) else []
        ].drop_duplicates()
    else:
        grid = column[column.isin(column.value_counts().index[:points])].drop_duplicates()
        key = variable.levels.index if isinstance(variable, Ordinal) else str
        grid = grid.iloc[np.argsort([key(label) for label in grid])]
    varied = rows.iloc[np.tile(np.arange(len(rows)), len(grid))]
    varied[name] = grid.array.repeat(len(rows))
    return pd.DataFrame(
        {
            label: model.predict(varied).reshape(len(grid), len(rows)).mean(axis=1)
            for label, model in models.items()
        },
        pd.Index(grid),
    )


def predict_rows(models: Mapping[str, Any], table: pd.DataFrame) -> pd.DataFrame:
    """Each model's predictions, and the predictors on which a row is outside the training range."""
    columns = {
        f"predicted_{name.lower().replace('-', '_')}": model.predict(table)
        for name, model in models.items()
    }
    for model in models.values():
        if hasattr(model, "outside_range"):
            flags = model.outside_range(table)
            names = np.full(len(table), "", dtype=object)
            rows = np.flatnonzero(flags.any(axis=1))
            names[rows] = [
                ", ".join(map(str, flags.columns[row])) for row in flags.to_numpy()[rows]
            ]
            columns["outside_training_range"] = pd.array(names, dtype="str")
    return pd.DataFrame(columns, table.index)
