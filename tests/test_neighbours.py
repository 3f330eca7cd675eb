import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gowerlab as gl
from gowerlab.distances import index, rare_labels
from gowerlab.distances.groups import collapse
from tests import oracle
from tests.tables import case, mixed


@pytest.fixture
def deep_index(monkeypatch):
    """Trees with tiny leaves even for small tables, so that the bounds do all the work."""
    for name, value in {"LEAF": 3, "FEW_GROUPS": 0, "FEW_QUERIES": 0}.items():
        monkeypatch.setattr(index, name, value)
    monkeypatch.setattr(rare_labels, "RARE_SHARE", 0.15)
    monkeypatch.setattr(rare_labels, "FEW_LABELS", 2)


def test_nearest_on_a_line():
    distances, positions = gl.nearest(pd.DataFrame({"x": [0, 10]}), pd.DataFrame({"x": [1, 5, 9]}))
    assert positions.tolist() == [[0], [2]]
    assert distances.tolist() == [[0.125], [0.125]]


@pytest.mark.parametrize("seed", range(30))
def test_nearest_agrees_with_the_oracle(seed, deep_index):
    table, variables, distance = case(seed, 40)
    table = pd.concat([table, table.iloc[:7]])
    new = mixed(seed + 50, 12, 0.3)[0]
    ranked = oracle.cdist(new, table, variables, distance, excluded=2)
    distances, positions = gl.nearest(new, table, variables, distance, k=6)
    assert_allclose(distances, np.minimum(np.sort(ranked)[:, :6], 1), atol=1e-13)
    assert_array_equal(positions < 0, np.isnan(distances))
    found = np.where(positions < 0, np.nan, np.take_along_axis(ranked, positions, 1))
    assert_allclose(found, np.sort(ranked)[:, :6], atol=1e-13)


@pytest.mark.parametrize("seed", range(24))
def test_the_index_and_the_scan_agree(seed, monkeypatch):
    table, variables, distance = case(seed, 3000)
    if seed % 4 == 0:  # huge sets of ties
        variables = {name: variables[name] for name in ("grade", "region", "job", "sex", "age")}
    table["y"] = np.where(np.arange(3000) % 4, np.arange(3000), np.nan)
    table["w"] = 1 + np.arange(3000) % 7
    options = {
        "classes": ["sex"] if seed % 2 else None,
        "k": 1 + seed % 3,
        "weights": "w" if seed % 5 else None,
    }
    if seed % 3:  # a few frequent labels, and many that are rare or that no donor has
        rng = np.random.default_rng(seed)
        for name in "town", "firm":
            table[name] = np.where(rng.random(3000) < seed % 2 / 20, np.nan, rng.zipf(1.3, 3000))
            variables[name] = gl.Nominal(weight=1 + seed % 4)
    results = []
    for few, leaf in (0, 8), (np.inf, 64):
        monkeypatch.setattr(index, "FEW_GROUPS", few)
        monkeypatch.setattr(index, "LEAF", leaf)
        neighbours = gl.nearest(table.iloc[:300], table, variables, distance, k=4)
        results.append(
            (*neighbours, gl.hotdeck(table, "y", variables, distance, **options).matches.to_numpy())
        )
    for indexed, scanned in zip(*results, strict=True):
        assert_array_equal(indexed, scanned)


@pytest.mark.parametrize("distance", ["range", "goodall3", "dummy-euclidean"])
def test_ties_come_in_row_order(distance, deep_index):
    table, variables = mixed(0, 400, 0.05)
    labels = {name: variables[name] for name in ("region", "job", "sex")}
    expected = np.argsort(gl.cdist(table, table, labels, distance), kind="stable")[:, :9]
    assert_array_equal(gl.nearest(table, table, labels, distance, k=9)[1], expected)


def test_rows_that_share_a_hash_stay_apart():
    def first_hash(value):
        product = int(np.float64(value).view(np.uint64)) * 0x9E3779B97F4A7C15 % 2**64
        return product ^ (product >> 32)

    colliding = np.uint64(first_hash(1.0) ^ first_hash(2.0)).view(np.float64)
    groups = collapse(np.array([[1.0, 2.0, 1.0], [0.0, colliding, 0.0]]))
    assert groups.of_row.tolist() == [0, 1, 0]
