"""What a term about numbers is worth, by exact fractions and mpmath. It shares no code with the kernel."""

import math
from fractions import Fraction

import mpmath

from knnproof.kernel import terms as t

mp = mpmath.mp.clone()
mp.dps = 60
_EXACT_AT_ZERO = {"exp": 1, "cos": 1, "cosh": 1, "erfc": 1}
_EXACT_AT_ZERO |= dict.fromkeys(("sin", "tan", "atan", "sinh", "tanh", "erf"), 0)


class Undefined(Exception):
    """The term has no real value."""


class Unsure(Exception):
    """The digits do not settle this."""


def real(number):
    return mp.mpf(number.numerator) / number.denominator if isinstance(number, Fraction) else number


def _alike(*numbers):
    return numbers if all(isinstance(n, Fraction) for n in numbers) else tuple(map(real, numbers))


class Oracle:
    """Values are Fractions while they are exact. A point maps variables to such values.

    With `total`, an operation that has no value gives 0, as in the kernel. With `ties`, sides that agree to
    the tolerance are equal; without, nothing is said about them.
    """

    largest = 10**15

    def __init__(self, total=False, ties=False, tolerance=1e-30):
        self.total, self.ties, self.tolerance = total, ties, tolerance

    def compare(self, a, b):
        a, b = _alike(a, b)
        if isinstance(a, Fraction):
            return (a > b) - (a < b)
        # A value far below the rounding errors of 60 digits is no such error, so it sets the scale.
        floor = 1 if not self.ties else 0 if a * b > 0 and min(abs(a), abs(b)) < 1e-80 else 1e-8
        if abs(a - b) > self.tolerance * (abs(a) + abs(b) + floor):
            return 1 if a > b else -1
        if self.ties:
            return 0
        raise Unsure

    def sign(self, a):
        return (a > 0) - (a < 0) if self.ties else self.compare(a, Fraction(0))

    def whole(self, a):
        """The integer that `a` is, or None."""
        nearest = round(a) if isinstance(a, Fraction) else int(mp.nint(a))
        return nearest if self.compare(a, Fraction(nearest)) == 0 else None

    def truth(self, formula, point):
        op, args = formula.op, formula.args
        if op in t.RELATIONS:
            return self.compare(self.value(args[0], point), self.value(args[1], point)) in t.RELATIONS[op]
        if op in ("and", "true", "or", "false"):
            return (all if op in ("and", "true") else any)(self.truth(arg, point) for arg in args)
        if op in ("not", "implies"):
            return not self.truth(args[0], point) or (op == "implies" and self.truth(args[1], point))
        if op == "integer":
            return self.whole(self.value(args[0], point)) is not None
        return self.predicate(formula, point)

    def predicate(self, formula, point):
        raise Unsure

    def outcome(self, formula, point):
        """One of true, false, undefined and unsure."""
        try:
            return "true" if self.truth(formula, point) else "false"
        except Undefined:
            return "undefined"
        except Unsure:
            return "unsure"

    def value(self, term, point):
        op = term.op
        if op == "num":
            return term.value
        if term in point:
            return point[term]
        if op == "ind":
            return Fraction(self.truth(term.args[0], point))
        try:
            if op in ("sum", "integral", "deriv"):
                found = getattr(self, op)(term, point)
            else:
                found = self._operation(op, _alike(*[self.value(arg, point) for arg in term.args]))
        except Undefined:
            if self.total:
                return Fraction(0)
            raise
        if self.largest and abs(found) > self.largest:
            raise Unsure
        return found

    def _operation(self, op, args):
        if op == "pi":
            return +mp.pi
        if not args or op not in (*t.FUNCTIONS, "add", "mul", "neg", "div", "pow"):
            raise Unsure
        a, b = args[0], args[-1]
        if op in ("add", "mul", "min", "max"):
            return {"add": sum, "mul": math.prod, "min": min, "max": max}[op](args)
        if op in ("neg", "abs"):
            return -a if op == "neg" else abs(a)
        if op == "div":
            if self.sign(b) == 0:
                raise Undefined
            return a / b
        if op in ("floor", "ceil"):
            n = self.whole(a)
            below = math.floor(a) if isinstance(a, Fraction) else int(mp.floor(a))
            return Fraction(below + (op == "ceil") if n is None else n)
        if op in ("pow", "sqrt"):
            return self._power(a, b if op == "pow" else Fraction(1, 2))
        if op in ("Gamma", "factorial"):
            return self._gamma(a + (op == "factorial"))
        if op == "binomial":
            return self._binomial(a, b)
        return self._transcendental(op, a)

    def _transcendental(self, op, a):
        if op == "log":
            if self.sign(a) <= 0:
                raise Undefined
            return Fraction(0) if isinstance(a, Fraction) and a == 1 else mp.log(real(a))
        if isinstance(a, Fraction) and a == 0:
            return Fraction(_EXACT_AT_ZERO[op])
        if abs(a) > 10**150 and op != "atan":
            if op == "exp" and a < 0:
                return mp.zero
            raise Unsure
        if op == "tan" and self.compare(mp.cos(real(a)), Fraction(0)) == 0:
            raise Undefined
        return getattr(mp, op)(real(a))

    def _power(self, base, exponent):
        sign = self.sign(base)
        if sign == 0:
            if self.sign(exponent) < 0:
                raise Undefined
            return Fraction(self.sign(exponent) == 0)
        if abs(exponent) > 10**150:
            raise Unsure
        n = self.whole(exponent) if sign < 0 or isinstance(exponent, Fraction) else None
        if n is not None:
            return base**n if abs(n) <= 64 else real(base) ** n
        if sign < 0:
            raise Undefined
        if isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator == 2:
            root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
            if root**2 == base:
                return self._power(root, 2 * exponent)
        return real(base) ** real(exponent)

    def _gamma(self, a):
        n = self.whole(a) if isinstance(a, Fraction) or a < 0.5 else None
        if n is not None and n <= 0:
            raise Undefined
        return Fraction(math.factorial(n - 1)) if n is not None and n <= 100 else mp.gamma(real(a))

    def _binomial(self, top, below):
        count = self.whole(below)
        if count is None:
            return real(self._gamma(top + 1)) * mp.rgamma(real(below + 1)) * mp.rgamma(real(top - below + 1))
        if count > 2_000:
            raise Unsure
        return math.prod(((top - j) / (j + 1) for j in range(count)), start=top * 0 + (count >= 0))

    def ends(self, binder, point):
        return [
            mp.inf if end is t.INFINITY else -mp.inf if t.is_infinite(end) else self.value(end, point)
            for end in binder.args[2:]
        ]

    def body(self, binder, point):
        return lambda place: self.value(binder.args[1], {**point, binder.args[0]: place})

    def sum(self, term, point):
        low, high = self.ends(term, point)
        if term.args[3] is t.INFINITY:
            raise Unsure
        low, high = self.whole(low), self.whole(high)
        if low is None or high is None:
            raise Undefined
        if high - low > 2_000:
            raise Unsure
        return sum(_alike(Fraction(0), *map(self.body(term, point), map(Fraction, range(low, high + 1)))))

    def integral(self, term, point):
        raise Unsure

    def deriv(self, term, point):
        raise Unsure
