"""A sum or a series: its closed form, its comparison with an integral, and whether it converges."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import in_range
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, first, parts_of, quick, solve
from knnproof.search.engine.logic import taken_apart
from knnproof.search.engine.predicates import from_facts
from knnproof.search.engine.signs import prepare
from knnproof.search.scalar import guessing, limits, standard_series
from knnproof.search.scalar.algebra import conclude
from knnproof.search.scalar.averaging import termwise

#: How many terms to keep as they are, and how far before each later one its piece of the integral starts.
#: Midpoints are sharpest, and hardest to prove.
_COMPARISONS = [
    (head, shift)
    for heads, shifts in (((0, 1, 2, 4, 8), (1, 0)), ((0, 2, 100), (Fraction(1, 2), 1, 0)))
    for head in heads
    for shift in shifts
]


def _by_mean_value(goal: Goal, primitive: Term, body: Term) -> Proof:
    """Compare a term with a step of its antiderivative through the slope between. Both are functions."""
    if proof := taken_apart(goal, partial(_by_mean_value, primitive=primitive, body=body)):
        return proof

    def through_slope(goal: Goal) -> Proof:
        indices = [  # The index that the comparison term by term has fixed: a name that the search made.
            v
            for v in shapes.variables(goal.formula)
            if v.op == "int" and "#" in v.name and v not in body.free
        ]
        if len(indices) != 1 or goal.formula.op not in ("<=", ">=") or not goal.normal(goal.formula.args[0]):
            raise Stuck
        script, j, x = Script(goal.deeper()), indices[0], goal.fresh(t.var("x"))
        gap = (
            t.substitute(primitive.args[1], {primitive.args[0]: x})
            - t.substitute(body.args[1], {body.args[0]: j}) * x
        )
        if not shapes.is_differentiable(gap, x):
            raise Stuck
        gap *= sampling.side(goal, t.substitute(gap, {x: j + 1}) - t.substitute(gap, {x: j}))
        inside = t.function([x], t.all_of(t.rel(j, "<", x), t.rel(x, "<", j + 1)))
        return conclude(
            script, *t.conjuncts(script.use("monotone", t.function([x], gap), inside, t.FALSE, 1, j, j + 1))
        )

    return first(goal, [quick, through_slope, solve], 0.6)


class Sum:
    """A sum with an index of its own, and ways of adding facts about it to a script."""

    def __init__(self, script: Script, term: Term) -> None:
        self.script, self.term = script, term
        self.j = t.fresh(term.args[0], script.goal.context.free | script.goal.formula.free | term.free)
        self.x = t.fresh(t.var("x"), script.goal.context.free | script.goal.formula.free | term.free)
        self.body = t.substitute(term.args[1], {term.args[0]: self.j})
        self.low, self.high = term.args[2:]
        self.function, self.infinite = t.function([self.j], self.body), self.high is t.INFINITY
        if not t.is_integer(self.low) or not (self.infinite or t.is_integer(self.high)):
            raise Stuck

    def over(self, low: Term, high: Term, body: Term | None = None) -> Term:
        return t.call("sum", self.j, body or self.body, low, high)

    def inside(self, variable: Term, low: Term | None = None) -> Goal:
        body = t.substitute(self.body, {self.j: variable})
        facts = in_range(self.over(low or self.low, self.high), variable)
        script = Script(self.script.goal.given(facts).of(t.rel(body, "==", variable)))
        prepare(script, quick)
        return script.goal

    def value(self) -> Term:
        """Add that the sum is finite and equal to the term returned."""
        return self.script.one_of([self._terminating, self._standard, self._in_parts, self._telescoped])

    def _terminating(self) -> Term:
        """A series that is 0 after its first term, as a geometric one with ratio 0 is."""
        if not self.infinite or self.inside(self.j, self.low + 1).normal(self.body):
            raise Stuck
        self.script.use("series_below", self.function, t.function([self.j], t.ZERO), self.low + 1)
        self.script.use("split_series", self.function, self.low, self.low)
        return t.substitute(self.body, {self.j: self.low})

    def _standard(self) -> Term:
        """A multiple of a standard series with its index shifted, apart from their first terms."""
        j, script = self.j, self.script
        name, values, shift = standard_series.recognised(self.inside(j), self.body, j, self.high)
        known, total = t.conjuncts(parts_of(script.instance(name, *values))[1])[-1].args
        model = Sum(script, known)
        lead = po.value(script.goal.normal(model.low - shift - self.low))
        if lead is None or not -20 < lead < 20:
            raise Stuck
        start = script.goal.tidy(self.low + max(lead, 0))
        moved = t.substitute(model.body, {model.j: j + shift})
        factor = standard_series.generic(self.inside(j, start), self.body, j).tidy(self.body / moved)
        if j in factor.free:
            raise Stuck
        script.use(name, *values)
        if lead < 0 and self.infinite:
            script.use("series_tail", model.function, model.low, start + shift - 1)
        elif lead < 0:
            script.use("split_sum", model.function, model.low, start + shift - 1, model.high)
        if shift and self.infinite:
            script.use("shift_series", model.function, shift, start)
        elif shift:
            script.use("shift_sum", model.function, shift, start, self.high)
        if self.infinite:
            script.use("series_multiple", self.function, t.function([j], moved), factor, start)
        else:
            script.have(
                t.rel(self.over(start, self.high), "==", factor * self.over(start, self.high, moved)),
                termwise,
            )
        return self._head(start) + factor * (total - model.over(model.low, start + shift - 1))

    def _in_parts(self) -> Term:
        """A polynomial weight, as a sum of those that a standard series can absorb."""
        head, rest = standard_series.by_falling_powers(self.inside(self.j), self.body, self.j)
        parts = [Sum(self.script, self.over(self.low, self.high, body)) for body in (head, rest)]
        found = t.add(*(self.script.one_of([part._standard, part._in_parts]) for part in parts))
        if self.infinite:
            self.script.use("add_series", self.function, *(part.function for part in parts), self.low)
        else:
            self.script.have(t.rel(self.term, "==", parts[0].term + parts[1].term), termwise)
        return found

    def _head(self, start: Term) -> Term:
        """Add that the sum is the terms before `start`, which are returned, and the rest."""
        if not self.script.goal.normal(start - self.low):
            return t.ZERO
        if self.infinite:
            self.script.use("split_series", self.function, self.low, start - 1)
        else:
            self.script.use("split_sum", self.function, self.low, start - 1, self.high)
        return self.over(self.low, self.script.goal.tidy(start - 1))

    def _telescoped(self) -> Term:
        found = guessing.antidifference(self.inside(self.j), self.body, self.j)
        if found is None:
            raise Stuck
        if not self.infinite:
            return self._between(found, self.low, "==")
        side = sampling.side(self.inside(self.j), self.body)
        for relation in ("<=", ">="):
            bound = self._between(found, self.low, relation, side)
        return bound

    def _between(self, primitive: Term, low: Term, relation: str, side: int = 1) -> Term:
        """Compare the sum from `low` on with the total change of `primitive`, and return that change."""
        j, script, part = self.j, self.script, self.over(low, self.high)
        step = partial(_by_mean_value, primitive=t.function([j], primitive), body=self.function)
        if not self.infinite:
            steps, change = script.use("telescope", t.function([j], primitive), low, self.high).args
            script.have(t.rel(part, relation, steps), partial(termwise, step=step))
            return change
        far = t.function([self.x], t.substitute(primitive, {j: t.ONE / self.x}))
        outer = (relation == "<=") == (side > 0)
        ways: list[Callable[[], Term]] = [partial(limits.establish, script, far)]
        if outer:  # To bound the series' size, any level that the primitive stays below will do.
            ways.append(lambda: t.ZERO)
        limit = script.one_of(ways)
        rest = (limit - primitive) * side
        if outer:
            script.use("series_below", self.function, t.function([j], rest), low, premise=step)
        else:
            real = t.function([self.x], t.substitute(rest, {j: self.x}))
            if script.goal.normal(
                limits.establish(script, t.function([self.x], t.substitute(rest, {j: t.ONE / self.x})))
            ):
                raise Stuck
            script.use("series_above", self.function, real, side, low, premise=step)
        return t.substitute(limit - primitive, {j: low})

    def comparisons(self, relation: str) -> Iterator[tuple[int, Term, Term]]:
        """Triples of the number of terms kept, a shifted antiderivative, and the bound that they give."""
        goal, j, x = self.script.goal, self.j, self.x
        found = guessing.antiderivative(self.inside(x, self.low + 1), t.substitute(self.body, {j: x}), x)
        if found is None:
            return
        for head, shift in _COMPARISONS:
            start = goal.tidy(self.low + head)
            primitive = t.substitute(found, {x: j - shift})
            slack = t.substitute(primitive, {j: j + 1}) - primitive - self.body
            gaps = sampling.values(self.inside(j, start), slack * (1 if relation == "<=" else -1))
            end = t.num(10**60) if self.infinite else self.high + 1
            change = t.substitute(primitive, {j: end}) - t.substitute(primitive, {j: start})
            if all(gap.is_finite() and not gap < 0 for gap in gaps):
                yield head, primitive, self.over(self.low, start - 1) + change

    def bound(self, relation: str, head: int, primitive: Term) -> Term:
        """Add a comparison of the sum with the term returned."""
        start = self.script.goal.tidy(self.low + head)
        change = self._between(
            primitive, start, relation, sampling.side(self.inside(self.j, start), self.body)
        )
        return self._head(start) + change

    def roofs(self, *heads: int) -> Iterator[tuple[Term, Term]]:
        """Pairs of an index and what may bound the series from there on: a geometric one, or 1/j^2's."""
        j, size = self.j, t.call("abs", self.body)
        for start in (self.script.goal.tidy(self.low + head) for head in heads):
            for roof in (size * 2, size * 16, size * j * 4, t.num(4) / j, t.num(64) / j):
                if -1 not in sampling.signs(
                    self.inside(j, start), roof - t.substitute(roof, {j: j + 1}) - size
                ):
                    yield start, roof

    def under(self, start: Term, roof: Term) -> tuple[Term, Term]:
        """Add that the series is finite, and differs from the first term returned by at most the second."""
        self.script.use("series_below", self.function, t.function([self.j], roof), start)
        return self._head(start), t.substitute(roof, {self.j: start})


