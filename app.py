"""The dashboard's navigation. Start it with `gowerlab` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from gowerlab.dashboard import frame

PAGES = [
    ("data", "Data", "table"),
    ("contributions", "Contributions", "balance"),
    ("variants", "Variants", "stacked_line_chart"),
    ("clustering", "Clustering", "account_tree"),
    ("hotdeck", "Hot deck", "swap_horiz"),
]


def main() -> None:
    folder = Path(__file__).resolve().parent / "pages"
    pages = [
        st.Page(folder / f"{name}.py", title=title, icon=f":material/{icon}:")
        for name, title, icon in PAGES
    ]
    frame.run(st.navigation(pages))


# With st.App, a deep link on a cold server still comes through main().
app = st.App(main)
