"""Integrals with no closed form: whether they converge, and bounds by cutting their ends off."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import derivative
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, first, rewritten, solve
from knnproof.search.engine.numeric import simplest_between
from knnproof.search.engine.predicates import from_facts
from knnproof.search.engine.smt import arithmetic
from knnproof.search.scalar import averaging, bounding
from knnproof.search.scalar.algebra import conclude, restated
from knnproof.search.scalar.integrals import Integral, integrals_in, when_continuous


def _below(part: Integral, roof: Term) -> None:
    """Add that an integral is finite, since one that is finite lies above it."""
    above = t.function(roof.args[:1], roof.args[1])
    if part.high is t.INFINITY:
        part.use("dominated_tail", above, part.low)
    else:
        part.use("dominated", above, part.low, part.high)


def _below_simpler(whole: Integral) -> None:
    def under(roof: Term) -> None:
        Integral(whole.script, roof).value()
        _below(whole, roof)

    if whole.low is -t.INFINITY:
        raise Stuck
    whole.script.one_of(
        partial(under, roof) for roof in bounding.simpler(whole.script.goal, whole.term, "<=")
    )


def _dominated(part: Integral, shape: Term, probes: list[Term]) -> Term:
    """Bound an integrand by a multiple of `shape`, unless their ratio grows along the probes."""
    script, x, ratio = part.script, part.x, part.body / shape
    far = [
        abs(v) for probe in probes for v in sampling.values(script.goal, t.substitute(ratio, {x: probe}))[:1]
    ]
    top = max(
        (abs(v).upper() for v in sampling.values(part.inside(), ratio) if v.is_finite()), default=iv.INF
    )
    if len(far) < 2 or far[1] > 1.5 * far[0] or not top < 1e9:
        raise Stuck
    level = iv.rational(top) if top > 1e-30 else Fraction(1, 10**30)
    bound = shape * simplest_between(level * Fraction(5, 4), level * Fraction(3, 2))
    roof = part.over(part.low, part.high, bound)
    area = Integral(script, roof).value()
    _below(part, roof)
    for side in (part.term, -part.term):
        script.have(t.rel(side, "<=", roof), averaging.termwise)
    return area


def _envelope(whole: Integral, side: int, cut: Term) -> Term:
    """Add that the integral between an end and a cut is finite, and return a bound on its size."""
    part = Integral(whole.script, whole.over(whole.low, cut) if side > 0 else whole.over(cut, whole.high))
    x, low, high = part.x, part.low, part.high
    if high is t.INFINITY:
        roofs = [t.call("exp", -x / 2), x**-4, x**-2, x ** Fraction(-3, 2)]
        probes = [low + 4**8, low + 4**40]
    else:
        end = low if side > 0 else high
        roofs = [t.ONE, *(((x - end) * side) ** power for power in (Fraction(-1, 2), Fraction(-7, 8)))]
        probes = [end + (high - low) * Fraction(side, 4**n) for n in (8, 40)]
    return whole.script.one_of(partial(_dominated, part, roof, probes) for roof in roofs)


def _estimate(whole: Integral, fineness: int) -> tuple[Term, Term]:
    """Cut the troublesome ends off. Returns the integral over the rest, and a bound on what was cut."""
    script, low, high, tidy = whole.script, whole.low, whole.high, whole.script.goal.tidy

    def is_singular(end: Term) -> bool:
        return not all(
            v.is_finite() for v in sampling.values(script.goal, t.substitute(whole.body, {whole.x: end}))
        )

    if low is -t.INFINITY:
        raise Stuck
    step = (t.ONE if high is t.INFINITY else (high - low) / 2) / fineness
    start = tidy(low + step) if is_singular(low) else low
    if high is t.INFINITY:
        stop = tidy(t.call("abs", low) + int(2 * fineness**0.4))
    else:
        stop = tidy(high - step) if is_singular(high) else high
    errors = [
        _envelope(whole, side, cut)
        for side, cut, end in ((1, start, low), (-1, stop, high))
        if cut is not end
    ]
    if not errors:
        raise Stuck
    script.have(t.call("finite", whole.over(start, stop)), when_continuous)
    if start is not low:
        whole.use("split_range", low, start, stop)
    if high is t.INFINITY:
        whole.use("split_tail", low, stop)
    elif stop is not high:
        whole.use("split_range", low, stop, high)
    return whole.over(start, stop), t.add(*errors)


def _turned(whole: Integral) -> Term:
    """Add that an integral from -oo is finite, and equal to the integrals up to oo that are returned."""
    if whole.low is not -t.INFINITY:
        raise Stuck
    return whole.use("split_line", 0) if whole.high is t.INFINITY else whole.use("reflect", whole.high)


def _finite_by(goal: Goal, way: Callable[[Integral], object]) -> Proof:
    script = Script(goal.deeper())
    way(Integral(script, goal.formula.args[0]))
    return script.close(from_facts)


def _diverges(integral: Integral) -> None:
    """Compare with c/u at a pole or at infinity."""
    if integral.low is -t.INFINITY:
        raise Stuck
    script, x, inside = integral.script, integral.x, integral.inside()
    goal, low, high = script.goal, integral.low, integral.high
    atoms = shapes.deep_atoms(inside.context, inside.normal(integral.body))
    below = [
        po.of_term(base) for a in atoms if a.op == "pow" for base, _ in po.factors(po.of_term(a.args[0]))[1]
    ]
    poles = [place for p in below if (place := shapes.solved(goal.context, p, x)) is not None]

    def compare(place: Term | None, side: int) -> None:
        steps = [Fraction(1, 2**60), Fraction(1, 2**120)]
        near = [(t.num(1 / u), 1 / u) if place is None else (place + side * u, u) for u in steps]
        seen = [
            v for at, u in near for v in sampling.values(goal, t.substitute(integral.body, {x: at}) * u)[:1]
        ]
        if len(seen) < 2 or not abs(seen[0]) > 1e-6 or not abs(seen[1]) > abs(seen[0]) * 0.999999:
            raise Stuck
        scale = (1 if seen[0] > 0 else -1) * (2**10 if abs(seen[0]) > 1 / 64 else 2**24)
        if high is t.INFINITY and place in (None, low):
            script.use(
                "diverges_on_tail",
                integral.function,
                scale,
                2**10 if place is None else Fraction(1, 2**10),
                low,
            )
        elif place is not None and high is not t.INFINITY:
            script.use(
                "diverges_at_pole", integral.function, scale, side, place, (high - low) / 2**20, low, high
            )
        else:
            raise Stuck

    ends = [(low, 1), (None if high is t.INFINITY else high, -1)]
    script.one_of(
        [partial(compare, *spot) for spot in [*ends, *((pole, side) for pole in poles for side in (1, -1))]]
    )


def convergence(goal: Goal) -> Proof:
    if goal.formula.op == "diverges":
        return _finite_by(goal, _diverges)
    ways: list[Callable[[Integral], object]] = [
        Integral.value,
        partial(_estimate, fineness=4),
        _below_simpler,
        _turned,
    ]
    return first(goal, [when_continuous, *(partial(_finite_by, way=way) for way in ways)])


def _estimated(goal: Goal, term: Term, fineness: int) -> Proof:
    script = Script(goal.deeper())
    middle, error = _estimate(Integral(script, term), fineness)
    ends = [t.replace(goal.formula, term, middle + error * side) for side in (1, -1)]
    if goal.formula.op != "!=":
        if not all(bounding.serves(goal, term, middle + error * side) for side in (1, -1)):
            raise Stuck
    for end in ends:
        script.have(end)
    return conclude(script, *ends)


def _upwards(goal: Goal, term: Term) -> Proof:
    script = Script(goal.deeper())
    value = _turned(Integral(script, term))
    return script.close(partial(rewritten, old=term, new=value, equal=arithmetic))


def _against_own_bound(goal: Goal, term: Term) -> Proof:
    """Compare the integrand of a tail with the derivative of the bound that the goal asks for."""
    script, relation = Script(goal.deeper().deeper()), bounding.direction(goal, term)
    tail = Integral(script, term)
    if not (level := bounding.own_bound(goal, term, tail.low, tail.x)):
        raise Stuck
    primitive = tail.inside().tidy(-level)
    if not shapes.is_differentiable(primitive, tail.x):
        raise Stuck
    other = Integral(
        script, tail.over(tail.low, tail.high, tail.inside().tidy(derivative(primitive, tail.x)))
    )
    if sampling.side(tail.inside(), other.term.args[1] - tail.body) != (1 if relation == "<=" else -1):
        raise Stuck
    value = other.by_antiderivative(t.substitute(primitive, {tail.x: other.x}))
    script.have(t.rel(term, relation, other.term), averaging.termwise)
    return bounding.replaced(script, term, relation, value)


def estimates(goal: Goal) -> Iterator[Tactic]:
    for term in integrals_in(goal):
        if term.args[2] is -t.INFINITY and not term.free:
            yield partial(_upwards, term=term)
        if term.args[3] is t.INFINITY and term.args[2].free:
            yield partial(_against_own_bound, term=term)
        if term.free and not any(atom.free for atom in po.atoms(goal.normal(term)) if atom.op == "integral"):
            yield partial(restated, tactic=lambda inner: solve(inner.deeper()))
        if not term.free and goal.formula.op != "==":
            yield from (partial(_estimated, term=term, fineness=fineness) for fineness in (64, 4096, 2**20))
