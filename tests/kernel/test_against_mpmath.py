"""Normal forms, signs, intervals, domains and derivatives of random terms, held against mpmath."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from flint import ctx
from hypothesis import strategies as st

from knnproof.derivation.parser import parse_term
from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined, derivative, regular
from knnproof.kernel.arithmetic import METHODS, follows
from knnproof.kernel.context import Context
from knnproof.kernel.enclosure import Enclosure
from tests.calculus_oracle import Calculus
from tests.oracle import Oracle, Undefined, Unsure, mp, real
from tests.random_terms import VALUES, both_lengths, conditions, grid, n, run, terms, x, y

STRICT, TOTAL = Oracle(), Oracle(total=True)
ENDS = sorted(
    [*VALUES, Fraction(-100), Fraction(23, 16), Fraction(157, 100), Fraction(158, 100), Fraction(30)]
)


def where(condition, *formulas):
    points = grid(condition, *formulas)
    chosen = random.Random(0).sample(points, min(len(points), 30))
    return [point for point in chosen if STRICT.outcome(condition, point) == "true"]


def close(a, b, tolerance=1e-25):
    return abs(real(a) - real(b)) <= tolerance * (1 + abs(real(a)))


def contains(interval, value, tolerance=1e-30):
    def end(ball, infinite):
        return mp.ldexp(*map(int, ball.man_exp())) if ball.is_finite() else infinite

    room = tolerance * (1 + abs(real(value)))
    return end(interval[0], -mp.inf) - room <= real(value) <= end(interval[1], mp.inf) + room


@both_lengths(80, 2_500)
def test_a_normal_form_has_the_value_sign_and_bounds_of_its_term(examples):
    def check(term, condition):
        context = Context().assume(condition)
        p = context.normal(term)
        normal, signs, bounds = po.to_term(p), context.sign(p), context.bounds(p)
        for point in where(condition, term):
            with suppress(Unsure):
                value = TOTAL.value(term, point)
                assert close(value, TOTAL.value(normal, point)), (term, normal, point)
                assert contains(bounds, value), (term, bounds, point)
                assert TOTAL.sign(value) in signs, (term, signs, point)
                yield point

    run(examples, check, terms(), conditions)


@both_lengths(40, 1_000)
def test_what_arithmetic_accepts_is_true(examples):
    def check(left, right, condition, method):
        context = Context().assume(condition)
        for relation in ("<=", ">=", "!="):
            goal = t.rel(left, relation, right)
            if follows(context, tuple(context.facts), goal, method, 50_000):
                for point in where(condition, goal):
                    assert TOTAL.outcome(goal, point) != "false", (goal, condition, point)
                    yield point

    run(examples, check, terms(2), terms(2), conditions, st.sampled_from(list(METHODS)))


@both_lengths(200, 5_000)
def test_an_interval_contains_every_value_on_its_box(examples):
    def check(term, sides, precision):
        spans = {v: ENDS[min(side) : max(side) + 1] for v, side in zip((x, y, n), sides, strict=True)}
        with ctx.workprec(precision):
            box = {
                v: (
                    -iv.INF if span[0] == ENDS[0] else iv.exactly(span[0])[0],
                    iv.INF if span[-1] == ENDS[-1] else iv.exactly(span[-1])[1],
                )
                for v, span in spans.items()
            }
            found = Enclosure(box).value(term)
        chance = random.Random(0)
        for _ in range(12):
            point = {v: chance.choice([span[0], span[-1], chance.choice(span)]) for v, span in spans.items()}
            with suppress(Unsure):
                if point[n].denominator == 1 or n not in term.free:
                    assert contains(found, TOTAL.value(term, point)), (term, found, point)
                    yield point

    side = st.tuples(*[st.integers(0, len(ENDS) - 1)] * 2)
    run(examples, check, terms(2), st.tuples(side, side, side), st.sampled_from([32, 64, 200]))


@pytest.mark.parametrize("body", ["exp(-s^2)", "abs(s)", "sqrt(abs(s))", "[s > 0]*s", "1/(s + 3)", "s*x"])
@pytest.mark.parametrize("ends", ["0, 1", "1, -1", "0, x", "x, x", "-1, pi/4"])
def test_an_interval_contains_an_integral(body, ends):
    term = parse_term(f"integral({body}, s, {ends})")
    with ctx.workprec(32):
        found = Enclosure({x: iv.hull(iv.exactly(Fraction(-1, 2)), iv.ONE)}).value(term)
    assert iv.is_finite(found)
    for value in (Fraction(-1, 2), Fraction(1)) if x in term.free else (Fraction(0),):
        area = Calculus().value(term, {x: value})
        assert contains(found, area, 1e-12)


@both_lengths(80, 2_500)
def test_defined_says_exactly_where_a_term_has_a_value(examples):
    def check(term):
        for point in where(t.TRUE, term):
            with suppress(Unsure):
                try:
                    has_value = STRICT.value(term, point) is not None
                except Undefined:
                    has_value = False
                for necessary in (False, True):
                    assert TOTAL.truth(defined(term, necessary), point) == has_value, (term, point)
                yield point

    run(examples, check, terms())


@both_lengths(80, 2_500)
def test_a_derivative_is_the_slope_on_both_sides_wherever_the_term_is_smooth(examples):
    step = Fraction(1, 10**25)

    def check(term):
        smooth, slope = regular(term, x, True), derivative(term, x)
        for point in where(t.TRUE, term) if x in term.free else ():
            with suppress(Unsure):
                if TOTAL.truth(smooth, point):
                    here, wanted = real(TOTAL.value(term, point)), TOTAL.value(slope, point)
                    for h in (step, -step):
                        change = real(TOTAL.value(term, {**point, x: point[x] + h})) - here
                        assert close(wanted, change / real(h), 1e-8), (term, slope, point)
                    yield point

    run(examples, check, terms())


@pytest.mark.parametrize("text", ["integral(exp(s)*y, s, x^2, 2*x)", "integral(x^2, x, 0, x)"])
def test_the_derivative_of_an_integral_in_its_limits(text):
    term, point = parse_term(text), {x: Fraction(1, 3), y: Fraction(2)}
    numerical = t.call("deriv", t.function([x], term), x)
    assert Calculus().truth(t.rel(derivative(term, x), "==", numerical), point)
    assert regular(parse_term("integral(s*x, s, 0, x)"), x, True) is t.FALSE
