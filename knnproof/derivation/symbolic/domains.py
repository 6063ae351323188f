"""Building an expression without losing the places where it has no value.

SymPy makes 1 of `x/x`, x of `sqrt(x)**2` and 0 of `0*log(x)` as it builds them. That is right only where the
assumptions of the symbols exclude those places, so elsewhere the operation is left as it was written.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy as sp
from sympy.core.cache import cacheit

from knnproof.derivation.symbolic.objects import Mean, NoValue


def _not_zero(number: Any) -> Iterator[tuple[str, Any]]:
    for factor in sp.Mul.make_args(number):
        base = factor.base if factor.is_Pow else factor
        if not base.is_nonzero:
            yield "nonzero", base


def _not_negative(number: Any) -> Iterator[tuple[str, Any]]:
    if not number.is_nonnegative:
        doubtful = [factor for factor in sp.Mul.make_args(number) if not factor.is_positive]
        yield "nonnegative", sp.Mul(*doubtful)


def _own_demands(part: Any) -> Iterator[tuple[str, Any]]:
    if part.is_Pow:
        if not part.exp.is_nonnegative:
            yield from _not_zero(part.base)
        if not part.exp.is_integer:
            yield from _not_negative(part.base)
    elif isinstance(part, sp.log):
        yield from _not_zero(part.args[0])
        yield from _not_negative(part.args[0])
    elif isinstance(part, sp.gamma | sp.factorial | sp.tan | sp.binomial):
        if not part.is_real:
            yield "no pole", part
    elif isinstance(part, Mean | NoValue | sp.Integral) or (isinstance(part, sp.Sum) and part.has(sp.oo)):
        yield "finite", part


@cacheit  # type: ignore[untyped-decorator]
def _demands(expression: Any) -> frozenset[tuple[str, Any]]:
    """What must hold for it to have a real value, beyond the assumptions of its symbols."""
    return frozenset(_own_demands(expression)).union(*map(_demands, expression.args))


def with_its_domain(function: Any, *args: Any) -> Any:
    """`function(*args)`, worked out unless that would give it a value where it has none."""
    as_written, worked_out = function(*args, evaluate=False), function(*args)
    if worked_out.is_number and (worked_out is sp.nan or worked_out.is_real is False):
        # SymPy also calls `binomial(-1, x)` infinite, which has a value where x is whole.
        return NoValue(str(as_written)) if as_written.is_number else as_written
    return worked_out if _demands(as_written) <= _demands(worked_out) else as_written
