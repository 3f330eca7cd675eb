"""The table of variables, and the controls that change several tags at once."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit import column_config as config

from gowerlab.dashboard import controls, show, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.dashboard.views import levels
from gowerlab.datasets.dataset import Dataset
from gowerlab.datasets.summaries import profile
from gowerlab.datasets.tags import (
    ROLES,
    as_kind,
    retag,
    role_of,
)
from gowerlab.errors import GowerLabError, listing
from gowerlab.findings.data import levels_in_words
from gowerlab.variables.types import KINDS

TYPE_HELP = (
    "Numeric: measurements, counts and dates. Ordinal: ordered labels. Nominal: labels without an"
    " order. Binary: two labels of equal standing. Asymmetric: a trait that counts only where at"
    " least one row has it."
)


_ROLE_HELP = "Only used variables enter a distance. An identifier names the rows."
_WEIGHT_HELP = "How much the variable counts in the mean."
_CHECK_HELP = "Codes: small whole numbers that may be labels. Order and reading: see the page."
_COLUMNS = {
    "Variable": config.TextColumn(pinned=True),
    "Role": config.SelectboxColumn(options=ROLES, required=True, width=115, help=_ROLE_HELP),
    "Type": config.SelectboxColumn(options=list(KINDS), required=True, width=105, help=TYPE_HELP),
    "Weight": config.NumberColumn(
        min_value=0.0, required=True, format="%.4g", width=85, help=_WEIGHT_HELP
    ),
    "Check": config.TextColumn(help=_CHECK_HELP, width=90),
    "Gaps": config.NumberColumn(format="localized", width=65),
    "Distribution": config.BarChartColumn(y_min=0, y_max=1, width=120),
}


def draw() -> None:
    _variables_table()
    several, order = st.columns(2, gap="large")
    with several:
        _retag_several()
    with order, show.refusals():
        levels.editor()


def _variables_table() -> None:
    space = workspace.current()
    data, key = space.data, f"variables.{space.edition}"
    looks = compute("Summarising the columns", profile, data.table)
    flags = {d.column: "⚑ reading" for d in space.doubts}
    flags |= dict.fromkeys(_possible_codes(), "⚑ codes?")
    flags |= dict.fromkeys(unordered := levels.in_doubt(), "⚑ order?")
    rows = [
        {
            "Variable": str(name),
            "Check": flags.get(name, ""),
            **_editable(data, name),
            "Gaps": looks["gaps"][name],
            "Distribution": looks["counts"][name],
            "Values": levels_in_words(data.type_of(name), 30) or looks["values"][name],
            "Note": data.descriptions.get(name, ""),
        }
        for name in data.table
    ]
    frame = pd.DataFrame(rows)
    st.data_editor(
        frame.drop(columns=[name for name in ("Check", "Note") if not frame[name].any()]),
        key=key,
        on_change=_apply_edits,
        args=(key,),
        hide_index=True,
        height=min(35 * len(rows) + 38, 600),
        disabled=["Variable", "Check", "Gaps", "Distribution", "Values", "Note"],
        column_config=_COLUMNS,
    )
    if unordered:
        show.warning(f"The levels of {listing(unordered)} are in alphabetical order. Set it below.")
    show.note("Double-click a role, type or weight to change it.", TYPE_HELP)


def _retag_several() -> None:
    data = workspace.current().data
    show.label("Retag several at once")
    groups = {"all columns": list(data.table)}
    for name in data.table:
        groups.setdefault(f"all {data.type_of(name).kind}", []).append(name)
    if flagged := _possible_codes():
        groups["all flagged as possible codes"] = flagged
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
    cells, ready = {"Role": role, "Type": kind}, names and (role or kind)
    controls.button("Apply to these columns", _retag_all, names, cells, disabled=not ready)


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
        why = " ".join(refusals[:3])
        raise GowerLabError(f"{len(refusals)} of the {len(names)} columns keep their tags. {why}")
