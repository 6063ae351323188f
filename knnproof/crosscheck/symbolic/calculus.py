"""Derivatives and limits, as SymPy computes them. A closed-form integral is checked through those."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

import sympy as sp
from sympy.series.gruntz import gruntz

from knnproof.crosscheck.symbolic.expressions import NoAnswer, Translation, at_most
from knnproof.crosscheck.symbolic.facts import Facts
from knnproof.kernel.budget import uncounted
from knnproof.kernel.terms import Term

MAX_CALLS = 600_000


@lru_cache(maxsize=2**9)
@uncounted()
def derivative(body: Term, variable: Term) -> Term:
    symbol = sp.Symbol("x", real=True)
    translation = Translation({variable: symbol}, Facts())
    with at_most(MAX_CALLS):
        return translation.term(sp.diff(translation.expression(body), symbol))


def limit(function: Term, facts: Facts) -> Term:
    """As the argument falls to 0. By Gruntz's method: a short cut of `sp.limit` takes erfc(1/u) to 2."""
    (variable, body), symbol = function.args, sp.Symbol("u", positive=True)
    translation = Translation({variable: symbol}, facts)
    with at_most(MAX_CALLS):
        expression = translation.expression(body)
        if not expression.has(sp.floor, sp.ceiling, sp.Integral):
            with suppress(NoAnswer):  # Where it is continuous, as most are, its value at 0 is the limit.
                return translation.term(expression.xreplace({symbol: sp.S.Zero}))
        return translation.term(gruntz(expression, symbol, 0, "+"))
