"""The Clustering page's experiments: over distances, and over seeds."""

import streamlit as st

from gowerlab.charts import basic
from gowerlab.charts.studies import INDEX_NAMES, recovery
from gowerlab.clustering.forest import NAMES
from gowerlab.clustering.grid import choice_grid
from gowerlab.dashboard import controls, distance_picker, files, show, workspace
from gowerlab.dashboard.computing import compute, study
from gowerlab.dashboard.views.cluster_design import Design
from gowerlab.distances.gower import Gower
from gowerlab.errors import quote
from gowerlab.findings import clustering as findings
from gowerlab.findings.words import sampled
from gowerlab.studies.deletion import LEAST_SEEDS, SHUFFLED, cibulkova

GRID_ROWS = 500
STUDY_ROWS = 200
PERCENTS = [1, 5, 10, 15, 20, 25, 30, 40, 50]


def grid(k: int, design: Design) -> None:
    space, design, lead = workspace.current(), design.at_most(GRID_ROWS), st.container()
    usual = dict.fromkeys([space.label, "range", "iqr", "iqr-knn", "range-conditional"])
    distances = distance_picker.several("clustering.distances", list(usual))
    # A measure for labels would leave the numbers unimputed.
    treatments = design.treatments(space.distance if isinstance(space.distance, Gower) else Gower())
    result = compute("Growing the trees", choice_grid, treatments, distances, k, design.linkage)
    with lead:
        sample = sampled(design.rows, len(space.data.table), design.seed)
        show.finding([*findings.larger_choice(result), sample])
    titles = "Treatment of the gaps", "Distance", "Adjusted Rand index"
    show.chart(basic.heatmap(result.cells.rename(columns=NAMES), *titles), "grid")
    label, method = result.reference
    show.note(
        f"Each cell is the adjusted Rand index with {quote(NAMES[method])} under {quote(label)},",
        "on all rows." if result.rows == "all" else "on the complete rows.",
    )
    show.warning(*(f"{quote(label)} has no tree. {why}" for label, why in result.failures.items()))


def many_seeds(k: int, design: Design) -> None:
    space, design, lead = workspace.current(), design.at_most(STUDY_ROWS), st.container()
    n = len(space.data.table)
    with st.container(horizontal=True):
        percents = controls.several("Percent deleted", "clustering.rates", PERCENTS, [5, 15, 25])
        usual = 30 if n < 50 else 10
        repeats = controls.buttons("Seeds", "clustering.repeats", [10, 30, 100, 500], usual)
        names = INDEX_NAMES
        index = controls.buttons("Index", "clustering.index", list(names), format_func=names.get)
    summary = study(
        "Deleting, imputing and clustering",
        lambda so_far: recovery(so_far, "all", index),
        cibulkova,
        space.data.table,
        space.data.variables,
        space.distance,
        methods=design.methods,
        k=k,
        rates=[percent / 100 for percent in sorted(percents)],
        repeats=repeats,
        seed=design.seed,
        linkage=design.linkage,
        **design.options,
    )
    with lead:
        show.finding([*findings.over_seeds(summary), sampled(design.rows, n, design.seed)])
    for place, rows in zip(st.columns(2, gap="large"), ("all", "complete"), strict=True):
        with place:
            show.label("On all rows" if rows == "all" else "On the rows that stay complete")
            show.chart(recovery(summary, rows, index), f"seeds-{rows}")
    left = summary[(summary["rows"] == "complete") & (summary["method"] == SHUFFLED)]
    formats = {
        "Deleted": "percent",
        "Complete rows, on average": "%.1f",
        "Seeds with too few of them": "percent",
    }
    show.table(left[["rate", "n", "failed"]].set_axis(list(formats), axis=1), formats)
    show.note(
        f"Mean agreement with the table's own tree, cut at {k}, with 95% intervals over"
        f" {summary['repeats'].iloc[0]} seeds.",
        "A seed with too few complete rows does not count on the right.",
        f"Under {LEAST_SEEDS} seeds give no interval.",
    )
    files.download_table("these results", summary, "seeds")
