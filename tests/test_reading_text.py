import csv
import io
import subprocess
import sys
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from pandas.testing import assert_frame_equal

import gowerlab as gl
from gowerlab.datasets import limits

CLEAN = """\
town,income,rate,joined,code
Köln,12500.5,0.25,2020-03-14,007
São Paulo,48000,0.5,2021-11-02,012
New York,-1300.75,0.125,2019-07-30,103
Köln,,0.75,2022-01-05,044
None,1250000,0.1,2018-12-25,500
"""
EXPECTED = pd.DataFrame(
    {
        "town": ["Köln", "São Paulo", "New York", "Köln", "None"],
        "income": [12500.5, 48000, -1300.75, np.nan, 1250000],
        "rate": [0.25, 0.5, 0.125, 0.75, 0.1],
        "joined": pd.to_datetime(
            ["2020-03-14", "2021-11-02", "2019-07-30", "2022-01-05", "2018-12-25"]
        ),
        "code": ["007", "012", "103", "044", "500"],
    }
)
pytestmark = pytest.mark.filterwarnings("ignore::gowerlab.GowerLabWarning")
HEADER, *ROWS = CLEAN.splitlines()


def file(content, name="table.csv"):
    opened = io.BytesIO(content.encode() if isinstance(content, str) else content)
    opened.name = name
    return opened


def read(content, **options):
    return gl.read_table(file(content), **options)


def column(*cells, **options):
    """A column's values, read from beside another in a tab-separated file."""
    return read("v\tother\n" + "".join(f"{cell}\tsame\n" for cell in cells), **options)[
        "v"
    ].tolist()


def lines(*rows):
    return "\n".join(rows) + "\n"


def dated(form):
    rows = [row.split(",") for row in ROWS]
    return lines(
        HEADER, *(",".join([*r[:3], f'"{pd.Timestamp(r[3]):{form}}"', r[4]]) for r in rows)
    )


FORMS = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CRCRLF": CLEAN.replace("\n", "\r\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": (
        CLEAN.replace(",", ";")
        .replace(".", ",")
        .replace("1250000", "1.250.000")
        .replace("48000", "48.000")
    ),
    "thousands commas": CLEAN.replace("1250000", '"1,250,000"').replace("48000", '"48,000"'),
    "thousands spaces": CLEAN.replace("1250000", "1\u202f250\u202f000").replace("48000", "48 000"),
    "currency": CLEAN.replace("48000", "$48000").replace("-1300.75", '"($1,300.75)"'),
    "real minus": CLEAN.replace("-1300", "−1300"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "split accents": unicodedata.normalize("NFD", CLEAN),
    "stray spaces": CLEAN.replace(",", " , ").replace("New York", "New\xa0York"),
    "full width": CLEAN.replace("New York", "Ｎｅｗ\u3000York").replace("48000", "４８０００"),
    "title": lines("Household survey", "", HEADER, *ROWS),
    "padded title": lines("Household survey,,,,", ",,,,", HEADER, *ROWS),
    "metadata": lines("Source:,Statistics office", "Year:,2020", "", HEADER, *ROWS),
    "comments": lines("# exported, unchecked", HEADER, *ROWS),
    "units": lines(HEADER, ",EUR,%,,", *ROWS),
    "units as dashes": lines(HEADER, ",-,-,,", *ROWS),
    "total": lines(HEADER, *ROWS, "Total,1309199.75,1.725,,"),
    "unnamed total": lines(HEADER, *ROWS, ",1309199.75,1.725,,"),
    "total and note": lines(HEADER, *ROWS, "", "Total,1309199.75,,,", "Source: own survey"),
    "empty rows": lines(HEADER, *ROWS[:2], ",,,,", "", *ROWS[2:], ",,,,", ""),
    "header again": lines(HEADER, *ROWS[:3], HEADER, *ROWS[3:]),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "empty first column": lines(*("," + row for row in [HEADER, *ROWS])),
    "R's row names": lines('"",' + HEADER, *(f'"{at}",{row}' for at, row in enumerate(ROWS, 1))),
    "write.table's row names": lines(HEADER, *(f'"{at}",{row}' for at, row in enumerate(ROWS, 1))),
    "pandas' index": lines("," + HEADER, *(f"{at},{row}" for at, row in enumerate(ROWS))),
    **{
        f"gap as {word}": CLEAN.replace("Köln,,", f"Köln,{word},")
        for word in ("NA", ".", "n/a", "NaN", "#N/A", "#DIV/0!")
    },
    **{
        f"dates as {form}": dated(form)
        for form in (
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d.%m.%Y",
            "%Y/%m/%d",
            "%d-%b-%y",
            "%B %d, %Y",
            "%d%b%Y",
            "%Y-%m-%dT00:00:00Z",
            "%m/%d/%Y 12:00 AM",
        )
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(form):
    assert_frame_equal(read(FORMS[form]), EXPECTED)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", ["Łódź", "Kraków", "Gdańsk", "Świętokrzyskie"]),
        ("cp1251", ["Москва", "Казань", "Новосибирск", "Пермь"]),
        ("cp932", ["東京", "大阪", "名古屋", "札幌"]),
    ],
)
def test_windows_encodings(encoding, words):
    assert (
        read(lines("town,n", *(f"{word},{at}" for at, word in enumerate(words))).encode(encoding))[
            "town"
        ].tolist()
        == words
    )


