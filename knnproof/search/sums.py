"""Sums and series: closed forms, the standard series, and comparison with integrals."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel.analysis import in_range
from knnproof.kernel.rules import Proof
from knnproof.language import terms as t
from knnproof.language.terms import Term
from knnproof.search import averaging, guessing, limits, sampling, shapes
from knnproof.search.algebra import conclude
from knnproof.search.goals import Goal, Script, Stuck, Tactic, first, quick, rewritten, solve
from knnproof.search.logic import taken_apart
from knnproof.search.predicates import from_facts
from knnproof.search.signs import establish, prepare
from knnproof.search.smt import arithmetic

#: How many terms to keep as they are, and how far before each later one its piece of the integral starts.
#: Midpoints are sharpest, and hardest to prove.
_COMPARISONS = [
    (head, shift)
    for heads, shifts in (((0, 1, 2, 8), (1, 0)), ((0, 2, 100), (Fraction(1, 2), 1, 0)))
    for head in heads
    for shift in shifts
]


def _termwise(goal: Goal, step: Tactic = solve) -> Proof:
    return first(goal, [quick, *averaging.moves(goal, step)])


def _by_mean_value(goal: Goal, primitive: Term, body: Term) -> Proof:
    """Compare a term with a step of its antiderivative through the slope between. Both are functions."""
    if proof := taken_apart(goal, partial(_by_mean_value, primitive=primitive, body=body)):
        return proof

    def through_slope(goal: Goal) -> Proof:
        indices = [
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
        self.body, (self.low, self.high) = t.substitute(term.args[1], {term.args[0]: self.j}), term.args[2:]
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
        return self.script.one_of([self._terminating, self.standard, self._telescoped])

    def _terminating(self) -> Term:
        """A series that is 0 after its first term, as a geometric one with ratio 0 is."""
        if not self.infinite or self.inside(self.j, self.low + 1).normal(self.body):
            raise Stuck
        self.script.use("series_below", self.function, t.function([self.j], t.ZERO), self.low + 1)
        self.script.use("split_series", self.function, self.low, self.low)
        return t.substitute(self.body, {self.j: self.low})

    def standard(self) -> Term:
        """The binomial theorem, the exponential series or Basel's, up to a factor and their first terms."""
        j, script, inside = self.j, self.script, self.inside(self.j)
        ratio = t.substitute(self.body, {j: j + 1}) / self.body
        away = inside.given(
            t.all_of(
                *(
                    t.rel(b, ">", 0)
                    for s in t.subterms(self.body)
                    if s.op == "pow" and j in s.args[1].free
                    for b in s.args[:1]
                    if not inside.knows(b, "<", 0)
                )
            )
        )
        values: list[Term] = []
        if not self.infinite:
            away = away.given(t.rel(j, "<", self.high))
            rest = [
                s.args[0]
                for s in t.subterms(self.body)
                if s.op == "pow" and not inside.normal(s.args[1] + j - self.high)
            ]
            other = rest[0] if rest else t.ONE
            name, values = (
                "binomial_theorem",
                [away.tidy(ratio * (j + 1) / (self.high - j) * other), other, self.high],
            )
        elif any(sub.op in ("factorial", "Gamma") for sub in t.subterms(self.body)):
            name, values = "exp_series", [away.tidy(ratio * (j + 1))]
        else:
            name = "basel"
        if any(j in value.free for value in values):
            raise Stuck
        known, total = t.conjuncts(
            script.instance(name, *values).args[-1]
            if name == "binomial_theorem"
            else script.instance(name, *values)
        )[-1].args
        model = Sum(script, known)
        factor, skipped = (
            away.tidy(self.body / t.substitute(model.body, {model.j: j})),
            po.value(inside.normal(self.low - model.low)),
        )
        if j in factor.free or skipped is None or not 0 <= skipped < 20:
            raise Stuck
        script.use(name, *values)
        tail = model.over(self.low, self.high)
        if skipped and self.infinite:
            script.use("series_tail", model.function, model.low, self.low - 1)
        elif skipped:
            script.use("split_sum", model.function, model.low, self.low - 1, self.high)
        if self.infinite:
            script.use("series_multiple", self.function, model.function, factor, self.low)
        else:
            script.have(t.rel(self.term, "==", factor * tail), _termwise)
        return factor * (total - model.over(model.low, self.low - 1))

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
            script.have(t.rel(part, relation, steps), partial(_termwise, step=step))
            return change
        limit = limits.establish(script, t.function([self.x], t.substitute(primitive, {j: t.ONE / self.x})))
        rest = (limit - primitive) * side
        if (relation == "<=") == (side > 0):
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
            if self.infinite or -1 not in sampling.signs(goal, self.high - start + 1):
                primitive = t.substitute(found, {x: j - shift})
                slack = t.substitute(primitive, {j: j + 1}) - primitive - self.body
                gaps = sampling.values(self.inside(j, start), slack * (1 if relation == "<=" else -1))
                end = t.num(10**60) if self.infinite else self.high + 1
                change = t.substitute(primitive, {j: end}) - t.substitute(primitive, {j: start})
                if all(gap.is_finite() and not gap < 0 for gap in gaps):
                    yield head, primitive, self.over(self.low, start - 1) + change

    def bound(self, relation: str, head: int, primitive: Term) -> Term:
        """Add a comparison of the sum with the term returned."""
        script, start = self.script, self.script.goal.tidy(self.low + head)
        side = sampling.side(self.inside(self.j, start), self.body)
        change = self._between(primitive, start, relation, side)
        if head and self.infinite:
            script.use("split_series", self.function, self.low, start - 1)
        elif head:
            script.use("split_sum", self.function, self.low, start - 1, self.high)
        return self.over(self.low, script.goal.tidy(start - 1)) + change if head else change

    def geometric(self) -> None:
        """Add that a series is finite, by a geometric series or by that of 1/j^2 above it."""
        j, script = self.j, self.script

        def below(start: Term, tail: Term) -> None:
            script.use("series_below", self.function, t.function([j], tail), start)
            if start is not self.low:
                script.use("split_series", self.function, self.low, start - 1)

        size = t.call("abs", self.body)
        starts = [self.low, *(script.goal.tidy(self.low + n) for n in (2, 8))]
        tails = [size * 2, size * 16, size * j * 4] + [t.num(4) / j, t.num(64) / j]
        script.one_of([partial(below, start, tail) for start in starts for tail in tails])


