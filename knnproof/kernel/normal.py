"""Normal forms: a term as a sum of products of powers of atoms, equal to it wherever the context holds.

A law is applied only where the context shows its side condition: x/x is 1 once x != 0 is known, and
log(a*b) splits once a*b > 0 is. Until then the operation is an opaque atom. Every power with a positive base
becomes a product of atoms exp(m), one for each product m in its logarithm, so the laws of exponents are
those of polynomials.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import ceil, factorial, floor
from typing import Protocol

from flint import fmpq, fmpz

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import bounded
from knnproof.kernel.budget import spend
from knnproof.kernel.operators import OPAQUE
from knnproof.kernel.polynomials import Exponent, Poly
from knnproof.kernel.terms import RELATIONS, Term, call

MAX_WRITTEN_OUT = 24
_HALF = Fraction(1, 2)
_SQUARED_SINES = {0: 0, 2: Fraction(1, 4), 3: _HALF, 4: Fraction(3, 4), 6: 1}  # of j*pi/12


def _rewritten(term: Term) -> Term | None:
    """Functions that are written with others."""
    if not term.args:
        return None
    op, u = term.op, term.args[0]
    if op in ("sinh", "cosh", "tanh"):
        up, down = call("exp", u), call("exp", -u)
        return (up - down) / (up + down) if op == "tanh" else (up - down if op == "sinh" else up + down) / 2
    if op in ("tan", "erf"):
        return call("sin", u) / call("cos", u) if op == "tan" else t.ONE - call("erfc", u)
    if op in ("ceil", "sqrt"):
        return -call("floor", -u) if op == "ceil" else u**_HALF
    return call("Gamma", u + 1) if op == "factorial" else None


def _applied(op: str, *args: Poly, opaque: bool = False) -> Poly:
    return po.atom(Term(op, tuple(po.to_term(po.cancelled(arg)) for arg in args), OPAQUE if opaque else None))


def _primes(number: fmpq) -> list[tuple[Term, Exponent]]:
    """The size of a rational as powers of its small primes and of what is left."""
    sides = ((abs(number.p), 1), (number.q, -1))
    found = [
        (b, sign * e) for n, sign in sides for b, e in (fmpz(n).factor_smooth(12) if n < 2**256 else [(n, 1)])
    ]
    return [(t.num(int(base)), int(exponent)) for base, exponent in found]


class Knowledge(Protocol):
    """What normal forms ask of the facts in force. `context.Context` answers."""

    free: frozenset[Term]
    normal: Normaliser

    def sign(self, p: Poly) -> t.Signs: ...
    def atom_sign(self, atom: Term) -> t.Signs: ...
    def bounds(self, p: Poly) -> iv.Interval: ...
    def core(self, p: Poly) -> tuple[int, Poly]: ...
    def gap(self, relation: Term) -> Poly: ...
    def decide(self, formula: Term) -> bool | None: ...
    def under(self, binder: Term) -> Knowledge: ...


class Normaliser:
    """Normal forms in one context. Those that met no open question are handed on to its extensions."""

    def __init__(self, context: Knowledge, parent: Normaliser | None) -> None:
        self.context, self._doubts = context, 0
        self._final: dict[Term, Poly] = dict(parent._final) if parent else {}
        self._provisional: dict[Term, Poly] = {}

    def __call__(self, term: Term) -> Poly:
        if term in self._final:
            return self._final[term]
        if term not in self._provisional:
            doubts = self._doubts
            spend(2)
            try:
                found = self._normal(term)
            except (po.TooLarge, t.CaptureError):
                found = po.atom(Term("mul", (term,), OPAQUE))
            if doubts == self._doubts:
                self._final[term] = found
                return found
            self._provisional[term] = found
        self._doubts += 1
        return self._provisional[term]

    def _knows(self, p: Poly, relation: str) -> bool:
        known = self.context.sign(p) <= RELATIONS[relation]
        if not known:
            self._doubts += 1
        return known

    def _normal(self, term: Term) -> Poly:
        op = term.op
        if op == "num":
            return po.constant(term.value)
        if not term.args:
            return po.atom(term)
        if other := _rewritten(term):
            return self(other)
        if op in t.BINDERS:
            return self._binder(term)
        if op == "ind":
            event = self.formula(term.args[0])
            return po.ONE if event is t.TRUE else {} if event is t.FALSE else po.atom(call("ind", event))
        if op == "div":
            return po.times(self(term.args[0]), self._reciprocal(term.args[1]))
        if op == "pow" and (n := po.value(self(term.args[1]))) is not None and n.denominator == 1:
            try:
                return po.power(self(term.args[0]) if n >= 0 else self._reciprocal(term.args[0]), abs(int(n)))
            except po.TooLarge:
                pass
        args = [self(arg) for arg in term.args]
        if op in ("add", "mul", "neg"):
            return (
                po.total(args) if op == "add" else po.times(*args) if op == "mul" else po.scaled(args[0], -1)
            )
        if op == "apply":
            return po.atom(term.with_args(po.to_term(po.cancelled(arg)) for arg in args))
        if op in ("min", "max"):
            gap = po.minus(*args) if op == "max" else po.minus(*args[::-1])
            if self._knows(gap, ">=") or self._knows(gap, "<="):
                return args[0] if self._knows(gap, ">=") else args[1]
            return _applied(op, *sorted(args, key=lambda p: po.to_term(p).key))
        if op in ("sin", "cos", "atan", "erfc"):
            return self._symmetric(op, args[0])
        result: Poly = getattr(self, f"_{op.lower()}")(*args)
        return result

    def _reciprocal(self, term: Term) -> Poly:
        p = self(term)
        if not p or not self._knows(p, "!="):
            return _applied("pow", p, po.constant(-1), opaque=True)
        content, powers = po.factors(p)
        turned = []
        for base, exponent in powers:
            if (
                base.op == "add"
                and exponent.denominator == 1
                and self.context.atom_sign(base) <= RELATIONS["<="]
            ):
                base, content = (
                    po.as_sum(po.scaled(po.of_term(base), -1)),
                    -content if exponent % 2 else content,
                )
            turned.append((base, -exponent))
        return po.scaled(po.product(turned), 1 / content) if content else {}

    def _size(self, p: Poly) -> tuple[fmpq, list[tuple[Term, Exponent]]]:
        """|p| as a number times powers of atoms and sums that are not negative."""
        content, powers = po.factors(p)
        parts: list[tuple[Term, Exponent]] = []
        for base, exponent in powers:
            factor = po.of_term(base)
            if exponent.denominator == 1 and not self._knows(factor, ">="):
                negative = self._knows(factor, "<=")
                base = (
                    po.as_sum(po.scaled(factor, -1))
                    if negative
                    else call("abs", po.to_term(po.primitive(factor)[1]))
                )
            parts.append((base, exponent))
        return abs(content), parts

    def _abs(self, p: Poly) -> Poly:
        if self._knows(p, ">=") or self._knows(p, "<="):
            return p if self._knows(p, ">=") else po.scaled(p, -1)
        content, parts = self._size(p)
        return po.scaled(po.product(parts), content)

    def _log(self, p: Poly) -> Poly:
        if not p or not self._knows(p, ">"):
            return _applied("log", p, opaque=True)
        content, parts = self._size(p)
        logs = [
            po.times(
                po.of_term(base.args[0]) if base.op == "exp" else po.atom(call("log", base)), po.constant(e)
            )
            for base, e in (_primes(content) if content else []) + parts
        ]
        return po.total(logs)

    def _exp(self, p: Poly) -> Poly:
        result = po.ONE
        for monomial, coefficient in po.divided_out(po.cancelled(p)).items():
            argument, exponent = po.to_term({monomial: fmpq(1)}), po.fraction(coefficient)
            factor = po.product([(call("exp", argument), exponent)])
            if argument.op == "log" and argument.value != OPAQUE:
                with suppress(po.TooLarge):
                    factor = po.product([(argument.args[0], exponent)])
            result = po.times(result, factor)
        return result

    def _pow(self, base: Poly, exponent: Poly) -> Poly:
        if base and self._knows(base, ">"):
            return self._exp(po.times(exponent, self._log(base)))
        if self._knows(base, ">=") and self._knows(exponent, ">"):
            if self._knows(base, "=="):
                return {}
            if (q := po.value(exponent)) is not None:
                content, parts = self._size(base)
                return po.product((b, e * q) for b, e in _primes(content) + parts) if content else {}
        if po.is_whole(exponent) and self._knows(base, "<"):
            odd = {monomial: fmpq(1) for monomial, c in exponent.items() if monomial and c.p % 2}
            sign = _applied("pow", po.constant(-1), odd, opaque=True) if odd else po.ONE
            flipped = po.times(sign, self._pow(po.scaled(base, -1), exponent))
            return po.scaled(flipped, -1 if exponent.get((), fmpq(0)).p % 2 else 1)
        steps = po.fraction(exponent.get((), fmpq(0)))
        if po.is_whole(exponent) and len(exponent) > 1 and 0 < steps <= MAX_WRITTEN_OUT:
            if self._knows(rest := po.minus(exponent, po.constant(steps)), ">="):
                return po.times(po.power(base, int(steps)), self._pow(base, rest))
        return _applied("pow", base, exponent, opaque=True)

    def _floor(self, p: Poly) -> Poly:
        if (number := po.value(p)) is not None:
            return po.constant(floor(number))
        p = po.cancelled(p)
        whole = {m: c if m else fmpq(c.floor()) for m, c in p.items() if not m or po.is_whole({m: c})}
        rest = po.minus(p, whole)
        low, high = iv.OPERATIONS["floor"](self.context.bounds(rest))
        self._doubts += 1
        known = low == high and abs(low) < 2**60
        return po.total([whole, po.constant(iv.rational(low)) if known else _applied("floor", rest)])

    def _symmetric(self, op: str, p: Poly) -> Poly:
        p = po.cancelled(p)
        if op in ("sin", "cos") and p.keys() <= {((t.PI, 1),)}:
            twelfths = (12 * po.fraction(p.get(((t.PI, 1),), fmpq(0))) + (6 if op == "cos" else 0)) % 24
            if (nearest := min(twelfths % 12, -twelfths % 12)) in _SQUARED_SINES:
                return po.scaled(
                    self(t.num(_SQUARED_SINES[int(nearest)]) ** _HALF), 1 if twelfths < 12 else -1
                )
        if not p:
            return po.ONE if op == "erfc" else {}
        if not self._knows(p, ">=") and (self._knows(p, "<=") or p[po.leading(p)] < 0):
            mirrored = self._symmetric(op, po.scaled(p, -1))
            return mirrored if op == "cos" else po.minus(po.constant(2 if op == "erfc" else 0), mirrored)
        return po.scaled(po.atom(t.PI), fmpq(1, 4)) if op == "atan" and p == po.ONE else _applied(op, p)

    def _gamma(self, p: Poly) -> Poly:
        if not self._knows(p, ">"):
            return _applied("Gamma", p, opaque=True)
        number = po.value(p)
        if number is not None and number.denominator == 1 and number <= 1_000:
            return po.constant(factorial(int(number) - 1))
        if number == _HALF:
            return po.product([(t.PI, _HALF)])
        whole = floor(po.fraction(p.get((), fmpq(0))))
        for steps in (whole, whole - 1, whole - 2):
            start = po.to_term(po.minus(p, po.constant(steps)))
            if abs(steps) <= MAX_WRITTEN_OUT and self._knows(po.of_term(start), ">"):
                if steps == 0:
                    break
                rising = t.mul(*(start + j for j in range(min(steps, 0), max(steps, 0))))
                return self(call("Gamma", start) * rising if steps > 0 else call("Gamma", start) / rising)
        return _applied("Gamma", p)

    def _binomial(self, top: Poly, below: Poly) -> Poly:
        n, k, count = po.to_term(top), po.to_term(below), po.value(below)
        if count is not None and count.denominator == 1 and count <= MAX_WRITTEN_OUT:
            return self(t.mul(*((n - j) / (j + 1) for j in range(int(count))))) if count >= 0 else {}
        if all(self._knows(self(side + 1), ">") for side in (n, k, n - k)):
            return self(call("factorial", n) / (call("factorial", k) * call("factorial", n - k)))
        if po.is_whole(top) and po.is_whole(below) and self._knows(top, ">="):
            if self._knows(below, "<") or self._knows(self(n - k), "<"):
                return {}
        return _applied("binomial", top, below, opaque=True)

    def _opened(self, binder: Term) -> tuple[Term, Normaliser]:
        """The binder with normal limits and a variable named after its height, and the normaliser inside."""
        variable, body, *ends = binder.args
        if variable.op != "source":
            height = len(
                {
                    sub.args[0]
                    for sub in t.subterms(body)
                    if sub.op in t.BINDERS and sub.args[0].op != "source"
                }
            )
            renamed = Term(variable.op, (), f"#{height}")
            if renamed in binder.free or renamed in self.context.free:
                renamed = t.fresh(renamed, binder.free | self.context.free)
            variable, body = renamed, t.substitute(body, {variable: renamed})
        ends = [end if t.is_infinite(end) else po.to_term(po.cancelled(self(end))) for end in ends]
        binder = binder.with_args((variable, body, *ends))
        self._doubts += 1
        return binder, self.context.under(binder).normal

    def _binder(self, term: Term) -> Poly:
        """Factors that do not vary come out. A finite sum, or a mean of bounded parts, also splits."""
        binder, inside = self._opened(term)
        variable, body, *ends = binder.args
        finite_sum = term.op == "sum" and ends[1] is not t.INFINITY
        count = po.value(self(ends[1] - ends[0])) if ends and not any(map(t.is_infinite, ends)) else None
        if finite_sum and not all(po.is_whole(self(end)) for end in ends):
            return po.atom(self._kept(term))
        if finite_sum and count is not None and count < MAX_WRITTEN_OUT:
            return self(t.add(*(t.substitute(body, {variable: ends[0] + j}) for j in range(ceil(count) + 1))))
        p = inside(body)
        if not p or (count == 0 and term.op == "integral"):
            return {}

        def apart(powers: po.Monomial) -> tuple[Poly, Poly]:
            fixed = po.product((b, e) for b, e in powers if variable not in b.free)
            return fixed, po.product((b, e) for b, e in powers if variable in b.free)

        parts = [(po.scaled(fixed, c), moving) for m, c in p.items() for fixed, moving in [apart(m)]]
        if not finite_sum and not (
            term.op == "mean" and all(inside._is_bounded(m, variable) for _, m in parts)
        ):
            content, powers = po.factors(p)
            parts = [(po.scaled(apart(powers)[0], content), apart(powers)[1])]
        found = []
        for fixed, moving in parts:
            if ends:  # What holds on a range that may be empty need not hold outside it.
                fixed = self(po.to_term(fixed))
            if moving != po.ONE or any(map(t.is_infinite, ends)):
                fixed = po.times(fixed, po.atom(binder.with_args((variable, po.to_term(moving), *ends))))
            elif ends:
                length = ends[1] - ends[0]
                fixed = po.times(fixed, self(call("max", length + 1, 0) if finite_sum else length))
            found.append(fixed)
        return po.total(found)

    def _is_bounded(self, p: Poly, source: Term) -> bool:
        by_shape = bounded(po.to_term(p), frozenset({source}))
        return bool(self.context.decide(by_shape)) or iv.is_finite(self.context.bounds(p))

    def _kept(self, term: Term) -> Term:
        """An argument of a predicate: normal inside, but with its outermost binders left in place."""
        if term.op not in t.BINDERS:
            return self.formula(term) if term.kind == "formula" else po.to_term(po.cancelled(self(term)))
        binder, inside = self._opened(term)
        variable, body, *ends = binder.args
        whole = body.op in ("lambda", "forall") or body.kind == "formula"
        return binder.with_args((variable, inside._kept(body) if whole else po.to_term(inside(body)), *ends))

    def formula(self, formula: Term) -> Term:
        """An equivalent formula, the same one for formulas that differ by algebra or by positive factors."""
        op, args = formula.op, formula.args
        known = self.context.decide(formula)
        self._doubts += 1
        if known is not None:
            return t.TRUE if known else t.FALSE
        if op in RELATIONS:
            direction, core = self.context.core(self.context.gap(formula))
            content, core = po.primitive(core)
            signs = frozenset(sign * direction * (1 if content > 0 else -1) for sign in RELATIONS[op])
            return t.rel(po.to_term(core), t.RELATION_OF[signs], 0)
        if op in ("and", "or"):
            return (t.all_of if op == "and" else t.any_of)(*t.ordered(set(map(self.formula, args))))
        if op in ("not", "implies"):
            return t.any_of(t.negation(self.formula(args[0])), *map(self.formula, args[1:]))
        return self.predicate(formula)

    def predicate(self, formula: Term) -> Term:
        """A formula that arithmetic cannot look into, with normal arguments."""
        if formula.op == "forall":
            return self._kept(formula)
        binds = formula.op in ("finite", "diverges")
        return formula.with_args(
            self._kept(a) if binds or a.op == "lambda" else po.to_term(self(a)) for a in formula.args
        )
