"""What surrounds every page: the workspace, the sidebar, messages, and the shareable address."""

import os
import sys
import warnings
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser

from gowerlab.dashboard import controls, show, sidebar, workspace
from gowerlab.dashboard.launcher import FILE_VARIABLE
from gowerlab.dashboard.workspace import Upload, Workspace
from gowerlab.datasets.reading import file_bytes
from gowerlab.datasets.samples import SAMPLES, load_sample
from gowerlab.errors import GowerLabWarning
from gowerlab.export.settings import dump_settings, parse_settings

FIRST_SAMPLE = "penguins"

# Pages say these things themselves, and a server's log is no place for users' column names.
warnings.filterwarnings("ignore", category=GowerLabWarning)

# The server would pass any upload over 1 MB through a temporary file.
MultiPartParser.spool_max_size = sys.maxsize


def run(page: Any) -> None:
    st.set_page_config(page_title=f"{page.title} · GowerLab", page_icon="📐", layout="wide")
    st.html(show.STYLE)
    if "workspace" not in st.session_state:
        _start()
    space = workspace.current()
    _write_address(space)
    with st.sidebar:
        sidebar.draw()
    with st.container():
        while space.messages:
            kind, words = space.messages.pop(0)
            if kind == "success":
                st.toast(show.literal(words))
            else:  # the button that led to it may be far down the page
                getattr(show, kind)(words)
                st.toast("See the message at the top of the page.")
    space.visited.add(page.title)
    with show.refusals():
        page.run()


def apologise(error: Exception) -> bool:
    """In place of Streamlit's own message, which sends users to its cloud service."""
    show.error(
        f"GowerLab hit a fault of its own here ({type(error).__name__}). Your data and tags are"
        " intact.",
        "The window that runs it has the details.",
    )
    return True


def _start() -> None:
    asked = st.query_params.get("sample")
    name = asked if asked in SAMPLES else FIRST_SAMPLE
    data = load_sample(name)
    space = st.session_state["workspace"] = Workspace(data, data, name)
    if "settings" in st.query_params:
        controls.guarded(_restore, space, st.query_params["settings"])
    elif asked is None and (path := os.environ.get(FILE_VARIABLE)):
        with st.spinner("Reading the file"):
            controls.guarded(
                lambda: space.open_file(Upload(Path(path).name, file_bytes(Path(path))))
            )


def _restore(space: Workspace, text: str) -> None:
    if misfits := space.restore(parse_settings(text)):
        space.messages.append(("warning", " ".join(misfits)))


def _write_address(space: Workspace) -> None:
    """On a sample, the address carries the settings.

    Nothing about a user's own files goes there.
    """
    wanted = {}
    if space.sample and space.donors is None:
        settings = space.settings(changes_only=True)
        if settings.tags or settings.custom or settings.choices:
            wanted = {"sample": space.sample, "settings": dump_settings(settings, compact=True)}
        elif space.sample != FIRST_SAMPLE or FILE_VARIABLE in os.environ:
            wanted = {"sample": space.sample}
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)
