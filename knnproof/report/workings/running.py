"""Running a cell's code in this process, with a limit on SymPy's work.

The code is this package's own. A file's words are in it only as string literals and one-letter names.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any, TypeVar

#: Calls of Python functions: about two seconds' worth for one attempt, and ten times that for a file.
#: A count gives the same notebook on a busy machine.
MAX_CALLS = 3_000_000
MAX_CALLS_IN_ALL = 30_000_000
T = TypeVar("T")


class _Exhausted(BaseException):
    """It is no `Exception`, which SymPy would catch here and there."""


class Allowance:
    """The work that is left for one file."""

    def __init__(self) -> None:
        self.calls = self.limit = 0

    def _count(self, frame: FrameType, event: str, argument: object) -> None:
        self.calls += 1
        # An exception is ignored in a finaliser, such as a generator's, and the counting would end there.
        if self.calls > self.limit and not frame.f_code.co_flags & CO_GENERATOR:
            if frame.f_globals.get("__name__", "").startswith(("sympy.", "mpmath.")):
                raise _Exhausted

    def attempt(self, work: Callable[[], T]) -> T | None:
        """None if SymPy takes too long, or gives up, which it does with errors of every kind."""
        if self.calls >= MAX_CALLS_IN_ALL:
            return None
        self.limit, before = self.calls + MAX_CALLS, sys.gettrace()
        sys.settrace(self._count)
        try:
            return work()
        except (Exception, _Exhausted):
            return None
        finally:
            sys.settrace(before)


def variables_after(source: str, names: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the cell. Its last statement calls `knnproof.show`, whose result is under `shown`."""
    variables = dict(names)
    exec(source.replace("\nknnproof.show(", "\nshown = knnproof.show("), variables)
    return variables
