"""The signs of a polynomial in one atom, from SymPy's count of its real roots."""

from __future__ import annotations

from fractions import Fraction
from math import inf, lcm

import sympy as sp

from knnproof.crosscheck.symbolic import ranges as r
from knnproof.crosscheck.symbolic.forms import Form, rational, remembered
from knnproof.crosscheck.symbolic.formulas import NULL, POSITIVE, turned
from knnproof.crosscheck.symbolic.ranges import Range
from knnproof.kernel.budget import spend
from knnproof.kernel.terms import ANY_SIGN, Signs

MAX_DEGREE = 24
_END_BITS = 48


def signs_on(form: Form, values: Range) -> Signs:
    """The form has one atom, which has these values, and no negative power of it."""
    exponents = [exponent for monomial in form.terms for _, exponent in monomial]
    root = lcm(*(exponent.denominator for exponent in exponents))
    degree = int(max(exponents) * root)
    if min(exponents) < 0 or not 2 <= degree <= MAX_DEGREE:
        return ANY_SIGN
    spend(30 * degree)
    with r.precision(_END_BITS):
        low, high = r.shortened(r.power(values, 1 / Fraction(root)))
    far = 2**_END_BITS
    return _signs(form, root, -inf if low < -far else min(low, far), inf if high > far else max(high, -far))


@remembered
def _signs(form: Form, root: int, low: r.End, high: r.End) -> Signs:
    """In the variable whose power `root` is the atom."""
    if not low < high:
        return ANY_SIGN
    terms = {
        (int(monomial[0][1] * root) if monomial else 0,): rational(c) for monomial, c in form.terms.items()
    }
    polynomial = sp.Poly.from_dict(terms, sp.Dummy(), domain="QQ")
    ends = [None if abs(end) == inf else rational(end) for end in (low, high)]
    inner = r.middle(Range(low, high))
    content, factors = polynomial.sqf_list()
    signs, has_root = turned(POSITIVE, 1 if content > 0 else -1), False
    for factor, multiplicity in factors:
        roots = factor.count_roots(*ends)
        has_root = has_root or roots > 0
        if multiplicity % 2:
            if roots > sum(end is not None and factor.eval(end) == 0 for end in ends):
                return ANY_SIGN
            signs = turned(signs, 1 if factor.eval(rational(inner)) > 0 else -1)
    return signs | NULL if has_root else signs
