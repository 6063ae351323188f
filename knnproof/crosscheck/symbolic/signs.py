"""The sign and the range of a form, as far as they can be seen at a glance from some literals."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, reduce
from math import ceil, floor, inf
from typing import Any

import sympy as sp

from knnproof.crosscheck.symbolic import forms as f
from knnproof.crosscheck.symbolic import ranges as r
from knnproof.crosscheck.symbolic.factors import factored
from knnproof.crosscheck.symbolic.forms import Atom, Form, Monomial, Number, remembered
from knnproof.crosscheck.symbolic.formulas import (
    FALSE,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    TRUE,
    Formula,
    Literal,
    rewritten,
    turned,
)
from knnproof.crosscheck.symbolic.ranges import Range
from knnproof.kernel.budget import spend, uncounted
from knnproof.kernel.terms import ANY_SIGN, Signs, Term

#: A fact in more atoms than this gives no bounds on them.
MAX_LINKED = 3
_LONG = 2**32
ASSUMPTIONS = {
    POSITIVE: "positive",
    NEGATIVE: "negative",
    NONNEGATIVE: "nonnegative",
    NONPOSITIVE: "nonpositive",
    NULL: "zero",
    NONZERO: "nonzero",
    ANY_SIGN: "real",
}
_BY_SIGNS_ALONE = {"abs": sp.Abs, "atan": sp.atan, "min": sp.Min, "max": sp.Max}


@cache
def _of_result(operation: Callable[..., Any], *operands: Signs) -> Signs:
    """What SymPy's assumptions make of an operation on numbers with these signs."""
    if not all(operands):
        return frozenset()
    result = operation(*(sp.Dummy(**{ASSUMPTIONS[signs]: True}) for signs in operands))
    answers = ((-1, result.is_negative), (0, result.is_zero), (1, result.is_positive))
    return frozenset(sign for sign, answer in answers if answer is not False)


def _square(number: Any) -> Any:
    return number**2


def _of_power(signs: Signs, exponent: Number) -> Signs:
    if exponent < 0:
        signs &= NONZERO
    if exponent.denominator > 1:
        return signs & NONNEGATIVE
    return signs if exponent % 2 else _of_result(_square, signs)


@remembered
def _levelled(form: Form) -> tuple[Form, Fraction, Fraction]:
    """A line, a level and a slope such that the form is slope*(line - level)."""
    with uncounted():
        slope, line = f.primitive(form - form.constant)
    return line, -form.constant / slope, slope


def tightened(literal: Literal) -> Literal:
    """A whole number above 1/2 is at least 1."""
    if literal.form.value is not None or literal.signs in (NULL, NONZERO):
        return literal
    line, level, slope = _levelled(literal.form)
    signs = turned(literal.signs, slope)
    if not line.is_whole or (0 in signs and level.denominator == 1):
        return literal
    if 1 in signs:
        return Literal(line - (floor(level) + 1), NONNEGATIVE)
    return Literal(line - (ceil(level) - 1), NONPOSITIVE)


