"""The best constants of a finite model, in exact arithmetic."""

from __future__ import annotations

from fractions import Fraction

from flint import arb, fmpq, fmpz

from knnproof.locking import exclusively
from knnproof.models.findings import MARGIN, MODIFIED_LIPSCHITZ, Finding, rounded
from knnproof.models.finite import FiniteModel, common_denominator


def margin(model: FiniteModel) -> Finding:
    alpha = model.alpha or Fraction(1)
    worst = held = Fraction(0)  # The ratio is largest at a value of |D|.
    for size, mass in sorted(zip(map(abs, model.values), model.masses, strict=True)):
        if size:
            held += mass
            worst = max(worst, _power_above(held, 1 / size, alpha))
    constants = {"alpha": alpha, "c_star": worst}
    return Finding(MARGIN, True, "proved", "the largest ratio over all values of |D|", constants)


def modified_lipschitz(model: FiniteModel) -> Finding:
    mass_unit, value_unit = common_denominator(model.masses), common_denominator(model.values)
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
    constant = _power_above(Fraction(1, value_unit), Fraction(top * mass_unit, bottom), Fraction(1, model.d))
    return Finding(
        MODIFIED_LIPSCHITZ, True, "proved", "the largest ratio over all pairs", {"C_star": constant}
    )


def _power_above(factor: Fraction, base: Fraction, exponent: Fraction) -> Fraction:
    """factor * base^exponent if that is rational, and otherwise a decimal just above it."""
    root = Fraction(*(int(fmpz(part).root(exponent.denominator)) for part in base.as_integer_ratio()))
    if root**exponent.denominator == base:
        return factor * root**exponent.numerator
    with exclusively(128):
        times, of, to = (arb(fmpq(*number.as_integer_ratio())) for number in (factor, base, exponent))
        mantissa, shift = map(int, (times * of**to).upper().man_exp())
    return rounded(mantissa * Fraction(2) ** shift, 8, up=True)
