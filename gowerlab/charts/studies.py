"""Results of the repeated experiments."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gowerlab.charts.basic import lines
from gowerlab.charts.style import BLUE, GREY, ORANGE, category_axis, colour, distance_colour, figure
from gowerlab.clustering.forest import NAMES
from gowerlab.imputation.methods import METHODS
from gowerlab.studies.deletion import SHUFFLED
from gowerlab.studies.scoring import RANDOM, DistanceComparison

INDEX_NAMES = {"adjusted_rand": "Adjusted Rand index", "rand": "Rand index"}


def ranking(result: DistanceComparison, criterion: str) -> go.Figure:
    """How far each distance is behind the leader.

    The random donor would dwarf them, and is left to the table.
    """
    ranks = result.ranking(criterion).drop(RANDOM)
    trace = go.Scatter(
        x=ranks["behind"],
        y=np.arange(len(ranks)),
        mode="markers",
        marker={"size": 11, "color": [distance_colour(label) for label in ranks.index]},
        error_x={"array": ranks["high"] - ranks["behind"], "color": GREY, "thickness": 1.5},
        customdata=ranks["value"],
        hovertemplate="%{customdata:.4g}, which is %{x:.3g} behind<extra></extra>",
    )
    axes = {
        "xaxis": {"zeroline": True, "zerolinecolor": GREY, "showgrid": True},
        "yaxis": category_axis(ranks.index) | {"autorange": "reversed"},
    }
    return figure(
        [trace],
        f"Behind the leader in {criterion}, with 95% interval",
        "Distance",
        120 + 29 * len(ranks),
        **axes,
    )


def beside_published(result: DistanceComparison, published: pd.Series) -> go.Figure:
    at = np.arange(len(published))
    ours = result.summary.loc[published.index]
    traces = [
        go.Scatter(
            x=ours["rho"],
            y=at,
            mode="markers",
            name="This run, with 95% interval",
            marker={"size": 10, "color": BLUE},
            error_x={"array": 1.96 * ours["rho_se"], "thickness": 1},
        ),
        go.Scatter(
            x=published,
            y=at,
            mode="markers",
            name="Published",
            marker={"size": 12, "color": ORANGE, "symbol": "diamond-open", "line_width": 2},
        ),
    ]
    axis = category_axis(published.index) | {"autorange": "reversed"}
    return figure(
        traces,
        "Correlation of imputed with true values",
        "Distance",
        420,
        yaxis=axis,
        xaxis_showgrid=True,
    )


def recovery(summary: pd.DataFrame, rows: str, index: str) -> go.Figure:
    """Agreement with the original tree by share deleted, on one set of rows."""
    names = NAMES | {SHUFFLED: "Rows shuffled, none deleted"}
    colours = {names[method]: colour(at) for at, method in enumerate(METHODS)}
    some = summary[summary["rows"] == rows]
    means, margins = (
        some.pivot(index="rate", columns="method", values=v).rename(columns=names)
        for v in (index, f"{index}_margin")
    )
    axis = {"tickformat": ".0%", "tickvals": means.index}
    return lines(
        means,
        "Share of values deleted",
        f"{INDEX_NAMES[index]}, {rows} rows",
        lambda name: colours.get(name, GREY),
        margins,
        380,
        xaxis=axis,
    )


def regressions(summary: pd.DataFrame, n: int, measure: str, title: str) -> go.Figure:
    some = summary[summary["n"] == n]
    at = np.arange(some["mix"].nunique())
    traces = [
        go.Bar(x=rows[measure], y=at, orientation="h", name=model, marker_color=tint)
        for (model, rows), tint in zip(
            some.groupby("model", sort=False), (BLUE, ORANGE), strict=True
        )
    ]
    axis = category_axis(some["mix"].unique()) | {"autorange": "reversed"}
    return figure(traces, f"{title}, n = {n}", "Predictors", 390, yaxis=axis, xaxis_showgrid=True)
