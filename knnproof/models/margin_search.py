"""A numerical search for the margin condition, on a fine approximation to the law of |D(X)|."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from knnproof.models.findings import MARGIN, Finding, Witness, rounded
from knnproof.models.model import Model

# Masses below this are too few points of the approximation to be trusted.
_LEAST_MASS = 2.0**-11
_EXPONENTS = [
    Fraction(text) for text in ("1", "3/4", "2/3", "1/2", "2/5", "1/3", "1/4", "1/5", "1/8", "1/12")
]


def margin(model: Model) -> Finding:
    """Checks the model's own alpha, or else finds the largest simple one up to 1."""
    values, weights = model.weighted_values
    order = np.argsort(np.abs(values))
    order = order[values[order] != 0]
    sizes, held = np.abs(values[order]), np.cumsum(weights[order])
    if len(sizes) == 0:
        constants = {"alpha": model.alpha or Fraction(1), "c_star": Fraction(0)}
        return Finding(MARGIN, True, "searched", "D was 0 at every point tried", constants)
    least = min(_LEAST_MASS, held[-1] / 64)
    small, middle, large = np.searchsorted(held, [least, 4 * least, 16 * least])
    spans = [math.log(sizes[j]) - math.log(sizes[i]) for i, j in ((small, large), (small, middle))]
    # The exponent of P(0 < |D| <= t) in t, near 0: over a wide range and over its lower half.
    slopes = [
        math.log(held[j] / held[small]) / span if span > 0 else math.inf
        for j, span in zip((large, middle), spans, strict=True)
    ]
    alpha = model.alpha or next((a for a in _EXPONENTS if a <= 1.06 * min(slopes)), _EXPONENTS[-1])
    with np.errstate(over="ignore", divide="ignore", under="ignore"):
        ratios = held / sizes ** float(alpha)
    if max(slopes) < 0.85 * alpha and ratios[small] >= ratios[small:].max() / 2:
        witnesses = tuple(Witness({"t": float(sizes[i])}, float(ratios[i])) for i in (large, middle, small))
        reason = f"P(0 < |D| <= t)/t^alpha keeps growing as t falls, with alpha = {alpha}"
        return Finding(MARGIN, False, "searched", reason, witnesses=witnesses)
    # On the integers every atom's mass is known, however small.
    worst = float(ratios[0 if model.on_integers else small :].max())
    if not math.isfinite(worst):
        return Finding(MARGIN, None, "searched", "the constant is beyond the range of doubles")
    allowance = 1.01 if model.d == 1 else 1.1
    constants = {"alpha": alpha, "c_star": rounded(worst * allowance, 3, up=True)}
    return Finding(MARGIN, True, "searched", f"the largest ratio for masses above {least:.2g}", constants)
