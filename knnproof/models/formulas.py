"""Values of the formulas in a model: on arrays of doubles, and as fractions where they are rational."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnproof.derivation.parser import parse_term
from knnproof.derivation.tokens import Place
from knnproof.fold import Fold
from knnproof.kernel.terms import FUNCTIONS, RELATIONS, Term, ordered, subterms

Floats = NDArray[np.float64]

MAX_FORMULA_SIZE = 2_000
_MAX_BITS = 20_000

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": lambda *parts: reduce(operator.add, parts),
    "mul": lambda *parts: reduce(operator.mul, parts),
    "neg": operator.neg,
    "div": operator.truediv,
    "abs": abs,
    "ind": lambda truth: truth,
    "and": lambda *parts: reduce(operator.mul, parts),
    "or": lambda *parts: 1 - reduce(operator.mul, [1 - part for part in parts]),
    "not": lambda truth: 1 - truth,
}
_ALLOWED = {*_ARITHMETIC, *FUNCTIONS, *RELATIONS, "pow", "num", "pi", "var"}
_NUMPY_NAMES = {"pow": "power", "min": "minimum", "max": "maximum", "atan": "arctan"}
_SCIPY_NAMES = {"erf": "erf", "erfc": "erfc", "Gamma": "gamma", "binomial": "binom"}


def axis_of(name: str, d: int) -> int | None:
    """The axis, counted from 0, that a name such as x, X2 or x_2 stands for."""
    spelled = name.lower().replace("_", "")
    names = {f"x{axis + 1}": axis for axis in range(d)} | ({"x": 0} if d == 1 else {})
    return names.get(spelled)


@dataclass(frozen=True)
class Formula:
    """A function of the coordinates. Where it has no real value, it gives NaN."""

    term: Term
    axes: Mapping[Term, int]

    @classmethod
    def parse(cls, text: str, d: int, place: Place | None = None) -> Formula:
        """A formula in x (for d = 1) or x1, ..., xd. With d = 0 it is a constant."""
        place = place or Place()
        term = parse_term(text, start=place)
        if term.size > MAX_FORMULA_SIZE:
            raise place.error(f"this formula has more than {MAX_FORMULA_SIZE:,} parts")
        for part in subterms(term):
            if part.op not in _ALLOWED:
                raise place.error(f"a model's formula cannot use `{part.op}`")
        axes = {}
        for variable in ordered(term.free):
            axis = axis_of(variable.name, d)
            if axis is None:
                known = "a number" if d == 0 else "a formula in x" if d == 1 else f"a formula in x1 to x{d}"
                raise place.error(f"{variable.name} is not known here; write {known}")
            axes[variable] = axis
        return cls(term, axes)

    def __call__(self, points: Floats) -> Floats:
        """The values at points of shape (m, d), or (m,) in one dimension."""
        rows = points[:, None] if points.ndim == 1 else points
        columns = {variable: rows[:, axis] for variable, axis in self.axes.items()}
        with np.errstate(all="ignore"):
            return np.broadcast_to(_OnArrays(columns)(self.term), len(rows)).astype(np.float64)

    def at(self, point: tuple[Fraction, ...] = ()) -> Fraction | float:
        """The value at one point: a fraction if rational arithmetic gives it, and otherwise a double."""
        try:
            return exact_value(self.term, {variable: point[axis] for variable, axis in self.axes.items()})
        except ZeroDivisionError:
            return math.nan
        except ArithmeticError:
            return float(self(np.array([[to_float(x) for x in point]]))[0])


def exact_value(term: Term, values: Mapping[Term, Fraction]) -> Fraction:
    """A term's value, with 1 for true. Raises ArithmeticError unless short rational arithmetic gives it."""
    return _OnFractions(values)(term)


class _OnArrays(Fold[Any]):
    def operation(self, term: Term, args: list[Any]) -> Any:
        if term.op in ("num", "pi"):
            return np.float64(math.pi if term.op == "pi" else to_float(term.value))
        return _on_arrays(term.op, args)


class _OnFractions(Fold[Fraction]):
    def operation(self, term: Term, args: list[Fraction]) -> Fraction:
        if term.op == "num":
            return Fraction(term.value)
        result = _on_fractions(term.op, args)
        if _bits(result) > _MAX_BITS:
            raise ArithmeticError
        return result


def to_float(value: Fraction | float) -> float:
    """The nearest double, which is infinite for a number beyond their range."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _on_arrays(op: str, args: list[Any]) -> Any:
    if op in _ARITHMETIC:
        return _ARITHMETIC[op](*args)
    if op in RELATIONS:
        sign = np.sign(args[0] - args[1])
        return np.where(np.isnan(sign), np.nan, np.isin(sign, list(RELATIONS[op])))
    if op == "factorial":
        return _on_arrays("Gamma", [args[0] + 1])
    if op in _SCIPY_NAMES:
        from scipy import special

        return getattr(special, _SCIPY_NAMES[op])(*args)
    return getattr(np, _NUMPY_NAMES.get(op, op))(*args)


def _on_fractions(op: str, args: list[Fraction]) -> Fraction:
    """Raises ArithmeticError where the result may be irrational or too long."""
    if op in _ARITHMETIC:
        return Fraction(_ARITHMETIC[op](*args))
    if op in RELATIONS:
        return Fraction((args[0] > args[1]) - (args[0] < args[1]) in RELATIONS[op])
    if op in ("min", "max"):
        return min(args) if op == "min" else max(args)
    if op in ("floor", "ceil"):
        return Fraction(math.floor(args[0]) if op == "floor" else math.ceil(args[0]))
    if op == "pow" and args[1].denominator == 1 and _bits(args[0]) * abs(args[1]) <= _MAX_BITS:
        return args[0] ** args[1].numerator
    if all(arg.denominator == 1 and 0 <= arg <= 1_000 for arg in args) and op in ("factorial", "binomial"):
        return Fraction(math.factorial(int(args[0])) if op == "factorial" else math.comb(*map(int, args)))
    raise ArithmeticError
