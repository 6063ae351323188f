"""The range of a term over a box of values. It is sure: no estimate of an error goes into it."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from math import factorial, inf
from typing import Self

import sympy as sp

from knnproof.crosscheck.symbolic import ranges as r
from knnproof.crosscheck.symbolic.encoding import DEFINITIONS
from knnproof.crosscheck.symbolic.ranges import Range
from knnproof.fold import Fold
from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend
from knnproof.kernel.terms import Term

#: The pieces into which an integral is cut, and the terms of a series that are added up.
PIECES = 32
_MAX_FACTORIAL = 1_000
_MINUS = r.point(-1)


def _quotient(a: Range, b: Range) -> Range:
    return r.EVERYTHING if b.low < 0 < b.high or b == r.point(0) else r.times(a, r.power(b, -1))


def _power(base: Range, exponent: Range) -> Range:
    if exponent.low == exponent.high:
        is_pole = exponent.low < 0 and 0 in base.signs and base.low < 0
        is_defined = exponent.low.denominator == 1 or base.high >= 0
        return r.EVERYTHING if is_pole or not is_defined else r.power(base, exponent.low)
    if base.low < 0:
        return r.EVERYTHING
    found = r.monotone(sp.exp, r.times(exponent, r.logarithm(base)))
    return found if base.low > 0 else r.around(found, r.point(0), r.point(int(exponent.low <= 0)))


_OPERATIONS: dict[str, Callable[..., Range]] = {
    **{kind: function for kind, function in r.OF_FUNCTIONS.items() if kind != "Gamma"},
    "add": lambda *parts: reduce(r.plus, parts),
    "mul": lambda *parts: reduce(r.times, parts),
    "neg": lambda a: r.times(a, _MINUS),
    "div": _quotient,
    "pow": _power,
    "tanh": lambda a: r.monotone(sp.tanh, a),
    "Gamma": lambda a: r.gamma(a) if a.low > 0 else r.EVERYTHING,
}


class TermRanges(Fold[Range]):
    """The range of each term, over the points of a box at which it has a value."""

    def operation(self, term: Term, args: list[Range]) -> Range:
        spend(3 if term.op in ("add", "mul", "neg", "num") else 20)
        if term.op == "num":
            return r.point(term.value)
        if term.op == "Gamma" and args[0].low == args[0].high and args[0].low in range(1, _MAX_FACTORIAL):
            return r.point(factorial(int(args[0].low) - 1))
        if term.op in _OPERATIONS:
            return r.shortened(_OPERATIONS[term.op](*args))
        if term.op == "binomial":
            n, k = term.args
            return self(t.call("factorial", n) / (t.call("factorial", k) * t.call("factorial", n - k)))
        return self(DEFINITIONS[term.op](term.args[0])) if term.op in DEFINITIONS else r.EVERYTHING

    def truth(self, formula: Term) -> bool:
        """Whether the formula is seen to hold all over the box."""
        op, args = formula.op, formula.args
        if op in t.RELATIONS:
            gap = r.point(0) if args[0] is args[1] else self(args[0] - args[1])
            return gap.signs <= t.RELATIONS[op]
        if op in ("and", "true", "or"):
            return (any if op == "or" else all)(map(self.truth, args))
        if op == "implies":
            return self.truth(t.negation(args[0])) or self.truth(args[1])
        if op == "integer":
            low, high = self(args[0])
            return bool(low == high and low.denominator == 1)
        if op == "not" and args[0].op == "integer":
            inside = self(args[0].args[0])
            low, high = r.floored(inside)
            return bool(low == high and low < inside.low)
        return (
            op == "not"
            and args[0].op in t.CONNECTIVES | t.RELATIONS.keys()
            and self.truth(t.negation(args[0]))
        )

    def _indicator(self, term: Term) -> Range:
        [event] = term.args
        return Range(int(self.truth(event)), int(not self.truth(t.negation(event))))

    def _inside(self, variable: Term, values: Range) -> Self:
        return type(self)({**self.values, variable: values})

    def _sum(self, term: Term) -> Range:
        variable, body, *ends = term.args
        low = self(ends[0])
        high = r.plus(low, r.point(PIECES)) if t.is_infinite(ends[1]) else self(ends[1])
        if any(end.low != end.high or end.low.denominator != 1 for end in (low, high)):
            return r.EVERYTHING
        total = r.point(0)
        for place in range(int(low.low), int(high.low) + 1):
            total = r.shortened(r.plus(total, self._inside(variable, r.point(place))(body)))
        if t.is_infinite(ends[1]):
            tail = self._inside(variable, Range(high.low + 1, inf))(body)
            total = r.plus(total, r.times(tail, r.NOT_NEGATIVE))
        return total

    def _integral(self, term: Term) -> Range:
        """Each piece is its width times a value of the integrand there."""
        variable, body, *ends = term.args
        if t.is_infinite(ends[0]):
            return r.EVERYTHING
        low = self(ends[0])
        high = r.plus(low, r.point(PIECES // 4)) if t.is_infinite(ends[1]) else self(ends[1])
        width = r.times(r.plus(high, r.times(low, _MINUS)), r.point(Fraction(1, PIECES)))
        total = r.point(0)
        for n in range(PIECES):
            piece = r.plus(low, r.times(width, Range(n, n + 1)))
            total = r.shortened(r.plus(total, r.times(width, self._inside(variable, piece)(body))))
        if t.is_infinite(ends[1]):
            tail = self._inside(variable, Range(high.low, inf))(body)
            total = r.plus(total, r.times(tail, r.NOT_NEGATIVE))
        return total

    whole = {"ind": _indicator, "sum": _sum, "integral": _integral, "mean": lambda *_: r.EVERYTHING}
