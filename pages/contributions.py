"""What each variable contributes to the distance."""

import numpy as np
import pandas as pd
import streamlit as st

import gowerlab as gl
from gowerlab.charts import basic
from gowerlab.charts.contributions import MOST_VARIABLES, by_variable, stacked_parts
from gowerlab.charts.style import KIND_COLOURS
from gowerlab.dashboard import controls, playground, show, weights, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.distances.contributions import shares_by_distance
from gowerlab.distances.parts import neighbours_of
from gowerlab.distances.scales import numeric_scales, own_distances
from gowerlab.findings import contributions as findings
from gowerlab.findings.words import cell, sampled

# Pairs times variables that fit in a moment.
TERMS = 150_000_000
HISTOGRAM_TERMS = 500_000
MEASURES = {
    "share": ("Share of the total distance", ".1%"),
    "correlation": ("Correlation with the distance", ".2f"),
    "neighbours_changed": ("Rows whose nearest neighbour changes without it", ".1%"),
}

space = workspace.current()
data = space.data
table, variables, distance = data.table, data.variables, space.distance
n, p = len(table), max(len(variables), 1)


def shares_view(shares: pd.DataFrame) -> None:
    measure = controls.buttons(
        "Measure",
        "contributions.measure",
        list(MEASURES),
        format_func=lambda name: name.replace("_", " ").capitalize(),
    )
    expected = shares["expected"] if measure == "share" else None
    show.chart(by_variable(shares[measure], shares["type"], *MEASURES[measure], expected), "shares")
    totals = shares.groupby("type")[["share", "expected"]].sum()
    by_type = [
        f"{kind} {row['share']:.0%} (expected {row['expected']:.0%})"
        for kind, row in totals.iterrows()
    ]
    show.text(f"Shares by type: {'; '.join(by_type)}.")
    shown = (
        shares.sort_values("share", ascending=False)
        .drop(columns=["mean", "compared"])
        .reset_index()
    )
    formats = dict.fromkeys(["Expected", "Share", "Neighbours changed"], "percent")
    show.table(
        shown.rename(columns=lambda name: name.replace("_", " ").capitalize()),
        formats | {"Correlation": "%.3f", "Weight": "%.3g"},
    )
    show.note(
        "Share: the variable's part of all the distances, where its weight would suggest the"
        " expected one.",
        "Correlation: how closely the distance follows it.",
        "Neighbours changed: the rows that get another nearest neighbour when it is dropped.",
    )
    weights.balance_controls()


def variants_view(shares: pd.DataFrame) -> None:
    size = int(np.sqrt(TERMS / 4 / p))
    ten = {label: space.distances[label] for label in gl.VARIANTS}
    by_distance, refused = compute(
        "Measuring under each variant", shares_by_distance, table, variables, ten, sample=size
    )
    expected = pd.Series({name: variable.weight for name, variable in variables.items()})[
        by_distance.index
    ]
    show.finding(findings.balance(by_distance, expected))
    rows = pd.concat([(expected / expected.sum()).rename("(the weights)"), by_distance], axis=1).T
    show.chart(
        stacked_parts(rows, "Share of the total distance", "Variant", ".1%"), "shares-by-variant"
    )
    show.note(sampled(min(size, n), n), *dict.fromkeys(refused.values()))


def distributions_view(shares: pd.DataFrame) -> None:
    pairs = HISTOGRAM_TERMS // p
    own = compute("Measuring pairs", own_distances, table, variables, distance, pairs)
    values = {
        name: own[name].to_numpy()
        for name in shares["share"].sort_values(ascending=False).index[:MOST_VARIABLES]
    }
    show.chart(
        basic.spreads(
            values,
            "The variable's own distance",
            "Variable",
            lambda name: KIND_COLOURS[shares["type"][name]],
        ),
        "own-distances",
    )
    show.note(
        "A label is at 0 or 1, while most numeric differences are a small part of their scale."
        " Triangles mark the means.",
        f"Based on a random sample of {pairs:,} pairs (seed 0)." if pairs < n * (n - 1) / 2 else "",
    )


def units_view(scales: pd.DataFrame) -> None:
    if scales.empty:
        show.text("No numeric variable is in use.")
        return
    show.finding(findings.exchange(table, variables, distance, scales))
    show.text(*findings.outliers(table, scales))
    names = {
        "exchange": "Equal to one mismatch",
        "scale": "Scale",
        "range": "Range",
        "inner_range": "Range without outliers",
        "outliers": "Outliers",
    }
    show.table(
        scales[list(names)].rename(columns=names).rename_axis("Variable").reset_index(),
        dict.fromkeys(names.values(), "%.6g"),
    )
    show.note(
        "A mismatch is one of weight 1. An outlier is over 3 IQR beyond the quartiles. Dates are in"
        " days."
    )


def two_rows() -> None:
    show.heading("Two rows, variable by variable")
    with st.container(horizontal=True):
        first = controls.number("Row", "contributions.first", 1, n, 1, width=160) - 1
        second = (
            controls.number("Against row", "contributions.second", 1, n, min(2, n), width=160) - 1
        )
    parts = compute(
        "Comparing the rows", gl.explain_pair, table, first, second, variables, distance
    )
    show.finding(findings.pair(parts))
    names = dict(zip(("first", "second"), data.row_names([first, second]), strict=True))
    names["second"] += " again" if first == second else ""
    shown = parts.rename(columns={"distance": "own distance"}).reset_index()
    shown[["first", "second"]] = shown[["first", "second"]].map(cell)
    formats = {"Own distance": "%.4f", "Part": "%.4f", "Weight": "%.3g"}
    show.table(shown.rename(columns=lambda name: names.get(name, name.capitalize())), formats)
    neighbours = compute("Finding its neighbours", neighbours_of, table, first, variables, distance)
    show.label(f"The nearest neighbours of {names['first']}")
    neighbours = neighbours.set_axis(data.row_names(neighbours.index))
    show.chart(stacked_parts(neighbours, "Distance, by variable", "Neighbour", ".4f"), "neighbours")


show.title("Contributions", "What drives the distance?")
rows = min(n, int(np.sqrt(TERMS * (2 if n * n * p <= 2 * TERMS else 0.5) / p)))
shares = None
with show.refusals():
    shares = compute(
        "Measuring every pair",
        gl.contributions,
        table,
        variables,
        distance,
        sample=rows if rows < n else None,
        seed=0,
    )
    scales = compute("Fitting the scales", numeric_scales, table, variables, distance)
    show.finding([*findings.drivers(shares), sampled(rows, n)])
    show.warning(*findings.blind_spots(shares, scales))

show.heading("Why it happens: the paper's Table 2")
with show.refusals():
    playground.draw()

if shares is not None:
    show.heading("Each variable in your data")
    with show.refusals():
        view = controls.section(
            "contributions.view",
            ["Shares", "Under each variant", "Distributions", "Units and outliers"],
        )
        if view == "Units and outliers":
            units_view(scales)
        else:
            {
                "Shares": shares_view,
                "Under each variant": variants_view,
                "Distributions": distributions_view,
            }[view](shares)
    two_rows()
show.method("contributions")
