"""Names, legends, links and messages say what the user needs, in the screen's words."""

import json
import re

import pytest

import gowerlab as gl
from gowerlab.analyses.blocks import Chart, Grid
from gowerlab.analyses.hotdeck.filters import RowFilter
from gowerlab.analyses.variants.result import DraftSpec
from gowerlab.dashboard import address
from tests.pages import choose, file, press, run, said, workspace
from tests.steps import LEVELS, keyed, order_edu, shown, survey, with_cells

QUESTION = "Q12. How satisfied are you overall with the following aspects of the service: "


@pytest.mark.parametrize("ending", ["", " (on the scale that was shown to you on the card)"])
def test_long_names_are_shortened_where_they_are_alike(ending):
    space = workspace(survey().rename(columns=lambda name: QUESTION + name + ending))
    axis = keyed(space, "contributions", Chart, "shares").figure.layout.yaxis.ticktext
    legend = [bar.name for bar in keyed(space, "contributions", Chart, "neighbours").figure.data]
    for names in axis, legend:
        assert max(map(len, names)) <= 32
        assert all(sum(f"…{own}" in name for name in names) == 1 for own in survey())


def test_long_labels_can_be_told_apart_in_a_maps_legend():
    ending = " of the country, by the postcode of the home"
    table = survey().assign(region=lambda t: "Lives at present in the " + t["region"] + ending)
    spec = {"view": "maps", "colour": "region", "distances": ("range", "iqr")}
    figure = keyed(workspace(table, variants=spec), "variants", Chart, "map-range").figure
    legend = " ".join(trace.name for trace in figure.data)
    assert sorted(re.findall("north|south|west", legend)) == ["north", "south", "west"]


def test_ordinal_bars_and_legends_are_in_level_order():
    space = workspace(
        with_cells(survey(), edu={0: None}),
        hotdeck={"targets": ("edu",)},
        variants={"view": "maps", "colour": "edu", "distances": ("range", "iqr")},
    )
    order_edu(space)
    assert keyed(space, "hotdeck", Chart, "values").figure.layout.xaxis.ticktext == LEVELS
    points = keyed(space, "variants", Chart, "map-range").figure.data
    assert [trace.name for trace in points] == [*LEVELS, "missing"]
    choose(space, "hotdeck", targets=("rent",), by="edu")
    assert shown(space, "hotdeck", Grid)[0].frame["Group"].tolist() == ["All rows", *LEVELS]
    variables = run("data", space).dataframe[0].value.set_index("Variable")
    assert list(variables["Distribution"]["edu"]) == pytest.approx([8 / 15] * 3 + [1], abs=1e-3)


def test_an_own_distance_is_under_each_variant_until_it_is_removed():
    space = workspace(
        survey(),
        variants={"draft": DraftSpec("idr"), "distances": ("range", "iqr")},
        contributions={"view": "variants"},
    )

    def listed():
        figure = keyed(space, "contributions", Chart, "shares-by-variant").figure
        return re.findall(r"\(([^)]+)\)", " ".join(figure.layout.yaxis.ticktext))

    app = press(run("variants", space), "Add and make active")
    assert listed() == [*gl.VARIANTS, "idr"]
    assert not press(app, "Remove idr").error
    assert listed() == list(gl.VARIANTS)
    assert space.inputs.distance == gl.Gower()


def test_a_lessons_link_carries_its_controls_and_nothing_of_an_own_table():
    space = workspace(survey(), lessons={"view": "outlier", "mass": 9000}, hotdeck={"k": 3})
    order_edu(space)
    link = address.link(space.project, lesson=True)
    assert {key: part for key, part in json.loads(link["settings"]).items() if part} == {
        "format": "gowerlab-settings",
        "version": 2,
        "specs": {"lessons": {"view": "outlier", "mass": 9000}},
    }
    assert list(link) == ["settings"]
    assert address.link(space.project, lesson=False) == {}
    pupil = workspace(survey(12))
    own = pupil.project.main
    address.follow(pupil, link, lesson=True)
    assert pupil.project.specs == {"lessons": space.project.specs["lessons"]}
    assert pupil.project.main == own


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"max_uses": 1, "k": 3}, "A cap on a donor's uses"),
        ({"max_uses": 1, "donors": (RowFilter("q1", 9.0),)}, "The smallest cap that works is 4"),
        ({"max_distance": 1e-3}, "no donor is within 0.001"),
        ({"classes": ("gone",)}, "“table.csv” has no column “gone”, which is chosen as a class"),
        ({"targets": ()}, "Choose at least one target"),
    ],
)
def test_messages_use_the_screens_words(spec, words):
    table = with_cells(survey(), rent=dict.fromkeys(range(4)), q1={9: 9})
    text = said(run("hotdeck", workspace(table, hotdeck=spec)))
    message = next(line for line in text.split("`") if words in line)
    assert not re.search(r"\w_\w|\w=", message)


@pytest.mark.parametrize("name", ["empty.csv", "settings.json", "work.gowerlab", "notes.docx"])
def test_a_refused_upload_is_named_and_changes_nothing(name):
    space = workspace(survey())
    before = space.history
    space.open_file(file(b"" if name == "empty.csv" else b"x", name))
    assert space.notice.kind == "error"
    assert space.notice.words.startswith(f"“{name}”")
    assert space.history == before
