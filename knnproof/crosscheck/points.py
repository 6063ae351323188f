"""Points of a domain at which to try a formula: some spread over it, and some near the tightest.

They are only suggestions, made with the search's sampler. Whoever uses one checks that it is in the domain.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import inf
from typing import NamedTuple, TypeAlias

from flint import arb, ctx

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited, spend
from knnproof.kernel.context import Context
from knnproof.kernel.questions import meant
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.numeric import Point, simplest_between
from knnproof.search.engine.sampling import Choice, Domain
from knnproof.search.hunt.points import Hunt

#: For each variable a number, or the formula in numbers that an equation gives it.
Values: TypeAlias = Mapping[Term, Term]
POINTS, COSTLY_POINTS = 20, 4
DESCENT_WORK = 2_500
_PRECISION = 160
_SMALL = (-1, 0, 1, 1, 2, 3)
_SPREADS = (0.4, 0.8, 0.3, 1.5, 0.6)
#: The descent keeps each offset from a bound within this factor of 1, so that the slack means something.
_FARTHEST = 1e3
_FINEST_STEP = 2.0**-12
_ROUNDINGS = tuple(Fraction(1, 10**n) for n in (1, 2, 3, 6, 30))


class _Placed(NamedTuple):
    room: float
    choices: list[Choice]
    point: Point


class Suggestion(NamedTuple):
    values: Values
    seems_false: bool


def _room(formula: Term, point: Point) -> float:
    """Negative where the formula fails, and least of all where it has no value."""
    op, args = formula.op, formula.args
    if op == "implies":
        return _room(t.any_of(t.negation(args[0]), args[1]), point)
    if op in ("and", "or"):
        return (min if op == "and" else max)(_room(arg, point) for arg in args)
    if op not in t.RELATIONS:
        return -1.0 if point.truth(formula) is False else 1.0
    left, right = point(args[0]), point(args[1])
    gap = left - right if op[0] == ">" else right - left
    if not gap.is_finite():
        return -inf
    if gap.contains(0):
        return 0.0
    size = abs(left) + abs(right) if t.ZERO not in args else arb(1)
    room = float(gap / size) if size < 1 else float(gap)
    return {"==": -abs(room), "!=": abs(room)}.get(op, room)


def _is_moderate(value: arb) -> bool:
    return bool(value.contains(0) or 1e-30 < abs(value) < 1e30)


def _solvable(domain: Term) -> Term:
    """The sampler solves only equations that are linear in a variable, so others are rewritten for it."""
    facts = t.conjuncts(domain)
    hard = [f for f in facts if f.op == "==" and not any(side.op in ("var", "int") for side in f.args)]
    context = Context().assume(meant(domain)) if hard else Context()
    return t.all_of(*(_solved(fact, context) if fact in hard else fact for fact in facts))


def _solved(equation: Term, context: Context) -> Term:
    """1/p + 1/q == 1 multiplied out, or x^2 + y^2 == 1 as one of its branches."""
    gap = context.core(context.gap(equation))[1]
    variables = [variable for variable in shapes.variables(equation) if variable.op == "var"]
    if len(variables) > 1 and not any(shapes.linear(gap, variable) for variable in variables):
        for variable in variables:
            parts = {n: po.to_term(part) for n, part in shapes.by_power(gap, variable).items()}
            if len(parts) == 2 and 0 in parts and not any(variable in part.free for part in parts.values()):
                rest, [(degree, factor)] = parts.pop(0), parts.items()
                return t.rel(variable, "==", (-rest / factor) ** (1 / Fraction(degree)))
    return t.rel(po.to_term(gap), "==", 0)


class Sampler:
    def __init__(self, domain: Term, formula: Term) -> None:
        self._condition, self._formula = domain, formula
        self._domain = Domain(Context().assume(_solvable(domain)), t.all_of(formula, domain))
        self._is_costly = any(sub.op in t.BINDERS for sub in t.subterms(formula, domain))

    def suggestions(self) -> list[Suggestion]:
        """The coarser roundings of a point come before the finer."""
        if not self._domain.order:
            return [Suggestion({}, True)]
        with ctx.workprec(_PRECISION):
            spread = list(self._spread())
            ranked = sorted(spread, key=lambda placed: placed.room)
            # An equation has no room anywhere, and a tie between two zeros shows little.
            starts = [placed for placed in ranked if placed.room > 0][: 1 if self._is_costly else 2]
            found = [self._rounded(placed, _ROUNDINGS[1:]) for placed in spread]
            tightest = [
                rounded for placed in starts for rounded in self._all_roundings(self._descended(placed))
            ]
        return list({tuple(it.values.values()): it for it in (*tightest, *found)}.values())

    def _placed(self, choices: list[Choice]) -> _Placed | None:
        spend(self._formula.size // 4)
        point = self._domain.place(choices)
        if point is None or not all(map(_is_moderate, point.values.values())):
            return None
        return _Placed(_room(self._formula, point), choices, point)

    def _spread(self) -> Iterator[_Placed]:
        chance, wanted = random.Random(0), COSTLY_POINTS if self._is_costly else POINTS
        for n in range(12 * POINTS):
            choices = self._domain.random_choices(
                chance, _SPREADS[n % (3 if self._is_costly else len(_SPREADS))]
            )
            if n > 2 * POINTS and n % 2:  # Points are scarce, as where an equation has only whole solutions.
                choices = [Choice(choice.anchor, arb(chance.choice(_SMALL))) for choice in choices]
            if placed := self._placed(choices):
                yield placed
                wanted -= 1
                if not wanted:
                    return

    def _descended(self, best: _Placed) -> _Placed:
        """Scale each offset up or down for as long as that helps, in ever finer steps."""
        step = 2.0
        with limited(DESCENT_WORK):
            while step >= _FINEST_STEP and best.room > 0:
                before = best.room
                for n in range(len(best.choices)):
                    best = self._moved(best, n, 2**step) or self._moved(best, n, 2**-step) or best
                if best.room > 0.9 * before:
                    step /= 2
        return best

    def _moved(self, start: _Placed, n: int, factor: float) -> _Placed | None:
        anchor, offset = start.choices[n].anchor, float(start.choices[n].offset) * factor
        if not 1 / _FARTHEST < abs(offset) < _FARTHEST:
            return None
        placed = self._placed([*start.choices[:n], Choice(anchor, arb(offset)), *start.choices[n + 1 :]])
        return placed if placed and placed.room < start.room else None

    def _all_roundings(self, placed: _Placed) -> Iterator[Suggestion]:
        return (self._rounded(placed, _ROUNDINGS[n:]) for n in range(len(_ROUNDINGS) - 1))

    def _rounded(self, placed: _Placed, roundings: tuple[Fraction, ...]) -> Suggestion:
        """By the first of the roundings that keeps the point in the domain, and a failure a failure."""
        for rounding in roundings:
            values: dict[Term, Term] = {}
            point = Point({})
            for variable, ball in placed.point.values.items():
                if variable in self._domain.definitions:
                    values[variable] = self._domain.defined_value(variable, values)
                else:
                    exact = Fraction(0) if ball.contains(0) else iv.rational(ball.mid())
                    leeway = (abs(exact) + rounding) * rounding if variable.op == "var" else 0
                    values[variable] = t.num(simplest_between(exact - leeway, exact + leeway))
                point.set(variable, point(values[variable]))
            if point.truth(self._condition) and (placed.room >= 0 or _room(self._formula, point) < 0):
                break
        return Suggestion(values, placed.room <= 0)


def suspects(domain: Term, formula: Term) -> Iterator[Values]:
    """Points at which a doubted formula seems to fail. The search's hunt goes on to extreme scales."""
    yield from (values for values, seems_false in Sampler(domain, formula).suggestions() if seems_false)
    if formula.free:
        facts = [fact for fact in t.conjuncts(domain) if shapes.is_plain(fact)]
        hunt = Hunt(Context().assume(t.all_of(*facts)), facts, formula)
        for effort in (0, 1):
            yield from hunt.rounds(effort)
