"""The Studies page's experiment on the user's own table."""

from typing import Any

import pandas as pd
import streamlit as st

from gowerlab.charts import studies as charts
from gowerlab.dashboard import controls, distance_picker, files, hiding, show, workspace
from gowerlab.dashboard.computing import study
from gowerlab.datasets.tags import labels_of, level_text
from gowerlab.distances.gower import VARIANTS
from gowerlab.errors import quote
from gowerlab.findings.hotdeck import subsampled, winner
from gowerlab.studies.hiding import compare_distances
from gowerlab.studies.scoring import CRITERIA, RANDOM, DistanceComparison
from gowerlab.variables.checks import resolve_variables
from gowerlab.variables.types import Numeric

REPEATS = [30, 100, 500, 1000]


def draw() -> None:
    space = workspace.current()
    data = space.data
    used = list(resolve_variables(data.table, data.variables))
    lead = st.container()
    with st.container(horizontal=True):
        label = "Target: the column to hide and impute"
        target = controls.select(label, "studies.target", list(data.table), space.target)
        repeats = controls.buttons("Repeats", "studies.repeats", REPEATS)
        judge = st.container()
    with st.expander("Mechanism, subsample, distances and sets of variables"):
        options = _design(target, [name for name in used if name != target])
    result = study(
        "Hiding and imputing",
        lambda so_far: charts.ranking(so_far, so_far.criteria[0]),
        compare_distances,
        data.table,
        target,
        {**data.variables, target: data.type_of(target)},
        repeats=repeats,
        **options,
    )
    with judge:
        criterion = controls.select(
            "Judge by", "studies.criterion", result.criteria, format_func=_criterion
        )
    ranking = result.ranking(criterion)
    with lead:
        sample = subsampled(options["sample_size"], data.table[target].count(), options["seed"])
        show.finding([*winner(result, criterion, target), sample])
        show.warning(*result.failures.values())
    show.chart(charts.ranking(result, criterion), "ranking")
    with st.container(horizontal=True, vertical_alignment="center"):
        best, sets = ranking.index.drop(RANDOM)[0], options["variable_sets"]
        controls.button(f"Adopt {show.literal(best)}", _adopt, best, target, sets, type="primary")
        show.note("A distance whose interval reaches 0 cannot be told apart from the leader.")
    summary_table(result, ranking.index)


def summary_table(result: DistanceComparison, order: pd.Index) -> None:
    unfilled = bool(result.summary["unfilled"].any())
    shown = result.summary.loc[order, result.criteria + ["unfilled"] * unfilled]
    formats = dict.fromkeys(result.criteria, "%.4g") | {"unfilled": "percent"}
    show.table(shown, formats, index="Distance")
    show.note(
        *(f"{_criterion(name)}." for name in result.criteria),
        "unfilled: left to a random donor, for want of a defined distance." * unfilled,
    )
    files.download_table("the results with standard errors", result.summary.reset_index(), "study")


def _criterion(name: str) -> str:
    return f"{name}: {CRITERIA[name][0]}"


def _design(target: Any, others: list[Any]) -> dict[str, Any]:
    """Draw the controls, and return them as `compare_distances`'s arguments."""
    data = workspace.current().data
    with st.container(horizontal=True):
        drivers = [name for name in data.table if name not in (target, data.identifier)]
        hidden = hiding.mechanism("studies", drivers)
        cause = hidden.get("driver", target)
        if hidden["mechanism"] != "mcar" and not isinstance(data.type_of(cause), Numeric):
            labels = {level_text(label): label for label in labels_of(data, cause)}
            key, usual = "studies.categories", "The most frequent label"
            picked = controls.several("Three times as likely", key, [*labels], placeholder=usual)
            hidden["categories"] = [labels[text] for text in picked] or None
    with st.container(horizontal=True):
        style: dict[str, Any] = {"step": 5.0, "format": "%.3g"}
        percent = controls.number("Percent hidden", "studies.percent", 1.0, 90.0, 100 / 3, **style)
        size = controls.number("Rows in each repeat", "studies.rows", 10, 10**6, 1000, step=500)
        seed = controls.seed("studies.seed")
    weighted = data.survey_weight is not None and controls.toggle(
        "Use the survey weight", "studies.weighted", True
    )
    distances = distance_picker.several("studies.distances", list(VARIANTS))
    first = controls.several("Matching variables", "studies.first", others, others)
    label = "A competing set of variables"
    second = controls.several(label, "studies.second", others, placeholder="None")
    sets = {"set 1": first, "set 2": second} if second else {"": first}
    return {
        "distances": distances,
        **hidden,
        "rate": 1 / 3 if percent == 100 / 3 else percent / 100,
        "sample_size": size,
        "sample_weights": data.survey_weight if weighted else None,
        "variable_sets": None if sets == {"": others} else sets,
        "seed": seed,
    }


def _adopt(best: str, target: Any, sets: dict[str, list[Any]] | None) -> None:
    space, (label, _, name) = workspace.current(), best.partition(", ")
    matching = sets[name] if sets else [n for n in space.data.variables if n != target]
    controls.choose({"hotdeck.targets": [target], "hotdeck.matching": matching})
    controls.choose({workspace.ACTIVE: label})
    done = f"{quote(label)} is now the active distance, and Hot deck will impute {quote(target)}."
    space.messages.append(("success", done))
