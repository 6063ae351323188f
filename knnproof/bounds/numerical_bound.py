"""`knn-rates/theorem-1-numerical` as a bound: its right side at a certified staircase."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from flint import arb

from knnproof.bounds.evaluation import Bound, Values, least_argument
from knnproof.bounds.staircase import STEPS, staircase
from knnproof.kernel.terms import Term

NUMERICAL = "knn-rates/theorem-1-numerical"
#: The derivation's hypotheses that are about the staircase, which meets them by its construction.
STAIRS = ("stairs_span", "stairs_descend", "stairs_cover")
_SIZES, _CONSTANTS = ("n", "k", "d"), ("alpha", "c_star", "C_star")


@dataclass(frozen=True)
class NumericalBound(Bound):
    steps: int = STEPS

    resolution: ClassVar[float] = 1e-3

    @cached_property
    def required(self) -> list[str]:
        return sorted((*_SIZES, *_CONSTANTS))

    @cached_property
    def variables(self) -> dict[str, Term]:
        """The number of steps is the staircase's to choose."""
        free = {v.name: v for condition in self.conditions for v in condition.free}
        return {name: free[name] for name in self.required}

    def least_at(self, values: Values) -> int:
        """Coarse staircases are compared, and only at odd k: an even k has a larger T than the one before."""
        coarse = replace(self, steps=self.steps // 4)

        def size(half: int) -> float:
            return coarse.value_if_met({**values, "k": 2 * half - 1})

        return 2 * least_argument(size, (int(values["n"]) + 1) // 2, 16, self.resolution) - 1

    def _upper(self, values: Values) -> arb:
        n, k, d = (int(values[name]) for name in _SIZES)
        alpha, c_star, C_star = (Fraction(values[name]) for name in _CONSTANTS)
        return staircase(n, k, d, alpha, c_star, C_star, self.steps).value
