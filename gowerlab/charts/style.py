"""The colours and layout that every chart shares."""

import html
import operator
import zlib
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from gowerlab.distances.catalogue import NAMED
from gowerlab.errors import level_text, shortened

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
    "circular": SKY,
    "multi-choice": PALETTE[6],
}


# Viridis without its darkest end, which a dark page would swallow.
RAMP = ["#3E4C8A", "#2A788E", "#22A884", "#7AD151", "#FDE725"]
GUIDE = {"color": GREY, "dash": "dot", "width": 1.5}

TOOLBAR = {
    "displaylogo": False,
    "toImageButtonOptions": {"format": "svg"},
    # Streamlit drops the camera with the tables' own downloads, unless the buttons are listed.
    "modeBarButtons": [["toImage", "zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]],
}

_LEGEND = {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0, "traceorder": "normal"}


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def plain(text: object) -> str:
    """Users' text, safe wherever Plotly would read tags or a template in it."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def plain_all(texts: Iterable[object]) -> list[str]:
    return [plain(text) for text in texts]


def figure(
    traces: Iterable[Any], x: object, y: object, height: int = 340, **layout: Any
) -> go.Figure:
    """A figure with both axes labelled. `layout` takes Plotly's names, such as `xaxis_range`."""
    shared = {
        "template": {"layout": {"colorway": PALETTE}},
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": _LEGEND,
        "xaxis": {"title": {"text": plain(x)}, "automargin": True},
        "yaxis": {"title": {"text": plain(y)}, "automargin": True},
    }
    return go.Figure(list(traces), shared).update_layout(**layout)


def distance_colour(label: str) -> str:
    """A distance keeps its colour whichever others are beside it."""
    labels, label = list(NAMED), label.partition(", ")[0]  # a study adds its set of variables
    return colour(labels.index(label) if label in labels else zlib.crc32(label.encode()))


def short(text: object, most: int = 32) -> str:
    return plain(shortened(level_text(text), most))


def short_all(texts: Iterable[object], most: int = 32) -> list[str]:
    """Names shortened where they are alike, so that they can still be told apart."""
    names = [level_text(text) for text in texts]
    long = sorted({name for name in names if len(name) > most})
    kept = {}
    for name in long:
        shared = (_common_start(name, other) for other in long if other != name)
        start = name.rfind(" ", 0, max(shared, default=0)) + 1
        if start > most // 2:
            rest = name[start:]
            kept[name] = f"{name[:5]}…{rest if len(rest) <= most - 6 else rest[: most - 7] + '…'}"
    return [plain(kept[name]) if name in kept else short(name, most) for name in names]


def _common_start(a: str, b: str) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, a, b)))


def category_axis(labels: Iterable[object]) -> dict[str, Any]:
    """An axis with the labels at 0, 1, 2..., so that Plotly neither merges nor parses them."""
    texts = short_all(labels)
    return {
        "tickmode": "array",
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "autotickangles": [0, -45, -90],
        "showgrid": False,
        "zeroline": False,
    }


def line_axis(labels: Iterable[object]) -> dict[str, Any]:
    """A `category_axis` that reads from the top down."""
    return category_axis(labels) | {"autorange": "reversed"}


def colour_bar(title: object, **options: Any) -> dict[str, Any]:
    return {"title": {"text": short(title), "side": "right"}, "thickness": 12, **options}


def faded(tint: str, opacity: float) -> str:
    return f"rgba{(*hex_to_rgb(tint), opacity)}"


def points(x: Any, y: Any, marker: dict[str, Any], **options: Any) -> go.Scatter:
    return go.Scatter(x=x, y=y, mode="markers", marker=marker, **options)


def stroke(x: Any, y: Any, tint: str, width: float, **options: Any) -> go.Scatter:
    """A line. Without a `name` it is part of a drawing, and has no legend or hover text."""
    silent = {} if "name" in options else {"hoverinfo": "skip", "showlegend": False}
    line = {"color": tint, "width": width}
    return go.Scatter(x=x, y=y, mode="lines", line=line, **silent, **options)
