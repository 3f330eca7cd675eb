"""The kernel models and their rivals as estimators."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils.estimator_checks import check_estimator

import gowerlab as gl
from gowerlab.distances.catalogue import NAMED, usable
from gowerlab.regression import ridge
from gowerlab.regression.intervals import prediction_intervals
from gowerlab.regression.likelihood import Block, Parameters, likeliest, negative_log_likelihood
from gowerlab.regression.newton import Quadratic, minimise
from gowerlab.variables.not_applicable import mark_not_applicable
from tests import oracle
from tests.tables import extended, mixed
from tests.test_regression import problem

CLASSIFIERS = [
    gl.KernelClassifier,
    gl.DistanceClassifier,
    gl.LogisticClassifier,
    gl.BoostingClassifier,
]


def crossed(seed, n):
    """A target that needs an interaction, a bend and a trend; and a predictor of pure noise."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.uniform(-1, 1, (n, 3)), columns=["a", "b", "noise"])
    x["group"] = rng.choice(["p", "q"], n)
    return x, np.where(x["group"] == "p", 2, -2) * abs(x["a"]) + x["b"], rng


@pytest.mark.parametrize("seed", range(3))
def test_the_regressor_is_the_kernel_ridge_of_the_textbook(seed):
    table, variables, y = problem(seed, 40)
    new, weights = mixed(9, 6)[0], np.random.default_rng(seed).uniform(0.5, 2, 40) ** seed
    model = gl.KernelRegressor(variables).fit(table, y, weights)
    both, learned = pd.concat([table, new]), model.distance_.variables
    assert_allclose([v.weight for v in learned.values()], model.weights_)
    terms = [1.5 * pd.get_dummies(both[name]) for name in ("region", "job", "sex", "smokes")]
    numbers = both[["income", "age", "bonus"]].assign(grade=both["grade"].map("ebfadc".index))
    centred = numbers - np.average(numbers[:40], 0, weights)
    terms = [*(centred / np.average(centred[:40] ** 2, 0, weights) ** 0.5).T.to_numpy(), *terms]
    kernel = model.amplitude_ * np.exp(
        -model.rate_ * oracle.cdist(both, table, learned, gl.Gower())
    )
    for name, columns in zip(variables, terms, strict=True):
        columns = np.asarray(columns, float).reshape(46, -1)
        kernel += model.variances_[name] * columns @ columns[:40].T
    noise = np.diag(model.penalty_ * weights.mean() / weights)
    system = np.block([[kernel[:40] + noise, np.ones((40, 1))], [np.ones(40), 0]])
    *slopes, intercept = np.linalg.solve(system, np.append(y, 0))
    assert_allclose(model.predict(both), kernel @ slopes + intercept, atol=2e-4)


def test_the_likelihood_is_scipys_and_its_slopes_are_its_differences():
    rng = np.random.default_rng(0)
    x, terms, outputs = rng.random((3, 12)), rng.normal(size=(12, 2)), rng.normal(size=(12, 2))
    own = abs(x[:, :, None] - x[:, None])
    block, at = Block(own.reshape(3, -1), terms, outputs, x[0] + 0.5), rng.uniform(0.3, 2, 7)

    def of(values):
        tried = Parameters(values[:3], values[3:5], *values[5:])
        return negative_log_likelihood(block, tried, np.arange(2))

    def covariance(values):
        similar = values[5] * np.exp(-np.tensordot(values[:3], own, 1))
        return similar + terms * values[3:5] @ terms.T + 1 + np.diag(values[6] * block.noise)

    normal, found = multivariate_normal(cov=covariance(at)), of(at)
    assert_allclose(found.value + 12 * np.log(2 * np.pi), -normal.logpdf(outputs.T).sum())
    assert_allclose(found.slopes, approx_fprime(at, lambda v: of(v).value), atol=1e-4)
    inverse = np.linalg.inv(covariance(at))
    images = approx_fprime(at, lambda v: (covariance(v) @ inverse @ outputs).ravel())
    information = images.T @ np.kron(inverse, np.eye(2)) @ images / 2
    assert_allclose(found.curvature, information, atol=1e-4)


def test_distances_of_one_scale_share_what_is_learned_and_nothing_else_does():
    x, y, _ = crossed(3, 30)
    gl.KernelRegressor().fit(x, y)
    for distance, rows, target, weights, is_shared in [
        ("range-kde1", x, y, None, True),
        ("iqr", x, y, None, False),
        ("range", x, y**3, None, False),
        ("range", x.assign(a=x["a"] ** 3), y, None, False),
        ("range", x, y, 1 + np.arange(30), False),
    ]:
        hits = likeliest.cache_info().hits
        gl.KernelRegressor(distance=distance).fit(rows, target, weights)
        assert likeliest.cache_info().hits - hits == is_shared


