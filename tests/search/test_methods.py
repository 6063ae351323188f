"""One claim or two for each method of the prover, and each kind of counterexample."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import knnproof
from knnproof.checking.certificate_files import save

CLAIMS = Path(__file__).parents[2] / "benchmarks" / "claims"
RIGHT = {True: "proved", False: "refuted", None: "undefined"}


def rows(name):
    return [json.loads(line) for line in (CLAIMS / f"{name}.jsonl").read_text().splitlines()]


def decided(claim, given="", integers=""):
    return knnproof.prove(claim, [given] if given else [], integers, timeout=120)


@pytest.mark.parametrize(
    ("claim", "given", "integers", "method"),
    [
        ("-h*p + log(1 + p*(exp(h) - 1)) <= h^2/8", "h >= 0, 0 <= p <= 1", "", "monotone"),
        ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2", "0 < p < 1, 0 < q < 1", "", "monotone"),
        ("(1 + u)*log(1 + u) - u >= u^2/(2*(1 + u/3))", "u >= 0", "", "monotone"),
        ("erfc(x) <= exp(-x^2)/(x*sqrt(pi))", "x > 0", "", "monotone_from_infinity"),
        ("(1 - t/n)^n <= exp(-t)", "n >= 1, t <= n", "n", "log_order"),
        ("x^k*exp(-x) <= (k/e)^k", "x > 0, k > 0", "", "log_order"),
        ("cos(x) <= 1 - x^2/2 + x^4/24", "", "", "monotone"),
        ("sum(1/sqrt(i), i, 1, n) <= 2*sqrt(n)", "n >= 1", "n", "induction"),
        ("sum(g^j, j, 0, oo) == 1/(1 - g)", "0 <= g < 1", "", "series_below"),
        ("binomial(n, k) <= 2^n", "0 <= k <= n", "n k", "binomial_theorem"),
        ("integral(x^a*exp(-2*x), x, 0, oo) == Gamma(a + 1)/2^(a + 1)", "a > -1", "", "gamma_integral"),
        ("integral(x^2*(1 - x)^b, x, 0, 1) == 2/((b + 1)*(b + 2)*(b + 3))", "b > 0", "", "beta_integral"),
        ("integral(x*log(x), x, 1, b) == b^2*log(b)/2 - (b^2 - 1)/4", "b >= 1", "", "antiderivative"),
        ("integral(exp(-x)/(1 + x), x, 0, oo) <= 0.6", "", "", "dominated_tail"),
        ("sum(j*(j - 3)*binomial(n, j), j, 0, n) == n*(n - 5)*2^(n - 2)", "n >= 2", "n", "shift_sum"),
        ("sum((j + 2)*x^j/factorial(j), j, 0, oo) == (x + 2)*exp(x)", "x > 0", "", "add_series"),
        ("sum(x^j/(j + 1), j, 0, oo) == -log(1 - x)/x", "0 < x < 1", "", "log_series"),
        ("sum(sqrt(j)/3^j, j, 1, oo) <= 0.6", "", "", "series_below"),
        ("sum(1/factorial(j), j, n, oo) <= 2/factorial(n)", "n >= 1", "n", "series_below"),
        ("integral(sqrt(-log(u)), u, 0, 1) == sqrt(pi)/2", "", "", "log_substitution"),
        ("integral(1 + u^q, u, 0, 1) == 1 + 1/(q + 1)", "q > 0", "", "antiderivative"),
        ("integral(exp(-u)/u, u, x, oo) >= exp(-x)/(x + 2)", "x > 0", "", "antiderivative_tail"),
        ("integral(u^q*exp(-u), u, x, oo) <= x^q*exp(-x)", "x > 0, q <= 0", "", "dominated_tail"),
        ("Gamma(1 + x) >= pi^(-x)", "x > 0", "", "gamma_convex"),
        ("x^q*y^(1 - q) <= x + y", "x > 0, y > 0, 0 < q < 1", "", "log_order"),
        ("3^m >= n + 1", "m >= 0, 3^m > n", "m n", "whole_power"),
        ("erf(x)^2 >= 1 - exp(-x^2)", "x >= 0", "", "limit_large"),
        ("sum(exp(-sqrt(j)), j, 1, oo) <= 2", "", "", "series_below"),
        ("sum(1/j, j, 1, n) >= log(n) + 0.45", "n >= 1", "n", "telescope"),
        ("integral((1 - u^2)^n, u, 0, 1) <= 1/sqrt(n)", "n >= 1", "", "antiderivative"),
        ("Gamma(x + 1/2)^2 <= x*Gamma(x)^2", "x > 0", "", "gamma_convex"),
        ("factorial(n) >= sqrt(2*pi*n)*(n/e)^n", "n >= 1", "n", "stirling"),
    ],
)
def test_proved_by_the_expected_statement(claim, given, integers, method):
    verdict = decided(claim, given, integers)
    assert verdict.status == "proved"
    assert method in verdict.uses


@pytest.mark.parametrize(
    ("claim", "integers"),
    [
        ("floor(n/2) + floor((n + 1)/2) == n", "n"),
        ("(-1)^n <= 1", "n"),
        ("abs(max(a, 0) - max(b, 0)) <= abs(a - b)", ""),
    ],
)
def test_cases_and_remainders(claim, integers):
    assert decided(claim, "", integers).status == "proved"


@pytest.mark.parametrize(
    ("claim", "given", "integers", "low", "high"),
    [
        ("exp(x) >= 1 + x + 10^(-30)", "", "", -Fraction(2, 10**15), Fraction(2, 10**15)),
        (
            "(x - 1/3 - 10^(-9))*(x - 1/3 - 2*10^(-9)) >= 0",
            "",
            "",
            Fraction(1, 3),
            Fraction(1, 3) + Fraction(2, 10**9),
        ),
        ("log(n) <= 27.7", "n >= 1", "n", 10**12, 10**21),
        ("log(1 + x) >= x - x^2", "x > -1", "", Fraction(-3, 4), Fraction(-3, 4)),
        ("a <= 10^400", "", "", 10**400, 10**1000),
    ],
)
def test_witnesses_are_found_and_rounded(claim, given, integers, low, high):
    verdict = decided(claim, given, integers)
    [value] = verdict.witness.values()
    assert verdict.status == "refuted"
    assert low <= value <= high


@pytest.mark.parametrize("row", rows("traps"), ids=lambda row: row["id"])
def test_traps(row):
    assert (
        knnproof.prove(row["claim"], row["given"], row["integers"], timeout=120).status == RIGHT[row["truth"]]
    )


@pytest.mark.slow
@pytest.mark.parametrize("row", rows("open") + rows("tuning"), ids=lambda row: row["id"])
def test_no_wrong_verdict_on_the_benchmark(row):
    assert knnproof.prove(row["claim"], row["given"], row["integers"]).status in (
        RIGHT[row["truth"]],
        "undecided",
    )


def test_a_counterexample_at_the_edge_of_a_curved_domain():
    verdict = decided("exp(x*y) <= 1 + 1.7182*x*y + 10^(-9)", "x > 0, y > 0, x^2*y^2 <= 1")
    assert verdict.status == "refuted" and 0.999 < verdict.witness["x"] * verdict.witness["y"] <= 1


def test_a_defining_equation_is_put_in_once():
    given = "a > 0, 0 < b < 1, u == a/sqrt(-log(b))"
    assert decided("exp(u*sqrt(-log(b))) >= 1 + a + a^2/2", given).status == "proved"


@pytest.mark.parametrize("total", ["sum(0/j, j, 0, 3)", "sum(log(j), j, 0, n)", "sum(1/(n - j), j, 1, n)"])
def test_a_sum_with_one_undefined_term(total):
    assert decided(f"{total} <= n^2", "n >= 1", "n").status == "undefined"


def test_an_irrational_value_that_a_condition_defines_is_given_as_a_formula(tmp_path):
    verdict = decided(
        "log(K)/eta + eta*T <= 1.9*sqrt(T*log(K))", "K >= 2, T >= 1, eta == sqrt(log(K)/T)", "K T"
    )
    K, T = verdict.witness.pop("K"), verdict.witness.pop("T")
    assert (verdict.status, verdict.witness, verdict.family) == (
        "refuted",
        {},
        {"eta": f"sqrt(log({K})/{T})"},
    )
    save([verdict.ruling], tmp_path / "saved.json")
    assert [again.family for again in knnproof.replay(tmp_path / "saved.json")] == [verdict.family]


def test_a_rational_witness_is_preferred():
    verdict = decided("u <= x", "x > 0, u == sqrt(x)")
    assert verdict.witness["u"] ** 2 == verdict.witness["x"] < 1


def test_a_strict_bound_that_is_an_identity_is_refuted():
    assert decided("sum(j*g^j, j, 1, oo) < g/(1 - g)^2", "0 < g < 1").status == "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "integers"),
    [
        ("integral(exp(-u^2)/(2 + cos(u)), u, -oo, oo) <= 1/2", "", ""),
        ("sum(1/(1 + c*j^2), j, 0, oo) <= pi/(2*sqrt(c))", "c > 0", ""),
        ("n*(1 - 1/n)^m <= exp(-c)", "n >= 2, c >= 0, m >= 0.98*n*log(n) + c*n", "n m"),
    ],
)
def test_witnesses_that_are_costly_to_find_or_to_certify(claim, given, integers):
    assert decided(claim, given, integers).status == "refuted"