class SignTable:
    """Immutable, apart from caches. `inside` gives the table that holds under a mean over a source."""

    def __init__(self, inside: Callable[[Term], SignTable], earlier: SignTable | None = None) -> None:
        self.inside = inside
        self._levels: dict[Form, tuple[tuple[Fraction, Signs], ...]] = (
            dict(earlier._levels) if earlier else {}
        )
        self._signs: dict[Form, Signs] = {}
        self._atom_signs: dict[Atom, Signs] = {}
        self._atom_ranges: dict[Atom, Range] = {}

    def knowing(self, literal: Literal, inside: Callable[[Term], SignTable] | None = None) -> SignTable:
        table = SignTable(inside or self.inside, self)
        table._note(literal)
        table._note(self.core(literal))
        if 0 not in literal.signs:
            for base, _ in factored(literal.form)[1]:
                table._note(Literal(f.of(base), NONZERO))
        for bound in self._bounds_from(literal):
            table._note(bound)
        return table

    def _bounds_from(self, literal: Literal) -> Iterator[Literal]:
        """From m >= j + 1, and j >= 1 before it, m >= 2."""
        form, signs = literal
        if signs == NONZERO or not 1 < len(form.atoms) <= MAX_LINKED:
            return
        for monomial, c in form.terms.items():
            if len(monomial) == 1 and monomial[0][1] == 1 and monomial[0][0].kind in ("var", "int"):
                own = f.product(monomial) * c
                low, high = self.range(form - own)
                if -1 not in signs and abs(high) < inf and high.denominator < _LONG:
                    yield Literal(own + high, signs | POSITIVE)
                if 1 not in signs and abs(low) < inf and low.denominator < _LONG:
                    yield Literal(own + low, signs | NEGATIVE)

    def _note(self, literal: Literal) -> None:
        form, signs = tightened(literal)
        if form.value is None:
            line, level, slope = _levelled(form)
            entry = level, turned(signs, slope)
            if entry not in self._levels.get(line, ()):
                self._levels[line] = (*self._levels.get(line, ()), entry)

    def _noted(self, form: Form) -> Signs:
        if form.value is not None:
            return ANY_SIGN
        line, level, slope = _levelled(form)
        possible = ANY_SIGN
        for known, signs in self._levels.get(line, ()):
            if known == level:
                possible &= signs
            elif signs <= (NONNEGATIVE if known > level else NONPOSITIVE):
                possible &= POSITIVE if known > level else NEGATIVE
        return turned(possible, slope)

    def core(self, literal: Literal) -> Literal:
        """An equivalent literal, without denominators or factors whose sign is known."""
        content, powers = factored(literal.form)
        direction, kept = (content > 0) - (content < 0), []
        for base, exponent in powers:
            signs = _of_power(self.of_atom(base), exponent)
            if signs in (POSITIVE, NEGATIVE):
                direction *= min(signs)
            else:
                kept.append((base, 2 if exponent % 2 == 0 else 1))
        if not direction:
            return literal
        scale, form = f.primitive(f.product(tuple(kept)))
        return Literal(form, turned(literal.signs, direction * scale))

    def simplified(self, formula: Formula) -> Formula:
        return rewritten(formula, self._settled)

    def _settled(self, literal: Literal) -> Formula:
        possible = self.of(literal.form)
        if possible.isdisjoint(literal.signs):
            return FALSE
        return TRUE if possible <= literal.signs else literal

    def of(self, form: Form) -> Signs:
        """The signs that the form may have."""
        if form.value is not None:
            return turned(POSITIVE, form.value)
        if form not in self._signs:
            possible = self._term_by_term(form)
            if len(possible) > 1:
                content, powers = factored(form)
                possible &= turned(self.of_monomial(powers), content)
            if len(possible) > 1:
                core, signs = self.core(Literal(form, POSITIVE))
                possible &= turned(self._term_by_term(core), min(signs))
            self._signs[form] = possible
        return self._signs[form]

    def _term_by_term(self, form: Form) -> Signs:
        spend(1 + len(form.terms))
        possible = NULL
        for monomial, coefficient in form.terms.items():
            possible = _of_result(sp.Add, possible, turned(self.of_monomial(monomial), coefficient))
        if len(possible) > 1:
            possible &= self._noted(form)
        return possible & self.range(form).signs if len(possible) > 1 else possible

    def of_monomial(self, monomial: Monomial) -> Signs:
        possible = POSITIVE
        for base, exponent in monomial:
            possible = _of_result(sp.Mul, possible, _of_power(self.of_atom(base), exponent))
        return possible

    def of_atom(self, base: Atom) -> Signs:
        if base not in self._atom_signs:
            possible = self._by_nature(base)
            if len(possible) > 1:
                possible &= self._noted(f.of(base)) & self.range_of_atom(base).signs
            self._atom_signs[base] = possible
        return self._atom_signs[base]

    def _by_nature(self, base: Atom) -> Signs:
        kind, parts = base.kind, base.parts
        if kind in ("divisor", "radicand"):
            return self._term_by_term(parts[0])
        if kind in ("exp", "Gamma", "erfc"):
            return POSITIVE
        if kind == "log":
            return self.of(parts[0] - 1)
        if kind in _BY_SIGNS_ALONE:
            return _of_result(_BY_SIGNS_ALONE[kind], *map(self.of, parts))
        return NONNEGATIVE if kind == "any pow" and self.of(parts[0]) <= NONNEGATIVE else ANY_SIGN

    def range(self, form: Form) -> Range:
        result = r.point(0)
        for monomial, coefficient in form.terms.items():
            spend(1 + len(monomial))
            factors = (r.power(self.range_of_atom(base), exponent) for base, exponent in monomial)
            result = r.plus(result, reduce(r.times, factors, r.point(coefficient)))
            if result == r.EVERYTHING:
                break
        return result

    def range_of_atom(self, base: Atom) -> Range:
        if base not in self._atom_ranges:
            result = self._own_range(base)
            if (form := f.of(base)).value is None:
                line, level, slope = _levelled(form)
                for known, signs in self._levels.get(line, ()):
                    noted = Range(
                        -inf if -1 in signs else known - level, inf if 1 in signs else known - level
                    )
                    result = r.common(result, r.times(noted, r.point(slope)))
            self._atom_ranges[base] = result
        return self._atom_ranges[base]

    def _own_range(self, base: Atom) -> Range:
        if base.kind == "mean":
            return self.inside(base.detail).range(base.parts[0])
        if base.kind == "declared":
            low, high = base.detail.low, base.detail.high
            return Range(-inf if low is None else low, inf if high is None else high)
        if base.kind in _FIXED_RANGES:
            return _FIXED_RANGES[base.kind]
        if base.kind in _RANGES:
            return _RANGES[base.kind](*map(self.range, base.parts))
        return r.EVERYTHING


def _any_power(base: Range, exponent: Range) -> Range:
    if base.low < 0 or exponent.low < 0:
        return r.EVERYTHING
    return r.around(r.point(0), r.monotone(sp.exp, r.times(exponent, r.logarithm(base))))


_FIXED_RANGES = {"size": Range(1, inf), "event": r.UNIT, "predicate": r.UNIT, "parity": Range(-1, 1)}
_RANGES: dict[str, Callable[..., Range]] = {
    "divisor": lambda a: a,
    "radicand": lambda a: a,
    **r.OF_FUNCTIONS,
    "any pow": _any_power,
}
