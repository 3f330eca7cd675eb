"""Several distances side by side."""

import streamlit as st

import gowerlab as gl
from gowerlab.dashboard import controls, distance_picker, show, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.dashboard.views import variants as views
from gowerlab.findings import variants as findings
from gowerlab.findings.words import sampled

ROWS = 500

space = workspace.current()
table, variables = space.data.table, space.data.variables

show.title("Variants", "Does the choice of distance matter for your data?")
lead = st.container()
with st.expander("Choose the distances, or make your own"):
    distances = distance_picker.several("variants.distances", list(gl.VARIANTS))
    distance_picker.editor("variants.distances", distances)
    with st.container(horizontal=True):
        rows = controls.number("Rows to compare", "variants.rows", 50, 2000, ROWS, step=250)
        rows = min(rows, len(table))
        most, usual = max(min(50, rows - 1), 1), max(min(5, rows // 3), 1)
        k = controls.number("Neighbours", "variants.k", 1, most, usual)
        seed = controls.seed("variants.seed")

sampling = {"sample": rows if rows < len(table) else None, "seed": seed}
result = compute("Measuring", gl.compare_variants, table, variables, distances, **sampling)
reference = space.label if space.label in result.measured else next(iter(result.measured))
correlations = compute("Ranking the pairs", result.rank_correlations)
overlap = compute("Comparing neighbours", result.neighbour_overlap, k)
with lead:
    said = findings.agreement(correlations, overlap, reference, k)
    show.finding([*said, sampled(rows, len(table), seed)])
    show.warning(*result.failures.values(), *findings.left_out(result, variables))

least_alike = list(dict.fromkeys([reference, overlap[reference].idxmin()]))
controls.section(
    "variants.view",
    {
        "Agreement and curves": lambda: views.agreement(result, k),
        "Two distances": lambda: views.two_distances(result, least_alike, k),
        "Maps": lambda: views.maps(result, least_alike, k),
        "Geometry": lambda: views.geometry(result, reference),
    },
)
show.method("variants")
