"""The numerical bound: its staircase against the derivation's own terms, and its binomial step."""

from fractions import Fraction
from math import comb

import numpy as np
import pytest
from flint import fmpq, fmpq_poly
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import special, stats

from knnproof import exact_risk, strategies
from knnproof.bounds.numerical_bound import NUMERICAL, STAIRS
from knnproof.bounds.staircase import staircase
from knnproof.bounds.statements import shipped_document
from knnproof.kernel import terms as t
from knnproof.kernel.intervals import rational

DOCUMENT = shipped_document(NUMERICAL)
HALF, ONE, TWO = Fraction(1, 2), Fraction(1), Fraction(2)
constants = st.sampled_from([Fraction(1, 20), Fraction(1, 3), ONE, TWO, Fraction(7)])


def beta_rule(p, q, d, nodes=300):
    """Points and weights for Beta(p, q), by Gauss's rule in the d-th root."""
    if q == 0:
        return np.ones(1), np.ones(1)
    low, high = stats.beta.ppf([1e-15, 1 - 1e-15], p, q) ** (1 / d)
    places, weights = special.roots_legendre(nodes)
    roots = low + (high - low) * (places + 1) / 2
    weights = weights * stats.beta.pdf(roots**d, p, q) * roots ** (d - 1)
    return roots**d, weights / weights.sum()


class Reading:
    """The derivation's terms in doubles, at given parameters and a given staircase."""

    def __init__(self, stairs=None, **parameters):
        self.values = {name: float(value) for name, value in parameters.items()}
        n, k, d = (parameters[name] for name in "nkd")
        self.vk, self.weights = beta_rule(k + 1, n - k, d)
        if stairs:
            self.values["m"] = len(stairs.heights)
            self.tables = {"s": [*map(float, stairs.edges)], "H": [None, *map(float, stairs.heights), 0.0]}

    def __call__(self, term, bound=None):
        bound, op = bound or {}, term.op
        if op in ("var", "int"):
            return bound[term] if term in bound else self.values[term.name]
        if op == "mean":
            return float(np.sum(self.weights * self(term.args[1], bound)))
        if op == "sum":
            index, body, low, high = term.args
            indices = range(int(self(low, bound)), int(self(high, bound)) + 1)
            return sum(self(body, bound | {index: j}) for j in indices)
        args = [self(arg, bound) for arg in term.args]
        if op == "apply":
            return self.vk if term.name == "Vk" else self.tables[term.name][int(args[0])]
        return float(term.value) if op == "num" else OPERATIONS[op](*args)

    def meets(self, name):
        condition = DOCUMENT.visible[name]
        steps = range(1, self.values["m"] + 1)
        return all(self(condition.body, dict.fromkeys(condition.parameters, j)) for j in steps)


OPERATIONS = {
    "add": lambda *terms: sum(terms),
    "mul": lambda first, *rest: first * OPERATIONS["mul"](*rest) if rest else first,
    "neg": np.negative,
    "div": np.divide,
    "pow": np.power,
    "max": np.maximum,
    "min": np.minimum,
    "floor": np.floor,
    "binomial": lambda a, b: float(comb(int(a), int(b))),
    "and": lambda *parts: all(parts),
    "==": lambda a, b: a == b,
    "<=": lambda a, b: a <= b,
    ">=": lambda a, b: a >= b * (1 - 1e-12),
}


def stated_tail(u, **parameters):
    """T(u), as the derivation defines it."""
    (variable,), body = t.opened(DOCUMENT.scope.names["T"].term)
    return Reading(**parameters)(body, {variable: float(u)})


def test_the_staircase_answers_for_every_hypothesis_that_the_file_adds():
    assert tuple(c.name for c in DOCUMENT.assumed if c in DOCUMENT.entries) == STAIRS


@settings(strategies.quick, max_examples=15)
@given(
    st.integers(1, 12),
    st.sampled_from([0, 1, 2, 30, 5000]),
    st.integers(1, 4),
    constants,
    constants,
    constants,
)
@example(1, 0, 1, ONE, ONE, TWO)
@example(2, 1, 3, HALF, TWO, HALF)
def test_the_staircase_meets_the_conditions_and_gives_the_stated_sum(k, more, d, alpha, c_star, C_star):
    parameters = {"n": k + more, "k": k, "d": d, "alpha": alpha, "c_star": c_star, "C_star": C_star}
    stairs = staircase(**parameters, steps=96)
    reading = Reading(stairs, **parameters)
    assert [name for name in STAIRS if not reading.meets(name)] == []
    stated = reading(DOCUMENT.results[0].body.args[1])
    assert float(stairs.value) == pytest.approx(stated, rel=1e-11, abs=0)


