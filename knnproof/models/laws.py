"""Laws beside those of scipy.stats, with as much of its interface as `Model` uses."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from knnproof.errors import InputError
from knnproof.models.formulas import Floats

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(6)


def scipy_law(family: str, *parameters: float) -> Any:
    """The law with this name and these parameters in scipy.stats."""
    if family == "uniform":
        return Uniform(*parameters)
    from scipy import stats

    return getattr(stats, family)(*parameters)


@dataclass(frozen=True)
class Uniform:
    """As SciPy's, which takes longer to import than most risks take to compute, and has a slow density."""

    low: float = 0.0
    width: float = 1.0

    def support(self) -> tuple[float, float]:
        return (self.low, self.low + self.width) if self.width > 0 else (math.nan, math.nan)

    def pdf(self, x: Floats) -> Floats:
        return ((self.low <= x) & (x <= self.low + self.width)) / self.width

    def cdf(self, x: Floats) -> Floats:
        return np.clip((x - self.low) / self.width, 0, 1)

    def sf(self, x: Floats) -> Floats:
        return 1 - self.cdf(x)

    def ppf(self, level: Floats) -> Floats:
        return level * self.width + self.low

    def rvs(self, size: int, random_state: np.random.Generator) -> Floats:
        return self.ppf(random_state.random(size))


def is_standard_uniform(law: Any) -> bool:
    if isinstance(law, Uniform) or not hasattr(law, "dist"):
        return bool(law == Uniform())
    from scipy import stats

    return type(law.dist) is type(stats.uniform) and tuple(law.support()) == (0, 1)


class DensityLaw:
    """The law with a given density on an interval, tabulated on cells that shrink toward both ends."""

    def __init__(self, density: Callable[[Floats], Floats], low: float, high: float) -> None:
        self._density, self._low, self._high = density, low, high
        steps = np.exp2(np.arange(-200 * 16, 200 * 16) / 16)
        if math.isfinite(high - low):
            near = (high - low) * steps[steps < 0.01]
            knots = [np.linspace(low, high, 4097), low + near, high - near]
        else:
            far = np.concatenate([np.linspace(0, 64, 4097), steps])
            if math.isfinite(low):
                knots = [low + far]
            elif math.isfinite(high):
                knots = [high - far]
            else:
                knots = [far, -far]
        self._knots = np.unique(np.concatenate(knots))
        for _ in range(30):  # Halve the cells that hold a jump, a kink or a peak.
            left, right = self._knots[:-1], self._knots[1:]
            cells, middle = self._integral(left, right), left / 2 + right / 2
            rough = np.abs(self._integral(left, middle) + self._integral(middle, right) - cells) > 1e-13
            if not rough.any() or len(left) > 100_000:
                break
            self._knots = np.union1d(self._knots, middle[rough])
        cells = self._integral(self._knots[:-1], self._knots[1:])
        self._total = float(cells.sum())
        if not abs(self._total - 1) <= 1e-6:
            raise InputError(f"the density integrates to {self._total:.9g} over its support, not to 1")
        self._below = np.concatenate([[0], np.cumsum(cells)]) / self._total
        self._above = np.concatenate([np.cumsum(cells[::-1])[::-1], [0]]) / self._total

    def _values(self, x: Floats) -> Floats:
        values = self._density(x)
        # A pole at an end, or an overflow far out such as inf/inf, carries no mass.
        excused = (x <= self._low) | (x >= self._high) | (np.abs(x) > 100) | np.isinf(values)
        wrong = np.flatnonzero((values < -1e-15) | (np.isnan(values) & ~excused))
        if len(wrong):
            cause = "is negative" if values[wrong[0]] < 0 else "has no real value"
            raise InputError(f"the density {cause} at {x[wrong[0]]:.6g}")
        return np.where(np.isfinite(values), np.maximum(values, 0), 0)

    def _integral(self, left: Floats, right: Floats) -> Floats:
        half = (right - left) / 2
        parts = [w * self._values(left + half * (1 + t)) for t, w in zip(_NODES, _WEIGHTS, strict=True)]
        return np.asarray(half * np.sum(parts, axis=0))

    def _cell(self, x: Floats) -> tuple[Floats, Any]:
        x = np.clip(x, self._knots[0], self._knots[-1])
        return x, np.clip(np.searchsorted(self._knots, x) - 1, 0, len(self._knots) - 2)

    def support(self) -> tuple[float, float]:
        return self._low, self._high

    def pdf(self, x: Floats) -> Floats:
        return np.where((self._low < x) & (x < self._high), self._values(self._cell(x)[0]) / self._total, 0)

    def cdf(self, x: Floats) -> Floats:
        x, cell = self._cell(x)
        return np.asarray(self._below[cell] + self._integral(self._knots[cell], x) / self._total)

    def sf(self, x: Floats) -> Floats:
        x, cell = self._cell(x)
        return np.asarray(self._above[cell + 1] + self._integral(x, self._knots[cell + 1]) / self._total)

    def ppf(self, level: Floats) -> Floats:
        cell = np.clip(np.searchsorted(self._below, level) - 1, 0, len(self._knots) - 2)
        left, right = self._knots[cell], self._knots[cell + 1]
        wanted, held = level - self._below[cell], self._below[cell + 1] - self._below[cell]
        x = left + (right - left) * np.clip(wanted / np.maximum(held, 1e-300), 0, 1)
        for _ in range(2):  # Newton's method, from a start that is already close.
            slope, miss = self._values(x), self._integral(left, x) - wanted * self._total
            x = np.clip(x - np.divide(miss, slope, out=np.zeros_like(x), where=slope > 1e-300), left, right)
        return np.asarray(x)

    def rvs(self, size: int, random_state: np.random.Generator) -> Floats:
        return self.ppf(1 - random_state.random(size))


