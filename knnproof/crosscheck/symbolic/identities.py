"""That some literals cannot hold together: multiples of their products, which SymPy expands to 0.

Each product is not negative and one of them is positive, so their sum cannot be 0.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import prod
from typing import NamedTuple

import sympy as sp
from flint import fmpq

from knnproof.crosscheck.symbolic import forms as f
from knnproof.crosscheck.symbolic.forms import Atom, Form, Monomial, Number, remembered
from knnproof.crosscheck.symbolic.formulas import NONZERO, NULL, Literal, turned
from knnproof.crosscheck.symbolic.multipliers import Row, contradiction
from knnproof.crosscheck.symbolic.signs import SignTable
from knnproof.kernel.budget import spend
from knnproof.kernel.terms import ANY_SIGN, RELATION_OF

MAX_ROWS = 1_500
MAX_TERMS = 200


class Product(NamedTuple):
    """Forms whose product is `>`, `>=` or `==` 0."""

    factors: tuple[Form, ...]
    relation: str


_UNIT = Product((), ">")


def _upright(literal: Literal) -> Product | None:
    form, signs = literal
    if signs in (NONZERO, ANY_SIGN) or not signs:
        return None
    if -1 in signs:
        form, signs = -form, turned(signs, -1)
    return Product((form,), RELATION_OF[signs])


def _times(a: Product, b: Product) -> Product:
    relations = (a.relation, b.relation)
    relation = "==" if "==" in relations else ">=" if ">=" in relations else ">"
    return Product(tuple(sorted(a.factors + b.factors, key=lambda form: form.key)), relation)


@remembered
def _joined(a: Monomial, b: Monomial, sign: int = 1) -> Monomial:
    exponents: dict[Atom, Number] = dict(a)
    for base, exponent in b:
        total = exponents.get(base, 0) + sign * exponent
        exponents[base] = int(total) if total.denominator == 1 else total
    return tuple(sorted(power for power in exponents.items() if power[1]))


@remembered
def _coefficients(factors: tuple[Form, ...]) -> Mapping[Monomial, fmpq]:
    """A quick estimate of what SymPy will find."""
    if not factors:
        return {(): fmpq(1)}
    found: dict[Monomial, fmpq] = defaultdict(fmpq)
    for monomial, c in _coefficients(factors[1:]).items():
        for other, d in factors[0].terms.items():
            found[_joined(monomial, other)] += c * fmpq(d.numerator, d.denominator)
    return {monomial: c for monomial, c in found.items() if c}


@remembered
def _is_identity(shares: tuple[tuple[Product, Fraction], ...]) -> bool:
    if any(share < 0 and product.relation != "==" for product, share in shares):
        return False
    if not any(share > 0 and product.relation == ">" for product, share in shares):
        return False
    summands = (
        reduce(f.multiplied_out, (form.expr for form in product.factors), f.rational(share))
        for product, share in shares
    )
    return sp.Add(*summands) is sp.S.Zero


class Identities:
    """Each round adds the products that could cancel a term which is not yet matched."""

    def __init__(self, literals: Iterable[Literal], signs: SignTable, aims: Iterable[Form]) -> None:
        self._signs = signs
        self._facts = list(dict.fromkeys(filter(None, map(_upright, literals))))
        self._products = dict.fromkeys([_UNIT, *self._facts])
        self._signed: set[Monomial] = set()
        self._matched: set[Monomial] = set()
        self._unmatched = list(dict.fromkeys(monomial for form in aims for monomial in form.terms))
        self._nonzero = {b for fact in self._facts for m in fact.factors[0].terms for b, e in m if e < 0}
        self._holding: dict[Atom, list[tuple[Product, Monomial]]] = defaultdict(list)
        for fact in self._facts:
            terms = fact.factors[0].terms
            for monomial in terms if len(terms) > 1 or fact.relation == "==" else ():
                if monomial:
                    self._holding[monomial[0][0]].append((fact, monomial))

    def found(self) -> bool:
        for product in list(self._products):
            for monomial in _coefficients(product.factors):
                if monomial not in self._signed:
                    self._signed.add(monomial)
                    if signed := self._with_its_sign(monomial):
                        self._products[signed] = None
        products = list(self._products)
        spend(len(products))
        shares = contradiction([Row(_coefficients(p.factors), p.relation) for p in products])  # type: ignore[arg-type]
        if shares is None:
            return False
        spend(20 * len(shares))
        return _is_identity(tuple((products[n], Fraction(int(c.p), int(c.q))) for n, c in shares.items()))

    def _with_its_sign(self, monomial: Monomial) -> Product | None:
        if not monomial:
            return _UNIT
        return _upright(Literal(f.as_written(monomial), self._signs.of_monomial(monomial)))

    def widen(self, depth: int) -> bool:
        """Whether there was anything to add."""
        before = len(self._products)
        self._matched.update(self._unmatched)
        for monomial in filter(None, self._unmatched):
            for product in self._containing(monomial, depth):
                size = prod(len(form.terms) for form in product.factors)
                if len(self._products) < MAX_ROWS and size <= MAX_TERMS and product not in self._products:
                    spend(size // 4)
                    self._products[product] = None
        self._products.update(dict.fromkeys(self._squares()))
        present = (monomial for product in self._products for monomial in _coefficients(product.factors))
        self._unmatched = [monomial for monomial in dict.fromkeys(present) if monomial not in self._matched]
        return len(self._products) > before

    def _containing(self, monomial: Monomial, depth: int) -> Iterator[Product]:
        """Products of up to `depth` facts and a monomial, which have this monomial among their terms."""
        exponents = dict(monomial)
        for fact, own in (entry for base in exponents for entry in self._holding.get(base, ())):
            spend()
            if not all(self._divides(base, e, exponents.get(base, 0)) for base, e in own):
                continue
            rest = _joined(monomial, own, -1)
            if fact.relation == "==":
                yield _times(fact, Product((f.as_written(rest),), "=="))
                continue
            if signed := self._with_its_sign(rest):
                yield _times(fact, signed)
            if depth > 1:
                yield from (_times(fact, other) for other in self._containing(rest, depth - 1))

    def _divides(self, base: Atom, exponent: Number, into: Number) -> bool:
        """Whether the quotient has a value. A power that is absent is not brought in."""
        if not into:
            return False
        rest = into - exponent
        is_nonzero = base in self._nonzero or 0 not in self._signs.of_atom(base)
        return rest >= 0 or is_nonzero

    def _squares(self) -> Iterator[Product]:
        """(a - b)^2 and (a + b)^2, where all three of their terms are present."""
        present = self._matched
        roots = [tuple((b, e // 2) for b, e in m) for m in sorted(present) if all(e % 2 == 0 for _, e in m)]
        for a, b in combinations(roots if () in roots else [(), *roots], 2):
            if _joined(a, b) in present:
                for sign in (1, -1):
                    root = Form(f.as_written(a).expr + sign * f.as_written(b).expr, (x for x, _ in a + b))
                    yield Product((root, root), ">=")


def definition(base: Atom) -> Literal:
    """That a divisor or a radicand is what it stands for."""
    inside = base.parts[0]
    return Literal(Form(base.symbol - inside.expr, (base, *inside.atoms)), NULL)