def test_a_staircase_that_is_too_low_would_be_caught():
    parameters = {"n": 40, "k": 5, "d": 2, "alpha": ONE, "c_star": ONE, "C_star": HALF}
    reading = Reading(staircase(**parameters, steps=256), **parameters)
    assert reading.meets("stairs_cover")
    reading.tables["H"][1:] = [0.97 * height for height in reading.tables["H"][1:]]
    assert not reading.meets("stairs_cover")


def smooth_curve(n, k, d, alpha, c_star, C_star):
    """Two sums that bracket the best that any staircase can do, from SciPy's binomial tails."""
    vk, weights = beta_rule(k + 1, n - k, d, nodes=48)
    bias = float(C_star) * d / (d + 1) * vk ** (1 / d)
    u = np.linspace(0, min(1, bias.max() + 12 / k**0.5), 2001)
    tails = special.betaincc(k // 2 + 1, k - k // 2, np.clip(1 + u[:, None] - bias, 0, 2) / 2) @ weights
    masses = np.diff(np.minimum(1, float(c_star) * u ** float(alpha)))
    heights = (u[:-1] * tails[1:], u[1:] * tails[:-1])
    return [np.maximum.accumulate(each[::-1])[::-1] @ masses for each in heights]


@pytest.mark.parametrize(
    "parameters",
    [
        (10**4, 464, 1, ONE, ONE, TWO),
        (10**7, 46_415, 1, ONE, ONE, TWO),
        (10**7, 631, 3, Fraction(3), Fraction(50), TWO),
        (10**7, 3, 8, Fraction(1, 10), HALF, ONE),
        (500, 500, 2, HALF, Fraction(7), Fraction(1, 3)),
        (10**6, 10**5, 1, Fraction(5), ONE, Fraction(1, 10**6)),
    ],
)
def test_the_value_is_just_above_that_of_the_smooth_curve(parameters):
    low, high = smooth_curve(*parameters)
    assert low <= float(staircase(*parameters).value) <= 1.06 * high


@pytest.mark.parametrize("extreme", [Fraction(1, 10**299), Fraction(10**299)])
@pytest.mark.parametrize(
    ("n", "k", "d"), [(1, 1, 1), (2, 1, 10**6), (10**40, 10**26, 1), (10**9, 10**9 - 1, 3)]
)
def test_extreme_parameters_give_a_value_that_is_no_worse_than_trivial(n, k, d, extreme):
    for alpha, c_star, C_star in [(extreme, ONE, ONE), (ONE, extreme, ONE), (ONE, ONE, extreme)]:
        assert 0 < staircase(n, k, d, alpha, c_star, C_star, steps=64).value < 1 + 1e-15


def chance_of_wrong_vote(n, k, D, slope):
    """At x = 0, for X uniform on [0, 1] and a mean label D - slope z, from the law of the k least points.

    Their density is a multiple of (1 - z_k)^(n - k) on z_1 < ... < z_k, and the integrals are done in turn.
    """
    z = fmpq_poly([0, 1])
    right = (1 + fmpq(*D.as_integer_ratio()) - fmpq(*slope.as_integer_ratio()) * z) / 2
    ways = [fmpq_poly([1])]
    for i in range(1, k + 1):
        weight = (n - i + 1) * (1 - z) ** (n - k if i == k else 0)
        ways = [
            ((a * (1 - right) + b * right) * weight).integral()
            for a, b in zip([*ways, 0], [0, *ways], strict=True)
        ]
    return float(sum(way(1) for way in ways[: k // 2 + 1]))


@strategies.quick
@given(st.integers(1, 9), st.integers(0, 20), st.integers(0, 10), st.integers(1, 10))
def test_the_binomial_step_is_an_equality_where_the_bias_is_worst(k, more, tenths, slope):
    D, slope = Fraction(tenths, 10), Fraction(slope, 10)
    stated = stated_tail(D, n=k + more, k=k, d=1, C_star=slope)
    assert chance_of_wrong_vote(k + more, k, D, slope) == pytest.approx(stated, rel=1e-9)


def test_the_bound_holds_for_every_small_size_on_the_uniform_model():
    sizes = [(n, k) for n in range(1, 13) for k in range(1, n + 1)]
    shares = [
        exact_risk("uniform", n, k).excess / rational(staircase(n, k, 1, ONE, ONE, TWO, 256).value)
        for n, k in sizes
    ]
    assert 0.5 < max(shares) <= 1
