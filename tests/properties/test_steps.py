"""Steps of the proofs, each where it is nearly tight.

An end-to-end bound is hundreds of times the truth, so a wrong constant would pass there. Here the right sides
are read from the derivations, and the left sides are computed exactly, with no sampling.
"""

from fractions import Fraction
from functools import cache
from math import comb, inf, prod

import mpmath
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import special

from knnproof import strategies
from knnproof.bounds.evaluation import enclose
from knnproof.bounds.statements import shipped_document
from knnproof.kernel.terms import subterms
from knnproof.models.vote_law import vote_chances
from knnproof.neighbours.voting import neighbour_indices

thousandths = st.integers(1, 1000).map(lambda count: Fraction(count, 1000))
counts = st.integers(1, 300)


@cache
def right_sides(file, name):
    """The right side of each line of a claim that has no integral, or a general inequality's own."""
    if file == "probability":
        return [shipped_document("probability/inequalities").visible[name].body.args[1]]
    entry = shipped_document(f"knn-rates/{file}").visible[name]
    sides = [line.goal.args[1] for line in entry.lines if not line.printed]
    return [side for side in sides if all(part.op != "integral" for part in subterms(side))]


def bound(file, name, **values):
    """The least right side that the values determine. A symbol's name stands for each use of it."""
    least = inf
    for term in right_sides(file, name):
        named = [
            part for part in subterms(term) if part.op in ("var", "int", "apply") and part.name in values
        ]
        low, high = enclose(term, {part: Fraction(values[part.name]) for part in named})
        if high - low < 1e-9:
            least = min(least, float(high))
    assert least < inf, f"no line of {name} has a value"
    return least * (1 + 1e-12) + 1e-300


def binomial(m, p, event):
    top, bottom = Fraction(p).as_integer_ratio()
    ways = sum(comb(m, c) * top**c * (bottom - top) ** (m - c) for c in range(m + 1) if event(c))
    return Fraction(ways, bottom**m)


def hoeffding(m, p, count):
    t = abs(Fraction(count, m) - p)
    tail = binomial(m, p, lambda c: abs(Fraction(c, m) - p) >= t)
    return tail, bound("probability", "hoeffding", m=m, t=t, width=1)


def hoeffding_upper(m, p, count):
    t = abs(Fraction(count, m) - p)
    tail = binomial(m, p, lambda c: Fraction(c, m) - p >= t)
    return tail, bound("probability", "hoeffding_upper", m=m, t=t, width=1)


def chernoff(m, p, count):
    q = min(p, Fraction(count, m) + Fraction(1, 10**9))  # Just above an atom, where `<` loses nothing.
    return binomial(m, p, lambda c: Fraction(c, m) < q), bound("probability", "chernoff", m=m, p=p, q=q)


def bernstein(m, p, count):
    q = min(Fraction(count, m), p / 2 if Fraction(count, m) >= p else p)
    return binomial(m, p, lambda c: Fraction(c, m) <= q), bound("probability", "bernstein", m=m, p=p, q=q)


@pytest.mark.parametrize("inequality", [hoeffding, hoeffding_upper, chernoff, bernstein])
@strategies.quick
@given(counts, thousandths, thousandths)
@example(1, Fraction(1, 2), Fraction(0))
@example(300, Fraction(1, 1000), Fraction(0))
def test_a_concentration_inequality_bounds_the_binomial_tail(inequality, m, p, share):
    tail, limit = inequality(m, p, int(m * share))
    assert tail <= limit


@pytest.mark.parametrize(
    ("inequality", "arguments"),
    [
        (hoeffding, (2000, Fraction(1, 2), 700)),
        (hoeffding_upper, (2000, Fraction(1, 2), 1300)),
        (chernoff, (2000, Fraction(1, 100), 0)),
        (bernstein, (5000, Fraction(1, 20), 175)),
    ],
)
def test_a_larger_exponent_would_be_caught(inequality, arguments):
    tail, limit = inequality(*arguments)
    assert limit**1.6 < tail <= limit


def noise_tail(k, D, mean):
    return vote_chances(np.full((1, k), float(mean)), np.array([float(D)]))[1][0], bound(
        "lemma-2", "noise_tail", k=k, D=D
    )


def count_tail(n, k, q):
    return binomial(n, q, lambda c: c < k), bound("lemma-3", "count_tail", n=n, k=k, q=q)


def moment(k, alpha, c_star):
    """For the law of |D| with G(t) = min(1, c_star t^alpha), where the margin condition is an equality."""
    top, power = min(1, float(c_star) ** -float(1 / alpha)), float(alpha + 1) / 2
    mean = float(c_star * alpha) / 2 * (8 / k) ** power * float(mpmath.gammainc(power, 0, k * top**2 / 8))
    return mean, bound("lemma-2", "moment", k=k, alpha=alpha, c_star=c_star)


@strategies.quick
@given(counts, thousandths, st.just(0) | thousandths)
def test_the_noise_tail(k, D, mean):
    tail, limit = noise_tail(k, D, mean)
    assert tail <= limit


@strategies.quick
@given(strategies.sizes(400), st.sampled_from([1, Fraction(1001, 1000), Fraction(999, 1000), 2]))
def test_the_count_of_uniforms_around_the_split(size, factor):
    n, k = size
    tail, limit = count_tail(n, k, min(1, factor * Fraction(2 * k, n)))
    assert tail <= limit


@strategies.quick
@given(strategies.sizes(400), st.integers(1, 4), thousandths, st.sampled_from([1, Fraction(101, 100), 2]))
def test_the_tail_of_the_kth_mass(size, d, D, factor):
    n, k = size
    C = Fraction(float(D) / 2 / min(1.5, factor * 2 * k / n + 1e-9) ** (1 / d))
    tail = special.betaincc(k, n - k + 1, min(1, float((D / (2 * C)) ** d)))
    assert tail <= bound("lemma-3", "mass_tail", n=n, k=k, d=d, D=D, C=C)


