"""That a formula holds all over a box of values, by ranges whose ends SymPy evaluates."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from math import inf, isqrt

import sympy as sp

from knnproof.crosscheck.symbolic import ranges as r
from knnproof.crosscheck.symbolic.calculus import MAX_CALLS, derivative
from knnproof.crosscheck.symbolic.encoding import DEFINITIONS
from knnproof.crosscheck.symbolic.expressions import NoAnswer, Translation, at_most
from knnproof.crosscheck.symbolic.facts import Facts
from knnproof.crosscheck.symbolic.forms import rational
from knnproof.crosscheck.symbolic.ranges import Range
from knnproof.fold import Fold
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import regular
from knnproof.kernel.budget import spend
from knnproof.kernel.terms import Term

Box = Mapping[Term, Range]
#: Quadrature has no sure bound on its error. So few of its bits are believed.
_QUADRATURE_BITS = 30
_SHARP = Fraction(1, 10**15)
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


class _Ranges(Fold[Range]):
    """The range of each term, over the points of a box at which it has a value."""

    def operation(self, term: Term, args: list[Range]) -> Range:
        spend(3 if term.op in ("add", "mul", "neg", "num") else 20)
        if term.op == "num":
            return r.point(term.value)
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
            return self(args[0] - args[1]).signs <= t.RELATIONS[op]
        if op in ("and", "true", "or"):
            return (any if op == "or" else all)(map(self.truth, args))
        if op == "implies":
            return self.truth(t.negation(args[0])) or self.truth(args[1])
        if op == "not" and args[0].op == "integer":
            inside = self(args[0].args[0])
            low, high = r.floored(inside)
            return bool(low == high and low < inside.low)
        return op == "not" and args[0].op in t.CONNECTIVES | t.RELATIONS.keys() and self.truth(t.negation(args[0]))

    def _indicator(self, term: Term) -> Range:
        [event] = term.args
        return Range(int(self.truth(event)), int(not self.truth(t.negation(event))))

    def _sum(self, term: Term) -> Range:
        variable, body, *ends = term.args
        low, high = map(self, ends)
        if any(end.low != end.high or end.low.denominator != 1 for end in (low, high)):
            return r.EVERYTHING
        total = r.point(0)
        for place in range(int(low.low), int(high.low) + 1):
            total = r.shortened(r.plus(total, _Ranges({**self.values, variable: r.point(place)})(body)))
        return total

    def _integral(self, term: Term) -> Range:
        if t.names_in(term):
            return r.EVERYTHING
        spend(2_000)
        with suppress(NoAnswer, sp.PrecisionExhausted), at_most(MAX_CALLS):
            translation = Translation({}, Facts())
            integral = translation.integral(term)
            constants = {symbol: self(constant) for constant, symbol in translation.constants.items()}
            if all(part.high - part.low <= abs(part.low) * _SHARP < inf for part in constants.values()):
                floats = {symbol: sp.Float(rational(part.low), 30) for symbol, part in constants.items()}
                return r.around_value(integral.xreplace(floats).evalf(15, strict=True), _QUADRATURE_BITS)
        return r.EVERYTHING

    whole = {"ind": _indicator, "sum": _sum, "integral": _integral, "mean": lambda *_: r.EVERYTHING}


def box_of(sides: tuple[Term, ...], goal: Term) -> Box:
    """Each side is `variable <= end` or `variable >= end`."""
    box = {variable: r.EVERYTHING for variable in t.ordered(goal.free) if variable.op in ("var", "int")}
    for side in sides:
        variable, (low, high) = side.args[0], _Ranges({})(side.args[1])
        box[variable] = r.common(box[variable], Range(low, inf) if side.op == ">=" else Range(-inf, high))
    return box


def _by_slopes(formula: Term, over: _Ranges) -> bool:
    """By the mean value theorem, with SymPy's derivatives. Its error falls with the square of the width."""
    if formula.op not in ("<", "<=", ">", ">="):
        return False
    left, right = formula.args
    gap = left - right if ">" in formula.op else right - left
    centre, change = {}, r.point(0)
    for variable, side in over.values.items():
        if not over.truth(regular(gap, variable, True)):
            return False
        slope = over(derivative(gap, variable))
        if slope.low >= 0 or slope.high <= 0:
            place = side.low if slope.low >= 0 else side.high
        else:
            place = _middle(side)
            change = r.plus(change, r.times(slope, r.plus(side, r.point(-place))))
        if place in (inf, -inf):
            return False
        centre[variable] = r.point(place)
    least = r.plus(_Ranges(centre)(gap), change).low
    return bool(least >= 0 if "=" in formula.op else least > 0)


def _middle(side: Range) -> Fraction:
    """A side that spans many scales is halved in scale."""
    low, high = side
    if low < 0:
        if high <= 0:
            return -_middle(Range(-high, -low))
        if -low == inf or high == inf:
            return Fraction(0)
    if high == inf:
        return Fraction(low * (low + 2) + 1)
    if low > 0 and high > 16 * low:
        return Fraction(low * isqrt(int(high / low)))
    return Fraction(low + high, 2)


def _width(side: Range) -> float:
    low, high = side
    if -low == inf or high == inf:
        return 9 if low < 0 < high else float(1 / (1 + min(abs(low), abs(high))))
    return float((high - low) / (1 + abs(low) + abs(high)))


def holds_on(formula: Term, whole: Box) -> bool:
    """By halving the box for as long as the caller allows work."""
    waiting = [whole]
    while waiting:
        box = waiting.pop()
        over = _Ranges(box)
        if over.truth(formula) or (box and _by_slopes(formula, over)):
            continue
        if not box or over.truth(t.negation(formula)):
            return False
        variable = max(box, key=lambda v: _width(over.values[v]))
        (low, high), middle = box[variable], _middle(box[variable])
        if low == high or abs(middle) > 2**200:
            return False
        waiting += [{**box, variable: half} for half in (Range(low, middle), Range(middle, high))]
    return True
