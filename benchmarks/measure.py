"""Timing, here and in R, and printing the results."""

import multiprocessing
import resource
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from benchmarks.tables import make_table
from gowerlab import GowerLabWarning

_BEST = """best <- function(e, runs = 3) {
  e <- substitute(e); where <- parent.frame()
  min(replicate(runs, system.time(eval(e, where))[["elapsed"]]))
}"""


def once(work: Callable[[], object]) -> float:
    """As in R, the clock stops before the result is freed."""
    start = time.perf_counter()
    _result = work()
    return time.perf_counter() - start


def seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The best of several runs, after one that loads the kernels."""
    work()
    return min(once(work) for _ in range(runs))


def in_r(code: str, **tables: pd.DataFrame) -> list[float]:
    """Run R with the tables loaded under their names, and return the numbers that it prints.

    `best(expression)` there gives the shortest of three runs, without the reading of the files.
    """
    with tempfile.TemporaryDirectory() as folder:
        lines = [_BEST]
        for name, table in tables.items():
            table.to_csv(Path(folder) / name, index=False)
            lines.append(f'{name} <- read.csv("{name}", stringsAsFactors = TRUE, na.strings = "")')
        (Path(folder) / "run.R").write_text("\n".join([*lines, code]))
        printed = subprocess.run(
            ["Rscript", "run.R"], cwd=folder, check=True, stdout=subprocess.PIPE, text=True
        ).stdout
    return [float(word) for word in printed.split()]


def report(work: str, ours: float, peer: str, theirs: float) -> None:
    print(f"| {work} | {ours:.3g} s | {peer}, {theirs:.3g} s | {theirs / ours:.3g}x |", flush=True)


def alone(work: str, ours: float) -> None:
    """For work of a size that no peer can do."""
    print(f"| {work} | {ours:.3g} s |", flush=True)


def in_own_process(name: str, work: Callable[[pd.DataFrame], object], n: int, shape: str) -> None:
    """Time some work on a long table in a new process, so that the peak of memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        took, before, peak = pool.submit(_measured, work, n, shape).result()
    memory = f"{peak:.2f} GB, from {before:.2f}"
    print(f"| {name}, {n:,} rows, {shape} | {took:.3g} s | {memory} |", flush=True)


def _measured(
    work: Callable[[pd.DataFrame], object], n: int, shape: str
) -> tuple[float, float, float]:
    """Seconds, and the process's peak gigabytes before and after the work."""
    warnings.simplefilter("ignore", GowerLabWarning)
    table = make_table(n, shape)
    work(table.iloc[:700])
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    took = min(once(lambda: work(table)) for _ in range(3 if shape == "mixed" else 1))
    return took, before, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
