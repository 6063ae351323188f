from fractions import Fraction

import pytest
import sympy as sp

import knnproof
from knnproof import InputError


def test_sympy_relations_bring_their_assumptions():
    x, y, n = sp.Symbol("x", positive=True), sp.Symbol("y"), sp.Symbol("n", integer=True)
    assert knnproof.prove(sp.log(x) <= x - 1).status == "proved"
    assert knnproof.prove(sp.log(y) <= y - 1).status == "undefined"
    assert knnproof.prove(sp.Le(n, n**2)).status == "proved"
    assert knnproof.prove(sp.Le(y, y**2), given=[y > 0]).witness == {"y": Fraction(1, 2)}


def test_a_verdict_is_true_only_when_proved():
    assert knnproof.prove("x^2 >= 0")
    assert not knnproof.prove("x^2 > 0")


def test_a_single_condition_need_not_be_listed():
    assert knnproof.prove("n >= 1", given="n > 0", integers="n").status == "proved"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("x <= 1", ["x < 0", "x > 1"]), "contradict"),
        (("x <= 1", ["exp(x) < 0"]), "contradict"),
        (("n <= 1", ["0 < n < 1"], ["n"]), "contradict"),
        (("n^2 >= n", [], ["N"]), "did you mean n?"),
        (("2x <= 1",), "products need a *"),
        (("x + 1",), "must compare numbers"),
        ((True,), "already evaluated"),
        (("x <= 1", [], [], 0), "timeout"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError) as caught:
        knnproof.prove(*arguments)
    assert message in str(caught.value)


def test_running_out_of_time_is_undecided_and_leaves_the_prover_usable():
    assert knnproof.prove("cosh(x) <= exp(x^2/2)", timeout=1e-4).status == "undecided"
    assert knnproof.prove("cosh(x) <= exp(x^2/2)", timeout=120).status == "proved"


@pytest.mark.parametrize(
    ("claim", "status"), [("9^9^9^9 < 9^9^9^9 + 1", "proved"), ("factorial(10^12) < 10", "refuted")]
)
def test_huge_numbers_are_not_worked_out(claim, status):
    assert knnproof.prove(claim, timeout=120).status == status
