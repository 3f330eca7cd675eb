"""Trees, drawn with one trace a colour so that thousands of leaves stay quick."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from gowerlab.charts.style import GREY, colour, figure, plain_all, short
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
        return cls(
            tree,
            labels,
            leaf_places(
                tree, np.interp(tree.rows, model.tree.rows, model.places[: len(model.tree)])
            ),
        )

    def branches(self) -> list[tuple[str, np.ndarray, np.ndarray]]:
        """For each colour, the places and heights of its lines, with NaN between them."""
        n, k = len(self.tree), len(np.unique(self.labels))
        heights = np.append(np.zeros(n), self.tree.linkage[:, 2])
        a, b = self.tree.linkage[:, :2].astype(int).T
        gap = np.full(n - 1, np.nan)
        x = np.column_stack(
            [self.places[a], self.places[a], self.places[b], self.places[b], gap]
        ).astype(np.float32)
        y = np.column_stack([heights[a], heights[n:], heights[n:], heights[b], gap]).astype(
            np.float32
        )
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
    width = 2 if n <= NAMED_LEAVES else 1
    traces = [
        go.Scatter(x=x, y=y, mode="lines", line={"color": tint, "width": width}, hoverinfo="skip")
        for tint, x, y in drawing.branches()
    ]
    places, texts = drawing.places[:n].astype(np.float32), np.array(plain_all(names))
    size = 9 if n <= NAMED_LEAVES else 6
    for label in np.unique(labels):
        own = labels == label
        marker = {
            "color": _tint(label),
            "size": size,
            "symbol": "circle" if n <= NAMED_LEAVES else "line-ns-open",
        }
        traces.append(
            go.Scatter(
                x=places[own],
                y=np.full(own.sum(), -0.02 * top, np.float32),
                mode="markers",
                marker=marker,
                text=texts[own],
                name=f"Cluster {label}",
                hovertemplate="%{text}",
            )
        )
    marker = {
        "color": GREY,
        "size": size,
        "symbol": "triangle-up" if n <= 500 else "line-ns-open",
        "opacity": 1 if n <= 500 else 0.4,
    }
    traces.append(
        go.Scatter(
            x=places[imputed],
            y=np.full(imputed.sum(), -0.07 * top, np.float32),
            mode="markers",
            marker=marker,
            text=texts[imputed],
            name="had a gap",
            hovertemplate="%{text}",
        )
    )
    axis: dict[str, object] = {
        "showgrid": False,
        "zeroline": False,
        "showticklabels": n <= NAMED_LEAVES,
    }
    if n <= NAMED_LEAVES:
        axis |= {
            "tickvals": places,
            "ticktext": [short(name.removeprefix("Row "), 12) for name in names],
            "tickfont_size": 10,
        }
    chart = figure(
        traces,
        f"{n:,} rows",
        "Merge height",
        300,
        showlegend=False,
        xaxis=axis,
        yaxis={"range": [-0.11 * top, 1.04 * top], "zeroline": False},
        margin_t=10,
    )
    k = len(np.unique(drawing.labels))
    if 1 < k < n:
        level = tree.linkage[n - k - 1 : n - k + 1, 2].mean()
        chart.update_layout(
            shapes=[
                {
                    "type": "line",
                    "xref": "paper",
                    "x0": 0,
                    "x1": 1,
                    "y0": level,
                    "y1": level,
                    "line": {"color": GREY, "dash": "dot", "width": 1},
                }
            ]
        )
    return chart


def tanglegram(left: Drawing, right: Drawing, titles: tuple[str, str]) -> go.Figure:
    """Two trees facing each other, with a line joining each row's two leaves."""
    traces, levels = [], []
    for drawing, side in (left, -1), (right, 1):
        n, top = len(drawing.tree), drawing.tree.linkage[-1, 2] or 1
        levels.append(drawing.places / (n - 1))
        traces += [
            go.Scatter(
                x=side * (0.5 + y / top),
                y=x / (n - 1),
                mode="lines",
                line={"color": tint, "width": 1},
                hoverinfo="skip",
                showlegend=False,
            )
            for tint, x, y in drawing.branches()
        ]
    _, a, b = np.intersect1d(left.tree.rows, right.tree.rows, return_indices=True)
    moves = left.labels[a] != right.labels[b]
    for mask, name, line in (
        (~moves, "stays in its cluster", "rgba(140,140,140,0.3)"),
        (moves, "changes cluster", "#D55E00"),
    ):
        y = np.column_stack(
            [levels[0][a[mask]], levels[1][b[mask]], np.full(mask.sum(), np.nan)]
        ).ravel()
        traces.append(
            go.Scatter(
                x=np.tile([-0.48, 0.48, np.nan], mask.sum()),
                y=y,
                mode="lines",
                name=name,
                line={"color": line, "width": 1},
                hoverinfo="skip",
            )
        )
    hidden = {"showgrid": False, "zeroline": False}
    axes = {
        "xaxis": hidden | {"tickvals": [-1, 1], "ticktext": plain_all(titles)},
        "yaxis": hidden | {"showticklabels": False, "autorange": "reversed"},
    }
    return figure(traces, "Merge height, growing outwards", "Rows", 460, **axes)


def _tint(cluster: int) -> str:
    return colour(cluster - 1) if cluster else GREY
