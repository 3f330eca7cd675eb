"""Compiling kernels, and running them over ranges of rows in threads."""

import inspect
import os
import sys
import threading
import zlib
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numba
from numba.extending import is_jitted
from threadpoolctl import ThreadpoolController

Progress = Callable[[float], None] | None
"""Called with the share of the work that is done. It may raise to cancel the rest."""

S = TypeVar("S")
T = TypeVar("T")

THREADS: int = min(int(os.environ.get("NUMBA_NUM_THREADS", sys.maxsize)), joblib.cpu_count())

# About a millisecond of kernel time, below which a thread costs more than it saves.
_WORK_PER_TASK = 5e6
# Threads start when they are needed and are then reused. Calls nest, and several tabs make them.
_HELPER_NAME = "gowerlab-helper"
_HELPERS = ThreadPoolExecutor(8 * THREADS, _HELPER_NAME)


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile once and cache on disk.

    Kernels release the GIL and run in our own threads: numba's `parallel=True` aborts the
    process when two browser tabs compute at once. They allocate nothing, so reference counting
    (`_nrt`), whose atomic updates make threads wait for each other, is off. numba does not
    document that option, so `docs/performance.md` has what it gains, and its version is bounded.
    """
    # numba notices edits to a kernel's own file only, so the cache is named after its callees too.
    callees = {inspect.getfile(f.py_func) for f in function.__globals__.values() if is_jitted(f)}
    sources = b"".join(Path(file).read_bytes() for file in sorted({*callees, __file__}))
    function.__qualname__ += f"_{zlib.crc32(sources):08x}"
    options = {"nogil": True, "error_model": "numpy", "_nrt": False, **options}
    options["no_cfunc_wrapper"] = True
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no cache folder is writable, so every start compiles
        return numba.njit(function, **options)


def inner_kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """A kernel that only other kernels call.

    With no Python entry it compiles much sooner. It is inlined, since passing a model's dozens of
    arrays costs more than comparing a short block.
    """
    return kernel(function, no_cpython_wrapper=True, forceinline=True, **options)


def fusing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """An inner kernel that may multiply and add in one instruction, and so round only once."""
    return inner_kernel(function, fastmath={"contract"})


def kernel_part(function: Callable[..., Any]) -> Callable[..., Any]:
    """An inner kernel that is compiled only as a part of its callers.

    Any other is also compiled alone, with all that it calls. That is waste if it has one caller,
    or does little but call others.
    """
    return kernel(function, inline="always")


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """An inner kernel whose sums may be reordered, to vectorise, and fused. NaN stays NaN."""
    return kernel(function, no_cpython_wrapper=True, fastmath={"reassoc", "contract"})


def over_rows(
    task: Callable[[int, int], T], rows: int, work_per_row: float, progress: Progress = None
) -> list[T]:
    """Run `task(start, stop)` over consecutive ranges that cover `rows`; results in row order.

    `work_per_row` counts comparisons of two values, and only decides how finely to split.
    """
    tasks = int(max(min(rows * work_per_row / _WORK_PER_TASK, rows, 24 * THREADS), 1))
    if tasks == 1:
        return [task(0, rows)]
    waiting, results = deque(range(tasks)), dict[int, T]()

    def work(report: Progress = None) -> None:
        try:
            while (step := _next_of(waiting)) is not None:
                results[step] = task(rows * step // tasks, rows * (step + 1) // tasks)
                if report:
                    report(len(results) / tasks)
        finally:
            waiting.clear()  # An error in one thread cancels what the others have not begun.

    # The caller works too, since a thread that only waits still takes the GIL and a core to wake.
    helpers = [_HELPERS.submit(work) for _ in range(min(THREADS, tasks) - 1)]
    try:
        work(progress)
    finally:
        # A helper that has not begun has nothing left to do, so a busy pool blocks no caller.
        begun = wait([helper for helper in helpers if not helper.cancel()]).done
    for helper in begun:
        helper.result()
    if progress:
        progress(1.0)
    return [results[step] for step in range(tasks)]


def _next_of(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def each_of(
    task: Callable[[S], T], items: Sequence[S], work_per_item: float, progress: Progress = None
) -> list[T]:
    """`over_rows` for a task that takes one item at a time."""
    parts = over_rows(lambda a, b: [*map(task, items[a:b])], len(items), work_per_item, progress)
    return [result for part in parts for result in part]


class _BlasLimit:
    """BLAS has one thread count for the whole process.

    So among calls that overlap, the first lowers it and the last restores it.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._restore.enter_context(self._libraries.limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


_BLAS_LIMIT = _BlasLimit()


def one_blas_thread() -> AbstractContextManager[None]:
    """For many small matrix products, where BLAS's own threads only wait for each other.

    A helper leaves the limit to its caller. threadpoolctl obeys only the first thread that sets
    one, for as long as that thread lives, and a helper never ends.
    """
    is_helper = threading.current_thread().name.startswith(_HELPER_NAME)
    return nullcontext() if is_helper else _BLAS_LIMIT


def part_of(progress: Progress, step: int, steps: int, count: int = 1) -> Progress:
    """The progress of one of several equal steps, counted from 0, or of `count` from there."""
    return (lambda done: progress((step + done * count) / steps)) if progress else None
