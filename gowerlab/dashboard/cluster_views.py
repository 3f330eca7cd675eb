"""The Clustering page's tables and experiments."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from gowerlab.charts import basic
from gowerlab.charts.studies import INDEX_NAMES, recovery
from gowerlab.clustering.comparison import ImputationComparison, cut_forest
from gowerlab.clustering.forest import NAMES, ORIGINAL
from gowerlab.clustering.grid import choice_grid
from gowerlab.clustering.quality import medoids, profiles
from gowerlab.dashboard import controls, distance_picker, files, show, workspace
from gowerlab.dashboard.cluster_design import Design
from gowerlab.dashboard.computing import compute, study
from gowerlab.distances.gower import Gower
from gowerlab.errors import quote
from gowerlab.findings import clustering as findings
from gowerlab.findings.words import sampled
from gowerlab.studies.deletion import LEAST_SEEDS, PAPER_RATES, SHUFFLED, cibulkova

GRID_ROWS = 500
STUDY_ROWS = 200

_COLUMNS = {
    "rand": "Rand",
    "adjusted_rand": "Adjusted",
    "shuffled_rand": "Rand, shuffled",
    "shuffled_adjusted_rand": "Adjusted, shuffled",
}
_FORMATS = dict.fromkeys(_COLUMNS.values(), "%.3f")


def agreement(result: ImputationComparison, design: Design) -> None:
    show.heading("How far the partitions agree")
    show.note(
        "The Rand index is the share of row pairs that two partitions treat alike; the adjusted one"
        " is 0 for chance and 1 for identity.",
        "“Shuffled” is what reordering the same rows gives. The two tables use different rows, so"
        " do not compare across them.",
    )
    complete = result.forest.treatments.complete
    for rows, title in (
        ("all", f"On all {len(complete):,} rows"),
        ("complete", f"On the {complete.sum():,} complete rows"),
    ):
        some = result.agreement[result.agreement["rows"] == rows]
        if len(some):
            show.label(title)
            pairs = some["first"].map(NAMES) + " and " + some["second"].map(NAMES)
            show.table(
                some[list(_COLUMNS)]
                .rename(columns=_COLUMNS)
                .set_axis(pairs.rename("Between"))
                .reset_index(),
                _FORMATS,
            )
    if design.rate is not None:
        _by_rate(result.k, design)


def _by_rate(k: int, design: Design) -> None:
    show.heading("Against the table's own tree, as more is deleted")
    table, found = workspace.current().data.table, []
    for rate in PAPER_RATES:
        rows = compute(
            "Cutting the trees", cut_forest, replace(design, rate=rate).forest(), table, k, None
        ).agreement
        found.append(rows[rows["first"] == ORIGINAL].assign(rate=rate))
    summary = pd.concat(found, ignore_index=True)
    for rows, some in summary.groupby("rows"):
        first = {"Deleted": some["rate"], "Method": some["second"].map(NAMES), "Rows": some["n"]}
        show.label("On all rows" if rows == "all" else "On the complete rows")
        show.table(
            pd.DataFrame(first).join(some[list(_COLUMNS)].rename(columns=_COLUMNS)),
            _FORMATS | {"Deleted": "percent"},
        )
    show.note("This is one random deletion at each share. “Many seeds” repeats it.")


def contents(result: ImputationComparison) -> None:
    data, forest = workspace.current().data, result.forest
    words, chart = st.container(), st.container()
    with chart:
        scores = forest.silhouettes
        show.label(f"How many clusters? {NAMES[forest.reference]}")
        show.chart(
            basic.mark(
                basic.lines(
                    scores[["silhouette"]], "Number of clusters", "Mean silhouette", xaxis_dtick=1
                ),
                result.k,
                "this cut",
            ),
            "silhouette",
        )
        lopsided = ", ".join(map(str, scores.index[scores["lopsided"]]))
        show.note(
            "A higher silhouette means tighter, better separated clusters.",
            (
                f"With k = {lopsided}, over 90% of the rows are in one cluster, so the default"
                " passes over it."
                if lopsided
                else ""
            ),
        )
    with words:
        method = controls.select(
            "Profiles under",
            "clustering.profiles",
            list(result.trees),
            forest.reference,
            format_func=NAMES.get,
        )
        rows = result.trees[method][0].rows
        labels = result.labels[method].iloc[rows].to_numpy(dtype=int)
        described = profiles(data.table.iloc[rows], data.variables, labels)
        middles = compute("Finding the medoids", medoids, forest.fits[method], labels)
        head = {
            c: {"(rows)": f"{(labels == c).sum():,}", "(medoid)": data.row_names([rows[at]])[0]}
            for c, at in middles.items()
        }
        show.table(
            pd.concat([pd.DataFrame(head), described])
            .add_prefix("Cluster ")
            .rename_axis("Variable")
            .reset_index()
        )
        show.note(
            "Observed values only: the median and quartiles, or the commonest label. The medoid is"
            " the row nearest to the rest of its cluster."
        )


def grid(k: int, design: Design) -> None:
    space = workspace.current()
    lead = st.container()
    distances = distance_picker.several(
        "clustering.distances",
        list(dict.fromkeys([space.label, "range", "iqr", "iqr-knn", "range-conditional"])),
    )
    treatments = design.treatments(
        space.distance if isinstance(space.distance, Gower) else Gower(), design.at_most(GRID_ROWS)
    )
    result = compute(
        "Growing a tree for each cell", choice_grid, treatments, distances, k, design.linkage
    )
    with lead:
        show.finding(
            [
                *findings.larger_choice(result),
                sampled(len(treatments.positions), len(space.data.table), design.seed),
            ]
        )
    show.chart(
        basic.heatmap(
            result.cells.rename(columns=NAMES),
            "Treatment of the gaps",
            "Distance",
            "Adjusted Rand index",
        ),
        "grid",
    )
    label, method = result.reference
    show.note(
        f"Each cell is the agreement with {quote(NAMES[method])} under {quote(label)}, on the"
        f" {result.rows} rows.".replace("the all", "all")
    )
    show.warning(*(f"{quote(label)} has no tree. {why}" for label, why in result.failures.items()))


def many_seeds(k: int, design: Design) -> None:
    space = workspace.current()
    lead = st.container()
    with st.container(horizontal=True):
        percents = controls.several(
            "Percent deleted", "clustering.rates", [1, 5, 10, 15, 20, 25, 30, 40, 50], [5, 15, 25]
        )
        repeats = controls.buttons(
            "Seeds",
            "clustering.repeats",
            [10, 30, 100, 500],
            30 if len(space.data.table) < 50 else 10,
        )
        index = controls.buttons(
            "Index", "clustering.index", list(INDEX_NAMES), format_func=INDEX_NAMES.get
        )
    options = design.at_most(STUDY_ROWS)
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
        **options,
    )
    with lead:
        show.finding(
            [
                *findings.over_seeds(summary),
                sampled(
                    options["sample"] or len(space.data.table), len(space.data.table), design.seed
                ),
            ]
        )
    for place, rows in zip(st.columns(2, gap="large"), ("all", "complete"), strict=True):
        with place:
            show.label("On all rows" if rows == "all" else "On the rows that stay complete")
            show.chart(recovery(summary, rows, index), f"seeds-{rows}")
    left = summary[(summary["rows"] == "complete") & (summary["method"] == SHUFFLED)]
    columns = {
        "Deleted": left["rate"],
        "Complete rows, on average": left["n"],
        "Seeds with too few of them": left["failed"],
    }
    show.table(
        pd.DataFrame(columns),
        {
            "Deleted": "percent",
            "Complete rows, on average": "%.1f",
            "Seeds with too few of them": "percent",
        },
    )
    show.note(
        f"Mean agreement with the table's own tree, cut at {k}, with 95% intervals over"
        f" {summary['repeats'].iloc[0]} seeds.",
        f"A seed with too few complete rows does not count on the right, and under {LEAST_SEEDS}"
        " seeds give no interval.",
    )
    files.download_table("these results", summary, "seeds")
