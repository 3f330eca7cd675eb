import re

import numpy as np
import pandas as pd
import pytest

import gowerlab as gl
from gowerlab.dashboard.workspace import Upload
from gowerlab.datasets.samples import SAMPLES
from gowerlab.datasets.tags import as_kind, retag
from tests.pages import checked, each_view, press, run, said, workspace
from tests.tables import mixed

ANALYSES = ["contributions", "variants", "clustering", "hotdeck", "studies", "regression"]
QUICK = {
    "clustering__repeats": 10,
    "clustering__rates": [15],
    "clustering__rows": 150,
    "regression__rows": 150,
    "variants__rows": 100,
}


def views_on_own_data(page, space):
    """The Studies page's other views do not depend on the table."""
    return [run(page, space)] if page == "studies" else each_view(page, space)


@pytest.mark.parametrize("page", ["data", *ANALYSES, "lessons", "export"])
def test_every_view_leads_with_a_finding(page):
    for app in each_view(page, workspace(**QUICK)):
        assert app.info, said(app)
        assert not app.error, said(app)


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_sample_states_its_licence_and_gives_results(sample):
    space = workspace(sample, **QUICK)
    assert "Licence: " in said(run("data", space))
    for page in ANALYSES[: 5 if sample == "weather" else 6]:  # weather has no number to predict
        app = run(page, space)
        assert app.get("plotly_chart")
        assert not app.error, said(app)


TABLE = mixed(0, 40, 0.1)[0]
AWKWARD = {
    "two rows": "x,c\n1,a\n2,b\n",
    "numbers as labels": TABLE[["income", "age"]].assign(flag=np.arange(40) % 2),
    "one column": TABLE[["income"]],
    "labels only": TABLE[["region", "job", "sex"]],
    "identical rows": "x,c\n" + "1,a\n" * 12,
    "dates and a constant": (
        TABLE[["age", "sex"]]
        .assign(day=pd.date_range("2020-01-01", periods=40).where(TABLE["bonus"].notna()), same=1)
        .iloc[:, ::-1]
    ),
    "mostly gaps": mixed(1, 30, 0.7)[0],
    "our own column names": TABLE.set_axis(
        ["Distance", "variable", "index", "donor", "Row", "type", "Group", "Note"], axis=1
    ),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_give_a_result_or_a_message(name):
    space = workspace(AWKWARD[name], **QUICK)
    for page in ["data", *ANALYSES]:
        for app in views_on_own_data(page, space):
            assert app.info or app.error, page


@pytest.mark.filterwarnings("ignore::gowerlab.GowerLabWarning")
@pytest.mark.parametrize("label", ["iqr-knn", "range-conditional", "lin", "dummy-euclidean"])
def test_every_kind_of_distance_works_on_every_page(label):
    space = workspace(
        TABLE,
        distance__active=label,
        variants__distances=[label, "range"],
        studies__distances=[label],
        **QUICK,
    )
    for page in ANALYSES:
        for app in views_on_own_data(page, space):
            assert app.info or app.error, page
    assert ("leaves out “income”" in said(app)) == (label == "lin")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n", "has 1 row"),
        ("id\n1\n2\n3\n", "No variable is in use"),
        ("x,y\n1,2\nInf,3\n4,5\n2,7\n1,1\n3,3\n8,2\n9,9\n", "“x” is infinite in row 2"),
    ],
)
def test_bad_input_is_a_plain_message_and_the_data_stays(text, message):
    space = workspace(text)
    for page in ANALYSES:
        assert message in said(run(page, space)), page
    assert run("data", space).info


def test_table_2_is_on_the_page():
    table = run("contributions", workspace()).dataframe[0].value
    assert table["Distance"].round(4).tolist()[:6] == [0, 0.1235, 0.2529, 0.3706, 0.5, 0.5]


def test_one_click_balances_the_weights_and_one_undoes_it():
    space = workspace("election")
    app = press(run("contributions", space), "Balance the weights")
    assert gl.contributions(space.data.table, space.data.variables)["correlation"].std() < 0.01
    press(app, "Undo")
    assert space.data.variables == space.as_read.variables


def test_a_custom_distance_becomes_the_active_one():
    space = workspace(custom__scale="idr", custom__window="kernel", custom__c=2.0, custom__limit=0)
    app = press(run("variants", space), "Add and make active")
    assert space.distance == gl.Gower("idr", gl.KernelWindow(2.0), 0)
    assert "“idr-kde(c=2)-conditional(0)” finds" in said(app)


def test_a_complete_table_is_compared_with_its_own_tree_at_three_rates():
    app = run("clustering", workspace("weather"))
    assert sorted(set(app.dataframe[-1].value["Deleted"])) == [5, 15, 25]


def test_changing_k_grows_no_tree(monkeypatch):
    space = workspace(clustering__k=3)
    app = run("clustering", space)
    monkeypatch.setattr("fastcluster.linkage", None)
    space.choices["clustering.k"] = 5
    assert "The 5 clusters" in said(checked(app.run()))


