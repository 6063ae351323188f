"""Terms as SymPy's own expressions, for its calculus, and its answers as terms.

SymPy simplifies as it builds, so an expression equals its term only where the term has a value.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import sympy as sp

from knnproof.crosscheck.symbolic.forms import rational
from knnproof.crosscheck.symbolic.signs import ASSUMPTIONS
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Signs, Term, call

_SAME_NAME = ("exp", "log", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "erf", "erfc", "floor")
_FUNCTIONS = {
    **{name: getattr(sp, name) for name in (*_SAME_NAME, "factorial", "binomial")},
    "add": sp.Add,
    "mul": sp.Mul,
    "pow": sp.Pow,
    "abs": sp.Abs,
    "min": sp.Min,
    "max": sp.Max,
    "ceil": sp.ceiling,
    "Gamma": sp.gamma,
}
_OPERATORS = {function: op for op, function in _FUNCTIONS.items()}
_SPELLED_OUT: dict[str, Callable[..., Any]] = {"neg": lambda a: -a, "div": lambda a, b: a / b, "sqrt": sp.sqrt}


class NoAnswer(Exception):
    """SymPy has none, or none that a term can say."""


class _TooLong(BaseException):
    """It is no `Exception`, since SymPy catches those to try something else."""


@contextmanager
def at_most(calls: int) -> Iterator[None]:
    """SymPy has no limits of its own. Counting its calls stops it at much the same place on any machine."""

    def count(*_: object) -> None:
        nonlocal calls
        calls -= 1
        if calls < 0:
            raise _TooLong

    before = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    except _TooLong:
        raise NoAnswer from None
    finally:
        sys.settrace(before)


class Translation:
    """Each largest part that is constant in the `variables` is one symbol, of which SymPy knows the sign."""

    def __init__(self, variables: dict[Term, Any], signs: Callable[[Term], Signs] | None = None) -> None:
        self._moving, self._signs = set(variables), signs
        self._symbols = dict(variables)

    def expression(self, term: Term) -> Any:
        op, args = term.op, term.args
        if term in self._symbols:
            return self._symbols[term]
        if op == "num":
            return rational(term.value)
        if op == "pi":
            return sp.pi
        if t.is_infinite(term):
            return sp.oo if op == "oo" else -sp.oo
        if self._moving.isdisjoint(term.free) and t.names_in(term):
            return self._symbol(term, self._signs(term) if self._signs else t.ANY_SIGN)
        if op == "integral":
            ends = [self.expression(end) for end in args[2:]]
            inner = t.fresh(args[0], {*term.free, *(known for known in self._symbols if not known.args)})
            self._moving.add(inner)
            variable = self._symbol(inner, t.ANY_SIGN)
            return sp.Integral(self.expression(t.substitute(args[1], {args[0]: inner})), (variable, *ends))
        if op not in _FUNCTIONS and op not in _SPELLED_OUT:
            if term.free.isdisjoint(self._moving):
                return self._symbol(term, t.ANY_SIGN)
            raise NoAnswer
        return (_FUNCTIONS.get(op) or _SPELLED_OUT[op])(*map(self.expression, args))

    def _symbol(self, term: Term, signs: Signs) -> Any:
        assumption = ASSUMPTIONS.get(signs, "real")
        self._symbols[term] = sp.Symbol(f"c{len(self._symbols)}", **{assumption: True})
        return self._symbols[term]

    def term(self, expr: Any) -> Term:
        if expr.is_Symbol:
            return next(term for term, symbol in self._symbols.items() if symbol == expr)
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
