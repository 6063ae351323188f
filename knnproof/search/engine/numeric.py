"""Values at a point, as Arb balls. They steer the search and never decide a verdict.

A value that does not exist is NaN. For integrals and long sums the radius is an estimate.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce
from operator import add, mul

from flint import arb, ctx, fmpq

from knnproof.fold import Fold
from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend
from knnproof.kernel.enclosure import connected
from knnproof.kernel.terms import Term
from knnproof.search.engine.shapes import has_factorial

NAN = arb.nan()
DIRECT_SUMMANDS = 120


def ball(value: Fraction | int) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def sign(value: arb) -> int | None:
    """0 also where the ball is too wide to tell; None where there is no value."""
    return 1 if value > 0 else -1 if value < 0 else 0 if value.is_finite() else None


def _power(base: arb, exponent: arb) -> arb:
    if not (base.is_finite() and exponent.is_finite()):
        return NAN
    if base > 0 or exponent.is_integer():
        return base**exponent
    return arb(0) if base.is_zero() and exponent > 0 else NAN


def _root(value: arb) -> arb:
    return NAN if value < 0 else value.nonnegative_part().sqrt()


def _binomial(n: arb, k: arb) -> arb:
    if k.is_integer() and not n > -1:
        return (n - k + 1).rising(k) * (k + 1).rgamma() if k >= 0 else arb(0)
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


_OPERATIONS: dict[str, Callable[..., arb]] = {
    **{name: getattr(arb, name) for name in t.FUNCTIONS if hasattr(arb, name)},
    "add": lambda *parts: reduce(add, parts),
    "mul": lambda *parts: reduce(mul, parts),
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "abs": abs,
    "pi": arb.pi,
    "pow": _power,
    "sqrt": _root,
    "Gamma": arb.gamma,
    "factorial": lambda a: (a + 1).gamma(),
    "binomial": _binomial,
}


@cache
def _nodes() -> list[tuple[arb, arb]]:
    """Double-exponential nodes on (0, oo), with their weights."""
    with ctx.workprec(128):
        steps = [arb(j) / 12 for j in range(-54, 55)]
        return [((s.sinh() * 1.5).exp().mid(), ((s.sinh() * 1.5).exp() * s.cosh() / 8).mid()) for s in steps]


class Point(Fold[arb]):
    """Values of the variables, and of every term that has been asked for so far."""

    def set(self, variable: Term, value: arb) -> None:
        """Give a value to a variable that no term so far has needed."""
        self.values[variable] = self._known[variable] = value

    def at(self, variable: Term, value: arb) -> Point:
        return Point(self.values | {variable: value})

    def operation(self, term: Term, args: list[arb]) -> arb:
        if term.op in _OPERATIONS:
            return _OPERATIONS[term.op](*args)
        return ball(term.value) if term.op == "num" else NAN

    def _indicator(self, term: Term) -> arb:
        return {True: arb(1), False: arb(0), None: arb(0.5, 0.5)}[self.truth(term.args[0])]

    def truth(self, formula: Term) -> bool | None:
        """Where two sides cannot be told apart they count as equal. None if a side has no value."""
        if formula.op in t.RELATIONS:
            found = sign(self(formula.args[0]) - self(formula.args[1]))
            return None if found is None else found in t.RELATIONS[formula.op]
        if formula.op in t.CONNECTIVES:
            return connected(formula.op, [self.truth(arg) for arg in formula.args])
        return bool(self(formula.args[0]).contains_integer()) if formula.op == "integer" else None

    def _integral(self, term: Term) -> arb:
        low, high = (None if t.is_infinite(end) else self(end) for end in term.args[2:])
        return self._quadrature(term, low, high)

    def _quadrature(self, term: Term, low: arb | None, high: arb | None) -> arb:
        if low is None and high is None:
            return self._quadrature(term, None, arb(0)) + self._quadrature(term, arb(0), None)
        spend(20 * term.size)
        parts = []
        for node, weight in _nodes():
            if low is None or high is None:
                end, way = (arb(low), 1) if high is None else (arb(high), -1)
                scale = 1 + abs(end)
                place, weight = end + way * scale * node, weight * scale
            else:
                place, weight = (
                    low + (high - low) * node / (1 + node),
                    weight * (high - low) / (1 + node) ** 2,
                )
            value = self.at(term.args[0], place)(term.args[1]) * weight
            parts.append(value if value.is_finite() or 1e-9 < node < 1e9 else arb(0))
        fine, coarse = sum(parts), 2 * sum(parts[::2])
        error = abs(fine - coarse) + 100 * (abs(parts[0]) + abs(parts[-1])) + abs(fine) * 1e-25
        return fine + arb(0, error.upper()) if error.is_finite() else NAN

    def _sum(self, term: Term) -> arb:
        low, high = self(term.args[2]), None if t.is_infinite(term.args[3]) else self(term.args[3])
        if not low.is_integer() or not (high is None or high.is_integer()):
            return NAN

        def summand(index: arb) -> arb:
            return self.at(term.args[0], index)(term.args[1])

        long = high is None or high - low > 3 * DIRECT_SUMMANDS
        count = DIRECT_SUMMANDS if long else int((high - low).unique_fmpz()) + 1 if high >= low else 0
        spend(count * term.size // 5)
        head = sum((summand(low + j) for j in range(count)), arb(0))
        if not long:
            return head
        # The rest by the midpoint form of the Euler-Maclaurin formula.
        start = low + count
        if has_factorial(term.args[1], term.args[0]) and abs(summand(start)) > 1.01 * abs(summand(start - 1)):
            return NAN  # A peak lies ahead, which quadrature would miss.
        correction = (summand(start) - summand(start - 1)) / 24
        if high is not None:  # The last terms may change as fast as the first.
            head += sum((summand(high - j) for j in range(count // 3)), arb(0))
            high -= count // 3
            correction -= (summand(high + 1) - summand(high)) / 24
        rest = self._quadrature(term, start - 0.5, None if high is None else high + 0.5)
        if not rest.is_finite() and abs(summand(start)) < abs(head) * 1e-20:
            rest = arb(0, abs(head).upper() * 1e-18)
        return head + rest + correction + arb(0, abs(correction).upper() / 50)

    whole = {"ind": _indicator, "sum": _sum, "integral": _integral}


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The rational with the least denominator in a closed interval."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    wholes = []
    while -(-low // 1) > high:
        wholes.append(low // 1)
        low, high = 1 / (high - wholes[-1]), 1 / (low - wholes[-1])
    return reduce(lambda rest, whole: whole + 1 / rest, reversed(wholes), Fraction(-(-low // 1)))
