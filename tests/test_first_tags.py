"""The roles and types that a table starts with, and the suggestions made about them."""

import io

import numpy as np
import pandas as pd
import pytest

import gowerlab as gl
from gowerlab.datasets.suggestions import suggest
from gowerlab.datasets.tags import Tag, apply_tags, role_of
from gowerlab.export.settings import settings_of
from gowerlab.projects.project import File
from gowerlab.variables.scales import natural_order
from tests import pages

N = 240
RNG = np.random.default_rng(0)
HEIGHT = RNG.normal(170, 9, N).round(1)
BODY = RNG.normal(70, 10, N).round(1)
WEIGHTS = RNG.uniform(200, 9000, N).round(2)
WITH_HOLES = np.sort(RNG.choice(np.arange(1, 400), N, replace=False))
PANEL = np.repeat(RNG.choice(np.arange(10**6, 10**7), N // 4, replace=False), 4)
NUMBERED = np.repeat(np.arange(1, N // 4 + 1), 4)
FOODS = ["seeds", "fruit", "insects", "nectar", "fish", "leaves", "worms", "eggs", "grass", "sap"]


def drawn(values):
    return np.random.default_rng(1).choice(values, N)


def diets(separator, foods=FOODS[:4]):
    rng = np.random.default_rng(2)
    sizes = rng.integers(1, len(foods), N)
    return [separator.join(sorted(rng.choice(foods, size, replace=False))) for size in sizes]


def table(**columns):
    return pd.DataFrame({**columns, "level": np.sin(np.arange(N))})


def read(**columns):
    return gl.read_dataset(io.BytesIO(table(**columns).to_csv(index=False).encode()))


def doubts(data):
    checks = [d for d in data.decisions if d.status == "check" and not d.option]
    return {d.column: d.value for d in checks if d.value}


def accepted(data):
    """With its only suggestion accepted."""
    (suggestion,) = suggest(data)
    tagged, misfits = apply_tags(data, suggestion.changes)
    assert not misfits
    return tagged


IDENTIFIERS = {
    "rownames": WITH_HOLES,
    "row_number": RNG.permutation(WITH_HOLES),
    "X": np.arange(1, N + 1),
    "childid": PANEL,
    "GEOID": np.tile(np.arange(1, 41) * 2, 6),
    "Subject": np.repeat([308, 309, 330, 331, 350, 372], 40),
    "subject": [f"S{n:02}" for n in drawn(30)],
    "Subj": np.repeat([*"ABCD"], 60),
    "id": np.repeat([1, 2, 3], 80),
    "schoolNR": NUMBERED * 3,
    "household_id": drawn(PANEL),
    "USUBJID": [f"GT{n}" for n in PANEL],
    "statefips": np.tile(np.arange(1, 49), 5),
    "patient": np.repeat(np.arange(1, 25), [10] * 20 + [12, 8, 13, 7]),
    "zper": PANEL,
    "wafer": np.repeat(np.arange(1, 13), 20),
    "accession": RNG.permutation(WITH_HOLES),
    "ccn": np.sort(drawn(PANEL))[np.r_[: N - 30, [N - 1] * 30]],
    "lea": WITH_HOLES * 97,
    "bib_num": drawn(6000) + 1,
    "dnum": drawn(np.arange(1, 800, 4)),
    "dname": drawn([f"Vale {a}{b}" for a in "abcdefgh" for b in "abcdefghij"]),
    "study": np.repeat([1, 2, 3, 4, 5], 48),
    "AREAKEY": 36_007_000_000 + WITH_HOLES**3,
    "V1": WITH_HOLES,
    "N": np.arange(1, N + 1),
    "UTILITYID": drawn([0, *PANEL]),
    "FSfamily": drawn([f"F{n}" for n in range(40)]),
    "source": drawn([f"https://example.org/{food}" for food in FOODS]),
    "idhous": drawn(PANEL),
    "fatherid": drawn([0, *WITH_HOLES[:60]]),
    "sensor_id": drawn([2, 7, 13, 23]),
    "ID": NUMBERED + np.tile([0.1, 0.2], N // 2),
    "Well": np.repeat([1, 2, 3], 80),
    "GRP": np.repeat(np.arange(1, 17), [14, 16] * 8),
    "studySample": np.sort(drawn(np.arange(1, 150))),
    "baker": drawn([f"{food.title()} Senior" for food in FOODS]),
    "taster_name": drawn(["Stark", "Snow", "Rivers"]),
    "host": drawn([f"R{n}" for n in range(187_500, 187_580)]),
    "owner_last_name": drawn(["Stark", "Snow", "Rivers", "Tully"]),
    "surname": [f"Smith{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in [*range(N - 9), *range(9)]],
}


@pytest.mark.parametrize("name", IDENTIFIERS)
def test_an_identifier_stays_out(name):
    column = {name: IDENTIFIERS[name]}
    assert list(gl.infer_variables(table(**column))) == ["level"]
    data = read(**column)
    assert (list(data.variables), data.identifier) == (["level"], name)


VARIABLES = {
    "paid": RNG.choice(10**6, N, replace=False),
    "humid": drawn(100),
    "lipid": np.sort(drawn(5000)),
    "partyid": drawn(np.arange(1, 8)),
    "school": drawn(np.arange(6, 19)),
    "child": drawn(5),
    "family": 1 + RNG.geometric(0.4, N),
    "visits": np.sort(RNG.geometric(0.15, N)),
    "year": np.repeat(np.arange(1961, 2021), 4),
    "cohort": np.repeat(np.arange(1961, 2021), 4),
    "age": NUMBERED,
    "t": np.arange(1, N + 1),
    "population": RNG.choice(10**7, N, replace=False),
    "treatment_id": np.repeat([1, 2, 3, 4], 60),
    "variety": np.tile([f"V{n}" for n in range(60)], 4),
    "SID74": np.random.default_rng(0).geometric(0.1, N) - 1,
    "claims_num": np.random.default_rng(0).geometric(0.002, N),
    "col": np.tile(np.arange(1, 31), 8),
    "EF": np.repeat(np.arange(21, 81), 4),
    "tenure": np.append(np.arange(1, 73), drawn(72)[72:] + 1),
    "X1": PANEL[np.argsort(PANEL)],
    "easting": np.repeat(373_695 + 30 * np.arange(60), 4),
    "Order": np.repeat([f"{food}ivora" for food in FOODS[:8]], 30),
    "group": np.repeat([1, 2, 3, 4], 60),
    "class": np.repeat(np.arange(1975, 1995), 12),
    "Treatment": np.tile(np.arange(1, 41), 6),
    "yearid": drawn(np.arange(1933, 2016)),
    "Cycles": np.arange(1, N + 1),
    "idleness": drawn(200) + 1,
    "n_patient": np.repeat(RNG.choice(np.arange(20, 100), 30, replace=False), 8),
    "birth_weight": BODY / 20,
    "BodyWeight": BODY,
    "cluster": drawn(["a", "b", "c"]),
}


@pytest.mark.parametrize("name", VARIABLES)
def test_a_real_variable_stays_in_without_a_question(name):
    column = {name: VARIABLES[name]}
    assert name in gl.infer_variables(table(**column))
    data = read(**column)
    assert name in data.variables
    assert not doubts(data)


def test_a_row_for_each_month_keeps_its_months():
    months = pd.date_range("2020", periods=12, freq="MS").month_name()
    assert gl.infer_variables(pd.DataFrame({"born": months})) == {"born": gl.Nominal()}


def test_times_that_are_held_as_text_are_not_an_identifier():
    times = [f"{n // 2}m {n % 7}s" for n in [*range(N - 9), *range(9)]]
    assert "lap_time" in gl.infer_variables(table(lap_time=times))


def test_a_short_tables_names_may_repeat_once():
    names = [f"{letter}son" for letter in "ABCDEFGHIJKLMNOPQRSA"]
    assert list(gl.infer_variables(pd.DataFrame({"trial": names, "y": HEIGHT[:20]}))) == ["y"]


def test_a_parents_height_stays_in_with_a_question():
    data = read(father=(10 * HEIGHT).round().astype(int))
    assert (role_of(data, "father"), doubts(data)) == ("used", {"father": "identifier"})


def test_infinite_times_are_not_an_identifier():
    assert "cens" in gl.infer_variables(table(cens=np.full(N, np.inf)))


def test_unnamed_columns_all_stay_in():
    unnamed = pd.DataFrame(np.column_stack([NUMBERED, np.arange(N)]))
    assert list(gl.infer_variables(unnamed)) == [0, 1]


def test_a_long_panel_is_told_from_a_long_measurement():
    units = np.repeat(np.arange(1, 6001) * 7, 5)
    long = pd.DataFrame({"zper": units, "income": np.random.default_rng(0).permutation(units)})
    assert list(gl.infer_variables(long)) == ["income"]


def test_a_doubtful_identifier_is_asked_about_in_either_direction():
    out = read(lap=np.arange(1, N + 1))
    assert (role_of(out, "lap"), doubts(out)) == ("identifier", {"lap": "used"})
    assert accepted(out).variables["lap"] == gl.Numeric()
    kept = read(country=np.repeat([f"Land {letter}" for letter in "abcdefghijkl"], 20))
    assert (role_of(kept, "country"), doubts(kept)) == ("used", {"country": "identifier"})
    assert list(accepted(kept).variables) == ["level"]
    assert not doubts(read(rownames=WITH_HOLES, childid=PANEL))


@pytest.mark.parametrize(
    "name",
    [
        "perweight",
        "PESOFIT",
        "wtmec2yr",
        "WTSSALL",
        "pspwght",
        "fnlwgt",
        "sampling_weight",
        "studwgt",
    ],
)
def test_a_clear_survey_weight_gets_its_role(name):
    columns = {name: np.append(0, WEIGHTS[1:]), "height": HEIGHT, "weight": BODY}
    data = read(**columns)
    assert (data.survey_weight, doubts(data)) == (name, {})
    assert list(data.variables) == ["height", "weight", "level"]
    assert gl.infer_variables(table(**columns)) == data.variables


@pytest.mark.parametrize(
    ("columns", "role", "other"),
    [
        ({"weight": BODY, "height": HEIGHT}, "used", None),
        ({"weight": BODY}, "used", "survey weight"),
        ({"weight": BODY * 7, "diet": drawn(["a", "b"])}, "used", "survey weight"),
        ({"weight": BODY * 20, "height": HEIGHT}, "used", "survey weight"),
        ({"weight": WEIGHTS}, "used", "survey weight"),
        ({"weight": WEIGHTS, "height": HEIGHT}, "used", "survey weight"),
        ({"weight": WEIGHTS / WEIGHTS.mean(), "height": HEIGHT}, "survey weight", "used"),
        ({"weight": WEIGHTS, "psu": drawn(9)}, "survey weight", "used"),
        ({"pw": WEIGHTS, "fpc": 6194}, "survey weight", "used"),
        ({"final_weight": WEIGHTS}, "survey weight", "used"),
        ({"final_weight": BODY, "initial_weight": BODY - 9}, "used", "survey weight"),
    ],
)
def test_a_weight_is_a_variable_or_a_question(columns, role, other):
    data, name = read(**columns), next(iter(columns))
    assert (role_of(data, name), doubts(data).get(name)) == (role, other)
    if other:
        tagged = accepted(data)
        assert (role_of(tagged, name), suggest(tagged)) == (other, [])


def test_further_weights_stay_out_and_one_may_take_the_role():
    replicates = {f"repwt{n}": WEIGHTS + n for n in range(1, 5)}
    data = read(wtint2yr=WEIGHTS, wtmec2yr=WEIGHTS + 1, **replicates)
    assert (data.survey_weight, list(data.variables)) == ("wtint2yr", ["level"])
    assert accepted(data).survey_weight == "wtmec2yr"


def test_a_weight_with_gaps_cannot_have_the_role():
    gappy = np.append(np.nan, WEIGHTS[1:])
    data = read(perweight=gappy)
    assert (role_of(data, "perweight"), "has gaps" in str(data.decisions[-1])) == ("ignored", True)
    assert role_of(accepted(read(weight=gappy)), "weight") == "ignored"


def test_strata_and_clusters():
    data = read(SDMVSTRA=drawn(15), SDMVPSU=drawn([1, 2]))
    assert (data.strata, data.clusters, doubts(data)) == ("SDMVSTRA", "SDMVPSU", {})
    survey = read(stratum=drawn(5), cluster=drawn(40), pweight=WEIGHTS)
    assert (survey.strata, survey.clusters) == ("stratum", "cluster")
    assert doubts(survey) == {"stratum": "used", "cluster": "used"}
    alone = read(stratum=drawn(["top", "mid", "base"]))
    assert (alone.strata, accepted(alone).strata) == (None, "stratum")


BANDS = [
    ["under 18", "18-24", "25-34", "55+"],
    ["Less than $10,000", "$10,000 to $19,999", "$100,000 to $149,999", "$150,000 or more"],
    ["(-Inf,-5]", "(-5,0]", "(0,10]", "(100,200]", "(200,1e+03]"],
    ["<5", "5 - 9", "10 – 14", "≥15"],
    ["up to 500", "500-1k", "10-20k", "over 20k"],
    ["Under 6 months", "6-11 months", "1-2 years", "More than 2 years"],
    ["1-4 years", "5-9", "10-14"],
    ["500 - 999 €", "1.000 - 1.999 €", "2.000 € and over"],
    ["-10 to -5", "-5 to 0", "0 to 0.5", "0.5 to 2"],
    ["0", "1", "2", "3", "4", "5+"],
    ["Never", "1-2 times", "3 or more times"],
    ["1999 Q4", "2000 Q1", "2000 Q2"],
]


@pytest.mark.parametrize("levels", BANDS, ids=lambda levels: levels[1])
def test_bands_are_ordinal_in_their_order(levels):
    assert natural_order(levels[::-1]) == levels
    assert read(band=drawn(levels)).variables["band"] == gl.Ordinal(levels)


@pytest.mark.parametrize(
    "labels",
    [
        ["0-10", "5-15", "20-30"],
        ["1-0", "2-1", "0-3"],
        ["1-2 km", "3-5 km", "100-900 m"],
        ["1", "1;2", "2;3"],
        ["18-24", "25-34", "Refused"],
    ],
)
def test_labels_that_are_not_all_bands_stay_nominal(labels):
    assert gl.infer_variables(table(band=drawn(labels)))["band"] == gl.Nominal()


def test_months_of_different_years_are_in_the_order_of_time():
    months = ["1999 Dec", "2000 Feb", "2000 Apr"]
    assert gl.infer_variables(table(month=drawn(months)))["month"] == gl.Ordinal(months)


def test_bands_come_before_other_labels():
    levels = ["under 18", "18-24", "55+", "Refused"]
    assert natural_order(sorted(levels)) == levels


SUGGESTED = {
    "hour": (drawn(24), gl.Circular(24)),
    "birth_month": (drawn(12) + 1, gl.Circular(12)),
    "day_of_week": (drawn(7), gl.Circular(7)),
    "wind_dir": (drawn(36) * 10, gl.Circular(360)),
    "when": (drawn(["Mon", "Tue", "Fri", "Sun"]), gl.Circular(7)),
    "diet": (diets("; "), gl.MultiChoice(";")),
    "long_diet": (diets(", ", FOODS), gl.MultiChoice(",")),
    "income": (RNG.lognormal(9, 1.5, N), gl.Numeric(transform="log")),
    "claims": (np.append(0, RNG.lognormal(9, 1.5, N - 1)), gl.Numeric(transform="rank")),
    "purity": (10**6 - RNG.lognormal(3, 1.5, N), gl.Numeric(transform="rank")),
}


@pytest.mark.parametrize("name", SUGGESTED)
def test_a_type_is_suggested_and_waits_to_be_accepted(name):
    values, variable = SUGGESTED[name]
    data = read(**{name: values})
    assert data.type_of(name) in (gl.Numeric(), gl.Nominal())
    tagged = accepted(data)
    assert (tagged.variables[name], suggest(tagged)) == (variable, [])


def test_a_multi_choice_column_that_is_left_out_says_so():
    data = read(diet=diets(", ", FOODS))
    assert (role_of(data, "diet"), doubts(data)) == ("ignored", {"diet": "multi-choice"})


NOT_SUGGESTED = {
    "hours": drawn(24),
    "pay_per_hour": drawn(24),
    "month": drawn([5, 6, 7, 8]),
    "region": drawn(["North", "East", "South", "West"]),
    "home": drawn(["Austin, Texas", "Dallas, Texas", "Reno, Nevada", "Ely, Nevada"]),
    "origin": drawn(["Hispanic or Latino", "Not Hispanic or Latino", "Missing"]),
    "remark": [f"Seen on day {n}, with {n + 3} others, and then gone" for n in range(N)],
    "height": HEIGHT,
}


@pytest.mark.parametrize("name", NOT_SUGGESTED)
def test_nothing_is_suggested_for_a_lookalike(name):
    assert suggest(read(**{name: NOT_SUGGESTED[name]})) == []


def test_a_battery_is_suggested_as_one_group():
    items = {f"q{n}": RNG.integers(1, 6, N) for n in range(1, 11)}
    tagged = accepted(read(**items, q11=HEIGHT))
    assert [name for name, v in tagged.variables.items() if v.group == "q"] == list(items)
    assert suggest(tagged) == []
    questions = ["I like it", "It works", "It is cheap", "I would return"]
    form = read(**{each: RNG.choice(["agree", "neutral", "disagree"], N) for each in questions})
    assert [each.columns for each in suggest(form)] == [questions]
    assert suggest(gl.Dataset(pd.DataFrame(items))) == []


def test_roles_come_first_and_like_suggestions_are_merged():
    names = "income", "hour", "birth_month"
    data = read(**{name: SUGGESTED[name][0] for name in names}, weight=WEIGHTS)
    assert [each.columns for each in suggest(data)] == [
        ["weight"],
        ["hour", "birth_month"],
        ["income"],
    ]
    left = suggest(data, [("weight", "role"), ("hour", "circular")])
    assert [each.columns for each in left] == [["birth_month"], ["income"]]
    assert len(suggest(apply_tags(data, {"weight": Tag("descriptive")})[0])) == 2


def test_a_zero_outside_the_sampled_rows_rules_out_the_logarithm():
    income = np.append(np.random.default_rng(0).lognormal(0, 1.5, 200_000), 0)
    tagged = accepted(gl.Dataset(pd.DataFrame({"income": income})))
    assert tagged.variables["income"].transform == "rank"


@pytest.mark.parametrize("name", ["people", "weather", "penguins", "election", "wages"])
def test_no_sample_is_asked_about_its_roles_or_types(name):
    assert {each.topic for each in suggest(gl.load_sample(name))} <= {"transform", "group"}


def test_accept_undo_decline_save_and_restore():
    content = table(**{"weight": WEIGHTS, "*hour*": drawn(24), "diet": diets("; ")})
    space = pages.workspace(content)
    app = pages.run("data", space)
    assert "` “*hour*” seems to be a cycle" in pages.said(app)

    pages.press(app, "Tag survey weight")
    assert space.inputs.data.survey_weight == "weight"
    assert "may be the survey weight" not in pages.said(app)
    space.undo()
    assert space.inputs.data.survey_weight is None
    assert "may be the survey weight" in pages.said(pages.checked(app.run()))

    pages.press(app, "Leave as is")
    pages.press(app, "Tag circular")
    restored = pages.workspace(content)
    restored.open_file(File("settings.json", settings_of(space.inputs).text().encode()))
    variables = restored.inputs.data.variables
    assert (variables["weight"], variables["*hour*"]) == (gl.Numeric(), gl.Circular(24))
    offered = [button.label for button in pages.run("data", restored).button]
    assert ("Tag multi-choice" in offered, offered.count("Leave as is")) == (True, 1)
