"""Running the search on all cores.

The workers are new processes on every system. loky starts them without importing the user's main module,
so a script needs no `if __name__ == "__main__"`, and it notices when one is killed.
"""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from types import TracebackType
from typing import Any

from knnproof.errors import InternalError

MAX_WORKERS = 8
#: Windows does not tell a worker that its parent was killed, so it also ends after this long with no job.
IDLE_SECONDS = 30
#: About 200 MB. loky replaces a worker that has grown by 300.
BLOCKS_BETWEEN_COLLECTIONS = 2_500_000
#: Or a new Python would import from the current folder, and so run a `signal.py` that lies beside a paper.
_SAFE_PATH = {"PYTHONSAFEPATH": "1"}
#: Or SymPy would compute with FLINT, as the kernel does. In a user's own process that is the user's to set.
OWN_ARITHMETIC = {"SYMPY_GROUND_TYPES": "python"}
_blocks_in_use = 0


def collect_seldom() -> None:
    """A search makes many small objects that live long. Only a process that is ours alone may do this."""
    gc.set_threshold(200_000, 20, 50)


def _run(job: str, argument: Any) -> Any:
    """By name, so that a process which only judges never loads the search."""
    return getattr(import_module("knnproof.checking.jobs"), job)(argument)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def _start(parent: int) -> None:
    if sys.platform != "win32":
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    gc.disable()
    atexit.register(os._exit, 0)  # After z3 is stopped, and before all that was built is taken apart.
    import_module("knnproof.checking.jobs")


def _warm_up() -> None:
    import_module("knnproof.crosscheck.evidence")
    import_module("knnproof.search.attempts").library()


def _in_worker(work: Callable[..., Any], *arguments: Any) -> Any:
    """Garbage is sought only when much has gathered.

    Until then it is hidden from loky, which would look each second.
    """
    global _blocks_in_use
    answer = work(*arguments)
    if sys.getallocatedblocks() > _blocks_in_use + BLOCKS_BETWEEN_COLLECTIONS:
        gc.unfreeze()
        gc.collect()
        _blocks_in_use = sys.getallocatedblocks()
    gc.freeze()
    return answer


@contextmanager
def _for_new_processes() -> Iterator[None]:
    """What loky's processes inherit, its own helpers included: the safe path, and deafness to Ctrl-C."""
    with ExitStack() as undo:
        for name, value in _SAFE_PATH.items():
            if name not in os.environ:
                os.environ[name] = value
                undo.callback(os.environ.pop, name)
        if (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is not None
        ):
            undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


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
                with _for_new_processes():
                    self._pool = loky.ProcessPoolExecutor(
                        cores,
                        initializer=_start,
                        initargs=(os.getpid(),),
                        timeout=IDLE_SECONDS,
                        env=_SAFE_PATH | OWN_ARITHMETIC,
                    )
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
