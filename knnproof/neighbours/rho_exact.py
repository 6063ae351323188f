"""Which of two sites is nearer under rho_p, for a finite p, with no rounding at all.

Floats are rational and so is p = m/n, so the question is the sign of a sum of n-th roots. Ball arithmetic
finds the sign of any sum that is not zero. Zero is recognised by algebra: real roots of rationals are
linearly independent over the rationals when no two of them have a rational ratio (Besicovitch, Mordell,
Siegel). The sum therefore vanishes only if it does in each class of terms whose ratios are n-th powers.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from knnproof.locking import exclusively

_SMALL_POWER = 64
_PRIME = 2**255 - 19

Terms = dict[int, int]
"""The sum of weight * gap**p over its items (gap, weight)."""


def exact_sign(query: Sequence[float], first: Sequence[float], second: Sequence[float], p: Fraction) -> int:
    """The sign of rho_p(query, first) - rho_p(query, second)."""
    terms = _uncancelled_terms(query, first, second)
    if not terms:
        return 0
    if p.denominator == 1 and p.numerator <= _SMALL_POWER:
        total = sum(weight * gap**p.numerator for gap, weight in terms.items())
        return int(total > 0) - int(total < 0)
    bits = 128
    sign = _certain_sign(terms, p, bits)
    if sign == 0 and not _vanishes(terms, p):
        while sign == 0:
            bits *= 2
            sign = _certain_sign(terms, p, bits)
    return sign


def _uncancelled_terms(query: Sequence[float], first: Sequence[float], second: Sequence[float]) -> Terms:
    """The gaps along the axes as integers in one unit, less those that both sites have."""
    ratios = [value.as_integer_ratio() for value in (*query, *first, *second)]
    unit = max(denominator for _, denominator in ratios)
    whole = [numerator * (unit // denominator) for numerator, denominator in ratios]
    dimension = len(query)
    weights: Counter[int] = Counter()
    for axis in range(dimension):
        weights[abs(whole[axis] - whole[dimension + axis])] += 1
        weights[abs(whole[axis] - whole[2 * dimension + axis])] -= 1
    return {gap: weight for gap, weight in weights.items() if gap and weight}


def _certain_sign(terms: Terms, p: Fraction, bits: int) -> int:
    """The sign of the sum, or 0 if this precision cannot tell it."""
    from flint import arb

    largest = max(terms)
    with exclusively(bits):
        power = arb(p.numerator) / p.denominator
        total = arb(terms[largest])
        for gap, weight in terms.items():
            if gap != largest:
                total += weight * ((arb(gap) / largest).log() * power).exp()
        return int(total > 0) - int(total < 0)


def _vanishes(terms: Terms, p: Fraction) -> bool:
    classes: dict[int, list[tuple[Fraction, int]]] = {}
    for gap, weight in terms.items():
        for leader, members in classes.items():
            root = _rational_root(Fraction(gap, leader), p.denominator)
            if root is not None:
                members.append((root, weight))
                break
        else:
            classes[gap] = [(Fraction(1), weight)]
    return all(_powers_cancel(members, p.numerator) for members in classes.values())


def _rational_root(ratio: Fraction, degree: int) -> Fraction | None:
    from flint import fmpz

    if degree > max(ratio.numerator, ratio.denominator).bit_length():
        return Fraction(1) if ratio == 1 else None
    root = Fraction(int(fmpz(ratio.numerator).root(degree)), int(fmpz(ratio.denominator).root(degree)))
    return root if root**degree == ratio else None


def _powers_cancel(members: list[tuple[Fraction, int]], power: int) -> bool:
    """Whether the weighted powers add up to 0. A residue says no without forming a huge power."""
    if all(root.denominator % _PRIME for root, _ in members):
        residue = sum(
            weight * pow(root.numerator, power, _PRIME) * pow(root.denominator, -power, _PRIME)
            for root, weight in members
        )
        if residue % _PRIME:
            return False
    return sum(weight * root**power for root, weight in members) == 0
