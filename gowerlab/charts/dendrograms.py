"""Trees, drawn with one trace a colour so that thousands of leaves stay quick."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from gowerlab.charts.style import (
    GREY,
    GUIDE,
    VERMILION,
    colour,
    figure,
    plain_all,
    points,
    short,
    stroke,
)
from gowerlab.clustering.trees import Tree

NAMED_LEAVES = 40


def leaf_places(tree: Tree, wish: np.ndarray) -> np.ndarray:
    """Each node's place along the axis.

    A merge puts first the branch whose mean `wish` is lower.
    """
    n = len(tree)
    merges = tree.linkage[:, :2].astype(int).tolist()
    sizes, totals = [1] * n + tree.linkage[:, 3].astype(int).tolist(), wish.tolist()
    for a, b in merges:
        totals.append(totals[a] + totals[b])
    places = [0.0] * (2 * n - 1)
    for node in range(2 * n - 2, n - 1, -1):
        a, b = merges[node - n]
        a, b = (a, b) if totals[a] * sizes[b] <= totals[b] * sizes[a] else (b, a)
        places[a], places[b] = places[node], places[node] + sizes[a]
    for node, (a, b) in enumerate(merges, n):
        places[node] = (places[a] + places[b]) / 2
    return np.array(places)


@dataclass(frozen=True)
class Drawing:
    """A tree, its cut into `labels` by leaf, and where its nodes go."""

    tree: Tree
    labels: np.ndarray
    places: np.ndarray

    @classmethod
    def like(cls, tree: Tree, labels: np.ndarray, model: "Drawing | None") -> "Drawing":
        """With its leaves in the order of another drawing's, as far as the tree allows."""
        if model is None:
            return cls(tree, labels, leaf_places(tree, labels))
        wish = np.interp(tree.rows, model.tree.rows, model.places[: len(model.tree)])
        return cls(tree, labels, leaf_places(tree, wish))

    def branches(self) -> list[tuple[str, np.ndarray, np.ndarray]]:
        """For each colour, the places and heights of its lines, with NaN between them."""
        n, k = len(self.tree), len(np.unique(self.labels))
        heights = np.append(np.zeros(n), self.tree.linkage[:, 2])
        a, b = self.tree.linkage[:, :2].astype(int).T
        places, gap = self.places, np.full(n - 1, np.nan)
        x = np.array([places[a], places[a], places[b], places[b], gap], np.float32).T
        y = np.array([heights[a], heights[n:], heights[n:], heights[b], gap], np.float32).T
        tops, cluster = self.tree.tops(k), np.zeros(2 * n - 1, int)
        cluster[tops[:n]] = self.labels
        cluster = cluster[tops[n:]]
        return [
            (_tint(c), x[cluster == c].ravel(), y[cluster == c].ravel()) for c in np.unique(cluster)
        ]


def dendrogram(
    drawing: Drawing,
    names: Sequence[str],
    imputed: np.ndarray,
    top: float,
    leaf_labels: np.ndarray | None = None,
) -> go.Figure:
    """`imputed` leaves get a mark. `leaf_labels` colour the leaves, if not as the branches."""
    tree, n = drawing.tree, len(drawing.tree)
    labels = drawing.labels if leaf_labels is None else leaf_labels
    few = n <= NAMED_LEAVES
    traces = [stroke(x, y, tint, 2 if few else 1) for tint, x, y in drawing.branches()]
    places, texts = drawing.places[:n].astype(np.float32), np.array(plain_all(names))

    def mark(leaves: np.ndarray, depth: float, name: str, **marker: object) -> None:
        x, y = places[leaves], np.full(leaves.sum(), -depth * top, np.float32)
        marker["size"] = 9 if few else 6
        traces.append(points(x, y, marker, text=texts[leaves], name=name, hovertemplate="%{text}"))

    for label in np.unique(labels):
        symbol = "circle" if few else "line-ns-open"
        mark(labels == label, 0.02, f"Cluster {label}", color=_tint(label), symbol=symbol)
    symbol, opacity = ("triangle-up", 1.0) if n <= 500 else ("line-ns-open", 0.4)
    mark(imputed, 0.07, "had a gap", color=GREY, symbol=symbol, opacity=opacity)
    across: dict[str, object] = {"showgrid": False, "zeroline": False, "showticklabels": few}
    if few:
        ticks = [short(name.removeprefix("Row "), 12) for name in names]
        across |= {"tickvals": places, "ticktext": ticks, "tickfont_size": 10}
    up = {"range": [-0.11 * top, 1.04 * top], "zeroline": False}
    layout = {"xaxis": across, "yaxis": up, "showlegend": False, "margin_t": 10}
    if 1 < (k := len(np.unique(drawing.labels))) < n:
        level = tree.linkage[n - k - 1 : n - k + 1, 2].mean()
        ends = {"xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level}
        layout["shapes"] = [{"type": "line", "line": GUIDE, **ends}]
    return figure(traces, f"{n:,} rows", "Merge height", 300, **layout)


def tanglegram(left: Drawing, right: Drawing, titles: tuple[str, str]) -> go.Figure:
    """Two trees facing each other, with a line joining each row's two leaves."""
    traces, levels = [], []
    for drawing, side in (left, -1), (right, 1):
        n, top = len(drawing.tree), drawing.tree.linkage[-1, 2] or 1
        levels.append(drawing.places / (n - 1))
        for tint, x, y in drawing.branches():
            traces.append(stroke(side * (0.5 + y / top), x / (n - 1), tint, 1))
    _, a, b = np.intersect1d(left.tree.rows, right.tree.rows, return_indices=True)
    moves = left.labels[a] != right.labels[b]
    joins = np.column_stack([levels[0][a], levels[1][b], np.full(len(a), np.nan)])
    for mask, name, tint in (
        (~moves, "stays in its cluster", "rgba(140,140,140,0.3)"),
        (moves, "changes cluster", VERMILION),
    ):
        x = np.tile([-0.48, 0.48, np.nan], mask.sum())
        traces.append(stroke(x, joins[mask].ravel(), tint, 1, name=name, hoverinfo="skip"))
    hidden = {"showgrid": False, "zeroline": False}
    across = hidden | {"tickvals": [-1, 1], "ticktext": plain_all(titles)}
    down = hidden | {"showticklabels": False, "autorange": "reversed"}
    return figure(traces, "Merge height, growing outwards", "Rows", 460, xaxis=across, yaxis=down)


def _tint(cluster: int) -> str:
    return colour(cluster - 1) if cluster else GREY