def test_an_accent_far_down_the_file_is_read_or_asked_about():
    text = "town,n\n" + "plain,1.5\n" * 60_000 + "Köln München,2\n"
    assert read(text)["town"].iloc[-1] == "Köln München"
    with pytest.raises(gl.GowerLabError, match="Choose its encoding"):
        read(text.encode("cp1252"))
    assert read(text.encode("cp1252"), encoding="cp1252")["town"].iloc[-1] == "Köln München"


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_in_random_dialects(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(6, 40))
    words = [
        "a b",
        'say "hi"',
        "x;y",
        "p,q",
        "two\nlines",
        "Café crème",
        "None",
        "it's",
        "=1+1",
        "007",
    ]
    makers = [
        lambda: rng.choice(words, n),
        lambda: rng.normal(size=n) * 10.0 ** rng.integers(-3, 6),
        lambda: rng.integers(-50, 5000, n),
        lambda: np.where(np.arange(n) % 4 == 3, np.nan, rng.random(n).round(2) + 0.01),
        lambda: (np.datetime64("1990-01-01") + rng.integers(10_000, size=n)).astype("M8[us]"),
    ]
    kinds = [rng.integers(3), *rng.integers(5, size=rng.integers(1, 7))]  # no row is empty
    table = pd.DataFrame(
        {f"column {'abcdefgh'[at]}": makers[kind]() for at, kind in enumerate(kinds)}
    )
    separator = rng.choice([",", ";", "\t", "|"])
    text = table.to_csv(
        sep=separator,
        decimal="." if separator == "," else rng.choice([".", ","]),
        index=bool(rng.integers(2)),
        na_rep=rng.choice(["", "NA", "."]),
        quoting=int(rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator=rng.choice(["\n", "\r\n"]),
        date_format=str(rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y"])),
    )
    encoding = str(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    # One accented word does not tell Windows 1252 from 1250.
    chosen = encoding if encoding == "cp1252" else None
    assert_frame_equal(read(text.encode(encoding), encoding=chosen), table, check_exact=True)


def test_damaged_text_only_ever_gives_our_error():
    rng, outcomes = np.random.default_rng(0), []
    forms = [form.encode() if isinstance(form, str) else form for form in FORMS.values()]
    for _ in range(200):
        content = bytearray(forms[rng.integers(len(forms))])
        for at in rng.integers(len(content), size=rng.integers(1, 12)):
            content[at] = rng.choice([*b'",;\n\r\t .-e/0', rng.integers(256)])
        try:
            outcomes.append(
                len(
                    gl.read_dataset(file(bytes(content[: rng.integers(1, 2 * len(content))]))).table
                )
                > 0
            )
        except gl.GowerLabError:
            outcomes.append(False)
    assert 20 < sum(outcomes) < 190


def test_headers_that_are_blank_or_repeated():
    assert list(read("a,a,,a (2)\n1,2,3,4\n5,6,7,9\n")) == ["a", "a (3)", "column 3", "a (2)"]


def test_a_file_without_a_header_loses_no_row():
    assert read("red,5.1,9\nblue,4.9,3\nred,4.7,4\n").shape == (3, 3)
    assert list(read("country,2019,2020\nChad,5,6\nPeru,7,8\n")) == ["country", "2019", "2020"]
    assert read("a,b\nc,d\n", header=0).shape == (2, 2)


@pytest.mark.parametrize(
    ("word", "times", "is_used"), [("other", 3, True), ("other", 1, False), ("Refused", 3, False)]
)
def test_a_word_among_a_few_codes_is_a_label_if_it_is_an_answer_that_recurs(word, times, is_used):
    cells = [word] * times + [9, 10, 11, 12] * 10
    data = gl.read_dataset(io.BytesIO(pd.DataFrame({"x": 0.5, "grade": cells}).to_csv().encode()))
    assert data.variables.get("grade") == (gl.Nominal() if is_used else None)
    asked = {each.status for each in data.decisions if each.option == "read_as"}
    assert asked == {"check" if is_used else "open"}


def test_data_that_resembles_a_total_or_units_is_kept():
    assert len(read("firm,sales\nShell,10\nBP,20\nEni,5\nTotal,17\n")) == 4
    assert len(read(FORMS["total"], keep_extra_rows=True)) == 6
    assert read("x\n1\n\n3\n")["x"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("period,n\n1935-,1\n1940-,2\n", {"period": ["1935-", "1940-"], "n": [1, 2]}),
        (
            "t,n\nMarketing 2020,1\nDecision 2021,2\n",
            {"t": ["Marketing 2020", "Decision 2021"], "n": [1, 2]},
        ),
        ("t,n\n2009-10,1\n2010-11,2\n", {"t": ["2009-10", "2010-11"], "n": [1, 2]}),
        ("t,n\n2008-9,1\n2009-10,2\n", {"t": ["2008-9", "2009-10"], "n": [1, 2]}),
        (
            "t,n\nOct-75,1\nMay-02,2\n",
            {"t": [pd.Timestamp("1975-10"), pd.Timestamp("2002-05")], "n": [1, 2]},
        ),
        ("g,x\na,1\nb,2\nc,6\nTotal,9\nSource: ONS, 2020\n", {"g": list("abc"), "x": [1, 2, 6]}),
        ("g,x\na,1\nb,2\nc,6\nTotal,9\nProvisional,\n", {"g": list("abc"), "x": [1, 2, 6]}),
        ("g,x\na,1\nb,2\nc,6\nMean,3\nSD,2.6\n", {"g": list("abc"), "x": [1, 2, 6]}),
        (
            "Author,Jo\nYear,2020\n\nsex,region\nm,N\nf,S\nm,S\n",
            {"sex": list("mfm"), "region": list("NSS")},
        ),
        ("My survey\n\ncolour\nred\nblue\nred\n", {"colour": ["red", "blue", "red"]}),
        (
            "Survey,,2020\nname,age,x\na,1,2\nb,3,4\n",
            {"name": ["a", "b"], "age": [1, 3], "x": [2, 4]},
        ),
        (
            "Al,1985\nBo,1990\nCy,1971\n",
            {"column 1": ["Al", "Bo", "Cy"], "column 2": [1985, 1990, 1971]},
        ),
        ("name,2020,2019\na,1,2\nb,3,4\n", {"name": ["a", "b"], "2020": [1, 3], "2019": [2, 4]}),
        ("# id,sex\n1,m\n2,f\n", {"# id": [1, 2], "sex": ["m", "f"]}),
        ("x\n1,5\n2,5\n3,25\n", {"x": [1.5, 2.5, 3.25]}),
        (
            "Q1,Q2\nYour sex?,Where do you live?\nm,N\nf,S\nm,S\n",
            {"Q1": list("mfm"), "Q2": list("NSS")},
        ),
        ("a,b\nmmHg,mmHg\n1,2\n3,4\n", {"a": [1, 3], "b": [2, 4]}),
        ("a,b\nx\x01,2\ny,4\n", {"a": ["x\x01", "y"], "b": [2, 4]}),
    ],
)
def test_look_alikes(content, expected):
    assert read(content).to_dict("list") == expected


@pytest.mark.parametrize(
    "content",
    [
        "name,q1,q2\nAl,refused,dk\nBo,3,4\nCy,1,2\nDi,2,2\n",
        "rating,n,m\nGood,10,1\nPoor,30,9\nAverage,20,77\n",
        "firm,town,x\nShell,a,5\nBP,b,7\nTotal SA,,19\n",
        "sex,kids\nm,0\nf,1\nm,2\nf,1\n,4\n",
    ],
)
def test_honest_rows_are_kept(content):
    assert len(gl.read_dataset(file(content)).table) == content.count("\n") - 1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a;b\n1,234;x\n2.5;y\n3.5;z\n", "“1,234” is read as 1234"),
        ('a,b\n"1,2",x\n"1,3",y\n2,z\n', "decimal mark is a comma"),
        ("g,x\nTotal,3\na,1\nb,2\n", "1 row called a total"),
        ("a,b\n1,2\n,\n3,4\n", "answered nothing"),
        ("a,b\nKöln,1\nZürich,2\n".encode("cp1252"), "look right: “Köln” and “Zürich”"),
    ],
)
def test_doubtful_readings_ask_for_a_look(content, words):
    assert [d.status for d in gl.read_dataset(file(content)).decisions if words in d.message] == [
        "check"
    ]