def _diverges(series: Sum) -> None:
    far = [t.substitute(series.body * series.j, {series.j: t.num(2**n)}) for n in (20, 40)]
    seen = [value for term in far for value in sampling.values(series.script.goal, term)[:1]]
    if len(seen) < 2 or not abs(seen[1]) > abs(seen[0]) * 0.999:
        raise Stuck
    series.script.use(
        "series_diverges", series.function, 2**10 if seen[0] > 0 else -(2**10), 2**10, series.low
    )


def _by_integral(series: Sum) -> None:
    relation = "<=" if sampling.side(series.inside(series.j), series.body) > 0 else ">="
    series.script.one_of(
        partial(series.bound, relation, *found[:2]) for found in series.comparisons(relation)
    )


def _under_roof(series: Sum) -> None:
    series.script.one_of(partial(series.under, *found) for found in series.roofs(0, 2, 8))


def convergence(goal: Goal) -> Proof:
    def by(way: Callable[[Sum], object], goal: Goal) -> Proof:
        script = Script(goal.deeper())
        way(Sum(script, goal.formula.args[0]))
        return script.close(from_facts)

    ways = [_diverges] if goal.formula.op == "diverges" else [Sum.value, _by_integral, _under_roof]
    return first(goal, (partial(by, way) for way in ways))
