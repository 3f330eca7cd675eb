import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event, get_ident

import numba
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from gowerlab import parallel
from gowerlab.analyses.meanwhile import meanwhile
from gowerlab.parallel import kernel, one_blas_thread, over_rows
from gowerlab.projects.calls import Call, Runner


def blas_threads():
    np.ones((2, 2)) @ np.ones((2, 2))
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_calls_that_overlap_give_blas_its_threads_back():
    with threadpool_limits(2, "blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in blas_threads()
        second.__exit__(None, None, None)
        assert blas_threads() == {2}


def test_a_helper_never_takes_control_of_blas():
    def limited():
        with one_blas_thread():
            return blas_threads()

    with threadpool_limits(2, "blas"):
        assert parallel._HELPERS.submit(one_blas_thread).result() is not one_blas_thread()
        assert parallel._HELPERS.submit(limited).result() == {2}


def run_kernels(folder, added):
    """In a new process, as after an edit: the value, and whether it came from the cache."""
    header = "from gowerlab.parallel import inner_kernel, kernel\n"
    (folder / "callee.py").write_text(f"{header}@inner_kernel\ndef inner(x): return x + {added}\n")
    caller = folder / "caller.py"
    if not caller.exists():
        caller.write_text(
            f"{header}from callee import inner\n@kernel\ndef outer(x): return inner(x)\n"
        )
    code = "from caller import outer; print(outer(1), len(outer.stats.cache_hits))"
    done = subprocess.run(
        [sys.executable, "-B", "-c", code], cwd=folder, capture_output=True, text=True, check=True
    )
    return done.stdout.split()


def test_a_cached_kernel_is_compiled_again_when_its_callee_changes(tmp_path):
    assert [run_kernels(tmp_path, added) for added in (1, 1, 20)] == [
        ["2", "0"],
        ["2", "1"],
        ["21", "0"],
    ]


def test_numba_still_leaves_its_runtime_out_of_a_kernel():
    """Without the runtime there is no reference counting, and so nothing can be allocated."""

    def allocating(n):
        return np.zeros(n).sum()

    assert numba.njit(allocating)(3) == 0
    with pytest.raises(numba.core.errors.TypingError, match="array passed into the function"):
        kernel(allocating)(3)


@pytest.mark.parametrize("failing", ["task", "progress"])
def test_an_error_stops_the_tasks_that_have_not_begun(failing):
    begun = []

    def task(start, stop):
        begun.append(start)
        time.sleep(0.002)
        if failing == "task" and start == 1:
            raise KeyError

    def progress(done):
        if failing == "progress":
            raise KeyError

    with pytest.raises(KeyError):
        over_rows(task, 24, 1e9, progress)
    assert len(begun) < 24


def test_progress_rises_to_1_in_the_callers_thread_and_results_keep_their_order():
    seen = []
    ranges = over_rows(lambda *ends: ends, 9, 1e9, lambda done: seen.append((get_ident(), done)))
    assert ranges == [(row, row + 1) for row in range(9)]
    assert seen == sorted(seen)
    assert (seen[0][0], seen[-1]) == (get_ident(), (get_ident(), 1))


def test_calls_that_nest_finish_when_no_helper_is_free(monkeypatch):
    with ThreadPoolExecutor(1) as only:
        monkeypatch.setattr(parallel, "_HELPERS", only)
        monkeypatch.setattr(parallel, "THREADS", 4)
        sums = over_rows(lambda row, _: sum(over_rows(lambda at, _: row * at, 4, 1e9)), 5, 1e9)
    assert sums == [0, 6, 12, 18, 24]


def test_a_call_beside_a_page_ends_before_the_pages_error_is_raised():
    begun, ended = Event(), Event()

    def slow(progress):
        begun.set()
        try:
            for _ in range(500):
                time.sleep(0.02)
                progress(0.5)
        finally:
            ended.set()

    runner, call = Runner(), Call(slow)
    with pytest.raises(KeyError), meanwhile(runner, call, "Checking"):
        raise KeyError(begun.wait())
    assert ended.is_set()
    assert call.key not in runner.results
