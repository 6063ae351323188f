"""The values that a term cannot leave, read off its indicators and the declared ranges of its symbols.

It is crude and cheap. It serves to warn of a bound that says nothing, and sets no status.
"""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from math import inf
from typing import TypeAlias

from knnproof.fold import Fold
from knnproof.kernel.terms import Term

Extent: TypeAlias = tuple[float, float]
_ANY: Extent = (-inf, inf)
#: A number beyond this counts as unknown, so that it need not fit in a float.
_LARGEST = 10**100


def _times(one: Extent, other: Extent) -> Extent:
    ends = [a * b if a and b else 0 for a in one for b in other]
    return min(ends), max(ends)


def _absolute(extent: Extent) -> Extent:
    low, high = extent
    return max(low, -high, 0), max(-low, high)


def _declared(low: Fraction | None, high: Fraction | None) -> Extent:
    return (
        -inf if low is None or abs(low) > _LARGEST else float(low),
        inf if high is None or abs(high) > _LARGEST else float(high),
    )


class _Extents(Fold[Extent]):
    def operation(self, term: Term, args: list[Extent]) -> Extent:
        lows, highs = [low for low, _ in args], [high for _, high in args]
        match term.op:
            case "num":
                return _declared(term.value, term.value)
            case "apply":
                return _declared(term.value.low, term.value.high)
            case "ind":
                return 0, 1
            case "mean":
                return args[1]
            case "add":
                return sum(lows), sum(highs)
            case "neg":
                return -highs[0], -lows[0]
            case "mul":
                return reduce(_times, args)
            case "div" if lows[1] > 0:
                return _times(args[0], (1 / highs[1], 1 / lows[1]))
            case "abs":
                return _absolute(args[0])
            case "pow" if args[1] == (2, 2):
                return _times(_absolute(args[0]), _absolute(args[0]))
            case "min":
                return min(lows), min(highs)
            case "max":
                return max(lows), max(highs)
        return _ANY


def extent(term: Term) -> Extent:
    return _Extents({})(term)