def test_missing_codes_are_matched_under_the_columns_decimal_mark():
    assert read("a;b\n1,5;x\n99,000;y\n2,5;z\n", missing=[99])["a"].isna().tolist() == [
        False,
        True,
        False,
    ]


def test_real_row_names_are_the_identifier():
    data = gl.read_dataset(file('"","mpg"\n"Fiat",32.4\n"Honda",30.4\n"Lotus",30.4\n'))
    assert (data.identifier, list(data.variables)) == ("row name", ["mpg"])


def test_na_in_a_text_column_is_counted_and_has_a_switch():
    text = "country,n\nNA,1\nDE,2\nNA,3\nFR,4\n"
    data = gl.read_dataset(file(text))
    assert data.table["country"].isna().sum() == 2
    assert [(d.message[:7], d.status) for d in data.decisions if d.option == "na_is_missing"] == [
        ("2 cells", "check")
    ]
    assert read(text, na_is_missing={"country": False})["country"][0] == "NA"


@pytest.mark.parametrize(
    ("cells", "message", "option", "expected"),
    [
        (
            ["1,234", "2,500", "12"],
            "“1,234” in file row 2 can be 1234 or 1.234",
            {"decimal": ","},
            [1.234, 2.5, 12],
        ),
        (["1,234", "2,500", "12"], "decimal=", {"decimal": {"v": "."}}, [1234, 2500, 12]),
        (
            ["03/04/2020", "05/06/2020"],
            "day first or month first",
            {"date_order": "mdy"},
            list(pd.to_datetime(["2020-03-04", "2020-05-06"])),
        ),
        (
            ["1", "2", "abc", "4", "5"],
            "“abc” in file row 4",
            {"read_as": {"v": "number"}},
            [1, 2, np.nan, 4, 5],
        ),
        (
            ["1", "2", ">9", "4", "5"],
            "read_as=",
            {"read_as": {"v": "text"}},
            ["1", "2", ">9", "4", "5"],
        ),
        (["1.5", "2.5", "3,5"], "“3,5”", {"read_as": {"v": "number"}}, [1.5, 2.5, np.nan]),
        (["$5", "$6", "€7"], "“€7”", {"missing": ["€7"]}, [5, 6, np.nan]),
    ],
)
def test_two_readings_are_a_question(cells, message, option, expected):
    with pytest.raises(gl.GowerLabError, match=message):
        column(*cells)
    with pytest.warns(gl.GowerLabWarning, match=message):
        data = gl.read_dataset(file("v\tother\n" + "".join(f"{cell}\tsame\n" for cell in cells)))
    assert (data.table["v"].tolist(), list(data.variables)) == (cells, ["other"])
    assert pd.Series(column(*cells, **option)).equals(pd.Series(expected))


