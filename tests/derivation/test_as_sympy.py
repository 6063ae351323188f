"""`as_sympy()` means what the step means, and SymPy's everyday methods work on it."""

import copy
import doctest
import pickle
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
import sympy as sp

import knnproof
from knnproof.derivation.parser import parse_formula
from knnproof.derivation.symbolic.objects import Indicator, Mean, NoValue
from knnproof.derivation.sympy_out import expressions_of, relation_of
from knnproof.kernel import terms as t
from knnproof.kernel.questions import Question
from tests import random_terms
from tests.oracle import Oracle, Undefined, Unsure, real

NOISE = """
integer k >= 1
index i in 1..k
source w
real Y on i, w in [-1, 1]
real a > 0
assume independent(Y, i, w) and forall(i: mean(Y, w) == 0)
claim tail: mean([abs(mean(Y, i)) >= a/2], w) <= 2*exp(-k*a^2/8)  by hoeffding
"""


def relation(claim, given="true", integers=()):
    condition = t.TRUE if given == "true" else parse_formula(given, integers)
    return relation_of(Question(parse_formula(claim, integers), condition))


def test_declared_signs_and_integers_are_assumptions():
    found = relation("k + n + a + b + c + d <= 0", "1 <= k <= n and a >= 0 and b < -a and c != 0", ["k", "n"])
    assert knnproof.symbols_of(found) == {
        "k": sp.Symbol("k", integer=True, positive=True),
        "n": sp.Symbol("n", integer=True, positive=True),
        "a": sp.Symbol("a", nonnegative=True),
        "b": sp.Symbol("b", negative=True),
        "c": sp.Symbol("c", nonzero=True),
        "d": sp.Symbol("d", real=True),
    }


@pytest.mark.parametrize("given", ["x > 0 or x < -1", "x > y", "x^2 > 0", "x > -1", "y > 0 => x > 0"])
def test_no_sign_is_assumed_that_was_not_stated(given):
    assert relation("x <= 1", given).lhs == sp.Symbol("x", real=True)


def test_the_conditions_are_in_the_same_symbols(checked):
    result = checked("real c > 0, other > 0\nclaim below(p, q) if 0 < q < p: c*q < c*p")
    verdict = result.steps[0].verdict
    c, p, q = knnproof.symbols_of(verdict.as_sympy(), "c p q")
    assert list(map(str, verdict.conditions_as_sympy())) == ["0 < q", "q < p", "c > 0"]
    assert sp.Tuple(*verdict.conditions_as_sympy()).free_symbols == {c, p, q}


def test_the_hoeffding_step(checked):
    step = checked(NOISE).steps[0]
    found = step.as_sympy()
    k, a, i, w, label = knnproof.symbols_of(found, "k a i w Y")
    assert step.status == "proved" and found.free_symbols == {k, a}
    assert str(found.lhs) == "Mean(Indicator(Abs(Sum(Y(i, w), (i, 1, k))/k) >= a/2), w)"
    assert sp.simplify(found).rhs == 2 * sp.exp(-(a**2) * k / 8)
    assert found.rhs.subs({k: 8, a: 1}).evalf() == pytest.approx(0.7357588823)
    two = found.lhs.subs({k: 2, a: 1}).doit()
    assert two == Mean(Indicator(abs(label(1, w) + label(2, w)) / 2 >= sp.S.Half), w)
    assert two.replace(label, lambda i, w: (-1) ** i) == 0
    assert pickle.loads(pickle.dumps(found)) == copy.copy(found) == found


