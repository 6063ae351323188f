"""Finite limits as a variable falls to 0, put together from the library's laws of limits."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import derivative, regular
from knnproof.kernel.polynomials import Poly
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, quick
from knnproof.search.engine.predicates import from_facts
from knnproof.search.engine.signs import prepare

MAX_LHOPITAL = 4


def establish(script: Script, function: Term) -> Term:
    """Add `tends(function, L)` to the script and return L."""
    variable = script.goal.fresh(t.var("u"))
    body = t.substitute(function.args[1], {function.args[0]: variable})
    return _Limits(script, variable, _reach(script.goal, body, variable)).of(body, MAX_LHOPITAL, function)


def _reach(goal: Goal, body: Term, variable: Term) -> Term:
    """How far from 0 the variable may go before a denominator or the argument of a logarithm changes sign."""
    near = goal.given(t.rel(variable, ">", 0))
    steepness = []
    for atom in shapes.deep_atoms(near.context, near.normal(body)):
        if atom.op in ("abs", "log", "pow", "erfc", "atan") and variable in atom.free:
            for base, _ in po.factors(po.of_term(atom.args[0]))[1]:
                line = shapes.linear(po.of_term(base), variable)
                if (
                    line
                    and line[1]
                    and 1 in sampling.signs(goal, rate := -po.to_term(line[0]) / po.to_term(line[1]))
                ):
                    steepness.append(goal.tidy(t.call("abs", rate)))
    return goal.tidy(t.ONE / t.add(t.ONE, *dict.fromkeys(steepness)))


class _Limits:
    def __init__(self, script: Script, variable: Term, reach: Term) -> None:
        self.script, self.u, self.reach = script, variable, reach
        self._found: dict[Term, Term] = {}

    def _function(self, body: Term) -> Term:
        return t.function([self.u], body)

    def _near(self, term: Term) -> Goal:
        """The context just above 0, with the signs that the term's normal form needs there."""
        near = self.script.goal.given(t.all_of(t.rel(self.u, ">", 0), t.rel(self.u, "<", self.reach)))
        script = Script(near.of(t.rel(term, "==", 0)))
        prepare(script, quick)
        return script.goal

    def _use(self, name: str, *values: Term | Fraction | int) -> Term:
        """The limit that a law concludes with."""
        return t.conjuncts(self.script.use(name, *values))[0].args[1]

    def of(self, term: Term, tries: int, function: Term | None = None) -> Term:
        """The limit of a term, with the fact stated about that very term."""
        if (known := self._found.get(term)) and t.call(
            "tends", self._function(term), known
        ) in self.script.goal.context.facts:
            return known
        near = self._near(term)
        p = po.cancelled(near.normal(term))
        ways: list[Callable[[], tuple[Term, Term]]] = [partial(self._continuous, po.to_term(p))]
        if len(p) == 1 and shapes.depends(p, self.u):
            ways += [partial(self._product, near, p, tries)]
        elif shapes.depends(p, self.u):
            ways += [partial(way, near, p, tries) for way in (self._logarithm, self._sum)]
            ways += [partial(self._factored, near, p, tries)]
            if tries > 0:
                ways.append(partial(self._lhopital, near, p, tries))

        def stating(way: Callable[[], tuple[Term, Term]]) -> Term:
            shown, limit = way()
            stated = function or self._function(term)
            if t.call("tends", stated, limit) not in self.script.goal.context.facts:
                self.script.use("limit_equal", stated, self._function(shown), self.reach, limit)
            return limit

        return self.script.one_of(partial(stating, way) for way in ways)

    def _continuous(self, term: Term) -> tuple[Term, Term]:
        at_zero = t.substitute(regular(term, self.u, False), {self.u: t.ZERO})
        if self.script.goal.context.decide(at_zero) is False:
            raise Stuck
        return term, self._use("limit_continuous", self._function(term), self.reach)

    def _joined(self, name: str, terms: list[Term], tries: int) -> tuple[Term, Term]:
        shown, limit = terms[0], self.of(terms[0], tries)
        for term in terms[1:]:
            other = self.of(term, tries)
            limit = self._use(name, self._function(shown), self._function(term), limit, other)
            shown = Term("add" if name == "limit_sum" else "mul", (shown, term))
        return shown, limit

    def _sum(self, near: Goal, p: Poly, tries: int) -> tuple[Term, Term]:
        """Terms with a pole stay together, since only their sum can have a limit."""
        damped = ("exp", "erfc")
        poles = {
            m: c
            for m, c in p.items()
            if dict(m).get(self.u, 0) < 0 and not any(b.op in damped and self._explodes(b) for b, _ in m)
        }
        if len(poles) == len(p):
            raise Stuck
        parts = [po.to_term({m: c}) for m, c in p.items() if m not in poles]
        if poles:
            parts.append(po.to_term(poles))
        return self._joined("limit_sum", parts, tries)

    def _logarithm(self, near: Goal, p: Poly, tries: int) -> tuple[Term, Term]:
        """Write log(B), where B vanishes like u^m, as log(B/u^m) + m log(u)."""
        u, goal = self.u, self.script.goal
        for atom in (a for a in po.atoms(p) if a.op == "log" and a.args[0].op == "add" and u in a.free):
            order, slope = 0, atom.args[0]
            while order < MAX_LHOPITAL and not goal.normal(t.substitute(slope, {u: t.ZERO})):
                if not shapes.is_differentiable(slope, u):
                    raise Stuck
                order, slope = order + 1, near.tidy(derivative(slope, u))
            if order and tries and (line := shapes.linear(p, atom)):
                inner, hole = atom.args[0] / u**order, t.fresh(t.var("h"), atom.free)
                outer, tame = t.function([hole], t.call("log", hole)), t.call("log", inner)
                self._found[tame] = self._use(
                    "limit_composite", outer, self._function(inner), self.of(inner, tries)
                )
                shown, limit = self._joined("limit_product", [po.to_term(line[0]), tame], tries)
                self._found[shown] = limit
                return self._joined("limit_sum", [shown, near.tidy(po.to_term(p) - shown)], tries)
        raise Stuck

    def _factored(self, near: Goal, p: Poly, tries: int) -> tuple[Term, Term]:
        content, powers = po.factors(p)
        outer = [
            (base, e) for base, e in powers if base.op != "add" and base is not self.u and self.u in base.free
        ]
        if not outer:
            raise Stuck
        rest = po.scaled(po.product(power for power in powers if power not in outer), content)
        return self._joined("limit_product", [po.to_term(po.product(outer)), po.to_term(rest)], tries)

    def _lhopital(self, near: Goal, p: Poly, tries: int) -> tuple[Term, Term]:
        order = -min(shapes.by_power(p, self.u))
        if order <= 0:
            raise Stuck
        top = near.tidy(po.to_term(p) * self.u**order)
        if not shapes.is_differentiable(top, self.u):
            raise Stuck
        if self.script.goal.normal(limit := self.of(top, 0)):
            raise Stuck
        self._as_stated(top, limit, t.ZERO)
        inner = self.of(derivative(top, self.u) / self.u ** (t.num(order) - 1), tries - 1)
        return top / self.u**order, self._use("lhopital", self._function(top), order, self.reach, inner)

    def _as_stated(self, term: Term, limit: Term, simple: Term) -> None:
        self.script.have(t.call("tends", self._function(term), simple), from_facts)

    def _explodes(self, atom: Term) -> bool:
        """Whether the argument of an atom has a pole at 0."""
        inside = po.of_term(atom.args[0]) if atom.args else {}
        return atom.op in ("exp", "erfc", "atan") and any(dict(m).get(self.u, 0) < 0 for m in inside)

    def _large(self, near: Goal, exponent: Term, tries: int) -> list[Term]:
        """The three limits that follow when a term grows like a power of 1/u."""
        order = -min(shapes.by_power(near.normal(exponent), self.u), default=0)
        if order <= 0:
            raise Stuck
        scaled = t.mul(self.u**order, exponent)
        limit = self.of(scaled, tries)
        return t.conjuncts(self.script.use("limit_large", self._function(exponent), order, limit))

    def _product(self, near: Goal, p: Poly, tries: int) -> tuple[Term, Term]:
        """Take out the factors that decide the limit: a wave, an exponential, or powers of u and log(u)."""
        [(monomial, coefficient)] = p.items()
        u, log = self.u, t.call("log", self.u)
        powers = [(base, e) for base, e in monomial if u in base.free]

        def take(wanted: Callable[[Term], bool]) -> list[tuple[Term, po.Exponent]]:
            chosen = [power for power in powers if wanted(power[0])]
            powers[:] = [power for power in powers if power not in chosen]
            return chosen

        def logarithm(chosen: list[tuple[Term, po.Exponent]]) -> Term:
            return near.tidy(
                t.add(*((b.args[0] if b.op == "exp" else t.call("log", b)) * e for b, e in chosen))
            )

        if waves := take(lambda b: b.op in ("sin", "cos") and self._explodes(t.call("exp", b.args[0]))):
            wave = po.to_term(po.product(waves))
            rest = po.to_term({tuple(w for w in monomial if w not in waves): coefficient})
            self._as_stated(rest, self.of(rest, tries), t.ZERO)
            ends = near.context.bounds(po.of_term(wave))
            if not iv.is_finite(ends):  # A wave in a denominator.
                raise Stuck
            bound = max(abs(iv.rational(end)) for end in ends)
            return t.Term("mul", (rest, wave)), self._use(
                "limit_damped", self._function(rest), self._function(wave), self.reach, bound
            )
        if any(base.op == "exp" and self._explodes(base) for base, _ in powers):
            exponent = -logarithm(take(lambda b: b is u or b.op == "exp"))
            fact = self._large(near, exponent, tries)[0]
        elif special := [base for base, e in powers if self._explodes(base) and e >= 1]:
            take(lambda base: base is special[0])
            if near.knows(special[0].args[0], "<=", 0):
                raise Stuck
            fact = self._large(near, special[0].args[0], tries)[1 if special[0].op == "erfc" else 2]
            if special[0].op == "erfc" and dict(powers).get(u, 0) < 0:
                return self._erfc_damped(near, p, special[0], tries)
        elif any(base is u or log in t.subterms(base) for base, _ in powers):
            minus_log = po.scaled(po.atom(log), -1)
            logs = sum(
                e for _, e in take(lambda b: b is log or (b.op == "add" and po.of_term(b) == minus_log))
            )
            of_u = take(lambda b: b is u or (b.op == "exp" and log in po.atoms(po.of_term(b.args[0]))))
            line = shapes.by_power(near.normal(logarithm(of_u)), log)
            order = po.to_term(line.get(1, {}))
            if u in order.free or near.knows(order, "<", 0) or (order is t.ZERO and logs >= 0):
                return self._composite(near, p, tries)
            fact = self.script.use("limit_power_log", order, logs)
        else:
            return self._composite(near, p, tries)
        head = t.substitute(fact.args[0].args[1], {fact.args[0].args[0]: u})
        self._as_stated(head, fact.args[1], fact.args[1])
        rest = near.tidy(po.to_term(p) / head)
        limit = self.of(rest, tries)
        return Term("mul", (head, rest)), self._use(
            "limit_product", self._function(head), self._function(rest), fact.args[1], limit
        )

    def _erfc_damped(self, near: Goal, p: Poly, erfc: Term, tries: int) -> tuple[Term, Term]:
        """erfc(z) is at most exp(-z^2) for z >= 0, which the prover shows when it is needed."""
        bell = t.call("exp", -(erfc.args[0] ** 2))
        rest, ratio = near.tidy(po.to_term(p) / erfc * bell), erfc / bell
        self._as_stated(rest, self.of(rest, tries), t.ZERO)
        return Term("mul", (rest, ratio)), self._use(
            "limit_damped", self._function(rest), self._function(ratio), self.reach, 1
        )

    def _composite(self, near: Goal, p: Poly, tries: int) -> tuple[Term, Term]:
        [(monomial, coefficient)] = p.items()
        moving = [(base, e) for base, e in monomial if self.u in base.free]
        if not moving:
            raise Stuck
        if len(monomial) > 1 or coefficient != 1:
            fixed = po.to_term({tuple(power for power in monomial if power not in moving): coefficient})
            return self._joined(
                "limit_product", [fixed, *(shapes.term_of((power,)) for power in moving)], tries
            )
        [(base, exponent)] = moving
        # A declared symbol or an indicator may have one argument too, but nothing says that it is continuous.
        if base.op != "add" and t.FUNCTIONS.get(base.op) != 1:
            raise Stuck
        hole = t.fresh(t.var("h"), base.free)
        inner = po.to_term(po.of_term(base)) if base.op == "add" else base.args[0]
        outer = (hole if base.op == "add" else t.call(base.op, hole)) ** exponent
        if base.op == "add" and len(po.of_term(base)) == 1 and self.u in po.atoms(po.of_term(base)):
            raise Stuck
        limit = self.of(inner, tries)
        return t.substitute(outer, {hole: inner}), self._use(
            "limit_composite", t.function([hole], outer), self._function(inner), limit
        )
