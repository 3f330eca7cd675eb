"""Fill gaps from the nearest donor."""

from typing import Any

import streamlit as st

import gowerlab as gl
from gowerlab.dashboard import controls, deck_views, files, filters, show, workspace
from gowerlab.dashboard.computing import compute, written_as
from gowerlab.datasets.tags import likely_target
from gowerlab.distances.fitting import encode_all
from gowerlab.export.python_script import loading
from gowerlab.findings import hotdeck as findings
from gowerlab.imputation.diagnostics import unlike_donors
from gowerlab.variables.checks import check_table, resolve_variables, survey_weights

RECEIVING = "hotdeck.receiving"

space = workspace.current()
data, source = space.data, space.donors or space.data


def use_donors(upload: workspace.Upload | None) -> None:
    space.donors = None if upload is None else files.read_companion(upload)


def donor_rules() -> dict[str, Any]:
    with st.container(horizontal=True):
        k = controls.number("Draw among the nearest", "hotdeck.k", 1, 100, 1)
        cap = controls.number(
            "Most uses of a donor",
            "hotdeck.cap",
            0,
            10**6,
            0,
            help="0 for no cap. With a cap, the total distance is the least possible.",
        )
        furthest = controls.number(
            "Greatest distance",
            "hotdeck.furthest",
            0.0,
            1000.0,
            0.0,
            step=0.05,
            format="%g",
            help="0 for no limit.",
        )
        seed = controls.seed("hotdeck.seed")
    widen = controls.toggle(
        "Where a class has no donor, drop class variables, last first", "hotdeck.widen"
    )
    weighted = source.survey_weight is not None and controls.toggle(
        "Draw in proportion to the survey weight", "hotdeck.weighted"
    )
    receiving, giving = st.columns(2, gap="large")
    with receiving:
        recipients = filters.row_filter("Filter who receives, by", RECEIVING, data, "table")
    with giving:
        donors = filters.row_filter(
            "Filter who donates, by",
            "hotdeck.giving",
            source,
            "table" if source is data else f"{loading(source)}.table",
        )
    if space.donors is None:
        files.uploader(
            "Take donors from a second file (statistical matching)", "donors", use_donors
        )
    else:
        controls.button(f"Stop using donors from {show.literal(source.name)}", use_donors, None)
    return {
        "k": k,
        "max_uses": cap or None,
        "max_distance": furthest or None,
        "widen": widen,
        "weights": source.survey_weight if weighted else None,
        "recipients": recipients,
        "donors": donors,
        "donor_table": (
            None if source is data else written_as(f"{loading(source)}.table", source.table)
        ),
        "seed": seed,
    }


show.title("Hot deck", "Fill each gap with the value of the most similar row that has one.")
check_table(data.table, least_rows=2 if source is data else 1)
used = list(resolve_variables(data.table, data.variables))
lead = st.container()
gaps = compute("Finding the gaps", gl.Dataset.gaps, data).sum()
shared = [name for name in used if name in source.table]
only_donors_have = [name for name in source.variables if name not in data.table]
likely = only_donors_have or [gaps[used].idxmax() if gaps[used].any() else likely_target(data)]
likely = [name for name in likely if name in source.table]

left, right = st.columns(2)
with left:
    targets = controls.several(
        "Targets: the columns to fill", "hotdeck.targets", list(source.table), likely[:1]
    )
with right:
    classes = controls.several(
        "Classes: the donor must have the same",
        "hotdeck.classes",
        [n for n in data.table if n in source.table and n not in targets],
        placeholder="None",
    )
offered = [name for name in shared if targets != [name]]
matching = {
    name: data.variables[name]
    for name in controls.several("Matching variables", "hotdeck.matching", offered, offered)
}
if not matching:
    raise gl.GowerLabError(
        "There is no variable to match on. Choose one, or use another on the Data page."
    )
with st.expander("Rules for donors, filters and a second file"):
    rules = donor_rules()

compute(
    "Checking the targets",
    encode_all,
    source.table,
    {name: source.type_of(name) for name in targets},
)
table, hides = data.table, False
if source is data and targets:
    with st.container(horizontal=True, vertical_alignment="center"):
        hides = controls.toggle(
            "Hide some known values, to see imputed against true",
            "hotdeck.hide",
            not gaps[targets].any(),
        )
        if hides:
            percent = controls.number("Percent hidden", "hotdeck.percent", 1, 90, 20, width=150)
            table = compute(
                "Hiding values",
                gl.make_gaps,
                table,
                percent / 100,
                columns=targets,
                seed=rules["seed"],
            )

result = compute(
    "Finding donors",
    gl.hotdeck,
    table,
    targets,
    matching,
    space.distance,
    classes=classes,
    not_applicable=data.not_applicable,
    **rules,
)
with lead:
    show.finding(findings.outcome(result))
    for at, finding in enumerate(
        compute("Comparing recipients with donors", unlike_donors, result, data.variables)[:3]
    ):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.warning(findings.unlike(finding))
            controls.button(
                "Exclude them",
                controls.choose,
                filters.excluding(RECEIVING, finding, space.choices),
                key=f"exclude.{at}",
            )

weights = survey_weights(data.table, data.survey_weight)
view = controls.section(
    "hotdeck.view", ["Matches", "Quality of the matches", "Which variables to match on"]
)
with show.refusals():
    if view == "Which variables to match on":
        deck_views.predictors(source, targets, {name: data.variables[name] for name in shared})
    elif view == "Matches":
        if len(result.matches):
            deck_views.values(result, source, weights, hides)
        deck_views.matches(result, source)
    elif len(result.matches):
        deck_views.quality(result)

files.download_dataset(
    "the completed table",
    data,
    "preview" if hides else "completed",
    donated=result.donated(),
    added=result.audit(),
    donors=space.donors,
)
show.note(
    "It holds your cells as they came, with the gaps filled, a flag for each target, and each"
    " recipient's donor and distance.",
    (
        "While values are hidden it is a preview: their imputed values stand in place of the known"
        " ones."
        if hides
        else ""
    ),
)
show.method("hotdeck")
