"""Exact risks against enumeration, direct integration and each other."""

from fractions import Fraction
from itertools import product
from math import prod

import pytest
import sympy
from scipy import stats

from knnproof import FiniteModel, InputError, Model, exact_risk, load_model
from knnproof.models.arguments import paper_k
from knnproof.models.quadrature import risks_by_quadrature


def by_enumeration(model, n, k):
    """Every sample of features and every labelling of the neighbours, from the definition of the rule."""
    excess = l2 = Fraction(0)
    atoms = range(len(model.points))
    for x, sample in product(atoms, product(atoms, repeat=n)):
        squares = [sum((a - b) ** 2 for a, b in zip(model.points[x], p, strict=True)) for p in model.points]
        nearest, truth = sorted(sample, key=squares.__getitem__)[:k], model.values[x]
        for labels in product((-1, 1), repeat=k):
            chance = prod(model.masses[i] for i in (x, *sample))
            chance *= prod((1 + y * model.values[i]) / 2 for y, i in zip(labels, nearest, strict=True))
            excess += chance * abs(truth) * ((sum(labels) > 0) != (truth > 0))
            l2 += chance * (Fraction(sum(labels), k) - truth) ** 2
    return excess, l2


FINITE = {
    "three-point": load_model("three-point"),
    "decimal ties": FiniteModel([0.1, 0.2, 0.3], [0.5, 0.1, 0.4], [1, 0, -0.5]),
    "plane": FiniteModel([(0, 0), (3, 4), (5, 0)], ["1/5", "1/2", "3/10"], [-1, 1, "1/3"]),
    "one atom": FiniteModel([7], [1], ["1/2"]),
}


@pytest.mark.parametrize("name", FINITE)
@pytest.mark.parametrize(("n", "k"), [(1, 1), (3, 1), (4, 2), (4, 3), (3, 3)])
def test_finite_risks_equal_the_enumeration(name, n, k):
    risk = exact_risk(FINITE[name], n, k)
    assert (risk.excess, risk.l2) == by_enumeration(FINITE[name], n, k)
    assert risk.excess_error == risk.l2_error == 0


def test_the_uniform_risk_equals_the_integral_over_two_points():
    # With points a < b, the nearest to x is a below their midpoint. Its label is +1 with probability a.
    a, b, x = sympy.symbols("a b x")
    cells = [(a, 0, (a + b) / 2), (b, (a + b) / 2, 1)]
    error = sum(sympy.integrate(x * (1 - p) + (1 - x) * p, (x, low, high)) for p, low, high in cells)
    expected = 2 * sympy.integrate(error, (a, 0, b), (b, 0, 1)) - sympy.Rational(1, 4)
    assert exact_risk("uniform", 2, 1).excess == Fraction(expected.p, expected.q)


def test_reference_values():
    assert (exact_risk("uniform", 10, 4).excess, exact_risk("uniform", 10, 4).l2) == (
        Fraction(63, 715),
        Fraction(279, 1144),
    )
    assert exact_risk("three-point", 4, 2).excess == Fraction(206461, 1152000)
    assert 0 < exact_risk("uniform", 1000, 100).excess - Fraction(1, 404) < Fraction(1, 10**34)


@pytest.mark.parametrize("name", ["uniform", "three-point"])
@pytest.mark.parametrize(("n", "k"), [(2, 1), (9, 9), (10, 4), (300, 41), (20_000, 3)])
def test_quadrature_is_within_its_error_bound(name, n, k):
    exact = exact_risk(name, n, k)
    excess, l2, excess_error, l2_error = risks_by_quadrature(load_model(name), n, k)
    assert abs(excess - exact.excess) <= excess_error < 1e-4 * exact.excess
    assert abs(l2 - exact.l2) <= l2_error < 1e-4 * exact.l2


def test_a_law_on_the_integers_agrees_with_its_finite_twin():
    twin = FiniteModel(range(5), [Fraction(c, 16) for c in (1, 4, 6, 4, 1)], [-1, -0.5, 0, 0.5, 1])
    exact, numeric = exact_risk(twin, 30, 6), exact_risk(Model(stats.binom(4, 0.5), "x/2 - 1"), 30, 6)
    assert abs(numeric.excess - exact.excess) <= numeric.excess_error < 1e-3 * exact.excess
    assert abs(numeric.l2 - exact.l2) <= numeric.l2_error < 1e-3 * exact.l2


def test_a_jump_is_resolved_however_large_the_sample():
    # The 1-NN boundary misses the jump by half the difference of two gaps, whose mean size is 1/(n + 1).
    n = 10**6
    risk = exact_risk("jump", n, 1)
    assert abs(risk.excess - 1 / (2 * (n + 1))) <= risk.excess_error < 0.05 * risk.excess


def test_a_rounded_model_gives_no_fraction():
    risk = exact_risk(FiniteModel([0, 1], [0.5, 0.5], ["tanh(1)", 0]), 4, 2)
    assert isinstance(risk.excess, float) and risk.excess_error > 0


def test_a_long_fraction_can_be_printed():
    assert "0.000124" in repr(exact_risk("uniform", 100_000, 2000))


@pytest.mark.parametrize("d", [1, 2, 3, 8])
def test_the_papers_k_is_the_exact_floor(d):
    for n in (1, 2, 999, 1000, 1001, 10**5, 10**6 - 1, 10**6, 10**40):
        assert paper_k(n, d) ** (d + 2) <= n**2 < (paper_k(n, d) + 1) ** (d + 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("uniform", 3, 4), "k = 4 is more than the n = 3"),
        (("uniform", 3.5, 1), "n must be an integer"),
        (("uniform", 10**10, 1), "n must be between"),
        (("wave-2d", 10, 1), "simulate it instead"),
        (("unifrom", 10, 1), "did you mean uniform"),
        ((stats.norm(), 10, 1), r"Model\(law, D\)"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        exact_risk(*arguments)
