"""Whether the clusters survive the imputation."""

import streamlit as st

import gowerlab as gl
from gowerlab.clustering.comparison import cut_forest
from gowerlab.clustering.forest import DEFAULT_METHODS, NAMES
from gowerlab.clustering.quality import MOST_CLUSTERS
from gowerlab.clustering.trees import LINKAGES
from gowerlab.dashboard import cluster_views, controls, files, hiding, show, tree_views, workspace
from gowerlab.dashboard.cluster_design import Design
from gowerlab.dashboard.computing import compute, record
from gowerlab.distances.catalogue import usable
from gowerlab.findings import clustering as findings
from gowerlab.findings.words import sampled
from gowerlab.imputation.methods import METHODS
from gowerlab.variables.checks import check_table

ROWS = 1000
OWN, OTHER = "Its own gaps", "Other"
RATES = {"5%": 0.05, "15%": 0.15, "25%": 0.25}

space = workspace.current()
data = space.data
used = list(usable(data.variables, space.distance))


def paper_design() -> None:
    space.open_sample("weather")
    methods = ["complete_case", "mode", "normal"]
    controls.choose(
        {
            workspace.ACTIVE: "eskin",
            "clustering.methods": methods,
            "clustering.k": 3,
            "clustering.view": "Many seeds",
        }
    )


show.title("Clustering", "Do the clusters survive the way that gaps are treated?")
check_table(data.table)
lead = st.container()
has_gaps = compute("Finding the gaps", gl.Dataset.gaps, data)[used].to_numpy().any()
with st.container(horizontal=True, vertical_alignment="bottom"):
    gaps = controls.buttons(
        "Gaps: delete this share of the values",
        "clustering.gaps",
        ([OWN] if has_gaps else []) + [*RATES, OTHER],
        OWN if has_gaps else "15%",
    )
    rate = (
        controls.number("Percent", "clustering.rate", 1, 90, 40, width=130) / 100
        if gaps == OTHER
        else RATES.get(gaps)
    )
    k = controls.optional(
        "Clusters",
        "clustering.k",
        list(range(2, min(MOST_CLUSTERS, len(data.table)) + 1)),
        "Best silhouette",
        width=170,
    )
    methods = controls.several(
        "Treatments of the gaps",
        "clustering.methods",
        list(METHODS),
        DEFAULT_METHODS,
        format_func=NAMES.get,
    )
with st.expander("Linkage, mechanism, known classes, rows and seed"):
    with st.container(horizontal=True):
        linkage = controls.select("Linkage", "clustering.linkage", LINKAGES)
        hidden = hiding.mechanism("clustering", used * (len(used) > 1))
        truth = controls.optional(
            "Known classes",
            "clustering.truth",
            list(data.table),
            "None",
            help="A column to compare every partition with.",
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        m = controls.number("Imputations M", "clustering.m", 2, 20, 5)
        rows = min(
            len(data.table),
            controls.number("Most rows", "clustering.rows", 10, 10_000, ROWS, step=1000),
        )
        seed = controls.seed("clustering.seed")
        controls.button(
            "Set up the paper's design",
            paper_design,
            help=(
                "Replaces your table by the weather sample, with Eskin, 5, 15 and 25% deleted, and"
                " M = 5."
            ),
        )

design = Design(
    methods,
    rate,
    linkage,
    seed,
    {**hidden, "m": m, "sample": rows if rows < len(data.table) else None},
)
forest = design.forest()
result = compute("Cutting the trees", cut_forest, forest, data.table, k, truth)
arguments = {
    "methods": methods,
    "k": result.k,
    "rate": rate,
    "linkage": linkage,
    "truth": truth,
    "seed": seed,
    "not_applicable": data.not_applicable,
}
record(
    gl.compare_imputations, (data.table, data.variables, space.distance), arguments | design.options
)
with lead:
    show.finding([*findings.survival(result), sampled(rows, len(data.table), seed)])
    show.warning(
        *(f"{NAMES[method]} has no tree. {why}" for method, why in result.failures.items())
    )
    show.note(
        "Ward's linkage is valid where the square root of the distance is Euclidean, as for “range”"
        " without gaps; the Variants page checks that."
        if linkage == "ward"
        else ""
    )

view = controls.section(
    "clustering.view",
    ["Dendrograms", "Two trees", "The clusters", "Distance or imputation?", "Many seeds"],
)
with show.refusals():
    if view == "Dendrograms":
        tree_views.dendrograms(result)
        cluster_views.agreement(result, design)
    elif view == "Two trees":
        tree_views.two_trees(result)
    elif view == "The clusters":
        cluster_views.contents(result)
    elif view == "Distance or imputation?":
        cluster_views.grid(result.k, design)
    else:
        cluster_views.many_seeds(result.k, design)

added = (
    result.labels.drop(columns="truth", errors="ignore")
    .add_prefix("cluster_")
    .join(result.certainty.add_prefix("certainty_"))
)
files.download_dataset("the data with its clusters and certainty", data, "clusters", added=added)
show.method("clustering")
