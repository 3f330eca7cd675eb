"""What surrounds every page: the style, the sidebar, and refusals shown as messages."""

from typing import Any

import streamlit as st

from gowerlab.dashboard import show, sidebar


def run(page: Any) -> None:
    st.set_page_config(page_title=f"{page.title} · GowerLab", page_icon="📐", layout="wide")
    st.html(show.STYLE)
    with show.refusals():
        with st.sidebar:
            sidebar.draw()
        page.run()
