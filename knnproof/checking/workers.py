"""Running the search on all cores.

The workers are new processes on every system. loky starts them without importing the user's main module,
so a script needs no `if __name__ == "__main__"`, and it notices when one is killed.
"""

from __future__ import annotations

import gc
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import partial
from importlib import import_module
from itertools import count
from types import TracebackType
from typing import Any

from knnproof.errors import InternalError

MAX_WORKERS = 8
#: A worker whose parent was killed ends after this long with nothing to do.
IDLE_SECONDS = 30
JOBS_BETWEEN_COLLECTIONS = 64
_jobs_done = count(1)


def collect_seldom() -> None:
    """A search makes many small objects that live long. Only a process that is ours alone may do this."""
    gc.set_threshold(200_000, 20, 50)


def _run(job: str, argument: Any) -> Any:
    """By name, so that a process which only judges never loads the search."""
    return getattr(import_module("knnproof.checking.jobs"), job)(argument)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    gc.disable()
    import_module("knnproof.checking.jobs")


def _warm_up() -> None:
    import_module("knnproof.crosscheck.evidence")
    import_module("knnproof.search.attempts").library()


def _in_worker(work: Callable[..., Any], *arguments: Any) -> Any:
    """Garbage is sought only after every few jobs.

    In between it is hidden from loky, which would each second.
    """
    answer = work(*arguments)
    if next(_jobs_done) % JOBS_BETWEEN_COLLECTIONS == 0:
        gc.unfreeze()
        gc.collect()
    gc.freeze()
    return answer


class Workers:
    """Until `start` is called, each job runs in this process, when its answer is asked for."""

    def __init__(self) -> None:
        self._pool: Any = None

    def start(self) -> None:
        import multiprocessing

        import loky

        cores = min(loky.cpu_count(), MAX_WORKERS)
        if self._pool is None and cores > 1 and not multiprocessing.current_process().daemon:
            try:
                self._pool = loky.ProcessPoolExecutor(cores, initializer=_start, timeout=IDLE_SECONDS)
                for _ in range(cores):
                    self._pool.submit(_in_worker, _warm_up)
            except (OSError, NotImplementedError):  # No semaphores, or no more processes.
                self._stop(at_once=True)

    def submit(self, job: str, argument: Any) -> Callable[[], Any]:
        """`job` is a function of `jobs`. Returns what waits for its answer."""
        if self._pool is None:
            return partial(_run, job, argument)
        answer: Callable[[], Any] = self._pool.submit(_in_worker, _run, job, argument).result
        return answer

    def _stop(self, at_once: bool) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(kill_workers=at_once)

    def __enter__(self) -> Workers:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._stop(at_once=error is not None)
        if isinstance(error, BrokenExecutor):
            raise InternalError("a worker process was killed, perhaps for want of memory") from error
