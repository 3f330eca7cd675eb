"""Settings, a script, a report and the matrix, to repeat and cite the work."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from gowerlab.clustering.trees import LINKAGES
from gowerlab.dashboard import controls, files, show, workspace
from gowerlab.dashboard.rehearsal import rehearse
from gowerlab.datasets.writing import write_table
from gowerlab.distances.fitting import fit
from gowerlab.distances.sampling import sample_rows
from gowerlab.errors import quote
from gowerlab.export.matrix import MOST_ROWS, matrix_file
from gowerlab.export.python_script import python_script
from gowerlab.export.r_script import R_TABLE, r_script, r_table
from gowerlab.export.report import html_report
from gowerlab.export.settings import dump_settings, parse_settings
from gowerlab.findings.words import sampled

PAGES = {
    "contributions": "Contributions",
    "variants": "Variants",
    "clustering": "Clustering",
    "hotdeck": "Hot deck",
    "studies": "Studies",
    "regression": "Regression",
}
LOADING = {
    "csv": 'd <- as.dist(read.csv("distances.csv", row.names = 1, check.names = FALSE))  # R',
    "npz": (
        'tree = scipy.cluster.hierarchy.linkage(numpy.load("distances.npz")["distances"],'
        ' "average")'
    ),
}

space = workspace.current()
data = space.data


def restore(upload: workspace.Upload) -> None:
    misfits = space.restore(parse_settings(upload.content))
    advice = ["If another table is meant, load it on the Data page, and then these settings again."]
    space.messages.append(
        ("warning", " ".join(["Loaded in part.", *misfits[:8], *advice]))
        if misfits
        else ("success", f"Restored the settings in {quote(upload.name)}.")
    )


def settings() -> None:
    show.text(
        "A small file with the reading options, tags, weights, distance, and every page's choices"
        " and seeds. To restore the work, load the same table and then this file."
    )
    files.download(
        "Save the settings",
        dump_settings(space.settings()),
        "gowerlab-settings.json",
        mime="application/json",
        type="primary",
    )
    files.uploader("Load settings", "settings", restore, (".json",), max_upload_size=5)
    show.note(
        "With a sample loaded, the address of any page carries the settings too, so that a link is"
        " enough."
    )


def script_and_report(is_script: bool) -> None:
    pages = controls.several(
        "Pages to include", "export.pages", list(PAGES), list(PAGES)[:4], format_func=PAGES.get
    )
    recording = rehearse(pages)
    if is_script:
        script = python_script(data, space.sample, space.distance, recording)
        files.download("Download the Python script", script, "analysis.py", type="primary")
        show.note(
            "It runs as it is, wherever GowerLab is installed."
            if space.sample
            else f"Run it in the folder that holds {quote(data.name)}."
        )
        st.code(script, height=480)
    else:
        files.download(
            "Download the HTML report",
            partial(html_report, data, space.distance, recording.blocks),
            "report.html",
            mime="text/html",
            type="primary",
        )
        counts = [
            sum(block.kind == kind for block in recording.blocks)
            for kind in ("finding", "chart", "table")
        ]
        show.text(
            "One file that opens without a network, with {} findings, {} charts and {} tables, and"
            " a methods paragraph with references.".format(*counts)
        )
        show.note("Some tables show rows of your data, so look it over before you pass it on.")


def r_equivalent() -> None:
    linkage = space.choices.get("clustering.linkage")
    script = r_script(data, space.distance, linkage if linkage in LINKAGES else "average")
    show.text("The same distance and tree with R's daisy and hclust. Put both files in one folder.")
    with st.container(horizontal=True):
        files.download("Download the R script", script, "analysis.R", type="primary")
        files.download(
            "Download the table as read", partial(write_table, r_table(data), "csv"), R_TABLE
        )
    st.code(script, "r", height=420)


def matrix() -> None:
    fit(data.table, data.variables, space.distance)  # a download cannot show a refusal
    seed = controls.seed("export.seed") if len(data.table) > MOST_ROWS["csv"] else 0
    for file_format, title in (
        ("csv", "A square CSV with row names, for R"),
        ("npz", "Condensed, with the names, for SciPy"),
    ):
        positions = sample_rows(len(data.table), MOST_ROWS[file_format], seed)
        files.download(
            title,
            partial(matrix_file, data, space.distance, positions, file_format),
            f"distances.{file_format}",
        )
        st.code(LOADING[file_format], None)
        show.warning(
            sampled(len(positions), len(data.table), seed),
            "gl.pdist gives the whole matrix." if len(positions) < len(data.table) else "",
        )


show.title("Export", "Take the work with you, to repeat it or cite it.")
show.finding(
    [
        (
            f"Everything here is for {quote(data.name)} under {quote(space.distance.label)},"
            " with your choices on each page."
        ),
        "To save a chart as SVG, use the camera in its top right corner.",
    ]
)
views: dict[str, Callable[[], None]] = {
    "Settings": settings,
    "Python script": partial(script_and_report, True),
    "R equivalent": r_equivalent,
    "HTML report": partial(script_and_report, False),
    "Distance matrix": matrix,
}
with show.refusals():
    views[controls.section("export.view", list(views))]()
show.method("export")
