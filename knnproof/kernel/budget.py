"""A limit on effort. Work is counted, so it runs out at the same point on any machine; time is a backstop."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf


class Exhausted(Exception):
    """The work or the time allowed has been used."""


@dataclass
class _Meter:
    spent: int = 0
    allowed: float = inf
    deadline: float = inf


_METER: ContextVar[_Meter] = ContextVar("meter")


def _meter() -> _Meter:
    if _METER.get(None) is None:
        _METER.set(_Meter())
    return _METER.get()


def spend(work: int = 1) -> None:
    """Count work, in units of very roughly ten microseconds."""
    meter = _meter()
    meter.spent += work
    if meter.spent > meter.allowed or time.monotonic() > meter.deadline:
        raise Exhausted


def work_left() -> float:
    return _meter().allowed - _meter().spent


@contextmanager
def uncounted() -> Iterator[None]:
    """For work whose result is cached across searches: counting it would make one depend on those before."""
    meter = _meter()
    spent, allowed, meter.allowed = meter.spent, meter.allowed, inf
    try:
        yield
    finally:
        meter.spent, meter.allowed = spent, allowed


def seconds_left() -> float:
    return _meter().deadline - time.monotonic()


@contextmanager
def limited(work: float = inf, seconds: float = inf) -> Iterator[None]:
    """Leave the block quietly when it uses more than this. An enclosing limit that runs out still raises."""
    meter = _meter()
    outer = meter.allowed, meter.deadline
    meter.allowed, meter.deadline = (
        min(outer[0], meter.spent + work),
        min(outer[1], time.monotonic() + seconds),
    )
    try:
        yield
    except Exhausted:
        meter.allowed, meter.deadline = outer
        spend(0)
    finally:
        meter.allowed, meter.deadline = outer
