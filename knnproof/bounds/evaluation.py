"""Values of bounds.

The term that is evaluated is the right side of the statement which the kernel accepted. It is enclosed in
interval arithmetic and rounded up, so the number is itself a bound.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import ClassVar

from flint import arb

from knnproof.errors import InputError
from knnproof.kernel import intervals
from knnproof.kernel import terms as t
from knnproof.kernel.enclosure import Enclosure
from knnproof.kernel.intervals import Interval
from knnproof.kernel.terms import Term
from knnproof.locking import exclusively
from knnproof.models.formulas import exact_value

Values = Mapping[str, Fraction | int]

MAX_N = 10**40

#: Means over X that a bound may hold, by the name under which each is given and its integrand in D(X).
MOMENTS: dict[str, Callable[[Fraction], Fraction]] = {"sigma2": lambda D: 1 - D**2, "mean_abs_D": abs}


@dataclass(frozen=True)
class Bound:
    """`left <= right`, for parameters that meet `conditions` and models that meet `hypotheses`.

    It is proved unless `cited` names steps of its derivation that no machine has checked.
    """

    id: str
    left: Term
    right: Term
    conditions: tuple[Term, ...]
    hypotheses: tuple[str, ...]
    cited: tuple[str, ...] = ()

    #: A search for k or n stops where the bound, or n, changes by a smaller share than this.
    resolution: ClassVar[float] = 0

    @property
    def status(self) -> str:
        return "cited" if self.cited else "proved"

    @property
    def claimed(self) -> str:
        """The verb in a message about the range of its parameters."""
        return "stated" if self.cited else "proved"

    @cached_property
    def variables(self) -> dict[str, Term]:
        """Those of the right side and of the conditions."""
        free = self.right.free.union(*(condition.free for condition in self.conditions))
        return {v.name: v for v in sorted(free, key=lambda v: v.name) if v.op in ("var", "int")}

    @cached_property
    def required(self) -> list[str]:
        return [name for name, variable in self.variables.items() if variable in self.right.free]

    @property
    def moments(self) -> Mapping[Term, str]:
        """The means in the right side that are among MOMENTS. One that is not given takes its worst value."""
        return _moments_in(self.right)

    def unmet(self, values: Values) -> Term | None:
        """A condition on the given parameters that they do not certainly meet."""
        known = self._known(values)
        checkable = (condition for condition in self.conditions if condition.free <= known.keys())
        return next((c for c in checkable if not _certain(c, known)), None)

    @exclusively()
    def value(self, values: Values) -> float:
        """The right side, rounded up. Parameters outside the proved range are refused."""
        if missing := [name for name in self.required if name not in values]:
            raise InputError(f"{self.id} needs {', '.join(f'{name}=...' for name in missing)}")
        for name, variable in self.variables.items():
            if variable.op == "int" and values.get(name, 0).denominator != 1:
                raise InputError(f"{name} must be an integer, not {values[name]}")
        for name in self.moments.values():
            if not 0 <= values.get(name, 0) <= 1:
                raise InputError(f"{name} must be between 0 and 1")
        if (condition := self.unmet(values)) is not None:
            raise InputError(f"{self.id} is {self.claimed} only for {condition}")
        upper = self._upper(values)
        if not upper.is_finite():
            raise InputError(f"the right side of {self.id} has no finite value here: {self.right}")
        nearest = float(upper)
        return nearest if math.isinf(nearest) or arb(nearest) >= upper else math.nextafter(nearest, math.inf)

    def least_at(self, values: Values) -> int:
        """The k at which the bound is least, for the n among the values."""
        return least_argument(lambda k: self.value_if_met({**values, "k": k}), int(values["n"]), 48, 1e-15)

    def value_if_met(self, values: Values) -> float:
        return math.inf if self.unmet(values) is not None else self.value(values)

    def _upper(self, values: Values) -> arb:
        return enclose(self.right, self._known(values), unknown_shares=self.moments)[1]

    def _known(self, values: Values) -> dict[Term, Fraction]:
        names = {variable: name for name, variable in self.variables.items()}
        names.update(self.moments)
        return {term: Fraction(values[name]) for term, name in names.items() if name in values}


@lru_cache(maxsize=256)
@exclusively()
def _moments_in(term: Term) -> Mapping[Term, str]:
    """Not a `cached_property`: before Python 3.12 that has a lock, which could deadlock with this one."""
    found = {}
    for mean in (part for part in t.subterms(term) if part.op == "mean"):
        symbols = [part for part in t.subterms(mean.args[1]) if part.op == "apply"]
        if [(symbol.name, symbol.args) for symbol in symbols] == [("D", mean.args[:1])]:
            for name, integrand in MOMENTS.items():
                samples = [Fraction(i, 8) for i in range(-8, 9)]
                values = [enclose(mean.args[1], {symbols[0]: s}) for s in samples]
                if values == [intervals.exactly(integrand(s)) for s in samples]:
                    found[mean] = name
    return found


@exclusively()
def _certain(condition: Term, known: Mapping[Term, Fraction]) -> bool:
    try:
        return exact_value(condition, known) == 1
    except ArithmeticError:
        return enclose(t.call("ind", condition), known) == intervals.ONE


def enclose(term: Term, known: Mapping[Term, Fraction], unknown_shares: Iterable[Term] = ()) -> Interval:
    """An interval around a term, given the values of some of its parts, and others that lie in [0, 1]."""
    exact = dict(known)
    for part in t.subterms(term):
        if part.op in ("ind", "floor", "ceil"):  # Intervals cannot tell that 1/3 <= 1/3. Fractions can.
            with suppress(ArithmeticError):
                exact[part] = exact_value(part, known)
    lengths = [number.bit_length() for value in exact.values() for number in value.as_integer_ratio()]
    with exclusively(128 + 3 * max(lengths, default=0)):
        box = dict.fromkeys(unknown_shares, intervals.hull(intervals.ZERO, intervals.ONE))
        return Enclosure(box | {part: intervals.exactly(value) for part, value in exact.items()}).value(term)


def best_k(bound: Bound, values: Values) -> int:
    if "n" not in values or values["n"].denominator != 1 or not 1 <= values["n"] <= MAX_N:
        raise InputError(f"give k, or an integer n from 1 to {MAX_N:.0e} to find the best k for")
    return bound.least_at(values)


def least_argument(size: Callable[[int], float], n: int, points: int, flatness: float) -> int:
    """Where in 1 to n the size is least: all are tried for a small n, and otherwise a grid closes in."""
    seen: dict[int, float] = {}
    grid = sorted({1, n, max(1, n - 1), *(min(n, round(n ** (i / points))) for i in range(points))})
    while grid:
        seen |= {k: size(k) for k in grid}
        tried = sorted(seen)
        at = min(range(len(tried)), key=lambda i: seen[tried[i]])
        low, high = (1, n) if n <= 256 else (tried[max(at - 1, 0)], tried[min(at + 1, len(tried) - 1)])
        step = 1 if n <= 256 else max(1, (high - low) // 6)
        flat = n > 256 and max(seen[low], seen[high]) <= seen[tried[at]] * (1 + flatness)
        grid = [] if flat else [k for k in range(low, high + 1, step) if k not in seen]
    return tried[at]


def least_n(bound: Bound, values: Values, target: Fraction) -> tuple[int, int]:
    """The least n that brings the bound down to `target`, with the given k or else the best, and that k.

    The search is a bisection, which relies on the bound not growing with n.
    """
    if target <= 0:
        raise InputError("the target must be above 0")

    def attempt(n: int) -> tuple[int, float]:
        trial = {**values, "n": n}
        k = int(values["k"]) if "k" in values else bound.least_at(trial)
        return k, bound.value_if_met({"k": k, **trial})

    low, high = 0, 2
    while (found := attempt(high))[1] > target:
        if high == MAX_N:
            # If a condition is the obstacle, this names it.
            bound.value({**values, "n": high, "k": found[0]})
            raise InputError(f"{bound.id} is still {found[1]:.4g} at n = {MAX_N:.0e}, above the target")
        low, high = high, min(high * 256, MAX_N)
    while high - low > max(1, high * bound.resolution):
        middle = math.isqrt(low * high) if high > 4 * low > 0 else (low + high) // 2
        if (trial := attempt(middle))[1] <= target:
            high, found = middle, trial
        else:
            low = middle
    return high, found[0]
