"""The table of variables, and the controls that change several tags or a column's levels."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from gowerlab.dashboard import controls, show, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.datasets.dataset import Dataset
from gowerlab.datasets.tags import (
    ROLES,
    as_kind,
    labels_of,
    level_text,
    ordered_as,
    profile,
    retag,
    role_of,
)
from gowerlab.errors import GowerLabError
from gowerlab.variables.types import KINDS, Asymmetric, Ordinal, Variable

TYPE_HELP = (
    "Numeric: measurements, counts and dates. Ordinal: ordered labels. Nominal: labels without an"
    " order. Binary: two labels of equal standing. Asymmetric: a trait that counts only where at"
    " least one row has it."
)


def variables_table() -> None:
    space = workspace.current()
    data, key = space.data, f"variables.{space.edition}"
    looks = compute("Summarising the columns", profile, data.table)
    flags = {d.column: "⚑ reading" for d in data.decisions if d.status != "done" and d.option}
    flags |= dict.fromkeys(_possible_codes(), "⚑ codes?")
    rows = [
        {
            "Variable": str(name),
            "Check": flags.get(name, ""),
            **_editable(data, name),
            "Gaps": looks["gaps"][name],
            "Distribution": looks["counts"][name],
            "Values": _levels(data.type_of(name)) or looks["values"][name],
            "Note": data.descriptions.get(name, ""),
        }
        for name in data.table
    ]
    config = st.column_config
    frame = pd.DataFrame(rows)
    st.data_editor(
        frame.drop(columns=[name for name in ("Check", "Note") if not frame[name].any()]),
        key=key,
        on_change=_apply_edits,
        args=(key,),
        hide_index=True,
        height=min(35 * len(rows) + 38, 600),
        disabled=["Variable", "Check", "Gaps", "Distribution", "Values", "Note"],
        column_config={
            "Variable": config.TextColumn(pinned=True),
            "Role": config.SelectboxColumn(
                options=ROLES,
                required=True,
                width=115,
                help="Only used variables enter a distance. An identifier names the rows.",
            ),
            "Type": config.SelectboxColumn(
                options=list(KINDS), required=True, width=105, help=TYPE_HELP
            ),
            "Weight": config.NumberColumn(
                min_value=0.0,
                required=True,
                format="%.4g",
                width=85,
                help="How much the variable counts in the mean.",
            ),
            "Check": config.TextColumn(
                help=(
                    "Codes: a few small whole numbers, which may be labels. Reading: the reader has"
                    " a question or a doubt."
                )
            ),
            "Gaps": config.NumberColumn(format="localized", width=65),
            "Distribution": config.BarChartColumn(y_min=0, y_max=1, width=120),
        },
    )
    show.note("Double-click a role, type or weight to change it.", TYPE_HELP)


def retag_several() -> None:
    data = workspace.current().data
    show.label("Retag several at once")
    groups = {
        f"all {kind}": [n for n in data.table if data.type_of(n).kind == kind] for kind in KINDS
    }
    groups["all flagged as possible codes"] = _possible_codes()
    groups = {"all columns": list(data.table)} | {
        name: members for name, members in groups.items() if members
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        group = controls.optional("Start from", "data.group", list(groups), "No group")
        role = controls.optional("New role", "data.role", ["used", "ignored"], "Unchanged")
        kind = controls.optional("New type", "data.kind", list(KINDS), "Unchanged")
    names = controls.several(
        "Columns",
        f"data.several.{group}",
        list(data.table),
        groups.get(group or "", []),
        placeholder="Type part of a name, then Select all",
    )
    controls.button(
        "Apply to these columns",
        _retag_all,
        names,
        {"Role": role, "Type": kind},
        disabled=not (names and (role or kind)),
    )


def levels_editor() -> None:
    data = workspace.current().data
    show.label("Order of levels, and the “present” level")
    names = [
        name
        for name, variable in data.variables.items()
        if isinstance(variable, Ordinal | Asymmetric)
    ]
    if not names:
        show.note(
            "Tag a variable ordinal to order its levels here, or asymmetric to say which level"
            " means “present”."
        )
        return
    name = controls.select("Variable", "data.levels", names)
    variable, key = data.variables[name], f"levels.{name}.{data.variables[name]}"
    if isinstance(variable, Asymmetric):
        labels = list(dict.fromkeys([*labels_of(data, name), variable.present]))

        def set_present() -> None:
            _set({name: replace(variable, present=st.session_state[key])})

        st.selectbox(
            "The level that means “present”",
            labels,
            labels.index(variable.present),
            level_text,
            key,
            on_change=controls.guarded,
            args=(set_present,),
        )
    elif isinstance(variable, Ordinal):
        lines = [level_text(level) for level in variable.levels]
        st.text_area(
            "Levels from lowest to highest, one a line",
            "\n".join(lines),
            min(70 + 23 * len(lines), 300),
            key=key,
        )
        alike = [
            n
            for n in names
            if isinstance(other := data.variables[n], Ordinal)
            and set(other.levels) <= set(variable.levels)
        ]

        def set_order(which: list[Any], step: int = 1) -> None:
            _set({n: ordered_as(data, n, st.session_state[key].split("\n")[::step]) for n in which})

        with st.container(horizontal=True):
            controls.button("Set this order", set_order, [name])
            controls.button("Reverse", set_order, [name], -1)
            if len(alike) > 1:
                controls.button(f"Set for all {len(alike)} with these levels", set_order, alike)


def _possible_codes() -> list[Any]:
    """The columns that the reader asked a second look at, and that still have its tag."""
    space = workspace.current()
    flagged = [d.column for d in space.data.decisions if d.status == "check" and not d.option]
    return [
        n
        for n in flagged
        if n in space.data.variables and space.data.type_of(n) == space.as_read.type_of(n)
    ]


def _editable(data: Dataset, name: Any) -> dict[str, Any]:
    return {
        "Role": role_of(data, name),
        "Type": data.type_of(name).kind,
        "Weight": data.type_of(name).weight,
    }


def _levels(variable: Variable) -> str:
    if isinstance(variable, Ordinal):
        return " < ".join(map(level_text, variable.levels[:30])) + (
            " < …" if len(variable.levels) > 30 else ""
        )
    return f"present: {level_text(variable.present)}" if isinstance(variable, Asymmetric) else ""


def _edit(name: Any, cells: dict[str, Any]) -> None:
    space = workspace.current()
    variable = as_kind(space.data, name, cells.get("Type") or space.data.type_of(name).kind)
    if cells.get("Weight") is not None:
        variable = replace(variable, weight=cells["Weight"])
    space.data = retag(space.data, name, cells.get("Role"), variable)


def _apply_edits(key: str) -> None:
    space = workspace.current()
    edits = {
        space.data.table.columns[int(row)]: cells
        for row, cells in st.session_state[key]["edited_rows"].items()
    }

    def pending() -> dict[Any, dict[str, Any]]:
        return {
            name: cells
            for name, cells in edits.items()
            if not cells.items() <= _editable(space.data, name).items()
        }

    for name, cells in pending().items():
        controls.guarded(_edit, name, cells)
    # The editor keeps its edits, and its scroll position, unless one of them no longer holds.
    space.edition += bool(pending())


def _retag_all(names: list[Any], cells: dict[str, Any]) -> None:
    space, refusals = workspace.current(), []
    for name in names:
        try:
            _edit(name, cells)
        except GowerLabError as refusal:
            refusals.append(str(refusal))
    space.edition += 1
    if refusals:
        raise GowerLabError(
            f"{len(refusals)} of the {len(names)} columns keep their tags. "
            + " ".join(refusals[:3])
        )


def _set(variables: dict[Any, Variable]) -> None:
    space = workspace.current()
    for name, variable in variables.items():
        space.data = retag(space.data, name, variable=variable)
