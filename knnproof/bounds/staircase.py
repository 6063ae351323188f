"""A certified staircase for `knn-rates/theorem-1-numerical`, and the bound that it gives.

The derivation holds for every staircase above the curve u T(u). A binomial tail is a Beta tail, so
T(u) = P(2Q - 1 + b V^(1/d) > u) for independent Q ~ Beta(r + 1, k - r) and V ~ Beta(k + 1, n - k), where
r = floor(k/2) and b = C* d/(d + 1). Both summands are rounded up to one lattice and their laws are convolved.
Where the lattice lies is a guess that affects only how tight the bound is. All else is enclosed in Arb.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, arb_poly, fmpq

from knnproof.locking import exclusively

#: The number of lattice points. What the bound loses against the smooth curve is in inverse proportion.
STEPS = 1024
#: A law that is narrow beside the lattice is still cut into so many pieces.
_MIN_PIECES = 48
#: A tail below exp(-800) is below every double.
_MAX_DEPTH = 800
_ZERO, _ONE = arb(0), arb(1)


@dataclass(frozen=True)
class Staircase:
    """`edges` are s(0) = 0 to s(m) = 1 and `heights` are H(1) to H(m), all exact. `value` is rounded up."""

    edges: tuple[arb, ...]
    heights: tuple[arb, ...]
    value: arb


@dataclass(frozen=True)
class _Lattice:
    """A law rounded up: `masses[i]` lies i steps below `top`, and `beyond` bounds the chance of more."""

    top: arb
    masses: list[arb]
    beyond: arb


class _BetaRoot:
    """The law of scale * Beta(p, q)^(1/d), for whole p, q and d from 1 up.

    The logarithm of its density is concave, so the density lies below the exponential of each tangent.
    """

    def __init__(self, p: int, q: int, d: int, scale: arb, depth: arb) -> None:
        self._left, self._right, self._d, self._scale = arb(d * p - 1), arb(q - 1), arb(d), scale
        self._constant = self._d.log() + arb(p + q).lgamma() - arb(p).lgamma() - arb(q).lgamma()
        mean = arb(p) / (p + q)
        deviation = (mean * q / ((p + q) * (p + q + 1))).sqrt()
        high = mean + deviation * (2 * depth).sqrt() + depth * 4 * max(0, q - p) / (3 * (p + q) ** 2)
        low = max((mean - 4 * deviation).mid(), (mean / 256).mid())
        self._low, self._high = (low ** (1 / self._d)).mid(), min(_ONE, (high ** (1 / self._d)).mid())
        self.width = scale * (self._high - self._low)

    def _tangent(self, z: arb) -> tuple[arb, arb]:
        """The density of the root at 0 < z < 1, and the slope of its logarithm."""
        power = z**self._d
        density = (self._constant + self._left * z.log() + self._right * (-power).log1p()).exp()
        return density, (self._left - self._right * self._d * power / (1 - power)) / z

    def _beyond(self) -> arb:
        if self._high == 1:
            return _ZERO
        density, slope = self._tangent(self._high)
        return density / -slope if slope < 0 else _ONE

    def rounded_up(self, step: arb) -> _Lattice:
        """From the top down, each piece gets at least its mass, until the whole of 1 is given out."""
        in_a_step = int((_MIN_PIECES * step / self.width).mid().ceil().unique_fmpz())
        length = step / (in_a_step * self._scale)
        masses, left, piece, half = [_ZERO], _ONE, 0, length / 2
        while (middle := self._high - piece * length - half) > self._low:
            density, slope = self._tangent(middle)
            mass = (length * density * (slope * half).cosh()).upper()
            if not mass < left:
                break
            masses[-1] += mass
            left, piece = (left - mass).upper(), piece + 1
            if piece % in_a_step == 0:
                masses.append(_ZERO)
        masses[-1] += left
        return _Lattice(self._scale * self._high, masses, self._beyond())


def staircase(
    n: int, k: int, d: int, alpha: Fraction, c_star: Fraction, C_star: Fraction, steps: int = STEPS
) -> Staircase:
    """For 1 <= k <= n, d >= 1 and positive constants."""
    with exclusively(64 + 2 * (n * d).bit_length()):
        power, factor = _ball(alpha), _ball(c_star)
        edges, heights, value = [_ONE], [_ZERO], _ZERO
        for edge, chance in _chances(n, k, d, power, _ball(C_star * d / (d + 1)), steps):
            height = max(heights[-1], (edges[-1] * chance).upper())
            if height > heights[-1]:
                value += (height - heights[-1]) * _at_most_one(factor * (power * edges[-1].log()).exp())
            edges.append(edge)
            heights.append(height)
        return Staircase(tuple(edges[::-1]), tuple(heights[:0:-1]), value.upper())


def _chances(n: int, k: int, d: int, alpha: arb, b: arb, steps: int) -> Iterator[tuple[arb, arb]]:
    """Exact points u that fall from below 1 to 0, each with an upper bound on T(u)."""
    # The bound is near typical^(1 + alpha), and the tails that are cut off must be small beside that.
    typical = _at_most_one(1 / arb(k).sqrt() + b * (arb(k + 1) / (n + 1)) ** (1 / arb(d)))
    depth = min(arb(_MAX_DEPTH), (12 + (1 + alpha) * (1 - typical.log())).mid())
    noise_law = _BetaRoot(k // 2 + 1, k - k // 2, 1, arb(2), depth)
    bias_law = _BetaRoot(k + 1, n - k, d, b, depth) if k < n else None
    step = ((noise_law.width + (bias_law.width if bias_law else 0)) / steps).mid()
    noise = noise_law.rounded_up(step)
    bias = bias_law.rounded_up(step) if bias_law else _Lattice(b, [_ONE], _ZERO)
    top, above = noise.top - 1 + bias.top, noise.beyond + bias.beyond
    for i, mass in enumerate((arb_poly(noise.masses) * arb_poly(bias.masses)).coeffs()):
        point = (top - i * step).upper()
        if point <= 0:
            yield _ZERO, _at_most_one(above)
            return
        if point < 1:
            yield point, _at_most_one(above)
        above += mass
    yield _ZERO, _ONE


def _ball(number: Fraction) -> arb:
    return arb(fmpq(number.numerator, number.denominator))


def _at_most_one(ball: arb) -> arb:
    """An exact upper bound on the lesser of the ball and 1."""
    return ball.upper() if ball < 1 else _ONE
