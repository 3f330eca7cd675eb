"""The Variants page's views of several distances on the same rows."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from gowerlab.charts import basic
from gowerlab.charts import variants as charts
from gowerlab.charts.maps import point_map
from gowerlab.charts.style import distance_colour
from gowerlab.dashboard import controls, files, show, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.distances.gower import Gower
from gowerlab.distances.scales import difference_curves, in_units, numeric_scales
from gowerlab.findings import variants as findings
from gowerlab.studies.variants import VariantComparison
from gowerlab.variables.encoding import is_time
from gowerlab.variables.types import Numeric


def agreement(result: VariantComparison, k: int) -> None:
    left, right = st.columns([3, 5], gap="medium")
    with left:
        show.label("The distances between all pairs")
        values = {label: measured.distances for label, measured in result.measured.items()}
        figure = basic.spreads(values, "Distance (triangle: mean)", "Variant", distance_colour)
        show.chart(figure, "distributions")
    with right:
        ways = {
            "Rank correlation": "Spearman's correlation over all pairs of rows.",
            "Shared neighbours": f"The share of each row's {k} nearest neighbours that both find.",
            "Trees": "The adjusted Rand index between average-linkage trees, where both exist.",
        }
        way = controls.buttons("How far they agree", "variants.agreement", list(ways))
        if way == "Rank correlation":
            indices = compute("Ranking the pairs", result.rank_correlations)
        elif way == "Shared neighbours":
            indices = compute("Comparing neighbours", result.neighbour_overlap, k)
        else:
            most = min(12, len(result.positions))
            cut = controls.number("Clusters", "variants.clusters", 2, most, min(3, most), width=160)
            indices = compute("Growing the trees", result.tree_agreement, cut)
        show.chart(basic.heatmap(indices, "Variant", "Variant", way), "agreement")
        show.note(ways[way])
    show.heading("Distance against difference")
    distances = {label: measured.fitted.distance for label, measured in result.measured.items()}
    _curves({label: d for label, d in distances.items() if isinstance(d, Gower)})


def _curves(gowers: dict[str, Gower]) -> None:
    data = workspace.current().data
    table, variables = data.table, data.variables
    numeric = [name for name, v in variables.items() if isinstance(v, Numeric) and v.weight]
    numeric = [name for name in numeric if table[name].count() > 1]
    if not (numeric and gowers):
        show.text("This needs a numeric variable and a Gower distance.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = controls.select("Numeric variable", "variants.variable", numeric, width=360)
        zoom = controls.toggle("Zoom to differences up to 1.5 IQR", "variants.zoom", True)
    dated, reach = is_time(table[name]), 1.5 if zoom else None
    curves = compute("Drawing the curves", difference_curves, table, name, gowers, reach)
    axis = f"Difference from the median of {name}" + " (days)" * dated
    show.chart(charts.curve_panels(curves, axis), "curves")
    show.note(
        "A window (kde, knn) holds the curve at 0 for small differences, and the IQR scale makes it"
        " steeper.",
        "A conditional variant has its scale's curve, for the pairs that qualify.",
    )
    left, right = st.columns(2, gap="large")
    with right:
        first = "iqr-kde1" if "iqr-kde1" in gowers else None
        label = controls.select("Scale and window of", "variants.drawn", list(gowers), first)
        scales = compute("Fitting the scales", numeric_scales, table, variables, gowers[label])
        names = {"range": "Range", "iqr": "IQR", "window": "h", "k": "k"}
        shown = scales[list(names)].rename(columns=names)
        show.table(shown, dict.fromkeys(shown, "%.5g"), index="Variable")
        show.note("h is the window's reach around the median, and k the neighbours that set it.")
    with left:
        axis = f"{name} (days since 1970)" if dated else name
        figure = charts.scale_on_histogram(in_units(table[name]), scales.loc[name], axis)
        show.chart(figure, "histogram")


def two_distances(result: VariantComparison, pair: list[str], k: int) -> None:
    data, labels = workspace.current().data, list(result.measured)
    with st.container(horizontal=True):
        first = controls.select("First distance", "variants.first", labels, pair[0])
        second = controls.select("Second distance", "variants.second", labels, pair[-1])
    across, up = (result.measured[label].distances for label in (first, second))
    show.chart(charts.density(across, up, first, second), "density")
    kept = compute("Comparing neighbours", result.neighbours_kept, first, second, k).iloc[:10]
    show.label("The rows whose neighbours change most")
    rows = data.table[list(data.variables)].iloc[kept.index].set_axis(data.row_names(kept.index))
    rows.insert(0, "(neighbours kept)", kept.to_numpy(), allow_duplicates=True)
    show.table(rows, {"(neighbours kept)": "percent"}, index="(row)")


def maps(result: VariantComparison, pair: list[str], k: int) -> None:
    data, landmarks, labels = workspace.current().data, result.positions, list(result.measured)
    with st.container(horizontal=True):
        drawn = controls.several("Maps of", "variants.maps", labels, pair, max_selections=6)
        first = next(iter(data.variables))
        by = controls.select("Colour by", "variants.colour", list(data.table), first)
        rows = (landmarks + 1).tolist()
        picked = controls.optional(
            "Show the neighbours of row", "variants.row", rows, "Click a point"
        )
    chosen = None if picked is None else int(np.searchsorted(landmarks, picked - 1))
    places = compute("Placing every row", result.maps, drawn)
    colours = data.table[by].iloc[landmarks], isinstance(data.type_of(by), Numeric)
    names = data.row_names(landmarks)
    for place, (label, every) in zip(show.cells(len(places), 2), places.items(), strict=True):
        measured, key = result.measured[label], f"map-{label}"
        near = np.empty(0, int) if chosen is None else measured.nearest(chosen, k)
        figure = point_map(every, landmarks, *colours, names, chosen, near)
        with place:
            show.label(f"{label}: the map holds {measured.held:.0%} of the variability")
            pick = partial(_pick, f"chart.{key}", landmarks)
            show.chart(figure, key, on_select=pick, selection_mode="points")
            if len(near):
                show.note(f"Neighbours: {', '.join(names[at] for at in near)}.")
    show.note(
        "Rows that lie close on a map are at a small distance, as far as two dimensions allow.",
        findings.landmarks(len(landmarks), len(data.table)),
    )
    columns = {f"{label}_{axis + 1}": places[label][:, axis] for label in places for axis in (0, 1)}
    added = pd.DataFrame(columns, copy=False).add_prefix("map_")
    files.download_dataset("every row with its coordinates", data, "maps", added=added)


def _pick(key: str, landmarks: np.ndarray) -> None:
    for point in st.session_state[key]["selection"]["points"]:
        if custom := point.get("customdata"):  # the shade and the spokes have none
            place = next(iter(custom.values() if isinstance(custom, dict) else custom))
            controls.choose({"variants.row": int(landmarks[place]) + 1})


def geometry(result: VariantComparison, reference: str) -> None:
    shapes = compute("Checking every triple", result.shapes)
    show.finding(findings.geometry(shapes))
    left, right = st.columns(2, gap="large")
    with left:
        names = {
            "negative": "Non-Euclidean",
            "negative_of_root": "Its root",
            "broken_triangles": "Triangles",
        }
        shown = 100 * shapes.rename(columns=names)
        show.table(shown, dict.fromkeys(shown, "%.2g%%"), index="Distance")
        show.note(
            "Non-Euclidean: the negative eigenvalues' share, for the distance and its square root.",
            "Triangles: the triples of rows with one side longer than the other two together.",
        )
    with right:
        labels = list(result.measured)
        label = controls.select("Ordered heatmap of", "variants.heatmap", labels, reference)
        square = compute("Ordering the rows", result.ordered, label)
        show.chart(charts.ordered_matrix(square, label), "heatmap")
