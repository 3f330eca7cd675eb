"""Repeated experiments: on the user's table, and those of the papers."""

from typing import Any

import pandas as pd
import streamlit as st

import gowerlab as gl
from gowerlab.charts import studies as charts
from gowerlab.dashboard import controls, distance_picker, files, hiding, show, workspace
from gowerlab.dashboard.computing import study
from gowerlab.datasets.tags import labels_of, level_text, likely_target
from gowerlab.errors import quote
from gowerlab.findings.hotdeck import winner
from gowerlab.findings.regression import simulation
from gowerlab.studies.gaussian_data import PUBLISHED
from gowerlab.studies.regressions import RELATIONSHIPS, SIZES
from gowerlab.studies.scoring import CRITERIA, RANDOM, DistanceComparison
from gowerlab.variables.checks import resolve_variables

REPEATS = [30, 100, 500, 1000]
SETS = ("set 1", "set 2")
MEASURES = {
    "rmse": "Error on new rows (RMSE)",
    "adj_r2": "Adjusted R²",
    "bic": "BIC",
    "power": "Share of tests that reject at 5%",
}

space = workspace.current()
data = space.data


def summary_table(result: DistanceComparison, order: pd.Index) -> None:
    shown = result.summary.loc[
        order, result.criteria + (["unfilled"] if result.summary["unfilled"].any() else [])
    ]
    show.table(
        shown.reset_index(), dict.fromkeys(result.criteria, "%.4g") | {"unfilled": "percent"}
    )
    show.note(
        *(f"{name}: {CRITERIA[name][0]}." for name in result.criteria),
        (
            "unfilled: left to a random donor, for want of a defined distance."
            if "unfilled" in shown
            else ""
        ),
    )
    files.download_table(
        "the results with their standard errors", result.summary.reset_index(), "study"
    )


def design(target: Any, others: list[Any]) -> dict[str, Any]:
    with st.container(horizontal=True):
        hidden = hiding.mechanism(
            "studies", [name for name in data.table if name != target and name != data.identifier]
        )
        cause = hidden.get("driver", target)
        if hidden["mechanism"] != "mcar" and not isinstance(data.type_of(cause), gl.Numeric):
            labels = {level_text(label): label for label in labels_of(data, cause)}
            picked = controls.several(
                "Three times as likely",
                "studies.categories",
                list(labels),
                placeholder="The most frequent label",
            )
            hidden["categories"] = [labels[text] for text in picked] or None
    with st.container(horizontal=True):
        rate = (
            controls.number(
                "Percent hidden", "studies.percent", 1.0, 90.0, 100 / 3, step=5.0, format="%.3g"
            )
            / 100
        )
        size = controls.number("Rows in each repeat", "studies.rows", 10, 10**6, 1000, step=500)
        seed = controls.seed("studies.seed")
    weighted = data.survey_weight is not None and controls.toggle(
        "Use the survey weight", "studies.weighted", True
    )
    distances = distance_picker.several("studies.distances", list(gl.VARIANTS))
    first = controls.several("Matching variables", "studies.first", others, others)
    second = controls.several(
        "A competing set of variables", "studies.second", others, placeholder="None"
    )
    return {
        "distances": distances,
        **hidden,
        "rate": 1 / 3 if abs(rate - 1 / 3) < 1e-9 else rate,
        "sample_size": size,
        "sample_weights": data.survey_weight if weighted else None,
        "variable_sets": (
            dict(zip(SETS, (first, second), strict=True))
            if second
            else {"": first}
            if first != others
            else None
        ),
        "seed": seed,
    }


def adopt(best: str, target: Any, sets: dict[str, list[Any]] | None) -> None:
    label, _, name = best.partition(", ")
    matching = sets[name] if sets else [column for column in data.variables if column != target]
    controls.choose(
        {workspace.ACTIVE: label, "hotdeck.targets": [target], "hotdeck.matching": matching}
    )
    done = (
        f"{quote(label)} is now the active distance, and the Hot deck page is set to impute"
        f" {quote(target)}."
    )
    space.messages.append(("success", done))


