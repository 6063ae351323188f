"""What the two checks report of a step."""

import math
from fractions import Fraction

import pytest

import knnproof
from knnproof.crosscheck import evidence
from knnproof.crosscheck.digits import evaluate
from knnproof.derivation.parser import parse_term
from knnproof.errors import SearchFault


def _opinions(result):
    return [step.evidence for claim in result.claims for step in claim.steps]


def test_the_peak_is_found_and_the_step_is_confirmed_three_times():
    verdict = knnproof.prove("z*exp(-z^2/8) <= 2/sqrt(e)", given="z >= 0")
    opinion = verdict.opinion
    assert (verdict.status, opinion.symbolic, opinion.left_open) == ("proved", "agrees", "")
    assert (opinion.point, opinion.slack, opinion.where) == ({"z": 2}, 0, "z = 2")
    assert opinion.evaluations >= 15


@pytest.mark.parametrize(
    ("claim", "given", "point", "slack"),
    [
        ("x + 9/x >= 5", ["x > 0"], {"x": 3}, 1),
        ("(x - 7)^2 + (y + 1/2)^2 + 1/4 > 0", [], {"x": 7, "y": Fraction(-1, 2)}, 1 / 4),
        ("exp(x) >= x", [], {"x": 0}, 1),
    ],
)
def test_the_slack_is_that_of_the_tightest_point(claim, given, point, slack):
    opinion = knnproof.prove(claim, given).opinion
    assert opinion.slack == pytest.approx(slack, rel=0.06)
    assert opinion.point == pytest.approx(point, abs=0.4)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("p*q >= 4", ["p > 1", "q > 1", "1/p + 1/q == 1"]),
        ("a*b <= 1/4", ["a + b == 1"]),
        ("y^2 <= 3*x^2", ["y == sqrt(2)*x"]),
        ("x >= 0 and x^2 <= x", ["0 <= x <= 1"]),
        ("exp(pi*sqrt(163)) < 640320^3 + 744", []),
    ],
)
def test_equations_conjunctions_and_near_ties_are_evaluated(claim, given):
    verdict = knnproof.prove(claim, given)
    assert verdict.status == "proved"
    assert verdict.opinion.evaluations >= (10 if given else 1)


def test_a_counterexample_is_evaluated_with_as_many_digits_as_it_takes():
    opinion = knnproof.prove("log(1 + 10^(-200)) <= 0").opinion
    assert (opinion.symbolic, opinion.evaluations) == ("agrees", 1)


def test_a_witness_that_only_just_fails_has_its_small_slack():
    opinion = knnproof.prove("x^2 <= 2", given="x == sqrt(2) + 10^(-40)").opinion
    assert opinion.slack == pytest.approx(-(8**0.5) * 1e-40, rel=1e-6, abs=0)


def test_a_slack_too_small_for_a_float_is_not_shown_as_0():
    assert knnproof.prove("1 - erf(x) > 0").opinion.slack > 0
    assert knnproof.prove("exp(-x) >= 10^(-900)", given="x >= 0").opinion.slack is None


def test_a_tiny_integral_has_all_its_digits_and_a_rough_one_no_more_than_it_has():
    tiny = evaluate(parse_term("integral(exp(-t^2/2), t, 28, oo)"), digits=18)
    assert float(tiny) == pytest.approx(
        math.sqrt(math.pi / 2) * math.erfc(28 / math.sqrt(2)), rel=1e-9, abs=0
    )
    left, right = knnproof.prove("integral([t <= a], t, 0, 1) == a", given="0 < a < 1").opinion.sides
    assert left == pytest.approx(right, rel=0.02)
    assert left == round(left, 8)


def test_a_circle_is_sampled_between_its_whole_points():
    opinion = knnproof.prove("x*y <= 1/2", given="x^2 + y^2 == 1").opinion
    assert opinion.slack < 1e-3


def test_an_undecided_step_is_evaluated_only_where_its_named_hypotheses_hold(checked):
    result = checked("real a, b\nassume h: a <= b\nclaim forgot: a <= b + 1")
    assert (result.status, _opinions(result)[0].slack) == ("undecided", pytest.approx(1))


def test_a_claim_about_any_random_variable_is_evaluated_where_it_takes_two_values(checked):
    [opinion] = _opinions(
        checked(
            "claim c(source w, Z on w) if bounded(Z, w): mean(Z, w)^2 <= mean(Z^2, w) + 3  by mean_square"
        )
    )
    assert (opinion.symbolic, opinion.slack) == ("agrees", pytest.approx(3, rel=0.06))
    assert opinion.where.startswith("two values, P(w = 1) = ")


def test_a_step_is_evaluated_only_where_the_hypotheses_that_it_uses_hold(checked):
    text = """real c, f(real)
    source w
    real Z on w in [0, 1]
    assume c >= E(Z) + 1
    assume above(u): f(u) >= u^2
    claim through_a_mean: c >= 1
    claim through_a_function: f(c) >= c^2  by above"""
    for opinion in _opinions(checked(text.replace("\n    ", "\n"))):
        assert opinion.evaluations > 0
        assert opinion.slack >= 0


def test_nothing_is_confirmed_of_a_step_that_rests_on_a_false_one(checked):
    result = checked("real z\nclaim a: z^2 > 0\nclaim b: z^2 + z^4 > 0  by a")
    assert [claim.status for claim in result.claims] == ["refuted", "undecided"]
    assert [(it.symbolic, it.evaluations) for it in _opinions(result)] == [("agrees", 1), ("open", 0)]


def test_an_open_step_says_which_leaf_is_left():
    opinion = knnproof.prove("x^4 + y^4 + z^4 >= x*y*z*(x + y + z) + (x - y)^4/100").opinion
    assert opinion.symbolic == "open"
    assert opinion.left_open.startswith("arithmetic: ")


def test_a_check_that_breaks_down_confirms_nothing_and_says_so(monkeypatch):
    monkeypatch.setitem(evidence.CHECKS, "SymPy", lambda *_: 1 / 0)
    with pytest.warns(SearchFault):
        verdict = knnproof.prove("x^2 >= 0")
    assert (verdict.status, verdict.opinion.symbolic) == ("proved", "open")
    assert "ZeroDivisionError" in verdict.opinion.left_open
