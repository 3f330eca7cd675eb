"""Load a table and tag its variables."""

import streamlit as st

from gowerlab.charts.gaps import gap_pattern
from gowerlab.dashboard import controls, files, show, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.dashboard.views import decisions, tagging
from gowerlab.datasets.samples import SAMPLES
from gowerlab.datasets.summaries import gap_patterns
from gowerlab.errors import counted
from gowerlab.findings.data import overview
from gowerlab.findings.words import first_of

PREVIEW_ROWS = 1000

space = workspace.current()
data = space.data


def open_sample(key: str) -> None:
    if name := st.session_state[key]:
        space.open_sample(name)


def gaps() -> None:
    patterns, counts = compute("Finding the patterns", gap_patterns, data.table)
    if not patterns.shape[1]:
        show.text("No cell is missing.")
        return
    show.chart(gap_pattern(patterns, counts), "gaps")
    show.note(
        "Each line is one combination of gaps.",
        f"These, the commonest, cover {counts.sum():,} of the {len(data.table):,} rows.",
    )
    if data.not_applicable is not None:
        marked = counted(data.not_applicable.sum().sum(), "cell")
        show.note(f"Marked as not applicable, and never imputed: {marked}.")


def cells() -> None:
    show.table(data.table.iloc[:PREVIEW_ROWS])
    show.note(first_of(PREVIEW_ROWS, len(data.table), "rows"))
    files.download_table("the table as read", data.table, "table")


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
        args=(key,),
        placeholder="Replaces your table",
    )
    show.note(data.source)
decisions.retry_refused()
decisions.doubts()

views = {"Variables": tagging.draw, "Gaps": gaps, "Cells": cells}
controls.section("data.view", views if space.sample else views | {"Reading": decisions.every})
show.method("data")
