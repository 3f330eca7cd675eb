import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score

import gowerlab as gl
from gowerlab.analyses.contributions import findings
from gowerlab.distances import maps
from gowerlab.distances.catalogue import NAMED
from gowerlab.distances.contributions import shares_by_distance
from gowerlab.distances.parts import neighbours_of
from gowerlab.distances.scales import difference_curves, numeric_scales
from gowerlab.randomness import sample_rows
from gowerlab.studies.table2 import table2
from tests import oracle
from tests.tables import any_gower, case, mixed


def square(condensed):
    matrix = squareform(condensed)
    np.fill_diagonal(matrix, np.nan)
    return np.nan_to_num(matrix, nan=np.inf)


@pytest.mark.parametrize("seed", range(18))
def test_contributions_agree_with_the_oracle(seed):
    table, variables, distance = case(seed, 14)
    gower, rows = oracle.Gower(table, variables, distance), oracle.records(table)
    ranked = oracle.pdist(table, variables, distance, excluded=2)
    whole = np.minimum(ranked, 1)
    own = pd.DataFrame(
        [{n: gower.own(n, a, b, True) for n in variables} for a, b in combinations(rows, 2)],
        dtype=float,
    )
    counts = own.columns.isin(gower.first_step) == (ranked == 2)[:, None]
    weights = [1 if name in gower.first_step else v.weight for name, v in variables.items()]
    weighted = own.fillna(0) * counts * weights
    parts = weighted.div(weighted.sum(axis=1), axis=0).mul(whole, axis=0)
    found = gl.contributions(table, variables, distance)
    assert_allclose(found["share"], parts.sum() / np.nansum(whole), atol=1e-12)
    assert found.attrs["undefined"] == np.isnan(whole).sum()
    for name, column in own.items():
        both = column.notna() & ~np.isnan(whole)
        varies = column[both].nunique() > 1 and np.ptp(whole[both]) > 0
        assert_allclose(
            found["correlation"][name],
            np.corrcoef(column[both], whole[both])[0, 1] if varies else np.nan,
            atol=1e-9,
        )
        before = square(ranked)
        after = square(
            oracle.pdist(
                table, {n: v for n, v in variables.items() if n != name}, distance, excluded=2
            )
        )
        nearest = [
            (m <= m.min(axis=1, keepdims=True) + 1e-12) & np.isfinite(m) for m in (before, after)
        ]
        changed = ~(nearest[0] & nearest[1]).any(axis=1)
        assert_allclose(found["neighbours_changed"][name], changed[nearest[0].any(axis=1)].mean())


@pytest.mark.parametrize("seed", range(30))
def test_a_pairs_parts_add_up_to_its_distance(seed):
    table, variables, distance = case(seed, 12)
    distance = [distance, *gl.VARIANTS.values(), gl.DummyCoding("euclidean")][
        seed % 12 if seed < 24 else 0
    ]
    matrix = squareform(gl.pdist(table, variables, distance))
    for second in range(1, 12):
        parts = gl.explain_pair(table, 0, second, variables, distance)["part"]
        assert_allclose(parts.sum(skipna=False), matrix[0, second], atol=1e-14)
    near = neighbours_of(table, 0, variables, distance, 3)
    assert_allclose(near.sum(axis=1), np.sort(matrix[0, 1:])[: len(near)], atol=1e-14)


def test_skipped_variables_are_explained():
    table = pd.DataFrame({"x": [1.0, None], "trait": ["no", "no"], "c": ["a", "b"]})
    notes = gl.explain_pair(
        table, 0, 1, {"x": gl.Numeric(), "trait": gl.Asymmetric("yes"), "c": gl.Nominal()}
    )["note"]
    assert notes.tolist() == ["skipped: a value is missing", "skipped: absent in both rows", ""]


def test_shares_over_many_blocks_and_by_variant():
    table, variables = mixed(1, 1200, 0.05)
    by_variant, _, refused = shares_by_distance(table, variables)
    assert not refused
    for label in "range", "iqr-knn", "range-conditional":
        assert_allclose(
            by_variant[label], gl.contributions(table, variables, label)["share"], atol=1e-12
        )
    ages = gl.pdist(table, {"age": gl.Numeric()})
    whole = gl.pdist(table, variables)
    expected = np.corrcoef(ages[~np.isnan(ages)], whole[~np.isnan(ages)])[0, 1]
    assert_allclose(gl.contributions(table, variables)["correlation"]["age"], expected)
    assert_allclose(
        gl.contributions(table, variables, sample=600)["share"], by_variant["range"], atol=0.02
    )


