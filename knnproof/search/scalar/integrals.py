"""Integrals in closed form."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import derivative, in_range
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, first, quick, rewritten, solve
from knnproof.search.engine.predicates import from_facts
from knnproof.search.engine.signs import establish, prepare
from knnproof.search.engine.smt import arithmetic
from knnproof.search.scalar import guessing, limits


class Integral:
    """An integral with a variable of its own, and ways of adding facts about it to a script."""

    def __init__(self, script: Script, term: Term) -> None:
        self.script, self.term = script, term
        self.x = t.fresh(term.args[0], script.goal.context.free | script.goal.formula.free | term.free)
        self.body = t.substitute(term.args[1], {term.args[0]: self.x})
        self.low, self.high = term.args[2:]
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

    def use(self, name: str, *values: t.Operand) -> Term:
        """Apply a law to the integrand, and return the last term of its conclusion."""
        return t.conjuncts(self.script.use(name, self.function, *values))[-1].args[-1]

    def _in_parts(self, name: str, values: list[t.Operand], parts: list[Term]) -> Term:
        found = [Integral(self.script, part).value() for part in parts]
        self.use(name, *values)
        return t.add(*found)

    def value(self) -> Term:
        """Add that the integral is finite and equal to the term returned."""
        roots = [s for s in t.subterms(self.body) if s.op in ("sqrt", "pow") and not t.is_integer(s.args[-1])]
        ways = [self.by_antiderivative, self._in_logarithms]
        if self._has_log(*(root.args[0] for root in roots)):  # Such as sqrt(-log(x)), which leads to Gamma.
            ways.reverse()
        return self.script.one_of([self._euler, self._in_pieces, *ways, self._term_by_term])

    def _has_log(self, *terms: Term) -> bool:
        return any(sub.op == "log" and self.x in sub.free for sub in t.subterms(*terms))

    def _in_logarithms(self) -> Term:
        """From 0, in the variable log(1/x)."""
        if self.low is not t.ZERO or self.high is t.INFINITY or not self._has_log(self.body):
            raise Stuck
        premise = self.script.instance("log_substitution", self.function, self.high).args[0]
        return self._in_parts("log_substitution", [self.high], [t.conjuncts(premise)[-1].args[0]])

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
            ends = [place - low]
            if high is not t.INFINITY:
                ends.append(high - place)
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
        """As a Gamma or a Beta integral. The exponents are read off the logarithm of the integrand."""
        x, inside = self.x, self.inside()
        content, powers = po.factors(inside.normal(self.body))
        if self.low is not t.ZERO or self.high not in (t.INFINITY, t.ONE):
            raise Stuck
        size = t.call("abs", po.to_term(po.product((base, e) for base, e in powers if x in base.free)))
        rest, exponents = inside.normal(t.call("log", size)), []
        bases = [x] if self.high is t.INFINITY else [x, t.ONE - x]
        for base in bases:
            groups = shapes.by_power(rest, po.to_term(inside.normal(t.call("log", base))))
            rest = groups.get(0, {})
            exponents.append(po.to_term(groups.get(1, {})))
        decay = {m: -c for m, c in rest.items() if shapes.depends({m: c}, x)}
        shape = x ** exponents[0] * (
            t.call("exp", -po.to_term(decay)) if self.high is t.INFINITY else (t.ONE - x) ** exponents[1]
        )
        values = [inside.tidy(self.body / shape), *exponents]
        if self.high is t.INFINITY and decay:
            if not shapes.is_differentiable(po.to_term(decay), x):
                raise Stuck
            order = inside.tidy(x * derivative(po.to_term(decay), x) / po.to_term(decay))
            values += [inside.tidy(po.to_term(decay) / x**order), order]
        if (
            any(x in value.free for value in values)
            or bool(decay) != (self.high is t.INFINITY)
            or (not decay and t.ZERO in exponents)
        ):
            raise Stuck
        return self.use("gamma_integral" if decay else "beta_integral", *values)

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

    def by_antiderivative(self, found: Term | None = None) -> Term:
        x, low, high, script = self.x, self.low, self.high, self.script
        inside = self.inside()
        piecewise = any(
            a.op in shapes.PIECEWISE and x in a.free
            for a in shapes.deep_atoms(inside.context, inside.normal(self.body))
        )
        if found is None and low is not -t.INFINITY and not piecewise:
            found = guessing.antiderivative(inside, self.body, x)
        if found is None:
            raise Stuck
        primitive = t.function([x], found)
        prepare(script, quick, t.rel(t.substitute(found, {x: low}), "==", 0))

        def closed() -> Term:
            script.have(t.call("finite", self.term), when_continuous)
            written = shapes.with_powers(po.of_term(found), x)
            return self.use("antiderivative", t.function([x], written), low, high)

        def with_limits() -> Term:
            start = limits.establish(script, t.function([x], t.substitute(found, {x: low + x})))
            place = t.ONE / x if high is t.INFINITY else high - x
            end = limits.establish(script, t.function([x], t.substitute(found, {x: place})))
            if high is t.INFINITY:
                return self.use("antiderivative_tail", primitive, low, start, end)
            return self.use(
                "antiderivative_open", primitive, sampling.side(inside, self.body), low, high, start, end
            )

        return script.one_of([with_limits] if high is t.INFINITY else [closed, with_limits])


def when_continuous(goal: Goal) -> Proof:
    def continuous(goal: Goal) -> Proof:
        script = Script(goal)
        integral = Integral(script, goal.formula.args[0])
        if any(map(t.is_infinite, (integral.low, integral.high))):
            raise Stuck
        script.use("continuous_integrable", integral.function, integral.low, integral.high)
        return script.close(from_facts)

    return first(goal, [quick, continuous], 1)


def _evaluated(goal: Goal, term: Term) -> Proof:
    script = Script(goal)
    value = Integral(script, term).value()
    return script.close(partial(rewritten, old=term, new=value, equal=arithmetic))


def integrals_in(goal: Goal) -> list[Term]:
    return [sub for sub in shapes.outside_binders(goal.formula) if sub.op == "integral"]


def evaluations(goal: Goal) -> Iterator[Tactic]:
    return (partial(_evaluated, term=term) for term in integrals_in(goal))
