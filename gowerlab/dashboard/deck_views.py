"""The Hot deck page's views of a result."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gowerlab.charts import basic
from gowerlab.charts.contributions import by_variable
from gowerlab.dashboard import controls, show, workspace
from gowerlab.dashboard.computing import compute, written_as
from gowerlab.datasets.dataset import Dataset
from gowerlab.errors import listing, quote
from gowerlab.export.python_script import loading
from gowerlab.findings import hotdeck as findings
from gowerlab.findings.words import cell
from gowerlab.imputation import diagnostics
from gowerlab.imputation.hotdeck import HotDeck
from gowerlab.imputation.predictors import rank_predictors
from gowerlab.variables.types import Numeric, Variables

PREVIEW = 300
MOST_POINTS = 3000
MOST_GROUPS = 30


def matches(result: HotDeck, source: Dataset) -> None:
    data, deck = workspace.current().data, result.deck
    if len(result.matches):
        show.heading("Each recipient beside its donor")
        some = result.matches.iloc[:PREVIEW]
        columns = {
            "Recipient": data.row_names(some["recipient"]),
            "Donor": source.row_names(some["donor"]),
            "Distance": some["distance"],
            "Ties": some["ties"],
        }
        columns |= {
            f"{name} (filled)": (
                result.table[name].where(result.imputed[name]).iloc[some["recipient"]].array
            )
            for name in deck.targets
        }
        for name in list(deck.fitted.variables)[:40]:
            pairs = zip(
                deck.stacked[name].iloc[some["recipient"]],
                source.table[name].iloc[some["donor"]],
                strict=True,
            )
            columns[f"{name} " if name in columns else str(name)] = [
                f"{cell(own)} | {cell(theirs)}" for own, theirs in pairs
            ]

        def pick() -> None:
            chosen = st.session_state["matches"]["selection"]
            for row in [*chosen["rows"], *(row for row, _ in chosen["cells"])][:1]:
                controls.choose({"hotdeck.recipient": int(some["recipient"].iloc[row]) + 1})

        show.table(
            pd.DataFrame(columns),
            {"Distance": "%.4f"},
            key="matches",
            on_select=pick,
            selection_mode="single-cell",
            height=min(35 * len(some) + 38, 320),
        )
        show.note(
            "Cells read “recipient | donor”. Ties counts the donors at that distance. Click a"
            " recipient to see why it got this donor.",
            (
                f"These are the first {PREVIEW} of {len(result.matches):,} matches."
                if len(result.matches) > PREVIEW
                else ""
            ),
        )
        _why(result, source)
    if len(result.unfilled):
        show.heading("Left unfilled")
        some = result.unfilled.iloc[:PREVIEW]
        show.table(
            pd.DataFrame({"Recipient": data.row_names(some["recipient"]), "Reason": some["reason"]})
        )
        show.note(
            f"The first {PREVIEW} of {len(result.unfilled):,}."
            if len(result.unfilled) > PREVIEW
            else ""
        )


def _why(result: HotDeck, source: Dataset) -> None:
    show.heading("Why this donor?")
    first = int(result.matches["recipient"].iloc[0]) + 1
    row = (
        controls.number(
            "Recipient's row", "hotdeck.recipient", 1, len(result.table), first, width=180
        )
        - 1
    )
    if row not in result.matches["recipient"].to_numpy():
        show.note(f"Row {row + 1:,} got no donor, so this is row {first:,}.")
        row = first - 1
    parts = compute("Explaining the match", diagnostics.explain_match, result, row)

    def with_values(donors: pd.DataFrame) -> pd.DataFrame:
        given = {
            f"Its {name}": source.table[name].iloc[donors["donor"]].array
            for name in result.deck.targets
        }
        return (
            donors.assign(donor=source.row_names(donors["donor"]))
            .rename(columns=str.capitalize)
            .assign(**given)
        )

    shown = (
        parts[["first", "second"]]
        .map(cell)
        .join(parts[["part", "note"] if parts["note"].any() else ["part"]])
        .reset_index()
    )
    show.table(
        shown.rename(columns={"first": "recipient", "second": "donor"}).rename(
            columns=str.capitalize
        ),
        {"Part": "%.4f"},
    )
    left, right = st.columns([2, 3])
    with left:
        show.label("Tied donors and runners-up")
        show.table(
            with_values(compute("Listing donors", diagnostics.runners_up, result, row)),
            {"Distance": "%.4f"},
        )
    with right:
        show.label("Whom each variant would choose")
        chosen = compute("Trying each variant", diagnostics.choices_by_variant, result, row)
        show.table(with_values(chosen.rename_axis("variant").reset_index()), {"Distance": "%.4f"})


def values(result: HotDeck, source: Dataset, weights: np.ndarray, hides: bool) -> None:
    data, target = workspace.current().data, _target(result.deck.targets)
    variable = source.type_of(target)
    weighted = "" if data.survey_weight is None else ", weighted"
    left, right = st.columns(2, gap="large")
    with left:
        show.label(f"Observed against imputed values of {target}")
        shares = compute(
            "Comparing the values", diagnostics.distributions, result, target, variable, weights
        )
        show.chart(
            basic.columns(
                shares.dropna(axis=1, how="all"),
                target,
                f"Share of rows{weighted}",
                ".0%",
                labels=not isinstance(variable, Numeric),
            ),
            "values",
        )
        show.note(
            "The end bars include the most extreme values."
            if isinstance(variable, Numeric)
            else "Up to the 30 commonest labels."
        )
    with right:
        if data.table.get(target, source.table[target]).dtype.kind != "M":
            groups = [
                n
                for n, v in data.variables.items()
                if n != target
                and not isinstance(v, Numeric)
                and data.table[n].iloc[:5000].nunique() <= MOST_GROUPS
            ]
            by = controls.select("Before and after, by", "hotdeck.by", groups) if groups else None
            means, label = compute(
                "Averaging", diagnostics.group_means, result, target, variable, by, weights
            )
            shown = (
                means.set_axis(map(cell, means.index))
                .rename_axis("group")
                .reset_index()
                .rename(columns=str.capitalize)
            )
            show.table(
                shown,
                dict.fromkeys(
                    ["Observed", "Imputed", "Completed"], "%.5g" if label is None else "percent"
                ),
            )
            show.note(
                f"The mean of {quote(target)}{weighted}."
                if label is None
                else f"The share with {quote(cell(label))}{weighted}."
            )
    if hides:
        rows = np.flatnonzero(result.imputed[target] & data.table[target].notna())
        imputed, true = result.table[target].iloc[rows], data.table[target].iloc[rows]
        show.finding(findings.against_truth(imputed, true, variable))
        if isinstance(variable, Numeric) and len(rows):
            some = slice(MOST_POINTS)
            show.chart(
                basic.scatter(
                    true.iloc[some],
                    imputed.iloc[some],
                    f"True {target}",
                    f"Imputed {target}",
                    data.row_names(rows[some]),
                    "diagonal",
                ),
                "truth",
            )
            show.note(
                f"The first {MOST_POINTS:,} hidden values are drawn."
                if len(rows) > MOST_POINTS
                else ""
            )


def quality(result: HotDeck) -> None:
    found = result.matches
    charts = {
        "Distance to the donor": basic.histogram(
            found["distance"].to_numpy(), "Distance", "Recipients", 25, 260
        ),
        "Reuse of donors": basic.columns(
            diagnostics.donor_uses(result).to_frame(), "Times used", "Donors", height=260
        ),
        "How much rests on ties": basic.columns(
            diagnostics.tie_counts(result).to_frame(),
            "Donors at that distance",
            "Recipients",
            height=260,
            labels=True,
        ),
    }
    for place, (title, figure) in zip(st.columns(3), charts.items(), strict=True):
        with place:
            show.label(title)
            show.chart(figure, title)
    agreement = compute("Comparing each variable", diagnostics.agreement, result).rename_axis(
        "Variable"
    )
    names = {"equal": "Equal", "distance": "With its donor", "random": "With a random donor"}
    show.label("How well recipient and donor agree")
    left, right = st.columns(2, gap="large")
    with left:
        show.chart(
            basic.bars(
                agreement[["distance", "random"]].rename(columns=names).iloc[:30],
                "Mean distance on the variable",
                "Variable",
            ),
            "donor-agreement",
        )
    with right:
        show.table(
            agreement.rename(columns=names).reset_index(),
            {"Equal": "percent", "With its donor": "%.3f", "With a random donor": "%.3f"},
        )


def predictors(source: Dataset, targets: list[Any], variables: Variables) -> None:
    target = _target(targets)
    types = {**variables, target: source.type_of(target)}
    table = (
        source.table
        if source is workspace.current().data
        else written_as(f"{loading(source)}.table", source.table)
    )
    ranking = compute("Ranking the predictors", rank_predictors, table, target, types)
    suggested = ranking.index[ranking["suggested"]].tolist()
    show.finding(
        [
            f"{listing(suggested)} would do for matching on {quote(target)}.",
            "A few good predictors usually match better than many.",
        ]
        if suggested
        else ["No variable predicts the target."]
    )
    controls.button(
        "Match on these", controls.choose, {"hotdeck.matching": suggested}, disabled=not suggested
    )
    kinds = pd.Series({name: variable.kind for name, variable in types.items()})
    show.chart(
        by_variable(ranking["adjusted_r2"], kinds, f"Adjusted R² on the ranks of {target}", ".3f"),
        "predictors",
    )
    show.note(
        "Each bar is one variable alone. The suggested ones are added one at a time, while each"
        " clearly raises the adjusted R²."
    )


def _target(targets: list[Any]) -> Any:
    return (
        controls.select("Target", "hotdeck.shown", targets, width=360)
        if len(targets) > 1
        else targets[0]
    )
