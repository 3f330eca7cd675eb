"""Editing an ordinal variable's order, and an asymmetric one's “present” level."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gowerlab.dashboard import controls, show, workspace
from gowerlab.datasets.tags import labels_of, level_text, ordered_as, retag
from gowerlab.variables.scales import is_alphabetical
from gowerlab.variables.types import Asymmetric, Ordinal


def editor() -> None:
    variables = workspace.current().data.variables
    show.label("Order of levels, and the “present” level")
    names = [name for name, v in variables.items() if isinstance(v, Ordinal | Asymmetric)]
    if not names:
        show.note(
            "Tag a variable ordinal to order its levels here, or asymmetric to say which level"
            " means “present”."
        )
        return
    name = controls.select("Variable", "data.levels", names)
    variable, key = variables[name], f"levels.{name}.{variables[name]}"
    if isinstance(variable, Asymmetric):
        _present(name, variable, key)
    elif isinstance(variable, Ordinal):
        _order(name, variable, key)


def in_doubt() -> list[Any]:
    """The ordinal variables whose order is only the alphabet's, and has not been confirmed."""
    space = workspace.current()
    return [
        name
        for name, variable in space.data.variables.items()
        if isinstance(variable, Ordinal)
        and variable != space.as_read.type_of(name)
        and is_alphabetical(variable.levels)
        and _doubt(name) not in space.confirmed
    ]


def _doubt(name: Any) -> str:
    return f"The order of {name}"


def _present(name: Any, variable: Asymmetric, key: str) -> None:
    space = workspace.current()
    labels = list(dict.fromkeys([*labels_of(space.data, name), variable.present]))

    def apply() -> None:
        changed = replace(variable, present=st.session_state[key])
        space.data = retag(space.data, name, variable=changed)

    label, at = "The level that means “present”", labels.index(variable.present)
    st.selectbox(label, labels, at, level_text, key, on_change=controls.guarded, args=(apply,))


def _order(name: Any, variable: Ordinal, key: str) -> None:
    space, lines = workspace.current(), [level_text(level) for level in variable.levels]
    height = min(70 + 23 * len(lines), 300)
    st.text_area("Levels from lowest to highest, one a line", "\n".join(lines), height, key=key)
    ordinals = {n: v for n, v in space.data.variables.items() if isinstance(v, Ordinal)}
    alike = [n for n, other in ordinals.items() if set(other.levels) <= set(variable.levels)]

    def apply(names: list[Any], step: int = 1) -> None:
        typed = st.session_state[key].split("\n")[::step]
        for one in names:
            space.data = retag(space.data, one, variable=ordered_as(space.data, one, typed))
        space.confirm([_doubt(one) for one in names if one in in_doubt()])

    with st.container(horizontal=True):
        controls.button("Set this order", apply, [name])
        controls.button("Reverse", apply, [name], -1)
        if len(alike) > 1:
            controls.button(f"Set for all {len(alike)} with these levels", apply, alike)
