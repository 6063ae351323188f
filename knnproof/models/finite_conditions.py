"""The best constants of a finite model, in exact arithmetic."""

from __future__ import annotations

import math
from fractions import Fraction

from flint import fmpz

from knnproof.models.findings import MARGIN, MODIFIED_LIPSCHITZ, Finding
from knnproof.models.finite import FiniteModel


def margin(model: FiniteModel) -> Finding:
    alpha = model.alpha or Fraction(1)
    worst = held = Fraction(0)  # The ratio is largest at a value of |D|. `worst` is its power, a fraction.
    for size, mass in sorted(zip(map(abs, model.values), model.masses, strict=True)):
        if size:
            held += mass
            worst = max(worst, held**alpha.denominator / size**alpha.numerator)
    constants = {"alpha": alpha, "c_star": _root_above(worst, alpha.denominator)}
    return Finding(MARGIN, True, "proved", "the largest ratio over all values of |D|", constants)


def modified_lipschitz(model: FiniteModel) -> Finding:
    mass_unit, value_unit = (
        math.lcm(*(x.denominator for x in part)) for part in (model.masses, model.values)
    )
    masses, values = [int(x * mass_unit) for x in model.masses], [int(x * value_unit) for x in model.values]
    top, bottom = 0, 1
    for centre, value in enumerate(values):
        inside = widest = 0
        for shell in model.shells(centre):
            gap = max(abs(values[i] - value) for i in shell)
            if gap > widest:  # The mass only grows, so only a wider gap can give a larger ratio.
                widest = gap
                if gap**model.d * bottom > top * inside:
                    top, bottom = gap**model.d, inside
            inside += sum(masses[i] for i in shell)
    constant = _root_above(Fraction(top * mass_unit, bottom * value_unit**model.d), model.d)
    return Finding(
        MODIFIED_LIPSCHITZ, True, "proved", "the largest ratio over all pairs", {"C_star": constant}
    )


def _root_above(value: Fraction, degree: int) -> Fraction:
    """The root if it is rational, and otherwise a decimal just above it."""
    root = Fraction(*(int(fmpz(part).root(degree)) for part in value.as_integer_ratio()))
    if root**degree == value:
        return root
    scale = 10 ** max(
        0, 7 - math.floor((math.log10(value.numerator) - math.log10(value.denominator)) / degree)
    )
    return Fraction(int(fmpz(math.floor(value * scale**degree)).root(degree)) + 1, scale)
