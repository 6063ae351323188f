"""Derivatives and limits, as SymPy computes them. A closed-form integral is checked through those."""

from __future__ import annotations

from functools import lru_cache

import sympy as sp

from knnproof.crosscheck.symbolic.expressions import Translation, at_most
from knnproof.crosscheck.symbolic.facts import Facts
from knnproof.kernel.terms import Signs, Term

MAX_CALLS = 1_500_000


@lru_cache(maxsize=2**9)
def derivative(body: Term, variable: Term) -> Term:
    symbol = sp.Symbol("x", real=True)
    translation = Translation({variable: symbol})
    with at_most(MAX_CALLS):
        return translation.term(sp.diff(translation.expression(body), symbol))


def limit(function: Term, facts: Facts) -> Term:
    """As the argument falls to 0."""

    def signs(constant: Term) -> Signs:
        return facts.encoder.signs.of(facts.encoder(constant))

    (variable, body), symbol = function.args, sp.Symbol("u", positive=True)
    translation = Translation({variable: symbol}, signs)
    with at_most(MAX_CALLS):
        return translation.term(sp.limit(translation.expression(body), symbol, 0, "+"))
