"""Sums of products of powers of atoms, with rational coefficients and rational exponents.

An atom is a term that is not looked into here. Whoever makes a power vouches that the atom is not 0 if the
exponent is negative, and not negative if it is fractional. Two kinds of atom are special: a sum, or a
number, is an atom only where its power cannot be multiplied out, as in (x + 1)^(-1) and 2^(1/2).
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import floor, gcd, lcm
from types import MappingProxyType
from typing import TypeAlias
from weakref import WeakKeyDictionary

from flint import fmpq, fmpq_mpoly_ctx

from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend, uncounted
from knnproof.kernel.terms import Term

Exponent: TypeAlias = Fraction | int
Monomial: TypeAlias = tuple[tuple[Term, Exponent], ...]
Poly: TypeAlias = Mapping[Monomial, fmpq]

MAX_PRODUCTS = 6_000
MAX_DEGREE = 64
MAX_BITS = 40_000
ONE: Poly = MappingProxyType({(): fmpq(1)})
#: The search and the judge both read this table, so it holds copies that cannot be changed.
_POLYS: WeakKeyDictionary[Term, Poly] = WeakKeyDictionary()
#: By the id of a polynomial, which its entry keeps in use.
_RECENT: dict[int, tuple[Poly, Term]] = {}


class TooLarge(OverflowError):
    """Multiplying this out would take more room than it is worth."""


def fraction(value: fmpq) -> Exponent:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


def constant(value: fmpq | Exponent) -> Poly:
    return (
        {(): value if isinstance(value, fmpq) else fmpq(value.numerator, value.denominator)} if value else {}
    )


def atom(term: Term) -> Poly:
    return {((term, 1),): fmpq(1)}


def value(p: Poly) -> Exponent | None:
    """The number that `p` is, if it is one."""
    return 0 if not p else fraction(p[()]) if len(p) == 1 and () in p else None


def atoms(p: Poly) -> list[Term]:
    return t.ordered({base for monomial in p for base, _ in monomial})


def total(parts: Iterable[Poly]) -> Poly:
    result: dict[Monomial, fmpq] = {}
    for part in parts:
        for monomial, coefficient in part.items():
            result[monomial] = result[monomial] + coefficient if monomial in result else coefficient
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def scaled(p: Poly, factor: fmpq | int) -> Poly:
    return {monomial: coefficient * factor for monomial, coefficient in p.items()} if factor else {}


def minus(p: Poly, q: Poly) -> Poly:
    return total([p, scaled(q, -1)])


def product(powers: Iterable[tuple[Term, Exponent]]) -> Poly:
    """A product of powers of atoms, multiplied out as far as it goes."""
    exponents: dict[Term, Exponent] = {}
    for base, exponent in powers:
        exponents[base] = exponents.get(base, 0) + exponent
    kept, whole = [], []
    for base in t.ordered(exponents):
        exponent = exponents[base]
        if base.op == "num" or (base.op == "add" and exponent >= 1):
            whole.append(power(of_term(base), floor(exponent)))
            exponent -= floor(exponent)
        if exponent:
            kept.append((base, exponent.numerator if exponent.denominator == 1 else exponent))
    return times({tuple(kept): fmpq(1)}, *whole)


def times(p: Poly, *others: Poly) -> Poly:
    for q in others:
        if len(p) * len(q) > MAX_PRODUCTS:
            raise TooLarge
        spend(1 + len(p) * len(q) // 2)
        p = total(
            [
                scaled(product(m + n), a * b) if m and n else {m or n: a * b}
                for m, a in p.items()
                for n, b in q.items()
            ]
        )
    return p


def power(p: Poly, n: int) -> Poly:
    """A whole power. A negative one only of a single product."""
    if len(p) == 1:
        [(monomial, coefficient)] = p.items()
        if abs(n) * (coefficient.height_bits() - 1) > MAX_BITS or abs(n) > 2**60:
            raise TooLarge
        return scaled(product((base, exponent * n) for base, exponent in monomial), coefficient**n)
    if not 0 <= n <= MAX_DEGREE:
        raise TooLarge
    return times(ONE, *[p] * n)


def _rank(monomial: Monomial) -> tuple[Exponent, list[tuple[int, Exponent]]]:
    return sum(exponent for _, exponent in monomial), [
        (base.key, exponent) for base, exponent in monomial[::-1]
    ]


def leading(p: Poly) -> Monomial:
    return max(p, key=_rank) if len(p) > 1 else next(iter(p))


def _number(value: fmpq) -> Term:
    return t.ONE if value == 1 else t.num(fraction(value))


def to_term(p: Poly) -> Term:
    """The term that `p` stands for. `of_term` gives `p` back."""
    if id(p) in _RECENT:
        return _RECENT[id(p)][1]
    summands = []
    for monomial in sorted(p, key=_rank, reverse=True) if len(p) > 1 else p:
        powers = (base if exponent == 1 else base**exponent for base, exponent in monomial)
        summands.append(t.mul(_number(p[monomial]), *powers))
    term = t.add(*summands)
    if len(_RECENT) > 8_000:
        _RECENT.clear()
    _RECENT[id(p)] = p, term
    if term.op in ("add", "mul") or (term.op == "pow" and term.value is None):
        kept = _POLYS[term] = MappingProxyType(dict(p))
        _RECENT[id(kept)] = kept, term
    return term


def as_sum(p: Poly) -> Term:
    """`p` as an atom of the kind that sums are, even if it has only one term."""
    term = to_term(p) if len(p) > 1 else Term("add", (to_term(p),))
    _POLYS[term] = MappingProxyType(dict(p))
    return term


def of_term(term: Term) -> Poly:
    """For a term that `to_term` made."""
    return constant(term.value) if term.op == "num" else _POLYS.get(term) or atom(term)


def primitive(p: Poly) -> tuple[fmpq, Poly]:
    """`p` as a number times a sum with coprime whole coefficients, the leading one positive."""
    content = fmpq(gcd(*(int(c.p) for c in p.values())), lcm(*(int(c.q) for c in p.values())))
    content = content if p[leading(p)] > 0 else -content
    return content, scaled(p, 1 / content)


def together(p: Poly, keep: str = "") -> tuple[Poly, dict[Term, Exponent]]:
    """`p` as a numerator times negative powers of atoms. Atoms whose op is `keep` stay where they are."""
    lowest: dict[Term, Exponent] = {}
    for monomial in p:
        for base, exponent in monomial:
            if exponent < lowest.get(base, 0) and base.op != keep:
                lowest[base] = exponent
    clearing = tuple((base, -exponent) for base, exponent in lowest.items())
    return total([scaled(product(m + clearing), c) for m, c in p.items()]) if lowest else p, lowest


def common_unit(exponents: Iterable[Exponent]) -> Fraction:
    """The largest rational of which all are whole multiples."""
    found = list(exponents)
    return Fraction(gcd(*(e.numerator for e in found)), lcm(*(e.denominator for e in found)))


def _irreducibles(p: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    bases = atoms(p)
    rows = [[dict(monomial).get(base, 0) for base in bases] for monomial in p]
    units = [common_unit(column) for column in zip(*rows, strict=True)]
    units = [Fraction(1) if unit.denominator == 1 and unit <= MAX_DEGREE else unit for unit in units]
    degrees = [tuple(int(e / unit) for e, unit in zip(row, units, strict=True)) for row in rows]
    if max(map(sum, degrees)) == 1 or max(map(sum, degrees)) > MAX_DEGREE or len(p) > 300:
        return fmpq(1), [(p, 1)]
    content, parts = (
        fmpq_mpoly_ctx.get(("x", len(bases))).from_dict(dict(zip(degrees, p.values(), strict=True))).factor()
    )

    def powers(row: Iterable[int]) -> Poly:
        return product(
            (base, int(degree) * unit) for base, degree, unit in zip(bases, row, units, strict=True)
        )

    return content, [
        (total([scaled(powers(row), c) for row, c in part.terms()]), int(n)) for part, n in parts
    ]


def factors(p: Poly) -> tuple[fmpq, Monomial]:
    """`p` as a number times powers of atoms and of sums, with common factors cancelled."""
    if len(p) <= 1:
        return next(((coefficient, monomial) for monomial, coefficient in p.items()), (fmpq(0), ()))
    spend(5 + 3 * len(p))
    with uncounted():
        return _factors(to_term(p))


@lru_cache(maxsize=2**11)
def _factors(term: Term) -> tuple[fmpq, Monomial]:
    p, found = together(of_term(term))
    if not p:
        return fmpq(0), ()
    shared = {base: min(dict(monomial).get(base, 0) for monomial in p) for base in atoms(p)}
    p = {tuple((b, e - shared[b]) for b, e in monomial if e != shared[b]): c for monomial, c in p.items()}
    for base, exponent in shared.items():
        found[base] = found.get(base, 0) + exponent
    content, parts = _irreducibles(p) if len(p) > 1 else (p[()], [])
    for part, multiplicity in parts:
        scale, part = primitive(part)
        if to_term(scaled(part, -1)) in found:
            scale, part = -scale, scaled(part, -1)
        content *= scale**multiplicity
        for base, exponent in [(to_term(part), 1)] if len(part) > 1 else next(iter(part)):
            found[base] = found.get(base, 0) + exponent * multiplicity
    return content, tuple((base, found[base]) for base in t.ordered(found) if found[base])


def cancelled(p: Poly) -> Poly:
    """`p` over one denominator, in lowest terms."""
    if not any(base.op == "add" and exponent < 0 for monomial in p for base, exponent in monomial):
        return p
    content, powers = factors(p)
    return scaled(product(powers), content)


def divided_out(p: Poly) -> Poly:
    """`p` with improper fractions split, so that d/(d + 2) is 1 - 2/(d + 2)."""
    for _ in range(MAX_DEGREE):
        for monomial, base in ((m, base) for m in p for base, e in m if base.op == "add" and e <= -1):
            divisor, exponents = of_term(base), dict(monomial)
            lead = leading(divisor)
            if all(e.denominator == 1 and exponents.get(b, 0) >= e for b, e in lead):
                # Add (monomial/lead) * divisor cancelled, and subtract it multiplied out.
                rest = tuple((b, e - dict(lead).get(b, 0)) for b, e in monomial)
                nothing = minus(product((*rest, (base, 1))), times(product(rest), divisor))
                p = total([p, scaled(nothing, p[monomial] / divisor[lead])])
                break
        else:
            break
    return p


def is_whole(p: Poly) -> bool:
    return all(
        c.q == 1 and all(t.is_integer(b) and e.denominator == 1 and e > 0 for b, e in m) for m, c in p.items()
    )
