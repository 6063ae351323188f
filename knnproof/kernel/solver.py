"""z3, in a process of its own so that it can be stopped: it can overrun its own limits by many seconds."""

from __future__ import annotations

import atexit
import os
import subprocess
import sys
import sysconfig
import threading
import time
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from queue import Empty, SimpleQueue

from knnproof.kernel.budget import seconds_left, spend

UNITS_PER_WORK = 50
_GONE = "z3 has stopped"
_local = threading.local()


@cache
def _program() -> str:
    """The z3 program that the z3-solver package installed, never one that happens to be on the path."""
    name = "z3.exe" if os.name == "nt" else "z3"
    beside = Path(sysconfig.get_path("scripts"), name)
    if beside.exists():
        return str(beside)
    from importlib.metadata import files

    return next(str(file.locate()) for file in files("z3-solver") or () if file.name == name)


class _Solver:
    def __init__(self) -> None:
        pipe, command = subprocess.PIPE, [_program(), "-in", "-memory:1000"]
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        )
        self.owner, self.lines = os.getpid(), SimpleQueue[str]()
        threading.Thread(target=self._listen, daemon=True).start()
        atexit.register(self.stop)

    def _listen(self) -> None:
        # Not through the file object: a forked child would inherit its lock, held.
        assert self.process.stdout
        pending = b""
        with suppress(OSError), self.process.stdout as output:
            while chunk := os.read(output.fileno(), 65536):
                *whole, pending = (pending + chunk).split(b"\n")
                for line in whole:
                    self.lines.put(line.decode().strip())
        self.lines.put(_GONE)

    def stop(self) -> None:
        if self.owner == os.getpid():
            self.owner = 0
            self.process.kill()
            self.process.wait()
            with suppress(OSError):
                self.process.stdin.close() if self.process.stdin else None

    def clock(self) -> float:
        """z3's own processor time where the system tells it, so that a busy machine changes no answer."""
        return (
            time.clock_gettime((~self.process.pid << 3) | 2) if sys.platform == "linux" else time.monotonic()
        )

    def answer(self, question: str, patience: float) -> list[str]:
        assert self.process.stdin
        lines, latest = list[str](), self.clock() + patience
        self.process.stdin.write(f'{question}(echo "end")\n')
        self.process.stdin.flush()
        while lines[-1:] != ["end"]:
            with suppress(Empty):
                lines.append(self.lines.get(timeout=0.02))
            if lines[-1:] == [_GONE] or (
                lines[-1:] != ["end"] and (seconds_left() < 0 or self.clock() > latest)
            ):
                raise TimeoutError
        return lines[:-1]


@lru_cache(maxsize=2**10)
def _answered(question: str, effort: int) -> tuple[tuple[str, ...], int]:
    """The answer, and the resource units that it took."""
    if getattr(_local, "solver", None) is None or _local.solver.owner != os.getpid():
        _local.solver = _Solver()
    solver: _Solver = _local.solver
    try:
        *lines, used = solver.answer(
            f"(reset)(set-option :rlimit {effort}){question}(get-info :rlimit)", 0.2 + effort / 1e6
        )
    except BaseException:
        solver.stop()
        raise
    return tuple(lines), min(int(used.split()[1].rstrip(")")), effort)


def ask(question: str, effort: int) -> list[str]:
    """The lines of z3's answer, within `effort` of its resource units. There are none if it was stopped."""
    try:
        lines, used = _answered(question, effort)
    except OSError:
        lines, used = (), effort
    spend(150 + used // UNITS_PER_WORK)
    return list(lines)
