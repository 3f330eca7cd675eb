"""The pages impute the rows that they say they do, from the donors that they name."""

import datetime
import json

import numpy as np
import pandas as pd
import pytest

from gowerlab.analyses.blocks import Chart, Control, Grid, Text
from gowerlab.analyses.hotdeck.filters import RowFilter
from gowerlab.export.contents import result_of
from gowerlab.projects import edits
from gowerlab.studies import deletion
from tests.pages import checked, file, press, run, said, workspace
from tests.steps import (
    download,
    edit,
    keyed,
    saved,
    set_control,
    shown,
    survey,
    with_cells,
)


def test_rows_without_a_value_pass_a_range_only_if_asked_for():
    table = "age,x,income\n40,1,\n,1,111\n29,1,222\n51,1,333\n50,9,444\n"
    space = workspace(table, hotdeck={"targets": ("income",), "matching": ("x",)})
    set_control(space, "hotdeck", "filter.donors", ["age"])
    set_control(space, "hotdeck", "filter.donors.age.low", 30)
    set_control(space, "hotdeck", "filter.donors.age.high", 50)
    assert saved(space)["income"][0] == 444
    set_control(space, "hotdeck", "filter.donors.age.keep_gaps", True)
    assert saved(space)["income"][0] == 111


def test_recipients_after_the_last_donors_day_can_be_excluded():
    at = np.arange(120)
    days = pd.date_range("2023-01-13", periods=120)
    income = np.where((at >= 90) | (at % 20 == 7), np.nan, 1000 + at % 13)
    space = workspace(pd.DataFrame({"day": days, "age": 20 + at % 9, "income": income}))
    app = run("hotdeck", space)
    assert "No donor has “day” above 2023-04-12, yet 30 recipients" in app.warning[0].value
    assert not press(app, "Exclude them").warning
    assert app.date_input(key="filter.recipients.day.high").value == datetime.date(2023, 4, 12)
    assert saved(space)["income"].isna().tolist() == (at >= 90).tolist()
    checked(app.date_input(key="filter.recipients.day.high").set_value(days[99].date()).run())
    assert saved(space)["income"].isna().tolist() == (at >= 100).tolist()


def test_a_label_filter_goes_beyond_200_labels():
    towns = [f"town {at:03}" for at in range(250)]
    table = pd.DataFrame({"town": towns * 2, "x": np.arange(500) % 250, "y": np.arange(500) % 7})
    spec = {"targets": ("y",), "matching": ("x",), "donors": (RowFilter("town"),)}
    space = workspace(with_cells(table, y={499: None}), hotdeck=spec)
    assert saved(space)["donor_row"][499] == 250
    assert sorted(keyed(space, "hotdeck", Control, "filter.donors.town.excluded").options) == towns
    set_control(space, "hotdeck", "filter.donors.town.excluded", ["town 249"])
    assert saved(space)["donor_row"][499] in (249, 499)


@pytest.mark.parametrize(
    ("x", "k", "draw"),
    [
        (np.arange(90) % 2, 1, "drawn by lot among the 42 donors that are tied as the nearest"),
        (np.arange(90) ** 2 % 1000, 20, "drawn by lot among the 20 nearest"),
    ],
    ids=["ties", "k"],
)
def test_the_highlighted_recipients_donor_is_named_and_listed_first(x, k, draw):
    table = pd.DataFrame({"x": x, "income": 1000.5 + np.arange(90)})
    space = workspace(with_cells(table, income=dict.fromkeys(range(6))), hotdeck={"k": k})
    written = saved(space)
    for at in 4, 1:
        space.amend(next(grid for grid in shown(space, "hotdeck", Grid) if grid.pick).pick(at))
        *_, matches, _, donors, _ = shown(space, "hotdeck", Grid)
        donor, distance = written.loc[at, ["donor_row", "donor_distance"]]
        why = next(str(t) for t in shown(space, "hotdeck", Text) if "The donor of" in str(t))
        assert f"of Row {at + 1} is Row {donor:.0f}, at a distance of {distance:.4f}." in why
        assert draw in why
        assert matches.frame["Recipient"][matches.selected] == f"Row {at + 1}"
        first = [f"Row {donor:.0f}", pytest.approx(distance), written["income"][at]]
        assert donors.frame.iloc[0].tolist() == first


def test_the_highlight_follows_a_typed_row_or_its_stand_in():
    space = workspace(with_cells(survey(), rent={4: None, 9: None}))
    app = run("hotdeck", space)
    for typed, explained, highlighted in (10, 10, 1), (2, 5, 0):
        checked(app.number_input(key="hotdeck.recipient").set_value(typed).run())
        assert f"The donor of Row {explained} is" in said(app)
        assert app.session_state["picked_row"]["selection"]["rows"] == [highlighted]
    assert "Row 2 got no donor, so this is row 5." in said(app)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_our_own_columns_are_ignored_in_a_completed_file(kind):
    space = workspace(with_cells(survey(), rent={4: None, 9: None}, age={7: None}))
    again = workspace(file(download(space, kind=kind), f"completed.{kind}"))
    assert list(again.inputs.data.variables) == list(survey())
    assert result_of(again.inputs, "hotdeck").targets == ["age"]
    assert np.flatnonzero(saved(again)["donor_row (2)"].notna()).tolist() == [7]


def with_spouses(**specs):
    """Every fourth person has no spouse, and one spouse's age is missing."""
    table = survey()[["age", "region"]].assign(spouse_age=lambda t: t["age"] + t.index % 3)
    ages = dict.fromkeys(range(0, 40, 4), -8) | {1: None}
    space = workspace(with_cells(table, spouse_age=ages), **specs)
    edit(space, edits.add_codes, "main", "not_applicable", [-8], ["spouse_age"])
    return space


def test_regression_predicts_nothing_that_does_not_apply():
    space = with_spouses(regression={"target": "spouse_age", "view": "predictions"})
    assert shown(space, "regression", Grid)[-1].frame["Row"].tolist() == ["Row 2"]
    written = saved(space, "regression")
    for name in "predicted_distance_based", "predicted_linear":
        assert written[name].isna().tolist() == (written["spouse_age"] == -8).tolist()
        assert written[name].count() == 30


def test_many_seeds_imputes_nothing_that_does_not_apply(monkeypatch):
    clustered, cluster = [], deletion.cluster_treatments

    def watched(treatments, *arguments, **options):
        clustered.append(treatments.tables["mode"][0])
        return cluster(treatments, *arguments, **options)

    monkeypatch.setattr(deletion, "cluster_treatments", watched)
    spec = {"view": "seeds", "treatments": ("mode",), "percents": (15,), "repeats": 10}
    assert keyed(with_spouses(clustering=spec), "clustering", Chart, "seeds-all")
    assert len(clustered) == 10
    for table in clustered:
        assert np.flatnonzero(table["spouse_age"].isna()).tolist() == list(range(0, 40, 4))


def test_the_gaps_chart_leaves_out_what_does_not_apply():
    app = run("data", with_spouses(data={"view": "gaps"}))
    layout = json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]
    assert layout["xaxis"]["ticktext"] == ["spouse_age"]
    assert layout["yaxis"]["ticktext"] == ["39 rows", "1 row"]
    assert "Not applicable, so neither counted here nor ever imputed: 10 cells." in said(app)
