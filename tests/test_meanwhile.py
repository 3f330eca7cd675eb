"""A call that is made beside a page's other work."""

import threading
from concurrent.futures import CancelledError

import pytest

from gowerlab.analyses.meanwhile import meanwhile
from gowerlab.errors import GowerLabError
from gowerlab.projects.calls import Call, Runner


def test_the_call_runs_beside_the_block_and_only_once():
    runner, both, made = Runner(), threading.Barrier(2, timeout=30), []
    call = Call(lambda: made.append(both.wait()) or "result")
    with meanwhile(runner, call, "Waiting"):
        both.wait()
    with meanwhile(runner, call, "Waiting"):
        assert runner.run(call) == "result"
    assert len(made) == 1


def test_a_refusal_waits_until_the_page_asks():
    def refuse():
        raise GowerLabError("No.")

    with meanwhile(runner := Runner(), Call(refuse), "Waiting"):
        pass
    with pytest.raises(GowerLabError):
        runner.run(Call(refuse))


def test_a_block_that_fails_cancels_the_call():
    failed, cancelled = threading.Event(), threading.Event()

    def work(progress):
        failed.wait(30)
        try:
            progress(0.5)
        except CancelledError:
            cancelled.set()

    with pytest.raises(KeyError), meanwhile(Runner(), Call(work), "Waiting"):
        raise KeyError
    failed.set()
    assert cancelled.wait(30)