def test_newtons_method_stays_within_its_bounds_and_shortens_a_step_that_overshoots():
    def function(x):
        """Its curvature is too low, and its least value is at (0.7, 9)."""
        apart = x - [0.7, 9]
        return Quadratic(500 * apart @ apart, 1000 * apart, np.diag([100, 1000]))

    found = minimise(function, np.zeros(2), np.full(2, -1), np.ones(2), rows=2000)
    assert_allclose(found, [0.7, 1], atol=0.03)


@pytest.mark.parametrize("rows_at_once", [7, 2048])
def test_ridge_by_blocks_equals_refitting_without_each_row(rows_at_once, monkeypatch):
    monkeypatch.setattr(ridge, "ROWS_AT_ONCE", rows_at_once)
    rng, penalties, checked = np.random.default_rng(0), [0.01, 3, 1000], np.arange(0, 40, 3)
    x, mixing, weights = rng.normal(size=(40, 9)), rng.normal(size=(9, 8)), rng.uniform(0.2, 3, 40)
    y, turn = x[:, :2] + rng.normal(size=(40, 2)), np.hstack([mixing, np.eye(9)])
    root = np.linalg.cholesky(np.linalg.inv(turn @ turn.T))
    found = ridge.tuned_ridge(x.__getitem__, root, y, weights, np.array(penalties), checked)

    def without(row, penalty):
        return Ridge(penalty).fit(x @ turn, y, weights * (np.arange(40) != row)).predict(x @ turn)

    left_out = {p: np.array([without(row, p)[row] for row in checked]) for p in penalties}
    best = min(penalties, key=lambda p: weights[checked] @ ((left_out[p] - y[checked]) ** 2).sum(1))
    assert found.penalty == best == 3
    assert_allclose(found.left_out, left_out[best])
    assert_allclose(x @ found.slopes + found.intercept, without(-1, best))


@pytest.mark.parametrize(("noise", "is_single"), [(0.5, True), (0, False)])
def test_single_precision_is_used_only_where_it_changes_next_to_nothing(
    noise, is_single, monkeypatch
):
    x, truth, rng = crossed(0, 300)
    y = truth + rng.normal(0, noise, 300)
    double = gl.KernelRegressor(landmarks=100).fit(x, y).predict_interval(x)
    monkeypatch.setattr(ridge, "SINGLE_PRECISION_COLUMNS", 50)
    found = gl.KernelRegressor(landmarks=100).fit(x, y).predict_interval(x)
    assert_allclose(found, double, atol=1e-3)
    assert np.array_equal(found, double) != is_single


@pytest.mark.parametrize("landmarks", [1500, 80])
def test_it_finds_an_interaction_and_ignores_noise(landmarks):
    x, truth, rng = crossed(0, 1300)
    y = truth + rng.normal(0, 0.3, 1300)
    model = gl.KernelRegressor(landmarks=landmarks).fit(x[:300], y[:300])
    additive = gl.DistanceRegressor().fit(x[:300], y[:300])
    errors = [np.std(fit.predict(x[300:]) - truth[300:]) for fit in (model, additive)]
    assert errors[0] < 0.15 < 0.5 < errors[1]
    assert model.shares_["noise"] < 0.05 < model.shares_["a"]
    assert len(model.landmarks_) == min(landmarks, 300)
    assert 0.86 < y[300:].between(*model.predict_interval(x[300:]).T).mean() < 0.94


def test_the_probabilities_come_near_the_true_ones():
    x, score, rng = crossed(1, 1300)
    truth = np.exp(np.column_stack([2 * score, -2 * score, 0 * score]))
    truth /= truth.sum(axis=1, keepdims=True)
    y = np.array(["a", "b", "c"])[(rng.random((1300, 1)) > truth.cumsum(axis=1)).sum(axis=1)]
    kernel, *rivals = (
        abs(kind().fit(x[:900], y[:900]).predict_proba(x[900:]) - truth[900:]).mean()
        for kind in (gl.KernelClassifier, gl.LogisticClassifier, gl.BoostingClassifier)
    )
    assert kernel < min(rivals) / 2