def _diverges(series: Sum) -> None:
    far = [t.substitute(series.body * series.j, {series.j: t.num(2**n)}) for n in (20, 40)]
    seen = [value for term in far for value in sampling.values(series.script.goal, term)[:1]]
    if len(seen) < 2 or not abs(seen[1]) > abs(seen[0]) * 0.999:
        raise Stuck
    series.script.use(
        "series_diverges", series.function, 2**10 if seen[0] > 0 else -(2**10), 2**10, series.low
    )


def convergence(goal: Goal) -> Proof:
    def by(way: str) -> Tactic:
        def tactic(goal: Goal) -> Proof:
            script = Script(goal.deeper())
            series = Sum(script, goal.formula.args[0])
            if way == "comparison":
                relation = "<=" if sampling.side(series.inside(series.j), series.body) > 0 else ">="
                script.one_of(
                    partial(series.bound, relation, *found[:2]) for found in series.comparisons(relation)
                )
            else:
                {
                    "diverges": _diverges,
                    "value": Sum.value,
                    "geometric": Sum.geometric,
                }[way](series)
            return script.close(from_facts)

        return tactic

    ways = ["diverges"] if goal.formula.op == "diverges" else ["value", "comparison", "geometric"]
    return first(goal, map(by, ways))


def _evaluated(goal: Goal, term: Term) -> Proof:
    script = Script(goal)
    series = Sum(script, term)
    if not series.infinite and not goal.knows(series.high - series.low + 1, ">=", 0):
        establish(script, series.high - series.low + 1, quick)
        if not script.goal.knows(series.high - series.low + 1, ">=", 0):
            return goal.deeper().cases(
                t.rel(series.high, ">=", series.low), solve, partial(_empty, term=term)
            )
    value = series.value()
    return script.close(partial(rewritten, old=term, new=value, equal=arithmetic))


def _empty(goal: Goal, term: Term) -> Proof:
    script = Script(goal)
    script.use("empty_sum", Sum(script, term).function, *term.args[2:])
    return script.close(partial(rewritten, old=term, new=t.ZERO, equal=arithmetic))


def _direction(goal: Goal, term: Term) -> str:
    """Which bound on the sum would serve the goal."""
    hole = goal.fresh(t.var("h"))
    line = shapes.linear(goal.normal(t.replace(shapes.difference(goal.formula), term, hole)), hole)
    if (
        goal.formula.op in ("==", "!=")
        or line is None
        or not (side := sampling.side(goal, po.to_term(line[0])))
    ):
        raise Stuck
    return "<=" if side < 0 else ">="


