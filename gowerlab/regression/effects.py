"""What fitted regressions say: which predictors matter, how, and for new rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from gowerlab.distances.sampling import generator
from gowerlab.distances.scales import in_units
from gowerlab.parallel import Progress
from gowerlab.regression.validation import Validation
from gowerlab.variables.types import Numeric, Ordinal, Variable

OUTSIDE = "outside_training_range"


def permutation_importance(
    validation: Validation, repeats: int = 3, seed: int = 0, progress: Progress = None
) -> pd.DataFrame:
    """By predictor and model, how much the held-out RMSE rises when the predictor is shuffled."""
    rows, each = validation.rows, validation.fits
    names = list(dict.fromkeys(name for fits in each.values() for name in fits[0].variables_))
    rng, tiled = generator(seed, 12), np.tile(np.arange(len(rows)), repeats)
    y, fold = validation.observed.to_numpy()[tiled], validation.fold[tiled]

    def rmse(fits: list[Any], table: pd.DataFrame) -> float:
        errors = [fit.predict(table[fold == at]) - y[fold == at] for at, fit in enumerate(fits)]
        return float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))

    found = {}
    for step, name in enumerate(names):
        order = np.concatenate([rng.permutation(len(rows)) for _ in range(repeats)])
        shuffled = rows[names].iloc[tiled]
        shuffled[name] = rows[name].array.take(order)
        found[name] = {model: rmse(fits, shuffled) for model, fits in each.items()}
        if progress:
            progress((step + 1) / len(names))
    return pd.DataFrame.from_dict(found, "index") - validation.summary["rmse"]


def effect_curve(
    models: Mapping[str, Any], rows: pd.DataFrame, name: Any, variable: Variable, points: int = 25
) -> pd.DataFrame:
    """Partial dependence: each model's mean prediction, with one predictor set to each value."""
    column = rows[name].dropna()
    if isinstance(variable, Numeric):
        ranks = np.linspace(0, len(column) - 1, points if len(column) else 0).astype(int)
        grid = column.iloc[np.argsort(in_units(column))[ranks]].drop_duplicates()
    else:
        grid = column[column.isin(column.value_counts().index[:points])].drop_duplicates()
        key = variable.levels.index if isinstance(variable, Ordinal) else str
        grid = grid.iloc[np.argsort([key(label) for label in grid])]
    varied = rows.iloc[np.tile(np.arange(len(rows)), len(grid))]
    varied[name] = grid.array.repeat(len(rows))
    shape = len(grid), len(rows)
    means = {label: m.predict(varied).reshape(shape).mean(axis=1) for label, m in models.items()}
    return pd.DataFrame(means, pd.Index(grid))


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
            columns[OUTSIDE] = pd.array(names, dtype="str")
    return pd.DataFrame(columns, table.index)
