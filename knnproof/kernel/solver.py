"""z3, in a process of its own so that it can be stopped: it can overrun its own limits by many seconds."""

from __future__ import annotations

import atexit
import errno
import os
import subprocess
import sys
import sysconfig
import threading
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from queue import Empty, SimpleQueue

from knnproof.errors import InternalError
from knnproof.kernel.budget import seconds_left, spend

UNITS_PER_WORK = 50
_GONE = "z3 has stopped"
_STARTING_SECONDS = 60


def _program() -> str:
    """The z3 program that the z3-solver package installed, never one that happens to be on the path."""
    name = "z3.exe" if os.name == "nt" else "z3"
    beside = Path(sysconfig.get_path("scripts"), name)
    if beside.exists():
        return str(beside)
    from importlib.metadata import PackageNotFoundError, files

    with suppress(PackageNotFoundError):
        for file in files("z3-solver") or ():
            if file.name == name:
                return str(file.locate())
    raise FileNotFoundError(errno.ENOENT, "its program is missing")


class _Solver:
    def __init__(self) -> None:
        pipe, command = subprocess.PIPE, [_program(), "-in", "-memory:1000"]
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        )
        self.owner, self.lines = os.getpid(), SimpleQueue[str]()
        threading.Thread(target=self._listen, daemon=True).start()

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
                assert self.process.stdin
                self.process.stdin.close()

    def clock(self) -> float:
        """z3's own processor time where the system tells it, so that a busy machine changes no answer."""
        if sys.platform != "linux":
            return time.monotonic()
        # Linux numbers the clock of a process so. It is what C's clock_getcpuclockid gives, which Python
        # lacks.
        return time.clock_gettime((~self.process.pid << 3) | 2)

    def greet(self) -> None:
        """A z3 that cannot answer anything is a broken installation, and not a hard question."""
        assert self.process.stdin
        self.process.stdin.write('(echo "ready")\n')
        self.process.stdin.flush()
        with suppress(Empty):
            if self.lines.get(timeout=_STARTING_SECONDS) == "ready":
                return
        raise OSError(errno.EIO, "it does not answer")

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


#: There is one z3 for the whole process. `locking.exclusively` keeps threads from talking to it at once.
_solver: _Solver | None = None


@atexit.register
def stop() -> None:
    if _solver is not None:
        _solver.stop()


def _running() -> _Solver:
    global _solver
    if _solver is None or _solver.owner != os.getpid() or _solver.process.poll() is not None:
        stop()
        try:
            _solver = _Solver()
            _solver.greet()
        except BaseException as error:
            stop()
            if isinstance(error, OSError):
                raise InternalError(f"z3 cannot be run: {error.strerror}; install z3-solver again") from None
            raise
    return _solver


@lru_cache(maxsize=2**10)
def _answers_to(question: str) -> dict[int, tuple[tuple[str, ...], int]]:
    """What z3 has said to this very text, by the effort that it was allowed."""
    return {}


def _remembered(question: str, effort: int) -> tuple[tuple[str, ...], int]:
    """A run that ended within its limit would have been the same under any limit above what it used."""
    answers = _answers_to(question)
    for lines, used in answers.values():
        if lines[:1] in (("sat",), ("unsat",)) and used < effort:
            return lines, used
    if effort not in answers:
        answers[effort] = _answered(question, effort)
    return answers[effort]


def _answered(question: str, effort: int) -> tuple[tuple[str, ...], int]:
    """The answer, and the resource units that it took."""
    solver = _running()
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
        lines, used = _remembered(question, effort)
    except OSError:
        lines, used = (), effort
    spend(150 + used // UNITS_PER_WORK)
    return list(lines)
