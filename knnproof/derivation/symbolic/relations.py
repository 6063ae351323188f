"""SymPy's relations and connectives, with a `simplify` and an `evalf` that keep their meaning.

SymPy 1.14 simplifies both `x*f(1) <= 1` and `x**2*cos(2) <= 1` to True: it drops, or divides by, a
coefficient whose sign it has not asked for. Its `evalf` decides a tight relation by the rounding errors.
"""

from __future__ import annotations

from typing import Any

import sympy as sp

from knnproof.derivation.symbolic.covering import simplified
from knnproof.derivation.symbolic.objects import NoValue
from knnproof.derivation.symbolic.pickling import as_it_stands

#: The last bits of a float, which `evalf` does not trust.
_DOUBTFUL_BITS = 8


def _can_be_compared(side: Any) -> bool:
    """Not if it has no real value, or if SymPy would take a quadrature to two digits for its value."""
    if side.is_extended_real is False or side.has(sp.nan, sp.zoo, NoValue):
        return False
    return not any(part.is_number for part in side.atoms(sp.Integral, sp.Sum))


def _are_apart(left: Any, right: Any) -> bool:
    if not all(side.is_Float or side.is_Rational for side in (left, right)):
        return False
    bits = min((side._prec for side in (left, right) if side.is_Float), default=53)
    return bool(abs(left - right) * 2 ** (bits - _DOUBTFUL_BITS) > (abs(left) + abs(right)) * 1.0)


class _Relation(sp.core.relational.Relational):  # type: ignore[misc]
    """It is equal to SymPy's own relation between the same sides."""

    __slots__ = ()

    def __new__(cls, lhs: Any, rhs: Any, evaluate: bool = True) -> Any:
        lhs, rhs = sp.sympify(lhs, strict=True), sp.sympify(rhs, strict=True)
        if evaluate and _can_be_compared(lhs) and _can_be_compared(rhs):
            if not (found := sp.Rel(lhs, rhs, cls.rel_op)).is_Relational:
                return found
        return sp.Basic.__new__(cls, lhs, rhs)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return as_it_stands(self)

    def __eq__(self, other: Any) -> bool:
        return bool(getattr(other, "rel_op", None) == self.rel_op and other.args == self.args)

    def __hash__(self) -> int:
        return int(sp.Basic.__hash__(self))

    # SymPy finds these three in tables of its own classes, and would leave a subclass facing the wrong way.

    @property
    def reversed(self) -> Any:
        return RELATIONS[_MIRRORED[self.rel_op]](self.rhs, self.lhs, evaluate=False)

    @property
    def reversedsign(self) -> Any:
        return RELATIONS[_MIRRORED[self.rel_op]](-self.lhs, -self.rhs, evaluate=False)

    @property
    def negated(self) -> Any:
        return RELATIONS[_DENIED[self.rel_op]](*self.args, evaluate=False)

    def _eval_simplify(self, **options: Any) -> Any:
        simpler = self.func(*(simplified(side, **options) for side in self.args))
        if not simpler.is_Relational or any(side.has(sp.nan, sp.zoo, NoValue, sp.I) for side in simpler.args):
            return simpler
        difference = simpler.lhs - simpler.rhs
        against_zero = self.func(0 if difference.expand() == 0 else simplified(difference, **options), 0)
        return simpler if against_zero.is_Relational else against_zero

    def evalf(self, n: int = 15, subs: Any = None, **options: Any) -> Any:
        """True or False if the digits leave no doubt, and otherwise the relation between them."""
        exact = [side.subs(subs or {}) for side in self.args]
        if all(side.is_Rational for side in exact):
            return self.func(*exact)
        left, right = (side.evalf(n, **options) for side in exact)
        if _are_apart(left, right):
            return self.func(left, right)
        return self.func(left, right, evaluate=False)

    n = evalf

    def _eval_evalf(self, prec: int) -> Any:
        return self.evalf(max(1, int(prec * 0.3)))


class Equality(_Relation, sp.Equality):  # type: ignore[misc]
    __slots__ = ()


class Unequality(_Relation, sp.Unequality):  # type: ignore[misc]
    __slots__ = ()


class LessThan(_Relation, sp.LessThan):  # type: ignore[misc]
    __slots__ = ()


class StrictLessThan(_Relation, sp.StrictLessThan):  # type: ignore[misc]
    __slots__ = ()


class GreaterThan(_Relation, sp.GreaterThan):  # type: ignore[misc]
    __slots__ = ()


class StrictGreaterThan(_Relation, sp.StrictGreaterThan):  # type: ignore[misc]
    __slots__ = ()


RELATIONS: dict[str, Any] = {
    kind.rel_op: kind
    for kind in (Equality, Unequality, LessThan, StrictLessThan, GreaterThan, StrictGreaterThan)
}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_DENIED = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class _Connective(sp.logic.boolalg.BooleanFunction):  # type: ignore[misc]
    """It simplifies and evaluates its parts one by one."""

    def _eval_simplify(self, **options: Any) -> Any:
        return self.func(*(sp.simplify(part, **options) for part in self.args))

    def evalf(self, n: int = 15, subs: Any = None, **options: Any) -> Any:
        parts = (part.subs(subs or {}) for part in self.args)
        return self.func(*(part.evalf(n, **options) if hasattr(part, "evalf") else part for part in parts))

    n = evalf


class And(_Connective, sp.And):  # type: ignore[misc]
    pass


class Or(_Connective, sp.Or):  # type: ignore[misc]
    pass


class Not(_Connective, sp.Not):  # type: ignore[misc]
    pass
