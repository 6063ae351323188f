"""Functions of forms. Each caller has seen to it that the arguments are in the domain."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import sympy as sp

from knnproof.crosscheck.symbolic import forms as f
from knnproof.crosscheck.symbolic.factors import lowest_terms, partial_fractions, read
from knnproof.crosscheck.symbolic.forms import Atom, Form, Number, remembered
from knnproof.kernel.budget import uncounted

#: A product of powers of forms that are not negative, each an atom, a number or a sum with no factors.
Magnitude: TypeAlias = list[tuple[Form, Number]]
PI = f.atom("pi")
SYMPY_FUNCTIONS = {"sin": sp.sin, "cos": sp.cos, "atan": sp.atan, "erfc": sp.erfc, "Gamma": sp.gamma}
_KINDS = {function: kind for kind, function in SYMPY_FUNCTIONS.items()}
_TRIAL_DIVISION = 50_000


def applied(kind: str, *args: Form, whole: bool = False) -> Form:
    """A function as an atom, with nothing done to it."""
    return f.of(f.atom(kind, *map(lowest_terms, args), whole=whole))


def single_atom(form: Form) -> Atom | None:
    return form.atoms[0] if len(form.atoms) == 1 and form.terms == {((form.atoms[0], 1),): 1} else None


@remembered
def primes(value: Fraction) -> tuple[tuple[Form, Number], ...]:
    """The size of a rational, as powers of its small primes and of what is left."""
    found = []
    for whole, sign in ((abs(value.numerator), 1), (value.denominator, -1)):
        is_small = whole.bit_length() < 300
        powers = sp.factorint(whole, _TRIAL_DIVISION, True, False, False, False) if is_small else {whole: 1}
        found += [(f.number(int(base)), sign * int(n)) for base, n in powers.items()]
    return tuple(found)


def raised(magnitude: Iterable[tuple[Form, Number]], exponent: Number) -> Form:
    result = f.ONE
    for base, own in magnitude:
        result *= f.product(((single_atom(base) or f.atom("radicand", base), own * exponent),))
    return result


def logarithm(magnitude: Magnitude) -> Form:
    summands = []
    for base, exponent in magnitude:
        inner = single_atom(base)
        is_exponential = inner is not None and inner.kind == "exp"
        summands.append((inner.parts[0] if inner and is_exponential else applied("log", base)) * exponent)
    return f.total(*summands)


def exponential(form: Form) -> Form:
    """A product of one atom for each term, so that the laws of exponents are those of products."""
    result = f.ONE
    for monomial, coefficient in partial_fractions(form).terms.items():
        argument = f.product(monomial)
        inner = single_atom(argument)
        if inner is not None and inner.kind == "log" and -f.MAX_DEGREE <= coefficient <= f.MAX_DEGREE:
            result *= raised([(inner.parts[0], 1)], coefficient)
        else:
            result *= f.product(((f.atom("exp", argument), coefficient),))
    return result


@remembered
def by_sympy(kind: str, argument: Form) -> Form:
    """With whatever symmetries and special values SymPy knows of the function."""
    expr = SYMPY_FUNCTIONS[kind](argument.expr.xreplace({PI.symbol: sp.pi}))
    with uncounted():
        return read(expr, (*argument.atoms, PI), _irrational)


def _irrational(expr: Any, atoms: Sequence[Atom]) -> Form:
    if expr.func in _KINDS:
        return applied(_KINDS[expr.func], read(expr.args[0], atoms, _irrational))
    if expr.is_Pow and not expr.base.is_Symbol:  # The root of a positive constant.
        base, exponent = read(expr.base, atoms, _irrational), Fraction(expr.exp.p, expr.exp.q)
        return raised([(base, 1)] if base.value is None else primes(Fraction(base.value)), exponent)
    return Form(expr.xreplace({sp.pi: PI.symbol}), atoms)
