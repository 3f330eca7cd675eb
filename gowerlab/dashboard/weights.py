"""Applying the balancing weights to every page, and undoing that."""

import pandas as pd
import streamlit as st

from gowerlab.dashboard import controls, show, workspace
from gowerlab.datasets.tags import with_weights
from gowerlab.distances.balance import balance_weights
from gowerlab.errors import listing

_BEFORE = "contributions.weights_before"
_TERMS = 1_000_000


def balance_controls() -> None:
    before = workspace.current().choices.get(_BEFORE)
    with st.container(horizontal=True):
        controls.button(
            "Balance the weights",
            _apply,
            help=(
                "Weights under which every variable correlates equally with the distance. They"
                " apply on every page."
            ),
        )
        controls.button("Undo", _undo, disabled=not isinstance(before, dict))
    if isinstance(before, dict):
        show.note(str(before.get("how")))


def _apply() -> None:
    space = workspace.current()
    data = space.data
    weights = balance_weights(
        data.table,
        data.variables,
        space.distance,
        max_pairs=max(_TERMS // len(data.variables), 20_000),
    )
    reached = weights.attrs["correlations"]
    how = (
        f"Balanced by the {weights.attrs['method']}: the correlations run from"
        f" {min(reached.values()):.2f} to {max(reached.values()):.2f}."
    )
    how += (
        f" Based on a random sample of {weights.attrs['pairs']:,} pairs (seed 0)."
        if weights.attrs["sampled"]
        else ""
    )
    if untouched := [name for name in weights.index if name not in reached]:
        how += (
            f" The weight of {listing(untouched)} is unchanged, as it does not vary the distance."
        )
    earlier = space.choices.get(_BEFORE)
    old = (
        earlier["weights"]
        if isinstance(earlier, dict) and "weights" in earlier
        else {n: v.weight for n, v in data.variables.items()}
    )
    space.choices[_BEFORE] = {"weights": old, "how": how}
    # A mean of 1 reads more easily in the table of variables than a sum of 1.
    _set(weights[list(reached)] * len(reached))


def _undo() -> None:
    _set(
        pd.to_numeric(
            pd.Series(workspace.current().choices.pop(_BEFORE).get("weights"), dtype=object),
            errors="coerce",
        ).dropna()
    )


def _set(weights: pd.Series) -> None:
    space = workspace.current()
    space.data = with_weights(space.data, weights)
    space.edition += 1
