"""That a formula holds all over a box of values, by ranges whose ends SymPy evaluates."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from math import inf

import sympy as sp

from knnproof.crosscheck.symbolic import ranges as r
from knnproof.crosscheck.symbolic.calculus import MAX_CALLS, derivative
from knnproof.crosscheck.symbolic.expressions import NoAnswer, Translation, at_most
from knnproof.crosscheck.symbolic.facts import Facts
from knnproof.crosscheck.symbolic.forms import rational
from knnproof.crosscheck.symbolic.ranges import Range
from knnproof.crosscheck.symbolic.term_ranges import TermRanges
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import regular
from knnproof.kernel.budget import spend
from knnproof.kernel.terms import Term

Box = Mapping[Term, Range]
#: Quadrature has no sure bound on its error. So few of its bits are believed.
_QUADRATURE_BITS = 30
_SHARP = Fraction(1, 10**15)


class _Ranges(TermRanges):
    """With SymPy's quadrature, which is good enough to confirm a bound but not to contradict one."""

    def _quadrature(self, term: Term) -> Range:
        spend(2_000)
        with suppress(NoAnswer, sp.PrecisionExhausted), at_most(MAX_CALLS):
            translation = Translation({}, Facts())
            integral = translation.integral(term)
            constants = {symbol: self(constant) for constant, symbol in translation.constants.items()}
            if all(part.high - part.low <= abs(part.low) * _SHARP < inf for part in constants.values()):
                floats = {symbol: sp.Float(rational(part.low), 30) for symbol, part in constants.items()}
                return r.around_value(integral.xreplace(floats).evalf(15, strict=True), _QUADRATURE_BITS)
        return self._integral(term)

    whole = {**TermRanges.whole, "integral": _quadrature}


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
            place = r.middle(side)
            change = r.plus(change, r.times(slope, r.plus(side, r.point(-place))))
        if place in (inf, -inf):
            return False
        centre[variable] = r.point(place)
    least = r.plus(_Ranges(centre)(gap), change).low
    return bool(least >= 0 if "=" in formula.op else least > 0)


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
        (low, high), middle = box[variable], r.middle(box[variable])
        if low == high or abs(middle) > 2**200:
            return False
        waiting += [{**box, variable: half} for half in (Range(low, middle), Range(middle, high))]
    return True
