"""A limit on SymPy's work, which has none of its own.

A count of calls stops it at much the same place on any machine, however busy.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import CO_GENERATOR
from types import FrameType

from knnproof.kernel.budget import seconds_left


class TooManyCalls(BaseException):
    """It is no `Exception`, which SymPy would catch here and there."""


class CallCounter:
    """`calls` are those of Python functions in all its blocks so far."""

    def __init__(self) -> None:
        self.calls = self._limit = 0

    def _count(self, frame: FrameType, event: str, argument: object) -> None:
        self.calls += 1
        if self.calls % 1_024 == 0 and seconds_left() < 0:
            self._limit = 0
        # An exception is ignored in a finaliser, such as a generator's, and the counting would end there.
        if self.calls > self._limit and not frame.f_code.co_flags & CO_GENERATOR:
            if frame.f_globals.get("__name__", "").startswith(("sympy.", "mpmath.")):
                raise TooManyCalls

    @contextmanager
    def allowing(self, calls: int) -> Iterator[None]:
        """Raises `TooManyCalls` after so many more, or when the time of an enclosing budget is up."""
        self._limit, before = self.calls + calls, sys.gettrace()
        sys.settrace(self._count)
        try:
            yield
        finally:
            sys.settrace(before)
