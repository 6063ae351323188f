"""Pickling an expression as it stands. SymPy's own way works out again what was left unevaluated."""

from __future__ import annotations

from typing import Any

import sympy as sp

_EAGER = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Min, sp.Max, sp.Rel)


def _taken_apart(expression: Any) -> Any:
    return (expression.func, *map(_taken_apart, expression.args)) if expression.args else expression


def _assembled(parts: Any) -> Any:
    if not isinstance(parts, tuple):
        return parts
    function, *args = parts
    options = {"evaluate": False} if issubclass(function, _EAGER) else {}
    return function(*map(_assembled, args), **options)


def as_it_stands(expression: Any) -> tuple[Any, ...]:
    """What its `__reduce_ex__` returns."""
    return _assembled, (_taken_apart(expression),)
