"""The Clustering page's drawings of trees."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from gowerlab.charts.dendrograms import Drawing, dendrogram, tanglegram
from gowerlab.clustering.agreement import cophenetic_correlation
from gowerlab.clustering.comparison import ImputationComparison
from gowerlab.clustering.forest import NAMES, ORIGINAL
from gowerlab.dashboard import controls, files, show, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.findings import clustering as findings

POOLED = "Pooled"
PAIRS = 500_000


def dendrograms(result: ImputationComparison) -> None:
    data, treatments = workspace.current().data, result.forest.treatments
    count = max(len(trees) for trees in result.trees.values())
    shown = POOLED
    if count > 1:
        about = (
            "Pooled shows the most central of the trees, with each leaf coloured by its most"
            " frequent cluster."
        )
        shown = controls.buttons(
            "Multiple imputation",
            "clustering.imputation",
            [POOLED, *map(str, range(1, count + 1))],
            help=about,
        )
    model = _drawing(result, result.forest.reference)
    top = max(tree.linkage[-1, 2] for trees in result.trees.values() for tree in trees) or 1
    had_gap = treatments.positions[~treatments.complete]
    methods = list(result.trees)
    for place, method in zip(
        show.cells(len(methods), 2 if len(methods) in (2, 4) else 3), methods, strict=True
    ):
        single = shown == POOLED or len(result.trees[method]) == 1
        drawing = _drawing(result, method, model, None if single else int(shown) - 1)
        rows = drawing.tree.rows
        labels = result.labels[method].iloc[rows].to_numpy(dtype=int) if single else drawing.labels
        with place:
            show.label(NAMES[method])
            imputed = np.isin(rows, had_gap) & (method != ORIGINAL)
            show.chart(
                dendrogram(drawing, data.row_names(rows), imputed, top, labels),
                f"dendrogram-{method}",
            )
            show.note(
                "Cluster sizes: "
                + ", ".join(f"{size:,}" for size in np.bincount(labels, minlength=result.k + 1)[1:])
            )
    show.note(
        "Matching clusters have matching colours, and the dotted line is the cut. Grey marks under"
        " the leaves are rows that had a gap. Hover over a leaf for its name."
    )


def two_trees(result: ImputationComparison) -> None:
    data, methods = workspace.current().data, list(result.trees)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = controls.select("Left tree", "clustering.left", methods, format_func=NAMES.get)
        second = controls.select(
            "Right tree", "clustering.right", methods, methods[-1], format_func=NAMES.get
        )
        left = _drawing(result, first)
        right = _drawing(result, second, left)
        left = _drawing(result, first, right)
        for side, drawing in ("left", left), ("right", right):
            files.download(
                f"The {side} tree as Newick",
                partial(drawing.tree.newick, data.row_names(drawing.tree.rows)),
                f"{side}-tree.nwk",
            )
    shared, a, b = np.intersect1d(left.tree.rows, right.tree.rows, return_indices=True)
    moves = left.labels[a] != right.labels[b]
    cophenetic = compute(
        "Comparing the trees", cophenetic_correlation, left.tree, right.tree, PAIRS
    )
    show.finding(findings.movers(moves.sum(), len(shared), cophenetic))
    chart, listed = st.columns([3, 2], gap="large")
    with chart:
        show.chart(tanglegram(left, right, (NAMES[first], NAMES[second])), "tanglegram")
    with listed:
        certainty = (
            result.certainty.iloc[shared]
            .rename(columns=lambda method: f"Certainty, {method}")
            .reset_index(drop=True)
        )
        rows = pd.DataFrame(
            {"Row": data.row_names(shared), "Left": left.labels[a], "Right": right.labels[b]}
        ).join(certainty)
        show.label("Rows that move, or are uncertain")
        show.table(rows[moves | (certainty < 1).any(axis=1)], dict.fromkeys(certainty, "percent"))
    show.note(
        "The cophenetic correlation compares the heights at which pairs of rows merge.",
        (
            f"It is based on a random sample of {PAIRS:,} pairs (seed 0)."
            if len(shared) * (len(shared) - 1) > 2 * PAIRS
            else ""
        ),
        "Multiple imputation is shown by its most central tree; certainty is the share of its trees"
        " that agree on a row.",
    )


def _drawing(
    result: ImputationComparison, method: str, model: Drawing | None = None, at: int | None = None
) -> Drawing:
    at = result.central[method] if at is None else at
    return Drawing.like(result.trees[method][at], result.leaf_labels(method, at), model)
