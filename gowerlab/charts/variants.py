"""Distances side by side."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gowerlab.charts.basic import histogram
from gowerlab.charts.style import (
    GREEN,
    GREY,
    ORANGE,
    VERMILION,
    colour,
    distance_colour,
    figure,
    plain,
    plain_all,
    short,
)
from gowerlab.variables.encoding import numbers


def scale_on_histogram(values: np.ndarray, fitted: pd.Series, name: str) -> go.Figure:
    """The values, with bars above them as long as the scale and the window around the median."""
    chart = histogram(values, name, "Rows", height=380).update_traces(
        showlegend=False, marker_opacity=0.6
    )
    top, middle = chart.data[0].y.max(), fitted["median"]
    start = np.clip(
        middle - fitted["scale"] / 2, np.nanmin(values), np.nanmax(values) - fitted["scale"]
    )
    spans = [
        (
            "Scale: a difference this long counts as 1",
            [start, start + fitted["scale"]],
            1.16,
            ORANGE,
        ),
        (
            "Window: equal to the median",
            [middle - fitted["window"], middle + fitted["window"]],
            1.07,
            GREEN,
        ),
    ]
    for label, ends, level, tint in spans[: 2 if fitted["window"] else 1]:
        chart.add_scatter(
            x=ends,
            y=[level * top] * 2,
            mode="lines+markers",
            name=label,
            line={"color": tint, "width": 5},
            marker={"symbol": "line-ns-open", "size": 12},
        )
    return chart.update_layout(showlegend=True)


def density(first: np.ndarray, second: np.ndarray, x: str, y: str) -> go.Figure:
    both = np.isfinite(first) & np.isfinite(second)
    counts, across, up = np.histogram2d(first[both], second[both], 70)
    decades = np.arange(int(np.log10(max(counts.max(), 1))) + 1)
    trace = go.Heatmap(
        x=across,
        y=up,
        z=np.log10(np.where(counts > 0, counts, np.nan)).T,
        customdata=counts.T,
        colorscale="Viridis",
        colorbar={
            "title": {"text": "Pairs"},
            "tickvals": decades,
            "ticktext": [f"{10**d:,}" for d in decades],
            "thickness": 12,
        },
        hovertemplate="%{x:.2f}, %{y:.2f}: %{customdata:,} pairs<extra></extra>",
        hoverongaps=False,
    )
    return figure([trace], f"Distance under {x}", f"Distance under {y}", 420)


def point_map(
    points: np.ndarray,
    by: pd.Series,
    numeric: bool,
    names: Sequence[str],
    chosen: int | None,
    neighbours: np.ndarray,
) -> go.Figure:
    """Rows in two dimensions. Each point's custom data is its place among the rows."""
    places, texts = np.arange(len(points)), np.array(plain_all(names))

    def trace(mask: np.ndarray, name: str, **marker: object) -> go.Scatter:
        return go.Scatter(
            x=points[mask, 0],
            y=points[mask, 1],
            customdata=places[mask, None].tolist(),
            text=texts[mask],
            name=name,
            mode="markers",
            marker={"size": 7, "opacity": 0.8} | marker,
            unselected_marker_opacity=0.6,
            hovertemplate="%{text}",
        )

    rest = by.isna().to_numpy() if numeric else ~by.isin(by.value_counts().index[:9]).to_numpy()
    if numeric:
        bar = {
            "title": {"text": short(by.name), "side": "right"},
            "thickness": 10,
            "showticklabels": by.dtype.kind != "M",
        }
        traces = [
            trace(~rest, "", color=numbers(by)[~rest], colorscale="Viridis", colorbar=bar).update(
                showlegend=False
            )
        ]
    else:
        labels = sorted(by[~rest].unique(), key=str)
        traces = [
            trace(by.isin([label]).to_numpy(), short(label), color=colour(at))
            for at, label in enumerate(labels)
        ]
    if rest.any():
        traces.append(
            trace(rest, "missing" if by[rest].isna().all() else "other or missing", color=GREY)
        )
    if chosen is not None:
        spokes = np.full((len(neighbours), 3, 2), np.nan)
        spokes[:, 0], spokes[:, 1] = points[chosen], points[neighbours]
        x, y = spokes.reshape(-1, 2).T
        traces.append(
            go.Scatter(
                x=x,
                y=y,
                mode="lines",
                line={"color": VERMILION, "width": 1.5},
                hoverinfo="skip",
                showlegend=False,
            )
        )
        traces.append(
            trace(
                np.isin(places, neighbours),
                "neighbours",
                symbol="circle-open",
                size=13,
                color=VERMILION,
                line_width=2,
            )
        )
        traces.append(
            trace(places == chosen, "chosen row", symbol="star", size=16, color=VERMILION)
        )
    return figure(
        traces,
        "First coordinate",
        "Second coordinate",
        380,
        yaxis_scaleanchor="x",
        clickmode="event+select",
    )


def ordered_matrix(square: np.ndarray, label: str, most: int = 300) -> go.Figure:
    """A matrix, averaged down to at most this many cells a side."""
    starts = np.linspace(0, len(square), min(most, len(square)), endpoint=False).astype(int)
    known = np.isfinite(square)
    sums, counts = (
        np.add.reduceat(np.add.reduceat(a, starts), starts, axis=1)
        for a in (np.where(known, square, 0), known.astype(float))
    )
    trace = go.Heatmap(
        x=starts + 1,
        y=starts + 1,
        z=(sums / np.where(counts > 0, counts, np.nan)).astype(np.float32),
        colorscale="Viridis",
        colorbar={"title": {"text": plain(label), "side": "right"}, "thickness": 12},
        hovertemplate="%{z:.3f}<extra></extra>",
    )
    return figure(
        [trace],
        "Rows, in the order of their tree",
        "The same rows",
        440,
        yaxis_autorange="reversed",
    )


def curve_panels(curves: pd.DataFrame, x: str) -> go.Figure:
    """A panel for each distance's curve, five to a row, all on the same axes."""
    across = min(curves.shape[1], 5)
    rows = -(-curves.shape[1] // across)
    traces, layout, titles = [], {}, []
    for at, (label, curve) in enumerate(curves.items()):
        n, (row, column) = str(at + 1) if at else "", divmod(at, across)
        line = {"color": distance_colour(label), "width": 2.5}
        traces.append(
            go.Scatter(
                x=curve.index,
                y=curve,
                name=label,
                line=line,
                xaxis=f"x{n}",
                yaxis=f"y{n}",
                mode="lines",
            )
        )
        layout[f"xaxis{n}"] = {
            "nticks": 4,
            "title": {"text": plain(x) if (row, column) == (rows - 1, across // 2) else ""},
            "automargin": True,
        }
        layout[f"yaxis{n}"] = {
            "range": [-0.05, 1.05],
            "dtick": 0.5,
            "showticklabels": not column,
            "title": {"text": "" if column else "Own distance"},
        }
        titles.append(
            {
                "text": label,
                "xref": f"x{n} domain",
                "yref": f"y{n} domain",
                "x": 0,
                "y": 1,
                "yanchor": "bottom",
                "showarrow": False,
            }
        )
    grid = {"rows": rows, "columns": across, "pattern": "independent", "xgap": 0.1, "ygap": 0.38}
    return figure(
        traces, x, "", 60 + 165 * rows, grid=grid, annotations=titles, showlegend=False, **layout
    )