def test_one_click_sets_up_the_papers_design():
    space = workspace()
    app = press(run("clustering", space), "Set up the paper's design")
    assert (space.sample, space.label) == ("weather", "eskin")
    assert "With 25% deleted" in said(app)


def test_a_sample_is_stated_beside_the_result():
    space = workspace(mixed(0, 9000)[0], **QUICK)
    for page in "contributions", "variants", "clustering", "regression":
        assert "of the 9,000 rows (seed 0)" in run(page, space).info[0].value


def test_recipients_unlike_any_donor_lead_and_can_be_excluded():
    age = np.arange(400) % 72 + 18
    space = workspace(
        pd.DataFrame(
            {
                "age": age,
                "wage": np.where((age > 69) | (np.arange(400) % 50 == 7), np.nan, age * 1.5),
            }
        )
    )
    app = run("hotdeck", space)
    assert "No donor has “age” above 69, yet 100 recipients" in app.warning[0].value
    app = press(app, "Exclude them")
    assert not app.warning
    assert f"{((age <= 69) & (np.arange(400) % 50 == 7)).sum()} of" in app.info[0].value


def test_one_click_adopts_the_winning_distance():
    space = workspace(studies__distances=["iqr-knn", "iqr-kde1"])
    press(run("studies", space), "Adopt")
    assert space.label in ("iqr-knn", "iqr-kde1")
    assert space.choices["hotdeck.targets"] == ["bill_length_mm"]


def test_a_failed_upload_changes_nothing_and_a_corrected_one_keeps_the_tags():
    space = workspace("a,b,c\n1,x,5\n2,y,-99\n3,x,7\n")
    space.reread(space.data.options.overriding("missing", [-99], "c"))
    space.data = before = retag(space.data, "a", variable=gl.Nominal(3))
    with pytest.raises(gl.GowerLabError):
        space.open_file(Upload("bad.csv", b'a,b\n1,"x\n2,y\n'))
    assert space.data is before
    space.open_file(Upload("fixed.csv", b"a,b,c\n1,x,5\n2,y,-99\n4,x,8\n"))
    assert space.data.variables["a"] == gl.Nominal(3)
    assert space.data.table["c"].isna().sum() == 1


def test_a_question_about_the_file_is_answered_on_the_page():
    space = workspace('x,day\n"1,234",03/04/2020\n"2,500",05/06/2020\n')
    app = run("data", space)
    assert "can be 1234 or 1.234" in app.warning[0].value
    checked(next(box for box in app.selectbox if "decimal" in box.label).select(",").run())
    assert space.data.table["x"].tolist() == [1.234, 2.5]
    assert list(space.data.variables) == ["x"]


def test_many_columns_are_retagged_at_once():
    space = workspace(
        pd.DataFrame(np.random.default_rng(0).integers(1, 6, (50, 60))).add_prefix("q"),
        data__group="all flagged as possible codes",
        data__kind="ordinal",
    )
    press(run("data", space), "Apply to these columns")
    assert set(space.data.variables.values()) == {gl.Ordinal([1, 2, 3, 4, 5])}


def test_results_follow_the_order_of_levels():
    space = workspace("x,c\n1,a\n2,b\n3,c\n")
    found = []
    for levels in "abc", "acb":
        space.data = retag(space.data, "c", variable=gl.Ordinal(list(levels)))
        found.append(said(run("contributions", space)))
    assert "Their distance is 0.5000" in found[0]
    assert "Their distance is 0.7500" in found[1]


def test_a_group_that_mostly_lacks_the_target_is_pointed_out():
    at = np.arange(400)
    job = np.where(at < 100, "retired", "employed")
    wage = np.where(np.where(at < 100, at % 10 > 0, at % 10 == 0), np.nan, at * 1.5)
    table = pd.DataFrame({"year": 2000 + at % 20, "job": job, "wage": wage})
    space = workspace(table)
    assert space.target == "wage"
    app = run("hotdeck", space)
    assert "“retired”, 90% had a gap, and 90 recipients" in app.warning[0].value
    assert "Gaps stay in 90 rows" in press(app, "Exclude them").info[0].value


def test_doubts_about_a_reading_or_an_order_stay_until_confirmed():
    space = workspace("x,school\n1,primary\n2,NA\n3,college\n4,doctorate\n")
    app = run("data", space)
    assert "Please check" in said(app)
    assert "Please check" not in said(press(app, "These readings are right"))
    space.data = retag(space.data, "school", variable=as_kind(space.data, "school", "ordinal"))
    assert "alphabetical" in said(checked(app.run()))
    assert "alphabetical" not in said(press(app, "Set this order"))


def test_the_script_covers_the_pages_that_were_used():
    space = workspace(export__view="Python script", regression__rows=50)
    space.visited.add("Hot deck")
    calls = re.findall(r"= gl\.(\w+)\(", run("export", space).code[0].value)
    assert {"hotdeck", "cross_validate"} <= set(calls)
    assert "contributions" not in calls
