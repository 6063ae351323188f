"""Terms about numbers, evaluated by mpmath. This is independent of the kernel's Arb, and proves nothing."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from math import ceil, log10
from typing import Any

import mpmath

from knnproof.fold import Fold
from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend
from knnproof.kernel.terms import Term
from knnproof.locking import exclusively
from knnproof.semantics.sweep import Unsupported

DIGITS = 30
_GUARD_DIGITS = 6
_SMALL = 1e-4
_ROUGHEST = 0.02
MAX_SUMMANDS = 20_000
MAX_EXTRAPOLATED = 90
_NAMES = {"abs": "fabs", "Gamma": "gamma", "pow": "power", "div": "fdiv", "neg": "fneg"}
_FAILURES = (ZeroDivisionError, ValueError, OverflowError, MemoryError, mpmath.libmp.NoConvergence)


@cache
def _context(digits: int) -> Any:
    """Our own, since the precision of mpmath's global one belongs to the user's program."""
    context = mpmath.MPContext()
    context.dps = digits
    return context


@exclusively()
def evaluate(term: Term, values: Mapping[Term, Fraction] | None = None, digits: int = DIGITS) -> Any:
    """The term's value as an mpf. Raises `Unsupported` where it has none."""
    mp = _context(digits)
    return Digits(mp, {v: mp.mpf(q.numerator) / q.denominator for v, q in (values or {}).items()}).checked(
        term
    )


class Digits(Fold[Any]):
    """Values at one point. Two that differ by less than the relative `error` count as equal."""

    def __init__(self, mp: Any, values: Mapping[Term, Any]) -> None:
        super().__init__(values)
        self.mp, self.error = mp, 10.0 ** (_GUARD_DIGITS - mp.dps)

    @staticmethod
    def at(values: Mapping[Term, Term], digits: int = DIGITS) -> Digits:
        constants = Digits(_context(digits), {})
        return Digits(
            constants.mp, {variable: constants.checked(value) for variable, value in values.items()}
        )

    def checked(self, term: Term) -> Any:
        """A number, or the truth of a formula. Raises `Unsupported` where there is none."""
        spend(min(term.size, 1_000) // 2)
        try:
            return self._truth(term) if term.kind == "formula" else self(term)
        except _FAILURES as error:
            raise Unsupported("mpmath cannot evaluate", term) from error

    def difference(self, left: Any, right: Any) -> Any:
        gap = left - right
        return gap if abs(gap) > self.error * (abs(left) + abs(right)) else self.mp.zero

    def shown(self, value: Any) -> float:
        """Without the digits that the error makes doubtful."""
        return float(f"{float(value):.{min(17, ceil(-log10(max(self.error, 1e-17))) + 1)}g}")

    def _real(self, value: Any) -> Any:
        if not isinstance(value, self.mp.mpf) or not self.mp.isfinite(value):
            raise ValueError(value)
        return value

    def operation(self, term: Term, args: list[Any]) -> Any:
        op, mp = term.op, self.mp
        if op == "num":
            return mp.mpf(term.value.numerator) / term.value.denominator
        if t.is_infinite(term):
            return mp.inf if op == "oo" else -mp.inf
        if op in ("pi", "coordinate"):
            return +mp.pi if op == "pi" else args[0]
        if op in ("add", "mul", "min", "max"):
            return {"add": mp.fsum, "mul": mp.fprod, "min": min, "max": max}[op](args)
        if op not in t.FUNCTIONS and op not in _NAMES:
            raise ValueError(op)
        if op == "exp" and args[0] < -1e60:
            return mp.mpf(0)
        size = abs(args[-1]) * (abs(mp.log(abs(args[0]))) if op == "pow" and args[0] else 1)
        if op not in ("div", "neg", "abs", "log", "sqrt", "atan") and size > 1e60:
            raise OverflowError
        return self._real(getattr(mp, _NAMES.get(op, op))(*args))

    def _truth(self, formula: Term) -> bool:
        op, args = formula.op, formula.args
        if op in t.RELATIONS:
            return int(self.mp.sign(self.difference(self(args[0]), self(args[1])))) in t.RELATIONS[op]
        if op in ("not", "implies"):
            return not self._truth(args[0]) or (op == "implies" and self._truth(args[1]))
        if op == "integer":
            return bool(self.mp.isint(self(args[0])))
        if op not in t.CONNECTIVES:
            raise ValueError(op)
        return (all if op in ("and", "true") else any)(map(self._truth, args))

    def _indicator(self, term: Term) -> Any:
        return self.mp.mpf(self._truth(term.args[0]))

    def _binder(self, term: Term) -> Any:
        (variable, body), mp = term.args[:2], self.mp
        low, high = map(self, term.args[2:])
        fixed = {name: value for name, value in self.values.items() if variable not in name.free}
        for part in t.subterms(body, enter=lambda sub: variable in sub.free and sub.op not in t.BINDERS):
            if part.kind == "real" and variable not in part.free:
                with suppress(*_FAILURES):  # It may be needed nowhere in the range.
                    fixed[part] = self(part)

        def inside(place: Any) -> Any:
            spend(1 + min(body.size, 1_000) // 2)
            return Digits(mp, {**fixed, variable: mp.mpf(place)})(body)

        if term.op == "integral":
            value, error = mp.quad(inside, [low, high], maxdegree=6, error=True)
            if 0 < abs(self._real(value)) < _SMALL:  # `quad` stops as soon as its absolute error is small.
                scale = abs(value)
                scaled = mp.quad(lambda place: inside(place) / scale, [low, high], maxdegree=6, error=True)
                value, error = (part * scale for part in scaled)
            if self._real(value):  # A kink or a jump leaves few digits.
                self.error = max(self.error, min(float(10 * error / abs(value)), _ROUGHEST))
            return value
        if high == mp.inf:
            return self._real(mp.nsum(inside, [low, high], maxterms=MAX_EXTRAPOLATED, strict=True))
        if high - low > MAX_SUMMANDS:
            raise ValueError(term.op)
        return mp.fsum(map(inside, range(int(low), int(high) + 1)))

    whole = {"ind": _indicator, "integral": _binder, "sum": _binder}
