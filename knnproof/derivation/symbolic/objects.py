"""What SymPy lacks: indicators, means, quantifiers, properties and undefined constants."""

from __future__ import annotations

from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean, as_Boolean

from knnproof.derivation.symbolic.covering import Opaque, constant_factor, simplified
from knnproof.derivation.symbolic.pickling import as_it_stands


class Indicator(Opaque):
    """1 where a condition holds and 0 elsewhere. It becomes that number once SymPy can tell which."""

    is_commutative = True
    is_integer = True
    is_nonnegative = True

    def __new__(cls, condition: Any) -> Any:
        condition = as_Boolean(condition)
        if condition in (sp.true, sp.false):
            return sp.Integer(bool(condition))
        return sp.Expr.__new__(cls, condition)

    def _eval_simplify(self, **options: Any) -> Any:
        return Indicator(sp.simplify(self.args[0], **options))

    def _eval_power(self, exponent: Any) -> Any:
        return self if exponent.is_positive else None

    def _eval_evalf(self, prec: int) -> Any:
        """A condition that the digits do not settle stays exact."""
        condition = self.args[0]
        found = condition.evalf(max(1, int(prec * 0.3))) if hasattr(condition, "evalf") else condition
        return Indicator(found) if found in (sp.true, sp.false) else self

    def _eval_rewrite_as_Piecewise(self, condition: Any, **hints: Any) -> Any:
        return sp.Piecewise((1, condition), (0, True))

    def _latex(self, printer: Any) -> str:
        return rf"\mathbf{{1}}\left\{{{printer._print(self.args[0])}\right\}}"


class NoValue(Opaque):
    """A constant such as `log(0)` or `sqrt(-1)`, kept as text so that SymPy does not compute with it."""

    is_commutative = True

    def __new__(cls, text: Any) -> Any:
        return sp.Expr.__new__(cls, sp.core.symbol.Str(str(text)))

    def _eval_simplify(self, **options: Any) -> Any:
        return self

    def _latex(self, printer: Any) -> str:
        return rf"\operatorname{{undefined}}\left(\verb|{self.args[0]}|\right)"


class _Binder(sp.Basic):  # type: ignore[misc]
    """Its arguments are a body, and a variable that is bound in it."""

    __slots__ = ()

    @property
    def bound_symbols(self) -> list[Any]:
        return [self.args[1]]

    @property
    def free_symbols(self) -> set[Any]:
        return set(self.args[0].free_symbols) - {self.args[1]}

    def _eval_subs(self, old: Any, new: Any) -> Any:
        """`subs(D(x), 2*x)` defines D, and so reaches under a binder of x. `subs(D(x), 2)` does not."""
        body, variable = self.args
        in_old, in_new = (isinstance(part, sp.Basic) and variable in part.free_symbols for part in (old, new))
        if in_old and not (in_new and isinstance(old, AppliedUndef)):
            return self
        changed = body._subs(old, new)
        if in_new and not in_old and changed != body:
            raise ValueError(f"{old} does not vary with {variable} in {self}, so {new} cannot stand for it")
        return self.func(changed, variable)


class Mean(_Binder, Opaque):
    """`Mean(body, w)` is the mean over the source w, with everything else held fixed."""

    is_commutative = True

    def __new__(cls, body: Any, source: Any) -> Any:
        body = sp.sympify(body, strict=True)
        return sp.Expr.__new__(cls, body, source) if source in body.free_symbols else body

    @property
    def function(self) -> Any:
        """The body, under the name that it has in SymPy's sums and integrals."""
        return self.args[0]

    def _eval_is_real(self) -> bool | None:
        return self.args[0].is_real or None

    def _eval_is_extended_nonnegative(self) -> bool | None:
        return self.args[0].is_extended_nonnegative or None

    def _eval_is_extended_positive(self) -> bool | None:
        return self.args[0].is_extended_positive or None

    def _eval_derivative(self, variable: Any) -> Any:
        """A jump is invisible to the derivative of the body, and is not to that of its mean."""
        body, source = self.args
        if variable == source:
            return sp.S.Zero
        jumps = body.atoms(Indicator, sp.floor, sp.ceiling, sp.sign, sp.Piecewise, sp.Heaviside)
        if any(variable in jump.free_symbols for jump in jumps):
            return None
        return Mean(body.diff(variable), source)

    def _eval_expand_basic(self, **hints: Any) -> Any:
        """Linearity. As with `Integral`, the parts are taken to be finite."""
        body, source = self.args
        parts = []
        for summand in sp.Add.make_args(sp.expand_mul(body, deep=False)):
            factor, rest = constant_factor(summand, source)
            parts.append(factor * Mean(rest, source))
        return sp.Add(*parts)

    def _with_body(self, body: Any) -> Any:
        """SymPy would lift a new `Piecewise` out of the mean, with the source in its conditions."""
        source = self.args[1]
        new = body.atoms(sp.Piecewise) - self.atoms(sp.Piecewise)
        if any(source in cases.free_symbols for cases in new):
            return self
        factor, rest = constant_factor(body, source)
        return factor * Mean(rest, source)

    def doit(self, **hints: Any) -> Any:
        return self._with_body(self.args[0].doit(**hints)) if hints.get("deep", True) else self

    def _eval_simplify(self, **options: Any) -> Any:
        return self._with_body(simplified(self.args[0], **options))

    def _eval_evalf(self, prec: int) -> Any:
        return Mean(self.args[0]._evalf(prec), self.args[1])

    def _latex(self, printer: Any) -> str:
        body, source = map(printer._print, self.args)
        return rf"\mathbb{{E}}_{{{source}}}\left[{body}\right]"


class _Statement(Boolean):  # type: ignore[misc]
    """A condition that SymPy cannot decide. Only `subs` changes it."""

    def doit(self, **hints: Any) -> Any:
        return self

    def _eval_simplify(self, **options: Any) -> Any:
        return self

    def simplify(self, **options: Any) -> Any:
        return self

    def evalf(self, n: int = 15, subs: Any = None, **options: Any) -> Any:
        return self.subs(subs or {})

    def __reduce_ex__(self, protocol: Any) -> Any:
        return as_it_stands(self)

    def __bool__(self) -> bool:
        raise TypeError(f"cannot determine the truth value of {self}")


class _Quantifier(_Binder, _Statement):
    sign = ""

    def __new__(cls, condition: Any, variable: Any) -> Any:
        condition = as_Boolean(condition)
        return sp.Basic.__new__(cls, condition, variable) if variable in condition.free_symbols else condition

    def _latex(self, printer: Any) -> str:
        condition, variable = map(printer._print, self.args)
        return rf"\left({self.sign} {variable}\colon {condition}\right)"


class ForAll(_Quantifier):
    sign = r"\forall"


class Exists(_Quantifier):
    sign = r"\exists"


class Property(_Statement):
    """`finite`, `diverges`, `bounded` or `independent`, of an integral, a sum, a mean or a `Lambda`."""

    def __new__(cls, name: Any, *subjects: Any) -> Any:
        return sp.Basic.__new__(cls, sp.core.symbol.Str(str(name)), *subjects)

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0]}({', '.join(map(printer._print, self.args[1:]))})"

    def _latex(self, printer: Any) -> str:
        inside = ", ".join(map(printer._print, self.args[1:]))
        return rf"\operatorname{{{self.args[0]}}}\left({inside}\right)"