@pytest.mark.filterwarnings("ignore::gowerlab.GowerLabWarning")
@pytest.mark.parametrize("label", NAMED)
def test_every_distance_predicts_with_gaps(label):
    whole, variables = mixed(1, 130, weights=False)
    y = 2.0 * (whole["sex"] == "f") + (whole["region"] == "n") + np.arange(130) % 3 / 10
    table = mixed(1, 130, 0.08)[0]
    table.iloc[[3, 129]] = np.nan
    model = gl.KernelRegressor(variables, label, landmarks=50).fit(table[:70], y[:70])
    assert model.score(table[70:], y[70:]) > 0.6
    assert list(model.weights_.index) == list(usable(variables, NAMED[label]))
    assert_allclose(model.predict(table[100:])[-3:], model.predict(table[-3:].iloc[:, ::-1]))
    assert model.unlike_training(table[-1:]).tolist() == [True]


@pytest.mark.filterwarnings("ignore::gowerlab.GowerLabWarning")
@pytest.mark.parametrize("label", ["iqr-knn", "range-conditional", "lin", "dummy-euclidean"])
def test_every_kind_of_distance_predicts_classes_with_gaps(label):
    (table, variables), y = mixed(1, 100, 0.08, weights=False), mixed(1, 100)[0]["sex"]
    model = gl.KernelClassifier(variables, label, landmarks=40).fit(table[:70], y[:70])
    assert model.score(table[70:], y[70:]) > 0.8


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_every_type_a_class_of_one_row_and_unseen_labels(kind):
    table, variables = extended(0, 90, 0.05)
    y = pd.Series(np.where(extended(0, 90)[0]["hour"].between(6, 18), "day", "night"), name="y")
    y[0] = "dusk"
    model = kind(variables).fit(table, y)
    new = table[:2].assign(
        job="unseen",
        diet="stones",
        y=mark_not_applicable(y[:2].where([False, True]), np.array([True, False])),
    )
    probabilities = model.predict_proba(new)
    assert model.classes_.tolist() == ["day", "dusk", "night"]
    assert np.isnan(probabilities[0]).all()
    assert pd.isna(model.predict(new)).tolist() == [True, False]
    assert (probabilities[1] > 0).all()
    assert_allclose(probabilities[1].sum(), 1)
    assert model.score(table, y) > 0.8
    assert model.predict_proba(table[:0]).shape == (0, 3)


def test_the_papers_classifier_is_logistic_regression_on_the_axes():
    table, variables, y = problem(2, 70)
    new, y = mixed(3, 9)[0], y > y.median()
    model = gl.DistanceClassifier(variables, rank=5).fit(table, y)
    square, centring = oracle.cdist(table, table, variables, gl.Gower()), np.eye(70) - 1 / 70
    values, vectors = (part[..., -5:] for part in np.linalg.eigh(-centring @ square @ centring / 2))
    far = oracle.cdist(new, table, variables, gl.Gower())
    placed = -(far - square.mean(axis=0)) @ vectors / (2 * values)
    expected = LogisticRegression(C=model._logistic.C).fit(vectors * 70**0.5, y)
    assert_allclose(model.predict_proba(new), expected.predict_proba(placed * 70**0.5), atol=1e-6)
    chosen = gl.DistanceClassifier(variables).fit(table, y).rank_
    assert chosen == gl.DistanceRegressor(variables).fit(table, y * 1.0).rank_


def test_the_rivals_are_scikit_learns():
    x, score, rng = crossed(2, 120)
    x, y = x.drop(columns="group"), score + rng.normal(size=120)
    boosted = HistGradientBoostingRegressor().fit(x, y).predict(x)
    assert_allclose(gl.BoostingRegressor().fit(x, y).predict(x), boosted, atol=1e-5)
    model, standard = gl.LogisticClassifier().fit(x, y > 0), (x - x.mean()) / x.std(ddof=0)
    expected = LogisticRegression(C=1 / model.penalty_).fit(standard, y > 0)
    assert_allclose(model.predict_proba(x), expected.predict_proba(standard), atol=1e-6)


def test_a_gap_that_tells_of_the_target_is_used():
    x, _, rng = crossed(3, 200)
    hidden = rng.random(200) < 0.3
    x, y = x.assign(b=x["b"].mask(hidden)), 5 * hidden + rng.normal(size=200)
    assert gl.KernelRegressor().fit(x[:120], y[:120]).score(x[120:], y[120:]) > 0.75


def test_copies_of_rows_do_not_narrow_the_intervals():
    x, truth, rng = crossed(4, 100)
    y, tripled = truth + rng.normal(size=100), np.tile(np.arange(100), 3)
    once, thrice = (gl.KernelRegressor().fit(x.iloc[r], y[r]) for r in (np.arange(100), tripled))
    assert_allclose(thrice.predict_interval(x), once.predict_interval(x))


