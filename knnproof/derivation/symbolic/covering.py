"""Keeping SymPy's algorithms out of the parts of an expression that they do not understand.

They take a bound variable for a free one, and simplify a nested part again at every level above it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.core.cache import cacheit
from sympy.core.function import AppliedUndef

_KEPT = ("real", "integer", "positive", "nonnegative", "negative", "nonpositive")


class Opaque(sp.Expr):  # type: ignore[misc]
    """A number that simplifies itself, and that SymPy never evaluates just to learn its sign."""

    __slots__ = ()
    is_number = False

    def simpler(self, **options: Any) -> Any:
        return self._eval_simplify(**options)


def outermost(expression: Any, test: Callable[[Any], bool]) -> list[Any]:
    """The parts that pass the test and lie in no other that does."""
    found, walk = [], sp.preorder_traversal(expression)
    for part in walk:
        if test(part):
            found.append(part)
            walk.skip()
    return list(dict.fromkeys(found))


def around(expression: Any, hidden: Callable[[Any], bool], work: Callable[[Any], Any]) -> Any:
    """Do the work with a symbol of the same sign in the place of each hidden part."""
    covers = {
        part: sp.Dummy(**{word: True for word in _KEPT if getattr(part, f"is_{word}")})
        for part in outermost(expression, hidden)
    }
    return work(expression.xreplace(covers)).xreplace({cover: part for part, cover in covers.items()})


def is_opaque(part: Any) -> bool:
    return isinstance(part, Opaque | AppliedUndef)


@cacheit  # type: ignore[untyped-decorator]
def simplified(expression: Any, **options: Any) -> Any:
    """As `sympy.simplify`, with each opaque part simplified once, by itself."""
    simpler = {
        part: part.simpler(**options)
        if isinstance(part, Opaque)
        else part.func(*(simplified(arg, **options) for arg in part.args))
        for part in outermost(expression, is_opaque)
    }
    return around(expression.xreplace(simpler), is_opaque, lambda rest: sp.simplify(rest, **options))


def constant_factor(body: Any, variable: Any) -> tuple[Any, Any]:
    """The factor of a product in which the variable is not free, and the rest."""
    factors = sp.Mul.make_args(body)
    varying = [factor for factor in factors if variable in factor.free_symbols]
    return sp.Mul(*(factor for factor in factors if factor not in varying)), sp.Mul(*varying)
