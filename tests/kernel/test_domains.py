"""A claim is proved together with its having a value."""

import pytest

import knnproof
from knnproof.errors import InputError


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("0*(1/(k - k)) == 0", []),
        ("x/x == x/x", []),
        ("0*log(x) == 0", ["x >= 0"]),
        ("sqrt(x)^2 >= 0", []),
        ("x^(1/3) == x^(1/3)", []),
        ("0^x >= 0", []),
        ("(-2)^x == (-2)^x", []),
        ("[x > 0]*log(x) <= abs(x)", []),
        ("Gamma(x)^2 >= 0", []),
        ("tan(pi/2)^2 >= 0", []),
        ("sum(0, j, 1, x) == 0", []),
        ("integral(1/t, t, 0, 1) >= 0", []),
        ("integral(1/t, t, 1, oo)^2 >= 0", []),
        ("sum(1/j, j, 1, oo) == sum(1/j, j, 1, oo)", []),
    ],
)
def test_a_side_without_a_value_is_undefined(claim, given):
    assert knnproof.prove(claim, given, timeout=60).status == "undefined"


def test_one_undefined_summand_is_enough():
    assert knnproof.prove("sum(0/j, j, 0, 3) == 0", timeout=60).status in ("undefined", "undecided")


@pytest.mark.parametrize("claim", ["integral(1/t^2, t, -1, 1) == -2", "integral(1/t, t, -1, 1) == 0"])
def test_an_antiderivative_does_not_cross_a_pole(claim):
    assert knnproof.prove(claim, timeout=60).status == "undefined"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x/x == 1", ["x != 0"]),
        ("0^0 == 1", []),
        ("(-2)^3 == -8", []),
        ("x <= 0 or log(x) < x", []),
        ("sum(1/j, j, 1, 0) == 0", []),
        ("integral(1/sqrt(t), t, 0, 1) == 2", []),
        ("integral(t, t, 1, 0) == -1/2", []),
        ("integral(x, x, 0, x) == x^2/2", []),
    ],
)
def test_a_side_at_the_edge_of_its_domain_has_a_value(claim, given):
    assert knnproof.prove(claim, given, timeout=60).status == "proved"


@pytest.mark.parametrize("given", [["x > 1", "x < 0"], ["exp(x) < 0"], ["sqrt(x) >= 0", "x < 0"]])
def test_contradictory_conditions_are_refused(given):
    with pytest.raises(InputError, match="contradict"):
        knnproof.prove("x == x + 1", given, timeout=60)
