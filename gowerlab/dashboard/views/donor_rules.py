"""The Hot deck page's controls for who may give and receive."""

from typing import Any

import streamlit as st

from gowerlab.dashboard import controls, files, filters, show, workspace
from gowerlab.dashboard.computing import compute, table_of
from gowerlab.findings.hotdeck import unlike
from gowerlab.imputation.diagnostics import unlike_donors
from gowerlab.imputation.hotdeck import HotDeck

_RECEIVING = "hotdeck.receiving"
_CAP = "The most that one donor may give. With a cap, the total distance is minimised."
_WIDEN = "Where a class has no donor, drop class variables, last first"


def arguments() -> dict[str, Any]:
    """Draw the controls, and return them as `hotdeck`'s arguments."""
    space = workspace.current()
    data, source = space.data, space.donors or space.data
    with st.container(horizontal=True):
        k = controls.number("Draw among the nearest", "hotdeck.k", 1, 100, 1)
        cap = controls.number("Uses of a donor (0: any)", "hotdeck.cap", 0, 10**6, 0, help=_CAP)
        label, key = "Greatest distance (0: any)", "hotdeck.furthest"
        furthest = controls.number(label, key, 0.0, 1e3, 0.0, step=0.05, format="%g")
        seed = controls.seed("hotdeck.seed")
    widen = controls.toggle(_WIDEN, "hotdeck.widen")
    weighted = source.survey_weight is not None and controls.toggle(
        "Draw in proportion to the survey weight", "hotdeck.weighted"
    )
    receiving, giving = st.columns(2, gap="large")
    with receiving:
        recipients = filters.row_filter("Filter who receives, by", _RECEIVING, data)
    with giving:
        donors = filters.row_filter("Filter who donates, by", "hotdeck.giving", source)
    if source is data:
        files.uploader("Take donors from a second file (statistical matching)", "donors", _use)
    else:
        controls.button(f"Stop using donors from {show.literal(source.name)}", _use, None)
    return {
        "k": k,
        "max_uses": cap or None,
        "max_distance": furthest or None,
        "widen": widen,
        "weights": source.survey_weight if weighted else None,
        "recipients": recipients,
        "donors": donors,
        "donor_table": None if source is data else table_of(source),
        "seed": seed,
    }


def warn_of_unlike_recipients(result: HotDeck) -> None:
    space = workspace.current()
    found = compute("Comparing recipients with donors", unlike_donors, result, space.data.variables)
    for at, finding in enumerate(found[:3]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.warning(unlike(finding))
            choices = filters.excluding(_RECEIVING, finding, space.choices)
            controls.button("Exclude them", controls.choose, choices, key=f"exclude.{at}")


def _use(upload: workspace.Upload | None) -> None:
    workspace.current().donors = None if upload is None else files.read_companion(upload)