def test_equal_rows_of_few_labels_are_separate_observations():
    x, rng = pd.DataFrame({"group": ["p", "q"] * 300}), np.random.default_rng(0)
    y = rng.random(600) < np.tile([0.9, 0.3], 300)
    probabilities = gl.KernelClassifier().fit(x, y).predict_proba(x[:2])[:, 1]
    assert_allclose(probabilities, [y[::2].mean(), y[1::2].mean()], atol=0.02)
    y = np.tile([0, 10], 300) + rng.exponential(size=600)
    ends = gl.KernelRegressor().fit(x, y).predict_interval(x[:2])
    assert_allclose(
        ends, np.quantile(y.reshape(-1, 2), [0.05, 0.95], 0, method="weibull").T, atol=0.03
    )


def test_rows_that_weigh_next_to_nothing_do_not_count():
    x, truth, _ = crossed(5, 300)
    wrong = np.arange(300) % 3 == 0
    weights, y = np.where(wrong, 1e-6, 700.0), truth.mask(wrong, -truth)
    assert gl.KernelRegressor().fit(x, y, weights).score(x, truth) > 0.99
    assert gl.KernelClassifier().fit(x, y > 0, weights).score(x, truth > 0) > 0.93


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_units_never_matter(unit):
    table, variables, y = problem(0, 60, 0.1)
    scaled = table.assign(income=table["income"] * unit)
    plain = gl.KernelRegressor(variables).fit(table, y).predict_interval(table)
    other = gl.KernelRegressor(variables).fit(scaled, y * unit).predict_interval(scaled)
    assert_allclose(other / unit, plain, atol=1e-5)


def test_intervals_widen_with_the_errors_and_follow_the_weights():
    rng = np.random.default_rng(0)
    predicted = rng.uniform(1, 10, 20_000)
    observed, new = predicted * (1 + rng.normal(size=20_000) / 4), np.array([2.0, 9.0])
    widths = np.diff(prediction_intervals(new, predicted, observed, None, 0.9))[:, 0]
    assert_allclose(widths, 2 * 1.645 * new / 4, rtol=0.06)
    ends = prediction_intervals(new, predicted, observed, (observed > predicted) + 1e-9, 0.9)
    assert (ends[:, 0] > new).all()
    with pytest.raises(gl.GowerLabError, match="level"):
        prediction_intervals(new, predicted, observed, None, 90)


def test_the_nearest_rows_are_the_oracles_at_their_given_positions():
    table, variables, y = problem(6, 50)
    new, weights = mixed(7, 8)[0], np.arange(50) % 5 > 0
    model = gl.KernelRegressor(variables).fit(table, y, weights)
    expected = oracle.cdist(new, table[weights], model.distance_.variables, gl.Gower())
    distances, positions = model.nearest(new, 3)
    assert_allclose(distances, np.sort(expected)[:, :3])
    assert_array_equal(positions, np.flatnonzero(weights)[np.argsort(expected)[:, :3]])


def test_an_unseen_combination_is_flagged_though_each_value_is_usual():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.random((600, 1)) + rng.normal(0, 0.03, (600, 2)), columns=["a", "b"])
    model = gl.KernelRegressor().fit(x[:200], (x["a"] * x["b"])[:200])
    odd = pd.DataFrame({"a": [0.1], "b": [0.9]})
    assert (model.unlike_training(odd)[0], model.outside_range(odd).any(axis=None)) == (True, False)
    assert model.unlike_training(x[200:]).mean() < 0.04


@pytest.mark.parametrize(
    ("kind", "x", "y", "message"),
    [
        (gl.KernelRegressor, range(6), [1] * 6, "same in every row"),
        (gl.KernelRegressor, range(6), list("aabbcc"), "use a classifier"),
        (gl.KernelRegressor, [1] * 6, range(6), "do not tell any two rows apart"),
        (gl.KernelClassifier, range(6), ["a"] * 6, "has one class, “a”"),
        (gl.KernelClassifier, range(6), list("abcdef"), "one must occur twice"),
        (gl.KernelClassifier, range(6), [*"aabbb", None], "missing .NaN. in row 6"),
        (gl.KernelClassifier, range(6), [0.5, 1.5] * 3, "is continuous"),
        (gl.KernelClassifier, range(120), [*range(60)] * 2, "60 classes.*treat it as a number"),
    ],
)
def test_a_bad_target_gets_a_clear_message(kind, x, y, message):
    with pytest.raises(gl.GowerLabError, match=message):
        kind({"x": gl.Numeric()}).fit(pd.DataFrame({"x": x}), pd.Series(y, name="t"))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [gl.KernelRegressor, gl.KernelClassifier])
def test_every_check_of_scikit_learn_passes(kind):
    passed = [r["check_name"] for r in check_estimator(kind()) if r["status"] == "passed"]
    assert "check_sample_weight_equivalence_on_dense_data" in passed
