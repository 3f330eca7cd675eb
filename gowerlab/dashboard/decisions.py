"""The reader's decisions, each beside the control that overrides it."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from gowerlab.dashboard import controls, show, workspace
from gowerlab.datasets.columns import MARK_NAMES, ORDER_NAMES
from gowerlab.datasets.delimited import SEPARATOR_NAMES
from gowerlab.datasets.options import CHOICES, ENCODINGS, Decision, ReadOptions
from gowerlab.datasets.reading import DELIMITED
from gowerlab.errors import quote

_NAMES: dict[str, dict[Any, str]] = {
    "separator": SEPARATOR_NAMES,
    "decimal": {mark: f"Decimal {name}" for mark, name in MARK_NAMES.items()},
    "date_order": {order: name.capitalize() for order, name in ORDER_NAMES.items()},
    "read_as": {"number": "Read as numbers", "date": "Read as dates", "text": "Read as text"},
    "na_is_missing": {True: "NA is a gap", False: "NA is a label"},
    "tidy": {True: "Tidy them", False: "Keep them as they are"},
    "merge_case": {True: "Merge them", False: "Keep them apart"},
    "keep_empty_rows": {True: "Keep them", False: "Leave them out"},
    "keep_extra_rows": {True: "Keep them as data", False: "Leave them out"},
    "keep_row_numbers": {True: "Keep it", False: "Leave it out"},
}

Override = Callable[[str, Any, str | None], None]


def override(option: str, value: Any, column: str | None) -> None:
    space = workspace.current()
    # Another sheet has another layout.
    options = ReadOptions() if option == "sheet" else space.data.options
    try:
        space.reread(options.overriding(option, value, column))
    finally:
        space.edition += 1


def listed(decisions: Sequence[Decision], place: str, apply: Override = override) -> None:
    for at, decision in enumerate(decisions):
        words, control = st.columns([3, 2], vertical_alignment="center")
        with words:
            message = (
                f"{quote(decision.column)}: {decision.message}"
                if decision.column
                else decision.message
            )
            (show.warning if decision.status == "open" else show.text)(message)
        with control:
            if decision.option:
                _control(decision, f"{place}.{at}.{workspace.current().edition}", apply)


def column_options() -> None:
    """The overrides for any column, whether or not the reader had anything to say about it."""
    data = workspace.current().data
    name = controls.select("Column", "data.column", list(data.table), width=360)
    kind = {"M": "date", "O": "text"}.get(data.table[name].dtype.kind, "number")

    def codes(option: str) -> list[Any]:
        said = [d.value for d in data.decisions if d.column == name and d.option == option]
        return said[0] if said else data.options.of(option, name, [])

    options = [
        Decision("codes that mean “missing”, such as -99.", "missing", codes("missing"), name),
        Decision(
            "codes that mean “not applicable”. These gaps are never imputed.",
            "not_applicable",
            codes("not_applicable"),
            name,
        ),
        Decision("what its cells are. Any that do not fit become gaps.", "read_as", kind, name),
    ]
    listed(options, f"column.{name}")
    if codes("missing"):
        controls.button(
            "Declare these missing codes in every column",
            override,
            "missing",
            codes("missing"),
            None,
        )


def retry_refused() -> None:
    """Let the user say how a text file that was refused is laid out."""
    space = workspace.current()
    if space.refused is None or not space.refused[0].name.lower().endswith(DELIMITED):
        return
    upload, options = space.refused
    asks = [
        Decision("What separates the cells?", "separator", options.separator),
        Decision("Which row holds the column names? 0 means none.", "header", options.header),
        Decision("How is the text encoded?", "encoding", options.encoding, choices=ENCODINGS),
    ]
    with st.expander(f"Try reading {show.literal(upload.name)} in another way"):
        listed(
            asks,
            "retry",
            lambda option, value, _: space.open_file(upload, options.overriding(option, value)),
        )


def _control(decision: Decision, key: str, apply: Override) -> None:
    option, column = str(decision.option), decision.column

    def changed() -> None:
        controls.guarded(apply, option, st.session_state[key], column)

    shared: dict[str, Any] = {"key": key, "on_change": changed, "label_visibility": "collapsed"}
    label = show.literal(option.replace("_", " ") + (f" for {column}" if column else ""))
    if option in ("missing", "not_applicable") and decision.choices:
        with st.container(horizontal=True):
            data = workspace.current().data
            skipped = [
                c
                for d in data.decisions
                if d.column == column and d.option == "not_applicable"
                for c in d.value
            ]
            controls.button(
                "Missing",
                apply,
                "missing",
                [*decision.value, *decision.choices],
                column,
                key=f"{key}.missing",
            )
            controls.button(
                "Not applicable",
                apply,
                "not_applicable",
                [*skipped, *decision.choices],
                column,
                key=f"{key}.skipped",
            )
    elif option in ("missing", "not_applicable"):
        given = [str(code) for code in decision.value]
        st.multiselect(
            label,
            given,
            given,
            accept_new_options=True,
            placeholder="Type a code and press Enter",
            **shared,
        )
    elif option == "header":
        st.number_input(label, 0, 10_000, decision.value, **shared)
    else:
        values = list(
            dict.fromkeys(
                [
                    *(decision.choices or CHOICES[option]),
                    *([] if decision.value is None else [decision.value]),
                ]
            )
        )
        index = None if decision.value is None else values.index(decision.value)
        st.selectbox(
            label,
            values,
            index,
            lambda value: _NAMES.get(option, {}).get(value, value),
            placeholder="Choose",
            **shared,
        )
