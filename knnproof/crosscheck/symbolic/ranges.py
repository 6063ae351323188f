"""Closed ranges with rational or infinite ends. The values of functions at the ends are SymPy's."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from math import ceil, floor, inf, isqrt
from typing import Any, NamedTuple, TypeAlias

import sympy as sp

from knnproof.crosscheck.symbolic.forms import Number, rational, remembered
from knnproof.kernel.terms import Signs

#: A float is always infinite.
End: TypeAlias = Any
#: Beyond 2 to this power, or to its negative, a value is rounded outward: to infinity, or to 0.
_MAX_SCALE = 4_000
_HUGE = 2**_MAX_SCALE
_GUARD_BITS = 64
_BITS = ContextVar("bits", default=80)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    token = _BITS.set(bits)
    try:
        yield
    finally:
        _BITS.reset(token)


class Range(NamedTuple):
    low: End = -inf
    high: End = inf

    @property
    def signs(self) -> Signs:
        possible = ((-1, self.low < 0), (0, self.low <= 0 <= self.high), (1, self.high > 0))
        return frozenset(sign for sign, is_possible in possible if is_possible)


EVERYTHING, NOT_NEGATIVE, UNIT = Range(), Range(0, inf), Range(0, 1)


def point(value: Number) -> Range:
    return Range(value, value)


def common(a: Range, b: Range) -> Range:
    """If there is nothing in common, the facts contradict each other, and either range will do."""
    low, high = max(a.low, b.low), min(a.high, b.high)
    return Range(low, high) if low <= high else a


def around(*ranges: Range) -> Range:
    return Range(min(r.low for r in ranges), max(r.high for r in ranges))


def _is_infinite(end: End) -> bool:
    return isinstance(end, float)


def plus(a: Range, b: Range) -> Range:
    low = -inf if _is_infinite(a.low) or _is_infinite(b.low) else a.low + b.low
    return Range(low, inf if _is_infinite(a.high) or _is_infinite(b.high) else a.high + b.high)


def _product(a: End, b: End) -> End:
    if not a or not b:
        return 0
    if _is_infinite(a) or _is_infinite(b):
        return inf if (a > 0) == (b > 0) else -inf
    return a * b


def times(a: Range, b: Range) -> Range:
    corners = [_product(x, y) for x in a for y in b]
    return Range(min(corners), max(corners))


def shortened(a: Range) -> Range:
    """With ends of few digits, or sums and products would grow without bound."""
    bits = _BITS.get()
    if a.low == a.high and a.low.denominator.bit_length() <= _MAX_SCALE:
        return a  # An exact value stays exact, so that a tie is seen.

    def rounded(end: End, outward: Callable[[Fraction], int]) -> End:
        if _is_infinite(end) or end.denominator.bit_length() <= 2 * bits:
            return end
        unit = Fraction(2) ** (end.numerator.bit_length() - end.denominator.bit_length() - bits)
        return outward(end / unit) * unit

    return Range(rounded(a.low, floor), rounded(a.high, ceil))


def middle(side: Range) -> Fraction:
    """Strictly inside, unless the range is a point. One that spans many scales is halved in scale."""
    low, high = side
    if low < 0:
        if high <= 0:
            return -middle(Range(-high, -low))
        if -low == inf or high == inf:
            return Fraction(0)
    if high == inf:
        return Fraction(low * (low + 2) + 1)
    if low > 0 and high > 16 * low:
        return Fraction(low * isqrt(int(high / low)))
    return Fraction(low + high, 2)


def size(a: Range) -> Range:
    return Range(max(a.low, -a.high, 0), max(a.high, -a.low))


def around_value(value: Any, bits: int) -> Range:
    """The range of a number that SymPy has given to more than so many bits."""
    if value.is_Rational:
        return point(Fraction(value.p, value.q))
    if value in (sp.oo, -sp.oo):
        return Range(_HUGE, inf) if value is sp.oo else Range(-inf, -_HUGE)
    if not value.is_Float:
        return EVERYTHING
    is_negative, mantissa, exponent, length = value._mpf_
    if abs(exponent + length) > _MAX_SCALE:
        magnitude = Range(_HUGE, inf) if exponent > 0 else Range(0, Fraction(1, _HUGE))
    else:
        magnitude = Range(
            *(int(mantissa) * Fraction(2**bits + way, 2**bits) * Fraction(2) ** exponent for way in (-1, 1))
        )
    return times(magnitude, point(-1 if is_negative else 1))


@remembered
def _evaluated(function: Any, numbers: tuple[Number, ...], bits: int) -> Range:
    """On floats, since SymPy may take hours to seek an exact value.

    Rounding an argument costs a digit of the value for about each digit that the argument has.
    """
    lengths = (number.numerator.bit_length() + number.denominator.bit_length() for number in numbers)
    working = bits + _GUARD_BITS + 2 * sum(lengths)
    floats = (sp.Float(rational(number), precision=working) for number in numbers)
    return around_value(function(*floats), bits)


def at(function: Any, end: End) -> Range:
    if _is_infinite(end):
        value = function(sp.oo if end > 0 else -sp.oo)
        return (
            times(pi(), point(Fraction(1 if end > 0 else -1, 2)))
            if function is sp.atan
            else around_value(value, 0)
        )
    if abs(end) > 10**6 and function in (sp.exp, sp.erfc, sp.gamma, sp.tanh):
        # They are monotone out there, and the value itself would be too long to write.
        return around(at(function, inf if end > 0 else -inf), at(function, 10**6 if end > 0 else -(10**6)))
    if end in (0, 1) and (exact := function(int(end))).is_Rational:
        return around_value(exact, 0)
    return _evaluated(function, (end,), _BITS.get())


def pi() -> Range:
    return times(at(sp.atan, 1), point(4))


def monotone(function: Any, a: Range) -> Range:
    return around(at(function, a.low), at(function, a.high))


def logarithm(a: Range) -> Range:
    """Of the positive numbers in the range."""
    if a.high <= 0:
        return EVERYTHING
    return Range(at(sp.log, a.low).low if a.low > 0 else -inf, at(sp.log, a.high).high)


def _raised(end: End, exponent: Number) -> Range:
    if end in (0, inf):
        return point(0) if (end == 0) == (exponent > 0) else Range(_HUGE, inf)
    if end == 1:
        return point(1)
    if exponent.denominator == 1 and -8 <= exponent <= 8:
        return point(Fraction(end) ** int(exponent))
    return _evaluated(sp.Pow, (end, exponent), _BITS.get())


def power(a: Range, exponent: Number) -> Range:
    """Of the numbers in the range that have this power."""
    if exponent in (0, 1):
        return a if exponent else point(1)

    def of_sizes(sizes: Range) -> Range:
        return around(_raised(sizes.low, exponent), _raised(sizes.high, exponent))

    upper = of_sizes(Range(max(a.low, 0), max(a.high, 0)))
    if a.low >= 0 or exponent.denominator > 1:
        return upper
    lower = times(of_sizes(Range(max(-a.high, 0), -a.low)), point(-1 if exponent % 2 else 1))
    return around(lower, upper) if a.high > 0 else lower


def floored(a: Range) -> Range:
    return Range(*(end if _is_infinite(end) else floor(end) for end in a))


def wave(function: Any, a: Range) -> Range:
    """Between two multiples of pi/2, the sine and the cosine are monotone."""
    quarters = floored(times(a, times(point(2), power(pi(), -1))))
    if any(map(_is_infinite, quarters)) or quarters.high - quarters.low > 4:
        return Range(-1, 1)
    passed = [point(int(function(sp.pi * j / 2))) for j in range(quarters.low + 1, quarters.high + 1)]
    return common(Range(-1, 1), around(monotone(function, a), *passed))


def gamma(a: Range) -> Range:
    """On the positive axis it falls to a least value above 0.8856, near 1.4616, and then rises."""
    if a.low <= 0:
        return Range(Fraction(8856, 10_000), inf)
    ends = monotone(sp.gamma, a)
    passes_least = a.low < Fraction(1462, 1000) and a.high > Fraction(1461, 1000)
    return Range(Fraction(8856, 10_000), ends.high) if passes_least else ends


OF_FUNCTIONS: dict[str, Callable[..., Range]] = {
    "pi": pi,
    "abs": size,
    "min": lambda a, b: Range(min(a.low, b.low), min(a.high, b.high)),
    "max": lambda a, b: Range(max(a.low, b.low), max(a.high, b.high)),
    "floor": floored,
    "exp": lambda a: monotone(sp.exp, a),
    "log": logarithm,
    "atan": lambda a: monotone(sp.atan, a),
    "erfc": lambda a: monotone(sp.erfc, a),
    "sin": lambda a: wave(sp.sin, a),
    "cos": lambda a: wave(sp.cos, a),
    "Gamma": gamma,
}