def test_long_and_zero_led_codes_keep_their_digits_wherever_they_stand():
    for code in "007", "12345678901234567891":
        assert column(*range(1000, 1400), code)[-2:] == ["1399", code]


def test_missing_codes_are_pointed_out_and_can_be_declared():
    text = lines(
        "age,sex", "34,Male", "-99,male", "51,Male", "999,Female", "28,Refused", "-8,Female"
    )
    hints = {
        (d.column, d.option): d
        for d in gl.read_dataset(file(text)).decisions
        if d.status == "check"
    }
    assert hints["age", "missing"].choices == (-99, -8, 999)
    assert hints["sex", "missing"].choices == ("Refused",)
    data = gl.read_dataset(file(text), missing=[-99, 999, "Refused"], not_applicable={"age": [-8]})
    assert data.table["sex"].fillna("").tolist() == ["Male"] * 3 + ["Female", "", "Female"]
    assert data.table["age"].isna().tolist() == [False, True, False, True, False, True]
    assert data.gaps()["age"].tolist() == [False, True, False, True, False, False]
    assert data.original["age"][1] == "-99"


def test_types_come_prefilled():
    n = 60
    table = pd.DataFrame(
        {
            "respondent_id": np.arange(n) * 7 + 1000,
            "email": [f"p{at}@example.org" for at in range(n)],
            "remark": [f"this is what person {at} said" for at in range(n)],
            "age": np.arange(n),
            "smokes": np.arange(n) % 2,
            "region": np.arange(n) % 4 + 1,
            "view": np.resize(["Agree", "Strongly disagree", "Neutral", "Disagree"], n),
            "sampling_weight": 1.5,
            "nothing": np.nan,
        }
    )
    data = gl.read_dataset(file(table.to_csv(index=False)))
    view = gl.Ordinal(["Strongly disagree", "Disagree", "Neutral", "Agree"])
    assert data.variables == {
        "age": gl.Numeric(),
        "smokes": gl.Binary(),
        "region": gl.Numeric(),
        "view": view,
    }
    assert (data.identifier, data.survey_weight) == ("respondent_id", "sampling_weight")
    assert [d.column for d in data.decisions if "If they are codes" in d.message] == ["region"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,x\n2,y,z\n3,x\n4,y\n", "Row 3, which starts with “2”, has 3 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "quotation mark on line 2"),
        ('a,b\n1,x\n2,"y\n', "quotation mark on line 3"),
        ('a,b\n1,"Hi" he said\n2,y\n', "quotation mark on line 2"),
        ("a,b\n1,2,5\n2,3,5\n3,4,1\n", "has 3 cells but the header has 2"),
        (bytes(range(256)) * 4, "not text"),
    ],
)
def test_refusals_name_the_cause(content, message):
    with pytest.raises(gl.GowerLabError, match=message):
        read(content)


