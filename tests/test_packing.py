import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import gowerlab as gl
from gowerlab.distances import matrices, packing
from gowerlab.distances.complete_rows import NO_VARIABLES, summing_order
from gowerlab.distances.kernels import BLOCK, PACKED, as_donors
from gowerlab.distances.matrices import by_blocks, rectangle
from tests import oracle
from tests.tables import any_gower, mixed

NEVER = 10**9


def labelled(seed, n):
    """Every type, and labels of two weights that fill several words. One is too big for any."""
    rng = np.random.default_rng(seed)
    table, variables = mixed(seed, n, [0, 0.1, 0.45][seed % 3], weights=False)
    for at, count in enumerate([20, 18, 2, 9, 30, 1, 3, 2, 4, 7, 50]):
        labels = pd.Series(rng.integers(count, size=n)).astype(str)
        table[f"l{at}"] = labels.mask(rng.random(n) < 0.2 * (seed % 3 * at % 2))
        variables[f"l{at}"] = gl.Nominal(2.5 if 6 <= at <= 8 else 1)
    return table, variables


def both_ways(monkeypatch, work):
    found = []
    for rows in 0, NEVER:
        monkeypatch.setattr(packing, "FEW_ROWS", rows)
        found.append(work())
    return found


@pytest.mark.parametrize("seed", range(6))
def test_packed_labels_agree_with_the_oracle(seed, monkeypatch):
    monkeypatch.setattr(packing, "FEW_ROWS", 0)
    table, variables = labelled(seed, 16)
    model, rows = gl.fit_distance(table, variables).among()
    assert len(packing.packed(model, rows, rows)[1].weight) >= 2
    assert_allclose(gl.pdist(table, variables), oracle.pdist(table, variables, gl.Gower()))


@pytest.mark.parametrize("seed", range(12))
def test_packing_changes_no_distance_by_even_a_rounding(seed, monkeypatch):
    (table, variables), new = labelled(seed, 600), labelled(seed + 1, 40)[0].assign(l2="unseen")
    if seed % 4 == 3:
        variables["age"] = gl.Numeric(0.1)
    fitted = gl.fit_distance(table, variables, any_gower(seed))
    model, donors = as_donors(fitted.model, fitted.rows, np.arange(300))
    for work in (
        fitted.condensed,
        lambda: gl.cdist(new, table, variables, any_gower(seed)),
        lambda: rectangle(model, fitted.rows, donors),
    ):
        assert_array_equal(*both_ways(monkeypatch, work))


@pytest.mark.parametrize("seed", range(8))
def test_the_route_for_complete_rows_changes_no_distance_by_even_a_rounding(seed, monkeypatch):
    (table, variables), new = labelled(3 * seed, 300), labelled(3 * seed + 3, 40)[0]
    variables["age"] = gl.Numeric(0.3 if seed % 2 else 1)
    variables = {name: v for name, v in variables.items() if v.kind != "asymmetric"}
    variables = {name: v for name, v in variables.items() if v.is_numeric or seed % 4 < 3}
    fitted = gl.fit_distance(table, variables, gl.Gower("idr" if seed > 3 else "range"))
    assert len(summing_order(fitted.model, fitted.rows, fitted.place(new)))
    works = fitted.condensed, lambda: fitted.pairwise(new), lambda: fitted.pairwise(new.shift())
    short = [work() for work in works]
    monkeypatch.setattr(matrices, "summing_order", lambda *_: NO_VARIABLES)
    for found, work in zip(short, works, strict=True):
        assert_array_equal(found, work())


def test_each_block_of_rows_gets_its_own_packed_labels(monkeypatch):
    model, rows = gl.fit_distance(*labelled(1, 1100)).among()
    assert PACKED in packing.packed(model, rows, rows)[0].rule
    blocks = by_blocks(lambda _, distances: distances.copy(), model, rows, rows)
    monkeypatch.setattr(packing, "FEW_ROWS", NEVER)
    assert len(blocks) > 1
    assert_array_equal(np.vstack(blocks), rectangle(model, rows, rows))


@pytest.mark.parametrize("seed", range(3))
def test_packing_changes_no_contribution(seed, monkeypatch):
    table, variables = labelled(seed, BLOCK + 50)
    found = both_ways(monkeypatch, lambda: gl.contributions(table, variables))
    assert_frame_equal(*found, check_exact=True)
