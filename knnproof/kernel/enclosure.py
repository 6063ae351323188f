"""Bounds on terms over a box of values, and formulas that hold all over one."""

from __future__ import annotations

import heapq
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import TypeAlias

from flint import arb, ctx

from knnproof.kernel import intervals as iv
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import derivative, regular
from knnproof.kernel.budget import spend
from knnproof.kernel.intervals import Interval
from knnproof.kernel.terms import Term

Box: TypeAlias = Mapping[Term, Interval]
MAX_SUMMANDS = 200_000


class Enclosure:
    """Values over one box, at Arb's working precision."""

    def __init__(self, box: Box) -> None:
        self.box, self._known = box, dict(box)

    def value(self, term: Term) -> Interval:
        found = self._known.get(term)
        if found is None:
            found = self._known[term] = self._value(term)
        return found

    def _value(self, term: Term) -> Interval:
        op = term.op
        if op == "num":
            return iv.exactly(term.value)
        if op in ("add", "mul"):
            return reduce(iv.add if op == "add" else iv.mul, map(self.value, term.args))
        if op in iv.OPERATIONS:
            return iv.OPERATIONS[op](*map(self.value, term.args))
        if op == "ind":
            return {True: iv.ONE, False: iv.ZERO, None: iv.hull(iv.ZERO, iv.ONE)}[self.truth(term.args[0])]
        if op in ("sum", "integral"):
            low, high = map(self.value, term.args[2:])
            if iv.is_finite(low) and iv.is_finite(high):
                return (self._sum if op == "sum" else self._integral)(term, low, high)
        return iv.WHOLE

    def at(self, variable: Term, values: Interval) -> Enclosure:
        spend(5)
        return Enclosure({**self.box, variable: values})

    def _sum(self, term: Term, low: Interval, high: Interval) -> Interval:
        if not all(a == b and a.is_integer() for a, b in (low, high)) or not high[0] - low[0] < MAX_SUMMANDS:
            return iv.WHOLE
        indices = range(int(low[0].unique_fmpz()), int(high[0].unique_fmpz()) + 1)
        return reduce(
            iv.add, (self.at(term.args[0], iv.exactly(j)).value(term.args[1]) for j in indices), iv.ZERO
        )

    def _integral(self, term: Term, low: Interval, high: Interval) -> Interval:
        """The midpoint rule with its error term where the integrand is smooth, and its range elsewhere."""
        if low[0] > high[0]:
            return iv.neg(self._integral(term, high, low))
        variable, body = term.args[:2]
        slope = derivative(body, variable)
        smooth = t.all_of(regular(body, variable, True), regular(slope, variable, True))
        order = count()

        def piece(a: arb, b: arb) -> tuple[float, int, Interval, arb, arb]:
            spend(body.size)
            over, width = self.at(variable, (a, b)), iv.of_ball(b - a)
            mean = over.value(body)
            if over.truth(smooth):
                bend = iv.mul(over.value(derivative(slope, variable)), iv.of_ball((b - a) ** 2 / 24))
                mean = iv.meet(mean, iv.add(self.at(variable, iv.of_ball((a + b) / 2)).value(body), bend))
            area = iv.mul(mean, width)
            return -float(area[1] - area[0]) if iv.is_finite(area) else float("-inf"), next(order), area, a, b

        # The integral from low[0] to high[0], corrected for what is not known of the two ends.
        pieces = [piece(low[0], high[0])]
        for _ in range(ctx.prec**2 // 100):
            *_, a, b = heapq.heappop(pieces)
            middle = ((a + b) / 2).mid()
            for part in [(a, middle), (middle, b)] if a < middle < b else [(a, b)]:
                heapq.heappush(pieces, piece(*part))
        ends = [
            iv.hull(iv.ZERO, iv.mul(self.at(variable, e).value(body), iv.of_ball(e[1] - e[0])))
            for e in (low, high)
        ]
        area = reduce(iv.add, [part[2] for part in pieces], iv.add(ends[1], iv.neg(ends[0])))
        return area if iv.is_finite(area) else iv.WHOLE

    def truth(self, formula: Term) -> bool | None:
        """True or False if the formula is so all over the box."""
        op, args = formula.op, formula.args
        if op in t.RELATIONS:
            return verdict(
                iv.signs(iv.add(self.value(args[0]), iv.neg(self.value(args[1])))), t.RELATIONS[op]
            )
        if op in t.CONNECTIVES:
            return connected(op, [self.truth(arg) for arg in args])
        if op == "integer":
            low, high = self.value(args[0])
            if low == high and low.is_integer():
                return True
            return None if low.union(high).contains_integer() else False
        return None


def verdict(possible: t.Signs, allowed: t.Signs) -> bool | None:
    return True if possible <= allowed else False if possible.isdisjoint(allowed) else None


def connected(op: str, parts: list[bool | None]) -> bool | None:
    """A connective in three-valued logic, where None is `not known`."""
    if op in ("not", "implies"):
        parts = [None if parts[0] is None else not parts[0], *parts[1:]]
    decisive = op not in ("and", "true")
    return decisive if decisive in parts else None if None in parts else not decisive


def _by_slopes(formula: Term, over: Enclosure) -> bool:
    """Whether the mean value theorem, about the best point on each axis, shows an inequality on the box."""
    if formula.op not in ("<", "<=", ">", ">="):
        return False
    gap = formula.args[0] - formula.args[1] if ">" in formula.op else formula.args[1] - formula.args[0]
    centre, change = {}, iv.ZERO
    for variable, (low, high) in over.box.items():
        if not over.truth(regular(gap, variable, True)):
            return False
        slope = over.value(derivative(gap, variable))
        point = low if slope[0] >= 0 else high if slope[1] <= 0 else ((low + high) / 2).mid()
        if not (point.is_finite() and low <= point <= high):
            return False
        centre[variable] = (point, point)
        if slope[0] < 0 < slope[1]:
            change = iv.add(change, iv.mul(slope, iv.add((low, high), iv.neg((point, point)))))
    least = iv.add(Enclosure(centre).value(gap), change)[0]
    return bool(least > 0 or ("=" in formula.op and least >= 0))


def _cut(side: Interval) -> tuple[arb, float]:
    """Where to halve a side, and how wide it is. A side that spans many scales is halved in scale."""
    low, high = side
    if low < 0 and not high > 0:
        point, width = _cut(iv.neg(side))
        return -point, width
    if not iv.is_finite(side):
        if low < 0:
            return arb(0), 9
        return (low * (low + 2) + 1).mid(), 1 / (1 + abs(float(low)))
    point = (low * high).sqrt() if low > 0 and high > 16 * low else (low + high) / 2
    return point.mid(), float((high - low) / (1 + abs(low) + abs(high)))


def holds_on(formula: Term, box: Box, boxes: int) -> bool:
    """Whether halving the box, into at most so many parts, shows the formula all over it."""
    waiting = [box]
    for _ in range(boxes):
        if not waiting:
            break
        spend(3 * min(formula.size, 500))
        over = Enclosure(waiting.pop())
        found = over.truth(formula)
        if found is None and box and not _by_slopes(formula, over):
            variable = max(over.box, key=lambda v: _cut(over.box[v])[1])
            (low, high), (point, _) = over.box[variable], _cut(over.box[variable])
            if not (low < point < high and abs(point) < 2**200):
                return False
            waiting += [{**over.box, variable: side} for side in ((low, point), (point, high))]
        elif found is False or (found is None and not box):
            return False
    return not waiting


def rounded(end: arb, up: bool, bits: int) -> Fraction | None:
    """A short rational on the safe side of an interval's end, unless the end is huge."""
    if not abs(end) < 2**128:
        return None
    if abs(end) < 2.0**-128:
        return Fraction(0) if (end <= 0 if up else end >= 0) else Fraction(1 if up else -1, 2**127)
    with ctx.workprec(bits):
        return iv.rational(end.upper() if up else end.lower())
