"""Inequalities by interval arithmetic, and cutting a range so that it and derivatives each get their part."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from flint import arb, ctx

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, first, quick
from knnproof.search.engine.numeric import Point, sign, simplest_between
from knnproof.search.scalar import calculus
from knnproof.search.scalar.algebra import conclude, core, sense

MAX_CUTS = 3


def _box(goal: Goal) -> list[Term]:
    ends = [(v, b) for v in shapes.variables(goal.formula) for b in shapes.bounds(goal.context, v)]
    return [
        bound.on(variable, strict=False)
        for variable, bound in ends
        if not bound.value.free and shapes.is_scalar(bound.value)
    ]


def by_intervals(goal: Goal, precision: int = 64) -> Proof:
    if goal.formula.op == "==" and any(sub.op == "integral" for sub in t.subterms(goal.formula)):
        raise Stuck  # Quadrature never closes in on one number.
    return goal.by("enclose", _box(goal), quick, detail=str(precision))


def of_constants(goal: Goal) -> Proof:
    costly = any(sub.op in t.BINDERS for sub in t.subterms(goal.formula))
    precisions = (64, 256) if costly else (64, 256, 1024, 8192)
    return first(goal, [partial(by_intervals, precision=precision) for precision in precisions], 1)


def enclosing(goal: Goal) -> Proof:
    """By intervals, on the goal as written or on its core."""
    margins = [abs(value) for value in sampling.values(goal, po.to_term(core(goal))) if value.is_finite()]
    bits = 256 if any(margin < 1e-13 for margin in margins) else 64

    def of_core(goal: Goal) -> Proof:
        script, fact = Script(goal), t.rel(po.to_term(core(goal)), sense(goal), 0)
        script.have(fact, partial(by_intervals, precision=bits))
        return conclude(script, fact)

    if goal.formula.size > 2 * po.to_term(core(goal)).size:
        return first(goal, [of_core], 1)
    return first(goal, [partial(by_intervals, precision=bits), of_core], 0.5)


class Range:
    """The range of a goal's only variable, with a grid that crowds towards its ends."""

    def __init__(self, goal: Goal, variable: Term) -> None:
        self.goal, self.variable = goal, variable
        self.ends: dict[int, Term] = {}
        origin, at = Point({}), dict[int, arb]()
        with ctx.workprec(sampling.PRECISION):
            for bound in calculus.usable_bounds(goal, variable):
                if not bound.value.free and not (
                    bound.side in at and (at[bound.side] - origin(bound.value)) * bound.side > 0
                ):
                    self.ends[bound.side] = bound.value
                    at[bound.side] = origin(bound.value)
            steps = [arb(2) ** (arb(j) / 3 + arb(j) ** 5 / 400_000) for j in range(-24, 25)]
            if len(at) == 2:
                places = [at[1] + (at[-1] - at[1]) * step / (1 + step) for step in steps]
            elif at:
                [(side, end)] = at.items()
                places = [end + side * step * (1 + abs(end) / 4) for step in steps[::side]]
            else:
                places = [step - 1 / step for step in steps]
            self.grid = [Point({variable: place.mid()}) for place in places]

    def values(self, term: Term) -> list[arb]:
        spend(4 * min(term.size, 300))
        with ctx.workprec(sampling.PRECISION):
            return [point(term) for point in self.grid]

    def place(self, index: int) -> Fraction:
        return iv.rational(self.grid[index].values[self.variable])

    def is_easy(self, term: Term, side: int) -> bool:
        """Whether intervals can deal with this end: the term is plainly positive there."""
        if side not in self.ends:
            return False
        with ctx.workprec(sampling.PRECISION):
            return bool(Point({})(t.substitute(term, {self.variable: self.ends[side]})) > 0)

    def inner_zeros(self, term: Term) -> Iterator[Term]:
        """Simple points near the grid's local minima at which the term is exactly 0."""
        values = self.values(term)
        for n in range(1, len(values) - 1):
            if values[n] < values[n - 1] and not values[n + 1] < values[n]:
                low, high = self.place(n - 1), self.place(n + 1)
                for unit, size in (
                    (t.ONE, 1),
                    (t.PI, Fraction(355, 113)),
                    (t.call("exp", 1), Fraction(2718, 1000)),
                ):
                    for a, b in ((low, high), (low, self.place(n)), (self.place(n), high)):
                        place = unit * simplest_between(a / size, b / size)
                        with ctx.workprec(sampling.PRECISION):
                            if sign(Point({})(t.substitute(term, {self.variable: place}))) == 0:
                                yield self.goal.tidy(place)
                                return

    def cut(self, slope: Term, side: int, anyway: bool) -> Term | None:
        """A simple point such that the slope seems to keep its sign from this end up to it."""
        signs = [sign(value) for value in self.values(slope)][::side]
        start = next((n for n, found in enumerate(signs) if found), None)
        if start is None:
            return None
        turn = next((n for n, found in enumerate(signs) if found and found != signs[start]), None)
        if turn is None and anyway:
            near, far = 22, 26  # The middle of the grid.
        elif turn is not None and turn - start >= 3:
            near, far = max(start, turn - 4), turn - 2
        else:
            return None
        if side < 0:
            near, far = len(signs) - 1 - far, len(signs) - 1 - near
        return t.num(simplest_between(self.place(near), self.place(far)))


def _cut_at(goal: Goal, variable: Term, place: Term) -> Proof:
    return calculus.split_at(replace(goal, cuts=(*goal.cuts, variable)), variable, place)


def moves(goal: Goal, variable: Term) -> Iterator[Tactic]:
    """For a goal in one variable whose derivative changes sign, or could not be shown not to."""
    span, term = Range(goal, variable), po.to_term(core(goal))
    for place in span.inner_zeros(term):
        yield partial(calculus.split_at, variable=variable, place=place)
        return
    hard = [side for side in (1, -1) if not span.is_easy(term, side)]
    if not hard:
        yield enclosing
        return
    if goal.cuts.count(variable) == MAX_CUTS:
        return
    if any(value < 0 for value in span.values(term)):
        return
    tried = set()
    for form in calculus.forms(goal, variable)[:2]:
        for side in hard:
            cut = span.cut(form.slope, side, anyway=len(hard) == 2 and variable not in goal.cuts)
            if cut is not None and cut not in tried:
                tried.add(cut)
                yield partial(_cut_at, variable=variable, place=cut)
                break


def is_compact(goal: Goal) -> bool:
    variables = shapes.variables(goal.formula)
    sides = {(side.args[0], side.op) for side in _box(goal)}
    if len(sides) < 2 * len(variables) or len(variables) > 3:
        return False
    if len(variables) == 1:
        span = Range(goal, variables[0])
        return all(span.is_easy(po.to_term(core(goal)), side) for side in (1, -1))
    return 0 not in sampling.signs(goal, po.to_term(core(goal)))
