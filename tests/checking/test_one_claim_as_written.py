"""`prove` decides the claim that was typed or built, or refuses it."""

from fractions import Fraction

import pytest
import sympy as sp

from knnproof import InputError, prove

j, n = sp.symbols("j n", integer=True)
x = sp.Symbol("x")


def test_a_bound_is_shared_by_the_names_before_it():
    verdict = prove("a*b*c > 0", "a, b, c > 0")
    assert (verdict.status, sorted(verdict.conditions)) == ("proved", ["a > 0", "b > 0", "c > 0"])
    assert prove("a + b < 2", "a, b in (0, 1)").status == "proved"


def test_a_list_with_two_readings_accuses_nothing_that_one_of_them_makes_true():
    assert "p < 1, 0 < q is meant too" in prove("p*q < 1", "0 < p, q < 1").reason
    assert prove("p*q > 1/2", "0 < p, q < 1").status == "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "cause"),
    [
        ("a > 0", "a", "a alone is no condition"),
        ("a > 0", "b > 0, a", "a alone is no condition"),
        ("$\theta^2 > 1$", (), r"control character \\t; in Python, put r"),
        ("$\nu > 1$", (), r"control character \\n"),
        ("$\rho > 1$", (), r"control character \\r"),
        ("x > 1", "$\alpha > 0$", r"condition 1: .* \\a"),
        ("\beta > 1", (), r"control character \\b"),
        ("xy <= (x^2 + y^2)/2", (), r"write x\*y"),
        ("np <= n", "0 < p < 1, n > 0", r"write n\*p"),
        ("x + y > 0", "xy > 0", r"condition 1: xy is other names"),
        ("logx <= x", "x > 0", r"write log\(x\)"),
        ("2*αβ <= α^2 + β^2", (), r"write alpha\*beta"),
        ("2*x₁x₂ <= x₁^2 + x₂^2", (), r"write x_1\*x_2"),
        ("πr^2 >= 3*r^2", (), r"write pi\*r"),
        ("xe^(-x) <= 1", "x > 0", r"write x\*e"),
        ("nlogn <= n^2", "n >= 1", r"write n\*log\(n\)"),
        ("cosx <= 1", (), r"write cos\(x\)"),
        ("sqrt2 > 1", (), r"write sqrt\(2\)"),
        ("n!=n*(n-1)!", (), "factorial"),
        ("x < inf", (), "written oo"),
        ("√x² >= 0", (), "how far this root reaches"),
        ("min(x, 1,000) <= 1", (), "no commas"),
        ("φ <= ϕ", (), "one name"),
        ("𝐱 == x", (), "one name"),
        ("l > 0", "ℓ > 0", "one name"),
        ("eˣʸ > 0", (), "exponent"),
    ],
)
def test_what_has_two_readings_is_refused(claim, given, cause):
    with pytest.raises(InputError, match=cause):
        prove(claim, given)


@pytest.mark.parametrize(
    ("claim", "read"),
    [
        ("eˣ >= 1 + x", "exp(x) >= 1 + x"),
        ("2ᵏ⁺¹ > 0", "2^(k + 1) > 0"),
        ("xᵢ^2 + ξ^2 >= 0", "x_i^2 + xi^2 >= 0"),
        ("μ^2 + m^2 + u^2 >= 0", "mu^2 + m^2 + u^2 >= 0"),
        ("cost^2 + t^2 >= 0", "cost^2 + t^2 >= 0"),
        ("x^2 +\ne^x > 0", "x^2 + exp(x) > 0"),
        ("eta^2 + e^(t*a) > 0", "eta^2 + exp(t*a) > 0"),
        ("\n  x^2\n  >= 0\n", "x^2 >= 0"),
    ],
)
def test_what_is_pasted_is_read(claim, read):
    verdict = prove(claim)
    assert (verdict.status, str(verdict.claim)) == ("proved", read)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (sp.Eq(sp.Dummy("x"), sp.Dummy("x")), ()),
        (x > 0, [sp.Symbol("x", real=True) > 0]),
        (x - sp.Symbol("x", positive=True) >= 0, ()),
    ],
)
def test_two_symbols_with_one_name_are_refused(claim, given):
    with pytest.raises(InputError, match="two different SymPy symbols are named x"):
        prove(claim, given)


def test_a_reversed_sum_has_sympys_value():
    reversed_sum = sp.Sum(j, (j, 5, 2))
    assert reversed_sum.doit() == -7
    assert prove(sp.Ge(reversed_sum, 0, evaluate=False)).status == "refuted"
    assert prove(sp.Eq(reversed_sum, -7, evaluate=False)).status == "proved"


def test_a_sum_that_may_be_reversed_has_sympys_value():
    claim = sp.Ge(sp.Sum(j**2, (j, 1, n)), 0, evaluate=False)
    assert str(prove(claim, [n >= 0]).claim) == "sum(j^2, j, 1, n) >= 0"
    assert claim.lhs.subs(n, prove(claim).witness["n"]).doit() < 0


def test_a_bound_symbol_does_not_capture_its_namesake():
    other = sp.Symbol("j", positive=True)
    assert prove(sp.Eq(sp.Sum(j * other, (j, 1, 2)), 3 * other, evaluate=False)).status == "proved"


def test_a_symbol_is_the_same_in_text():
    sigma = sp.Symbol("σ")
    assert prove(sigma**3 > 0, "σ > 0").status == "proved"


def test_every_sign_of_a_symbol_is_a_condition():
    assert prove(sp.Le(sp.Symbol("z", positive=False), 0, evaluate=False)).status == "proved"
    zero = sp.Symbol("z", zero=True)
    assert prove(sp.Le(x**2 + zero, x**2, evaluate=False)).status == "proved"
    assert prove(sp.Gt(sp.Symbol("p", positive=True), 1)).witness["p"] <= Fraction(1)
