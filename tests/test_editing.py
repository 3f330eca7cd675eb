"""A decision survives the next edit, and Undo takes back one step."""

import io

import numpy as np
import pandas as pd
import pytest

import gowerlab as gl
from gowerlab.datasets.tags import Tag
from gowerlab.export.settings import settings_of
from gowerlab.projects import edits
from tests.pages import checked, choose, file, press, run, said, workspace
from tests.steps import LEVELS, click, download, edit, order_edu, saved, survey, widget, with_cells


def weights(space):
    return {name: variable.weight for name, variable in space.inputs.data.variables.items()}


def test_codes_add_up_each_with_its_own_meaning():
    table = with_cells(survey(), age={0: -99}, rent={1: 9999, 2: -99, 3: -8})
    space = workspace(table, data={"view": "reading", "column": "rent"})
    app = run("data", space)
    checked(widget(app.multiselect, "missing for rent").set_value(["9999"]).run())
    checked(app.selectbox(key="data.column").select("age").run())
    checked(widget(app.multiselect, "missing for age").set_value(["-99"]).run())
    press(app, "Declare these missing codes in every column")
    assert "“rent”: “-8” may stand for a gap" in said(app)
    assert "may stand for a gap" not in said(press(app, "Not applicable"))
    data = space.inputs.data
    assert np.flatnonzero(data.gaps()["age"]).tolist() == [0]
    assert np.flatnonzero(data.gaps()["rent"]).tolist() == [1, 2]
    assert np.flatnonzero(data.not_applicable["rent"]).tolist() == [3]
    choose(space, "hotdeck", targets=("rent",))
    rents = saved(space)["rent"]
    assert rents[[1, 2]].between(400, 1200).all()
    assert rents[3] == -8


def test_a_code_for_every_column_does_not_overrule_a_columns_own_meaning():
    table = with_cells(survey(), age={0: -8}, rent={1: -8})
    space = workspace(table, data={"view": "reading", "column": "age"})
    edit(space, edits.add_codes, "main", "not_applicable", [-8], ["rent"])
    edit(space, edits.add_codes, "main", "missing", [-8], ["age"])
    press(run("data", space), "in every column")
    assert space.inputs.data.gap_counts()[["age", "rent"]].tolist() == [1, 0]
    assert space.inputs.data.not_applicable["rent"].sum() == 1


def test_answers_and_weights_stay_with_a_corrected_file():
    rows = "".join(f"{2000 + at % 9};0{at % 9 + 1}/05/2021;{at % 7 + 1}.254\n" for at in range(30))
    text = "income;visit;sales\n{};04/05/2021;8.254\nask again;07/07/2021;4.262\n" + rows
    space = workspace(file(text.format(5171), "ask.csv"))
    app = run("data", space)
    answers = {"read as for income": "number", "date order for visit": "dmy"}
    for label, answer in (answers | {"decimal for sales": ","}).items():
        checked(widget(app.selectbox, label).select(answer).run())
    edit(space, edits.retag, {"sales": Tag(weight=3.0), "income": Tag(weight=0.5)})
    space.open_file(file(text.format(5200), "ask_fixed.csv"))
    assert not space.inputs.doubts()
    assert weights(space) == {"income": 0.5, "visit": 1, "sales": 3}
    written = pd.read_parquet(io.BytesIO(download(space, kind="parquet")))
    assert written.iloc[0, :3].tolist() == [5200, pd.Timestamp("2021-05-04"), 8254]


def test_a_new_label_is_asked_about_and_the_order_and_weight_stay():
    space = workspace(survey())
    order_edu(space, 2.0)
    space.open_file(file(with_cells(survey(), edu={0: "diploma"}), "newlevel.csv"))
    app = run("data", space)
    assert "It has a new label, “diploma”. Where does that go in the order?" in said(app)
    assert "edu" not in space.inputs.data.variables
    assert not checked(widget(app.selectbox, "Place of diploma in edu").select(2).run()).warning
    levels = ["school", "college", "diploma", "bachelor", "master"]
    assert space.inputs.data.variables["edu"] == gl.Ordinal(levels, weight=2.0)


