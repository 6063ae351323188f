"""Terms as forms, and the kernel's formulas as formulas about forms.

A law is used only where the signs show its side condition. Otherwise the operation is an atom whose kind
starts with `any`. Means, sums and integrals are taken to be linear: that they converge is the kernel's word.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from fractions import Fraction
from functools import lru_cache
from math import floor

from knnproof.crosscheck.symbolic import forms as f
from knnproof.crosscheck.symbolic import formulas as fo
from knnproof.crosscheck.symbolic import functions as fn
from knnproof.crosscheck.symbolic import ranges as r
from knnproof.crosscheck.symbolic.factors import factored, lowest_terms, reciprocal
from knnproof.crosscheck.symbolic.forms import Form
from knnproof.crosscheck.symbolic.formulas import Formula, Literal
from knnproof.crosscheck.symbolic.signs import SignTable
from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend
from knnproof.kernel.terms import RELATIONS, Term, call

MAX_WRITTEN_OUT = 30
DEFINITIONS: dict[str, Callable[[Term], Term]] = {
    "sinh": lambda u: (call("exp", u) - call("exp", -u)) / 2,
    "cosh": lambda u: (call("exp", u) + call("exp", -u)) / 2,
    "tanh": lambda u: call("sinh", u) / call("cosh", u),
    "tan": lambda u: call("sin", u) / call("cos", u),
    "erf": lambda u: t.ONE - call("erfc", u),
    "ceil": lambda u: -call("floor", -u),
    "sqrt": lambda u: u ** Fraction(1, 2),
    "factorial": lambda u: call("Gamma", u + 1),
}


def _label(name: Term | t.Symbol) -> str:
    """Two things of one name may be declared differently."""
    if isinstance(name, t.Symbol):
        return f"{name!r}{[source.value for source in name.sources]}"
    return f"{name.op} {name.value!r}"


@lru_cache(maxsize=2**10)
def _leaf(term: Term) -> Form:
    if term.op == "num":
        return f.number(term.value)
    if term is t.PI:
        return f.of(fn.PI)
    label = _label(term.value if term.op == "size" else term)
    return f.of(f.atom(term.op, label=label, depends=term.free, whole=t.is_integer(term)))


@lru_cache(maxsize=2**12)
def _height(term: Term) -> int:
    binds = term.op in t.BINDERS and term.args[0].op != "source"
    return max(map(_height, term.args), default=0) + binds


@lru_cache(maxsize=2**10)
def _renamed(binder: Term) -> Term:
    """With a variable that is named after the depth of the binders in its body, as no other is."""
    variable, body, *ends = binder.args
    if variable.op == "source":
        return binder
    new = Term(variable.op, (), f"#bound{_height(body)}")
    return binder.with_args((new, t.substitute(body, {variable: new}), *ends))


class Encoder:
    """`facts` are in force, with `signs` from them. `under` gives the encoder for the body of a binder."""

    def __init__(
        self,
        facts: Container[Term],
        signs: SignTable,
        under: Callable[[Term], Encoder],
        earlier: Encoder | None,
    ) -> None:
        self.facts, self.signs, self.under = facts, signs, under
        #: Forms that met no open question, and so are the same where more is known.
        self._settled: dict[Term, Form] = dict(earlier._settled) if earlier else {}
        self._for_now: dict[Term, Form] = {}
        self._questions = 0

    def __call__(self, term: Term) -> Form:
        if term in self._settled:
            return self._settled[term]
        if term not in self._for_now:
            spend(2)
            before = self._questions
            form = self._form(term)
            if self._questions == before:
                self._settled[term] = form
                return form
            self._for_now[term] = form
        self._questions += 1
        return self._for_now[term]

    def _is(self, form: Form, relation: str) -> bool:
        known = self.signs.of(form) <= RELATIONS[relation]
        if not known:
            self._questions += 1
        return known

    def _form(self, term: Term) -> Form:
        op = term.op
        if op == "apply":
            arguments = (lowest_terms(self(arg)) for arg in term.args)
            symbol, kind = term.value, "predicate" if term.kind == "formula" else "declared"
            whole = t.is_integer(term)
            return f.of(
                f.atom(
                    kind, *arguments, label=_label(symbol), detail=symbol, depends=symbol.sources, whole=whole
                )
            )
        if not term.args:
            return _leaf(term)
        if op in DEFINITIONS:
            return self(DEFINITIONS[op](term.args[0]))
        if op in ("mean", "sum", "integral"):
            self._questions += 1
            return self._linear(_renamed(term))
        if op == "ind":
            return self._event(term.args[0])
        args = [self(arg) for arg in term.args]
        if op in ("sin", "cos", "atan", "erfc"):
            return fn.by_sympy(op, lowest_terms(args[0]))
        form: Form = getattr(self, f"_{op.lower()}")(*args)
        return form

    def _add(self, *args: Form) -> Form:
        return f.total(*args)

    def _neg(self, a: Form) -> Form:
        return -a

    def _mul(self, first: Form, *others: Form) -> Form:
        for other in others:
            first *= other
        return first

    def _div(self, a: Form, b: Form) -> Form:
        return a * (reciprocal(b) if b.terms and self._is(b, "!=") else fn.applied("any inverse", b))

    def _exp(self, a: Form) -> Form:
        return fn.exponential(a)

    def _max(self, a: Form, b: Form) -> Form:
        if self._is(a - b, ">=") or self._is(a - b, "<="):
            return a if self._is(a - b, ">=") else b
        return _extreme("max", a, b)

    def _min(self, a: Form, b: Form) -> Form:
        if self._is(a - b, ">=") or self._is(a - b, "<="):
            return b if self._is(a - b, ">=") else a
        return _extreme("min", a, b)

    def _magnitude(self, a: Form) -> fn.Magnitude:
        content, powers = factored(a)
        found = list(fn.primes(content))
        for base, exponent in powers:
            factor = f.of(base)
            if exponent.denominator == 1 and not self._is(factor, ">="):
                is_negative = self._is(factor, "<=")
                factor = -factor if is_negative else fn.applied("abs", factor, whole=factor.is_whole)
            found.append((factor, exponent))
        return found

    def _abs(self, a: Form) -> Form:
        if self._is(a, ">=") or self._is(a, "<="):
            return a if self._is(a, ">=") else -a
        return fn.raised(self._magnitude(a), 1)

    def _log(self, a: Form) -> Form:
        return fn.logarithm(self._magnitude(a)) if a.terms and self._is(a, ">") else fn.applied("any log", a)

    def _pow(self, base: Form, exponent: Form) -> Form:
        q = exponent.value
        if q is not None and q.denominator == 1:
            try:
                return (base if q >= 0 else self._div(f.ONE, base)) ** abs(int(q))
            except f.TooLarge:
                pass
        if base.terms and self._is(base, ">"):
            return fn.exponential(exponent * self._log(base))
        if self._is(base, ">=") and self._is(exponent, ">"):
            if self._is(base, "=="):
                return f.ZERO
            if q is not None:
                return fn.raised(self._magnitude(base), q)
        if exponent.is_whole and base.terms and self._is(base, "<"):
            return _parity(exponent) * self._pow(-base, exponent)
        steps = exponent.constant
        if (
            exponent.is_whole
            and q is None
            and 0 < steps <= MAX_WRITTEN_OUT
            and self._is(exponent - steps, ">=")
        ):
            return base ** int(steps) * self._pow(base, exponent - steps)
        return fn.applied("any pow", base, exponent)

    def _floor(self, a: Form) -> Form:
        self._questions += 1
        a = lowest_terms(a)
        summands = (f.product(monomial) * c for monomial, c in a.terms.items() if monomial)
        whole = f.total(f.number(floor(a.constant)), *(part for part in summands if part.is_whole))
        low, high = r.floored(self.signs.range(a - whole))
        return whole + (low if low == high else fn.applied("floor", a - whole, whole=True))

    def _gamma(self, a: Form) -> Form:
        """By Gamma(x + 1) = x Gamma(x), at the positive argument that has the least whole number added."""
        if not self._is(a, ">"):
            return fn.applied("any Gamma", a)
        if a.value is not None and a.value.denominator <= 2 and a.value <= 1_000:
            return fn.by_sympy("Gamma", a)
        added = floor(a.constant)
        for steps in range(added, added - 3, -1) if abs(added) <= MAX_WRITTEN_OUT else ():
            if self._is(a - steps, ">"):
                rising = self._mul(f.ONE, *(a - steps + j for j in range(min(steps, 0), max(steps, 0))))
                return fn.applied("Gamma", a - steps) * (rising if steps >= 0 else reciprocal(rising))
        return fn.applied("Gamma", a)

    def _binomial(self, n: Form, k: Form) -> Form:
        if k.value is not None and k.is_whole and k.value <= MAX_WRITTEN_OUT:
            ratios = ((n - j) * Fraction(1, j + 1) for j in range(int(k.value)))
            return self._mul(f.ONE, *ratios) if k.value >= 0 else f.ZERO
        if all(self._is(side + 1, ">") for side in (n, k, n - k)):
            return self._gamma(n + 1) * reciprocal(self._gamma(k + 1) * self._gamma(n - k + 1))
        if n.is_whole and k.is_whole and self._is(n, ">=") and (self._is(k, "<") or self._is(n - k, "<")):
            return f.ZERO
        return fn.applied("any binomial", n, k)

    def _linear(self, binder: Term) -> Form:
        """A mean, a sum or an integral, term by term and with the constant factors outside."""
        variable, body, *ends = binder.args
        limits = [lowest_terms(self(end)) for end in ends]
        length = limits[1] - limits[0] if ends and not any(map(t.is_infinite, ends)) else None
        is_finite_sum = binder.op == "sum" and length is not None
        if binder.op == "sum" and length is not None:
            if not (limits[0].is_whole and limits[1].is_whole):
                return self._whole(binder)
            if length.value is not None and length.value < MAX_WRITTEN_OUT:
                places = (ends[0] + j for j in range(int(length.value) + 1))
                return f.total(*(self(t.substitute(body, {variable: place})) for place in places))
            length = self._max(length + 1, f.ZERO)
        if length == f.ZERO:
            return f.ZERO
        inside = self.under(binder)(body)
        summands = []
        for monomial, c in (lowest_terms(inside) if ends and not is_finite_sum else inside).terms.items():
            moving = tuple(power for power in monomial if variable in power[0].depends)
            fixed = f.product(tuple(power for power in monomial if power not in moving)) * c
            if moving or (ends and length is None):
                parts = (f.product(moving), *limits)
                fixed *= f.of(
                    f.atom(binder.op, *parts, label=_label(variable), detail=variable, binds=variable)
                )
            elif length is not None:
                fixed *= length
            summands.append(fixed)
        return f.total(*summands)

    def _whole(self, term: Term) -> Form:
        """An argument of a predicate. What it binds stays bound, and nothing comes out."""
        if term.op not in t.BINDERS:
            return self._event(term) if term.kind == "formula" else lowest_terms(self(term))
        binder = _renamed(term)
        variable, body, *ends = binder.args
        inside = self.under(binder)
        form = inside._whole(body) if body.kind != "real" else lowest_terms(inside(body))
        parts = (form, *(lowest_terms(self(end)) for end in ends))
        return f.of(f.atom(f"whole {term.op}", *parts, label=_label(variable), binds=variable))

    def _event(self, term: Term) -> Form:
        self._questions += 1
        event = fo.rewritten(self.signs.simplified(self.formula(term, True)), self.signs.core)
        if event in (fo.TRUE, fo.FALSE):
            return f.ONE if event == fo.TRUE else f.ZERO
        depends = (name for literal in fo.literals(event) for name in literal.form.depends)
        return f.of(f.atom("event", label=fo.label(event), detail=event, depends=depends, whole=True))

    def formula(self, term: Term, by_facts: bool = False) -> Formula:
        """With `by_facts`, a part that is one of the facts is simply true."""
        op, args = term.op, term.args
        if by_facts and term in self.facts:
            return fo.TRUE
        if op in RELATIONS:
            return Literal(self(args[0]) - self(args[1]), RELATIONS[op])
        if op in t.CONNECTIVES:
            parts = [self.formula(arg, by_facts) for arg in args]
            if op in ("not", "implies"):
                parts[0] = fo.negation(parts[0])
            return fo.joined(op in ("and", "true"), parts)
        if op == "integer":
            return Literal(self(args[0]) - self._floor(self(args[0])), fo.NULL)
        if op == "apply":
            return Literal(self(term), fo.POSITIVE)
        arguments = map(self._whole, [term] if op == "forall" else args)
        return Literal(f.of(f.atom("predicate", *arguments, label=op)), fo.POSITIVE)


def _extreme(kind: str, a: Form, b: Form) -> Form:
    pair = sorted((lowest_terms(a), lowest_terms(b)), key=lambda form: form.key)
    return fn.applied(kind, *pair, whole=a.is_whole and b.is_whole)


def _parity(exponent: Form) -> Form:
    """-1 to a whole power."""
    odd = f.total(*(f.product(monomial) for monomial, c in exponent.terms.items() if monomial and c % 2))
    return (fn.applied("parity", odd) if odd.terms else f.ONE) * (-1 if exponent.constant % 2 else 1)
