"""Terms about numbers, evaluated by mpmath. This is independent of the kernel's Arb, and proves nothing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import mpmath

from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.semantics.sweep import Unsupported

DIGITS = 30
MAX_SUMMANDS = 20_000
_NAMES = {"abs": "fabs", "Gamma": "gamma", "pow": "power", "div": "fdiv", "neg": "fneg"}


def evaluate(term: Term, values: Mapping[Term, Any] | None = None, digits: int = DIGITS) -> Any:
    """The term's value as an mpf, at values that are Fractions. Raises `Unsupported` where it has none."""
    with mpmath.workdps(digits):
        try:
            return _value(
                term, {v: mpmath.mpf(q.numerator) / q.denominator for v, q in (values or {}).items()}
            )
        except (
            ZeroDivisionError,
            ValueError,
            OverflowError,
            MemoryError,
            mpmath.libmp.NoConvergence,
        ) as error:
            raise Unsupported(f"mpmath cannot evaluate {term}") from error


def _truth(formula: Term, known: dict[Term, Any]) -> bool:
    op, args = formula.op, formula.args
    if op in t.RELATIONS:
        return int(mpmath.sign(_value(args[0], known) - _value(args[1], known))) in t.RELATIONS[op]
    if op in ("not", "implies"):
        return not _truth(args[0], known) or (op == "implies" and _truth(args[1], known))
    if op == "integer":
        return bool(mpmath.isint(_value(args[0], known)))
    return (all if op in ("and", "true") else any)(_truth(arg, known) for arg in args)


def _value(term: Term, known: dict[Term, Any]) -> Any:
    if term not in known:
        found = known[term] = _computed(term, known)
        if not isinstance(found, mpmath.mpf) or (not mpmath.isfinite(found) and not t.is_infinite(term)):
            raise ValueError(term)
    return known[term]


def _computed(term: Term, known: dict[Term, Any]) -> Any:
    op = term.op
    if op == "num":
        return mpmath.mpf(term.value.numerator) / term.value.denominator
    if op in ("pi", "oo"):
        return +mpmath.pi if op == "pi" else mpmath.inf
    if op == "ind":
        return mpmath.mpf(_truth(term.args[0], known))
    if op in ("integral", "sum"):
        variable, body = term.args[:2]
        low, high = (_value(end, known) for end in term.args[2:])
        outer = {v: known[v] for v in term.free if v in known}

        def inside(place: Any) -> Any:
            return _value(body, {**outer, variable: mpmath.mpf(place)})

        if op == "integral":
            return mpmath.quad(inside, [low, high], maxdegree=6)
        if high == mpmath.inf:
            return mpmath.nsum(inside, [low, high])
        if high - low > MAX_SUMMANDS:
            raise ValueError(term)
        return mpmath.fsum(map(inside, range(int(low), int(high) + 1)))
    args = [_value(arg, known) for arg in term.args]
    if op in ("add", "mul", "min", "max"):
        return {"add": mpmath.fsum, "mul": mpmath.fprod, "min": min, "max": max}[op](args)
    if op not in t.FUNCTIONS and op not in _NAMES:
        raise ValueError(term)
    if op == "exp" and args[0] < -1e60:
        return mpmath.mpf(0)
    size = abs(args[-1]) * (abs(mpmath.log(abs(args[0]))) if op == "pow" and args[0] else 1)
    if op not in ("div", "neg", "abs", "log", "sqrt", "atan") and size > 1e60:
        raise OverflowError
    return getattr(mpmath, _NAMES.get(op, op))(*args)
