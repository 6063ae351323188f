"""SymPy's sums and integrals, which stay as they are where its own would go wrong.

SymPy 1.14 integrates `Min(u**2, sqrt(r**2 - u**2))` to a wrong value, takes a bound variable out of its mean,
and runs for minutes on `s**alpha*exp(-s**2)` over (0, 1) before it tries the method that works.
"""

from __future__ import annotations

from itertools import combinations, pairwise
from typing import Any

import sympy as sp
from sympy.core.evalf import PrecisionExhausted
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from knnproof.derivation.symbolic.covering import Opaque, around, constant_factor, is_opaque, simplified
from knnproof.derivation.symbolic.objects import Indicator

#: A longer sum is not written out.
MAX_TERMS = 2_000
_KINKS = (sp.Abs, sp.Min, sp.Max, Indicator)
_ROUGH = (Opaque, sp.floor, sp.ceiling, *_KINKS)


class _OverARange(Opaque):
    """It is equal to the `plain` one of SymPy with the same arguments."""

    __slots__ = ()
    plain: Any

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, self.plain) and bool(other.args == self.args)

    def __hash__(self) -> int:
        return int(sp.Basic.__hash__(self))

    def _parts(self) -> tuple[Any, Any, Any, Any]:
        """The body, the variable and the ends, of the outermost range."""
        *inner, outer = self.limits
        return self.func(self.function, *inner) if inner else self.function, *outer

    def _pieces(self) -> list[Any] | None:
        """Simpler terms that add up to it, if there are any."""
        raise NotImplementedError

    def _is_rough(self) -> bool:
        body, variable, _, _ = self._parts()
        return any(variable in part.free_symbols for part in body.atoms(*_ROUGH))

    def _by_sympy(self, **hints: Any) -> Any:
        body, variable, low, high = self._parts()

        def is_hidden(part: Any) -> bool:
            return (is_opaque(part) or isinstance(part, _ROUGH)) and variable not in part.free_symbols

        def worked_out(parts: Any) -> Any:
            return self.plain(parts[0], (variable, *parts[1:])).doit(**hints)

        try:
            found = around(sp.Tuple(body, low, high), is_hidden, worked_out)
        except (ValueError, TypeError, NotImplementedError, sp.PolynomialError):
            return self
        unfinished = any(not isinstance(part, Opaque) for part in found.atoms(sp.Sum, sp.Integral))
        return self if unfinished or found.has(sp.nan) else found

    def doit(self, **hints: Any) -> Any:
        if any(len(limit) != 3 for limit in self.limits):
            return self.plain(*self.args).doit(**hints)
        if (pieces := self._pieces()) is not None:
            return sp.Add(*(piece.doit(**hints) for piece in pieces))
        body, variable, low, high = self._parts()
        if hints.get("deep", True):
            body, low, high = (part.doit(**hints) for part in (body, low, high))
        again = self.func(body, (variable, low, high))
        if not isinstance(again, _OverARange):
            return again
        if (pieces := again._pieces()) is not None:
            return sp.Add(*(piece.doit(**hints) for piece in pieces))
        return again if again._is_rough() else again._by_sympy(**{"heurisch": False, **hints})

    def simpler(self, **options: Any) -> Any:
        if options.get("doit", True) and not (closed := self.doit()).has(_OverARange):
            return simplified(closed, **options)
        if any(len(limit) != 3 for limit in self.limits):
            return self
        body, variable, low, high = self._parts()
        factor, rest = constant_factor(simplified(body, **options), variable)
        return factor * self.func(rest, (variable, simplified(low, **options), simplified(high, **options)))

    def _eval_simplify(self, **options: Any) -> Any:
        return self.simpler(**options)

    def _eval_evalf(self, prec: int) -> Any:
        """A number only if SymPy vouches for all of its digits."""
        if self.free_symbols or self.has(AppliedUndef):
            return None
        digits = int(prec * 0.302) + 2
        if (pieces := self._pieces()) is not None:
            return sp.Add(*pieces).evalf(digits)
        try:
            found = None if self._is_rough() else self.plain(*self.args).evalf(digits, strict=True)
        except (PrecisionExhausted, ValueError, TypeError, ZeroDivisionError):
            found = None
        if found is not None and found.is_Number:
            return found
        exact = self.doit()
        return None if exact.has(Opaque) else exact.evalf(digits)


class Sum(_OverARange, sp.Sum):  # type: ignore[misc]
    __slots__ = ()
    plain = sp.Sum

    def _eval_simplify(self, **options: Any) -> Any:
        """It stays a sum, and apart from other sums: SymPy's `sum_combine` raises otherwise."""
        return self.func(simplified(self.function, **options), *self.limits)

    def _pieces(self) -> list[Any] | None:
        body, variable, low, high = self._parts()
        count = high - low + 1
        if not count.is_Integer or not 0 <= count <= MAX_TERMS:
            return None
        return [body.subs(variable, low + step) for step in range(count)]


class Integral(_OverARange, sp.Integral):  # type: ignore[misc]
    __slots__ = ()
    plain = sp.Integral

    def _pieces(self) -> list[Any] | None:
        """It is cut where an indicator jumps or `Abs`, `Min` or `Max` bends, if those are known numbers."""
        body, variable, low, high = self._parts()
        kinks = [kink for kink in body.atoms(*_KINKS) if variable in kink.free_symbols]
        kinks = [kink for kink in kinks if kink.atoms(*_ROUGH) == {kink}]
        if not kinks or not (low.is_comparable and high.is_comparable):
            return None
        kink = min(kinks, key=sp.default_sort_key)
        switches = [switch.as_poly(variable) for switch in _switches(kink)]
        if not all(
            switch is not None and (switch.domain.is_ZZ or switch.domain.is_QQ) for switch in switches
        ):
            return None
        start, stop = sorted((low, high))
        roots = {root for switch in switches for root in switch.real_roots() if start < root < stop}
        pieces = []
        for left, right in pairwise([start, *sorted(roots), stop]):
            smooth = body.xreplace({kink: _branch(kink, variable, _between(left, right))})
            pieces.append(
                Integral(smooth, (variable, left, right) if start == low else (variable, right, left))
            )
        return pieces


def _switches(kink: Any) -> list[Any]:
    """The terms at whose zeros it may pass from one branch to another."""
    if isinstance(kink, Indicator):
        return [relation.lhs - relation.rhs for relation in kink.atoms(Relational)]
    return [*kink.args] if isinstance(kink, sp.Abs) else [a - b for a, b in combinations(kink.args, 2)]


def _between(left: Any, right: Any) -> Any:
    if left.is_finite and right.is_finite:
        return (left + right) / 2
    return left + 1 if left.is_finite else right - 1 if right.is_finite else sp.S.Zero


def _branch(kink: Any, variable: Any, place: Any) -> Any:
    if isinstance(kink, Indicator):
        return kink.subs(variable, place)
    branches = [kink.args[0], -kink.args[0]] if isinstance(kink, sp.Abs) else kink.args
    return (min if isinstance(kink, sp.Min) else max)(branches, key=lambda each: each.subs(variable, place))
