"""Making one call in another thread, while a page makes others."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress

from gowerlab.errors import GowerLabError
from gowerlab.parallel import Progress
from gowerlab.projects.calls import Call, Runner

_WAITING_SECONDS = 0.1


@contextmanager
def meanwhile(runner: Runner, call: Call, label: str) -> Iterator[None]:
    """After the block, the runner has the call's result. If the block fails, the call is cancelled.

    A refusal is left for the page to meet when it runs the call itself.
    """
    if call.key in runner.results:
        yield
        return
    aside, pool = _Unseen(runner), ThreadPoolExecutor(1)
    try:
        made = pool.submit(aside.run, call)
        yield
        if not made.done():
            with runner.working(label) as progress:
                while wait([made], _WAITING_SECONDS).not_done:
                    if progress:
                        progress(aside.done)
        with suppress(GowerLabError):
            made.result()
    finally:
        aside.is_cancelled = True
        pool.shutdown()


class _Unseen(Runner):
    """Only the page's own thread may draw, so this notes its progress for that one to show."""

    def __init__(self, shared: Runner) -> None:
        super().__init__(shared.results, shared.tables)
        self.done, self.is_cancelled = 0.0, False

    @contextmanager
    def working(self, label: str) -> Iterator[Progress]:
        def note(done: float) -> None:
            if self.is_cancelled:
                raise CancelledError
            self.done = done

        yield note
