"""The slowest corners of the library. `corners=tree` picks one."""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gowerlab as gl
from benchmarks.browser import answer, change_distance, open_page
from benchmarks.measure import once
from benchmarks.tables import make_table, with_target
from tests.browser.driver import chromium, server, settle, upload

Cases = Iterator[tuple[str, Callable[[], object]]]

LONG_SHAPES = "gappy", "mixed", "narrow"
CHANGES = "range-knn", "iqr", "range-kde1"


def tree() -> Cases:
    for n in 5000, 10_000, 20_000:
        yield f"`cluster`, {n:,} rows", partial(gl.cluster, make_table(n))
    table = make_table(10_000)
    for method in "complete", "single", "ward":
        yield f"`cluster`, 10,000 rows, {method}", partial(gl.cluster, table, method=method)
    yield "`cluster`, 10,000 rows of labels", partial(gl.cluster, make_table(10_000, "categorical"))

    def two() -> object:
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(gl.cluster, [table, table]))

    yield "Two trees of 10,000 rows, in two threads", two


def chained() -> Cases:
    table = with_target(make_table(1_000_000, "gappy"))
    yield "`impute`, chained, m = 5, 1,000,000 rows, 11 gappy columns", partial(gl.impute, table)


def ties() -> Cases:
    table = with_target(make_table(1_000_000, "narrow"))
    for distance in "range-kde1", "range-knn":
        work = partial(gl.hotdeck, table, "y", None, distance)
        yield f"`hotdeck`, 1,000,000 rows of 2 variables, `{distance}`", work


def donors() -> Cases:
    """The library's share of the work that `pages` times on the Hot deck page."""
    for shape in LONG_SHAPES:
        table = with_target(make_table(1_000_000, shape))
        for distance in CHANGES:
            work = partial(gl.hotdeck, table, "y", None, distance)
            yield f"`hotdeck`, 1,000,000 rows, {shape}, `{distance}`", work


def wide() -> Cases:
    table = with_target(make_table(10_000, "wide"))
    work = partial(gl.compare_distances, table, "y", repeats=30, sample=1000)
    yield "`compare_distances`, 30 repeats of 1,000 rows, 200 columns", work


def _pages(runs: int) -> None:
    """In Chromium, from a changed control to the end of the answer."""
    cases = [("Hot deck", 5000, "gappy"), ("Studies", 10_000, "wide")]
    cases += [("Hot deck", 1_000_000, shape) for shape in LONG_SHAPES]
    with tempfile.TemporaryDirectory() as folder, server() as (url, _), chromium() as browser:
        for title, n, shape in cases:
            path = Path(folder) / "table.csv"
            with_target(make_table(n, shape)).to_csv(path, index=False, float_format="%.6g")
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(120_000)
            page.goto(url)
            settle(page)
            upload(page, path)
            times = {"opened": answer(page, partial(open_page, page, title, {}))}
            if title == "Studies":
                page.get_by_text("Mechanism, subsample, distances").click()
                for seed in range(1, runs + 1):
                    page.get_by_label("Seed", exact=True).fill(str(seed))
                    times[f"seed {seed}"] = answer(page, partial(page.keyboard.press, "Enter"))
            else:
                for distance in CHANGES:
                    times[distance] = change_distance(page, distance)[1]
            each = " | ".join(f"{step}: {seconds:.2f} s" for step, seconds in times.items())
            print(f"| {title} page, {n:,} rows, {shape} | {each} |", flush=True)
            page.close()


def corners(names: str = "tree,chained,ties,wide,donors,pages", runs: str = "3") -> None:
    """The best of several runs, in seconds on the clock and of all processors together."""
    every = {cases.__name__: cases for cases in (tree, chained, ties, wide, donors)}
    small = with_target(make_table(3000, "gappy"))
    for load_kernels in gl.cluster, gl.impute, partial(gl.hotdeck, targets="y"):
        load_kernels(small)
    for name in names.split(","):
        if name == "pages":
            _pages(int(runs))
            continue
        for title, work in every[name]():
            times = []
            for _ in range(int(runs)):
                start = time.process_time()
                times.append((once(work), time.process_time() - start))
            clock, processors = map(min, zip(*times, strict=True))
            print(f"| {title} | {clock:.3g} s | {processors:.3g} s of CPU |", flush=True)
