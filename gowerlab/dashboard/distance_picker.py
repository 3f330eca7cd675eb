"""Choosing a set of distances, and making one's own."""

from collections.abc import Sequence

import streamlit as st

from gowerlab.dashboard import controls, show, workspace
from gowerlab.distances.catalogue import Distance
from gowerlab.distances.gower import SCALES, Gower, KernelWindow, NeighbourWindow

MOST = 30
_HELP = "The paper's ten variants, fifteen measures for labels, two on dummies, and your own."


def several(key: str, default: Sequence[str]) -> dict[str, Distance]:
    offered = workspace.current().distances
    labels = controls.several(
        "Distances", key, [*offered], default, help=_HELP, max_selections=MOST
    )
    return {label: offered[label] for label in labels}


def editor(key: str, chosen: dict[str, Distance]) -> None:
    """Make a Gower distance, to add to the set under `key` or to use on every page."""
    space = workspace.current()
    if space.recording:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scale = controls.select("Scale", "custom.scale", list(SCALES))
        kind = controls.select("Window", "custom.window", ["none", "kernel", "neighbours"])
        window: KernelWindow | NeighbourWindow | None = None
        if kind == "kernel":
            window = KernelWindow(controls.number("c", "custom.c", 0.0, 100.0, 1.06, step=0.1))
        elif kind == "neighbours":
            k = controls.number("k (0 for √n)", "custom.k", 0, 10**6, 0)
            window = NeighbourWindow(k or None)
        limit = controls.optional(
            "Mismatch limit", "custom.limit", list(range(11)), "Not conditional"
        )
        own = Gower(scale, window, limit)

        def add(activate: bool) -> None:
            if own.label not in space.distances:
                space.custom.append(own)
            controls.choose({key: list(dict.fromkeys([*chosen, own.label]))[-MOST:]})
            if activate:
                controls.choose({workspace.ACTIVE: own.label})

        controls.button(f"Add {show.literal(own.label)}", add, False)
        controls.button("Add and make active", add, True)
