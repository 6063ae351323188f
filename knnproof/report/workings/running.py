"""Running a cell's code in this process, with a limit on SymPy's work.

The code is this package's own. A file's words are in it only as string literals and one-letter names.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from knnproof.derivation.symbolic.counting import CallCounter, TooManyCalls

#: Calls of Python functions: about two seconds' worth for one attempt, and ten times that for a file.
#: A count gives the same notebook on a busy machine.
MAX_CALLS = 3_000_000
MAX_CALLS_IN_ALL = 30_000_000
T = TypeVar("T")


class Allowance:
    """The work that is left for one file."""

    def __init__(self) -> None:
        self._counter = CallCounter()

    def attempt(self, work: Callable[[], T]) -> T | None:
        """None if SymPy takes too long, or gives up, which it does with errors of every kind."""
        if self._counter.calls >= MAX_CALLS_IN_ALL:
            return None
        try:
            with self._counter.allowing(MAX_CALLS):
                return work()
        except (Exception, TooManyCalls):
            return None


def variables_after(source: str, names: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the cell. Its last statement calls `knnproof.show`, whose result is under `shown`."""
    variables = dict(names)
    exec(source.replace("\nknnproof.show(", "\nshown = knnproof.show("), variables)
    return variables
