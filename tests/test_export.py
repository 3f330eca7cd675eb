import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import squareform

import gowerlab as gl
from gowerlab.datasets.tags import retag
from gowerlab.export.matrix import matrix_file
from gowerlab.export.r_script import R_TABLE, r_script, r_table
from gowerlab.export.settings import dump_settings, parse_settings
from tests.pages import run, workspace
from tests.tables import mixed

SAVED = Path(__file__).parent / "fixtures" / "settings-version-1.json"
SURVEY = "id;age;size;smokes;w\n1;34;wee;yes;1,5\n2;-99;huge;no;2\n3;51;mid;no;1\n4;28;wee;no;1\n"
NAMES = [
    'it\'s "x"',
    "back\\slash",
    "{brace}",
    "__import__('os').abort()",
    "=formula",
    "<b>tag</b>",
    "ünï",
    "a, b",
]


def test_a_saved_file_of_version_1_opens_whole():
    space = workspace(SURVEY)
    assert space.restore(parse_settings(SAVED.read_bytes())) == []
    assert space.data.variables == {
        "age": gl.Numeric(2),
        "size": gl.Ordinal(["wee", "mid", "huge"]),
        "smokes": gl.Asymmetric("yes"),
    }
    assert (space.data.identifier, space.data.survey_weight) == ("id", "w")
    assert space.data.table["age"].isna().sum() == 1
    assert space.distance == gl.Gower("idr", gl.KernelWindow(2.0), 0, "podani")
    assert json.loads(dump_settings(space.settings())) == json.loads(SAVED.read_text())


def test_settings_say_what_does_not_fit_other_data():
    space = workspace(SURVEY.replace("huge", "vast").replace("smokes", "drinks"))
    misfits = " ".join(space.restore(parse_settings(SAVED.read_bytes())))
    assert all(
        words in misfits
        for words in ("saved with other data", "holds “vast”", "no column “smokes”")
    )
    assert space.data.variables["age"] == gl.Numeric(2)


def test_settings_ask_for_the_second_donor_file():
    space = workspace(SURVEY)
    space.donors = gl.Dataset(space.data.table, name="donors.csv")
    assert (
        "“donors.csv”"
        in workspace(SURVEY).restore(parse_settings(dump_settings(space.settings())))[0]
    )


def test_damaged_and_foreign_settings_are_refused():
    saved = json.loads(SAVED.read_text())
    texts = [
        b"",
        b"\xff\xfe\x00",
        b"[1]",
        b'{"name": "package"}',
        b"[" * 100_000,
        SAVED.read_bytes()[:-40],
    ]
    texts += [json.dumps(saved | {key: wrong}) for key in saved for wrong in (None, 7, "x", [[]])]
    texts += [
        json.dumps(saved | {"tags": {"age": {"role": "used", "type": "numeric", "weight": wrong}}})
        for wrong in (-1, "1", None, 10**400)
    ]
    for text in texts:
        with pytest.raises(gl.GowerLabError):
            parse_settings(text)


@pytest.mark.parametrize("wrong", [None, "nonsense", -5, 1e300, [[1]], {"a": 1}])
def test_a_choice_of_the_wrong_kind_gives_way_to_its_default(wrong):
    space = workspace("people")
    for page in "contributions", "variants", "clustering", "hotdeck":
        app = run(page, space)
        kinds = "selectbox", "multiselect", "number_input", "button_group", "toggle"
        keys = [widget.key for kind in kinds for widget in app.get(kind)]
        space.choices = dict.fromkeys(
            [*keys, "contributions.weights_before", "distance.ordinal"], wrong
        )
        assert run(page, space).info


def script_of(space, pages):
    space.choices |= {"export.view": "Python script", "export.pages": pages}
    return run("export", space).code[0].value


def test_the_script_prints_the_numbers_on_screen_whatever_the_names(tmp_path):
    table = mixed(0, 60, 0.05)[0].set_axis(NAMES, axis=1)
    table.to_csv(tmp_path / "table.csv", index=False)
    choices = {
        "distance__active": "iqr-knn",
        "clustering__repeats": 10,
        "clustering__rates": [15],
        "hotdeck__targets": [NAMES[0]],
        "hotdeck__hide": True,
    }
    space = workspace(table, hotdeck__giving=[NAMES[1], NAMES[4]], **choices)
    space.choices |= {f"hotdeck.giving.{NAMES[1]}.to": 27.0, f"hotdeck.giving.{NAMES[4]}": ["n"]}
    space.data = retag(
        space.data, NAMES[3], variable=gl.Ordinal(["b", "a", "d", "c", "two\nlines"], 2)
    )
    (tmp_path / "analysis.py").write_text(
        script_of(space, ["contributions", "variants", "clustering", "hotdeck", "regression"]),
        "utf-8",
    )
    printed = subprocess.run(
        [sys.executable, "-X", "utf8", "analysis.py"],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout

    def on_screen(page, column, at=0):
        return [
            frame.value[column] for frame in run(page, space).dataframe if column in frame.value
        ][at]

    numbers = [
        *on_screen("contributions", "Correlation"),
        *on_screen("clustering", "Adjusted", 1),
        *on_screen("hotdeck", "Distance"),
        *on_screen("regression", "Held-out R²"),
    ]
    assert len(numbers) > 20
    assert [number for number in numbers if str(round(number, 4)) not in printed] == []


def test_a_samples_script_uses_public_names_only():
    script = script_of(workspace("wages"), ["contributions", "hotdeck"])
    assert "gl.load_sample('wages')" in script
    assert [line for line in script.splitlines() if "import" in line] == ["import gowerlab as gl"]
    assert len(script.splitlines()) < 100


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_script_gives_the_same_distances(tmp_path):
    table, variables = mixed(0, 40, 0.1)
    data = gl.Dataset(
        table.set_axis(NAMES, axis=1), dict(zip(NAMES, variables.values(), strict=True))
    )
    (tmp_path / R_TABLE).write_bytes(gl.write_table(r_table(data), "csv"))
    (tmp_path / "distances.csv").write_bytes(matrix_file(data, gl.Gower(), np.arange(40), "csv"))
    ours = 'as.dist(read.csv("distances.csv", row.names = 1, check.names = FALSE))'
    (tmp_path / "a.R").write_text(
        r_script(data, gl.Gower()) + f"cat(max(abs(d - {ours})))", "utf-8"
    )
    printed = subprocess.run(
        ["Rscript", "a.R"], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    assert float(printed.split()[-1]) < 1e-12


def test_r_has_no_variants():
    with pytest.raises(gl.GowerLabError, match="no equivalent of “iqr”"):
        r_script(gl.load_sample("people"), gl.Gower("iqr"))


def test_the_matrix_loads_with_its_row_names():
    data = gl.load_sample("people")
    expected = gl.pdist(data.table, data.variables)
    square = pd.read_csv(
        io.BytesIO(matrix_file(data, gl.Gower(), np.arange(10), "csv")), index_col=0
    )
    packed = np.load(io.BytesIO(matrix_file(data, gl.Gower(), np.arange(10), "npz")))
    assert list(square.index) == list(square.columns) == list(packed["names"]) == list("ABCDEFGHIJ")
    assert_allclose(squareform(square), expected)
    assert_allclose(packed["distances"], expected)
