"""The facts in force, and the signs and bounds that follow from them by look-up and interval arithmetic."""

from __future__ import annotations

from functools import cache, lru_cache
from math import ceil, floor

from flint import ctx, fmpq

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import in_range
from knnproof.kernel.budget import spend
from knnproof.kernel.enclosure import connected, verdict
from knnproof.kernel.intervals import Interval
from knnproof.kernel.normal import Normaliser
from knnproof.kernel.operators import OPAQUE
from knnproof.kernel.polynomials import Exponent, Monomial, Poly
from knnproof.kernel.terms import ANY_SIGN, RELATIONS, Signs, Term

POSITIVE, NEGATIVE, NONZERO, NONNEGATIVE, NONPOSITIVE = (RELATIONS[op] for op in (">", "<", "!=", ">=", "<="))
PRECISION = 64


@cache
def _times(a: Signs, b: Signs) -> Signs:
    return frozenset([x * y for y in b for x in a])


@cache
def _sizes(a: Signs) -> Signs:
    return frozenset(map(abs, a))


def _turned(a: Signs, direction: int) -> Signs:
    return a if direction > 0 else _times(a, NEGATIVE if direction else RELATIONS["=="])


def _keyed(p: Poly) -> tuple[Term, Exponent, int]:
    """A key, a level and a direction such that `p` has the sign of direction * (key - level)."""
    return _keyed_term(po.to_term(p))


@lru_cache(maxsize=2**12)
def _keyed_term(term: Term) -> tuple[Term, Exponent, int]:
    p = po.of_term(term)
    content, rest = po.primitive({monomial: c for monomial, c in p.items() if monomial})
    return po.to_term(rest), po.fraction(-p.get((), fmpq(0)) / content), 1 if content > 0 else -1


