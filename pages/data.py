"""Load a table and tag its variables."""

import streamlit as st

from gowerlab.charts.gaps import gap_pattern
from gowerlab.dashboard import controls, decisions, files, show, tagging, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.datasets.samples import SAMPLES
from gowerlab.datasets.tags import gap_patterns
from gowerlab.errors import counted
from gowerlab.findings.data import overview

IN_PLAIN_VIEW = 5
MOST_LISTED = 100
PREVIEW_ROWS = 1000

space = workspace.current()
data = space.data


def open_sample() -> None:
    if name := st.session_state[key]:
        space.open_sample(name)


show.title("Data", "Load a table, and say what each column is. Your data stays on this machine.")
show.finding(compute("Counting the gaps", overview, data))

upload, sample = st.columns([3, 2])
with upload:
    files.uploader("Upload CSV, Excel, SPSS, Stata, SAS or Parquet", "data", space.open_file)
with sample:
    key = f"sample.{space.edition}"
    st.selectbox(
        "Or pick a sample",
        list(SAMPLES),
        list(SAMPLES).index(space.sample) if space.sample else None,
        lambda name: SAMPLES[name]["title"],
        key,
        on_change=open_sample,
        placeholder="Replaces your table",
    )
    show.note(data.source)
decisions.retry_refused()

# A question leaves a column unused until it is answered, so questions come first.
doubts = [
    d
    for status in ("open", "check")
    for d in data.decisions
    if d.status == status and (d.option or not d.column)
]
if doubts:
    with st.container(border=True):
        show.label("Please check how the file was read")
        decisions.listed(doubts[:IN_PLAIN_VIEW], "doubt")
        if len(doubts) > IN_PLAIN_VIEW:
            show.note(f"{len(doubts) - IN_PLAIN_VIEW:,} more are under “Reading”.")

view = controls.section(
    "data.view", ["Variables", "Gaps", "Cells"] + (["Reading"] if space.sample is None else [])
)
if view == "Variables":
    tagging.variables_table()
    several, levels = st.columns(2, gap="large")
    with several:
        tagging.retag_several()
    with levels, show.refusals():
        tagging.levels_editor()
elif view == "Gaps":
    patterns, counts = compute("Finding the patterns", gap_patterns, data.table)
    if patterns.shape[1]:
        show.chart(gap_pattern(patterns, counts), "gaps")
        show.note(
            f"Each line is one combination of gaps. These, the commonest, cover {counts.sum():,} of"
            f" the {len(data.table):,} rows."
        )
    else:
        show.text("No cell is missing.")
    if data.not_applicable is not None:
        show.note(
            "Marked as not applicable, and never imputed:"
            f" {counted(data.not_applicable.sum().sum(), 'cell')}."
        )
elif view == "Cells":
    show.table(data.table.iloc[:PREVIEW_ROWS])
    show.note(
        f"The first {PREVIEW_ROWS:,} rows, as read." if len(data.table) > PREVIEW_ROWS else ""
    )
    files.download_table("the table as read", data.table, "table")
else:
    show.heading("Missing codes and cell types")
    decisions.column_options()
    show.heading("Every decision that the reader made")
    pages = range(0, len(data.decisions), MOST_LISTED)
    start = (
        controls.select(
            "From decision", "data.decisions", pages, format_func=lambda at: str(at + 1)
        )
        if len(pages) > 1
        else 0
    )
    decisions.listed(data.decisions[start : start + MOST_LISTED], "decision")

show.method("data")
