"""Adding multiples of facts to a literal so that its atoms cancel, until what is left is seen to be false.

This is how an induction step goes, or a comparison with a tangent: what is left may need to be factored,
which no search for products would find.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from knnproof.crosscheck.symbolic import forms as f
from knnproof.crosscheck.symbolic import formulas as fo
from knnproof.crosscheck.symbolic.forms import Atom, Form, Number
from knnproof.crosscheck.symbolic.formulas import Formula, Literal
from knnproof.crosscheck.symbolic.roots import signs_on
from knnproof.crosscheck.symbolic.signs import SignTable
from knnproof.kernel.budget import spend
from knnproof.kernel.terms import ANY_SIGN, Signs

#: These are left to factoring. Atoms of the other kinds are the ones to cancel.
_ALGEBRAIC = ("var", "int", "divisor", "radicand", "pi", "size")
_MAX_COMPARED = 12
_MAX_QUADRATIC = 30
#: How often a discriminant is itself taken as a quadratic.
_DISCRIMINANTS = 3
_TRUISM = Literal(f.ZERO, fo.NULL)


def is_false(literal: Literal, signs: SignTable, discriminants: int = _DISCRIMINANTS) -> bool:
    if signs.of(literal.form).isdisjoint(literal.signs):
        return True
    form, allowed = signs.core(literal)
    if len(form.atoms) == 1 and allowed.isdisjoint(signs_on(form, signs.range_of_atom(form.atoms[0]))):
        return True
    return allowed.isdisjoint(_beside_a_term(form, signs) & _as_quadratic(form, signs, discriminants))


def _as_quadratic(form: Form, signs: SignTable, depth: int) -> Signs:
    """a y^2 + b y + c has the sign of a if 4ac - b^2 is not negative. Here y is a power of one atom."""
    for base in form.atoms if depth and len(form.terms) <= _MAX_QUADRATIC else ():
        if base.kind in ("divisor", "radicand"):
            continue
        parts = _by_power(form, base)
        degree = max(parts)
        if degree <= 0 or parts.keys() != {0, Fraction(degree, 2), degree}:
            continue
        a, b, c = parts[degree], parts[Fraction(degree, 2)], parts[0]
        if (way := signs.of(a)) in (fo.POSITIVE, fo.NEGATIVE):
            room, positive = signs.core(Literal(a * c * 4 - b * b, fo.POSITIVE))
            possible = fo.turned(signs.of(room) & _as_quadratic(room, signs, depth - 1), min(positive))
            if -1 not in possible:
                return way | (possible & fo.NULL)
    return ANY_SIGN


def _by_power(form: Form, base: Atom) -> dict[Number, Form]:
    """The coefficient of each power of an atom."""
    parts: dict[Number, Form] = {}
    for monomial, c in form.terms.items():
        powers = dict(monomial)
        exponent = powers.pop(base, 0)
        parts[exponent] = parts.get(exponent, f.ZERO) + f.product(tuple(powers.items())) * c
    return parts


def _beside_a_term(form: Form, signs: SignTable) -> Signs:
    """The terms of exp(2x) - 3 exp(x) have no bounds, but divided by the largest they have."""
    for monomial in form.terms if len(form.terms) <= _MAX_COMPARED else ():
        growing = tuple(
            (base, -exponent) for base, exponent in monomial if base.kind == "exp" and base.depends
        )
        if growing and len(found := signs.range(f.shifted(form, growing)).signs) == 1:
            return found
    return ANY_SIGN


def refuted(literal: Literal, facts: Sequence[Literal], signs: SignTable, depth: int) -> bool:
    """With up to `depth` of the facts."""
    to_cancel = [base for base in literal.form.atoms if base.kind not in _ALGEBRAIC and base.depends]
    if is_false(literal, signs, 0 if to_cancel else _DISCRIMINANTS):
        return True
    if not depth or literal.signs == fo.NONZERO:
        return False
    literal = _upward(literal)
    for base in to_cancel:
        for fact in facts:
            spend()
            if base in fact.form.atoms and (summed := _cancelled(literal, _upward(fact), base, signs)):
                if refuted(summed, [other for other in facts if other is not fact], signs, depth - 1):
                    return True
    return False


def _upward(literal: Literal) -> Literal:
    return Literal(-literal.form, fo.turned(literal.signs, -1)) if 1 not in literal.signs else literal


def _slope(form: Form, base: Atom) -> Form | None:
    """If the form is linear in the atom."""
    parts = _by_power(form, base)
    return parts[1] if parts.keys() <= {0, 1} else None


def _cancelled(a: Literal, b: Literal, base: Atom, signs: SignTable) -> Literal | None:
    """A sum of the two without the atom. Each is at least 0, and is multiplied by what is not negative."""
    own, other = _slope(a.form, base), _slope(b.form, base)
    if own is None or other is None or -1 in a.signs | b.signs:
        return None
    if signs.of(other) == fo.NEGATIVE:
        own, other = -own, -other
    share = signs.of(-own)
    if signs.of(other) != fo.POSITIVE or not (b.signs == fo.NULL or share <= fo.NONNEGATIVE):
        return None
    is_strict = 0 not in a.signs or (0 not in b.signs and 0 not in share)
    return Literal(a.form * other - b.form * own, fo.POSITIVE if is_strict else fo.NONNEGATIVE)


def with_definitions(formula: Formula, facts: Iterable[Formula]) -> Formula:
    """The formula with its value for each atom that an equation among the facts can be solved for."""
    parts = (part for fact in facts for part in fo.conjuncts(fact))
    equations = [part for part in parts if isinstance(part, Literal) and part.signs == fo.NULL]
    while equations:
        form = equations.pop().form
        alone = [b for b in form.atoms if [m for m in form.terms if b in dict(m)] == [((b, 1),)]]
        if alone:
            base = max(alone, key=lambda atom: len(atom.parts))
            value = f.of(base) - form * (1 / Fraction(form.terms[((base, 1),)]))
            formula = with_value(formula, base, value)
            equations = [_with_value(equation, base, value) for equation in equations]
    return formula


def with_value(formula: Formula, base: Atom, value: Form) -> Formula:
    return fo.rewritten(formula, lambda literal: _with_value(literal, base, value))


def _with_value(literal: Literal, base: Atom, value: Form) -> Literal:
    exponents = (e for monomial in literal.form.terms for b, e in monomial if b == base)
    if all(e > 0 and e.denominator == 1 for e in exponents):
        return Literal(f.substituted(literal.form, base, value), literal.signs)
    return literal


def consequences(facts: Iterable[Formula], signs: SignTable) -> Iterator[Literal]:
    """The literals among the facts, and a >= b from each `a > b, or else equations that make a = b`."""
    for part in (part for fact in facts for part in fo.conjuncts(fact)):
        if isinstance(part, Literal):
            yield part
        elif len(part.parts) == 2 and isinstance(strict := part.parts[0], Literal):
            equations = [
                it for it in fo.conjuncts(part.parts[1]) if isinstance(it, Literal) and it.signs == fo.NULL
            ]
            if equations and _vanishes(strict.form, equations, signs):
                yield Literal(strict.form, strict.signs | fo.NULL)


def _vanishes(form: Form, equations: list[Literal], signs: SignTable) -> bool:
    """With the atoms that it can be solved for put in, the form is 0 or has an equation's factors."""
    rest = with_definitions(Literal(form, fo.NULL), equations[1:])
    assert isinstance(rest, Literal)
    core = signs.core(rest)
    return (
        not rest.form.terms
        or core in map(signs.core, equations)
        or with_definitions(core, equations) == _TRUISM
    )