def own_data() -> None:
    used = list(resolve_variables(data.table, data.variables))
    lead = st.container()
    with st.container(horizontal=True):
        target = controls.select(
            "Target: the column to hide and impute",
            "studies.target",
            list(data.table),
            likely_target(data),
        )
        repeats = controls.buttons("Repeats", "studies.repeats", REPEATS)
        judge = st.container()
    with st.expander("Mechanism, subsample, distances and sets of variables"):
        options = design(target, [name for name in used if name != target])
    variables = {**data.variables, target: data.type_of(target)}
    result = study(
        "Hiding and imputing",
        lambda so_far: charts.ranking(so_far, so_far.criteria[0]),
        gl.compare_distances,
        data.table,
        target,
        variables,
        repeats=repeats,
        **options,
    )
    with judge:
        criterion = controls.select(
            "Judge by",
            "studies.criterion",
            result.criteria,
            format_func=lambda name: f"{name}: {CRITERIA[name][0]}",
        )
    ranking = result.ranking(criterion)
    known = data.table[target].count()
    with lead:
        subsample = (
            f"Each repeat draws {options['sample_size']:,} of the {known:,} rows that have the"
            f" target (seed {options['seed']})."
        )
        show.finding([*winner(result, criterion), subsample * bool(options["sample_size"] < known)])
        show.warning(*result.failures.values())
    best = ranking.index.drop(RANDOM)[0]
    show.chart(charts.ranking(result, criterion), "ranking")
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.button(
            f"Adopt {show.literal(best)}",
            adopt,
            best,
            target,
            options["variable_sets"],
            type="primary",
        )
        show.note("A distance whose interval reaches 0 cannot be told apart from the leader.")
    summary_table(result, ranking.index)


def gaussian() -> None:
    lead = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        continuous = controls.buttons("Continuous predictors", "gaussian.continuous", [1, 2])
        repeats = controls.buttons("Repeats", "gaussian.repeats", REPEATS, 100)
        seed = controls.seed("gaussian.seed")
        outliers = controls.toggle("2% outliers", "gaussian.outliers")
    published = PUBLISHED[continuous, outliers]
    result = study(
        "Simulating",
        lambda so_far: charts.beside_published(so_far, published),
        gl.studies.gaussian,
        continuous,
        outliers,
        repeats,
        seed=seed,
    )
    with lead:
        gap = (result.summary["rho"] - published).abs().max()
        show.finding(
            [
                (
                    f"All ten correlations are within {gap:.4f} of D'Orazio's Table 3, after"
                    f" {result.repeats:,} repeats."
                ),
                *winner(result, "rho")[:2],
            ]
        )
    show.chart(charts.beside_published(result, published), "gaussian")
    show.note(
        "Each repeat draws 500 rows from the paper's normal model and imputes a third of the"
        " target. The paper's bias of about −80, on a mean of 100, is not reproduced."
    )
    summary_table(result, result.summary.index)


def regressions() -> None:
    lead = st.container()
    with st.container(horizontal=True):
        relationship = controls.buttons(
            "Relationship", "haron.relationship", RELATIONSHIPS, format_func=str.capitalize
        )
        n = controls.buttons("Rows", "haron.n", SIZES, 40)
        repeats = controls.buttons("Repeats", "haron.repeats", REPEATS)
        seed = controls.seed("haron.seed")
    summary = study(
        "Simulating",
        lambda so_far: charts.regressions(so_far, n, "rmse", MEASURES["rmse"]),
        gl.studies.haron,
        [relationship],
        [n],
        repeats=repeats,
        seed=seed,
    )
    with lead:
        show.finding(simulation(summary))
    for place, (measure, title) in zip(show.cells(4, 2), MEASURES.items(), strict=True):
        with place:
            show.chart(charts.regressions(summary, n, measure, title), f"haron-{measure}")
    show.note(
        f"Means over {summary['repeats'].iloc[0]:,} samples with gamma errors, after Haron, Ahad"
        " and Mahat. Lower is better for the error and BIC.",
        "With no relationship, a sound test rejects 5% of the time. The paper gives no"
        " coefficients, so its design is reproduced and not its numbers.",
    )
    files.download_table("these results", summary, "regression-study")


show.title(
    "Studies",
    "Hide what is known, impute or predict it, and repeat, to see which method does best.",
)
views = {
    "Which distance suits my data?": own_data,
    "D'Orazio's Gaussian study": gaussian,
    "Haron et al.'s regression study": regressions,
}
with show.refusals():
    views[controls.section("studies.view", list(views))]()
show.method("studies")
