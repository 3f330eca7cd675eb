"""Each recipient beside its donor, and why it got that one."""

from functools import partial

import pandas as pd
import streamlit as st

from gowerlab.dashboard import controls, show, workspace
from gowerlab.dashboard.computing import compute
from gowerlab.datasets.dataset import Dataset
from gowerlab.findings.words import cell, first_of, titled
from gowerlab.imputation import explanations
from gowerlab.imputation.hotdeck import HotDeck

PREVIEW = 300
MOST_VARIABLES = 40


def side_by_side(result: HotDeck, source: Dataset) -> None:
    data, deck, some = workspace.current().data, result.deck, result.matches.iloc[:PREVIEW]
    recipients, donors = some["recipient"], some["donor"]
    columns = {
        "Recipient": data.row_names(recipients),
        "Donor": source.row_names(donors),
        "Distance": some["distance"],
        "Ties": some["ties"],
    }
    for name in deck.targets:
        filled = (
            result.table[name].iloc[recipients].where(result.imputed[name].to_numpy()[recipients])
        )
        columns[f"{name} (filled)"] = filled.array
    for name in list(deck.fitted.variables)[:MOST_VARIABLES]:
        pairs = zip(
            deck.stacked[name].iloc[recipients], source.table[name].iloc[donors], strict=True
        )
        title = f"{name} " if name in columns else str(name)
        columns[title] = [f"{cell(own)} | {cell(theirs)}" for own, theirs in pairs]
    show.heading("Each recipient beside its donor")
    show.table(
        pd.DataFrame(columns),
        {"Distance": "%.4f"},
        key="matches",
        on_select=partial(_pick, recipients),
        selection_mode="single-cell",
        height=min(35 * len(some) + 38, 320),
    )
    show.note(
        "Cells read “recipient | donor”. Ties counts the donors at that distance.",
        "Click a recipient to see why it got this donor.",
        first_of(PREVIEW, len(result.matches), "matches"),
    )


def _pick(recipients: pd.Series) -> None:
    chosen = st.session_state["matches"]["selection"]
    for row in [*chosen["rows"], *(row for row, _ in chosen["cells"])][:1]:
        controls.choose({"hotdeck.recipient": int(recipients.iloc[row]) + 1})


def why(result: HotDeck, source: Dataset) -> None:
    show.heading("Why this donor?")
    recipients = result.matches["recipient"].to_numpy()
    first = int(recipients[0])
    row = controls.row("Recipient's row", "hotdeck.recipient", len(result.table), first)
    if row not in recipients:
        show.note(f"Row {row + 1:,} got no donor, so this is row {first + 1:,}.")
        row = first
    parts = compute("Explaining the match", explanations.explain_match, result, row)
    values = parts[["first", "second"]].map(cell).set_axis(["Recipient", "Donor"], axis=1)
    shown = values.join(parts[["part", "note"]].rename(columns=titled))
    show.table(shown, {"Part": "%.4f"}, index="Variable")

    def draw(donors: pd.DataFrame, index: str | None = None) -> None:
        shown = donors.assign(donor=source.row_names(donors["donor"])).rename(columns=titled)
        for name in result.deck.targets:
            shown[f"Its {name}"] = source.table[name].iloc[donors["donor"]].array
        show.table(shown, {"Distance": "%.4f"}, index=index)

    left, right = st.columns([2, 3])
    with left:
        show.label("Tied donors and runners-up")
        draw(compute("Listing donors", explanations.runners_up, result, row))
    with right:
        show.label("Whom each variant would choose")
        draw(
            compute("Trying each variant", explanations.choices_by_variant, result, row), "Variant"
        )


def unfilled(result: HotDeck) -> None:
    some = result.unfilled.iloc[:PREVIEW]
    names = workspace.current().data.row_names(some["recipient"])
    show.heading("Left unfilled")
    show.table(pd.DataFrame({"Recipient": names, "Reason": some["reason"]}))
    show.note(first_of(PREVIEW, len(result.unfilled), "recipients"))
