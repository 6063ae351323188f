"""Expanded SymPy expressions in atoms, with rational coefficients and exponents.

An atom is a SymPy symbol that stands for something which is no sum or product. So SymPy never sees a
quotient or a logarithm whose domain it could lose. Whoever gives an atom a negative exponent vouches that it
is not 0, and for a fractional one that it is not negative.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from hashlib import blake2b
from math import floor, gcd, lcm
from typing import Any, TypeAlias, TypeVar, cast

import sympy as sp

from knnproof.kernel.budget import spend, uncounted
from knnproof.kernel.terms import Term

MAX_PRODUCTS = 2_500
MAX_DEGREE = 64
MAX_BITS = 12_000
Number: TypeAlias = Fraction | int
Monomial: TypeAlias = "tuple[tuple[Atom, Number], ...]"
_Function = TypeVar("_Function", bound=Callable[..., Any])
_CACHES: list[Any] = []


def remembered(function: _Function) -> _Function:
    _CACHES.append(lru_cache(maxsize=2**13)(function))
    return cast(_Function, _CACHES[-1])


def forget() -> None:
    """What one claim left is of little use to the next, and would slow every garbage collection."""
    for cache in _CACHES:
        cache.cache_clear()


class TooLarge(OverflowError):
    """SymPy would take too long to expand this."""


class Atom(str):
    """Its text is a digest of what it stands for, so atoms sort alike in every process.

    Two kinds stand for their one part: a `divisor`, which has only negative whole exponents, and a
    `radicand`, which has only exponents between 0 and 1.
    """

    kind: str
    parts: tuple[Form, ...]
    detail: Any
    depends: frozenset[Term]
    is_whole: bool
    symbol: Any


def atom(
    kind: str,
    *parts: Form,
    label: str = "",
    detail: Any = None,
    depends: Iterable[Term] = (),
    binds: Term | None = None,
    whole: bool = False,
) -> Atom:
    """The kind, the label and the parts must tell it from every other atom."""
    text = " ".join([label, *(part.key for part in parts)])
    made = Atom(f"{kind}_{_digest(text)}")
    made.kind, made.parts, made.detail, made.is_whole = kind, parts, detail, whole
    made.depends = frozenset(depends).union(*(part.depends for part in parts)) - {binds}
    made.symbol = _symbol(str(made))
    return made


_symbol = remembered(sp.Symbol)


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=10).hexdigest()


def _plain(number: Any) -> Number:
    return int(number.p) if number.q == 1 else Fraction(number.p, number.q)


def rational(number: Number) -> Any:
    return sp.Rational(number.numerator, number.denominator)


class Form:
    """`expr` is SymPy's, and `terms` is read off it."""

    def __init__(self, expr: Any, atoms: Iterable[Atom]) -> None:
        named: dict[str, Atom] = {known: known for known in atoms}
        terms = {}
        for summand in sp.Add.make_args(expr) if expr is not sp.S.Zero else ():
            coefficient, rest = summand.as_coeff_Mul()
            if max(abs(coefficient.p), coefficient.q).bit_length() > MAX_BITS:
                raise TooLarge
            powers = (factor.as_base_exp() for factor in sp.Mul.make_args(rest) if factor is not sp.S.One)
            terms[tuple(sorted((named[base.name], _plain(e)) for base, e in powers))] = _plain(coefficient)
        self.expr = expr
        self.terms: Mapping[Monomial, Number] = dict(sorted(terms.items()))
        self.atoms = tuple(sorted({base for monomial in terms for base, _ in monomial}))
        self.key = _digest(repr(self.terms))
        #: The number that it is, if it is one.
        self.value: Number | None = None if self.atoms else self.constant

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.key == other.key

    def __repr__(self) -> str:
        return str(self.expr)

    @property
    def constant(self) -> Number:
        return self.terms.get((), 0)

    @cached_property
    def depends(self) -> frozenset[Term]:
        return frozenset[Term]().union(*(base.depends for base in self.atoms))

    @cached_property
    def is_whole(self) -> bool:
        return all(
            coefficient.denominator == 1
            and all(b.is_whole and e.denominator == 1 and e > 0 for b, e in powers)
            for powers, coefficient in self.terms.items()
        )

    def __add__(self, other: Form | Number) -> Form:
        return total(self, _lifted(other))

    def __sub__(self, other: Form | Number) -> Form:
        return total(self, -_lifted(other))

    def __neg__(self) -> Form:
        return self * -1

    def __mul__(self, other: Form | Number) -> Form:
        other = _lifted(other)
        size = len(self.terms) * len(other.terms)
        if size > MAX_PRODUCTS:
            raise TooLarge
        if 1 in (self.value, other.value):
            return self if other.value == 1 else other
        spend(1 + 2 * size)
        return _times(self, other)

    def __pow__(self, n: int) -> Form:
        """A negative power only of a single product."""
        if len(self.terms) == 1:
            [(monomial, coefficient)] = self.terms.items()
            if (
                abs(n) * (max(abs(coefficient.numerator), coefficient.denominator).bit_length() - 1)
                > MAX_BITS
            ):
                raise TooLarge
            return product(tuple((b, e * n) for b, e in monomial)) * Fraction(coefficient) ** n
        if not 0 <= n <= MAX_DEGREE:
            raise TooLarge
        result = ONE
        for _ in range(n):
            result *= self
        return result


