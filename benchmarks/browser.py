"""The pages, timed in Chromium from a click to the end of the answer."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import Browser, Page

from benchmarks.tables import SHAPES, make_table, with_target
from gowerlab.distances.titles import with_label
from tests.browser.driver import chromium, server, settle, upload

# Each page, and the distance that it is changed to. None is used twice, so nothing is cached.
PAGES = {
    "Contributions": "iqr",
    "Variants": "",
    "Map": "range-kde1",
    "Segments": "iqr-knn",
    "Clustering": "iqr-kde1",
    "Hot deck": "range-knn",
    "Studies": "",
    "Regression": "range-kde2",
    "Estimates": "",
}
CASES = ",".join(
    ["100:mixed", "5000:gappy", *(f"10000:{shape}" for shape in SHAPES), "100000:gappy"]
    + [f"1000000:{shape}" for shape in SHAPES if shape != "wide"]
)
QUIET = 300
PROGRESS = '[data-testid="stSpinner"], [data-testid="stProgress"]'
SIGN_OF_LIFE = f'[data-testid="stAlert"], {PROGRESS}'
_HAS_SIGN = """([title, sign]) => document.querySelector("h1")?.textContent.trim() === title
  && document.querySelector('[data-testid="stMain"]').querySelector(sign)"""
_WATCH = """sign => {
  const start = performance.now();
  clearInterval(window.watch);
  window.firstSign = NaN;
  window.watch = setInterval(() => {
    if (!document.querySelector(sign)) return;
    window.firstSign = (performance.now() - start) / 1000;
    clearInterval(window.watch);
  }, 20);
}"""


def answer(page: Page, act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    settle(page, QUIET)
    assert not page.get_by_test_id("stException").count()
    return time.perf_counter() - start - QUIET / 1000


def change_distance(page: Page, distance: str) -> tuple[float, float]:
    """The seconds to the first sign of progress, if there is any, and to the end of the answer."""
    box, name = page.get_by_role("combobox", name="Active distance"), with_label(distance)
    box.click()
    box.fill(name)
    page.evaluate(_WATCH, PROGRESS)
    took = answer(page, page.get_by_role("option", name=name, exact=True).click)
    return page.evaluate("window.firstSign"), took


def open_page(page: Page, title: str, first_sign: dict[str, float]) -> None:
    start = time.perf_counter()
    page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
    # A locator's own wait looks only twice a second.
    page.wait_for_function(_HAS_SIGN, arg=[title, SIGN_OF_LIFE], polling=20)
    first_sign[title] = time.perf_counter() - start


def time_pages(page: Page) -> pd.DataFrame:
    first_sign: dict[str, float] = {}
    opened, progress, changed = {}, {}, {}
    for title, distance in PAGES.items():
        opened[title] = answer(page, partial(open_page, page, title, first_sign))
        if title == "Variants":  # other pairs; `variants_page` times its other controls
            page.get_by_text("Choose the distances").click()
            page.get_by_label("Seed", exact=True).fill("1")
            changed[title] = answer(page, partial(page.keyboard.press, "Enter"))
        elif distance:
            progress[title], changed[title] = change_distance(page, distance)
    times = {"first sign": first_sign, "opened": opened}
    return pd.DataFrame(times | {"its progress": progress, "control changed": changed})


def pages(cases: str = CASES) -> None:
    """`cases` lists rows:shape."""
    with tempfile.TemporaryDirectory() as folder, server() as (url, _), chromium() as browser:
        for case in ["200:gappy", *cases.split(",")]:  # the first loads every module
            (n, shape), (page, uploaded) = (
                case.split(":"),
                with_table(browser, url, Path(folder), case),
            )
            times = time_pages(page)
            if case != "200:gappy":
                print(
                    f"\n{int(n):,} rows, {shape}: uploaded in {uploaded:.1f}"
                    f" s\n{times.round(2).to_string()}",
                    flush=True,
                )
            page.close()


def views(cases: str = "5000:gappy,100000:gappy") -> None:
    """Every other view of every page, as it is first opened."""
    with tempfile.TemporaryDirectory() as folder, server() as (url, _), chromium() as browser:
        for case in ["200:gappy", *cases.split(",")]:
            page, times = with_table(browser, url, Path(folder), case)[0], {}
            for title in "Data", *PAGES, "Export":
                answer(page, partial(open_page, page, title, {}))
                tabs = page.locator('[class*="-view"] button')
                for tab in tabs.all()[1:]:
                    times[f"{title}: {tab.inner_text()}"] = answer(page, tab.click)
            if case != "200:gappy":
                print(f"\n{case}\n{pd.Series(times).round(1).to_string()}", flush=True)
            page.close()


def with_table(browser: Browser, url: str, folder: Path, case: str) -> tuple[Page, float]:
    """A new tab with the table uploaded, and how long that took."""
    (n, shape), path = case.split(":"), folder / "table.csv"
    table = with_target(make_table(int(n), shape), 20 if shape == "gappy" else 3)
    table.to_csv(path, index=False, float_format="%.6g")
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(60_000)
    page.goto(url)
    settle(page)
    return page, answer(page, partial(upload, page, path)) - 0.6


def launch() -> None:
    with tempfile.TemporaryDirectory() as cache, chromium() as browser:
        for name in "First launch ever", "Launch":
            page, start = browser.new_page(), time.perf_counter()
            with server(env=os.environ | {"NUMBA_CACHE_DIR": cache}) as (url, _):
                page.goto(f"{url}/contributions")
                page.locator(".js-plotly-plot").first.wait_for(timeout=120_000)
                print(f"{name}, to the first chart: {time.perf_counter() - start:.1f} s")
                settle(page)


def memory() -> None:
    """The server's memory as visitors come, work on 100,000 rows, and go."""
    with tempfile.TemporaryDirectory() as folder, server() as (url, pid), chromium() as browser:
        for visit in range(1, 51):
            path = Path(folder) / "table.csv"
            with_target(make_table(100_000, seed=visit)).to_csv(
                path, index=False, float_format="%.6g"
            )
            page = browser.new_page()
            page.goto(url)
            settle(page)
            upload(page, path)
            for title in "Contributions", "Hot deck":
                answer(page, partial(open_page, page, title, {}))
            page.close()
            if visit % 10 == 0:
                print(
                    f"After {visit} visitors: {psutil.Process(pid).memory_info().rss / 1e9:.2f} GB",
                    flush=True,
                )
