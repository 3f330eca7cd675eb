"""Running pages off screen, so that a report and a script hold exactly what they show."""

import runpy
from collections.abc import Sequence

import streamlit as st

from gowerlab.dashboard import show, workspace
from gowerlab.export.recording import Block, Recording
from gowerlab.resources import APP_FOLDER, PAGES


def rehearse(pages: Sequence[str]) -> Recording:
    """Run each page once for each of its views, with the visitor's choices."""
    space, recording = workspace.current(), Recording()
    bar = st.progress(0.0)
    try:
        with st.container(key="offstage"):
            for done, page in enumerate(pages):
                bar.progress(done / len(pages), f"Running the {PAGES[page]} page")
                space.recording = recording
                recording.view, recording.views = 0, 1
                seen: set[tuple[str, str]] = set()
                while recording.view < recording.views:
                    start = len(recording.blocks)
                    with show.refusals():
                        runpy.run_path(str(APP_FOLDER / "pages" / f"{page}.py"))
                    # What a page shows in every view goes in once.
                    new = {_identity(block): block for block in recording.blocks[start:]}
                    recording.blocks[start:] = [
                        block for identity, block in new.items() if identity not in seen
                    ]
                    seen |= new.keys()
                    recording.view += 1
    finally:
        space.recording = None
    bar.empty()
    return recording


def _identity(block: Block) -> tuple[str, str]:
    if block.kind == "chart":
        return block.kind, block.content.to_json()
    if block.kind == "table":
        return block.kind, block.content[0].head(100).to_csv()
    return block.kind, str(block.content)
