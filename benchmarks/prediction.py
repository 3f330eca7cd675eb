"""The kernel models against their rivals on real tables, and their speed on long ones."""

import multiprocessing
import resource
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from playwright.sync_api import Locator, Page
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import gowerlab as gl
from benchmarks import browser
from benchmarks.learning import CLASSES, NUMBERS, splits
from benchmarks.measure import once
from benchmarks.tables import make_table, with_target
from gowerlab.regression.likelihood import likeliest
from gowerlab.variables.types import Variables
from tests.browser.driver import chromium, click, server, settle

SPLITS = 5
LEAST_PROBABILITY = 1e-3
"""For every model alike. A forest gives some classes 0, and one such row would sink it."""

# The browser keeps the clock, so that the time that Playwright takes to look does not count.
_WATCH = r"""() => {
  const main = () => document.querySelector('[data-testid="stMain"]');
  const errors = () => main().textContent.match(/Held-out (RMSE|log loss) [\d.]+, [^a-z]+/g) || [];
  const running = () => document.querySelector('[data-test-script-state="running"]');
  const old = errors(), stages = (window.stages = {});
  clearInterval(window.watch);
  document.addEventListener("click", () => {
    const start = performance.now(), now = () => (performance.now() - start) / 1000;
    window.watch = setInterval(() => {
      const fresh = errors().some(error => !old.includes(error));
      const spinner = main().querySelector('[data-testid="stSpinner"]');
      if (fresh || spinner) stages["first sign"] ??= now();
      if (fresh) stages["first model"] ??= now();
      if (running()) stages["whole page"] = now();
    }, 20);
  }, {once: true, capture: true});
}"""


class Split(NamedTuple):
    training: pd.DataFrame
    y: pd.Series
    new: pd.DataFrame
    truth: pd.Series
    variables: Variables


def each_split(case: str, count: int) -> Iterator[Split]:
    for table, target, truth in splits(case, count):
        variables, known = gl.infer_variables(table.drop(columns=target)), table[target].notna()
        x = table[list(variables)]
        yield Split(x[known], table[target][known], x[~known], truth, variables)


def as_plain(variables: Variables, table: pd.DataFrame) -> pd.DataFrame:
    """For the peers: numbers and ordered levels as floats, and labels as text, gaps included."""
    columns = {
        name: v.encode(table[name]).values
        if v.is_ordered
        else table[name].map(str).to_numpy(object)
        for name, v in variables.items()
    }
    return pd.DataFrame(columns)


def on_dummies(model: Any, variables: Variables, numbers: Any = "passthrough") -> Any:
    encoder = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return make_pipeline(FunctionTransformer(partial(as_plain, variables)), encoder, model)


def catboost(kind: str, variables: Variables) -> Any:
    import catboost

    labels = [name for name, variable in variables.items() if not variable.is_ordered]
    model = getattr(catboost, kind)(cat_features=labels, verbose=0, allow_writing_files=False)
    return make_pipeline(FunctionTransformer(partial(as_plain, variables)), model)


def regressors(variables: Variables) -> dict[str, Any]:
    return {
        "kernel": gl.KernelRegressor(variables),
        "paper": gl.DistanceRegressor(variables),
        "linear": gl.BootstrapRegressor(variables),
        "forest": on_dummies(RandomForestRegressor(random_state=0), variables),
        "boosting": gl.BoostingRegressor(variables),
        "CatBoost": catboost("CatBoostRegressor", variables),
    }


def classifiers(variables: Variables) -> dict[str, Any]:
    logistic = GridSearchCV(
        LogisticRegression(max_iter=2000),
        {"C": np.geomspace(1e-3, 1e3, 13)},
        scoring=lambda model, x, y: -log_loss(model, x, y),
        cv=StratifiedKFold(shuffle=True, random_state=0),
    )
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    return {
        "kernel": gl.KernelClassifier(variables),
        "paper": gl.DistanceClassifier(variables),
        "logistic": on_dummies(logistic, variables, numbers),
        "forest": on_dummies(RandomForestClassifier(random_state=0), variables),
        "boosting": gl.BoostingClassifier(variables),
    }


def squared_error(model: Any, x: Any, y: pd.Series) -> float:
    return float(np.mean((model.predict(x) - y) ** 2))


def log_loss(model: Any, x: Any, y: pd.Series) -> float:
    of_truth = (model.predict_proba(x) * (np.asarray(y)[:, None] == model.classes_)).sum(axis=1)
    return float(-np.log(np.maximum(of_truth, LEAST_PROBABILITY)).mean())


def losses(
    cases: str,
    count: int,
    models: Callable[[Variables], dict[str, Any]],
    loss: Callable[..., float],
) -> pd.DataFrame:
    """By table, each model's mean loss, and the share of rows that any 90% intervals covered."""
    rows = {}
    for case in cases.split(", "):
        found = []
        for training, y, new, truth, variables in each_split(case, count):
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # rare classes
                fits = {name: m.fit(training, y) for name, m in models(variables).items()}
            found.append(row := {name: loss(fit, new, truth) for name, fit in fits.items()})
            if hasattr(fits["kernel"], "predict_interval"):
                row["covered"] = truth.between(*fits["kernel"].predict_interval(new).T).mean()
        rows[" ".join(case.split()[:2])] = pd.DataFrame(found).mean()
    return pd.DataFrame(rows).T


