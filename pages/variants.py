"""Several distances side by side."""

import numpy as np
import pandas as pd
import streamlit as st

import gowerlab as gl
from gowerlab.charts import basic
from gowerlab.charts import variants as charts
from gowerlab.charts.style import distance_colour
from gowerlab.dashboard import controls, distance_picker, show, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.distances.scales import difference_curves, in_units, numeric_scales
from gowerlab.findings import variants as findings
from gowerlab.findings.words import sampled
from gowerlab.variables.encoding import is_time

ROWS = 500

space = workspace.current()
data = space.data
table, variables = data.table, data.variables


def curves_view() -> None:
    gowers = {label: d for label, d in distances.items() if isinstance(d, gl.Gower)}
    numeric = [
        name
        for name, v in variables.items()
        if isinstance(v, gl.Numeric) and v.weight and table[name].count() > 1
    ]
    if not (numeric and gowers):
        show.text(
            "The variants change how numeric variables count, so this needs a numeric variable and"
            " a Gower distance."
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = controls.select("Numeric variable", "variants.variable", numeric, width=360)
        zoom = controls.toggle("Zoom to differences up to 1.5 IQR", "variants.zoom", True)
    unit = " (days)" if is_time(table[name]) else ""
    curves = compute(
        "Drawing the curves", difference_curves, table, name, gowers, 1.5 if zoom else None
    )
    show.chart(charts.curve_panels(curves, f"Difference from the median of {name}{unit}"), "curves")
    show.note(
        "A window (kde, knn) holds the curve at 0 for small differences, and the IQR scale makes it"
        " steeper.",
        "A conditional variant has its scale's curve, for the pairs that qualify.",
    )
    left, right = st.columns(2, gap="large")
    with right:
        label = controls.select(
            "Scale and window of",
            "variants.drawn",
            list(gowers),
            "iqr-kde1" if "iqr-kde1" in gowers else None,
        )
        scales = compute("Fitting the scales", numeric_scales, table, variables, gowers[label])
        names = {"range": "Range", "iqr": "IQR", "window": "h", "k": "k"}
        show.table(
            scales[list(names)].rename(columns=names).rename_axis("Variable").reset_index(),
            dict.fromkeys(names.values(), "%.5g"),
        )
        show.note(
            "h is the window's reach on each side of the median, and k the number of neighbours"
            " that set it."
        )
    with left:
        axis = f"{name} (days since 1970)" if unit else name
        show.chart(
            charts.scale_on_histogram(in_units(table[name]), scales.loc[name], axis), "histogram"
        )


def agreement_view() -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        show.label("The distances between all pairs of rows")
        values = {label: measured.distances for label, measured in result.measured.items()}
        show.chart(
            basic.spreads(values, "Distance (triangle: mean)", "Variant", distance_colour),
            "distributions",
        )
    with right:
        ways = {
            "Rank correlation": "Spearman's correlation over all pairs of rows.",
            "Shared neighbours": f"The share of each row's {k} nearest neighbours that both find.",
            "Trees": (
                "The adjusted Rand index between average-linkage trees. Blank where undefined pairs"
                " prevent a tree."
            ),
        }
        way = controls.buttons("How far they agree", "variants.agreement", list(ways))
        values_by_pair = correlations if way == "Rank correlation" else overlap
        if way == "Trees":
            clusters = controls.number(
                "Clusters", "variants.clusters", 2, min(12, size), min(3, size), width=160
            )
            values_by_pair = compute("Growing the trees", result.tree_agreement, clusters)
        show.chart(basic.heatmap(values_by_pair, "Variant", "Variant", way), "agreement")
        show.note(ways[way])
    show.heading("Distance against difference")
    curves_view()


def two_view() -> None:
    with st.container(horizontal=True):
        first = controls.select("First distance", "variants.first", labels, reference)
        second = controls.select(
            "Second distance", "variants.second", labels, overlap[reference].idxmin()
        )
    left, right = st.container(), st.container()
    with left:
        show.chart(
            charts.density(
                result.measured[first].distances, result.measured[second].distances, first, second
            ),
            "density",
        )
    with right:
        kept = compute("Comparing neighbours", result.neighbours_kept, first, second, k).iloc[:10]
        show.label("The rows whose neighbours change most")
        shown = table[list(variables)].iloc[kept.index].reset_index(drop=True)
        show.table(
            pd.concat(
                [
                    pd.DataFrame(
                        {"(row)": data.row_names(kept.index), "(neighbours kept)": kept.to_numpy()}
                    ),
                    shown,
                ],
                axis=1,
            ),
            {"(neighbours kept)": "percent"},
        )


def maps_view() -> None:
    with st.container(horizontal=True):
        drawn = controls.several(
            "Maps of",
            "variants.maps",
            labels,
            list(dict.fromkeys([reference, overlap[reference].idxmin()])),
            max_selections=6,
        )
        by = controls.select("Colour by", "variants.colour", list(table), next(iter(variables)))
    picked = controls.optional(
        "Row whose neighbours to show, or click a point",
        "variants.row",
        (result.positions + 1).tolist(),
        "None",
        width=360,
    )
    chosen = None if picked is None else int(np.searchsorted(result.positions, picked - 1))
    maps = compute("Drawing the maps", result.maps, drawn)
    colours, numeric = table[by].iloc[result.positions], isinstance(data.type_of(by), gl.Numeric)
    for place, (label, points) in zip(show.cells(len(maps), 2), maps.items(), strict=True):
        with place:
            near = np.empty(0, int) if chosen is None else result.measured[label].nearest(chosen, k)
            show.label(
                f"{label}: the map holds {result.measured[label].map[1]:.0%} of the variability"
            )
            figure = charts.point_map(
                points, colours, numeric, data.row_names(result.positions), chosen, near
            )
            show.chart(
                figure,
                f"map-{label}",
                on_select=lambda label=label: pick(f"chart.map-{label}"),
                selection_mode="points",
            )
            show.note(
                f"Neighbours: {', '.join(data.row_names(result.positions[near]))}."
                if len(near)
                else ""
            )


def pick(key: str) -> None:
    for point in st.session_state[key]["selection"]["points"][:1]:
        place = (
            next(iter(point["customdata"].values()))
            if isinstance(point["customdata"], dict)
            else point["customdata"][0]
        )
        controls.choose({"variants.row": int(result.positions[place]) + 1})


def geometry_view() -> None:
    shapes = compute("Checking every triple", result.shapes)
    show.finding(findings.geometry(shapes))
    left, right = st.columns(2, gap="large")
    with left:
        names = {
            "negative": "Non-Euclidean",
            "negative_of_root": "Its root",
            "broken_triangles": "Broken triangles",
        }
        show.table(
            (100 * shapes).rename(columns=names).rename_axis("Distance").reset_index(),
            dict.fromkeys(names.values(), "%.2f%%"),
        )
        show.note(
            "Non-Euclidean: the negative eigenvalues' share, for the distance and for its square"
            " root. A triangle is broken when one side is longer than the other two together."
        )
    with right:
        label = controls.select("Ordered heatmap of", "variants.heatmap", labels, reference)
        show.chart(
            charts.ordered_matrix(compute("Ordering the rows", result.ordered, label), label),
            "heatmap",
        )


show.title("Variants", "Does the choice of distance matter for your data?")
lead = st.container()
with st.expander("Choose the distances, or make your own"):
    distances = distance_picker.several("variants.distances", list(gl.VARIANTS))
    distance_picker.editor("variants.distances", distances)
    with st.container(horizontal=True):
        size = min(
            len(table),
            controls.number("Rows to compare", "variants.rows", 50, 2000, ROWS, step=250),
        )
        k = controls.number(
            "Neighbours", "variants.k", 1, max(min(50, size - 1), 1), max(min(5, size // 3), 1)
        )
        seed = controls.seed("variants.seed")
result = compute(
    "Measuring under each distance",
    gl.compare_variants,
    table,
    variables,
    distances,
    sample=size if size < len(table) else None,
    seed=seed,
)
labels = list(result.measured)
reference = space.label if space.label in labels else labels[0]
correlations = compute("Ranking the pairs", result.rank_correlations)
overlap = compute("Comparing neighbours", result.neighbour_overlap, k)
with lead:
    show.finding(
        [*findings.agreement(correlations, overlap, reference, k), sampled(size, len(table), seed)]
    )
    show.warning(*result.failures.values(), *findings.left_out(result, variables))

views = {
    "Agreement and curves": agreement_view,
    "Two distances": two_view,
    "Maps": maps_view,
    "Geometry": geometry_view,
}
views[controls.section("variants.view", list(views))]()
show.method("variants")
