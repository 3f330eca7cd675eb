"""The plain charts that many results share. Labels are escaped here."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gowerlab.charts.style import (
    BLUE,
    GREY,
    GUIDE,
    SKY,
    category_axis,
    colour,
    colour_bar,
    faded,
    figure,
    line_axis,
    plain,
    plain_all,
    points,
    short,
    short_all,
    stroke,
)

Colours = Callable[[Any], str] | None
_MOST_WRITTEN = 400
_DASHES = ("solid", "dash", "dot", "dashdot")


def bars(
    frame: pd.DataFrame,
    x: str,
    y: str,
    style: str = ".3g",
    colours: Colours = None,
    stacked: bool = False,
) -> go.Figure:
    """Horizontal bars: a row on each line, coloured by column or by the rows' own `colours`."""
    traces = [
        go.Bar(
            x=column.to_numpy(dtype=float),
            y=np.arange(len(frame)),
            orientation="h",
            name=name,
            marker_color=[*map(colours, frame.index)] if colours else colour(at),
            customdata=plain_all(frame.index),
            hovertemplate=f"%{{customdata}}: %{{x:{style}}}",
        )
        for at, (name, column) in enumerate(frame.set_axis(short_all(frame), axis=1).items())
    ]
    height = 130 + (26 if stacked else 14 + 12 * len(traces)) * len(frame) + 8 * len(traces)
    layout = {
        "barmode": "relative" if stacked else "group",
        "showlegend": len(traces) > 1,
        "xaxis_tickformat": ".0%" if "%" in style else "",
        "xaxis_showgrid": True,
        "xaxis_rangemode": "tozero" if (frame < 0).any(axis=None) else "nonnegative",
    }
    return figure(traces, x, y, height, yaxis=line_axis(frame.index), **layout)


def columns(
    frame: pd.DataFrame, x: str, y: str, style: str = "", height: int = 320, labels: bool = False
) -> go.Figure:
    """Upright bars over the index, side by side. With `labels`, the index holds categories."""
    at = np.arange(len(frame)) if labels else frame.index
    traces = [
        go.Bar(x=at, y=column.to_numpy(dtype=float), name=short(name))
        for name, column in frame.items()
    ]
    axis = category_axis(frame.index) if labels else {}
    layout = {"yaxis_tickformat": style, "showlegend": len(traces) > 1, "bargap": 0.12}
    return figure(traces, x, y, height, xaxis=axis, **layout)


def lines(
    frame: pd.DataFrame,
    x: str,
    y: str,
    colours: Colours = None,
    margins: pd.DataFrame | None = None,
    height: int = 340,
    labels: bool = False,
    **layout: Any,
) -> go.Figure:
    """A line per column over the index. Dashes differ, so that lines that coincide all show."""
    traces = [
        go.Scatter(
            x=np.arange(len(frame)) if labels else frame.index,
            y=column.to_numpy(dtype=float),
            name=short(name),
            mode="markers" if labels else "lines+markers" if len(frame) <= 15 else "lines",
            marker_size=10 if labels else 7,
            line={"color": colours(name) if colours else colour(at), "dash": _DASHES[at % 4]},
            error_y={} if margins is None else {"array": margins[name].to_numpy(), "thickness": 1},
        )
        for at, (name, column) in enumerate(frame.items())
    ]
    chart = figure(traces, x, y, height, showlegend=frame.shape[1] > 1, **layout)
    return chart.update_xaxes(category_axis(frame.index)) if labels else chart


def histogram(values: np.ndarray, x: str, y: str, bins: int = 40, height: int = 320) -> go.Figure:
    counts, edges = np.histogram(values[np.isfinite(values)], bins)
    return columns(pd.DataFrame({y: counts}, (edges[:-1] + edges[1:]) / 2), x, y, height=height)


def spreads(
    values: Mapping[Any, np.ndarray], x: str, y: str, colours: Callable[[Any], str]
) -> go.Figure:
    """A histogram on each line, with a tick at its mean."""
    finite = {name: v[np.isfinite(v)] for name, v in values.items()}
    top = max((v.max(initial=0) for v in finite.values()), default=1)
    top = 1.0 if 0.7 <= top <= 1 or top == 0 else top
    middles, traces = np.linspace(0, top, 41), []
    for at, (name, known) in enumerate(finite.items()):
        counts = np.bincount(np.rint(known / top * 40).astype(int), minlength=41)
        shares = counts / max(len(known), 1)
        traces.append(
            go.Bar(
                x=middles,
                y=-0.8 * shares / (shares.max() or 1),
                base=at + 0.4,
                marker={"color": colours(name), "line_width": 0},
                customdata=shares,
                name=short(name),
                hovertemplate="near %{x:.2f}: %{customdata:.1%} of the pairs",
            )
        )
    means = [v.mean() if len(v) else np.nan for v in finite.values()]
    tick = {"symbol": "triangle-up", "size": 8, "color": GREY}
    levels = np.arange(len(means)) + 0.5
    traces.append(points(means, levels, tick, name="mean", hovertemplate="%{x:.3f}"))
    layout = {"barmode": "overlay", "bargap": 0.05, "showlegend": False}
    return figure(traces, x, y, 110 + 36 * len(values), yaxis=line_axis(values), **layout)


def heatmap(frame: pd.DataFrame, x: str, y: str, value: str, style: str = ".2f") -> go.Figure:
    """An index that is 1 at best, with its value in each cell."""
    values = frame.to_numpy(dtype=float)
    trace = go.Heatmap(
        z=values,
        zmin=min(np.fmin.reduce(values, axis=None, initial=1), 0.5),
        zmax=1,
        colorscale=[[0, "#F4F8FB"], [1, SKY]],
        textfont_color="black",
        texttemplate=f"%{{z:{style}}}" if values.size <= _MOST_WRITTEN else None,
        colorbar=colour_bar(value),
        showscale=values.size > _MOST_WRITTEN,
        customdata=[[f"{plain(a)} and {plain(b)}" for b in frame.columns] for a in frame.index],
        hovertemplate=f"%{{customdata}}: %{{z:{style}}}<extra></extra>",
        xgap=2,
        ygap=2,
    )
    axes = {
        "xaxis": category_axis(frame.columns) | ({"tickangle": -45} if frame.shape[1] > 4 else {}),
        "yaxis": line_axis(frame.index),
    }
    return figure([trace], x, y, 170 + 30 * len(frame), **axes)


def scatter(
    x: Any, y: Any, x_title: str, y_title: str, names: Sequence[str], line: str
) -> go.Figure:
    """Points, with the "diagonal" or the "zero" line to judge them by."""
    # With an opacity of its own, each point would be a layer that the browser sorts at every frame.
    marker = {"color": faded(BLUE, 0.55), "size": 6 if len(names) < 1000 else 4}
    hover = "%{text}<br>%{x}, %{y}<extra></extra>"
    cloud = points(x, y, marker, text=plain_all(names), hovertemplate=hover)
    ends = [min(x), max(x)] if len(names) else []
    guide = stroke(ends, ends if line == "diagonal" else [0, 0], GREY, 2, line_dash="dash")
    return figure([cloud, guide], x_title, y_title, showlegend=False)


def mark(chart: go.Figure, x: float, text: str, side: str = "top right") -> go.Figure:
    """Add a labelled upright line."""
    return chart.add_vline(
        x,
        line=GUIDE,
        annotation_text=plain(text),
        annotation_position=side,
    )
