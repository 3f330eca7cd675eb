"""Distance-based regression against the linear model."""

from typing import Any

import streamlit as st

import gowerlab as gl
from gowerlab.dashboard import controls, regression_views, show, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.datasets.tags import likely_target
from gowerlab.findings.regression import held_out
from gowerlab.findings.words import sampled
from gowerlab.regression.ranks import CRITERIA
from gowerlab.variables.checks import resolve_variables

ROWS = 1000
FIXED, EXPLAINED = "a fixed number", "explained variability"

space = workspace.current()
data = space.data


def rank_rule() -> dict[str, Any]:
    names = {"loocv": "leave-one-out error", "gcv": "GCV", "aic": "AIC", "bic": "BIC"}
    rule = controls.select(
        "Choose the rank by",
        "regression.rule",
        [*CRITERIA, FIXED, EXPLAINED],
        format_func=lambda rule: names.get(rule, rule),
    )
    if rule == FIXED:
        return {"rank": controls.number("Rank", "regression.rank", 1, 500, 5)}
    if rule == EXPLAINED:
        return {
            "explained": (
                controls.number("Percent explained", "regression.explained", 1, 100, 80) / 100
            )
        }
    return {"criterion": rule}


show.title(
    "Regression",
    "Can the distances between rows predict a number better than a straight line does?",
)
used = list(resolve_variables(data.table, data.variables))
lead = st.container()
left, right = st.columns([1, 3])
with left:
    target = controls.select("Target", "regression.target", list(data.table), likely_target(data))
with right:
    others = [name for name in used if name != target]
    predictors = {
        name: data.variables[name]
        for name in controls.several("Predictors", "regression.predictors", others, others)
    }
with st.expander("Rank, folds, rows and seed"), st.container(horizontal=True):
    rule = rank_rule()
    folds = controls.number("Folds", "regression.folds", 2, 20, 5)
    rows = controls.number("Most rows", "regression.rows", 20, 200_000, ROWS, step=1000)
    seed = controls.seed("regression.seed")

if not isinstance(kind := data.type_of(target), gl.Numeric):
    raise gl.GowerLabError(
        f"The target “{target}” is tagged {kind.kind}, and regression predicts a number. Choose a"
        " numeric column, or retag this one."
    )
if not predictors:
    raise gl.GowerLabError("Choose at least one predictor.")
known = int(data.table[target].count())
models = {
    regression_views.BASED: gl.DistanceRegressor(
        predictors, space.distance, random_state=seed, **rule
    ),
    regression_views.LINEAR: gl.BootstrapRegressor(predictors, random_state=seed),
}
sample = rows if rows < known else None
validation = compute(
    "Cross-validating",
    gl.cross_validate,
    data.table,
    target,
    models,
    folds,
    seed=seed,
    sample=sample,
)
with lead:
    show.finding([*held_out(validation), sampled(min(rows, known), known, seed)])
    show.warning(*(f"{name} has no result. {why}" for name, why in validation.failures.items()))
fits = compute("Fitting on all the rows", validation.refit)

view = controls.section("regression.view", ["Fit", "Rank", "Predictors", "Variants", "Predictions"])
with show.refusals():
    if view == "Fit":
        regression_views.fit(validation, fits)
    elif view == "Rank":
        regression_views.rank(fits)
    elif view == "Predictors":
        regression_views.effects(validation, fits, seed)
    elif view == "Variants":
        regression_views.variants(
            models[regression_views.BASED], target, folds, min(rows, known), seed
        )
    else:
        regression_views.predictions(fits, target)
show.method("regression")
