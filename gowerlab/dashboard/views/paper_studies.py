"""The Studies page's simulations from the papers."""

from functools import partial

import streamlit as st

from gowerlab.charts import studies as charts
from gowerlab.dashboard import controls, files, show
from gowerlab.dashboard.computing import study
from gowerlab.dashboard.views.own_study import REPEATS, summary_table
from gowerlab.findings.hotdeck import replication
from gowerlab.findings.regression import simulation
from gowerlab.studies.gaussian_data import PUBLISHED, gaussian
from gowerlab.studies.regressions import RELATIONSHIPS, SIZES, haron

_MEASURES = {
    "rmse": "Error on new rows (RMSE)",
    "adj_r2": "Adjusted R²",
    "bic": "BIC",
    "power": "Share of tests that reject at 5%",
}


def imputations() -> None:
    lead = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        continuous = controls.buttons("Continuous predictors", "gaussian.continuous", [1, 2])
        repeats = controls.buttons("Repeats", "gaussian.repeats", REPEATS, 100)
        seed = controls.seed("gaussian.seed")
        outliers = controls.toggle("2% outliers", "gaussian.outliers")
    draw = partial(charts.beside_published, published=PUBLISHED[continuous, outliers])
    result = study("Simulating", draw, gaussian, continuous, outliers, repeats, seed=seed)
    with lead:
        show.finding(replication(result, PUBLISHED[continuous, outliers]))
    show.chart(draw(result), "gaussian")
    show.note(
        "Each repeat draws 500 rows from the paper's normal model and imputes a third of the"
        " target. The paper's bias of about −80, on a mean of 100, is not reproduced."
    )
    summary_table(result, result.summary.index)


def regressions() -> None:
    lead = st.container()
    with st.container(horizontal=True):
        key = "haron.relationship"
        shape = controls.buttons("Relationship", key, RELATIONSHIPS, format_func=str.capitalize)
        n = controls.buttons("Rows", "haron.n", SIZES, 40)
        repeats = controls.buttons("Repeats", "haron.repeats", REPEATS)
        seed = controls.seed("haron.seed")
    draw = partial(charts.regressions, n=n, measure="rmse", title=_MEASURES["rmse"])
    summary = study("Simulating", draw, haron, [shape], [n], repeats=repeats, seed=seed)
    with lead:
        show.finding(simulation(summary))
    for place, (measure, title) in zip(show.cells(4, 2), _MEASURES.items(), strict=True):
        with place:
            show.chart(charts.regressions(summary, n, measure, title), f"haron-{measure}")
    show.note(
        f"Means over {summary['repeats'].iloc[0]:,} samples with gamma errors, after Haron, Ahad"
        " and Mahat. Lower is better for the error and BIC.",
        "With no relationship, a sound test rejects 5% of the time.",
        "The paper gives no coefficients, so its design is reproduced and not its numbers.",
    )
    files.download_table("these results", summary, "regression-study")
