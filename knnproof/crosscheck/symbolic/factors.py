"""Forms as products, in lowest terms and in partial fractions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

from knnproof.crosscheck.symbolic import forms as f
from knnproof.crosscheck.symbolic.forms import Atom, Form, Monomial, Number, remembered
from knnproof.kernel.budget import spend, uncounted

MAX_FACTORED_TERMS = 200
MAX_FRACTION_DEGREE = 8


def factored(form: Form) -> tuple[Fraction, Monomial]:
    """A number and powers of atoms. Each factor that is a sum comes as a divisor, with any whole exponent."""
    spend(3 * len(form.terms))
    return _factored(form)


@remembered
def _factored(form: Form) -> tuple[Fraction, Monomial]:
    powers: dict[Atom, Number] = defaultdict(int)
    with uncounted():
        # Clearing a divisor multiplies it out, which may bring in the divisors that it holds.
        while shared := _shared(form):
            form = f.shifted(form, tuple((base, -exponent) for base, exponent in shared))
            for base, exponent in shared:
                powers[base] += exponent
        if form.value is not None:
            content = Fraction(form.value)
        else:
            content, parts = _irreducible(form)
            for part, multiplicity in parts:
                powers[f.atom("divisor", part)] += multiplicity
    return content, tuple(sorted(power for power in powers.items() if power[1])) if content else ()


def _shared(form: Form) -> Monomial:
    rows = [dict(monomial) for monomial in form.terms]
    least = ((base, min(row.get(base, 0) for row in rows)) for base in form.atoms)
    return tuple(power for power in least if power[1])


def _irreducible(form: Form) -> tuple[Fraction, list[tuple[Form, int]]]:
    """The factors are only suggested, so that SymPy multiplies them out again."""
    parts = [(f.primitive(part)[1], multiplicity) for part, multiplicity in _suggested(form)]
    whole = f.ONE
    for part, multiplicity in parts:
        whole *= part**multiplicity
    content, rest = f.primitive(form)
    if parts and whole in (rest, -rest):
        return content if whole == rest else -content, parts
    return content, [(rest, 1)]


def _suggested(form: Form) -> list[tuple[Form, int]]:
    """By FLINT. SymPy's own factoring is random, and takes minutes over a dozen variables."""
    rows = [[dict(monomial).get(base, 0) for base in form.atoms] for monomial in form.terms]
    units = [_unit(column) for column in zip(*rows, strict=True)]
    degrees = [tuple(int(e / unit) for e, unit in zip(row, units, strict=True)) for row in rows]
    if not 1 < max(map(sum, degrees)) <= f.MAX_DEGREE or len(rows) > MAX_FACTORED_TERMS:
        return []
    coefficients = (fmpq(c.numerator, c.denominator) for c in form.terms.values())
    ring = fmpq_mpoly_ctx.get(("y", len(units)))
    _, parts = ring.from_dict(dict(zip(degrees, coefficients, strict=True))).factor()
    if len(parts) == 1 and parts[0][1] == 1:
        return []

    def summand(row: Iterable[int], coefficient: fmpq) -> Form:
        powers = tuple((b, int(n) * unit) for b, n, unit in zip(form.atoms, row, units, strict=True) if n)
        return f.product(powers) * Fraction(int(coefficient.p), int(coefficient.q))

    return [(f.total(*(summand(*term) for term in part.terms())), int(n)) for part, n in parts]


def _unit(exponents: tuple[Number, ...]) -> Fraction:
    """The power of an atom that is to be the variable."""
    unit = Fraction(gcd(*(e.numerator for e in exponents)), lcm(*(e.denominator for e in exponents)))
    return Fraction(1) if unit.denominator == 1 and unit <= f.MAX_DEGREE else unit


def reciprocal(form: Form) -> Form:
    """Of a form that is not 0."""
    content, powers = factored(form)
    return f.product(tuple((base, -exponent) for base, exponent in powers)) * (1 / content)


def _divisors(form: Form) -> list[Atom]:
    return [base for base in form.atoms if base.kind == "divisor"]


def lowest_terms(form: Form) -> Form:
    if not _divisors(form):
        return form
    content, powers = factored(form)
    return f.product(powers) * content


def read(expr: Any, atoms: Sequence[Atom], other: Callable[[Any, Sequence[Atom]], Form] = Form) -> Form:
    """A rational function, whose denominators are not 0, of the atoms' symbols and of what `other` reads."""
    if expr.is_Add:
        return f.total(*(read(arg, atoms, other) for arg in expr.args))
    if expr.is_Mul:
        first, rest = expr.as_two_terms()
        return read(first, atoms, other) * read(rest, atoms, other)
    if expr.is_Pow and not expr.base.is_Symbol and expr.exp.is_Integer:
        base = read(expr.base, atoms, other)
        return (base if expr.exp > 0 else reciprocal(base)) ** abs(int(expr.exp))
    return other(expr, atoms)


def partial_fractions(form: Form) -> Form:
    """For an exponent: the terms of a sum must be those of its summands, as in d/(d + 2) = 1 - 2/(d + 2)."""
    form = lowest_terms(form)
    divisors = _divisors(form)
    inside = sorted({base for divisor in divisors for base in divisor.parts[0].atoms})
    if not divisors:
        return form
    spend(100 * len(form.terms))
    summands = []
    for monomial, coefficient in form.terms.items():
        fraction = tuple((b, e) for b, e in monomial if b in divisors or (b in inside and e.denominator == 1))
        rest = tuple(power for power in monomial if power not in fraction)
        summands.append(_apart(fraction) * f.product(rest) * coefficient)
    return f.total(*summands)


@remembered
def _apart(fraction: Monomial) -> Form:
    form = f.product(fraction)
    sums = {base: base.parts[0] for base in _divisors(form)}
    exponents = [e for part in sums.values() for monomial in part.terms for _, e in monomial]
    exponents += [e for _, e in fraction]
    if not sums or any(e.denominator > 1 or abs(int(e)) > MAX_FRACTION_DEGREE for e in exponents):
        return form
    atoms = sorted({*form.atoms, *(base for part in sums.values() for base in part.atoms)} - sums.keys())
    expr = form.expr.xreplace({base.symbol: part.expr for base, part in sums.items()})
    with uncounted():
        if len(atoms) == 1:
            return read(sp.apart(expr, atoms[0].symbol), atoms)
        # In several variables, `apart` would divide by differences that may be 0.
        above, below = expr.as_numer_denom()
        [quotient], remainder = _divided(above, below, [base.symbol for base in atoms])
        return read(quotient, atoms) + read(remainder, atoms) * read(1 / below, atoms)


def _divided(above: Any, below: Any, symbols: list[Any]) -> tuple[list[Any], Any]:
    quotients, remainder = sp.reduced(above, [below], *symbols, domain="QQ")
    return quotients or [sp.S.Zero], remainder