@pytest.mark.parametrize(
    ("claim", "bad"),
    [("x/x == 1", 0), ("x^2/x == x", 0), ("0*log(x) == 0", 0), ("1/x - 1/x == 0", 0), ("1/(1/x) == x", 0)]
    + [("sqrt(x)^2 == x", -1), ("exp(log(x)) == x", -1), ("2*(x/x) + 1 == 3", 0)],
)
def test_a_domain_is_dropped_only_under_an_assumption(claim, bad):
    kept, dropped = relation(claim), relation(claim, "x > 0")
    assert kept.lhs != kept.rhs and pickle.loads(pickle.dumps(kept)) == kept
    parts = [part.subs(knnproof.symbols_of(kept, "x"), bad) for part in sp.preorder_traversal(kept.lhs)]
    assert not all(part.is_real for part in parts)
    assert isinstance(dropped, sp.Eq) and dropped.lhs == dropped.rhs


@pytest.mark.parametrize(
    "claim", ["Gamma(log(0)) >= 0", "[sqrt(log(0)^4) < 1] <= 1", "sqrt(-1)^2 == -1", "1/0 == 1/0"]
)
def test_a_constant_with_no_value_is_never_decided(claim):
    found = relation(claim)
    assert found.has(NoValue) and pickle.loads(pickle.dumps(found)) == found
    assert all(result.is_Relational for result in (found.doit(), found.evalf(), sp.simplify(found)))


def test_a_condition_is_not_decided_as_it_is_built():
    side = relation("[atan(n) != 0] <= 1", integers=["n"]).lhs
    assert [side.subs(knnproof.symbols_of(side, "n"), n) for n in (0, 1)] == [0, 1]


def test_a_binomial_of_a_negative_top_keeps_its_whole_values():
    side = relation("binomial(-1, x) <= 1").lhs
    assert side.subs(knnproof.symbols_of(side, "x"), 3) == -1


def test_a_reversed_sum_is_empty():
    side = relation("sum(j, j, 3, n) >= 0", integers=["n"]).lhs
    n = knnproof.symbols_of(side, "n")
    assert [side.subs(n, last).doit() for last in (0, 2, 4)] == [0, 0, 7]
    assert [side.doit().subs(n, last) for last in (0, 2, 4)] == [0, 0, 7]


@pytest.mark.parametrize("claim", ["1 <= 2", "x == x", "exp(x) > 0", "2 < 1", "0 <= 1 <= 2"])
def test_a_relation_stands_however_plain(claim):
    found = relation(claim)
    assert found.atoms(sp.Rel) and found.doit() is sp.sympify(claim != "2 < 1")


@pytest.mark.parametrize("claim", ["x^2*cos(2) >= -1", "x*log(2) <= 1", "x^2*cos(2) <= -1"])
def test_simplify_does_not_decide_what_depends_on_x(claim):
    assert sp.simplify(relation(claim)).is_Relational


def test_evalf_decides_only_what_the_digits_settle():
    assert relation("pi < 22/7").evalf() is sp.true
    assert relation("1/3 < 2/6").evalf() is sp.false
    assert relation("exp(1) < 2.7").evalf() is sp.false
    assert relation("log(6) < log(2) + log(3)").evalf().is_Relational


@pytest.mark.parametrize(
    ("integral", "value"),
    [
        ("integral(abs(u - 1), u, 0, 3)", sp.Rational(5, 2)),
        ("integral([u^2 <= 4]*u, u, 0, oo)", 2),
        ("integral(min(u, 1), u, 2, 0)", sp.Rational(-3, 2)),
        ("integral(u^3*exp(-u^2/8), u, 0, oo)", 32),
    ],
)
def test_integrals_have_their_values(integral, value):
    side = relation(f"{integral} >= 0").lhs
    assert side.doit() == value and float(side.evalf()) == pytest.approx(float(value))


def test_a_difference_of_sums_simplifies(checked):
    result = checked(f"{NOISE}claim shift: abs(mean(a - Y, i)) == abs(a - mean(Y, i))")
    found = result.steps[-1].as_sympy()
    assert sp.simplify(sp.expand(found.lhs - found.rhs)) == 0


