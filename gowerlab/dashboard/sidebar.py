"""The dataset's name and the active distance."""

import streamlit as st

from gowerlab.dashboard import controls, show, workspace
from gowerlab.distances.catalogue import describe
from gowerlab.distances.gower import ORDINAL_RULES, Gower
from gowerlab.errors import counted
from gowerlab.findings.data import caveats
from gowerlab.variables.types import Ordinal

_RULE_NAMES = {
    "kr": "Position among the levels",
    "podani": "Rank, corrected for ties",
    "podani_metric": "Rank",
}


def draw() -> None:
    space = workspace.current()
    data = space.data
    show.label(data.name)
    show.note(
        f"{counted(len(data.table), 'row')}, {counted(len(data.variables), 'variable')} in use"
    )
    controls.select(
        "Active distance",
        workspace.ACTIVE,
        list(space.distances),
        help="Every page uses it. Make your own on the Variants page.",
    )
    show.note(describe(space.distance))
    has_ordinal = any(isinstance(variable, Ordinal) for variable in data.variables.values())
    if has_ordinal and isinstance(space.distance, Gower):
        rules = "Kaufman and Rousseeuw's rule (as in R's daisy), and Podani's two."
        controls.select(
            "Compare ordinal levels by",
            workspace.ORDINAL_RULE,
            ORDINAL_RULES,
            format_func=_RULE_NAMES.get,
            help=rules,
        )
    with st.container():
        show.warning(*caveats(data.variables, space.distance))
