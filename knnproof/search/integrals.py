"""Integrals: closed forms, convergence and divergence, and bounds where there is no closed form."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel.analysis import derivative, in_range
from knnproof.kernel.rules import Proof
from knnproof.language import terms as t
from knnproof.language.terms import Term
from knnproof.search import averaging, guessing, limits, sampling, shapes
from knnproof.search.algebra import conclude
from knnproof.search.goals import Goal, Script, Stuck, Tactic, first, quick, rewritten, solve
from knnproof.search.numeric import simplest_between
from knnproof.search.predicates import from_facts
from knnproof.search.signs import establish, prepare
from knnproof.search.smt import arithmetic


class Integral:
    """An integral with a variable of its own, and ways of adding facts about it to a script."""

    def __init__(self, script: Script, term: Term) -> None:
        self.script, self.term, self.x = (
            script,
            term,
            t.fresh(term.args[0], script.goal.context.free | script.goal.formula.free | term.free),
        )
        self.body, (self.low, self.high) = t.substitute(term.args[1], {term.args[0]: self.x}), term.args[2:]
        self.function = t.function([self.x], self.body)
        if not any(map(t.is_infinite, term.args[2:])):
            establish(script, self.high - self.low, quick)

    def inside(self) -> Goal:
        goal = self.script.goal
        inside = in_range(self.term, self.x)
        if inside.op == "or":
            inside = inside.args[0] if goal.knows(self.low, "<=", self.high) else t.TRUE
        script = Script(goal.given(inside).of(t.rel(self.body, "==", self.x)))
        prepare(script, quick)
        return script.goal

    def over(self, low: Term, high: Term, body: Term | None = None) -> Term:
        return t.call("integral", self.x, body or self.body, low, high)

    def _use(self, name: str, *values: t.Operand) -> Term:
        """The value that a law gives."""
        return t.conjuncts(self.script.use(name, self.function, *values))[-1].args[1]

    def _in_parts(self, name: str, values: list[t.Operand], parts: list[Term]) -> Term:
        found = [Integral(self.script, part).value() for part in parts]
        self._use(name, *values)
        return t.add(*found)

    def value(self) -> Term:
        """Add that the integral is finite and equal to the term returned."""
        return self.script.one_of([self._euler, self._in_pieces, self._by_antiderivative, self._term_by_term])

    def _in_pieces(self) -> Term:
        x, low, high, inside = self.x, self.low, self.high, self.inside()
        if low is -t.INFINITY and high is not t.INFINITY:
            return self._in_parts(
                "reflect", [high], [self.over(-high, t.INFINITY, t.substitute(self.body, {x: -x}))]
            )
        kinks = []
        for atom in shapes.deep_atoms(inside.context, inside.normal(self.body)):
            if atom.op in shapes.PIECEWISE and x in atom.free:
                polys = shapes.inner_polys(inside.context, atom)
                kinks += [
                    shapes.solved(inside.context, p, x)
                    for p in ([po.minus(*polys)] if atom.op in ("min", "max") else polys)
                ]
        places = [place for place in kinks if place is not None]
        if low is -t.INFINITY:
            centre = places[0] if places else self._peak(inside)
            halves = [
                self.over(centre, high, t.substitute(self.body, {x: centre * 2 - x})),
                self.over(centre, high),
            ]
            return self._in_parts("split_line", [centre], halves)
        for place in places:
            ends = [place - low] + [high - place] * (high is not t.INFINITY)
            if all(sampling.side(self.script.goal, end) > 0 for end in ends):
                for end in ends:
                    establish(self.script, end, solve)
                parts = [self.over(low, place), self.over(place, high)]
                if high is t.INFINITY:
                    return self._in_parts("split_tail", [low, place], parts)
                return self._in_parts("split_range", [low, place, high], parts)
        raise Stuck

    def _peak(self, inside: Goal) -> Term:
        """The centre of a Gaussian factor, or 0."""
        monomial = next(iter(inside.normal(self.body)), ())
        groups = shapes.by_power(
            inside.normal(t.add(*(b.args[0] * e for b, e in monomial if b.op == "exp"))), self.x
        )
        if (
            {1, 2} <= groups.keys() <= {0, 1, 2}
            and len(inside.normal(self.body)) == 1
            and all(b.op == "exp" or self.x not in b.free for b, _ in monomial)
        ):
            return self.script.goal.tidy(-po.to_term(groups[1]) / (po.to_term(groups[2]) * 2))
        return t.ZERO

    def _euler(self) -> Term:
        x, inside = self.x, self.inside()
        content, powers = po.factors(inside.normal(self.body))
        if self.low is not t.ZERO or self.high not in (t.INFINITY, t.ONE):
            raise Stuck
        size = t.call("abs", po.to_term(po.product((base, e) for base, e in powers if x in base.free)))
        rest, exponents = inside.normal(t.call("log", size)), []
        for base in (x,) if self.high is t.INFINITY else (x, t.ONE - x):
            groups = shapes.by_power(rest, po.to_term(inside.normal(t.call("log", base))))
            rest = groups.get(0, {})
            exponents.append(po.to_term(groups.get(1, {})))
        decay = {m: -c for m, c in rest.items() if shapes.depends({m: c}, x)}
        shape = x ** exponents[0] * (
            t.call("exp", -po.to_term(decay)) if self.high is t.INFINITY else (t.ONE - x) ** exponents[1]
        )
        values = [inside.tidy(self.body / shape), *exponents]
        if self.high is t.INFINITY and decay:
            order = inside.tidy(x * derivative(po.to_term(decay), x) / po.to_term(decay))
            values += [inside.tidy(po.to_term(decay) / x**order), order]
        if (
            any(x in value.free for value in values)
            or bool(decay) != (self.high is t.INFINITY)
            or (not decay and t.ZERO in exponents)
        ):
            raise Stuck
        return self._use("gamma_integral" if decay else "beta_integral", *values)

    def _term_by_term(self) -> Term:
        p = self.inside().normal(self.body)
        if self.high is not t.INFINITY or self.low is -t.INFINITY or len(p) < 2:
            raise Stuck
        head = dict([next(iter(p.items()))])
        parts = [po.to_term(head), po.to_term(po.minus(p, head))]
        functions = [t.function([self.x], part) for part in parts]
        return self._in_parts(
            "add_tails", [*functions, self.low], [self.over(self.low, self.high, part) for part in parts]
        )

    def _by_antiderivative(self) -> Term:
        x, low, high, script = self.x, self.low, self.high, self.script
        inside = self.inside()
        piecewise = any(
            a.op in shapes.PIECEWISE and x in a.free
            for a in shapes.deep_atoms(inside.context, inside.normal(self.body))
        )
        found = None if low is -t.INFINITY or piecewise else guessing.antiderivative(inside, self.body, x)
        if found is None:
            raise Stuck
        primitive = t.function([x], found)
        prepare(script, quick, t.rel(t.substitute(found, {x: low}), "==", 0))

        def closed() -> Term:
            script.have(t.call("finite", self.term), _when_continuous)
            return self._use("antiderivative", primitive, low, high)

        def with_limits() -> Term:
            start = limits.establish(script, t.function([x], t.substitute(found, {x: low + x})))
            place = t.ONE / x if high is t.INFINITY else high - x
            end = limits.establish(script, t.function([x], t.substitute(found, {x: place})))
            if high is t.INFINITY:
                return self._use("antiderivative_tail", primitive, low, start, end)
            return self._use(
                "antiderivative_open", primitive, sampling.side(inside, self.body), low, high, start, end
            )

        return script.one_of([with_limits] if high is t.INFINITY else [closed, with_limits])

    def envelope(self, end: int, cut: Term) -> Term:
        """Add that the integral between an end and a cut is finite, and return a bound on its size."""
        script, tail = self.script, end < 0 and self.high is t.INFINITY
        low, high = (self.low, cut) if end > 0 else (cut, self.high)
        part = Integral(script, self.over(low, high))
        inside, distance = part.inside(), part.x if tail else part.x - low if end > 0 else high - part.x
        roofs = (
            [t.call("exp", -distance / 2), distance**-4, distance**-2, distance ** Fraction(-3, 2)]
            if tail
            else [t.ONE, distance ** Fraction(-1, 2), distance ** Fraction(-7, 8)]
        )

        def dominated(shape: Term) -> Term:
            probes = [
                low + 4**n if tail else (low if end > 0 else high) + (high - low) * Fraction(end, 4**n)
                for n in (1, 2, 4, 8, 16, 40)
            ]
            ratios = [
                abs(v)
                for probe in probes
                for v in sampling.values(script.goal, t.substitute(part.body / shape, {part.x: probe}))[:1]
            ]
            seen = [abs(v) for v in sampling.values(inside, part.body / shape) if v.is_finite()]
            if (
                not seen
                or len(ratios) < 6
                or ratios[-1] > 1.5 * ratios[-3]
                or not (top := max(v.upper() for v in seen)) < 1e9
            ):
                raise Stuck
            level = iv.rational(top) if top > 1e-30 else Fraction(1, 10**30)
            bound = shape * simplest_between(level * Fraction(5, 4), level * Fraction(3, 2))
            roof = part.over(low, high, bound)
            area = Integral(script, roof).value()
            script.have(
                t.forall(
                    part.x,
                    t.implies(
                        t.all_of(
                            *t.conjuncts(
                                in_range(roof, part.x).args[0] if not tail else in_range(roof, part.x)
                            )
                        ),
                        t.rel(t.call("abs", part.body), "<=", bound),
                    ),
                )
            )
            script.use(
                *(
                    ("dominated_tail", part.function, t.function([part.x], bound), low)
                    if tail
                    else ("dominated", part.function, t.function([part.x], bound), low, high)
                )
            )
            for side in (part.term, -part.term):
                script.have(t.rel(side, "<=", roof), lambda goal: first(goal, averaging.moves(goal, solve)))
            return area

        return script.one_of([partial(dominated, shape) for shape in roofs])

    def estimate(self, fineness: int) -> tuple[Term, Term]:
        """Cut the troublesome ends off. Returns the integral over the rest, and a bound on what was cut."""
        script, low, high = self.script, self.low, self.high
        if low is -t.INFINITY:
            raise Stuck
        step = Fraction(1, fineness) * (1 if high is t.INFINITY else Fraction(1, 2))
        start, stop, error = low, high, t.ZERO

        def is_singular(end: Term) -> bool:
            return not all(
                value.is_finite()
                for value in sampling.values(script.goal, t.substitute(self.body, {self.x: end}))
            )

        if is_singular(low):
            start = script.goal.tidy(low + (t.ONE if high is t.INFINITY else high - low) * step)
            error += self.envelope(1, start)
        if high is t.INFINITY or is_singular(high):
            stop = script.goal.tidy(
                t.call("abs", low) + int(2 * fineness**0.4)
                if high is t.INFINITY
                else high - (high - low) * step
            )
            error += self.envelope(-1, stop)
        if error is t.ZERO:
            raise Stuck
        script.have(t.call("finite", self.over(start, stop)), _when_continuous)
        if start is not low:
            self._use("split_range", low, start, stop)
        if stop is not high:
            self._use(
                *(("split_tail", low, stop) if high is t.INFINITY else ("split_range", low, stop, high))
            )
        return self.over(start, stop), error


def _when_continuous(goal: Goal) -> Proof:
    def continuous(goal: Goal) -> Proof:
        script = Script(goal)
        integral = Integral(script, goal.formula.args[0])
        if any(map(t.is_infinite, (integral.low, integral.high))):
            raise Stuck
        script.use("continuous_integrable", integral.function, integral.low, integral.high)
        return script.close(from_facts)

    return first(goal, [quick, continuous], 1)


def _finite_by(goal: Goal, way: Callable[[Integral], object]) -> Proof:
    script = Script(goal.deeper())
    way(Integral(script, goal.formula.args[0]))
    return script.close(from_facts)


def _diverges(integral: Integral) -> None:
    """Compare with c/u at a pole or at infinity."""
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
        if (
            len(seen) < 2
            or not abs(seen[0]) > 1e-6
            or not abs(seen[1]) > abs(seen[0]) * 0.999999
            or low is -t.INFINITY
        ):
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
    ways: list[Callable[[Integral], object]] = [Integral.value, partial(Integral.estimate, fineness=4)]
    return first(goal, [_when_continuous, *(partial(_finite_by, way=way) for way in ways)])


def _evaluated(goal: Goal, term: Term) -> Proof:
    script = Script(goal)
    value = Integral(script, term).value()
    return script.close(partial(rewritten, old=term, new=value, equal=arithmetic))


def _estimated(goal: Goal, term: Term, fineness: int) -> Proof:
    script = Script(goal.deeper())
    middle, error = Integral(script, term).estimate(fineness)
    ends = [t.replace(goal.formula, term, middle + error * side) for side in (1, -1)]
    for end in ends:
        script.have(end)
    return conclude(script, *ends)


def _integrals(goal: Goal) -> list[Term]:
    return [sub for sub in shapes.outside_binders(goal.formula) if sub.op == "integral"]


def evaluations(goal: Goal) -> Iterator[Tactic]:
    return (partial(_evaluated, term=term) for term in _integrals(goal))


def estimates(goal: Goal) -> Iterator[Tactic]:
    for term in _integrals(goal):
        if not term.free and goal.formula.op != "==":
            yield from (partial(_estimated, term=term, fineness=fineness) for fineness in (64, 4096, 2**20))
