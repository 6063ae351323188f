"""Terms as SymPy's own expressions, for its calculus, and its answers as terms.

SymPy simplifies as it builds, so an expression equals its term only where the term has a value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import sympy as sp

from knnproof.crosscheck.symbolic.facts import Facts
from knnproof.crosscheck.symbolic.forms import rational
from knnproof.crosscheck.symbolic.signs import ASSUMPTIONS
from knnproof.derivation.symbolic.counting import CallCounter, TooManyCalls
from knnproof.derivation.sympy_out import FUNCTIONS
from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend
from knnproof.kernel.terms import Term, call

MAX_HEIGHT = 1_000
CALLS_IN_A_UNIT = 20
_OPERATORS = {function: op for op, function in FUNCTIONS.items()}
_SPELLED_OUT: dict[str, Callable[..., Any]] = {"neg": lambda a: -a, "div": lambda a, b: a / b}


class NoAnswer(Exception):
    """SymPy has none, or none that a term can say."""


@contextmanager
def at_most(calls: int) -> Iterator[None]:
    """Raises `NoAnswer` if SymPy takes more, or gives up in one of its ways."""
    counter = CallCounter()
    try:
        with counter.allowing(calls):
            yield
    except (TooManyCalls, NotImplementedError, sp.PoleError, ValueError, TypeError):
        raise NoAnswer from None
    spend(counter.calls // CALLS_IN_A_UNIT)


class Translation:
    """Each largest part that is constant in the `variables` is one symbol, with the sign that the facts show.

    Only short numbers stay numbers: SymPy would work out a power of a long one, however long that took.
    """

    def __init__(self, variables: dict[Term, Any], facts: Facts) -> None:
        self._variables, self._encoder = dict(variables), facts.encoder
        self.constants: dict[Term, Any] = {}

    def expression(self, term: Term) -> Any:
        if term in self._variables:
            return self._variables[term]
        if t.is_infinite(term):
            return sp.oo if term.op == "oo" else -sp.oo
        if term.free.isdisjoint(self._variables):
            return self._constant(term)
        if term.op == "integral":
            return self.integral(term)
        function = FUNCTIONS.get(term.op) or _SPELLED_OUT.get(term.op)
        if function is None:
            raise NoAnswer
        return function(*map(self.expression, term.args))

    def integral(self, term: Term) -> Any:
        variable, body, *ends = term.args
        inner = t.fresh(variable, term.free.union(self._variables, *(part.free for part in self.constants)))
        self._variables[inner] = sp.Symbol(f"v{len(self._variables)}", real=True)
        integrand = self.expression(t.substitute(body, {variable: inner}))
        return sp.Integral(integrand, (self._variables[inner], *map(self.expression, ends)))

    def _constant(self, term: Term) -> Any:
        form = self._encoder(term)
        if form.value is not None and max(abs(form.value.numerator), form.value.denominator) <= MAX_HEIGHT:
            return rational(form.value)
        assumption = ASSUMPTIONS.get(self._encoder.signs.of(form), "real")
        return self.constants.setdefault(term, sp.Symbol(f"c{len(self.constants)}", **{assumption: True}))

    def term(self, expr: Any) -> Term:
        for term, symbol in (self._variables | self.constants).items():
            if symbol == expr:
                return term
        if expr.is_Rational:
            return t.num(Fraction(expr.p, expr.q))
        if expr in (sp.pi, sp.E):
            return t.PI if expr is sp.pi else call("exp", 1)
        if expr.func is sp.Integral and len(expr.limits) == 1:
            [(variable, *ends)] = expr.limits
            return call("integral", self.term(variable), self.term(expr.function), *map(self.term, ends))
        args = [self.term(arg) for arg in expr.args]
        if expr.func is sp.sign:
            return call("ind", t.rel(args[0], ">", 0)) - call("ind", t.rel(args[0], "<", 0))
        if expr.func is sp.Heaviside:  # A derivative is asked for only away from the kink.
            return call("ind", t.rel(args[0], ">", 0))
        if expr.func not in _OPERATORS or (expr.func in (sp.Min, sp.Max) and len(args) > 2):
            raise NoAnswer
        return call(_OPERATORS[expr.func], *args)
