"""What surrounds every page: the tab's work, the sidebar, the title and any notice."""

import gc
import os
import sys
import threading
import warnings
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser

from gowerlab.dashboard import address, kept, navigation, sidebar, text, workspace
from gowerlab.dashboard.launcher import FILE_VARIABLE
from gowerlab.dashboard.progress import ScreenRunner
from gowerlab.dashboard.workspace import Notice, Workspace
from gowerlab.datasets.reading import file_bytes
from gowerlab.errors import GowerLabError, GowerLabWarning, quote
from gowerlab.projects.history import History
from gowerlab.projects.inputs import Inputs
from gowerlab.projects.project import File, Project, Source

_SENDING_SECONDS = 0.2
_EXPIRED = (
    "This tab's work is no longer on the server: it expired, or the server was restarted. Open your"
    " project file or table again. Meanwhile, this is {}."
)

# Pages say these things themselves, and a server's log is no place for users' column names.
warnings.filterwarnings("ignore", category=GowerLabWarning)

# The server would pass any upload over 1 MB through a temporary file, and has no option against it.
MultiPartParser.spool_max_size = sys.maxsize

# Garbage is collected after every run, which need not walk the libraries' objects each time.
gc.freeze()


def run(page: Any) -> None:
    try:
        _draw(page)
    finally:
        # A collection stops every thread, so it waits until the page's last charts have been sent.
        threading.Timer(_SENDING_SECONDS, gc.collect).start()


def _draw(page: Any) -> None:
    st.set_page_config(page_title=f"{page.title} · GowerLab", page_icon="📐", layout="wide")
    st.html(text.STYLE)
    lesson, token_place = page.title == "Lessons", st.sidebar.container()
    if "workspace" not in st.session_state:
        with token_place:
            found = kept.ask_the_tab()
        if found:
            _start(found, lesson)
            st.session_state["page"] = page.title
            st.rerun()
        return
    space = workspace.current()
    with token_place:
        kept.keep()
    if st.query_params.to_dict() != (query := address.link(space.project, lesson)):
        st.query_params.from_dict(query)
    st.title(page.title, anchor=False)
    with st.container():
        _notice(space, page.title)
    with st.sidebar:
        sidebar.draw(Inputs(space.project, ScreenRunner(space.runner, st.empty())))
    page.run()
    navigation.next_step(page.title, space.inputs)


def apologise(error: Exception) -> bool:
    """In place of Streamlit's own message, which sends users to its cloud service."""
    st.error(
        f"GowerLab hit a fault of its own here ({type(error).__name__}). Your data and tags are"
        " intact. The window that runs it has the details."
    )
    return True


def _start(found: kept.Found, lesson: bool) -> None:
    query = st.query_params.to_dict()
    space = Workspace(found.history or History(Project(Source(kept.FIRST_SAMPLE))))
    if not found.history and "sample" not in query and (path := os.environ.get(FILE_VARIABLE)):
        with st.spinner("Reading the file"):
            try:
                space.open_file(File(Path(path).name, file_bytes(Path(path))))
            except GowerLabError as refusal:
                space.notice = Notice("error", str(refusal))
    address.follow(space, query, lesson)
    if found.expired:
        space.notice = Notice("warning", _EXPIRED.format(quote(space.project.main.name)))
    st.session_state["workspace"] = space


def _notice(space: Workspace, title: str) -> None:
    if st.session_state.get("page", title) != title:
        space.notice = None
    if notice := space.notice:
        getattr(st, notice.kind)(text.literal(notice.words))
        if st.session_state.get("notice") is not notice:  # its button may be far down the page
            st.toast(
                text.literal(notice.words)
                if notice.kind == "success"
                else "See the message at the top of the page."
            )
    st.session_state["page"], st.session_state["notice"] = title, notice