@remembered
def number(value: Number) -> Form:
    return Form(rational(value), ())


ZERO, ONE = number(0), number(1)


def _lifted(value: Form | Number) -> Form:
    return value if isinstance(value, Form) else number(value)


def total(*forms: Form) -> Form:
    spend(sum(len(form.terms) for form in forms))
    return _total(forms)


@remembered
def _total(forms: tuple[Form, ...]) -> Form:
    return Form(sp.Add(*(form.expr for form in forms)), (base for form in forms for base in form.atoms))


@remembered
def _times(a: Form, b: Form) -> Form:
    return _opened(Form(multiplied_out(a.expr, b.expr), a.atoms + b.atoms))


def multiplied_out(a: Any, b: Any) -> Any:
    """What `expand` does to a product of two expanded sums, without its search for other things to do."""
    return sp.Add(*(x * y for x in sp.Add.make_args(a) for y in sp.Add.make_args(b)))


@remembered
def as_written(powers: Monomial) -> Form:
    """A product in which divisors and radicands keep whatever exponents they are given."""
    return Form(sp.Mul(*(base.symbol ** rational(e) for base, e in powers)), (base for base, _ in powers))


@remembered
def product(powers: Monomial) -> Form:
    return _opened(as_written(powers))


def of(base: Atom) -> Form:
    return product(((base, 1),))


def shifted(form: Form, powers: Monomial) -> Form:
    """The form times a product, whose exponents may be any that cancel the form's own."""
    return _times(form, as_written(powers))


def _stays(base: Atom, exponent: Number) -> bool:
    return 0 < exponent < 1 if base.kind == "radicand" else base.kind != "divisor" or exponent < 0


def _opened(form: Form) -> Form:
    """With what divisors and radicands stand for, wherever that can be multiplied out."""
    if all(_stays(*power) for monomial in form.terms for power in monomial):
        return form
    summands = []
    with uncounted():  # The callers remember the result, and count the same whether they do or not.
        for monomial, coefficient in form.terms.items():
            kept = tuple((b, e if _stays(b, e) else e - floor(e)) for b, e in monomial)
            summand = as_written(kept) * coefficient
            for base, exponent in (power for power in monomial if not _stays(*power)):
                inside = base.parts[0]
                summand *= inside ** floor(exponent) if exponent > 0 else _inverse(inside) ** -floor(exponent)
            summands.append(summand)
        return total(*summands)


def _inverse(form: Form) -> Form:
    if len(form.terms) == 1:
        return form**-1
    content, rest = primitive(form)
    return product(((atom("divisor", rest), -1),)) * (1 / content)


@remembered
def primitive(form: Form) -> tuple[Fraction, Form]:
    """The form as a number times one with coprime whole coefficients, of which the last is positive."""
    coefficients = list(form.terms.values())
    content = Fraction(gcd(*(c.numerator for c in coefficients)), lcm(*(c.denominator for c in coefficients)))
    content = content if coefficients[-1] > 0 else -content
    return content, _times(form, number(1 / content))


def substituted(form: Form, base: Atom, value: Form) -> Form:
    """The atom's exponents must be whole and positive, unless the value is 1."""
    if base not in form.atoms:
        return form
    spend(5 * len(form.terms) * len(value.terms))
    return _substituted(form, base, value)


@remembered
def _substituted(form: Form, base: Atom, value: Form) -> Form:
    with uncounted():
        return total(
            *(
                product(tuple(power for power in monomial if power[0] != base))
                * coefficient
                * value ** int(dict(monomial).get(base, 0))
                for monomial, coefficient in form.terms.items()
            )
        )
