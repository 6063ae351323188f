"""U_(k,n): the mass of the ball out to the k-th neighbour."""

from fractions import Fraction
from math import comb, log, sqrt

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from knnproof import load_model, strategies
from knnproof.derivation import shelves
from knnproof.models.formulas import exact_value
from knnproof.neighbours.voting import neighbour_indices

SAMPLES = 600
# By the Dvoretzky-Kiefer-Wolfowitz inequality, the true law is farther than this with chance FALSE_ALARM.
ALLOWED = sqrt(log(2 / strategies.FALSE_ALARM) / (2 * SAMPLES))


def kth_radii(model, x, n, k, seed):
    samples = model.draw(np.random.default_rng(seed), SAMPLES * n)[0].reshape(SAMPLES, n, model.d)
    nearest = [sample[neighbour_indices(sample, [x], k)[0]] for sample in samples]
    return np.linalg.norm(np.array(nearest) - x, axis=2).max(axis=1)


def distance_from_beta(masses, n, k):
    levels = special.betainc(k, n - k + 1, np.sort(np.clip(masses, 0, 1)))
    return max(
        np.max(np.arange(1, SAMPLES + 1) / SAMPLES - levels), np.max(levels - np.arange(SAMPLES) / SAMPLES)
    )


@settings(strategies.quick, max_examples=8)
@given(
    st.data(),
    strategies.cases(strategies.named_models((), max_d=1, ties=False), max_n=60),
    st.integers(0, 99),
)
def test_the_mass_has_the_law_of_the_kth_uniform_on_the_line(data, case, seed):
    x, law = data.draw(strategies.points(case.model)), case.model.axes[0]
    radii = kth_radii(case.model, x, case.n, case.k, seed)
    assert distance_from_beta(law.cdf(x + radii) - law.cdf(x - radii), case.n, case.k) <= ALLOWED


@pytest.mark.parametrize(("name", "n", "k"), [("disc", 150, 3), ("ball", 20, 17)])
def test_it_has_that_law_in_more_dimensions_and_not_the_next_one(name, n, k):
    model = load_model(name)
    masses = kth_radii(model, np.zeros(model.d), n, k, 0) ** model.d
    assert distance_from_beta(masses, n, k) <= ALLOWED < distance_from_beta(masses, n, k + 1)


def test_with_ties_it_does_not():
    model = load_model("three-point")
    closed_masses = np.array([1 / 2, 5 / 6, 1])[kth_radii(model, np.ones(1), 10, 3, 0).astype(int)]
    assert distance_from_beta(closed_masses, 10, 3) > ALLOWED


def density(n, k):
    u = sympy.Poly(sympy.Symbol("u"), domain="QQ")
    return k * comb(n, k) * u ** (k - 1) * (1 - u) ** (n - k), u


@strategies.quick
@given(strategies.sizes(40), st.fractions(0, 1, max_denominator=50))
def test_the_beta_law_is_a_binomial_tail(size, p):
    n, k = size
    fewer = sum(comb(n, c) * p**c * (1 - p) ** (n - c) for c in range(k))
    assert 1 - density(n, k)[0].integrate().eval(sympy.Rational(p)) == sympy.Rational(fewer)


@strategies.quick
@given(strategies.sizes(40))
def test_the_librarys_moments_are_those_of_the_beta_law(size):
    law, u = density(*size)
    for power, equation in enumerate(shelves.shelf("knn").visible["order_moments"].body.args, 1):
        term = equation.args[1]
        stated = exact_value(term, {v: Fraction(size["nk".index(v.name)]) for v in term.free})
        assert (law * u**power).integrate().eval(1) == sympy.Rational(stated)