@pytest.mark.parametrize(("gaps", "method"), [(0, "closed form"), (0.1, "constrained fit")])
def test_balanced_weights_equalise_the_correlations(gaps, method):
    table, variables = mixed(2, 80, gaps)
    data = gl.Dataset(table, variables | {"smokes": gl.Binary()})
    weights = gl.balance_weights(table, data.variables)
    assert weights.attrs["method"] == method
    assert_allclose(weights.sum(), 1)
    balanced = {name: v.with_weight(weights[name]) for name, v in data.variables.items()}
    assert np.ptp(gl.contributions(table, balanced)["correlation"]) < 1e-5


def test_a_negative_closed_form_gives_the_best_non_negative_weights():
    data = gl.load_sample("penguins")
    table = data.table.dropna().iloc[::6]
    weights = gl.balance_weights(table, data.variables)
    assert weights.attrs["method"] == "constrained fit"
    assert weights.min() >= 0

    def spread(some):
        return gl.contributions(
            table, {n: replace(v, weight=some[n]) for n, v in data.variables.items()}
        )["correlation"].var()

    rng = np.random.default_rng(0)
    assert all(spread(weights) <= spread(weights + 0.01 * rng.random(7)) for _ in range(20))


def test_a_constant_variable_gets_no_weight():
    table = pd.DataFrame({"x": [1.0, 5, 6, 9], "same": 1.0, "c": list("abab")})
    assert gl.balance_weights(table)["same"] == 0
    with pytest.raises(gl.GowerLabError, match="not a weighted mean"):
        gl.balance_weights(table, None, "range-conditional")


def test_scales_exchange_rates_and_outliers():
    table = pd.DataFrame(
        {"income": [*range(10, 20), 1000.0], "day": pd.date_range("2020-01-01", periods=11)}
    )
    scales = numeric_scales(
        table, {"income": gl.Numeric(2), "day": gl.Numeric()}, gl.VARIANTS["iqr-knn"]
    )
    expected = {
        "range": 990,
        "iqr": 5,
        "scale": 5,
        "k": 3,
        "window": 2,
        "exchange": 2.5,
        "outliers": 1,
        "inner_range": 9,
        "extreme": 10,
    }
    assert scales.loc["income", list(expected)].to_dict() == pytest.approx(expected)
    assert scales["range"]["day"] == 10
    curves = difference_curves(table, "income", ["range", "iqr-knn"], 1.5)
    assert_allclose(curves["range"], curves.index / 990)
    assert_allclose(
        curves["iqr-knn"], np.where(curves.index <= 2, 0, np.minimum(curves.index / 5, 1))
    )


@pytest.mark.parametrize(
    ("changes", "years"),
    [
        ({}, 85),
        ({"outlier": 200}, 185),
        ({"age_weight": 2}, 42.5),
        ({"sex_weight": 2}, None),
        ({"distance": gl.Gower("iqr")}, 42),
        ({"others": 3}, 85),
        ({"age_weight": 3}, pytest.approx(85 / 3)),
        ({"distance": gl.Gower(max_mismatches=0)}, 85),
        ({"distance": gl.Gower(window=gl.KernelWindow(50))}, None),
    ],
)
def test_the_age_gap_that_costs_a_different_sex(changes, years):
    assert table2(**changes).break_even == years


@pytest.mark.parametrize("seed", range(60))
def test_both_sides_of_the_examples_formula_are_equal(seed):
    rng = np.random.default_rng(seed)
    ages, others = rng.integers(0, 99, 5), int(rng.choice([0, 3]))
    example = table2(
        ages, None, others, rng.choice([0.5, 3]), rng.choice([0, 1, 2]), any_gower(seed)
    )
    _, left, right = findings.formula(example).split(" = ")
    left = re.sub(r"\|(.*?)\|", r"abs(\1)", left).replace("}{", ")/(").replace("}", ")")
    for latex, python in (r"\frac{", "("), (r"\times", "*"), (r"\left", ""), (r"\right", ""):
        left = left.replace(latex, python)
    assert_allclose(eval(left.replace("\\", "")), float(right), atol=1e-4)
    if example.break_even:
        same = example.curves["Same sex"]
        assert (same[same.index < example.break_even - 0.01] < example.sex_alone).all()
        assert (same[same.index > example.break_even + 0.01] > example.sex_alone - 1e-12).all()


def warnings_of(table, variables, distance, **options):
    distance = NAMED.get(distance, distance)
    shares = gl.contributions(table, variables, distance, **options)
    return " ".join(
        findings.blind_spots(shares, numeric_scales(table, variables, distance), distance)
    )