class NormalMixture(DensityLaw):
    """An even mixture of two normal laws."""

    def __init__(self, means: tuple[float, float], deviations: tuple[float, float]) -> None:
        self._means, self._deviations = np.array(means), np.array(deviations)
        super().__init__(self._mixed, -math.inf, math.inf)

    def _mixed(self, x: Floats) -> Floats:
        first, second = (
            np.exp(-(((x - mean) / deviation) ** 2) / 2) / deviation
            for mean, deviation in zip(self._means, self._deviations, strict=True)
        )
        return np.asarray((first + second) / math.sqrt(8 * math.pi))

    def rvs(self, size: int, random_state: np.random.Generator) -> Floats:
        side = random_state.integers(0, 2, size)
        return np.asarray(self._means[side] + self._deviations[side] * random_state.standard_normal(size))


class CantorLaw:
    """The uniform law on the Cantor set, which has neither atoms nor a density."""

    def support(self) -> tuple[float, float]:
        return 0.0, 1.0

    def cdf(self, x: Floats) -> Floats:
        rest, level = np.clip(x, 0, 1), np.zeros_like(x)
        for place in range(1, 41):
            digit = np.minimum(np.floor(3 * rest), 2)
            level += (digit > 0) * 2.0**-place
            rest = (3 * rest - digit) * (digit != 1)
        return level

    def sf(self, x: Floats) -> Floats:
        return 1 - self.cdf(x)

    def ppf(self, level: Floats) -> Floats:
        bits = np.minimum(level * 2.0**34, 2**34 - 1).astype(np.int64)
        return np.asarray(sum(((bits >> (34 - place)) & 1) * 2 / 3**place for place in range(34, 0, -1)))

    def rvs(self, size: int, random_state: np.random.Generator) -> Floats:
        return self.ppf(random_state.random(size))


def ball_volume(d: int) -> float:
    return float(math.pi ** (d / 2) / math.gamma(d / 2 + 1))


@dataclass(frozen=True)
class UniformBall:
    """The uniform law on the unit ball."""

    dim: int

    def pdf(self, points: Floats) -> Floats:
        return np.asarray((np.linalg.norm(points, axis=1) <= 1) / ball_volume(self.dim))

    def rvs(self, size: int, random_state: np.random.Generator) -> Floats:
        directions = random_state.standard_normal((size, self.dim))
        lengths = random_state.random(size) ** (1 / self.dim) / np.linalg.norm(directions, axis=1)
        return np.asarray(directions * lengths[:, None])


class UniformCusp:
    """The uniform law on 0 <= x2 <= x1^2, 0 <= x1 <= 1."""

    dim = 2

    def pdf(self, points: Floats) -> Floats:
        first, second = points.T
        return np.asarray(3.0 * ((first >= 0) & (first <= 1) & (second >= 0) & (second <= first**2)))

    def rvs(self, size: int, random_state: np.random.Generator) -> Floats:
        first = np.cbrt(random_state.random(size))
        return np.column_stack([first, first**2 * random_state.random(size)])