def test_bad_arguments():
    for call, message in [
        (lambda: gl.read_table("no-such-file.csv"), "Cannot open"),
        (lambda: gl.read_table(file(CLEAN, "table.pdf")), "“.pdf” cannot be read"),
        (lambda: read(CLEAN, missing={"wage": [0]}), "no column “wage”"),
        (lambda: read(CLEAN, sep=";"), "Unknown option “sep”"),
        (lambda: read(CLEAN, decimal=";"), "decimal must be"),
    ]:
        with pytest.raises(gl.GowerLabError, match=message):
            call()


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_files_past_the_limits_are_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "heavy.csv").open("wb") as heavy:
        heavy.truncate(limits.FILE_BYTES + 1)
    (tmp_path / "long.csv").write_bytes(b"x\n" + b"1\n" * 30_000_000)
    (tmp_path / "wide.csv").write_bytes((b"1," * 3_000_000 + b"1\n") * 3)
    (tmp_path / "ragged.csv").write_bytes(b'"a",b\n' + b"1,2\n" * 200 + b"1\n" * 2_100_000)
    with (
        zipfile.ZipFile(
            tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as book,
        book.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(1100):
            part.write(bytes(2**20))
    with xlsxwriter.Workbook(tmp_path / "sparse.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", 1)
    pd.DataFrame({"x": np.zeros(2_000_001)}).to_parquet(tmp_path / "long.parquet")
    script = """
import pathlib, resource, gowerlab as gl
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
for path in sorted(pathlib.Path().iterdir()):
    try:
        gl.read_table(path)
    except gl.GowerLabError as refusal:
        print(path, refusal)
"""
    said = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert len(said) == 7
    assert all("limit" in line for line in said), said


def test_a_unit_in_every_cell_is_taken_off_and_mixed_units_are_named():
    table = read("100 m,mass,net\n39.1 mm,3kg,4g\n40 mm,4 kg,5g\n41.5mm,5 kg,3g\n")
    assert table.to_dict("list") == {
        "100 m": [39.1, 40, 41.5],
        "mass": [3, 4, 5],
        "net": ["4g", "5g", "3g"],
    }
    with pytest.raises(gl.GowerLabError, match="“900 g” in file row 4"):
        read("x,mass\n1,3 kg\n2,4 kg\n3,900 g\n")
