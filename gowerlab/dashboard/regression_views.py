"""The Regression page's views of its two models."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from sklearn.base import clone

from gowerlab.charts import basic
from gowerlab.dashboard import controls, distance_picker, files, show, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.distances.gower import VARIANTS
from gowerlab.distances.sampling import sample_rows
from gowerlab.errors import GowerLabError, counted, quote
from gowerlab.findings.regression import held_out
from gowerlab.findings.words import sampled
from gowerlab.regression.validation import (
    Validation,
    cross_validate,
    effect_curve,
    permutation_importance,
    predict_rows,
)
from gowerlab.variables.types import Numeric

BASED, LINEAR = "Distance-based", "Linear"
MOST_POINTS = 2000
CURVE_ROWS = 200
VARIANT_ROWS = 400
PREVIEW = 500

_CRITERIA = {
    "rank_": "Rank",
    "r2_": "R²",
    "adj_r2_": "Adjusted R²",
    "aic_": "AIC",
    "bic_": "BIC",
    "p_value_": "p",
}


def fit(validation: Validation, fits: dict[str, Any]) -> None:
    data, summary = workspace.current().data, validation.summary
    rows = [
        {"Model": name, "Held-out RMSE": summary["rmse"][name], "Held-out R²": summary["r2"][name]}
        | {
            title: (
                compute("Testing the fit", getattr, model, attribute)
                if title == "p"
                else getattr(model, attribute)
            )
            for attribute, title in _CRITERIA.items()
        }
        for name, model in fits.items()
    ]
    show.table(
        pd.DataFrame(rows),
        dict.fromkeys(["Held-out R²", "R²", "Adjusted R²", "p"], "%.3f")
        | {
            "Held-out RMSE": "%.5g",
            "AIC": "%.1f",
            "BIC": "%.1f",
        },
    )
    undefined = fits[BASED].undefined_pairs_ if BASED in fits else 0
    show.note(
        "Held-out figures come from rows that the model had not seen; the others are on its"
        " training rows. Rank counts axes or terms. The least possible p is 0.001.",
        (
            f"The mean distance stands in for {counted(undefined, 'undefined pair')}."
            if undefined
            else ""
        ),
    )
    name = controls.buttons("Model", "regression.model", list(fits))
    observed, predicted = (
        validation.observed.iloc[:MOST_POINTS],
        validation.predictions[name].iloc[:MOST_POINTS],
    )
    names, target = data.row_names(observed.index), observed.name
    left, right = st.columns(2, gap="large")
    with left:
        show.chart(
            basic.scatter(
                predicted,
                observed,
                f"Predicted {target}, held out",
                f"Observed {target}",
                names,
                "diagonal",
            ),
            "observed",
        )
    with right:
        show.chart(
            basic.scatter(
                predicted,
                observed - predicted,
                f"Predicted {target}, held out",
                "Residual",
                names,
                "zero",
            ),
            "residuals",
        )
    show.note(
        f"The first {MOST_POINTS:,} rows are drawn."
        if len(validation.observed) > MOST_POINTS
        else ""
    )


def rank(fits: dict[str, Any]) -> None:
    if BASED not in fits:
        raise GowerLabError(
            "Only the distance-based model has a rank to choose, and it has no result."
        )
    model = fits[BASED]
    eigenvalues = compute("Finding every eigenvalue", getattr, model, "eigenvalues_")
    held = eigenvalues[: model.rank_].sum() / eigenvalues[eigenvalues > 0].sum()
    negative = (
        f"Negative eigenvalues make up {model.negative_share_:.1%} of all by size, and are left"
        " out."
        if model.negative_share_
        else "No eigenvalue is negative."
    )
    landmarks = (
        f"The axes come from {len(model.landmarks_):,} landmark rows, drawn with the seed."
        if len(model.landmarks_) < len(model.fitted_values_)
        else ""
    )
    show.finding(
        [
            (
                f"The model uses {counted(model.rank_, 'axis', 'axes')}, with {held:.0%} of the"
                " variability in the distances."
            ),
            negative,
            landmarks,
        ]
    )
    left, right = st.columns(2, gap="large")
    with left:
        path = model.path_
        errors = {
            "Leave-one-out": path["loocv"],
            "Training": path["gcv"] * (1 - (path.index + 1) / len(model.fitted_values_)) ** 2,
        }
        show.chart(
            basic.mark(
                basic.lines(pd.DataFrame(errors) ** 0.5, "Rank", "Root mean squared error"),
                model.rank_,
                "chosen",
            ),
            "rank",
        )
    with right:
        first = eigenvalues[: max(30, model.rank_ + 5)]
        show.chart(
            basic.mark(
                basic.columns(
                    pd.DataFrame({"Eigenvalue": first}, 1 + np.arange(len(first))),
                    "Axis",
                    "Eigenvalue",
                    height=340,
                ),
                model.rank_ + 0.5,
                "chosen",
            ),
            "scree",
        )
    show.note(
        "An axis is one direction in which the rows differ. More axes always fit the training rows"
        " better, but past some point predict worse."
    )


def effects(validation: Validation, fits: dict[str, Any], seed: int) -> None:
    importance = compute("Shuffling each predictor", permutation_importance, validation, seed=seed)
    importance = importance.sort_values(importance.columns[0], ascending=False)
    show.finding(
        [
            f"{quote(importance.index[0])} matters most "
            f"to the {importance.columns[0].lower()} model.",
            "Predictors that carry the same information hide each other's importance.",
        ]
    )
    left, right = st.columns(2, gap="large")
    with left:
        show.chart(
            basic.bars(importance.iloc[:25], "Rise in held-out RMSE when shuffled", "Predictor"),
            "importance",
        )
    with right:
        name = controls.select("Effect of", "regression.effect", list(importance.index))
        variable = workspace.current().data.variables[name]
        rows = validation.rows.iloc[sample_rows(len(validation.rows), CURVE_ROWS, seed)]
        curve = effect_curve(fits, rows, name, variable)
        show.chart(
            basic.lines(
                curve,
                name,
                f"Mean predicted {validation.observed.name}",
                labels=not isinstance(variable, Numeric),
            ),
            "effect",
        )
        show.note(
            "The mean prediction with this predictor set to each value.",
            sampled(len(rows), len(validation.rows), seed),
        )
    if LINEAR in fits:
        show.label("The linear model's coefficients, with 95% bootstrap intervals")
        coefficients = compute("Resampling the rows", getattr, fits[LINEAR], "coefficients_")
        show.table(
            coefficients.reset_index().rename(columns=str.capitalize),
            dict.fromkeys(["Estimate", "Low", "High"], "%.4g"),
        )
        show.note(
            "A resample that loses a category cannot estimate its coefficient, and does not count"
            " for it."
        )


def variants(model: Any, target: Any, folds: int, rows: int, seed: int) -> None:
    data = workspace.current().data
    lead = st.container()
    models = {
        label: clone(model).set_params(distance=d)
        for label, d in distance_picker.several("regression.distances", list(VARIANTS)).items()
    }
    rows = min(
        rows,
        controls.number(
            "Rows for this comparison",
            "regression.variant_rows",
            20,
            20_000,
            VARIANT_ROWS,
            step=200,
            width=220,
        ),
    )
    result = compute(
        "Cross-validating each variant",
        cross_validate,
        data.table,
        target,
        models,
        folds,
        seed=seed,
        sample=rows,
    )
    with lead:
        show.finding([*held_out(result)[:2], sampled(rows, data.table[target].count(), seed)])
        show.warning(
            *(f"{quote(label)} has no result. {why}" for label, why in result.failures.items())
        )
    show.chart(
        basic.bars(
            result.summary[["rmse"]].sort_values("rmse"),
            "Held-out root mean squared error",
            "Distance",
            ".4g",
        ),
        "variants",
    )


def predictions(fits: dict[str, Any], target: Any) -> None:
    space = workspace.current()

    def take(upload: workspace.Upload | None) -> None:
        space.new_rows = None if upload is None else files.read_companion(upload)

    data = space.new_rows or space.data
    if space.new_rows is None:
        files.uploader("Predict new rows: a file with the same predictor columns", "new_rows", take)
    else:
        controls.button(f"Stop using {show.literal(data.name)}", take, None)
    predicted = compute("Predicting", predict_rows, fits, data.table)
    wanted = (
        np.arange(len(predicted)) if space.new_rows else np.flatnonzero(data.table[target].isna())
    )
    outside = (predicted["outside_training_range"].iloc[wanted] != "").sum() if BASED in fits else 0
    what = (
        f"{counted(len(wanted), 'row')} of {quote(data.name)}"
        if space.new_rows
        else f"the {counted(len(wanted), 'row')} without {quote(target)}"
    )
    show.finding(
        [
            f"Predictions for {what}.",
            f"Outside the training range on some predictor: {counted(outside, 'row')}.",
        ]
        if len(wanted)
        else ["Every row has the target.", "The download holds a prediction for each."]
    )
    if len(wanted):
        shown = predicted.iloc[wanted[:PREVIEW]].rename(
            columns=lambda name: name.replace("_", " ").capitalize()
        )
        show.table(
            shown.set_axis(pd.Index(data.row_names(wanted[:PREVIEW]), name="Row")).reset_index(),
            dict.fromkeys(shown.columns[: len(fits)], "%.5g"),
        )
        show.note(f"The first {PREVIEW} are shown." if len(wanted) > PREVIEW else "")
    files.download_dataset("every row with its predictions", data, "predictions", added=predicted)