def test_only_a_constant_column_is_called_constant():
    table, variables = mixed(0, 400)
    labels = {name: variables[name] for name in ("region", "job", "sex")}
    assert warnings_of(table, labels, "lin") == ""
    assert gl.contributions(table, labels, "lin")["compared"].tolist() == [1, 1, 1]
    assert warnings_of(table, labels, "burnaby").startswith("Rows differ on “sex”, but")
    wide = gl.Gower(window=gl.KernelWindow(99))
    assert warnings_of(table, {"age": gl.Numeric()} | labels, wide).startswith("Rows differ on")
    table["job"] = np.where(table.index == 7, "rare", "usual")
    assert warnings_of(table, labels, "range", sample=20) == ""
    assert "no sampled pair" in warnings_of(table, variables, wide, sample=20)
    assert "constant variable" in warnings_of(table.assign(job="usual"), labels, "range", sample=20)


def test_the_iqr_is_mentioned_only_where_it_is_used():
    table, variables = mixed(0, 400)
    assert warnings_of(table, variables, "range") == ""
    assert warnings_of(table, variables, "iqr").startswith("The IQR of “bonus” is 0")
    assert warnings_of(table, variables, "range-knn").startswith("There is no window on “bonus”")


@pytest.mark.parametrize("pairs", [200, 10**6])
def test_a_rare_label_is_held_at_the_mean_weight(pairs):
    table = mixed(0, 1000)[0][["age", "sex", "region"]].assign(odd=np.arange(1000) == 7)
    weights = gl.balance_weights(table, max_pairs=pairs)
    assert weights.attrs["held"] == ["odd"]
    assert_allclose([weights["odd"], weights.sum()], [0.25, 1])


def test_lin_can_be_balanced_with_a_binary_variable():
    table = mixed(0, 100)[0][["job", "sex", "region"]]
    assert gl.balance_weights(table, distance="lin").min() > 0.05


def test_no_exchange_rate_is_beyond_the_range():
    table, variables = mixed(0, 50)[0], {"age": gl.Numeric(0.5), "sex": gl.Binary(0.25)}
    scales = numeric_scales(table, variables, gl.Gower())
    assert np.isnan(scales["exchange"]["age"])
    assert "as much as 5.5 of “age”" in findings.exchange(table, variables, gl.Gower(), scales)[0]
    variables["age"] = gl.Numeric()
    for distance in gl.Gower(window=gl.KernelWindow(99)), gl.Gower(max_mismatches=0):
        scales = numeric_scales(table, variables, distance)
        assert np.isnan(scales["exchange"]["age"])
        assert "counts as much as 1" not in findings.exchange(table, variables, distance, scales)[0]


def test_agreement_between_distances():
    table, variables = mixed(5, 40)
    labels = ["range", "iqr-knn", "dummy-manhattan"]
    result = gl.compare_variants(table, variables, labels)
    distances = [gl.pdist(table, variables, label) for label in labels]
    assert_allclose(
        result.rank_correlations(), spearmanr(np.round(distances, 11), axis=1)[0], atol=1e-12
    )
    near = [np.argsort(square(d))[:, :4] for d in distances]
    shared = np.mean([len({*a} & {*b}) / 4 for a, b in zip(near[0], near[2], strict=True)])
    assert_allclose(result.neighbour_overlap(4).iloc[0, 2], shared)
    assert_allclose(result.neighbours_kept(labels[0], labels[2], 4).mean(), shared)
    cuts = [gl.cluster(table, variables, label).cut(5) for label in labels]
    assert_allclose(result.tree_agreement(5).iloc[0, 1], adjusted_rand_score(*cuts[:2]))


def test_geometry_and_maps():
    table, variables = mixed(6, 25)
    variables |= {"smokes": gl.Binary()}
    result = gl.compare_variants(
        table, variables, ["range", "range-conditional", "dummy-euclidean"]
    )
    shapes = result.shapes()
    assert shapes.loc["range", ["negative_of_root", "broken_triangles"]].tolist() == [0, 0]
    assert shapes["negative"]["range"] > 0 == shapes["negative"]["dummy-euclidean"]
    d = squareform(gl.pdist(table, variables, "range-conditional"))
    sides = np.sort([[d[a, b], d[a, c], d[b, c]] for a, b, c in combinations(range(25), 3)])
    assert_allclose(
        shapes["broken_triangles"]["range-conditional"],
        np.mean(sides[:, 2] > sides[:, :2].sum(axis=1) + 1e-12),
    )
    flat = gl.compare_variants(
        table[["income", "age"]],
        None,
        {"a": gl.DummyCoding("euclidean"), "b": gl.DummyCoding("euclidean")},
    )
    points, held = flat.map("a").coordinates, flat.map("a").held
    assert_allclose(pdist(points), flat.distances("a"), atol=1e-9)
    assert_allclose(held, 1)
    assert_allclose(*flat.maps(["a", "b"]).values(), atol=1e-9)