def test_a_mean_binds_its_source():
    w, s = sp.symbols("w s", real=True)
    z = sp.Function("Z", real=True)(w)
    assert Mean(s * z + 1, w).expand() == s * Mean(z, w) + 1
    assert Mean(z, w).subs(w, 1) == Mean(z, w)
    assert Mean(sp.exp(s * z), w).diff(s) == Mean(z * sp.exp(s * z), w)
    assert isinstance(Mean(Indicator(z <= s), w).diff(s), sp.Derivative)


def test_a_relation_goes_back_into_prove():
    found = knnproof.prove("sum(1/2^j, j, 1, n) < 1", given="n >= 1", integers=["n"]).as_sympy()
    assert knnproof.prove(found).status == "proved"
    assert knnproof.prove(found.lhs < sp.Rational(3, 4)).status == "refuted"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("x <= 1",), "expected a SymPy object"),
        ((sp.Symbol("alpha"), "alpah"), "there is no symbol alpah"),
        ((sp.Symbol("x") + sp.Symbol("x", real=True),), "have one name"),
    ],
)
def test_bad_requests_for_symbols(arguments, message):
    with pytest.raises(knnproof.InputError, match=message):
        knnproof.symbols_of(*arguments)


def test_the_session_in_the_manual():
    page = Path(__file__).parents[2] / "docs" / "notebooks.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted > 5 and not failed


def test_sympy_is_imported_only_on_request():
    code = "import sys, knnproof, knnproof.cli, knnproof.checking.results; assert 'sympy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@random_terms.both_lengths(40, 1500)
def test_random_terms_keep_their_values(examples):
    oracle = Oracle()
    oracle.largest = 10**4

    def check(term, condition):
        (expression,) = expressions_of([term], Question(t.rel(term, "<=", 0), condition))
        for point in random_terms.grid(
            term, condition, values=[Fraction(v) for v in ("0", "-2", "3", "1/2")]
        ):
            try:
                if not oracle.truth(condition, point):
                    continue
                expected = float(real(oracle.value(term, point)))
            except (Undefined, Unsure):
                continue
            values = {symbol.name: symbol for symbol in expression.free_symbols}
            numbers = {values[v.name]: sp.Rational(q) for v, q in point.items() if v.name in values}
            found = expression.xreplace(numbers).doit().evalf(30)
            # SymPy has no value for some binomials of a negative top, or for an empty sum of 0/0.
            if not (found is sp.nan and expression.has(sp.binomial, sp.Sum)):
                assert complex(found) == pytest.approx(expected, abs=1e-9), (term, expression, point)
                yield

    random_terms.run(examples, check, random_terms.terms(), random_terms.conditions)


def assert_workable(step):
    """SymPy may decide a relation, but never against the verdict."""
    found = step.as_sympy()
    assert found not in (sp.true, sp.false) and "size_" not in str(found)
    assert pickle.loads(pickle.dumps(found)) == found and sp.latex(found)
    opposite = sp.false if step.status == "proved" else sp.true
    assert opposite not in (found.evalf(), found.doit(), sp.simplify(found)), step.text
    numbers = {symbol: 2 for symbol in found.free_symbols if symbol.is_positive}
    assert not found.subs(numbers).free_symbols & numbers.keys()
    found.evalf(subs=numbers)
    assert all(map(sp.latex, step.verdict.conditions_as_sympy()))


@pytest.mark.slow
def test_every_step_of_the_audit():
    for result in knnproof.audit():
        for step in result.steps:
            assert_workable(step)


def test_steps_of_each_kind(checked):
    result = checked(f"""{NOISE}
claim spread: abs(mean(Y, i)) <= mean(abs(Y), i)  by triangle
claim area: integral(exp(-a*u), u, 0, oo) == 1/a
claim between: 0 < exp(-a) < 1
claim harmonic: diverges(sum(j/(j*(j + 1)), j, 1, oo))
refute always: exists(c: forall(u: u <= c))
refute square: a^2 >= a""")
    assert len(result.steps) >= 7
    for step in result.steps:
        assert_workable(step)
