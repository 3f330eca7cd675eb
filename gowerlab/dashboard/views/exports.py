"""The Export page's files."""

from collections import Counter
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
from gowerlab.export.recording import Recording
from gowerlab.export.report import html_report
from gowerlab.export.settings import dump_settings, parse_settings
from gowerlab.findings.words import sampled
from gowerlab.resources import PAGES

_ANALYSES = [page for page in PAGES if page not in ("data", "lessons", "export")]
_MATRICES = {
    "csv": "A square CSV with row names, for R",
    "npz": "Condensed, with the names, for SciPy",
}
_LOADING = {
    "csv": 'd <- as.dist(read.csv("distances.csv", row.names = 1, check.names = FALSE))',
    "npz": 'scipy.cluster.hierarchy.linkage(numpy.load("distances.npz")["distances"], "average")',
}


def settings() -> None:
    show.text(
        "A small file with the reading options, tags, weights, distance, and every page's choices"
        " and seeds. To restore the work, load the same table and then this file."
    )
    text, name = dump_settings(workspace.current().settings()), "gowerlab-settings.json"
    files.download("Save the settings", text, name, mime="application/json", type="primary")
    files.uploader("Load settings", "settings", _restore, (".json",), max_upload_size=5)
    show.note("With a sample loaded, any page's address carries the settings, so a link is enough.")


def _restore(upload: workspace.Upload) -> None:
    space = workspace.current()
    if misfits := space.restore(parse_settings(upload.content)):
        advice = "If another table is meant, load it on the Data page, and then this file again."
        space.messages.append(("warning", " ".join(["Loaded in part.", *misfits[:8], advice])))
    else:
        space.messages.append(("success", f"Restored the settings in {quote(upload.name)}."))


def script() -> None:
    space = workspace.current()
    code = python_script(space.data, space.sample, space.distance, _rehearsed())
    files.download("Download the Python script", code, "analysis.py", type="primary")
    if space.sample:
        show.note("It runs as it is, wherever GowerLab is installed.")
    else:
        show.note(f"Run it in the folder that holds {quote(space.data.name)}.")
    st.code(code, height=480)


def report() -> None:
    space, blocks = workspace.current(), _rehearsed().blocks
    page = partial(html_report, space.data, space.distance, blocks)
    files.download(
        "Download the HTML report", page, "report.html", mime="text/html", type="primary"
    )
    kinds = Counter(block.kind for block in blocks)
    show.text(
        f"One file that opens without a network, with {kinds['finding']} findings, {kinds['chart']}"
        f" charts and {kinds['table']} tables, and a methods paragraph with references."
    )
    show.note("Some tables show rows of your data, so look it over before you pass it on.")


def _rehearsed() -> Recording:
    space, key = workspace.current(), "export.pages"
    changed = {choice.partition(".")[0] for choice in space.choices}
    used = [page for page in _ANALYSES if PAGES[page] in space.visited or page in changed]
    usual = used or _ANALYSES[:4]
    return rehearse(
        controls.several("Pages to include", key, _ANALYSES, usual, format_func=PAGES.get)
    )


def r_equivalent() -> None:
    space = workspace.current()
    linkage = space.choices.get("clustering.linkage")
    code = r_script(space.data, space.distance, linkage if linkage in LINKAGES else "average")
    show.text(
        "The same distance with R's daisy, and with hclust the tree that Clustering calls “Gaps"
        " skipped”. Put both files in one folder."
    )
    with st.container(horizontal=True):
        files.download("Download the R script", code, "analysis.R", type="primary")
        table = partial(write_table, r_table(space.data), "csv")
        files.download("Download the table as read", table, R_TABLE)
    st.code(code, "r", height=420)


def matrix() -> None:
    space = workspace.current()
    data, n = space.data, len(space.data.table)
    fit(data.table, data.variables, space.distance)  # a download cannot show a refusal
    seed = controls.seed("export.seed") if n > MOST_ROWS["csv"] else 0
    for file_format, title in _MATRICES.items():
        positions = sample_rows(n, MOST_ROWS[file_format], seed)
        content = partial(matrix_file, data, space.distance, positions, file_format)
        files.download(title, content, f"distances.{file_format}")
        st.code(_LOADING[file_format], None)
        if len(positions) < n:
            show.warning(sampled(len(positions), n, seed), "gl.pdist gives the whole matrix.")