@pytest.mark.filterwarnings("ignore:.*compares labels only")
@pytest.mark.parametrize("seed", range(6))
def test_tied_neighbours_share_their_places(seed):
    table, variables = mixed(seed, 700, [0, 0.3][seed % 2])
    variables = {name: variables[name] for name in ("age", "job", "sex")}
    labels, k = ["range", "iqr-knn", "range-conditional", "lin"], 1 + 3 * seed
    members = []
    for label in labels:
        d = squareform(
            np.nan_to_num(gl.pdist(table, variables, label), nan=9e8, posinf=9e8)
        ) + 9e9 * np.eye(700)
        edge = np.sort(d)[:, [k - 1]]
        inside, tied = d < edge - 1e-12, abs(d - edge) <= 1e-12
        members.append(inside + tied * ((k - inside.sum(1)) / tied.sum(1))[:, None])
    right = np.array([[np.minimum(a, b).sum(axis=1) / k for a in members] for b in members])
    assert_allclose(
        gl.compare_variants(table, variables, labels).neighbour_overlap(k), right.mean(2)
    )
    some = gl.compare_variants(table, variables, labels, sample=50)
    assert_allclose(some.neighbour_overlap(k), right[:, :, some.positions].mean(2))


def test_estimated_agreements_have_honest_errors():
    (table, variables), labels = mixed(0, 1200, 0.05), ["range", "iqr-knn"]
    whole = gl.compare_variants(table, variables, labels)
    runs = [gl.compare_variants(table, variables, labels, sample=80, seed=s) for s in range(100)]
    for method in "rank_correlations", "neighbour_overlap":
        exact, found = getattr(whole, method)(), [getattr(run, method)() for run in runs]
        off = np.sqrt(np.mean([(one - exact).iloc[0, 1] ** 2 for one in found]))
        assert exact.attrs["error"] == 0
        assert 0.75 < off / np.mean([one.attrs["error"] for one in found]) < 1.25


@pytest.mark.parametrize("label", ["range", "iqr-knn", "range-conditional", "goodall1"])
def test_a_map_from_sums_equals_classical_scaling(label):
    table, variables = mixed(2, 900, 0.02)
    table.iloc[5] = np.nan
    variables = {n: v for n, v in variables.items() if label != "goodall1" or not v.is_numeric}
    distances = gl.pdist(table, variables, label)
    square = squareform(np.nan_to_num(distances, nan=np.nanmean(distances)))
    centring = np.eye(900) - 1 / 900
    values, vectors = np.linalg.eigh(-centring @ square @ centring / 2)
    found = gl.compare_variants(table, variables, label).map(label)
    assert_allclose(
        pdist(found.coordinates), pdist(vectors[:, -2:] * values[-2:] ** 0.5), atol=1e-7
    )
    assert found.held == pytest.approx(values[-2:].sum() / values.sum())


@pytest.fixture
def landmarks(monkeypatch):
    for name, value in {"ALL_ROWS": 0, "MOST_WORK": 0, "LANDMARKS": 300}.items():
        monkeypatch.setattr(maps, name, value)


def test_landmarks_place_every_row_of_a_flat_table_exactly(landmarks):
    table = pd.DataFrame(np.random.default_rng(0).random((700, 2)))
    found = gl.compare_variants(table, None, "dummy-euclidean").map("dummy-euclidean")
    scaled = table / (table.max() - table.min())
    assert found.landmarks == 300
    assert_allclose(pdist(found.coordinates), pdist(scaled), atol=1e-9)


@pytest.mark.parametrize("label", ["range", "iqr-knn", "range-conditional"])
def test_a_landmark_map_follows_the_formula_for_an_added_point(label, landmarks):
    table, variables = mixed(2, 300, 0.05)
    table = pd.concat([table, table], ignore_index=True)
    points = gl.compare_variants(table, variables, label).maps([label])[label]
    chosen = set(sample_rows(600, 300, 0).tolist())
    assert points.shape == (600, 2)
    # A landmark's twin is projected, and must land on it.
    twins = [row for row in range(300) if row in chosen and row + 300 not in chosen]
    gaps = np.linalg.norm(points[twins] - points[np.add(twins, 300)], axis=1)
    assert np.quantile(gaps, 0.9) < 1e-9
