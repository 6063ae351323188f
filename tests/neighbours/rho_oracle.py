"""Nearest sites by brute force, sharing no code or shortcut with the package.

Every site is compared with every other through its whole sum. Whole p up to 8 and p = oo use fractions
throughout. Otherwise terms that both sums hold are struck out and the rest is evaluated with mpmath; a
difference that 8,000 bits cannot tell from zero is a tie.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import cmp_to_key

import mpmath
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

EXPONENTS = st.sampled_from([1e-15, 0.25, Fraction(1, 3), 0.5, 1, 2, 3, 16, 33, 500, 1e3]) | st.floats(
    -15, 3
).map(lambda power: 10.0**power)


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def gaps(query, site):
    return [abs(Fraction(float(x)) - Fraction(float(a))) for x, a in zip(query, site, strict=True)]


def compare(ours, theirs, p):
    if p == math.inf:
        return max(ours) - max(theirs)
    p = Fraction(p)
    if p.denominator == 1 and p <= 8:
        return sum(gap**p for gap in ours) - sum(gap**p for gap in theirs)
    weights = Counter(ours)
    weights.subtract(theirs)
    terms = [(gap, weight) for gap, weight in weights.items() if gap and weight]
    for bits in (160, 1500, 8000) if terms else ():
        with mpmath.workprec(bits + 64):
            power = mpmath.mpf(p.numerator) / p.denominator
            values = [
                weight * (mpmath.mpf(gap.numerator) / gap.denominator) ** power for gap, weight in terms
            ]
            if abs(total := mpmath.fsum(values)) > mpmath.ldexp(max(map(abs, values)), -bits):
                return 1 if total > 0 else -1
    return 0


def _by_distance(sites, query, p):
    table = [gaps(query, site) for site in sites]
    return cmp_to_key(lambda first, second: compare(table[first], table[second], p))


def true_nearest(sites, queries, p):
    return [min(range(len(sites)), key=_by_distance(sites, query, p)) for query in queries]


def true_ranking(sites, query, p):
    return sorted(range(len(sites)), key=_by_distance(sites, query, p))
