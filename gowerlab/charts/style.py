"""The colours and layout that every chart shares."""

import html
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's palette, which colour-blind readers can tell apart, extended from Paul Tol's.
PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#7F6BD0",
    "#999933",
    "#AA4455",
    "#44AA99",
)
BLUE, ORANGE, GREEN, PINK, SKY, VERMILION = PALETTE[:6]
GREY = "#8C8C8C"

KIND_COLOURS = {
    "numeric": BLUE,
    "ordinal": GREEN,
    "nominal": ORANGE,
    "binary": VERMILION,
    "asymmetric": PINK,
}


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def plain(text: object) -> str:
    """Users' text, safe wherever Plotly would read tags or a template in it."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def plain_all(texts: Iterable[object]) -> list[str]:
    return [plain(text) for text in texts]


def figure(traces: Iterable[Any], x: str, y: str, height: int = 340, **layout: Any) -> go.Figure:
    """A figure with both axes labelled. Titles that hold users' text go through `plain` first."""
    return finish(go.Figure(list(traces), {"template": "none"}), x, y, height, **layout)


def finish(chart: go.Figure, x: str, y: str, height: int = 340, **layout: Any) -> go.Figure:
    """Give a figure the shared layout. `layout` takes Plotly's names, such as `xaxis_range`."""
    chart.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        colorway=PALETTE,
        xaxis={"title": {"text": x}, "automargin": True},
        yaxis={"title": {"text": y}, "automargin": True},
    )
    return chart.update_layout(**layout)