def print_ratios(found: pd.DataFrame, rivals: list[str]) -> None:
    """The kernel model's loss over each other's, and over the best of the `rivals`."""
    ratios = found.assign(best=found[rivals].min(axis=1)).rdiv(found["kernel"], axis=0)
    ratios = ratios.drop(columns="kernel")
    ratios.loc["Geometric mean"] = np.exp(np.log(ratios).mean())
    ratios.insert(0, "loss", found["kernel"].map("{:.4g}".format))
    print(ratios.round(3).to_string(na_rep=""), flush=True)


def prediction(count: str = str(SPLITS)) -> None:
    """`count` is the number of splits of each table."""
    errors = losses(NUMBERS, int(count), regressors, squared_error)
    covered = errors.pop("covered")
    print_ratios(errors, ["linear", "forest", "boosting"])
    print(f"Covered by 90% intervals: {covered.mean():.3f}\n{covered.round(3).to_string()}")
    print_ratios(losses(CLASSES, int(count), classifiers, log_loss), ["logistic", "forest"])


def prediction_speed(sizes: str = "100000,1000000") -> None:
    """The fits to the real tables beside CatBoost's, and then to tables of these sizes."""
    for cases, kind in (NUMBERS, "Regressor"), (CLASSES, "Classifier"):
        rows = {}
        for case in cases.split(", "):
            training, y, _, _, variables = next(each_split(case, 1))
            ours = getattr(gl, f"Kernel{kind}")(variables)
            clone(ours).fit(training, y)  # loads the kernels
            likeliest.cache_clear()
            models = {"kernel": ours, "CatBoost": catboost(f"CatBoost{kind}", variables)}
            rows[case] = {"rows": len(y)} | {
                f"{name} {clock}": seconds
                for name, model in models.items()
                for clock, seconds in _timed(partial(model.fit, training, y)).items()
            }
        times = pd.DataFrame(rows).T
        times.loc["Total"] = times.sum()
        print(times.round(2).to_string(), flush=True)
    for n in map(int, sizes.split(",")):
        for shape in "mixed", "gappy":
            for kind in "KernelRegressor", "KernelClassifier":
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as alone:
                    said = alone.submit(_long_fit, kind, n, shape).result()
                print(f"| `{kind}`, {n:,} {shape} rows | {said} |", flush=True)


def _timed(work: Callable[[], object]) -> dict[str, float]:
    start = time.process_time()
    return {"s": once(work), "CPU s": time.process_time() - start}


def _long_table(n: int, shape: str) -> pd.DataFrame:
    """With a number `y` that one row in twenty lacks, and its three classes as `band`."""
    table = with_target(make_table(n, shape), 20)
    return table.assign(band=pd.qcut(table["y"], 3, ["p", "q", "r"]).astype("str"))


def _long_fit(kind: str, n: int, shape: str) -> str:
    """In a process of its own, so that the peak of memory is this fit's."""
    x = _long_table(n, shape)
    y = x["y" if kind == "KernelRegressor" else "band"].bfill()
    x, model = x.drop(columns=["y", "band"]), getattr(gl, kind)()
    clone(model).fit(x[:200], y[:200])
    seconds = _timed(partial(model.fit, x, y))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return f"{seconds['s']:.1f} s | {seconds['CPU s']:.1f} s of CPU | {peak:.2f} GB"


def prediction_page(cases: str = "5000,10000,100000") -> None:
    """The Regression page on so many gappy rows: seconds from a click to each stage."""
    with TemporaryDirectory() as folder, server() as (url, pid), chromium() as chrome:
        for at, n in enumerate([200, *map(int, cases.split(","))]):
            page = browser.with_table(chrome, url, Path(folder), f"{n}:gappy")[0]
            page.set_default_timeout(600_000)
            link = page.get_by_test_id("stSidebarNav").get_by_text("Regression", exact=True)
            times = {"opened": _stages(page, link)}
            for change, distance in ("other scale", "(iqr)"), ("same scale", "(iqr-kde1)"):
                times[change] = _stages(page, _option(page, "Active distance", distance))
            times["yes/no target"] = _stages(page, _option(page, "Target", "c0"))
            times["numeric target"] = _stages(page, _option(page, "Target", "x3"))
            before = _peak(pid)
            predictions = once(partial(click, page, "Predictions"))
            page.close()
            if at:  # the first table only loads every module
                print(f"\n{n:,} rows\n{pd.DataFrame(times).T.round(2).to_string()}")
                peaks = f"{before:.1f} GB before it, {_peak(pid):.1f} GB after"
                print(f"Predictions: {predictions:.1f} s. Peak so far: {peaks}", flush=True)


def _option(page: Page, label: str, option: str) -> Locator:
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    return page.get_by_role("option", name=option).first


def _stages(page: Page, clicked: Locator) -> dict[str, float]:
    """A model counts only once its error differs from those that were on screen before."""
    page.evaluate(_WATCH)
    clicked.click()
    page.wait_for_function("window.stages['first model']")
    settle(page)
    return page.evaluate("window.stages")


def _peak(pid: int) -> float:
    """The most memory that a Linux process has held, in GB."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1e6