@strategies.quick
@given(
    st.integers(1, 10**6), thousandths.map(lambda share: 4 * share), thousandths.map(lambda share: 1 / share)
)
def test_the_integral_against_the_margin_law(k, alpha, c_star):
    mean, limit = moment(k, max(alpha, Fraction(1, 10)), c_star)
    assert mean <= limit


@strategies.quick
@given(strategies.sizes(400), st.integers(1, 50))
def test_the_bernstein_step_just_above_its_threshold(size, room):
    n, k = size[0] + 2 * size[1], size[1]
    A = min(1, Fraction(2 * k, n) + Fraction(room, 10**4))
    tail = binomial(n, A, lambda c: Fraction(c, n) <= A / 2)
    assert tail <= bound("proposition-4", "bernstein_step", n=n, k=k, oball=A)


@strategies.quick
@given(strategies.sizes(400), st.integers(1, 3), st.sampled_from([1, Fraction(101, 100), Fraction(3, 2)]))
def test_the_chance_of_a_far_neighbour(size, d, factor):
    n, k = size
    c_min = Fraction(min(1, factor * 2 * k / n + 1e-9) ** (1 / d))  # The ball has just the mass it must have.
    tail = special.betaincc(k, n - k + 1, float(c_min**d))
    assert tail <= bound("theorem-5", "far", n=n, k=k, d=d, c_min=c_min, delta=1, ball=c_min**d)


def order_moment(n, k, power):
    return float(mpmath.rf(k, power) / mpmath.rf(n + 1, power))


@strategies.quick
@given(strategies.sizes(10**6), st.integers(1, 8))
def test_the_moments_of_the_kth_mass(size, d):
    n, k = size
    assert order_moment(n, k, 2 / d) <= bound("theorem-6", "moment_of_bias", n=n, k=k, d=d)
    assert order_moment(n, k, 1 / d) <= bound("theorem-6", "mass_moment", n=n, k=k, q=Fraction(1, d))
    assert prod(Fraction(k + j, n + 1 + j) for j in (0, 1)) <= bound("theorem-6", "second_moment", n=n, k=k)


@strategies.quick
@given(
    st.data(), strategies.cases(strategies.named_models(max_d=1, ties=False), max_n=200), st.integers(0, 99)
)
def test_the_bias_at_a_point_on_a_real_sample(data, case, seed):
    x, law = data.draw(strategies.points(case.model)), case.model.axes[0]
    sample, values = case.model.draw(np.random.default_rng(seed), case.n)
    nearest = neighbour_indices(sample, [x], case.k)[0]
    radius = np.abs(sample[nearest] - x).max()
    mass = (law.cdf(x + radius) - law.cdf(x - radius))[0] + 1e-9
    bias = values[nearest].mean() - case.model.regression(x[None])[0]
    assert bias**2 <= bound("theorem-6", "squared_bias", d=1, C_star=case.constants["C_star"], ball=mass)


def wrong_sign(k, D, bias):
    """All the neighbours are biased towards the wrong sign, and a drawn vote is wrong."""
    chance = binomial(k, (1 + D - bias) / 2, lambda c: 2 * c <= k)
    return chance, bound("theorem-1-sharp", "wrong_sign", k=k, D=D, b=bias)


@strategies.quick
@given(counts, thousandths, st.just(0) | thousandths)
def test_the_chance_of_a_wrong_sign(k, D, share):
    chance, limit = wrong_sign(k, D, D * share)
    assert chance <= limit


@strategies.quick
@given(strategies.sizes(300), thousandths, st.integers(1, 4))
def test_the_moments_of_the_mean_mass_on_the_line(size, C, alpha):
    """E U_(i) U_(j) = i (j + 1)/((n + 1) (n + 2)) for i <= j, so the sharp bounds' moments are sums."""
    n, k = size
    first = Fraction(k + 1, 2 * (n + 1))
    second = Fraction(sum(j * j * (j + 1) for j in range(1, k + 1)), k * k * (n + 1) * (n + 2))
    assert bound("theorem-6-sharp", "first_moment", n=n, k=k, d=1) == pytest.approx(float(first), rel=1e-9)
    assert bound("theorem-6-sharp", "second_moment_W", n=n, k=k, d=1) == pytest.approx(
        float(second), rel=1e-9
    )
    assert bound("proposition-4-sharp", "mean_bias", n=n, k=k, C_star=C) == pytest.approx(float(C * first))
    powers = sum(order_moment(n, i, 1 + alpha) for i in range(1, k + 1)) / k * float(C) ** (1 + alpha)
    stated = bound("theorem-1-sharp", "bias_moment", n=n, k=k, d=1, alpha=alpha, C_star=C)
    assert stated == pytest.approx(powers, rel=1e-9, abs=0)


def test_the_steps_are_tight_enough_to_catch_a_wrong_constant():
    tail, limit = noise_tail(1000, Fraction(1, 2), 0)
    assert limit**1.2 < tail
    tail, limit = count_tail(20_000, 100, Fraction(1, 100))
    assert limit**1.2 < tail
    tail, limit = wrong_sign(1000, Fraction(1, 2), Fraction(1, 8))
    assert limit**1.2 < tail
    mean, limit = moment(10**5, Fraction(4), 1)
    assert limit / 1.3 < mean
    assert bound("theorem-6", "moment_of_bias", n=10**6, k=1, d=1) / 1.001 < order_moment(10**6, 1, 2)
    assert bound("theorem-6", "mass_moment", n=10**6, k=10**4, q=1) / 1.001 < order_moment(10**6, 10**4, 1)
