"""Integrals, series, derivatives, limits and `forall`, read numerically.

This is right for tame functions: those whose poles lie at small multiples of 1/2, at their logarithms or at
the end of a range, and which behave like a power there and at infinity. A `forall` is tried on a grid.
An integral whose error estimate is large is left unsure.
"""

from fractions import Fraction
from itertools import pairwise

from knnproof.kernel import terms as t
from tests.oracle import Oracle, Undefined, Unsure, mp, real

_POSITIVE = [Fraction(n, 4) for n in (2, 4, 1, 3, 6, 8, 5, 7, 10, 12, 14, 20, 48)]
_POSITIVE += [Fraction(1, n) for n in (3, 9, 64)]
GRID = {
    "var": [Fraction(0), *(sign * q for q in _POSITIVE for sign in (1, -1))],
    "int": [Fraction(n) for n in (*range(8), *range(-1, -6, -1), 12, 20)],
}
_POLES = [Fraction(n, 2) for n in range(-12, 13)]
_NEAR, _STEP = Fraction(1, 10**20), Fraction(1, 10**14)


class Calculus(Oracle):
    largest = None

    def __init__(self, total=False, tolerance=1e-10):
        super().__init__(total, ties=True, tolerance=tolerance)
        self.strict = Calculus(tolerance=tolerance) if total else self
        self._known = {}

    def _once(self, method, term, point):
        key = (method.__name__, term, *(point[v] for v in t.ordered(term.free)))
        if key not in self._known:
            self._known[key] = method(term, point)
        return self._known[key]

    def _pieces(self, term, point, cuts=(-1, 0, 1)):
        low, high = sorted(self.ends(term, point), key=real)
        inside = [Fraction(n) for n in cuts if real(low) < float(n) < real(high)]
        return list(pairwise([low, *inside, high])) if real(low) < real(high) else []

    def _log_poles(self, term):
        """Where a denominator that holds exp(-u) is likely to vanish."""
        below = [sub.args[1] for sub in t.subterms(term.args[1]) if sub.op == "div"]
        if not any(sub.op == "exp" and term.args[0] in sub.free for sub in t.subterms(*below)):
            return []
        return [Fraction(str(mp.log(size))) for size in (1.5, 2, 3, 4)]

    def _converges(self, term, point):
        f = self.body(term, point)
        if term.op == "sum":
            return term.args[3] is not t.INFINITY or abs(f(Fraction(10**12))) * 10**12 < 1e-3
        for piece in self._pieces(term, point, sorted({*_POLES, *self._log_poles(term)})):
            for end, inwards in zip(piece, (1, -1), strict=True):
                far = mp.isinf(real(end))
                width = 1 / _NEAR if far else _NEAR
                step = inwards * (width if isinstance(end, Fraction) or far else real(width))
                if abs(real(f(-step if far else end + step))) * real(width) > 1e-3:
                    return False
        return True

    def _area(self, term, point):
        f, (low, high) = self.body(term, point), self.ends(term, point)
        total, doubt = mp.zero, 0
        for piece in self._pieces(term, point):
            for degree in (4, 6):
                part, error = mp.quad(
                    lambda u: real(f(u)), list(map(real, piece)), maxdegree=degree, error=True
                )
                if error <= 1e-4 * self.tolerance * abs(part):
                    break
            total, doubt = total + part, doubt + error
        if doubt > self.tolerance * (abs(total) + 1e-8):
            raise Unsure
        return total if real(low) < real(high) else -total

    def integral(self, term, point):
        if not self._once(self._converges, term, point):
            raise Undefined
        return self._once(self._area, term, point)

    def _series(self, term, point):
        f, start = self.body(term, point), self.whole(self.value(term.args[2], point))
        if start is None or not self._converges(term, point):
            raise Undefined
        found = []
        for later in (max(start, 4), max(start, 4) + 1):
            with mp.workdps(20):
                tail = mp.nsum(lambda j: real(f(Fraction(int(j)))), [later, mp.inf])
            found.append(sum(real(f(Fraction(j))) for j in range(start, later)) + tail)
        if abs(found[0] - found[1]) > 1e-11 * (1 + abs(found[0])):
            raise Unsure  # Extrapolation fails on a geometric series added to a power.
        return found[0]

    def sum(self, term, point):
        if term.args[3] is t.INFINITY:
            return self._once(self._series, term, point)
        return super().sum(term, point)

    def _around(self, term, point):
        """The function just before the place, at it and just after it, with the step between."""
        f, at = self.strict.body(term.args[0], point), self.value(term.args[1], point)
        step = (
            _STEP * min(1, abs(at) or 1) if isinstance(at, Fraction) else real(_STEP) * min(1, abs(at) or 1)
        )

        def tried(place):
            try:
                return real(f(place))
            except Undefined:
                return None

        return tried(at - step), tried(at), tried(at + step), real(step)

    def deriv(self, term, point):
        before, _, after, step = self._around(term, point)
        if before is None or after is None:
            raise Undefined
        return (after - before) / (2 * step)

    def _regular(self, formula, point):
        before, here, after, step = self._around(formula, point)
        if formula.op == "continuous":
            sides = [side for side in (before, after) if side is not None]
            return here is not None and all(abs(side - here) < 1e-4 * (1 + abs(here)) for side in sides)
        if any(side is None for side in (before, here, after)):
            return False
        slope = abs(after - before) / step
        return abs(after - 2 * here + before) / step < 1e-6 * (1 + slope) and slope * step < 1e-9 * (
            1 + abs(here)
        )

    def _tends(self, formula, point):
        f, limit = self.body(formula.args[0], point), real(self.value(formula.args[1], point))
        far, near = (abs(real(f(u)) - limit) for u in (Fraction(1, 10**10), _NEAR))
        if 1e-5 < near < 0.9 * far:
            raise Unsure
        return near <= 1e-5

    def predicate(self, formula, point):
        op, args = formula.op, formula.args
        if op == "forall" and args[0].op in GRID:
            return all(self.truth(args[1], {**point, args[0]: place}) for place in GRID[args[0].op])
        if op in ("finite", "diverges") and args[0].op != "mean":
            return self._once(self._converges, args[0], point) == (op == "finite")
        if op in ("smooth", "continuous", "tends"):
            return self._once(self._tends if op == "tends" else self._regular, formula, point)
        raise Unsure
