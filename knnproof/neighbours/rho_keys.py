"""Float keys that order sites as rho_p does, up to a known error.

A key joins one term for each axis. `Gauge.reach(key)` is the contract: a site whose key is beyond the reach
of another site's key is certainly the farther of the two. Keys only ever rule sites out.

    p                       term for a gap t              joined by
    below 1e-6 / dimension  offset + (t^p - 1)/p, or 0    sum
    up to 32                (scale * t)^p                 sum
    above 32                t                             max, as rho_p / rho_inf is in [1, dimension^(1/p)]

In the first row a zero gap should give -1/p. The offset exceeds any difference that the other terms can
make, so the number of zero gaps decides first with either value, and the order is the same.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from knnproof.neighbours.array_checks import Exponent
from knnproof.neighbours.arrays import Floats

LARGEST = sys.float_info.max
_UNDERFLOW = 2.0**-1000
_LARGEST_SUMMED_POWER = 32


def axis_term(gap: Any, power: float, scale: float, offset: float) -> Any:
    """The term for an array of gaps or, once compiled, for one gap."""
    if offset:
        return np.maximum(offset + np.expm1(power * np.log(gap)) / power, 0.0)
    if scale != 1:
        gap = gap * scale
    if power == 2:
        return gap * gap
    if power == 1:
        return gap
    if power == 0.5:
        return np.sqrt(gap)
    if power == 0.25:
        return np.sqrt(np.sqrt(gap))
    return gap**power


class Gauge:
    """The keys for one p and one set of sites. `magnitude` bounds the coordinates of the queries.

    Keys may overflow or underflow without harm, so callers silence NumPy's warnings.
    """

    def __init__(self, p: Exponent, sites: Floats, magnitude: float) -> None:
        dimension = sites.shape[1]
        lowest, highest = float(sites.min()), float(sites.max())
        self.p = p
        self.power, self.scale, self.offset = float(p), 1.0, 0.0
        self.by_max = self.power > _LARGEST_SUMMED_POWER
        # In units of 2^-53, one key errs by at most 32 from its gaps, 745 from rounding a fractional p,
        # a few from the power function and `dimension` from its sum. The slack is four times that of two.
        self.slack = (dimension + 1024) * 2.0**-50
        self.stretch = 1 + self.slack
        gaps_may_overflow = max(magnitude, -lowest, highest) > LARGEST / 4
        self.floor = math.inf if gaps_may_overflow else _UNDERFLOW
        if self.by_max:
            self.stretch *= dimension ** (1 / self.power)
            self.power = 1.0
        elif self.power < 1e-6 / dimension:
            self.power, self.offset = max(self.power, 1e-30), 1e4 * dimension
        elif self.power > 1:
            octaves = math.frexp(highest - lowest)[1]
            if abs(octaves) * self.power > 64:
                self.scale = 2.0 ** -max(-1000, min(octaves, 1000))

    def term(self, difference: Floats) -> Floats:
        gap = difference if self.power == 2 else np.abs(difference)
        term: Floats = axis_term(gap, self.power, self.scale, self.offset)
        return term

    def join(self, first: Floats, second: Floats) -> Floats:
        return np.maximum(first, second) if self.by_max else first + second

    def key(self, differences: Iterable[Floats]) -> Floats:
        """The keys for the differences along each axis, broadcast against each other."""
        terms = map(self.term, differences)
        key = next(terms)
        for term in terms:
            key = self.join(key, term)
        return key

    def reach(self, key: Floats) -> Floats:
        reach: Floats = key * self.stretch
        reach += self.floor
        return reach