class Context:
    """Immutable, apart from caches. The facts of the root hold at all values of the sources; the others
    hold at the present values, and are forgotten under a mean over a source that they mention."""

    def __init__(
        self, parent: Context | None = None, fact: Term | None = None, always: frozenset[Term] = frozenset()
    ) -> None:
        self.parent, self.fact, self.is_root = parent, fact, parent is None
        gap = parent.gap(fact) if parent and fact and fact.op in RELATIONS else None
        self.facts: dict[Term, frozenset[Term]] = dict(parent.facts) if parent else {}
        self.free: frozenset[Term] = parent.free if parent else frozenset()
        self.normal: Normaliser = Normaliser(self, parent.normal if parent else None)
        self.settled: dict[object, bool] = {}
        self._levels: dict[Term, tuple[tuple[Exponent, Signs], ...]] = dict(parent._levels) if parent else {}
        self._children: dict[tuple[Term, frozenset[Term]], Context] = {}
        self._without: dict[Term, Context] = {}
        self._bounds: dict[Term, Interval] = {}
        self._recent: dict[int, tuple[Poly, Signs]] = {}
        self._signs: dict[Term, Signs] = {}
        if parent and fact:
            self.facts[fact] = always
            self.free |= fact.free
            if gap is not None:
                self._record(parent, gap, RELATIONS[fact.op])

    @staticmethod
    def standing(*facts: Term) -> Context:
        """A root whose facts hold at all values of the sources."""
        root = Context().assume(t.all_of(*facts))
        root.is_root = True
        return root

    def assume(self, formula: Term, always: frozenset[Term] = frozenset()) -> Context:
        """Add a fact, which holds at all values of the sources in `always`."""
        context = self
        for fact in t.conjuncts(formula):
            if fact.op == "forall" and fact.args[0].op == "source":
                context = context.assume(fact.args[1], always | {fact.args[0]})
            if fact not in context.facts or not always <= context.facts[fact]:
                if (fact, always) not in context._children:
                    spend(3)
                    context._children[fact, always] = Context(context, fact, always)
                context = context._children[fact, always]
        return context

    def without(self, source: Term) -> Context:
        if self.is_root or self.parent is None or self.fact is None:
            return self
        if source not in self._without:
            before, always = self.parent.without(source), self.facts[self.fact]
            self._without[source] = (
                before if source in self.fact.free - always else before.assume(self.fact, always)
            )
        return self._without[source]

    def under(self, binder: Term) -> Context:
        """The context of a binder's body. Unless it is a source, its variable must be new here."""
        variable = binder.args[0]
        if variable.op == "source":
            return self.without(variable)
        inside = in_range(binder, variable) if len(binder.args) > 2 else t.TRUE
        if inside.op == "or" and self.decide(t.rel(binder.args[2], "<=", binder.args[3])):
            inside = inside.args[0]
        return self.assume(inside)

    def gap(self, relation: Term) -> Poly:
        left, right = relation.args
        return self.normal(left if right is t.ZERO else left - right)

    def decide(self, formula: Term) -> bool | None:
        """True or False if that can be seen at a glance."""
        if formula in self.facts:
            return True
        if formula.op in RELATIONS:
            return verdict(self.sign(self.gap(formula)), RELATIONS[formula.op])
        if formula.op in t.CONNECTIVES:
            return connected(formula.op, [self.decide(arg) for arg in formula.args])
        if formula.op == "integer":
            p = self.normal(formula.args[0])
            low, high = self.bounds(p)
            fractional = po.value(p) is not None or not low.union(high).contains_integer()
            return True if po.is_whole(p) else False if fractional else None
        return None

    def _record(self, known: Context, p: Poly, signs: Signs) -> None:
        self._note(p, signs)
        try:
            direction, core = known.core(p)
            self._note(core, _turned(signs, direction))
            if 0 not in signs:
                for base, _ in po.factors(p)[1]:
                    self._note(po.of_term(base), NONZERO)
        except po.TooLarge:
            pass

    def _note(self, p: Poly, signs: Signs) -> None:
        if po.value(p) is None:
            key, level, direction = _keyed(p)
            entry = level, _turned(signs, direction)
            if entry[1] in (POSITIVE, NEGATIVE) and po.is_whole(po.of_term(key)):
                entry = (
                    (floor(level) + 1, NONNEGATIVE)
                    if entry[1] == POSITIVE
                    else (ceil(level) - 1, NONPOSITIVE)
                )
            if entry not in self._levels.get(key, ()):
                self._levels[key] = (*self._levels.get(key, ()), entry)

    def _looked_up(self, key: Term, level: Exponent) -> Signs:
        possible = ANY_SIGN
        for known, signs in self._levels.get(key, ()):
            if known == level:
                possible &= signs
            elif signs <= (NONNEGATIVE if known > level else NONPOSITIVE):
                possible &= POSITIVE if known > level else NEGATIVE
        return possible

    def core(self, p: Poly) -> tuple[int, Poly]:
        """`p` without the factors whose sign is known: it has the sign of direction * core."""
        content, powers = po.factors(p)
        direction, kept = -1 if content < 0 else 1, []
        for base, exponent in powers:
            even = exponent.denominator == 1 and exponent % 2 == 0
            if self.atom_sign(base) in (POSITIVE, NEGATIVE):
                direction *= 1 if even else min(self.atom_sign(base))
            else:
                kept.append((base, 2 if even else 1))
        return direction, po.product(kept) if content else {}

    def sign(self, p: Poly) -> Signs:
        """The signs that `p` may have."""
        if id(p) not in self._recent:
            self._recent[id(p)] = p, self._sign(p)
        return self._recent[id(p)][1]

    def _sign(self, p: Poly) -> Signs:
        possible = self._plain_sign(p)
        if len(possible) > 1 and len(p) > 1:
            try:
                content, powers = po.factors(p)
                direction, core = self.core(p)
            except po.TooLarge:
                return possible
            possible &= _turned(self.monomial_sign(powers), (content > 0) - (content < 0))
            possible &= _turned(self._plain_sign(core), direction)
        return possible

    def _plain_sign(self, p: Poly) -> Signs:
        spend(1 + len(p))
        parts = [_turned(self.monomial_sign(monomial), 1 if c > 0 else -1) for monomial, c in p.items()]
        possible = frozenset[int]().union(*parts) - {0}
        if len(possible) > 1 and len(parts) > 1:
            possible = ANY_SIGN
        elif all(0 in part for part in parts):
            possible |= {0}
        if len(possible) > 1 and self._levels:
            key, level, direction = _keyed(p)
            possible &= _turned(self._looked_up(key, level), direction)
        return possible & iv.signs(self.bounds(p)) if len(possible) > 1 else possible

    def monomial_sign(self, monomial: Monomial) -> Signs:
        result = POSITIVE
        for base, exponent in monomial:
            signs = self.atom_sign(base)
            if exponent != 1:
                signs = signs & NONZERO if exponent < 0 else signs
                signs = signs if exponent % 2 == 1 else _sizes(signs)
            result = _times(result, signs)
        return result

    def atom_sign(self, atom: Term) -> Signs:
        if atom not in self._signs:
            op, inner = atom.op, po.of_term(atom.args[0]) if atom.args else {}
            if op in ("add", "num"):
                found = self._plain_sign(po.of_term(atom))
            elif atom.value == OPAQUE:
                found = ANY_SIGN
                if op == "pow" and self.sign(inner) <= NONNEGATIVE:
                    found = NONNEGATIVE
            elif op in ("exp", "Gamma", "erfc"):
                found = POSITIVE
            elif op in ("abs", "atan", "log"):
                found = self.sign(po.minus(inner, po.ONE) if op == "log" else inner)
                found = _sizes(found) if op == "abs" else found
            elif op in ("min", "max"):
                others = self.sign(po.of_term(atom.args[1]))
                found = frozenset(
                    (min if op == "min" else max)(a, b) for a in self.sign(inner) for b in others
                )
            else:
                found = ANY_SIGN
            if len(found) > 1:
                found &= self._looked_up(atom, 0) & iv.signs(self.atom_bounds(atom))
            self._signs[atom] = found
        return self._signs[atom]

    def bounds(self, p: Poly) -> Interval:
        if ctx.prec != PRECISION:
            with ctx.workprec(PRECISION):
                return self.bounds(p)
        result = iv.ZERO
        for monomial, coefficient in p.items():
            product = iv.exactly(coefficient)
            for base, exponent in monomial:
                product = iv.mul(product, iv.power(self.atom_bounds(base), exponent))
            result = iv.add(result, product)
        return result

    def atom_bounds(self, atom: Term) -> Interval:
        if atom not in self._bounds:
            spend(2)
            with ctx.workprec(PRECISION):
                result = self._own_bounds(atom)
                key, level, direction = _keyed(po.of_term(atom)) if atom.op == "add" else (atom, 0, 0)
                for known, signs in self._levels.get(key, ()) if not direction else ():
                    low, high = iv.exactly(known)
                    result = iv.meet(
                        result, (-iv.INF if -1 in signs else low, iv.INF if 1 in signs else high)
                    )
                if direction:
                    signs = _turned(self._looked_up(key, level), direction)
                    result = iv.meet(result, iv.NONNEGATIVE if -1 not in signs else iv.WHOLE)
                self._bounds[atom] = result
        return self._bounds[atom]

    def _own_bounds(self, atom: Term) -> Interval:
        op = atom.op
        if op in ("add", "num"):
            return self.bounds(po.of_term(atom))
        if op == "pow" and atom.args[0] is -t.ONE and po.is_whole(po.of_term(atom.args[1])):
            return iv.hull(iv.neg(iv.ONE), iv.ONE)
        if op == "size":
            return iv.ONE[0], iv.INF
        if op == "ind":
            return iv.hull(iv.ZERO, iv.ONE)
        if op == "apply":
            low, high = atom.value.low, atom.value.high
            least = -iv.INF if low is None else iv.exactly(low)[0]
            return least, iv.INF if high is None else iv.exactly(high)[1]
        if op == "mean" and atom.value != OPAQUE:
            inside = self.under(atom).bounds(po.of_term(atom.args[1]))
            return inside if iv.is_finite(inside) else iv.hull(inside, iv.ZERO)
        if op not in iv.OPERATIONS:
            return iv.WHOLE
        args = [self.bounds(po.of_term(arg)) for arg in atom.args]
        return iv.logarithm(*args) if op == "log" and atom.value != OPAQUE else iv.OPERATIONS[op](*args)
