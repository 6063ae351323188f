"""Closed intervals with exact ends, possibly infinite. Each result contains every true value.

Arb rounds; monotonicity does the rest, because Arb's own balls blow up when they are wide. Where a function
may be undefined on its argument the result is the whole line.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from flint import arb, fmpq

Interval: TypeAlias = tuple[arb, arb]

_0, _1, INF = arb(0), arb(1), arb.pos_inf()
_NEG = arb.neg_inf()
WHOLE: Interval = (_NEG, INF)
NONNEGATIVE: Interval = (_0, INF)
ZERO: Interval = (_0, _0)
ONE: Interval = (_1, _1)


def _down(x: arb) -> arb:
    return x.lower() if x.is_finite() else _NEG


def _up(x: arb) -> arb:
    return x.upper() if x.is_finite() else INF


def of_ball(x: arb) -> Interval:
    return _down(x), _up(x)


def exactly(value: fmpq | Fraction | int) -> Interval:
    return of_ball(arb(fmpq(value.numerator, value.denominator) if isinstance(value, Fraction) else value))


def rational(end: arb) -> Fraction:
    mantissa, exponent = end.man_exp() if end.is_finite() else (0, 2**20)
    if abs(exponent) >= 2**16:
        raise OverflowError("this number is too far from 1 to write down")
    return int(mantissa) * Fraction(2) ** int(exponent)


def is_finite(a: Interval) -> bool:
    return bool(a[0].is_finite() and a[1].is_finite())


def signs(a: Interval) -> frozenset[int]:
    possible = ((-1, a[0] < _0), (0, a[0] <= _0 <= a[1]), (1, a[1] > _0))
    return frozenset([sign for sign, holds in possible if holds])


def meet(a: Interval, b: Interval) -> Interval:
    low, high = max(a[0], b[0]), min(a[1], b[1])
    return (low, high) if low <= high else a


def hull(a: Interval, b: Interval) -> Interval:
    return min(a[0], b[0]), max(a[1], b[1])


def add(a: Interval, b: Interval) -> Interval:
    return _down(a[0] + b[0]), _up(a[1] + b[1])


def neg(a: Interval) -> Interval:
    return a[1].neg(exact=True), a[0].neg(exact=True)


def mul(a: Interval, b: Interval) -> Interval:
    if a[0] < _0 and a[1] <= _0:
        return neg(mul(neg(a), b))
    if a[0] < _0 and b[0] < _0 < b[1]:
        return hull(mul((a[0], _0), b), mul((_0, a[1]), b))
    if a[0] < _0:
        return mul(b, a)
    if a[1].is_zero():
        return ZERO
    low = _0 if b[0].is_zero() else _down((a[0] if b[0] > _0 else a[1]) * b[0])
    high = _0 if b[1].is_zero() else _up((a[1] if b[1] > _0 else a[0]) * b[1])
    return low, high


def _increasing(f: Callable[[arb], arb], a: Interval, values: Interval = WHOLE) -> Interval:
    low = _down(f(a[0])) if a[0].is_finite() else _NEG
    high = _up(f(a[1])) if a[1].is_finite() else INF
    return max(low, values[0]), min(high, values[1])


def reciprocal(a: Interval) -> Interval:
    """The values of 1/x for those x in `a` that are not 0."""
    if a[0] < _0:
        return neg(reciprocal(neg(a))) if a[1] <= _0 else WHOLE
    return max(_0, _down(1 / a[1])), _up(1 / a[0])


def logarithm(a: Interval) -> Interval:
    """The values of log(x) for those x in `a` that are positive."""
    return _increasing(arb.log, a)


def exp(a: Interval) -> Interval:
    return _increasing(arb.exp, a, NONNEGATIVE)


def absolute(a: Interval) -> Interval:
    return a if a[0] >= _0 else neg(a) if a[1] <= _0 else (_0, max(neg(a)[1], a[1]))


def power(a: Interval, exponent: Fraction | int) -> Interval:
    """The values of x^exponent for those x in `a` at which it is defined."""
    if exponent == 1:
        return a
    if exponent <= 0:
        return reciprocal(power(a, -exponent)) if exponent else ONE
    if exponent.denominator == 1:
        n = exponent.numerator
        return (
            _increasing(lambda x: x**n, a) if n % 2 else _increasing(lambda x: x**n, absolute(a), NONNEGATIVE)
        )
    q = fmpq(exponent.numerator, exponent.denominator)
    return _increasing(lambda x: x**q if x > _0 else _0, a, NONNEGATIVE)


def _pow(a: Interval, b: Interval) -> Interval:
    if b[0] == b[1] and b[0].is_integer() and abs(b[0]) < 2**64:
        return power(a, int(b[0].unique_fmpz())) if b[0] >= _0 or 0 not in signs(a) else WHOLE
    if a[0] > _0 or (a[0] >= _0 and b[0] >= _0):
        return (_0, _0 if b[0] > _0 else _1) if a[1].is_zero() else exp(mul(b, logarithm(a)))
    return WHOLE


def _wave(f: Callable[[arb], arb], a: Interval, crest: float) -> Interval:
    """`f` is 1 at (crest + 2j) pi and -1 at (crest + 2j + 1) pi, and monotone between them."""
    if not is_finite(a):
        return -_1, _1
    low, high = hull(of_ball(f(a[0])), of_ball(f(a[1])))
    turns = (a[0].union(a[1]) / arb.pi() - crest) / 2
    return (
        -_1 if (turns - 0.5).contains_integer() else max(low, -_1),
        _1 if turns.contains_integer() else min(high, _1),
    )


def _gamma(a: Interval) -> Interval:
    """On the positive axis Gamma is convex, with its least value, above 7/8, between 23/16 and 3/2."""
    if not a[0] > _0:
        return of_ball(a[0].union(a[1]).gamma())
    low, high = hull(of_ball(a[0].gamma()), of_ball(a[1].gamma()) if a[1].is_finite() else (INF, INF))
    if a[1] > 1.4375 and a[0] < 1.5:
        return max(arb(0.875), _down(a[0].union(a[1]).gamma())), high
    return max(low, arb(0.875)), high


def _binomial(n: Interval, k: Interval) -> Interval:
    top, below = n[0].union(n[1]), k[0].union(k[1])
    if n[0] > -_1:
        return of_ball((top + 1).gamma() * (below + 1).rgamma() * (top - below + 1).rgamma())
    if below.is_integer() and below >= _0:
        return of_ball((top - below + 1).rising(below) * (below + 1).rgamma())
    return WHOLE


def _erfc(a: Interval) -> Interval:
    return _increasing(lambda x: (-x).erfc(), neg(a), (_0, arb(2)))


def _div(a: Interval, b: Interval) -> Interval:
    return WHOLE if b[0] <= _0 <= b[1] else mul(a, reciprocal(b))


def _right_angle() -> Interval:
    return _down(-arb.pi() / 2), _up(arb.pi() / 2)


OPERATIONS: dict[str, Callable[..., Interval]] = {
    "pi": lambda: of_ball(arb.pi()),
    "neg": neg,
    "div": _div,
    "pow": _pow,
    "exp": exp,
    "abs": absolute,
    "log": lambda a: logarithm(a) if a[0] > _0 else WHOLE,
    "sqrt": lambda a: power(a, Fraction(1, 2)) if a[0] >= _0 else WHOLE,
    "min": lambda a, b: (min(a[0], b[0]), min(a[1], b[1])),
    "max": lambda a, b: (max(a[0], b[0]), max(a[1], b[1])),
    "floor": lambda a: _increasing(arb.floor, a),
    "ceil": lambda a: _increasing(arb.ceil, a),
    "sin": lambda a: _wave(arb.sin, a, 0.5),
    "cos": lambda a: _wave(arb.cos, a, 0),
    "tan": lambda a: _div(_wave(arb.sin, a, 0.5), _wave(arb.cos, a, 0)),
    "atan": lambda a: _increasing(arb.atan, a, _right_angle()),
    "sinh": lambda a: _increasing(arb.sinh, a),
    "cosh": lambda a: _increasing(arb.cosh, absolute(a), (_1, INF)),
    "tanh": lambda a: _increasing(arb.tanh, a, (-_1, _1)),
    "erf": lambda a: _increasing(arb.erf, a, (-_1, _1)),
    "erfc": _erfc,
    "Gamma": _gamma,
    "factorial": lambda a: _gamma(add(a, ONE)),
    "binomial": _binomial,
}