def _replaced(script: Script, term: Term, relation: str, bound: Term) -> Proof:
    link, stronger = t.rel(term, relation, bound), t.replace(script.goal.formula, term, bound)
    script.have(link, arithmetic)
    script.have(stronger)
    return conclude(script, link, stronger)


def _compared(goal: Goal, term: Term) -> Proof:
    relation = _direction(goal, term)

    def using(goal: Goal, head: int, primitive: Term) -> Proof:
        script = Script(goal.deeper())
        return _replaced(script, term, relation, Sum(script, term).bound(relation, head, primitive))

    def serves(bound: Term) -> bool:
        gaps = sampling.values(goal, t.replace(shapes.difference(goal.formula), term, bound))
        return all(gap.is_finite() and not gap < 0 for gap in gaps)

    found = Sum(Script(goal), term).comparisons(relation)
    return first(
        goal,
        (partial(using, head=head, primitive=primitive) for head, primitive, bound in found if serves(bound)),
    )


def _completed(goal: Goal, term: Term) -> Proof:
    """A finite sum of terms that are not negative is at most the whole series."""
    script = Script(goal.deeper())
    series = Sum(script, term)
    whole = series.over(series.low, t.INFINITY)
    if (
        series.infinite
        or _direction(goal, term) != "<="
        or -1 in sampling.signs(goal, t.replace(shapes.difference(goal.formula), term, whole))
    ):
        raise Stuck
    script.use("partial_sum", series.function, series.low, series.high)
    return _replaced(script, term, "<=", whole)


def _truncated(goal: Goal, term: Term) -> Proof:
    """A series of terms that are not negative is at least the sum of its first ones."""
    script = Script(goal.deeper())
    series = Sum(script, term)
    if series.infinite and _direction(goal, term) == ">=":
        for head in (
            series.over(series.low, goal.tidy(series.low + more)) for more in (0, 3, 20, 300, 20_000)
        ):
            if -1 not in sampling.signs(goal, t.replace(shapes.difference(goal.formula), term, head)):
                script.use("partial_sum", series.function, *head.args[2:])
                return _replaced(script, term, ">=", head)
    raise Stuck


def _tilted(goal: Goal, term: Term, n: Term, low: Term, high: Term) -> Proof:
    """Binomial coefficients from `low` to `high` add up to at most (1 + x)^n/x^high, for 0 < x <= 1."""
    tilts = [
        x
        for x in (t.ONE, high / n, high / (n - high))
        if sampling.signs(goal, t.call("min", x, t.ONE - x)) <= {0, 1}
    ]
    gaps = (t.replace(shapes.difference(goal.formula), term, (x + 1) ** n / x**high) for x in tilts)
    x = next((x for x, gap in zip(tilts, gaps, strict=True) if -1 not in sampling.signs(goal, gap)), None)
    if x is None or _direction(goal, term) != "<=":
        raise Stuck
    script = Script(goal.deeper())
    script.have(t.all_of(t.rel(x, ">", 0), t.rel(x, "<=", 1)))
    series = Sum(script, script.use("binomial_theorem", x, 1, n).args[0])
    script.use("split_sum", series.function, 0, high, n)
    script.use("split_sum", series.function, 0, low - 1, high)
    for part in (series.over(t.ZERO, low - 1), series.over(high + 1, n)):
        script.have(t.rel(part, ">=", 0), _termwise)
    script.have(t.rel(term * x**high, "<=", series.over(low, high)), _termwise)
    return _replaced(script, term, "<=", (x + 1) ** n / x**high)


def binomial_bounds(goal: Goal) -> Iterator[Tactic]:
    for term in shapes.outside_binders(goal.formula):
        if term.op == "binomial" and all(map(t.is_integer, term.args)) and all(arg.free for arg in term.args):
            yield partial(_tilted, term=term, n=term.args[0], low=term.args[1], high=term.args[1])
        elif term.op == "sum" and term.args[1].op == "binomial" and term.args[1].args[1] is term.args[0]:
            if all(map(t.is_integer, (term.args[1].args[0], *term.args[2:]))):
                yield partial(_tilted, term=term, n=term.args[1].args[0], low=term.args[2], high=term.args[3])


def moves(goal: Goal) -> Iterator[Tactic]:
    for term in (sub for sub in shapes.outside_binders(goal.formula) if sub.op == "sum"):
        if any(atom.op == "sum" for atom in po.atoms(goal.normal(term))):
            yield from (partial(move, term=term) for move in (_evaluated, _truncated, _compared, _completed))