def test_an_order_and_a_weight_come_back_after_another_type():
    space = workspace(survey())
    order_edu(space, 2.0)
    for kind in "nominal", "ordinal":
        edit(space, edits.retag, {"edu": Tag(kind=kind)})
    assert space.inputs.data.variables["edu"] == gl.Ordinal(LEVELS, weight=2.0)


def test_codes_and_tags_stay_through_another_sheet_or_header_row():
    with pd.ExcelWriter(book := io.BytesIO()) as sheets:
        with_cells(survey(), age={0: -99}).to_excel(sheets, sheet_name="wave", index=False)
        survey()[["q1", "q2"]].to_excel(sheets, sheet_name="notes", index=False)
    space = workspace(file(book.getvalue(), "book.xlsx"))
    edit(space, edits.add_codes, "main", "missing", [-99], ["age"])
    order_edu(space, 2.0)
    for option, away, back in ("sheet", "notes", "wave"), ("header", 3, 1):
        edit(space, edits.set_option, "main", option, away)
        assert "age" not in space.inputs.data.table
        edit(space, edits.set_option, "main", option, back)
        assert np.flatnonzero(space.inputs.data.gaps()["age"]).tolist() == [0]
        assert space.inputs.data.variables["edu"] == gl.Ordinal(LEVELS, weight=2.0)


def pick_a_sample(space):
    checked(run("data", space).selectbox(key="sample").select("weather").run())


def set_up_the_papers_design(space):
    click(space, "clustering", "Set up the paper's design")


def load_other_settings(space):
    other = workspace("wages", "iqr")
    space.open_file(file(settings_of(other.inputs).text(), "wages.json"))
    assert "The settings were saved with other data" in space.notice.words


@pytest.mark.parametrize("slip", [pick_a_sample, set_up_the_papers_design, load_other_settings])
def test_one_undo_brings_back_the_table_and_its_tags(slip):
    space = workspace(survey(), clustering={"treatments": ("mode",)})
    order_edu(space, 2.0)
    before = space.project
    slip(space)
    assert space.project.main != before.main
    app = run("data", space)
    assert space.history.past[-1].name in app.button(key="Undo").label
    assert not press(app, "Undo").warning
    assert space.project == before
    assert space.inputs.data.variables["edu"] == gl.Ordinal(LEVELS, weight=2.0)


def test_retagging_several_clears_its_form_and_says_what_it_changed():
    space = workspace(survey())
    app = run("data", space)
    widget(app.selectbox, "New type").select("ordinal")
    checked(widget(app.multiselect, "Columns").set_value(["q1", "q2"]).run())
    assert "Now ordinal: “q1” and “q2”." in said(press(app, "Apply to these columns"))
    assert widget(app.selectbox, "New type").value is None
    assert widget(app.multiselect, "Columns").value == []
    widget(app.selectbox, "New role").select("ignored")
    checked(widget(app.multiselect, "Columns").set_value(["region"]).run())
    assert "Now ignored: “region”." in said(press(app, "Apply to these columns"))
    ordinal = Tag(kind="ordinal")
    assert space.project.main.tags == {"q1": ordinal, "q2": ordinal, "region": Tag("ignored")}


@pytest.mark.parametrize("later", [Tag("ignored"), Tag(weight=7.0)], ids=["ignored", "weighted"])
def test_undo_after_balancing_takes_back_one_step_at_a_time(later):
    space = workspace(survey())
    edit(space, edits.retag, {"rent": Tag(weight=3.0)})
    by_hand = weights(space)
    app = press(run("contributions", space), "Balance the weights")
    balanced = weights(space)
    assert "Balanced" in said(app)
    assert balanced["age"] != by_hand["age"]
    edit(space, edits.retag, {"age": later})
    assert "Balanced" not in said(checked(app.run()))
    space.undo()
    assert weights(space) == balanced
    space.undo()
    assert weights(space) == by_hand
